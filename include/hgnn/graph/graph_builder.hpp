// Builds a HeteroGraph from memory, or a larger one from an existing graph.
//
//     GraphBuilder builder;
//     const auto writes = builder.add_edge_type("writes", "author", "paper");
//     builder.add_edge(writes, "a1", "p7");
//     const HeteroGraph graph = std::move(builder).build();
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn {

struct EdgeTypeOptions {
    /// An edge holds both ways. One that is listed in both directions keeps the larger weight.
    bool symmetric = false;
    bool one_way = false;  ///< paths follow it only from `from` to `to`
};

namespace detail {

/// Adds one edge type of a graph to a builder, as its `type`. number(vertex type, vertex) is what
/// the builder calls a vertex of the graph.
void add_edges_of(const HeteroGraph& graph, Step step, auto& builder, Index type,
                  const auto& number) {
    const EdgeType& ends = graph.schema().type_of(step);
    const Relation<>& edges = graph.edges(step);
    Index at = 0;
    for (Vertex from = 0; from < edges.rows(); ++from) {
        for (const Vertex to : edges.row(from)) {
            const double weight = graph.weight(step, at++);
            builder.add_edge(type, number(ends.from, from), number(ends.to, to),
                             graph.has_weights(step) ? std::optional(weight) : std::nullopt);
        }
    }
}

}  // namespace detail

/// Vertices are numbered in the order in which they first appear. Repeated edges merge, and their
/// weights add up.
class GraphBuilder {
public:
    GraphBuilder() = default;

    /// Starts with the types of `schema` and nothing in them.
    explicit GraphBuilder(Schema schema)
        : schema_(std::move(schema)),
          ids_(schema_.vertex_type_count()),
          edges_(schema_.edge_type_count()) {}

    /// Starts with all of `graph`. Its vertices keep their numbers.
    explicit GraphBuilder(const HeteroGraph& graph) : GraphBuilder(graph.schema()) { add(graph); }

    Index add_vertex_type(std::string_view name) {
        const Index type = schema_.add_vertex_type(name);
        ids_.resize(schema_.vertex_type_count());
        return type;
    }

    /// Adds the two vertex types too, where they are new.
    Index add_edge_type(std::string_view name, std::string_view from, std::string_view to,
                        const EdgeTypeOptions& options = {}) {
        const Index type =
            schema_.add_edge_type({std::string(name), add_vertex_type(from), add_vertex_type(to),
                                   options.symmetric, options.one_way});
        edges_.resize(schema_.edge_type_count());
        return type;
    }

    /// Returns the vertex's number, which is the old one if the id is known.
    Vertex add_vertex(Index type, std::string_view id) {
        detail::require_in_range(type, schema_.vertex_type_count(), "vertex type");
        detail::require(!id.empty(), "a vertex id must not be empty");
        return ids_[type].add(id);
    }
    Vertex add_vertex(std::string_view type, std::string_view id) {
        return add_vertex(schema_.vertex_type(type), id);
    }

    /// An edge between vertices that have been added.
    void add_edge(Index type, Vertex from, Vertex to, std::optional<double> weight = {}) {
        const EdgeType& ends = schema_.type_of({type, false});
        detail::require_in_range(from, ids_[ends.from].size(), "vertex");
        detail::require_in_range(to, ids_[ends.to].size(), "vertex");
        Edges& edges = edges_[type];
        if (weight) {
            detail::require(std::isfinite(*weight), "the weight of an edge of type '", ends.name,
                            "' is not finite");
            edges.weights.resize(edges.ends.size(), 1);
            edges.weights.push_back(*weight);
        }
        edges.ends.emplace_back(from, to);
    }

    /// An edge between two ids, which become vertices where they are new.
    void add_edge(Index type, std::string_view from, std::string_view to,
                  std::optional<double> weight = {}) {
        const EdgeType& ends = schema_.type_of({type, false});
        const Vertex head = add_vertex(ends.from, from);
        add_edge(type, head, add_vertex(ends.to, to), weight);
    }
    void add_edge(std::string_view type, std::string_view from, std::string_view to,
                  std::optional<double> weight = {}) {
        add_edge(schema_.edge_type(type), from, to, weight);
    }

    /// Adds the vertices and edges of a graph, matching types by name and vertices by id. Its types
    /// must be declared here; an edge type is symmetric or one-way as it is declared here.
    void add(const HeteroGraph& graph) {
        const Schema& other = graph.schema();
        std::vector<std::vector<Vertex>> numbers(other.vertex_type_count());
        for (Index type = 0; type < other.vertex_type_count(); ++type) {
            const Index own = schema_.vertex_type(other.vertex_types()[type]);
            for (Index vertex = 0; vertex < graph.vertex_count(type); ++vertex) {
                numbers[type].push_back(add_vertex(own, graph.ids(type)[vertex]));
            }
        }
        for (Step step; step.edge_type < other.edge_type_count(); ++step.edge_type) {
            const EdgeType& type = other.type_of(step);
            const EdgeType declared = schema_.edge_types()[schema_.edge_type(type.name)];
            const Index own = add_edge_type(
                type.name, other.vertex_types()[type.from], other.vertex_types()[type.to],
                {.symmetric = declared.symmetric, .one_way = declared.one_way});
            detail::add_edges_of(graph, step, *this, own,
                                 [&](Index of, Vertex vertex) { return numbers[of][vertex]; });
        }
    }

    [[nodiscard]] const Schema& schema() const { return schema_; }
    [[nodiscard]] const IdTable& ids(Index type) const {
        detail::require_in_range(type, schema_.vertex_type_count(), "vertex type");
        return ids_[type];
    }

    /// The edges added so far, repeats included.
    [[nodiscard]] Index edges_added(Index type) const {
        detail::require_in_range(type, schema_.edge_type_count(), "edge type");
        return std::ssize(edges_[type].ends);
    }

    /// Their ends, in the order in which they were added. Valid until the next change.
    [[nodiscard]] std::span<const std::pair<Vertex, Vertex>> added_edges(Index type) const {
        detail::require_in_range(type, schema_.edge_type_count(), "edge type");
        return edges_[type].ends;
    }

    /// Their weights, up to the last edge that was given one.
    [[nodiscard]] std::span<const double> added_weights(Index type) const {
        detail::require_in_range(type, schema_.edge_type_count(), "edge type");
        return edges_[type].weights;
    }

    [[nodiscard]] HeteroGraph build() const& { return GraphBuilder(*this).build(); }

    [[nodiscard]] HeteroGraph build() && {
        HeteroGraph graph(schema_, std::move(ids_));
        for (Index type = 0; type < schema_.edge_type_count(); ++type) {
            const Index rows = graph.vertex_count(schema_.edge_types()[type].from);
            const Index cols = graph.vertex_count(schema_.edge_types()[type].to);
            if (edges_[type].weights.empty()) {
                graph.append_edges(merge<Pattern>(rows, cols, std::move(edges_[type])));
            } else {
                graph.append_edges(merge<Weighted<double>>(rows, cols, std::move(edges_[type])));
            }
        }
        *this = {};
        return graph;
    }

private:
    struct Edges {
        std::vector<std::pair<Vertex, Vertex>> ends;
        std::vector<double> weights;  // up to the last edge that was given one
    };

    template <Semiring Ring>
    static Relation<Ring> merge(Index rows, Index cols, Edges edges) {
        std::vector<typename Relation<Ring>::Entry> entries;
        entries.reserve(edges.ends.size());
        for (const auto& [from, to] : edges.ends) {
            entries.push_back({from, to});
        }
        if constexpr (detail::stores_values<Ring>) {
            for (Index n = 0; n < std::ssize(edges.weights); ++n) {
                entries[n].value = edges.weights[n];
            }
        }
        edges = {};
        return {rows, cols, entries};
    }

    Schema schema_;
    std::vector<IdTable> ids_;
    std::vector<Edges> edges_;
};

/// The same graph with the named edge types declared symmetric, which removes their reverses from
/// its relation sets.
inline HeteroGraph with_symmetric(const HeteroGraph& graph, const std::vector<std::string>& names) {
    std::vector<EdgeType> types = graph.schema().edge_types();
    for (const std::string& name : names) {
        types[graph.schema().edge_type(name)].symmetric = true;
    }
    Schema schema;
    for (const std::string& name : graph.schema().vertex_types()) {
        schema.add_vertex_type(name);
    }
    for (const EdgeType& type : types) {
        schema.add_edge_type(type);
    }
    GraphBuilder builder(schema);
    builder.add(graph);
    return std::move(builder).build();
}

}  // namespace hgnn
