// Finds the vertices of a graph among those for which a model has stored a vector.
#pragma once

#include <span>
#include <vector>

#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/graph/id_spelling.hpp"

namespace hgnn::detail {

inline Index stored_count(std::span<const IdTable> stored) {
    Index count = 0;
    for (const IdTable& ids : stored) {
        count += ids.size();
    }
    return count;
}

/// For each global number, the vertex's place in `stored`, with the types one after another, or -1.
inline std::vector<Vertex> stored_rows(const HeteroGraph& graph, std::span<const IdTable> stored) {
    require(std::ssize(stored) == graph.schema().vertex_type_count(),
            "shape mismatch: the model needs the ids of every vertex type");
    std::vector<Vertex> rows;
    for (Index type = 0, first = 0; type < std::ssize(stored); first += stored[type++].size()) {
        for (Vertex vertex = 0; vertex < graph.vertex_count(type); ++vertex) {
            const auto found =
                stored[type].find(known_spelling(stored[type], graph.ids(type)[vertex]));
            rows.push_back(found ? static_cast<Vertex>(first + *found) : -1);
        }
    }
    return rows;
}

}  // namespace hgnn::detail
