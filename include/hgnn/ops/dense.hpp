// The dense matrix product behind every layer.
//
// Eigen's own product picks its blocking from the shapes and the thread count, so a row's result
// would depend on its batch and on the machine. Here every element is summed in one fixed order.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/parallel.hpp"
#include "hgnn/ops/rows.hpp"

namespace hgnn {

struct MultiplyOptions {
    bool transpose_left = false;
    bool transpose_right = false;
    bool accumulate = false;  ///< add to `out` instead of overwriting it
    /// Use these rows of `left`, before any transposition, without copying them.
    std::optional<std::span<const Vertex>> left_rows{};
};

namespace detail {

/// out = start + left * right, where a start without data is zero. The shapes must fit.
template <Real Scalar>
void multiply_onto(StridedRows<const Scalar> start, MatrixRef<Scalar>& out,
                   const ConstMatrixRef<Scalar>& left, const ConstMatrixRef<Scalar>& right,
                   const MultiplyOptions& options) {
    using Block = DenseBlock<Scalar>;
    constexpr Index least_tiles_per_band = 12;
    constexpr Index most_tiles_per_band = 96;
    // A weight gradient is small and deep, so its depth is what the threads share.
    constexpr Index small = Index{1} << 18;
    const Index depth = options.transpose_right ? right.cols() : right.rows();
    const Index blocks = divide_up(depth, Block::depth_block);
    const Index slices =
        options.transpose_left && out.size() <= small ? std::clamp<Index>(blocks / 4, 1, 16) : 1;
    const Index tiles = divide_up(out.rows(), Block::tile_rows);
    const Index groups = divide_up(out.cols(), Block::group_cols);
    const Index wanted =
        divide_up(thread_count() > 1 ? 4 * thread_count() : 1, std::max<Index>(slices * groups, 1));
    const Index bands = std::max(divide_up(tiles, most_tiles_per_band),
                                 std::min(wanted, divide_up(tiles, least_tiles_per_band)));
    thread_local Buffer<Scalar> storage;  // what the slices after the first add, for all threads
    auto later = storage.resize((slices - 1) * out.rows(), slices > 1 ? out.cols() : 0);
    parallel_tasks(slices * bands * groups, [&](Index task, int /*worker*/) {
        const Index slice = task / (bands * groups);
        const Index band = task / groups % bands;
        const Index col = task % groups * Block::group_cols;
        const auto depth_at = [&](Index n) {
            return std::min(depth, blocks * n / slices * Block::depth_block);
        };
        const auto row_at = [&](Index n) {
            return std::min(out.rows(), tiles * n / bands * Block::tile_rows);
        };
        run_kernel(
            Block{{strided_rows(left), options.left_rows ? options.left_rows->data() : nullptr},
                  strided_rows(right),
                  options.transpose_left,
                  options.transpose_right,
                  slice == 0 ? start : StridedRows<const Scalar>(),
                  slice == 0 ? strided_rows(out) : rows_from(later, 0, (slice - 1) * out.rows()),
                  row_at(band),
                  row_at(band + 1),
                  col,
                  std::min(col + Block::group_cols, out.cols()),
                  depth_at(slice),
                  depth_at(slice + 1),
                  thread_room<Scalar>(Block::depth_block * Block::group_cols)});
    });
    parallel_rows(slices > 1 ? out.rows() : 0, slices * out.cols(), [&](Index i) {
        run_kernel(ColumnSums<Scalar>{
            slices - 1, out.cols(), {row_data(later, i), out.size()}, row_data(out, i)});
    });
    for (Index i = 0; depth == 0 && start.data != out.data() && i < out.rows(); ++i) {
        start.data != nullptr ? std::copy_n(start[i], out.cols(), row_data(out, i))
                              : std::fill_n(row_data(out, i), out.cols(), Scalar{0});
    }
}

/// The same after all checks.
template <Real Scalar>
void checked_multiply(StridedRows<const Scalar> start, MatrixRef<Scalar>& out,
                      const ConstMatrixRef<Scalar>& left, const ConstMatrixRef<Scalar>& right,
                      const MultiplyOptions& options) {
    Index rows = left.rows();
    if (options.left_rows) {
        rows = std::ssize(*options.left_rows);
        require_rows_in_range(*options.left_rows, left.rows(), "the left factor's row");
    }
    const Index depth = options.transpose_left ? rows : left.cols();
    const Index right_depth = options.transpose_right ? right.cols() : right.rows();
    require(depth == right_depth, "shape mismatch: the left factor has ", depth,
            " columns and the right factor has ", right_depth, " rows");
    require_shape(out, options.transpose_left ? left.cols() : rows,
                  options.transpose_right ? right.rows() : right.cols(), "the product");
    if (may_overlap(out, left) || may_overlap(out, right)) {
        multiply_onto<Scalar>(start, out, Matrix<Scalar>(left), Matrix<Scalar>(right), options);
    } else {
        multiply_onto<Scalar>(start, out, left, right, options);
    }
}

/// out = left * right, plus any `bias` in each of its rows.
template <Real Scalar>
void multiply_with_bias(MatrixRef<Scalar> out, const ConstMatrixRef<Scalar>& left,
                        const ConstMatrixRef<Scalar>& right, const Scalar* bias,
                        const MultiplyOptions& options = {}) {
    checked_multiply<Scalar>({bias, 0}, out, left, right, options);
}

}  // namespace detail

/// out = left * right, threaded. `out` has the same bits on any number of threads, and unless
/// `left` is transposed, a row of it has the same bits whatever the other rows are. `out` may be a
/// factor, at the price of a copy.
///
///     multiply<float>(weight_gradient, input, output_gradient, {.transpose_left = true});
template <Real Scalar>
void multiply(MatrixRef<Scalar> out, const ConstMatrixRef<Scalar>& left,
              const ConstMatrixRef<Scalar>& right, const MultiplyOptions& options = {}) {
    const auto start =
        options.accumulate ? detail::strided_rows(out) : detail::StridedRows<Scalar>();
    detail::checked_multiply<Scalar>(start, out, left, right, options);
}

}  // namespace hgnn
