// One block of a dense product. Every element is summed in one order: along the inner dimension, in
// parts of `depth_block`. Edge tiles are padded and run the same instructions as the others.
#pragma once

#include <algorithm>
#include <array>

#include "hgnn/kernels/strips.hpp"

namespace hgnn::detail {

/// Some rows of one group of columns, summed over a part of the depth.
template <Real Scalar>
struct DenseBlock {
    // Twelve accumulators, two packs of a panel and one broadcast fill sixteen registers.
    static constexpr int tile_rows = 6;
    static constexpr Index depth_block = 192;
    // A group of panels stays in the second cache, and a tile of the left factor in the first.
    static constexpr Index group_cols = 512 / sizeof(Scalar);

    ChosenRows<const Scalar> left;
    StridedRows<const Scalar> right;
    bool transpose_left;
    bool transpose_right;
    StridedRows<const Scalar>
        start;  ///< what the product is added to, if anything. It may be `out`
    StridedRows<Scalar> out;
    Index first_row;
    Index last_row;
    Index first_col;
    Index last_col;
    Index first_depth;
    Index last_depth;
    Scalar* panels;  ///< room for depth_block x group_cols
};

inline namespace HGNN_REGISTERS {

template <Real Scalar>
class DenseTiles {
public:
    DenseTiles(const DenseBlock<Scalar>& block, Index first)
        : block_(block),
          first_(first),
          depth_(std::min(depth_block, block.last_depth - first)),
          start_(first > block.first_depth
                     ? StridedRows<const Scalar>{block.out.data, block.out.stride}
                     : block.start) {
        for (Index col = block.first_col; col < block.last_col; col += panel_cols) {
            pack_panel(col);
        }
    }

    void multiply_rows() const {
        const Index at_once = divide_up(tile_rows, panels());
        for (Index row = block_.first_row; row < block_.last_row; row += tile_rows) {
            std::array<const Scalar*, tile_rows> from{};
            unroll<tile_rows>([&](int r) { from[r] = block_.left[clamped(row + r)] + first_; });
            Index soon = row + tile_rows;
            for (Index col = block_.first_col; col < block_.last_col; col += panel_cols) {
                for (const Index end =
                         std::min({soon + at_once, row + 2 * tile_rows, block_.last_row});
                     soon < end; ++soon) {
                    prefetch(depth_, block_.left[soon] + first_);
                }
                add_tile(row, col, [&](int r, Index k) { return from[r][k]; });
            }
        }
    }

    /// Both factors stream from memory here, so the next part of the depth is fetched meanwhile.
    void multiply_columns() const {
        const Index rows = block_.last_row - block_.first_row;
        const Index at_once = divide_up(depth_, panels() * divide_up(rows, tile_rows));
        Index soon = first_ + depth_;
        std::array<const Scalar*, depth_block> lines;
        for (Index k = 0; k < depth_; ++k) {
            lines[k] = block_.left[first_ + k];
        }

        for (Index row = block_.first_row; row < block_.last_row; row += tile_rows) {
            for (Index col = block_.first_col; col < block_.last_col; col += panel_cols) {
                for (const Index end =
                         std::min({soon + at_once, first_ + 2 * depth_, block_.last_depth});
                     soon < end; ++soon) {
                    prefetch(std::min<Index>(rows, 128), block_.left[soon] + block_.first_row);
                    prefetch(block_.transpose_right ? 0 : block_.last_col - block_.first_col,
                             block_.right[block_.transpose_right ? 0 : soon] + block_.first_col);
                }
                if (row + tile_rows <= block_.last_row) {
                    add_tile(row, col, [&](int r, Index k) { return (lines[k] + row)[r]; });
                } else {
                    add_tile(row, col, [&](int r, Index k) { return lines[k][clamped(row + r)]; });
                }
            }
        }
    }

private:
    using P = Pack<Scalar>;
    static constexpr int tile_rows = DenseBlock<Scalar>::tile_rows;
    static constexpr Index depth_block = DenseBlock<Scalar>::depth_block;
    static constexpr Index panel_cols = 2 * P::size;

    [[nodiscard]] Index panels() const {
        return divide_up(block_.last_col - block_.first_col, panel_cols);
    }
    [[nodiscard]] Scalar* panel(Index col) const {
        return block_.panels + (col - block_.first_col) * depth_;
    }

    /// Rows past the end repeat the last one, and are not stored.
    [[nodiscard]] Index clamped(Index row) const { return std::min(row, block_.last_row - 1); }

    /// Copies depth x panel_cols of the right factor to contiguous memory, padded with zeros.
    void pack_panel(Index col) const {
        const Index cols = std::min(panel_cols, block_.last_col - col);
        for (Index k = 0; k < depth_; ++k) {
            Scalar* to = panel(col) + k * panel_cols;
            if (!block_.transpose_right && cols == panel_cols) {
                unroll<2>([&](int n) {
                    P::load(block_.right[first_ + k] + col + n * P::size).store(to + n * P::size);
                });
                continue;
            }
            P::all(0).store(to);
            P::all(0).store(to + P::size);
            for (Index c = 0; c < cols; ++c) {
                to[c] = block_.transpose_right ? block_.right[col + c][first_ + k]
                                               : block_.right[first_ + k][col + c];
            }
        }
    }

    HGNN_ALWAYS_INLINE void add_tile(Index row, Index col,
                                     const std::invocable<int, Index> auto& element) const {
        std::array<P, 2 * tile_rows> tile;
        unroll<2 * tile_rows>([&](int n) { tile[n] = P::all(0); });
        unroll<tile_rows>([&](int r) { prefetch(block_.out[clamped(row + r)] + col); });
        const Scalar* right = panel(col);
        for (Index k = 0; k < depth_; ++k, right += panel_cols) {
            const P low = P::load(right);
            const P high = P::load(right + P::size);
            unroll<tile_rows>([&](int r) {
                const P factor = P::all(element(r, k));
                tile[2 * r] = multiply_add(factor, low, tile[2 * r]);
                tile[2 * r + 1] = multiply_add(factor, high, tile[2 * r + 1]);
            });
        }
        const Index rows = std::min<Index>(tile_rows, block_.last_row - row);
        const Index cols = std::min(panel_cols, block_.last_col - col);
        if (rows == tile_rows && cols == panel_cols) {
            unroll<2 * tile_rows>([&](int n) {
                const Index at = col + n % 2 * P::size;
                (start_.data != nullptr ? P::load(start_[row + n / 2] + at) + tile[n] : tile[n])
                    .store(block_.out[row + n / 2] + at);
            });
            return;
        }
        std::array<Scalar, tile_rows * panel_cols> edge;
        unroll<2 * tile_rows>([&](int n) { tile[n].store(&edge[n * P::size]); });
        for (Index r = 0; r < rows; ++r) {
            Scalar* to = block_.out[row + r] + col;
            if (start_.data != nullptr) {
                map_packs(
                    cols, to, [](P old, P x) { return old + x; }, start_[row + r] + col,
                    &edge[r * panel_cols]);
            } else {
                map_packs(cols, to, [](P x) { return x; }, &edge[r * panel_cols]);
            }
        }
    }

    DenseBlock<Scalar> block_;
    Index first_;
    Index depth_;
    StridedRows<const Scalar> start_;
};

/// One row uses each number of the right factor once, so it reads them where they lie. The sums are
/// those of a tile.
template <Real Scalar>
void multiply_one_row(const DenseBlock<Scalar>& block) {
    using P = Pack<Scalar>;
    const Scalar* left = block.left[block.first_row];
    Scalar* out = block.out[block.first_row];
    const Scalar* start = block.start.data != nullptr ? block.start[block.first_row] : nullptr;
    for (Index first = block.first_depth; first < block.last_depth;
         first += block.depth_block, start = out) {
        const Index last = std::min(first + block.depth_block, block.last_depth);
        for (Index col = block.first_col; col < block.last_col; col += 4 * P::size) {
            std::array<P, 4> sums;
            unroll<4>([&](int n) { sums[n] = P::all(0); });
            for (Index k = first; k < last; ++k) {
                const P factor = P::all(left[k]);
                unroll<4>([&](int n) {
                    sums[n] =
                        multiply_add(factor, P::load(block.right[k] + col + n * P::size), sums[n]);
                });
            }
            unroll<4>([&](int n) {
                const Index at = col + n * P::size;
                (start != nullptr ? P::load(start + at) + sums[n] : sums[n]).store(out + at);
            });
        }
    }
}

template <Real Scalar>
void compute(const DenseBlock<Scalar>& block) {
    if (block.last_row == block.first_row + 1 && !block.transpose_left && !block.transpose_right &&
        (block.last_col - block.first_col) % (4 * Pack<Scalar>::size) == 0) {
        multiply_one_row(block);
        return;
    }
    for (Index first = block.first_depth; first < block.last_depth; first += block.depth_block) {
        const DenseTiles<Scalar> tiles(block, first);
        block.transpose_left ? tiles.multiply_columns() : tiles.multiply_rows();
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
