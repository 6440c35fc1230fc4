// The data of one forward pass: some vertices, their neighbourhoods and their features.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/team.hpp"
#include "hgnn/graph/features.hpp"
#include "hgnn/relations/block.hpp"
#include "hgnn/relations/expand.hpp"

namespace hgnn {

/// The rows that a training step computes, and averages over to weigh the relations.
enum class Scope : std::uint8_t {
    all,     ///< every vertex: the REGATHER paper's equations exactly
    target,  ///< every vertex of the labelled type, as in HAN
    batch,   ///< only the vertices in the loss: much the cheapest
};

inline std::vector<std::string> names_of(Scope /*any*/) { return {"all", "target", "batch"}; }

/// Which vertices a model is asked for, and why.
struct BatchRequest {
    std::string_view type{};
    std::span<const Vertex> vertices{};  ///< in the order of the outputs; repeats are allowed
    Purpose purpose = Purpose::inference;
    std::size_t memory_budget = default_memory_budget;
    std::uint64_t seed = 0;      ///< varies the neighbours of a model that samples them
    const Team* team = nullptr;  ///< all members ask alike, and each builds its share of the batch
    bool divisible = true;       ///< if not, a refusal for memory does not advise smaller batches
    /// Lets a model keep once what a hub gives to many rows; see Block::shared. `fit`, `infer` and
    /// Predictor ask for that.
    bool compact = false;
};

/// A model makes its batches, with model.batch(). A batch refers to the features it was made
/// from, which must outlive it.
template <Real Scalar>
struct VertexBatch {
    const Features<Scalar>* features = nullptr;
    std::vector<TypedVertex> inputs{};  ///< the vertices whose features are read, in global order
    std::vector<Block> blocks{};        ///< one per relation, or one per layer
    std::vector<Vertex> outputs{};      ///< for each vertex asked for, its row among those computed
    detail::Share share{};
};

namespace detail {

/// Starts a batch: sets its outputs, and returns the global numbers of the rows to compute.
template <Real Scalar>
std::vector<Vertex> choose_rows(const HeteroGraph& graph, const Features<Scalar>& features,
                                const BatchRequest& request, Scope scope,
                                VertexBatch<Scalar>& batch) {
    features.check(graph);
    batch.features = &features;
    const Index type = graph.schema().vertex_type(request.type);
    const Vertex first = graph.first_global(type);
    std::vector<Vertex> rows;
    for (const Vertex vertex : request.vertices) {
        require_in_range(vertex, graph.vertex_count(type), "vertex");
        rows.push_back(first + vertex);
    }
    if (scope == Scope::batch) {
        std::ranges::sort(rows);
        rows.erase(std::ranges::unique(rows).begin(), rows.end());
    } else {
        rows.resize(scope == Scope::all ? graph.vertex_count() : graph.vertex_count(type));
        std::iota(rows.begin(), rows.end(), scope == Scope::all ? 0 : first);
    }
    for (const Vertex vertex : request.vertices) {
        batch.outputs.push_back(
            static_cast<Vertex>(std::ranges::lower_bound(rows, first + vertex) - rows.begin()));
    }
    return rows;
}

/// Renumbers the blocks' sources from global numbers to rows of their common input, and returns
/// the vertices of that input. A team's members have the same input, and so one dropout mask.
inline std::vector<TypedVertex> number_inputs(const HeteroGraph& graph, std::span<Block> blocks,
                                              const Share& share = {}) {
    VertexRanks ranks(graph.vertex_count());
    for (const Block& block : blocks) {
        for (const Vertex source : block.sources) {
            ranks.insert(source);
        }
    }
    if (!share.alone()) {
        std::vector<float> readers(graph.vertex_count());
        for (const Vertex source : ranks.close()) {
            readers[source] = 1;
        }
        share.sum(readers);
        for (Vertex source = 0; source < graph.vertex_count(); ++source) {
            if (readers[source] > 0) {
                ranks.insert(source);
            }
        }
    }
    std::vector<TypedVertex> inputs;
    for (const Vertex global : ranks.close()) {
        inputs.push_back(graph.locate(global));
    }
    for (Block& block : blocks) {
        for (Vertex& source : block.sources) {
            source = ranks.rank(source);
        }
    }
    return inputs;
}

}  // namespace detail
}  // namespace hgnn
