// The dense matrix product behind every layer.
//
// Eigen's own product picks its blocking from the shapes and the thread count, so a row's result
// would depend on its batch and on the machine. Here every element is summed in one fixed order:
// along the inner dimension, in blocks of `depth_block`. Edge tiles are padded and run the same
// instructions as the others.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/parallel.hpp"
#include "hgnn/core/simd.hpp"

namespace hgnn {

struct MultiplyOptions {
    bool transpose_left = false;
    bool transpose_right = false;
    bool accumulate = false;  ///< add to `out` instead of overwriting it
    /// Use these rows of `left`, before any transposition, without copying them.
    std::optional<std::span<const Vertex>> left_rows{};
};

namespace detail {

template <Real Scalar>
class DenseProduct {
public:
    DenseProduct(MatrixRef<Scalar>& out, const ConstMatrixRef<Scalar>& left,
                 const ConstMatrixRef<Scalar>& right, const MultiplyOptions& options)
        : out_(out),
          left_(left),
          right_(right),
          options_(options),
          depth_(options.transpose_right ? right.cols() : right.rows()) {}

    void run() const {
        const Index tiles = divide_up(out_.rows(), tile_rows);
        const Index bands = divide_up(tiles, tiles_per_band);
        const Index panels = divide_up(out_.cols(), panel_cols);
        const Index threads = thread_count();
        // A weight gradient is small and deep: it has too few bands to share, so split its columns.
        const Index groups =
            bands < 4 * threads && depth_ > depth_block ? std::min(panels, threads) : 1;
        parallel_tasks(bands * groups, [&](Index task, int /*worker*/) {
            const Index band = task / groups;
            const Index group = task % groups;
            run_block(tiles * band / bands * tile_rows,
                      std::min(out_.rows(), tiles * (band + 1) / bands * tile_rows),
                      panels * group / groups, panels * (group + 1) / groups);
        });
    }

private:
    using P = Pack<Scalar>;
    // Twelve accumulators, two packs of the panel and one broadcast fill sixteen registers.
    static constexpr int tile_rows = 6;
    static constexpr Index panel_cols = 2 * P::size;
    static constexpr Index depth_block = 192;
    static constexpr Index tiles_per_band = 24;

    using Panel = std::array<Scalar, depth_block * panel_cols>;
    using Tile = std::array<std::array<P, 2>, tile_rows>;

    [[nodiscard]] const Scalar* left_row(Index row) const {
        return row_data(left_, options_.left_rows ? (*options_.left_rows)[row] : row);
    }

    [[gnu::flatten]] void run_block(Index first_row, Index last_row, Index first_panel,
                                    Index last_panel) const {
        alignas(64) Panel panel;
        std::array<const Scalar*, depth_block> lines;
        for (Index start = 0; start < depth_; start += depth_block) {
            const Index depth = std::min(depth_block, depth_ - start);
            for (Index k = 0; options_.transpose_left && k < depth; ++k) {
                lines[k] = left_row(start + k);
            }
            for (Index col = first_panel * panel_cols; col < last_panel * panel_cols;
                 col += panel_cols) {
                pack_panel(panel, start, depth, col);
                for (Index row = first_row; row < last_row; row += tile_rows) {
                    // Rows past the end repeat the last one, and are not stored.
                    std::array<Index, tile_rows> rows{};
                    unroll<tile_rows>([&](int r) { rows[r] = std::min(row + r, last_row - 1); });
                    const bool add = options_.accumulate || start > 0;
                    if (options_.transpose_left) {
                        const auto element = [&](int r, Index k) { return lines[k][rows[r]]; };
                        store(sum_tile(panel, depth, element), row, col, add);
                    } else {
                        std::array<const Scalar*, tile_rows> from{};
                        unroll<tile_rows>([&](int r) { from[r] = left_row(rows[r]) + start; });
                        const auto element = [&](int r, Index k) { return from[r][k]; };
                        store(sum_tile(panel, depth, element), row, col, add);
                    }
                }
            }
        }
    }

    /// Copies depth x panel_cols of the right factor to contiguous memory, padded with zeros.
    void pack_panel(Panel& panel, Index start, Index depth, Index col) const {
        const Index cols = std::min(panel_cols, out_.cols() - col);
        if (cols < panel_cols) {
            std::fill_n(panel.begin(), depth * panel_cols, Scalar{0});
        }
        for (Index k = 0; k < depth; ++k) {
            Scalar* to = &panel[k * panel_cols];
            if (options_.transpose_right) {
                for (Index c = 0; c < cols; ++c) {
                    to[c] = row_data(right_, col + c)[start + k];
                }
            } else if (const Scalar* from = row_data(right_, start + k) + col; cols == panel_cols) {
                P::load(from).store(to);
                P::load(from + P::size).store(to + P::size);
            } else {
                std::copy_n(from, cols, to);
            }
        }
    }

