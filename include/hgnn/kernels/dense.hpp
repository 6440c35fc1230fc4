// The dense matrix product behind every layer.
//
// Eigen's own product picks its blocking from the shapes and the thread count, so a row's result
// would depend on its batch and on the machine. Here every element is summed in one fixed order:
// along the inner dimension, in blocks of `depth_block`. Edge tiles are padded and run the same
// instructions as the others.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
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
        // A weight gradient is small and deep, so its depth is what the threads share.
        constexpr Index small = Index{1} << 18;
        const Index blocks = divide_up(depth_, depth_block);
        const Index slices = options_.transpose_left && out_.size() <= small
                                 ? std::clamp<Index>(blocks / 4, 1, 16)
                                 : 1;
        const Index tiles = divide_up(out_.rows(), tile_rows);
        const Index groups = divide_up(out_.cols(), group_cols);
        const Index wanted = divide_up(thread_count() > 1 ? 4 * thread_count() : 1,
                                       std::max<Index>(slices * groups, 1));
        const Index bands = std::max(divide_up(tiles, most_tiles_per_band),
                                     std::min(wanted, divide_up(tiles, least_tiles_per_band)));
        thread_local Buffer<Scalar> storage;
        Buffer<Scalar>& later = storage;  // what the slices after the first add, for all threads
        later.resize(slices > 1 ? (slices - 1) * out_.rows() : 0, slices > 1 ? out_.cols() : 0);
        parallel_tasks(slices * bands * groups, [&](Index task, int /*worker*/) {
            const Index slice = task / (bands * groups);
            const Index band = task / groups % bands;
            const auto depth_at = [&](Index n) {
                return std::min(depth_, blocks * n / slices * depth_block);
            };
            const auto row_at = [&](Index n) {
                return std::min(out_.rows(), tiles * n / bands * tile_rows);
            };
            run_block({slice == 0 ? out_.data() : row_data(later.view(), (slice - 1) * out_.rows()),
                       slice == 0 ? out_.outerStride() : out_.cols(),
                       slice == 0 && options_.accumulate, row_at(band), row_at(band + 1),
                       task % groups * group_cols, depth_at(slice), depth_at(slice + 1)});
        });
        parallel_rows(slices > 1 ? out_.rows() : 0, slices * out_.cols(), [&](Index i) {
            for (Index row = i; row < later.rows(); row += out_.rows()) {
                add_scaled(out_.cols(), row_data(out_, i), Scalar{1}, row_data(later.view(), row));
            }
        });
    }

private:
    using P = Pack<Scalar>;
    // Twelve accumulators, two packs of the panel and one broadcast fill sixteen registers.
    static constexpr int tile_rows = 6;
    static constexpr Index panel_cols = 2 * P::size;
    static constexpr Index depth_block = 192;
    // A group of panels stays in the second cache, and a tile of the left factor in the first.
    static constexpr Index group_cols = 512 / sizeof(Scalar);
    static constexpr Index least_tiles_per_band = 12;
    static constexpr Index most_tiles_per_band = 96;

    using Tile = std::array<std::array<P, 2>, tile_rows>;

    /// One task: some rows of one group of columns, summed over a part of the depth.
    struct Part {
        Scalar* out;
        Index stride;
        bool accumulate;
        Index first_row;
        Index last_row;
        Index first_col;
        Index first_depth;
        Index last_depth;
    };

    [[nodiscard]] const Scalar* left_row(Index row) const {
        return row_data(left_, options_.left_rows ? (*options_.left_rows)[row] : row);
    }

    [[gnu::flatten]] void run_block(const Part& part) const {
        thread_local RawVector<Scalar> storage(depth_block * group_cols);
        Scalar* const panels = storage.data();
        const Index cols = std::min(group_cols, out_.cols() - part.first_col);
        std::array<const Scalar*, depth_block> lines;
        alignas(64) std::array<Scalar, depth_block * tile_rows> columns;
        for (Index start = part.first_depth; start < part.last_depth; start += depth_block) {
            const Index depth = std::min(depth_block, part.last_depth - start);
            for (Index k = 0; options_.transpose_left && k < depth; ++k) {
                lines[k] = left_row(start + k);
                prefetch(std::min<Index>(part.last_row - part.first_row, 64),
                         lines[k] + part.first_row);
            }
            for (Index col = 0; col < cols; col += panel_cols) {
                pack_panel(panels + col * depth, start, depth, part.first_col + col);
            }
            const bool add = part.accumulate || start > part.first_depth;
            for (Index row = part.first_row; row < part.last_row; row += tile_rows) {
                const auto all_panels = [&](const auto& element) {
                    for (Index col = 0; col < cols; col += panel_cols) {
                        store(sum_tile(panels + col * depth, depth, element), part, row,
                              part.first_col + col, add);
                    }
                };
                // Rows past the end repeat the last one, and are not stored.
                const auto clamped = [&](Index r) { return std::min(row + r, part.last_row - 1); };
                if (options_.transpose_left) {
                    for (Index k = 0, ahead = clamped(64); k < depth; ++k) {
                        prefetch(lines[k] + ahead);
                        if (row + tile_rows <= part.last_row) {
                            std::memcpy(&columns[k * tile_rows], lines[k] + row,
                                        tile_rows * sizeof(Scalar));
                        } else {
                            unroll<tile_rows>(
                                [&](int r) { columns[k * tile_rows + r] = lines[k][clamped(r)]; });
                        }
                    }
                    all_panels([&](int r, Index k) { return columns[k * tile_rows + r]; });
                } else {
                    std::array<const Scalar*, tile_rows> from{};
                    unroll<tile_rows>([&](int r) {
                        from[r] = left_row(clamped(r)) + start;
                        prefetch(std::min<Index>(depth, 64),
                                 left_row(clamped(r + tile_rows)) + start);
                    });
                    all_panels([&](int r, Index k) { return from[r][k]; });
                }
            }
        }
    }

    /// Copies depth x panel_cols of the right factor to contiguous memory, padded with zeros.
    void pack_panel(Scalar* panel, Index start, Index depth, Index col) const {
        const Index cols = std::min(panel_cols, out_.cols() - col);
        if (cols < panel_cols) {
            std::fill_n(panel, depth * panel_cols, Scalar{0});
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
    static EIGEN_ALWAYS_INLINE Tile sum_tile(const Scalar* panel, Index depth,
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

    EIGEN_ALWAYS_INLINE void store(const Tile& tile, const Part& part, Index row, Index col,
                                   bool add) const {
        const Index stride = part.stride;
        Scalar* corner = part.out + row * stride + col;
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

/// out += the sum of the rows of `rows`. It is added up in blocks of a fixed height.
template <Real Scalar>
void add_column_sums(Scalar* out, const ConstMatrixRef<Scalar>& rows) {
    constexpr Index height = 1024;
    const auto add_rows = [&](Scalar* sums, const auto& from, Index first, Index count) {
        for (Index row = first; row < first + count; ++row) {
            add_scaled(rows.cols(), sums, Scalar{1}, row_data(from, row));
        }
    };
    if (rows.rows() <= height) {
        add_rows(out, rows, 0, rows.rows());
        return;
    }
    thread_local Buffer<Scalar> storage;
    auto blocks = storage.resize(divide_up(rows.rows(), height), rows.cols());
    blocks.setZero();
    parallel_blocks(rows.rows(), height, [&](Index first, Index count) {
        add_rows(row_data(blocks, first / height), rows, first, count);
    });
    add_rows(out, blocks, 0, blocks.rows());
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
