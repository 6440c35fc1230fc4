// Picks rows out of a matrix.
#pragma once

#include <span>

#include "hgnn/ops/rows.hpp"

namespace hgnn::detail {

/// Row n of `out` is row rows[n] of `from`.
template <Real Scalar>
void gather_rows(const ConstMatrixRef<Scalar>& from, std::span<const Vertex> rows,
                 Buffer<Scalar>& out) {
    require_rows_in_range(rows, from.rows(), "row");
    copy_rows<Scalar>(from, out.resize(std::ssize(rows), from.cols()), rows.data());
}

/// Adds row n of `from` to row rows[n] of `out`. No row may be named twice.
template <Real Scalar>
void add_to_rows(MatrixRef<Scalar> out, std::span<const Vertex> rows,
                 const ConstMatrixRef<Scalar>& from) {
    require_shape(from, std::ssize(rows), out.cols(), "the rows to add");
    run_on_rows(RowTransfer<Scalar>{0,
                                    from.rows(),
                                    from.cols(),
                                    {strided_rows(from)},
                                    {strided_rows(out), rows.data()},
                                    true},
                from.cols());
}

/// The backward of gather_rows.
template <Real Scalar>
void scatter_rows(const ConstMatrixRef<Scalar>& gradient, std::span<const Vertex> rows,
                  MatrixRef<Scalar> out) {
    require_shape(gradient, std::ssize(rows), out.cols(), "the output's gradient");
    require_rows_in_range(rows, out.rows(), "row");
    out.setZero();
    run_kernel(RowTransfer<Scalar>{0,
                                   gradient.rows(),
                                   out.cols(),
                                   {strided_rows(gradient)},
                                   {strided_rows(out), rows.data()},
                                   true});
}

}  // namespace hgnn::detail
