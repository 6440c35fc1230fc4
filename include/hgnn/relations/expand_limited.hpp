// Turns relation paths into matrices with a limit on the entries of a row, so that their size
// follows the rows asked for and not the graph's hubs.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/row_limit.hpp"
#include "hgnn/relations/expand.hpp"

namespace hgnn {
namespace detail {

/// Calls take(n, relation) for each path. `rows` has the rows for each vertex type. A row's choice
/// depends on its vertex and its path, and not on the other rows or paths.
template <std::invocable<Index, Relation<>> Take>
void expand_limited(const HeteroGraph& graph, const RelationPaths& paths,
                    std::span<const std::vector<Vertex>> rows, const RowLimit& limit,
                    RelationBudget budget, const Take& take) {
    require_schema(graph, paths.schema());
    require(limit.entries >= 1, "a row must keep at least 1 entry, got ", limit.entries);
    std::map<RelationPath, Counts> prefixes;
    for (Index n = 0; n < paths.size(); ++n) {
        const std::vector<Vertex>& starts = rows[paths.from(n)];
        budget.charge(
            paths.name(n), std::ssize(starts),
            std::ssize(starts) * std::min(limit.entries, graph.vertex_count(paths.to(n))));
        const auto extend = [&](const Counts& left, const RelationPath& path) {
            std::uint64_t seed = limit.seed;
            for (const Step step : path) {
                seed = derive_seed(seed, step.edge_type, step.reversed);
            }
            return limited_product(left, graph.edges(path.back()), limit,
                                   [&](Index i) { return derive_seed(seed, starts[i]); });
        };
        if (paths[n].size() == 1) {
            const auto own = build_rows<Weighted<double>, Vertex>(
                std::ssize(starts), graph.vertex_count(paths.from(n)),
                [&](Index i, auto emit) { emit(starts[i], 1.0); });
            take(n, pattern_of(extend(own, paths[n])));
            continue;
        }
        // A longer path goes on from the whole of its first step, which the graph holds anyway.
        const Counts* reached = nullptr;
        for (RelationPath prefix; const Step step : paths[n]) {
            prefix.push_back(step);
            const auto [place, fresh] = prefixes.try_emplace(prefix);
            if (fresh) {
                place->second =
                    reached != nullptr
                        ? extend(*reached, prefix)
                        : pattern_of<Weighted<double>>(select_rows(graph.edges(step), starts));
            }
            reached = &place->second;
        }
        take(n, pattern_of(*reached));
    }
}

}  // namespace detail

/// expand_rows, with at most limit.entries in a row. The choice is made after each step from the
/// second on, so it is exact for up to two steps, and a longer path goes on from what was kept.
inline std::vector<Relation<>> expand_limited(const HeteroGraph& graph, const RelationPaths& paths,
                                              std::span<const Vertex> rows, const RowLimit& limit,
                                              const ExpandOptions& options = {}) {
    std::vector<std::vector<Vertex>> by_type(paths.schema().vertex_type_count());
    if (paths.size() > 0) {
        detail::require_one_start(paths);
        for (const Vertex row : rows) {
            detail::require_in_range(row, graph.vertex_count(paths.from(0)), "row");
            by_type[paths.from(0)].push_back(row);
        }
    }
    std::vector<Relation<>> relations(paths.size());
    detail::expand_limited(
        graph, paths, by_type, limit, {options.memory_budget, detail::entry_bytes<Pattern>, 1},
        [&](Index n, Relation<> relation) { relations[n] = std::move(relation); });
    return relations;
}

}  // namespace hgnn
