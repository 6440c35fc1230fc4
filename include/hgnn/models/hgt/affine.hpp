// y = [x, 1] W for some rows x of a matrix, with the bias as the last row of W. Backward takes tall
// matrices a block of rows at a time, so that each passes through memory once.
#pragma once

#include <algorithm>
#include <span>

#include "hgnn/nn/gather.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn::detail {

inline constexpr Index affine_block_rows = 384;

template <Real Scalar>
void affine(const ConstMatrixRef<Scalar>& input, std::span<const Vertex> rows,
            const ConstMatrixRef<Scalar>& weights, const MatrixRef<Scalar>& out) {
    multiply_with_bias<Scalar>(out, input, weights.topRows(input.cols()),
                               row_data(weights, input.cols()), {.left_rows = rows});
}

/// Adds to `of_weights` and to `of_input`. No row may be named twice.
template <Real Scalar>
void affine_backward(const ConstMatrixRef<Scalar>& input, std::span<const Vertex> rows,
                     const ConstMatrixRef<Scalar>& weights, const ConstMatrixRef<Scalar>& of_out,
                     MatrixRef<Scalar> of_weights, const MatrixRef<Scalar>& of_input) {
    require_shape(of_out, std::ssize(rows), weights.cols(), "the output's gradient");
    const Index in = input.cols();
    const Index blocks = divide_up(of_out.rows(), affine_block_rows);
    const Index slices = std::min<Index>(blocks, 16);  // each sums its own gradient of the weights
    const Matrix<Scalar> transposed = weights.topRows(in).transpose();
    Matrix<Scalar> sums = Matrix<Scalar>::Zero(slices * (in + 1), weights.cols());
    parallel_tasks(slices, [&](Index slice, int /*worker*/) {
        Buffer<Scalar> of_rows;
        for (Index block = slice; block < blocks; block += slices) {
            const Index first = block * affine_block_rows;
            const auto part =
                of_out.middleRows(first, std::min(affine_block_rows, of_out.rows() - first));
            const auto own = rows.subspan(first, part.rows());
            multiply<Scalar>(of_rows.resize(part.rows(), in), part, transposed);
            add_to_rows<Scalar>(of_input, own, of_rows.view());
            multiply<Scalar>(sums.middleRows(slice * (in + 1), in), input, part,
                             {.transpose_left = true, .accumulate = true, .left_rows = own});
            add_column_sums<Scalar>(row_data(sums, slice * (in + 1) + in), part);
        }
    });
    for (Index slice = 0; slice < slices; ++slice) {
        of_weights += sums.middleRows(slice * (in + 1), in + 1);
    }
}

}  // namespace hgnn::detail
