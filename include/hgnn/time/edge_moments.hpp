// Orders the edges of a graph, by time or by chance, so that a split is a pair of thresholds and
// every part sees the edges that come before it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/time/history.hpp"

namespace hgnn::detail {

/// By edge type, a number for each entry of its relation.
using EdgeMoments = std::vector<std::vector<Time>>;

/// Calls visit(link, position among the entries) for the edges of a type.
inline void for_each_edge(const HeteroGraph& graph, Index type, const auto& visit) {
    const Relation<>& edges = graph.edges({type, false});
    Index position = 0;
    for (Vertex from = 0; from < edges.rows(); ++from) {
        for (const Vertex to : edges.row(from)) {
            visit(Link{type, from, to}, position++);
        }
    }
}

/// When each edge first appeared: the earliest that either of its ends, once it exists, sees it. A
/// row whose weight is 0 or less does not count.
template <Real Scalar>
EdgeMoments moments_by_time(const Dataset<Scalar>& data) {
    const Schema& schema = data.graph.schema();
    const History<Scalar> history(data, schema);
    EdgeMoments moments;
    for (Index type = 0; type < schema.edge_type_count(); ++type) {
        moments.emplace_back(data.graph.edges({type, false}).entries(), never);
    }
    for (const Step step : schema.steps()) {
        const std::span<const Time> created = history.vertices(schema.from(step)).loaded().times;
        const auto table = data.edge_tables.find(schema.type_of(step).name);
        const std::span<const float> weights =
            table != data.edge_tables.end() && !data.earlier_rules ? table->second.weights
                                                                   : std::span<const float>();
        const auto note = [&](Vertex from, Vertex to, Time time) {
            Time& first =
                moments[step.edge_type][data.graph.position({step.edge_type, false}, from, to)];
            first = std::min(first, time);
        };
        for (Vertex start = 0; start < history.vertex_count(schema.from(step)); ++start) {
            for (const auto& entry : history.before(step, start, never)) {
                if (!weights.empty() && weights[entry.edge] <= 0) {
                    continue;
                }
                const Time time =
                    created.empty() ? entry.time : std::max(entry.time, created[start]);
                step.reversed ? note(entry.end, start, time) : note(start, entry.end, time);
            }
        }
    }
    return moments;
}

/// A number in [0, 1) for each edge of `types`; the other edges were always there. It depends on
/// the seed and the two ids alone. So an edge stays in its part when rows are added or reordered,
/// and all the predicted edges between two vertices, in either direction, are in one part.
inline EdgeMoments moments_by_chance(const HeteroGraph& graph, std::span<const Index> types,
                                     std::uint64_t seed) {
    EdgeMoments moments;
    for (Index type = 0; type < graph.schema().edge_type_count(); ++type) {
        moments.emplace_back(graph.edges({type, false}).entries(), always);
    }
    for (const Index type : types) {
        const EdgeType& ends = graph.schema().edge_types()[type];
        const auto hash = [&](Index of, Vertex vertex) {
            return Digest()
                .add(graph.schema().vertex_types()[of])
                .add(graph.ids(of)[vertex])
                .value();
        };
        for_each_edge(graph, type, [&](Link link, Index at) {
            moments[type][at] =
                Random(derive_seed(seed, hash(ends.from, link.from) + hash(ends.to, link.to)))
                    .uniform();
        });
    }
    return moments;
}

/// The moments of the edges of `types` that are before `end`, ascending.
inline std::vector<Time> sorted_moments(const EdgeMoments& moments, std::span<const Index> types,
                                        Time end = never) {
    std::vector<Time> all;
    for (const Index type : types) {
        std::ranges::copy_if(moments[type], std::back_inserter(all),
                             [&](Time moment) { return moment < end; });
    }
    std::ranges::sort(all);
    return all;
}

}  // namespace hgnn::detail
