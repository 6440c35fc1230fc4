// The generalised independent set problem: choose vertices for their revenue. Both ends of a
// permanent edge cannot be chosen, and those of a removable edge only at a cost.
//
//     maximise  revenue sum x_v - cost sum y_e,   x_u + x_v <= 1   or   x_u + x_v - y_e <= 1
#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/make_graph_set.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn {

struct GispOptions {
    double removable = 0.75;  ///< each edge's probability
    double revenue = 100;
    double cost = 1;
    std::uint64_t seed = 0;
};

/// G(n, p): each pair of vertices is an edge with this probability.
inline EdgeList random_edge_list(Index vertices, double density, std::uint64_t seed = 0) {
    detail::require_between(vertices, 1, 10'000, "the number of vertices");
    detail::require(density >= 0 && density <= 1, "the density must be from 0 to 1, got ", density);
    Random random(seed);
    EdgeList graph{vertices};
    for (Vertex v = 0; v < vertices; ++v) {
        for (Vertex u = 0; u < v; ++u) {
            if (random.uniform() < density) {
                graph.edges.emplace_back(u, v);
            }
        }
    }
    return graph;
}

/// The x come first. An edge counts once however it is listed, and loops are left out.
inline Program gisp(const EdgeList& graph, const GispOptions& options = {}) {
    detail::require(options.removable >= 0 && options.removable <= 1,
                    "the share of removable edges must be from 0 to 1, got ", options.removable);
    detail::require_between(graph.vertices, 1, 100'000'000, "the number of vertices");
    std::set<std::pair<Vertex, Vertex>> edges;
    for (const auto& [u, v] : graph.edges) {
        detail::require_in_range(std::min(u, v), graph.vertices, "vertex");
        detail::require_in_range(std::max(u, v), graph.vertices, "vertex");
        if (u != v) {
            edges.insert(std::minmax(u, v));
        }
    }
    Random random(options.seed);
    std::vector<std::string> names;
    for (Index v = 1; v <= graph.vertices; ++v) {
        names.push_back(detail::concat('x', v));
    }
    std::vector<Coefficients::Entry> entries;
    for (Vertex row = 0; const auto& [u, v] : edges) {
        entries.push_back({row, u, 1});
        entries.push_back({row, v, 1});
        if (random.uniform() < options.removable) {
            entries.push_back({row, static_cast<Vertex>(names.size()), -1});
            names.push_back(detail::concat('y', u + 1, '_', v + 1));
        }
        ++row;
    }
    const Index columns = std::ssize(names);
    Vector objective = Vector::Constant(columns, -options.cost);
    objective.head(graph.vertices).setConstant(options.revenue);
    return {Coefficients(std::ssize(edges), columns, entries),
            {.sense = Sense::maximize,
             .objective = objective,
             .row_upper = Vector::Ones(std::ssize(edges)),
             .upper = Vector::Ones(columns),
             .integer = std::vector(columns, true),
             .variable_names = std::move(names)}};
}

}  // namespace hgnn
