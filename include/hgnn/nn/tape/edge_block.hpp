// What a tape reads of one batch: each layer's edges with their values, in the forms that its
// operations compute with.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_set.hpp"
#include "hgnn/nn/tape/recording.hpp"
#include "hgnn/ops/entry_values.hpp"
#include "hgnn/relations/layer_edges.hpp"

namespace hgnn::detail {

struct EdgeBlock {
    Index kind = 0;                 ///< its place among the steps; -1 for all of them together
    std::vector<Vertex> rows{};     ///< of the layer's output, that have such an edge
    std::vector<Vertex> sources{};  ///< the rows of the layer's input that those read
    Relation<> relation{};          ///< rows x sources
    /// These have a row for each edge.
    Matrix<float> weights = Matrix<float>(0, 1);
    Matrix<float> ages = Matrix<float>(0, 1);
    Matrix<float> kinds = Matrix<float>(0, 1);
    Matrix<float> features{};

    std::vector<Vertex> own{};            ///< for each row, its row of the input
    std::vector<Vertex> input_columns{};  ///< for each edge, its neighbour's row of the input
    std::vector<float> shares{};          ///< for each edge, 1 / the edges of its row
    EntriesByColumn by_source{};          ///< for training
    Relation<> by_edge{};                 ///< rows x edges
    EntriesByColumn edge_rows{};          ///< its transpose

    /// Derives the members from `own` on.
    void complete(std::span<const Vertex> self, const TapeNeeds& needs, Purpose purpose) {
        own.resize(rows.size());
        std::ranges::transform(rows, own.begin(), [&](Vertex row) { return self[row]; });
        input_columns.resize(relation.entries());
        std::ranges::transform(relation.columns(), input_columns.begin(),
                               [&](Vertex column) { return sources[column]; });
        for (Index row = 0; row < relation.rows(); ++row) {
            const std::size_t size = relation.row(row).size();
            shares.insert(shares.end(), size,
                          1 / static_cast<float>(std::max<std::size_t>(size, 1)));
        }
        if (purpose == Purpose::training) {
            by_source = EntriesByColumn(relation);
        }
        if (needs.edge_rows) {
            by_edge = build_rows<Pattern, Vertex>(
                relation.rows(), relation.entries(), [&](Index i, auto emit) {
                    for (Index at = relation.offsets()[i]; at < relation.offsets()[i + 1]; ++at) {
                        emit(at, true);
                    }
                });
            edge_rows = EntriesByColumn(by_edge);
        }
    }

    /// Gives each edge the values of one that has none.
    void clear_values(Index width, const TapeNeeds& needs) {
        const Index edges = relation.entries();
        weights.setOnes(needs.weights ? edges : 0, 1);
        ages.setZero(needs.features ? edges : 0, 1);
        kinds.setConstant(needs.features ? edges : 0, 1, static_cast<float>(kind));
        features.setZero(ages.rows(), width);
    }
};

struct LayerBlock {
    std::vector<Vertex> self{};      ///< for each row of the output, its row of the input
    std::vector<EdgeBlock> kinds{};  ///< those that have edges, ascending
    EdgeBlock all{};

