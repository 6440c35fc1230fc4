// The blocks of a batch for a model with one layer per relation path.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/relations/batch.hpp"
#include "hgnn/relations/expand_limited.hpp"
#include "hgnn/relations/expand_shared.hpp"

namespace hgnn::detail {

struct BlockPlan {
    BlockOptions block;
    RowLimit limit;
    std::size_t memory_budget;
    const char* advice;                      ///< see RelationBudget
    std::optional<GroupSize> least_group{};  ///< without it, no rows share their entries
};

/// In training, a group pays from a few rows on, and narrow heads make less of it. In inference a
/// row must be summed in one way whatever its batch is, so only the group's columns count.
inline GroupSize least_group(Purpose purpose, Index heads) {
    return purpose == Purpose::training ? GroupSize{4 * std::min<Index>(heads, 4), 32}
                                        : GroupSize{1, 1024};
}

using RowsByType = std::vector<std::vector<Vertex>>;

inline RowsByType rows_by_type(const HeteroGraph& graph, std::span<const Vertex> global_rows) {
    RowsByType rows(graph.schema().vertex_type_count());
    for (const Vertex row : global_rows) {
        const TypedVertex located = graph.locate(row);
        rows[located.type].push_back(located.vertex);
    }
    return rows;
}

/// Calls take(n, relation, grouped) for each path, with the last two as make_block takes them.
template <std::invocable<Index, const Relation<>&, const GroupedRelation*> Take>
void expand_planned(const HeteroGraph& graph, const RelationPaths& paths, const RowsByType& rows,
                    const BlockPlan& plan, const Take& take) {
    const RelationBudget budget(plan.memory_budget, entry_bytes<Pattern>,
                                plan.block.trainable ? 2 : 1, plan.advice);
    const auto take_plain = [&](Index n, const Relation<>& whole) { take(n, whole, nullptr); };
    if (plan.limit.entries > 0) {
        expand_limited(graph, paths, rows, plan.limit, budget, take_plain);
    } else if (plan.least_group) {
        expand_shared(graph, paths, rows, *plan.least_group, budget,
                      [&](Index n, const GroupedRelation& found) { take(n, found.own, &found); });
    } else {
        Expansion<Pattern>(graph, paths, {rows.begin(), rows.end()}, budget).run(take_plain);
    }
}

/// One block per path, all with the same rows, and empty outside the share. A row of another type
/// than the path's start has only its self-loop.
inline std::vector<Block> relation_blocks(const HeteroGraph& graph, const RelationPaths& paths,
                                          std::span<const Vertex> rows, const BlockPlan& plan,
                                          const Share& share) {
    std::vector<RelationPath> own;
    std::vector<Index> numbers;
    for (Index n = 0; n < paths.size(); ++n) {
        if (share.has(n)) {
            own.push_back(paths[n]);
            numbers.push_back(n);
        }
    }
    std::vector<Block> blocks(paths.size());
    expand_planned(graph, RelationPaths(paths.schema(), std::move(own)), rows_by_type(graph, rows),
                   plan, [&](Index k, const Relation<>& relation, const GroupedRelation* grouped) {
                       const Index n = numbers[k];
                       const Vertex first = graph.first_global(paths.from(n));
                       const Placement place{std::ranges::lower_bound(rows, first) - rows.begin(),
                                             graph.first_global(paths.to(n)), graph.vertex_count()};
                       blocks[n] = make_block(relation, rows, place, plan.block, grouped);
                   });
    return blocks;
}

/// About how many numbers each path's block and a layer of this width keep, judged from a few rows.
inline std::vector<double> relation_costs(const HeteroGraph& graph, const RelationPaths& paths,
                                          std::span<const Vertex> rows, const BlockPlan& plan,
                                          Index width) {
    constexpr Index sample_size = 64;
    const RowsByType all = rows_by_type(graph, rows);
    RowsByType sample(all.size());
    for (std::size_t type = 0; type < all.size(); ++type) {
        const Index count = std::min(sample_size, std::ssize(all[type]));
        for (Index n = 0; n < count; ++n) {
            sample[type].push_back(all[type][std::ssize(all[type]) * n / count]);
        }
    }
    std::vector<double> costs(paths.size());
    expand_planned(graph, paths, sample, plan,
                   [&](Index n, const Relation<>& relation, const void* /*grouped*/) {
                       const Index entries = relation.entries() * std::ssize(all[paths.from(n)]) /
                                             std::max<Index>(relation.rows(), 1);
                       const Index vectors =
                           2 * std::ssize(rows) + std::min(entries, relation.cols());
                       costs[n] = static_cast<double>(1 + 2 * entries + vectors * width);
                   });
    return costs;
}

}  // namespace hgnn::detail
