// Expands relation paths without repeating what a hub gives to many rows.
//
// A row is held as its own columns and those of its group. In one more step, the rows that were in
// one group and pass through the same hubs form a new group, and all that those lead to is found
// once. How a row is divided thus depends on the graph alone, and not on the other rows.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/relations/block.hpp"
#include "hgnn/relations/expand.hpp"

namespace hgnn::detail {

/// A vertex with so many neighbours in one step counts as a hub.
inline constexpr Index least_hub_degree = 64;

/// The entries of each row for which keep(row, column) holds.
inline Relation<> entries_where(const Relation<>& relation, const auto& keep) {
    Csr<Pattern, Vertex> csr(relation.rows(), relation.cols());
    csr.truncate(relation.entries());
    for (Index i = 0, at = 0; i < relation.rows(); csr.offsets[++i] = at) {
        for (const Vertex j : relation.row(i)) {
            csr.columns[at] = j;
            at += keep(i, j) ? 1 : 0;
        }
    }
    csr.truncate(csr.offsets.back());
    return Relation<>(std::move(csr));
}

/// Row n is the union of the two ascending lists parts(n), which have nothing in common.
inline Relation<> merged_rows(Index rows, Index cols, const auto& parts) {
    Csr<Pattern, Vertex> csr(rows, cols);
    for (Index n = 0; n < rows; ++n) {
        csr.offsets[n + 1] = std::ssize(parts(n).first) + std::ssize(parts(n).second);
    }
    csr.allocate();
    for_each_row(csr.offsets, [&](Index n, int /*worker*/) {
        std::ranges::merge(parts(n).first, parts(n).second, csr.columns.data() + csr.offsets[n]);
    });
    return Relation<>(std::move(csr));
}

/// `kept` lists the groups that stay, and `numbers` has the new number of each old one, or -1.
inline void renumber_groups(GroupedRelation& relation, std::span<const Vertex> kept,
                            std::span<const Vertex> numbers) {
    relation.shared = select_rows(relation.shared, kept);
    for (Vertex& group : relation.groups) {
        group = group < 0 ? group : numbers[group];
    }
}

/// Makes one group of those with the same columns, and drops those without any.
inline void merge_equal_groups(GroupedRelation& relation) {
    std::map<std::uint64_t, std::vector<Vertex>> alike;
    std::vector<Vertex> kept;
    std::vector<Vertex> numbers(relation.shared.rows(), -1);
    for (Vertex group = 0; group < relation.shared.rows(); ++group) {
        const auto columns = relation.shared.row(group);
        auto& candidates = alike[Digest().add(columns).value()];
        const auto same = std::ranges::find_if(candidates, [&](Vertex other) {
            return std::ranges::equal(columns, relation.shared.row(other));
        });
        if (same != candidates.end()) {
            numbers[group] = numbers[*same];
        } else if (!columns.empty()) {
            numbers[group] = static_cast<Vertex>(kept.size());
            kept.push_back(group);
            candidates.push_back(group);
        }
    }
    renumber_groups(relation, kept, numbers);
}

/// The product of `before` and one more step.
inline GroupedRelation extended(const GroupedRelation& before, const Relation<>& step,
                                RelationBudget& budget, const std::string& name) {
    const auto is_hub = [&](Vertex middle) {
        return std::ssize(step.row(middle)) >= least_hub_degree;
    };
    GroupedRelation next{.groups = std::vector<Vertex>(before.own.rows(), -1)};
    std::map<std::vector<Vertex>, Vertex> numbers;  // by the old group and then the hubs
    std::vector<const std::vector<Vertex>*> keys;
    std::vector<Vertex> key;
    Index middles = 0;
    for (Index i = 0; i < before.own.rows(); ++i) {
        key.assign(1, before.groups[i]);
        std::ranges::copy_if(before.own.row(i), std::back_inserter(key), is_hub);
        if (key[0] >= 0 || key.size() > 1) {
            const auto [place, fresh] = numbers.try_emplace(key, static_cast<Vertex>(keys.size()));
            if (fresh) {
                keys.push_back(&place->first);
                middles += std::ssize(before.columns_of(key[0]));
            }
            next.groups[i] = place->second;
        }
    }
    const auto times_step = [&](const Relation<>& left) {
        CountedProduct<Pattern, Vertex> counted(left, step, budget.worth_counting());
        budget.charge(name, left.rows(), counted.entries());
        return std::move(counted).compute();
    };
    RelationBudget(budget).charge(name, 0, middles);  // they are held only until the product is
    next.shared = times_step(merged_rows(std::ssize(keys), step.rows(), [&](Index n) {
        return std::pair(before.columns_of(keys[n]->front()), std::span(*keys[n]).subspan(1));
    }));
    merge_equal_groups(next);
    next.own = entries_where(
        times_step(entries_where(before.own, [&](Index, Vertex m) { return !is_hub(m); })),
        [&](Index i, Vertex j) {
            return !std::ranges::binary_search(next.columns_of(next.groups[i]), j);
        });
    return next;
}

/// Which groups are worth their running sums. The others give their columns back to their rows.
struct GroupSize {
    Index rows = 1;
    Index columns = 1;
};

inline void dissolve_small_groups(GroupedRelation& relation, GroupSize least,
                                  RelationBudget& budget, const std::string& name) {
    std::vector<Index> members(relation.shared.rows());
    for (const Vertex group : relation.groups) {
        if (group >= 0) {
            ++members[group];
        }
    }
    std::vector<Vertex> kept;
    std::vector<Vertex> numbers(members.size(), -1);
    Index more = 0;
    for (Vertex group = 0; group < relation.shared.rows(); ++group) {
        const Index columns = std::ssize(relation.shared.row(group));
        if (members[group] >= least.rows && columns >= least.columns) {
            numbers[group] = static_cast<Vertex>(kept.size());
            kept.push_back(group);
        } else {
            more += (members[group] - 1) * columns;
        }
    }
    budget.charge(name, 0, more);
    relation.own = merged_rows(relation.own.rows(), relation.own.cols(), [&](Index i) {
        const Vertex group = relation.groups[i];
        return std::pair(relation.own.row(i),
                         relation.columns_of(group >= 0 && numbers[group] < 0 ? group : -1));
    });
    renumber_groups(relation, kept, numbers);
}

/// Calls take(n, relation) for each path. `rows` has the rows for each vertex type.
template <std::invocable<Index, const GroupedRelation&> Take>
void expand_shared(const HeteroGraph& graph, const RelationPaths& paths,
                   std::span<const std::vector<Vertex>> rows, GroupSize least,
                   RelationBudget budget, const Take& take) {
    require_schema(graph, paths.schema());
    std::map<RelationPath, Index> numbers;
    for (Index n = 0; n < paths.size(); ++n) {
        numbers.emplace(paths[n], n);
    }
    walk_prefixes<GroupedRelation>(
        numbers,
        [&](const RelationPath& prefix, const GroupedRelation* before) {
            const Relation<>& step = graph.edges(prefix.back());
            const std::string name = path_name(graph.schema(), prefix);
            if (before != nullptr) {
                return extended(*before, step, budget, name);
            }
            const std::vector<Vertex>& starts = rows[graph.schema().from(prefix.back())];
            charge_rows(step, starts, budget, name);
            return GroupedRelation{select_rows(step, starts),
                                   std::vector<Vertex>(starts.size(), -1),
                                   {0, step.cols()}};
        },
        [&](Index n, GroupedRelation relation) {
            dissolve_small_groups(relation, least, budget, paths.name(n));
            take(n, relation);
        });
}

}  // namespace hgnn::detail
