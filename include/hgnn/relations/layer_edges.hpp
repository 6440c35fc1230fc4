// The edges that each layer of a stack reads, by first-order relation, so that it computes only the
// vertices that the next layer reads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/relations/batch.hpp"

namespace hgnn::detail {

/// The edges of one kind in one layer. The kinds are Schema::steps(), and after those, for each
/// vertex type, the loop from a vertex to itself.
struct KindEdges {
    Index kind = 0;
    std::vector<Vertex> rows{};     ///< of the output, that have such an edge
    std::vector<Vertex> sources{};  ///< the rows of the input that they lead to
    Relation<> relation{};          ///< rows x sources
};

/// The rows of a layer's input and output are in global order.
struct LayerEdges {
    Index inputs = 0;
    std::vector<Vertex> self{};      ///< for each row of the output, its row of the input
    std::vector<KindEdges> kinds{};  ///< those that have edges, ascending
};

struct LayerStack {
    std::vector<TypedVertex> inputs{};  ///< of the first layer
    std::vector<LayerEdges> layers{};
};

/// Appends `most` of the neighbours, or all if there are no more or `most` is 0, in their order.
inline void append_sample(std::span<const Vertex> neighbors, Index most, Random random,
                          std::vector<Vertex>& out) {
    const Index first = std::ssize(out);
    if (most == 0 || std::ssize(neighbors) <= most) {
        out.insert(out.end(), neighbors.begin(), neighbors.end());
        return;
    }
    // Floyd's algorithm, whose cost does not grow with the degree.
    for (Index last = std::ssize(neighbors) - most; last < std::ssize(neighbors); ++last) {
        const Vertex drawn = neighbors[random.below(last + 1)];
        const auto place = std::lower_bound(out.begin() + first, out.end(), drawn);
        if (place != out.end() && *place == drawn) {
            out.push_back(neighbors[last]);
        } else {
            out.insert(place, drawn);
        }
    }
}

/// A vertex has the same sample in every layer, whichever others are asked for.
class LayerSampler {
public:
    /// `neighbors` is the most that a vertex reads in one first-order relation; 0 is all.
    LayerSampler(const HeteroGraph& graph, Index neighbors, std::uint64_t seed,
                 const BatchRequest& request)
        : graph_(graph),
          steps_(graph.schema().steps()),
          neighbors_(neighbors),
          seed_(derive_seed(seed, request.seed)),
          budget_(request.memory_budget, entry_bytes<Weighted<float>>,
                  request.purpose == Purpose::training ? 2 : 1,
                  request.divisible ? "Lower `layers` or `batch_size`, sample `neighbors`"
                                    : "Lower `layers`, sample `neighbors`") {
        require(neighbors >= 0, "`neighbors` must not be negative, got ", neighbors);
    }

    /// `rows` are the global numbers of the last layer's output, ascending.
    LayerStack stack(std::vector<Vertex> rows, Index layers) && {
        LayerStack made{{}, std::vector<LayerEdges>(layers)};
        for (Index n = layers; n-- > 0;) {
            budget_.charge(concat("layer ", n + 1), std::ssize(rows), count_entries(rows));
            made.layers[n] = layer(rows);
        }
        for (const Vertex global : rows) {
            made.inputs.push_back(graph_.locate(global));
        }
        return made;
    }

private:
    /// Calls visit(row, vertex) for the rows that have this vertex type.
    void for_each_of(Index type, std::span<const Vertex> rows, const auto& visit) const {
        const Vertex first = graph_.first_global(type);
        const Index end = first + graph_.vertex_count(type);
        for (auto at = std::ranges::lower_bound(rows, first); at != rows.end() && *at < end; ++at) {
            visit(static_cast<Vertex>(at - rows.begin()), *at - first);
        }
    }

    [[nodiscard]] Index count_entries(std::span<const Vertex> rows) const {
        Index entries = 0;
        for (const Step step : steps_) {
            const Relation<>& edges = graph_.edges(step);
            for_each_of(graph_.schema().from(step), rows, [&](Vertex /*row*/, Vertex vertex) {
                const Index degree = std::ssize(edges.row(vertex));
                entries += neighbors_ > 0 ? std::min(degree, neighbors_) : degree;
            });
        }
        return entries;
    }

    /// Its sources are global numbers.
    [[nodiscard]] KindEdges edges_of(Index kind, std::span<const Vertex> rows) const {
        const Schema& schema = graph_.schema();
        const bool loop = kind >= std::ssize(steps_);
        const Index from = loop ? kind - std::ssize(steps_) : schema.from(steps_[kind]);
        const Index to = loop ? from : schema.to(steps_[kind]);
        KindEdges made{kind};
        std::vector<Vertex> ends;
        std::vector<Index> offsets{0};
        for_each_of(from, rows, [&](Vertex row, Vertex vertex) {
            append_sample(loop ? std::span(&std::as_const(vertex), 1)
                               : graph_.edges(steps_[kind]).row(vertex),
                          neighbors_, Random(derive_seed(seed_, kind, vertex)), ends);
            if (std::ssize(ends) > offsets.back()) {
                offsets.push_back(std::ssize(ends));
                made.rows.push_back(row);
            }
        });
        VertexRanks ranks(graph_.vertex_count(to));
        std::ranges::for_each(ends, [&](Vertex end) { ranks.insert(end); });
        made.sources = ranks.close();
        std::ranges::for_each(made.sources,
                              [first = graph_.first_global(to)](Vertex& end) { end += first; });
        Csr<Pattern, Vertex> csr(std::ssize(made.rows), std::ssize(made.sources));
        csr.offsets = std::move(offsets);
        csr.truncate(std::ssize(ends));
        std::ranges::transform(ends, csr.columns.begin(),
                               [&](Vertex end) { return ranks.rank(end); });
        made.relation = Relation<>(std::move(csr));
        return made;
    }

    /// Replaces the rows of the layer's output by those of its input.
    LayerEdges layer(std::vector<Vertex>& rows) const {
        LayerEdges made;
        made.kinds.resize(steps_.size() + graph_.schema().vertex_types().size());
        parallel_tasks(std::ssize(made.kinds), [&](Index kind, int /*worker*/) {
            made.kinds[kind] = edges_of(kind, rows);
        });
        std::erase_if(made.kinds, [](const KindEdges& kind) { return kind.rows.empty(); });
        VertexRanks ranks(graph_.vertex_count());
        for (const KindEdges& kind : made.kinds) {
            std::ranges::for_each(kind.sources, [&](Vertex source) { ranks.insert(source); });
        }
        made.self = std::exchange(rows, ranks.close());
        made.inputs = std::ssize(rows);
        const auto renumber = [&](Vertex& vertex) { vertex = ranks.rank(vertex); };
        std::ranges::for_each(made.self, renumber);
        for (KindEdges& kind : made.kinds) {
            std::ranges::for_each(kind.sources, renumber);
        }
        return made;
    }

    const HeteroGraph& graph_;
    std::vector<Step> steps_;
    Index neighbors_;
    std::uint64_t seed_;
    RelationBudget budget_;
};

}  // namespace hgnn::detail
