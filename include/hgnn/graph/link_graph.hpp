// The graph that a link model reads when it answers, with what all such models ask of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/features.hpp"
#include "hgnn/graph/links.hpp"
#include "hgnn/ops/typed_messages.hpp"

namespace hgnn {

/// Numbers the steps of a schema, from 0 to twice its edge types.
inline std::int32_t step_number(Step step) {
    return static_cast<std::int32_t>(2 * step.edge_type + (step.reversed ? 1 : 0));
}
inline Step numbered_step(Index number) { return {number / 2, number % 2 == 1}; }

/// The step that leads back.
inline Step opposite(const Schema& schema, Step step) {
    return {step.edge_type, !step.reversed && !schema.type_of(step).symmetric};
}

/// How much an edge of this weight counts in a link model: 1 for 1, and a doubling adds about as
/// much again.
inline double link_strength(double weight) { return std::log2(1 + std::max(weight, 0.0)); }

namespace detail {

/// Whether the type stands for columns, as "rates [high stars]" and "film [has]" do. See
/// link_traits.hpp.
inline bool is_trait(const EdgeType& type) {
    return type.name.ends_with(']') && type.name.find(" [") != std::string::npos;
}

/// Such a type repeats some of the edges of another.
inline bool is_mark(const EdgeType& type) {
    return is_trait(type) && !type.name.ends_with(" [has]");
}

/// The asked steps, and those of traits that lead to the same candidates.
inline std::vector<Step> with_trait_steps(const Schema& schema, std::span<const Step> asked) {
    std::vector<Step> all(asked.begin(), asked.end());
    for (const Step step : schema.steps()) {
        if (is_trait(schema.type_of(step)) && std::ranges::count(asked, step) == 0 &&
            std::ranges::any_of(asked,
                                [&](Step own) { return schema.to(own) == schema.to(step); })) {
            all.push_back(step);
        }
    }
    return all;
}

}  // namespace detail

/// The rows behind those edges of a LinkGraph that have features or times.
template <Real Scalar>
struct LinkRows {
    EdgeTables<Scalar> tables{};
    std::optional<bool> dates{};  ///< whether the times are dates; none if the links have no times
};

/// Some vertices that lie together in the global numbering.
struct VertexRange {
    Vertex first = 0;
    Vertex count = 0;
};

template <Real Scalar>
class LinkGraph {
public:
    /// `steps` are those that queries may have.
    LinkGraph(HeteroGraph graph, Features<Scalar> features, std::span<const Step> steps,
              LinkRows<Scalar> rows = {})
        : graph_(std::move(graph)), features_(std::move(features)), rows_(std::move(rows)) {
        features_.check(graph_);
        auto first = static_cast<Vertex>(graph_.vertex_count());
        Vertex end = 0;
        for (const Step step : steps) {
            const VertexRange own = vertices(schema().to(step));
            first = std::min(first, own.first);
            end = std::max(end, own.first + own.count);
        }
        candidates_ = {first, std::max(end - first, 0)};
        list_edges();
    }

    [[nodiscard]] const HeteroGraph& graph() const { return graph_; }
    [[nodiscard]] const Schema& schema() const { return graph_.schema(); }
    [[nodiscard]] const Features<Scalar>& features() const { return features_; }
    [[nodiscard]] const LinkRows<Scalar>& rows() const { return rows_; }

    [[nodiscard]] VertexRange vertices(Index type) const {
        return {graph_.first_global(type), static_cast<Vertex>(graph_.vertex_count(type))};
    }
    [[nodiscard]] Vertex source(const LinkQuery& query) const {
        return graph_.first_global(schema().from(query.step)) + query.vertex;
    }

    /// A model's scores have a column for each of these vertices.
    [[nodiscard]] VertexRange candidates() const { return candidates_; }
    /// Those columns that can answer a query with this step.
    [[nodiscard]] VertexRange columns(Step step) const {
        const VertexRange own = vertices(schema().to(step));
        return {own.first - candidates_.first, own.count};
    }

    /// The answers that the graph has already.
    [[nodiscard]] std::span<const Vertex> known(const LinkQuery& query) const {
        return graph_.edges(query.step).row(query.vertex);
    }

    /// Whether the query's own vertex is a candidate, though no edge of that type is a loop. Such
    /// an answer ranks last.
    [[nodiscard]] bool rules_out_loop(Step step) const {
        return schema().from(step) == schema().to(step) && !has_loops_[step.edge_type];
    }

    /// Whether a link from the query's vertex to this answer would be new, and is not ruled out.
    [[nodiscard]] bool is_open(const LinkQuery& query, Vertex answer) const {
        return !(answer == query.vertex && rules_out_loop(query.step)) &&
               !std::ranges::binary_search(known(query), answer);
    }

    /// For each vertex of the type that a step leads to, how many of its edges arrive there.
    [[nodiscard]] std::vector<Scalar> popularity(Step step) const {
        const auto offsets = graph_.edges({step.edge_type, !step.reversed}).offsets();
        std::vector<Scalar> counts(offsets.size() - 1);
        for (std::size_t vertex = 0; vertex < counts.size(); ++vertex) {
            counts[vertex] = static_cast<Scalar>(offsets[vertex + 1] - offsets[vertex]);
        }
        return counts;
    }

    /// Every step that may be followed, between global numbers, with step_number as the type.
    [[nodiscard]] const detail::TypedRelation& edges() const { return edges_; }

    /// How many edges of any type have this vertex, given by its global number, at an end.
    [[nodiscard]] Index degree(Vertex global) const { return degrees_[global]; }

private:
    void list_edges() {
        const std::vector<Step> steps = schema().steps();
        const Index count = graph_.vertex_count();
        edges_.offsets.assign(count + 1, 0);
        for_each_row(steps, [&](Step /*step*/, Vertex from, std::span<const Vertex> row) {
            edges_.offsets[from + 1] += std::ssize(row);
        });
        degrees_.assign(edges_.offsets.begin() + 1, edges_.offsets.end());
        std::partial_sum(edges_.offsets.begin(), edges_.offsets.end(), edges_.offsets.begin());
        edges_.entries.resize(edges_.offsets.back());
        has_loops_.resize(schema().edge_type_count());
        std::vector<Index> next = edges_.offsets;
        for_each_row(steps, [&](Step step, Vertex from, std::span<const Vertex> row) {
            const Vertex first = graph_.first_global(schema().to(step));
            for (const Vertex to : row) {
                edges_.entries[next[from]++] = {first + to, step_number(step)};
                degrees_[first + to] += schema().type_of(step).one_way ? 1 : 0;
                has_loops_[step.edge_type] = has_loops_[step.edge_type] || first + to == from;
            }
        });
    }

    void for_each_row(std::span<const Step> steps, const auto& visit) const {
        for (const Step step : steps) {
            const Relation<>& relation = graph_.edges(step);
            const Vertex first = graph_.first_global(schema().from(step));
            for (Vertex from = 0; from < relation.rows(); ++from) {
                if (const auto row = relation.row(from); !row.empty()) {
                    visit(step, first + from, row);
                }
            }
        }
    }

    HeteroGraph graph_;
    Features<Scalar> features_;
    LinkRows<Scalar> rows_;
    VertexRange candidates_;
    detail::TypedRelation edges_;
    std::vector<Index> degrees_;
    std::vector<bool> has_loops_;  // by edge type
};

}  // namespace hgnn
