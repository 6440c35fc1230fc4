// Picks rows out of a matrix.
#pragma once

#include <span>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/simd.hpp"

namespace hgnn::detail {

/// Row n of `out` is row rows[n] of `from`.
template <Real Scalar>
void gather_rows(const ConstMatrixRef<Scalar>& from, std::span<const Vertex> rows,
                 Buffer<Scalar>& out) {
    auto to = out.resize(std::ssize(rows), from.cols());
    parallel_rows(to.rows(), to.cols(), [&](Index n) {
        require_in_range(rows[n], from.rows(), "row");
        to.row(n) = from.row(rows[n]);
    });
}

/// Adds row n of `from` to row rows[n] of `out`. No row may be named twice.
template <Real Scalar>
void add_to_rows(MatrixRef<Scalar> out, std::span<const Vertex> rows,
                 const ConstMatrixRef<Scalar>& from) {
    require_shape(from, std::ssize(rows), out.cols(), "the rows to add");
    parallel_rows(from.rows(), from.cols(), [&](Index n) {
        add_scaled(from.cols(), row_data(out, rows[n]), Scalar{1}, row_data(from, n));
    });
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
