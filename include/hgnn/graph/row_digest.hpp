// Tells whether vertices that are named by their rows' numbers are still the same rows.
#pragma once

#include <cstdint>
#include <span>
#include <string>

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
        for (Index vertex = 0; graph.schema().from(step) == type && vertex < count; ++vertex) {
            std::uint64_t ends = 0;  // a sum, since their order depends on other tables
            for (const Vertex end : graph.edges(step).row(vertex)) {
                ends += Digest().add(graph.ids(graph.schema().to(step))[end]).value();
            }
            digest.add(ends);
        }
    }
    return digest.hex();
}

}  // namespace hgnn::detail
