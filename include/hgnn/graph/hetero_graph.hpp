// A graph with named vertex and edge types. Make one with a GraphBuilder.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/graph/id_table.hpp"
#include "hgnn/graph/schema.hpp"

namespace hgnn {

namespace detail {
struct Halo;
}  // namespace detail

/// A vertex, by its type and its number within the type.
struct TypedVertex {
    Index type = 0;
    Vertex vertex = 0;

    bool operator==(const TypedVertex&) const = default;
};

/// Immutable. Each vertex type has its own ids, numbered from 0. Where one numbering of all
/// vertices is needed, the "global" one lists the types one after another; it has 31 bits.
class HeteroGraph {
public:
    [[nodiscard]] const Schema& schema() const { return schema_; }

    [[nodiscard]] const IdTable& ids(Index type) const {
        detail::require_in_range(type, schema_.vertex_type_count(), "vertex type");
        return ids_[type];
    }

    [[nodiscard]] Index vertex_count(Index type) const { return ids(type).size(); }
    [[nodiscard]] Index vertex_count(std::string_view type) const {
        return vertex_count(schema_.vertex_type(type));
    }
    [[nodiscard]] Index vertex_count() const { return first_global_.back(); }

    /// Distinct edges. One of a symmetric type counts in each direction.
    [[nodiscard]] Index edge_count(std::string_view type) const {
        return edges({schema_.edge_type(type), false}).entries();
    }
    [[nodiscard]] Index edge_count() const {
        Index count = 0;
        for (const auto& directions : edges_) {
            count += directions[0].pattern.entries();
        }
        return count;
    }

    /// The number of the vertex with this id. Throws if there is none.
    [[nodiscard]] Vertex vertex(std::string_view type, std::string_view id) const {
        const auto found = ids(schema_.vertex_type(type)).find(id);
        if (!found) {
            detail::fail("the graph has no ", type, " with the id '", id, "'");
        }
        return *found;
    }

    /// The global number of a type's vertex 0.
    [[nodiscard]] Vertex first_global(Index type) const {
        detail::require_in_range(type, schema_.vertex_type_count(), "vertex type");
        return first_global_[type];
    }
    [[nodiscard]] TypedVertex locate(Vertex global) const {
        detail::require_in_range(global, vertex_count(), "vertex");
        const Index type =
            std::ranges::upper_bound(first_global_, global) - first_global_.begin() - 1;
        return {type, global - first_global_[type]};
    }

    /// The pattern of a first-order relation: vertices of from(step) by vertices of to(step).
    [[nodiscard]] const Relation<>& edges(Step step) const { return adjacency(step).pattern; }

    /// The weight of the entry at `position` in edges(step); 1 where the type has no weights.
    [[nodiscard]] double weight(Step step, Index position) const {
        const Adjacency& stored = adjacency(step);
        detail::require_in_range(position, stored.pattern.entries(), "edge");
        return stored.weights.empty() ? 1 : stored.weights[position];
    }
    [[nodiscard]] bool has_weights(Step step) const { return !adjacency(step).weights.empty(); }

    /// A copy of a first-order relation in any semiring, or of its chosen rows. A semiring of real
    /// numbers reads the edges' weights.
    template <Semiring Ring>
    [[nodiscard]] Relation<Ring> relation(Step step,
                                          std::optional<std::span<const Vertex>> rows = {}) const {
        const Relation<>& pattern = edges(step);
        return detail::build_rows<Ring, Vertex>(
            rows ? std::ssize(*rows) : pattern.rows(), pattern.cols(), [&](Index n, auto emit) {
                const Index i = rows ? (*rows)[n] : n;
                const auto columns = pattern.row(i);
                for (Index k = 0; k < std::ssize(columns); ++k) {
                    if constexpr (std::floating_point<typename Ring::Value>) {
                        emit(columns[k], static_cast<typename Ring::Value>(
                                             weight(step, pattern.offsets()[i] + k)));
                    } else {
                        emit(columns[k], Ring::one());
                    }
                }
            });
    }

    /// The position of an edge in edges(step), or -1 if there is none.
    [[nodiscard]] Index position(Step step, Vertex from, Vertex to) const {
        const auto row = edges(step).row(from);
        const auto found = std::ranges::lower_bound(row, to);
        return found != row.end() && *found == to
                   ? edges(step).offsets()[from] + (found - row.begin())
                   : -1;
    }

    /// Set if this has only one process's vertices of a larger graph. The edges are then there.
    std::shared_ptr<const detail::Halo> halo;

private:
    friend class GraphBuilder;

    struct Adjacency {
        explicit Adjacency(Relation<> relation) : pattern(std::move(relation)) {}
        explicit Adjacency(const Relation<Weighted<double>>& relation)
            : pattern(pattern_of(relation)), weights(relation.entries()) {
            for (Index at = 0; at < relation.entries(); ++at) {
                weights[at] = relation.value(at);
            }
        }

        Relation<> pattern;
        std::vector<double> weights;
    };

    HeteroGraph(Schema schema, std::vector<IdTable> ids)
        : schema_(std::move(schema)), ids_(std::move(ids)) {
        for (const IdTable& table : ids_) {
            const Index total = first_global_.back() + table.size();
            detail::require_index_fit<Vertex>(total, "vertices");
            first_global_.push_back(static_cast<Vertex>(total));
        }
    }

    /// Sets the edges of the next edge type.
    template <Semiring Ring>
    void append_edges(Relation<Ring> forward) {
        Relation<Ring> backward = transpose(forward);
        if (schema_.edge_types()[edges_.size()].symmetric) {
            // An edge listed in both directions is one edge, so the weights are not added.
            forward = unite(forward, backward, [](auto a, auto b) { return std::max(a, b); });
            backward = forward;
        }
        edges_.push_back({Adjacency(std::move(forward)), Adjacency(std::move(backward))});
    }

    [[nodiscard]] const Adjacency& adjacency(Step step) const {
        detail::require_in_range(step.edge_type, std::ssize(edges_), "edge type");
        return edges_[step.edge_type][step.reversed ? 1 : 0];
    }

    Schema schema_;
    std::vector<IdTable> ids_;
    std::vector<Vertex> first_global_{0};
    std::vector<std::array<Adjacency, 2>> edges_;  // along and against the direction
};

namespace detail {

inline void require_schema(const HeteroGraph& graph, const Schema& schema) {
    require(graph.schema() == schema,
            "the graph's vertex and edge types are not those that the model or the relations were "
            "made for");
}

}  // namespace detail
}  // namespace hgnn
