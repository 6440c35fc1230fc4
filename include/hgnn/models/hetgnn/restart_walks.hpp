// The vertices that a random walk with restart visits most, which HetGNN takes for neighbours.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn::detail {

/// For each vertex type, the global numbers of at most `most` of its vertices, the most visited
/// first. The walk takes any edge that `steps` allow with the same chance, and after each step goes
/// back to the start with the chance one half. The start itself is not listed.
inline std::vector<std::vector<Vertex>> most_visited(const HeteroGraph& graph,
                                                     std::span<const Step> steps, Vertex start,
                                                     Index most, Random random) {
    const Index length = 20 * most;
    const Schema& schema = graph.schema();
    const TypedVertex home = graph.locate(start);
    std::vector<Vertex> visits;
    TypedVertex here = home;
    for (Index n = 0; n < length; ++n) {
        const auto edges_of = [&](Step step) {
            return schema.from(step) == here.type ? graph.edges(step).row(here.vertex)
                                                  : std::span<const Vertex>();
        };
        Index degree = 0;
        std::ranges::for_each(steps, [&](Step step) { degree += std::ssize(edges_of(step)); });
        if (degree > 0) {
            const Step* step = steps.data();
            Index edge = random.below(degree);
            for (; edge >= std::ssize(edges_of(*step)); ++step) {
                edge -= std::ssize(edges_of(*step));
            }
            here = {schema.to(*step), edges_of(*step)[edge]};
            if (here != home) {
                visits.push_back(graph.first_global(here.type) + here.vertex);
            }
        }
        here = degree == 0 || random.uniform() < 0.5 ? home : here;
    }
    std::ranges::sort(visits);
    std::vector<std::pair<Index, Vertex>> ranked;  // minus the count, and the vertex
    for (const Vertex vertex : visits) {
        if (ranked.empty() || ranked.back().second != vertex) {
            ranked.emplace_back(0, vertex);
        }
        --ranked.back().first;
    }
    std::ranges::sort(ranked);
    std::vector<std::vector<Vertex>> lists(schema.vertex_type_count());
    for (const auto& [count, vertex] : ranked) {
        if (auto& list = lists[graph.locate(vertex).type]; std::ssize(list) < most) {
            list.push_back(vertex);
        }
    }
    return lists;
}

}  // namespace hgnn::detail
