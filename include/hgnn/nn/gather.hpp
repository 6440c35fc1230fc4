// Picks rows out of a matrix.
#pragma once

#include <span>

#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

/// Row n of `out` is row rows[n] of `from`.
template <Real Scalar>
void gather_rows(const ConstMatrixRef<Scalar>& from, std::span<const Vertex> rows,
                 Buffer<Scalar>& out) {
    auto to = out.resize(std::ssize(rows), from.cols());
    for (Index n = 0; n < to.rows(); ++n) {
        require_in_range(rows[n], from.rows(), "row");
        to.row(n) = from.row(rows[n]);
    }
}

/// The backward of gather_rows.
template <Real Scalar>
void scatter_rows(const ConstMatrixRef<Scalar>& gradient, std::span<const Vertex> rows,
                  MatrixRef<Scalar> out) {
    require_shape(gradient, std::ssize(rows), out.cols(), "the output's gradient");
    out.setZero();
    for (Index n = 0; n < gradient.rows(); ++n) {
        require_in_range(rows[n], out.rows(), "row");
        out.row(rows[n]) += gradient.row(n);
    }
}

}  // namespace hgnn::detail
