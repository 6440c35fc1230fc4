// A relation cut down to what one layer reads for some rows.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/shared_rows.hpp"

namespace hgnn {

/// The columns of `relation` are only the vertices that it reads, and the rows' own vertices, so a
/// layer projects nothing else. They keep the graph's order, so a row is summed in the same order
/// in every batch.
struct Block {
    Relation<> relation;
    Relation<> transposed;        ///< for backward; empty in a block made for inference
    std::vector<Vertex> sources;  ///< for each column, its row in the layer's input
    std::vector<Vertex> self;     ///< for each row, the column that is the same vertex
    /// With BatchRequest::compact, the entries that groups of rows have in common are here instead.
    detail::SharedRows shared{};

    [[nodiscard]] Index entries() const { return relation.entries() + shared.entries(); }
};

struct BlockOptions {
    bool self_loops = true;  ///< every row reads its own vertex, once
    bool trainable = true;   ///< keep the transpose
};

namespace detail {

/// A set of vertices that tells each member's position among the members.
class VertexRanks {
public:
    explicit VertexRanks(Index vertices) : words_(divide_up(vertices, 64)) {}

    void insert(Vertex vertex) { words_[vertex / 64].bits |= std::uint64_t{1} << (vertex % 64); }

    /// Lists the members, ascending. rank() is valid from then on.
    std::vector<Vertex> close() {
        std::vector<Vertex> members;
        for (Index n = 0; n < std::ssize(words_); ++n) {
            words_[n].before = static_cast<Vertex>(members.size());
            for (std::uint64_t bits = words_[n].bits; bits != 0; bits &= bits - 1) {
                members.push_back(static_cast<Vertex>(64 * n + std::countr_zero(bits)));
            }
        }
        return members;
    }

    [[nodiscard]] Vertex rank(Vertex vertex) const {
        const Word& word = words_[vertex / 64];
        return word.before + count_bits(word.bits & ((std::uint64_t{1} << (vertex % 64)) - 1));
    }

private:
    struct Word {
        std::uint64_t bits = 0;
        Vertex before = 0;
    };
    std::vector<Word> words_;
};

/// Where a relation lies within the rows of a block and the global numbering.
struct Placement {
    Index first_row;      // the block's row for the relation's row 0; other rows have no entries
    Vertex first_column;  // the global number of the relation's column 0
    Index vertices;       // in the whole graph
};

/// A relation whose rows may have, besides their own columns, those of a group.
struct GroupedRelation {
    [[nodiscard]] std::span<const Vertex> columns_of(Vertex group) const {
        return group >= 0 ? shared.row(group) : std::span<const Vertex>();
    }

    Relation<> own{};
    std::vector<Vertex> groups{};  ///< by row; -1 is none
    Relation<> shared{};           ///< groups x columns
};

/// `rows` are global numbers, and so are the block's sources until the caller renumbers them.
/// A self-loop is the vertex itself, which is the diagonal only where both ends have one type.
/// `grouped`, if given, has `relation` as its own part.
inline Block make_block(const Relation<>& relation, std::span<const Vertex> rows,
                        const Placement& place, const BlockOptions& options,
                        const GroupedRelation* grouped = nullptr) {
    VertexRanks ranks(place.vertices);
    const bool shares = grouped != nullptr && grouped->shared.rows() > 0;
    for (const Vertex column : shares ? grouped->shared.columns() : std::span<const Vertex>()) {
        ranks.insert(place.first_column + column);
    }
    for (const Vertex column : relation.columns()) {
        ranks.insert(place.first_column + column);
    }
    for (const Vertex row : rows) {
        ranks.insert(row);
    }
    Block block;
    block.sources = ranks.close();
    block.self.reserve(rows.size());
    for (const Vertex row : rows) {
        block.self.push_back(ranks.rank(row));
    }

    const auto neighbors = [&](Index row) {
        row -= place.first_row;
        return row >= 0 && row < relation.rows() ? relation.row(row) : std::span<const Vertex>();
    };
    const auto group_of = [&](Index row) {
        row -= place.first_row;
        return shares && row >= 0 && row < relation.rows() ? grouped->groups[row] : -1;
    };
    const auto needs_loop = [&](Index row) {
        const Vertex own = rows[row] - place.first_column;
        return options.self_loops && !std::ranges::binary_search(neighbors(row), own) &&
               !(shares && std::ranges::binary_search(grouped->columns_of(group_of(row)), own));
    };
    if (shares) {
        const Relation<>& shared = grouped->shared;
        block.shared = {build_rows<Pattern, Vertex>(std::ssize(rows), shared.rows(),
                                                    [&](Index row, auto emit) {
                                                        if (group_of(row) >= 0) {
                                                            emit(group_of(row), true);
                                                        }
                                                    }),
                        build_rows<Pattern, Vertex>(
                            shared.rows(), std::ssize(block.sources), [&](Index group, auto emit) {
                                for (const Vertex column : shared.row(group)) {
                                    emit(ranks.rank(place.first_column + column), true);
                                }
                            })};
    }
    Csr<Pattern, Vertex> csr(std::ssize(rows), std::ssize(block.sources));
    for (Index row = 0; row < std::ssize(rows); ++row) {
        csr.offsets[row + 1] = std::ssize(neighbors(row)) + (needs_loop(row) ? 1 : 0);
    }
    csr.allocate();
    for_each_row(csr.offsets, [&](Index row, int /*worker*/) {
        const auto first = csr.columns.begin() + csr.offsets[row];
        const auto last = std::ranges::transform(neighbors(row), first, [&](Vertex column) {
                              return ranks.rank(place.first_column + column);
                          }).out;
        if (needs_loop(row)) {
            *last = block.self[row];
            std::rotate(std::lower_bound(first, last, *last), last, last + 1);
        }
    });
    block.relation = Relation<>(std::move(csr));
    if (options.trainable) {
        block.transposed = transpose(block.relation);
    }
    return block;
}

}  // namespace detail

/// The block of a whole square relation, for a layer used on its own: row i of the layer's input
/// and of its output are both vertex i.
inline Block make_block(const Relation<>& relation, const BlockOptions& options = {}) {
    detail::require(relation.rows() == relation.cols(), "a block needs a square relation, not ",
                    relation.rows(), " x ", relation.cols());
    std::vector<Vertex> rows(relation.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return detail::make_block(relation, rows, {0, 0, relation.rows()}, options);
}

}  // namespace hgnn
