// Graph sets from lists of edges, and from a heterogeneous graph.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/graph/graph_set.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn {

struct EdgeList {
    Index vertices = 0;
    std::vector<std::pair<Vertex, Vertex>> edges{};  ///< counted from 0; repeats merge
    std::vector<GraphSet::Label> labels{};           ///< one per vertex, or none
};

struct EdgeListOptions {
    bool directed = false;  ///< two relations, along and against the edges, in place of one
};

namespace detail {

/// Appends the relations of one edge type, in which every edge has the value 1.
inline void append_edge_type(const Relation<>& edges, bool directed,
                             std::vector<GraphSet::Edges>& relations) {
    const Relation<> reversed = transpose(edges);
    relations.push_back(pattern_of<Weighted<double>>(directed ? edges : unite(edges, reversed)));
    if (directed) {
        relations.push_back(pattern_of<Weighted<double>>(reversed));
    }
}

}  // namespace detail

/// Parallel edges merge into one, with the value 1. The overload with `notes` reports them.
///
///     const GraphSet graphs = make_graph_set({{3, {{0, 1}, {1, 2}}}, {2, {{0, 1}}}});
inline GraphSet make_graph_set(const std::vector<EdgeList>& graphs,
                               const EdgeListOptions& options = {}) {
    std::vector<Index> sizes;
    std::vector<GraphSet::Label> labels;
    std::vector<Relation<>::Entry> entries;
    for (const EdgeList& graph : graphs) {
        const auto first = static_cast<Vertex>(labels.size());
        detail::require_index_fit<Vertex>(graph.vertices, "vertices");
        detail::require_index_fit<Vertex>(first + graph.vertices, "vertices");
        detail::require(graph.labels.empty() || std::ssize(graph.labels) == graph.vertices,
                        "shape mismatch: graph ", sizes.size(), " has ", graph.labels.size(),
                        " labels for ", graph.vertices, " vertices");
        for (const auto& [from, to] : graph.edges) {
            detail::require(std::min(from, to) >= 0 && std::max(from, to) < graph.vertices,
                            "graph ", sizes.size(), " has ", graph.vertices,
                            " vertices, and an edge from ", from, " to ", to);
            entries.push_back({first + from, first + to});
        }
        sizes.push_back(graph.vertices);
        labels.insert(labels.end(), graph.labels.begin(), graph.labels.end());
        labels.resize(first + graph.vertices);
    }
    std::vector<GraphSet::Edges> relations;
    detail::append_edge_type({std::ssize(labels), std::ssize(labels), entries}, options.directed,
                             relations);
    return {sizes, std::move(relations), std::move(labels)};
}

/// The same, and `notes` is told how many edges were merged. Unless the graphs are directed, an
/// edge from b to a repeats one from a to b.
inline GraphSet make_graph_set(const std::vector<EdgeList>& graphs, const EdgeListOptions& options,
                               std::vector<std::string>& notes) {
    GraphSet set = make_graph_set(graphs, options);
    const GraphSet::Edges& kept = set.relations()[0];
    Index merged = 0;
    for (const EdgeList& graph : graphs) {
        merged += std::ssize(graph.edges);
    }
    for (Index vertex = 0; vertex < kept.rows(); ++vertex) {
        merged -= std::ranges::count_if(kept.row(vertex), [&](Vertex neighbor) {
            return options.directed || neighbor >= vertex;
        });
    }
    if (merged > 0) {
        notes.push_back(detail::concat("repeated edges, merged: ", merged));
    }
    return set;
}

/// A set of one graph, whose vertices have their global numbers. Each edge type and direction is a
/// relation, with the weights as values. A vertex's label stands for its type together with its
/// entry in `vertex_labels`, if that is given. Types count in the order of their names, so graphs
/// with the same types can share a set however they declared them.
inline GraphSet make_graph_set(const HeteroGraph& graph,
                               std::span<const Vertex> vertex_labels = {}) {
    const Schema& schema = graph.schema();
    const Index vertices = graph.vertex_count();
    detail::require(vertex_labels.empty() || std::ssize(vertex_labels) == vertices,
                    "shape mismatch: ", vertex_labels.size(), " labels for ", vertices,
                    " vertices");
    std::vector<GraphSet::Label> typed_labels;
    for (Index type = 0; type < schema.vertex_type_count(); ++type) {
        const Index rank = std::ranges::count_if(schema.vertex_types(), [&](const auto& name) {
            return name < schema.vertex_types()[type];
        });
        for (Index n = 0; n < graph.vertex_count(type); ++n) {
            const Index label = vertex_labels.empty() ? 0 : vertex_labels[typed_labels.size()];
            typed_labels.push_back(label * schema.vertex_type_count() + rank);
        }
    }
    std::map<std::string, Step> steps;
    for (const Step step : schema.steps()) {
        steps.emplace(schema.name(step), step);
    }
    std::vector<GraphSet::Edges> relations;
    for (const auto& named : steps) {
        const auto block = graph.relation<Weighted<double>>(named.second);
        const Index first_row = graph.first_global(schema.from(named.second));
        const Index first_column = graph.first_global(schema.to(named.second));
        const auto list_row = [&](Index row, auto emit) {
            if (row >= first_row && row < first_row + block.rows()) {
                block.for_each_in_row(row - first_row, [&](Index column, double value) {
                    emit(first_column + column, value);
                });
            }
        };
        relations.push_back(
            detail::build_rows<Weighted<double>, Vertex>(vertices, vertices, list_row));
    }
    return {{vertices}, std::move(relations), std::move(typed_labels)};
}

}  // namespace hgnn
