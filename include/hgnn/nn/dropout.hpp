// Dropout on a dense matrix (Srivastava et al., 2014).
#pragma once

#include <cstdint>
#include <span>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/nn/parameter.hpp"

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
    const auto cols = static_cast<std::uint32_t>(values.cols());
    const detail::DropoutMask of_all(rate, pass.seed);
    detail::parallel_rows(values.rows(), cols, [&](Index i) {
        const detail::DropoutMask mask = of_all;  // a copy, which no store can alias
        const auto scale = static_cast<Scalar>(mask.scale());
        Scalar* row = detail::row_data(values, i);
        const auto place = static_cast<std::uint32_t>(places.empty() ? i : places[i]);
        for (std::uint32_t j = 0; j < cols; ++j) {
            row[j] *= mask.keeps(place, j) ? scale : 0;
        }
    });
}

}  // namespace hgnn
