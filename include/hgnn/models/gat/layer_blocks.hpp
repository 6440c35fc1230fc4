// The blocks of a stack of layers that ignore edge types and directions.
#pragma once

#include <utility>
#include <vector>

#include "hgnn/relations/layer_edges.hpp"

namespace hgnn::detail {

/// All kinds of edges as one, the loops among them. Its sources are all the rows of the input.
inline Block untyped_block(LayerEdges layer, Purpose purpose) {
    std::vector<Relation<>::Entry> entries;
    for (const KindEdges& edges : layer.kinds) {
        for (Index i = 0; i < edges.relation.rows(); ++i) {
            for (const Vertex j : edges.relation.row(i)) {
                entries.push_back({edges.rows[i], edges.sources[j]});
            }
        }
    }
    Relation<> relation(std::ssize(layer.self), layer.inputs, entries);
    Relation<> transposed = purpose == Purpose::training ? transpose(relation) : Relation<>();
    return {std::move(relation), std::move(transposed), first_vertices(layer.inputs),
            std::move(layer.self)};
}

}  // namespace hgnn::detail
