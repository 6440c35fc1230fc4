// The data of one forward pass: some vertices, their neighbourhoods and their features.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "hgnn/graph/block.hpp"
#include "hgnn/graph/expand.hpp"
#include "hgnn/graph/features.hpp"

namespace hgnn {

/// The rows that a training step computes, and averages over to weigh the relations.
enum class Scope : std::uint8_t {
    all,     ///< every vertex: the REGATHER paper's equations exactly
    target,  ///< every vertex of the labelled type, as in HAN
    batch,   ///< only the vertices in the loss: much the cheapest
};

enum class Purpose : std::uint8_t { training, inference };

/// Which vertices a model is asked for, and why.
struct BatchRequest {
    std::string_view type{};
    std::span<const Vertex> vertices{};  ///< in the order of the outputs; repeats are allowed
    Purpose purpose = Purpose::inference;
    std::size_t memory_budget = default_memory_budget;
};

/// A model makes its batches, with model.batch(). A batch refers to the features it was made
/// from, which must outlive it.
template <Real Scalar>
struct VertexBatch {
    const Features<Scalar>* features = nullptr;
    std::vector<TypedVertex> inputs{};  ///< the vertices whose features are read, in global order
    std::vector<Block> blocks{};        ///< one per relation, or one per layer
    std::vector<Vertex> outputs{};      ///< for each vertex asked for, its row among those computed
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
/// the vertices of that input.
inline std::vector<TypedVertex> number_inputs(const HeteroGraph& graph, std::span<Block> blocks) {
    VertexRanks ranks(graph.vertex_count());
    for (const Block& block : blocks) {
        for (const Vertex source : block.sources) {
            ranks.insert(source);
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

/// One block per path, all with the same rows. A row of another type than the path's start has
/// only its self-loop.
inline std::vector<Block> relation_blocks(const HeteroGraph& graph, const RelationPaths& paths,
                                          std::span<const Vertex> rows, const BlockOptions& options,
                                          std::size_t memory_budget) {
    std::vector<std::vector<Vertex>> by_type(graph.schema().vertex_type_count());
    for (const Vertex row : rows) {
        const TypedVertex located = graph.locate(row);
        by_type[located.type].push_back(located.vertex);
    }
    std::vector<Block> blocks(paths.size());
    const RelationBudget budget(memory_budget, entry_bytes<Pattern>, options.trainable ? 2 : 1);
    Expansion<Pattern>(graph, paths, {by_type.begin(), by_type.end()}, budget)
        .run([&](Index n, const Relation<>& relation) {
            const Placement place{
                std::ranges::lower_bound(rows, graph.first_global(paths.from(n))) - rows.begin(),
                graph.first_global(paths.to(n)), graph.vertex_count()};
            blocks[n] = make_block(relation, rows, place, options);
        });
    return blocks;
}

}  // namespace detail
}  // namespace hgnn
