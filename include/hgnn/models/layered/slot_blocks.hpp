// A layer's edges in the two forms that layers compute with. Both go through slots: the rows of a
// matrix in which each kind of edge has a range of its own, for its own weights to work on.
#pragma once

#include <utility>
#include <vector>

#include "hgnn/ops/entry_values.hpp"
#include "hgnn/relations/layer_edges.hpp"

namespace hgnn::detail {

struct SlotRange {
    Index kind = 0;
    Index first = 0;
    Index count = 0;

    /// These rows of a matrix with a row for each slot.
    [[nodiscard]] auto of(auto&& matrix) const { return matrix.middleRows(first, count); }
};

/// For a layer that sums f_kind(the mean of a row's neighbours of that kind) with a linear f:
///
///     slots = gather * input,   slots = f(slots) in each range,   output = combine * slots
///
/// The mean may come before f or after it. Training takes whichever has fewer slots. Inference
/// always takes it first, so that a vertex's bits do not depend on its batch.
template <Real Scalar>
struct MeanBlock {
    using Weights = Relation<Weighted<Scalar>>;

    MeanBlock(LayerEdges layer, Purpose purpose) : self(std::move(layer.self)) {
        std::vector<typename Weights::Entry> gathered;
        std::vector<typename Weights::Entry> combined;
        Vertex slots = 0;
        for (const KindEdges& edges : layer.kinds) {
            const bool mean_last =
                purpose == Purpose::training && edges.sources.size() < edges.rows.size();
            const std::vector<Vertex>& own = mean_last ? edges.sources : edges.rows;
            ranges.push_back({edges.kind, slots, std::ssize(own)});
            require_index_fit<Vertex>(slots + std::ssize(own), "slots");
            for (Vertex n = 0; n < std::ssize(own); ++n) {
                mean_last ? gathered.push_back({slots + n, own[n]})
                          : combined.push_back({own[n], slots + n});
            }
            for (Vertex i = 0; i < edges.relation.rows(); ++i) {
                const Scalar share = 1 / static_cast<Scalar>(edges.relation.row(i).size());
                for (const Vertex j : edges.relation.row(i)) {
                    mean_last ? combined.push_back({edges.rows[i], slots + j, share})
                              : gathered.push_back({slots + i, edges.sources[j], share});
                }
            }
            slots += static_cast<Vertex>(own.size());
        }
        gather = {slots, layer.inputs, gathered};
        combine = {std::ssize(self), slots, combined};
        if (purpose == Purpose::training) {
            gather_back = transpose(gather);
            combine_back = transpose(combine);
        }
    }

    std::vector<Vertex> self;
    std::vector<SlotRange> ranges;
    Weights gather;
    Weights combine;
    Weights gather_back;  ///< the transposes, for training
    Weights combine_back;
};

/// For a layer with one softmax over all the edges of a row. A slot is a source within one kind.
struct SlotBlock {
    /// The kinds from `kinds` on are left out of the edges.
    SlotBlock(LayerEdges layer, Purpose purpose, Index kinds)
        : inputs(layer.inputs), self(std::move(layer.self)) {
        std::vector<Relation<>::Entry> entries;
        for (const KindEdges& own : layer.kinds) {
            if (own.kind >= kinds) {
                left_out.push_back({own.kind - kinds, own.rows[0], std::ssize(own.rows)});
                continue;
            }
            const auto first = static_cast<Vertex>(sources.size());
            ranges.push_back({own.kind, first, std::ssize(own.sources)});
            sources.insert(sources.end(), own.sources.begin(), own.sources.end());
            require_index_fit<Vertex>(std::ssize(sources), "slots");
            for (Vertex i = 0; i < own.relation.rows(); ++i) {
                for (const Vertex j : own.relation.row(i)) {
                    entries.push_back({own.rows[i], first + j});
                }
            }
        }
        edges = {std::ssize(self), std::ssize(sources), entries};
        if (purpose == Purpose::training) {
            by_slot = EntriesByColumn(edges);
        }
    }

    [[nodiscard]] std::span<const Vertex> sources_of(const SlotRange& range) const {
        return std::span(sources).subspan(range.first, range.count);
    }

    Index inputs;
    std::vector<Vertex> self;
    std::vector<SlotRange> ranges;
    /// If just the loops are left out: for each vertex type, its rows of the output.
    std::vector<SlotRange> left_out;
    std::vector<Vertex> sources;  ///< for each slot, its row of the input
    Relation<> edges;             ///< rows x slots
    EntriesByColumn by_slot;      ///< for training
};

}  // namespace hgnn::detail
