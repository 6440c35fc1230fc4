// Finds every relation of a graph up to an order, which is what spares REGATHER's users from
// choosing meta-paths (Lee, Ji and Tay, ICASSP 2021, section 3.1).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/relations/expand.hpp"

namespace hgnn {

struct RelationSetOptions {
    int order = 3;       ///< K: the most steps in a path, from 1 to 64
    std::string from{};  ///< keep the paths that start at this vertex type; empty keeps all
    /// Of the relations with the same pattern on this graph, keep the shortest. This forms them
    /// all once, under `memory_budget`.
    bool merge_identical = false;
    std::size_t memory_budget = default_memory_budget;
    Index max_relations = 10'000;  ///< their number grows exponentially with the order
    /// If no path of `order` steps returns to the type that it starts at, add those that do with
    /// one step more. Labels travel only along such paths.
    bool round_trips = false;
};

namespace detail {

/// Which columns have an entry in one of the rows marked in `reached`.
inline std::vector<bool> reach(const std::vector<bool>& reached, const Relation<>& step) {
    ScopedPulse::beat();
    std::vector<bool> next(step.cols());
    for (Index row = 0; row < step.rows(); ++row) {
        if (reached[row]) {
            step.for_each_in_row(row, [&](Index column, bool /*entry*/) { next[column] = true; });
        }
    }
    return next;
}

inline bool shorter_first(const RelationPath& a, const RelationPath& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
}

inline void require_order(int order) {
    constexpr int highest = 64;
    require_between(order, 1, highest, "the order");
}

/// Adds each non-zero path that is one of `order` steps and one step more.
inline RelationPaths with_extensions(const HeteroGraph& graph, const RelationPaths& paths,
                                     int order, bool only_returning) {
    const Schema& schema = graph.schema();
    std::vector<RelationPath> all(paths.size());
    for (Index n = 0; n < paths.size(); ++n) {
        all[n] = paths[n];
        if (std::ssize(paths[n]) != order) {
            continue;
        }
        std::vector<bool> reached(graph.vertex_count(paths.from(n)), true);
        for (const Step step : paths[n]) {
            reached = reach(reached, graph.edges(step));
        }
        for (const Step step : schema.steps()) {
            if (schema.from(step) == paths.to(n) &&
                (!only_returning || schema.to(step) == paths.from(n)) &&
                std::ranges::count(reach(reached, graph.edges(step)), true) > 0) {
                all.emplace_back(paths[n]).push_back(step);
            }
        }
    }
    return {schema, std::move(all)};
}

inline RelationPaths with_round_trips(const HeteroGraph& graph, const RelationPaths& paths,
                                      int order) {
    for (Index n = 0; n < paths.size(); ++n) {
        if (std::ssize(paths[n]) == order && paths.to(n) == paths.from(n)) {
            return paths;
        }
    }
    return with_extensions(graph, paths, order, true);
}

inline RelationPaths without_identical(const HeteroGraph& graph, const RelationPaths& paths,
                                       std::size_t memory_budget) {
    const std::vector<Relation<>> relations =
        expand(graph, paths, {.memory_budget = memory_budget});
    std::map<std::tuple<Index, Index, std::uint64_t>, std::vector<Index>> candidates;
    std::vector<RelationPath> kept;
    for (Index n = 0; n < paths.size(); ++n) {
        const auto digest =
            Digest().add(relations[n].offsets()).add(relations[n].columns()).value();
        auto& alike = candidates[{paths.from(n), paths.to(n), digest}];
        if (std::ranges::none_of(alike, [&](Index m) { return relations[m] == relations[n]; })) {
            alike.push_back(n);
            kept.push_back(paths[n]);
        }
    }
    return {paths.schema(), std::move(kept)};
}

}  // namespace detail

/// Every product of up to `order` first-order relations that is not all zero, shortest first.
/// No product is formed: one is zero exactly when its path reaches no vertex from any start.
inline RelationPaths relation_paths(const HeteroGraph& graph,
                                    const RelationSetOptions& options = {}) {
    detail::require_order(options.order);
    const Schema& schema = graph.schema();
    struct Prefix {
        RelationPath path;
        Index type;
        std::vector<bool> reached;
    };
    std::vector<Prefix> pending;
    for (Index type = 0; type < schema.vertex_type_count(); ++type) {
        if (options.from.empty() || type == schema.vertex_type(options.from)) {
            pending.push_back({{}, type, std::vector<bool>(graph.vertex_count(type), true)});
        }
    }
    const std::vector<Step> steps = schema.steps();
    std::vector<RelationPath> found;
    while (!pending.empty()) {
        const Prefix prefix = std::move(pending.back());
        pending.pop_back();
        for (const Step step : steps) {
            if (schema.from(step) != prefix.type) {
                continue;
            }
            Prefix next{prefix.path, schema.to(step),
                        detail::reach(prefix.reached, graph.edges(step))};
            if (std::ranges::find(next.reached, true) == next.reached.end()) {
                continue;
            }
            detail::require<LimitError>(std::ssize(found) < options.max_relations, "order ",
                                        options.order, " gives more than ", options.max_relations,
                                        " relations; lower `order`, declare edge types "
                                        "symmetric, prune (`keep_relations`), or raise "
                                        "`max_relations`");
            next.path.push_back(step);
            found.push_back(next.path);
            if (std::ssize(next.path) < options.order) {
                pending.push_back(std::move(next));
            }
        }
    }
    std::ranges::sort(found, detail::shorter_first);
    RelationPaths paths(schema, std::move(found));
    if (options.round_trips) {
        paths = detail::with_round_trips(graph, paths, options.order);
    }
    return options.merge_identical ? detail::without_identical(graph, paths, options.memory_budget)
                                   : paths;
}

}  // namespace hgnn