    template <std::invocable<int, Index> Element>
    static EIGEN_ALWAYS_INLINE Tile sum_tile(const Panel& panel, Index depth,
                                             const Element& element) {
        Tile tile;
        unroll<tile_rows>([&](int r) { tile[r] = {P::all(0), P::all(0)}; });
        for (Index k = 0; k < depth; ++k) {
            const P low = P::load(&panel[k * panel_cols]);
            const P high = P::load(&panel[k * panel_cols + P::size]);
            unroll<tile_rows>([&](int r) {
                const P factor = P::all(element(r, k));
                tile[r][0] = multiply_add(factor, low, tile[r][0]);
                tile[r][1] = multiply_add(factor, high, tile[r][1]);
            });
        }
        return tile;
    }

    EIGEN_ALWAYS_INLINE void store(const Tile& tile, Index row, Index col, bool add) const {
        const Index stride = out_.outerStride();
        Scalar* corner = row_data(out_, row) + col;
        const auto write = [&](Scalar* to, Index to_stride, bool onto) {
            unroll<2 * tile_rows>([&](int n) {
                Scalar* place = to + n / 2 * to_stride + n % 2 * P::size;
                (onto ? P::load(place) + tile[n / 2][n % 2] : tile[n / 2][n % 2]).store(place);
            });
        };
        const Index rows = std::min<Index>(tile_rows, out_.rows() - row);
        const Index cols = std::min(panel_cols, out_.cols() - col);
        if (rows == tile_rows && cols == panel_cols) {
            write(corner, stride, add);
            return;
        }
        std::array<Scalar, tile_rows * panel_cols> edge;
        write(edge.data(), panel_cols, false);
        for (Index r = 0; r < rows; ++r) {
            for (Index c = 0; c < cols; ++c) {
                Scalar& place = corner[r * stride + c];
                place = add ? place + edge[r * panel_cols + c] : edge[r * panel_cols + c];
            }
        }
    }

    MatrixRef<Scalar>& out_;
    const ConstMatrixRef<Scalar>& left_;
    const ConstMatrixRef<Scalar>& right_;
    const MultiplyOptions& options_;
    Index depth_;
};

/// Adds one row to each of `rows`.
template <Real Scalar>
void add_to_each_row(MatrixRef<Scalar> rows, const Scalar* row) {
    parallel_rows(rows.rows(), rows.cols(),
                  [&](Index i) { add_scaled(rows.cols(), row_data(rows, i), Scalar{1}, row); });
}

/// out += the sum of the rows of `rows`, added from the top down.
template <Real Scalar>
void add_column_sums(Scalar* out, const ConstMatrixRef<Scalar>& rows) {
    constexpr Index columns_per_task = 1024;
    parallel_blocks(rows.cols(), columns_per_task, [&](Index first, Index count) {
        for (Index row = 0; row < rows.rows(); ++row) {
            add_scaled(count, out + first, Scalar{1}, row_data(rows, row) + first);
        }
    });
}

}  // namespace detail

/// out = left * right, threaded. A row of `out` has the same bits whatever the other rows and the
/// number of threads are. `out` may be a factor, at the price of a copy.
///
///     multiply<float>(weight_gradient, input, output_gradient, {.transpose_left = true});
template <Real Scalar>
void multiply(MatrixRef<Scalar> out, const ConstMatrixRef<Scalar>& left,
              const ConstMatrixRef<Scalar>& right, const MultiplyOptions& options = {}) {
    Index rows = left.rows();
    if (options.left_rows) {
        rows = std::ssize(*options.left_rows);
        for (const Vertex row : *options.left_rows) {
            detail::require_in_range(row, left.rows(), "the left factor's row");
        }
    }
    const Index depth = options.transpose_left ? rows : left.cols();
    const Index right_depth = options.transpose_right ? right.cols() : right.rows();
    detail::require(depth == right_depth, "shape mismatch: the left factor has ", depth,
                    " columns and the right factor has ", right_depth, " rows");
    detail::require_shape(out, options.transpose_left ? left.cols() : rows,
                          options.transpose_right ? right.rows() : right.cols(), "the product");
    if (detail::may_overlap(out, left)) {
        multiply<Scalar>(out, Matrix<Scalar>(left), right, options);
        return;
    }
    if (detail::may_overlap(out, right)) {
        multiply<Scalar>(out, left, Matrix<Scalar>(right), options);
        return;
    }
    if (depth == 0 && !options.accumulate) {
        out.setZero();
    }
    detail::DenseProduct<Scalar>(out, left, right, options).run();
}

}  // namespace hgnn
