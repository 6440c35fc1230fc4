// Dropout on a dense matrix (Srivastava et al., 2014).
#pragma once

#include <span>

#include "hgnn/core/random.hpp"
#include "hgnn/nn/parameter.hpp"
#include "hgnn/ops/rows.hpp"

namespace hgnn {

/// In a training pass, sets a share `rate` of `values` to zero and scales up the rest. It is its
/// own backward: call it on the gradient with the same pass. If the rows are some of a
/// larger matrix, `places` has their numbers there, and they get its mask.
template <Real Scalar>
void dropout(MatrixRef<Scalar> values, double rate, const Pass& pass,
             std::span<const Vertex> places = {}) {
    detail::require_dropout_rate(rate);
    if (!pass.training || rate == 0) {
        return;
    }
    detail::run_on_rows(detail::DropRows<Scalar>{0,
                                                 values.rows(),
                                                 values.cols(),
                                                 {detail::strided_rows(values)},
                                                 detail::strided_rows(values),
                                                 places.empty() ? nullptr : places.data(),
                                                 detail::dropout_mask(rate, pass.seed)},
                        values.cols());
}

}  // namespace hgnn
