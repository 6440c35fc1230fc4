// Tells whether vertices that are named by their rows' numbers are still the same rows.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn::detail {

/// Covers the features of a type's first `count` vertices, and the ids that their edges lead to.
template <Real Scalar>
std::string row_digest(const HeteroGraph& graph, Index type, const Matrix<Scalar>& features,
                       Index count) {
    Digest digest;
    digest.add(std::span(features.data(), count * features.cols()));
    for (Step step; step.edge_type < graph.schema().edge_type_count(); ++step.edge_type) {
        if (graph.schema().from(step) != type) {
            continue;
        }
        const IdTable& ids = graph.ids(graph.schema().to(step));
        std::vector<std::uint64_t> of_ends(ids.size());
        for (Index end = 0; end < ids.size(); ++end) {
            of_ends[end] = Digest().add(ids[end]).value();
        }
        const Relation<>& edges = graph.edges(step);
        for (Index vertex = 0; vertex < count; ++vertex) {
            std::uint64_t ends = 0;  // a sum, since their order depends on other tables
            for (const Vertex end : edges.row(vertex)) {
                ends += of_ends[end];
            }
            digest.add(ends);
        }
    }
    return digest.hex();
}

}  // namespace hgnn::detail