    /// `widths` are those of each kind's features.
    void complete(std::span<const Index> widths, const TapeNeeds& needs, Purpose purpose) {
        if (needs.all_edges) {
            merge(widths, needs);
            all.complete(self, needs, purpose);
        }
        parallel_tasks(std::ssize(kinds),
                       [&](Index n, int /*worker*/) { kinds[n].complete(self, needs, purpose); });
    }

private:
    void merge(std::span<const Index> widths, const TapeNeeds& needs) {
        std::vector<std::tuple<Vertex, Vertex, std::size_t, Index>> edges;  // and where each lies
        for (std::size_t n = 0; n < kinds.size(); ++n) {
            const EdgeBlock& own = kinds[n];
            all.sources.insert(all.sources.end(), own.sources.begin(), own.sources.end());
            for (Index row = 0, at = 0; row < own.relation.rows(); ++row) {
                for (const Vertex column : own.relation.row(row)) {
                    edges.emplace_back(own.rows[row], own.sources[column], n, at++);
                }
            }
        }
        std::ranges::sort(edges);
        std::ranges::sort(all.sources);
        all.sources.erase(std::ranges::unique(all.sources).begin(), all.sources.end());
        // Edges of several types between one pair stay apart, so a column may repeat.
        Csr<Pattern, Vertex> csr(std::ssize(self), std::ssize(all.sources));
        for (const auto& edge : edges) {
            ++csr.offsets[std::get<0>(edge) + 1];
        }
        csr.allocate();
        std::ranges::transform(edges, csr.columns.begin(), [&](const auto& edge) {
            return static_cast<Vertex>(std::ranges::lower_bound(all.sources, std::get<1>(edge)) -
                                       all.sources.begin());
        });
        all.kind = -1;
        all.rows = first_vertices(std::ssize(self));
        all.relation = Relation<>(std::move(csr));
        std::vector<Index> firsts(widths.size() + 1);
        std::partial_sum(widths.begin(), widths.end(), firsts.begin() + 1);
        all.clear_values(firsts.back(), needs);
        for (Index to = 0; to < std::ssize(edges); ++to) {
            const EdgeBlock& own = kinds[std::get<2>(edges[to])];
            const Index at = std::get<3>(edges[to]);
            if (needs.weights) {
                all.weights(to, 0) = own.weights(at, 0);
            }
            if (needs.features) {
                all.ages(to, 0) = own.ages(at, 0);
                all.kinds(to, 0) = own.kinds(at, 0);
                std::copy_n(row_data(own.features, at), own.features.cols(),
                            row_data(all.features, to) + firsts[own.kind]);
            }
        }
    }
};

struct TapeBatch {
    Matrix<float> types = Matrix<float>(0, 1);  ///< of the first layer's input
    /// For whole graphs there is one, which serves as every layer.
    std::vector<LayerBlock> layers{};
    bool whole_graphs = false;
    Matrix<float> features{};  ///< of their vertices
    EdgeBlock members{};       ///< graphs x vertices
};

/// The batch of no vertex, with every kind of edge, on which a forward pass shows its parameters.
inline TapeBatch empty_batch(Index layers, std::span<const Index> widths) {
    LayerBlock layer;
    for (const Index width : widths) {
        layer.kinds.push_back(
            {.kind = std::ssize(layer.kinds), .features = Matrix<float>(0, width)});
    }
    layer.all = {.kind = -1,
                 .features = Matrix<float>(0, std::reduce(widths.begin(), widths.end()))};
    return {.layers = std::vector(layers, layer)};
}

/// `inputs` are the vertices of the layer's input.
template <Real Scalar>
void read_edge_values(const HeteroGraph& graph, const Features<Scalar>& features, Step step,
                      std::span<const TypedVertex> inputs, std::span<const Vertex> self,
                      EdgeBlock& block) {
    const Step along{step.edge_type, false};
    const EdgeFeatures& given = features.of_edges(step.edge_type);
    const bool has_weights = block.weights.rows() > 0 && graph.has_weights(step);
    const bool has_features = block.features.size() > 0;
    const bool has_ages = block.ages.rows() > 0 && !given.ages.empty();
    if (has_features) {
        require_shape(given.values, graph.edges(along).entries(), block.features.cols(),
                      "the matrix of features of the edges " + graph.schema().name(along));
    }
    require(!has_ages || std::ssize(given.ages) == graph.edges(along).entries(),
            "shape mismatch: the ages are those of other edges");
    for (Index row = 0, at = 0;
         (has_weights || has_features || has_ages) && row < block.relation.rows(); ++row) {
        const Vertex from = inputs[self[block.rows[row]]].vertex;
        for (const Vertex column : block.relation.row(row)) {
            const Vertex to = inputs[block.sources[column]].vertex;
            const Index place =
                step.reversed ? graph.position(along, to, from) : graph.position(along, from, to);
            if (has_weights) {
                block.weights(at, 0) = static_cast<float>(graph.weight(along, place));
            }
            if (has_features) {
                block.features.row(at) = given.values.row(place);
            }
            if (has_ages) {
                block.ages(at, 0) = given.ages[place];
            }
            ++at;
        }
    }
}

/// `widths` are those of the features of each step.
template <Real Scalar>
TapeBatch vertex_batch(const HeteroGraph& graph, const Features<Scalar>& features, LayerStack stack,
                       std::span<const Index> widths, const TapeNeeds& needs, Purpose purpose) {
    const std::vector<Step> steps = graph.schema().steps();
    TapeBatch batch{.types = Matrix<float>(std::ssize(stack.inputs), 1)};
    std::ranges::transform(stack.inputs, batch.types.data(),
                           [](TypedVertex one) { return static_cast<float>(one.type); });
    for (LayerEdges& edges : stack.layers) {
        LayerBlock& layer = batch.layers.emplace_back(LayerBlock{std::move(edges.self)});
        for (KindEdges& kind : edges.kinds) {
            if (kind.kind < std::ssize(steps)) {
                layer.kinds.push_back({kind.kind, std::move(kind.rows), std::move(kind.sources),
                                       std::move(kind.relation)});
            }
        }
        parallel_tasks(std::ssize(layer.kinds), [&](Index n, int /*worker*/) {
            EdgeBlock& block = layer.kinds[n];
            block.clear_values(widths[block.kind], needs);
            read_edge_values(graph, features, steps[block.kind], stack.inputs, layer.self, block);
        });
        layer.complete(widths, needs, purpose);
        // The output's vertices are among the input's, in the same order.
        for (std::size_t row = 0; row < layer.self.size(); ++row) {
            stack.inputs[row] = stack.inputs[layer.self[row]];
        }
    }
    return batch;
}

inline TapeBatch graphs_batch(const GraphSet& graphs, Matrix<float> features,
                              const TapeNeeds& needs, Purpose purpose) {
    const Index count = graphs.vertex_count();
    TapeBatch batch{Matrix<float>::Zero(count, 1),
                    {LayerBlock{first_vertices(count)}},
                    true,
                    std::move(features)};
    LayerBlock& layer = batch.layers[0];
    for (Index kind = 0; kind < std::ssize(graphs.relations()); ++kind) {
        const GraphSet::Edges& edges = graphs.relations()[kind];
        EdgeBlock block{kind, layer.self, layer.self};
        std::erase_if(block.rows, [&](Vertex row) { return edges.row(row).empty(); });
        block.relation = select_rows(pattern_of(edges), block.rows);
        block.clear_values(0, needs);
        for (Index at = 0; at < block.weights.rows(); ++at) {
            block.weights(at, 0) = static_cast<float>(edges.value(at));
        }
        if (edges.entries() > 0) {
            layer.kinds.push_back(std::move(block));
        }
    }
    layer.complete(std::vector<Index>(graphs.relations().size()), needs, purpose);
    batch.members.sources = layer.self;
    batch.members.relation =
        build_rows<Pattern, Vertex>(graphs.size(), count, [&](Index graph, auto emit) {
            for (Index vertex = graphs.offsets()[graph]; vertex < graphs.offsets()[graph + 1];
                 ++vertex) {
                emit(vertex, true);
            }
        });
    batch.members.complete({}, {}, purpose);
    return batch;
}

}  // namespace hgnn::detail
