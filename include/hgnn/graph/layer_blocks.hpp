// The blocks of a stack of layers that ignore edge types and directions.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/graph/block.hpp"
#include "hgnn/graph/expand.hpp"

namespace hgnn::detail {

/// Row n holds every neighbour of rows[n]. Rows and columns are global numbers.
inline Relation<> untyped_neighbors(const HeteroGraph& graph, std::span<const Vertex> rows) {
    const Schema& schema = graph.schema();
    const std::vector<Step> steps = schema.steps();
    std::vector<Relation<>::Entry> entries;
    for (Vertex n = 0; n < std::ssize(rows); ++n) {
        const auto [type, vertex] = graph.locate(rows[n]);
        for (const Step step : steps) {
            if (schema.from(step) == type) {
                const Vertex first = graph.first_global(schema.to(step));
                for (const Vertex column : graph.edges(step).row(vertex)) {
                    entries.push_back({n, first + column});
                }
            }
        }
    }
    return {std::ssize(rows), graph.vertex_count(), entries};
}

/// The last block has `rows`, and each earlier one the sources of the next. The first block's
/// sources are global numbers, and the others' are the rows of the block before.
inline std::vector<Block> layer_blocks(const HeteroGraph& graph, std::vector<Vertex> rows,
                                       Index layers, const BlockOptions& options,
                                       std::size_t memory_budget) {
    RelationBudget budget(memory_budget, entry_bytes<Pattern>, options.trainable ? 2 : 1);
    std::vector<Block> blocks(layers);
    for (Index n = layers - 1; n >= 0; --n) {
        const Relation<> neighbors = untyped_neighbors(graph, rows);
        budget.charge(concat("layer ", n + 1), neighbors.rows(), neighbors.entries());
        blocks[n] = make_block(neighbors, rows, {0, 0, graph.vertex_count()}, options);
        if (n > 0) {
            rows = blocks[n].sources;
            std::iota(blocks[n].sources.begin(), blocks[n].sources.end(), 0);
        }
    }
    return blocks;
}

}  // namespace hgnn::detail
