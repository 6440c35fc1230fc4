// Edges whose types come from columns. They wait until all tables are read, since the name of a
// type depends on which others there are.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/loading.hpp"
#include "hgnn/graph/links.hpp"

namespace hgnn::detail {

class FoundEdges {
public:
    static constexpr Index most_types = 10'000;

    struct Edge {
        Vertex from;
        Vertex to;
        std::optional<double> weight;
    };

    struct Group {
        std::vector<Edge> edges;
        std::vector<const EdgeSource*> entries;
        std::vector<Vertex> rows;  ///< of each edge, where the entry has a time or features
    };

    /// The edges of `entry` that have this relation and join these types.
    Group& group_of(const EdgeSource& entry, std::string_view relation, Index from, Index to,
                    const Table& table) {
        auto& groups = groups_.contains(relation) ? groups_.find(relation)->second
                                                  : groups_[std::string(relation)];
        const auto [group, fresh] = groups.try_emplace({from, to});
        if (fresh && ++count_ > most_types) {
            table.fail<LimitError>("more than ", most_types, " edge types, such as ",
                                   excerpt(relation), "; is this the column of relations?");
        }
        if (group->second.entries.empty() || group->second.entries.back() != &entry) {
            group->second.entries.push_back(&entry);
        }
        return group->second;
    }

    /// Adds the types in the order of their names, and each entry's to `types_of`.
    void move_into(Loading& loading, std::map<const EdgeSource*, std::set<Index>>& types_of) {
        GraphBuilder& builder = loading.builder;
        std::map<std::string, std::string> relation_of;
        for (auto& [relation, groups] : groups_) {
            const std::string plain = edge_type_name(relation);
            if (plain != relation && !std::exchange(renamed_, true)) {
                loading.notes.remark("relations such as ", excerpt(relation), " are named as in ",
                                     excerpt(plain), ", since / and ~ have a meaning in paths");
            }
            for (auto& [ends, group] : groups) {
                const Schema& schema = builder.schema();
                EdgeType type{plain, ends[0], ends[1],
                              group.entries[0]->symmetric && ends[0] == ends[1],
                              group.entries[0]->one_way};
                if (groups.size() > 1 || (schema.has_edge_type(plain) &&
                                          schema.edge_types()[schema.edge_type(plain)] != type)) {
                    type.name = qualified_name(schema, type);
                }
                const auto [first, fresh] = relation_of.emplace(type.name, relation);
                require<DataError>(fresh, "the relations ", excerpt(first->second), " and ",
                                   excerpt(relation), " would both be named ", excerpt(type.name),
                                   "; rename one");
                const Index number = builder.add_edge_type(
                    type.name, schema.vertex_types()[type.from], schema.vertex_types()[type.to],
                    {.symmetric = type.symmetric, .one_way = type.one_way});
                rows_[number] = std::move(group.rows);
                for (const Edge& edge : std::exchange(group.edges, {})) {
                    builder.add_edge(number, edge.from, edge.to, edge.weight);
                }
                for (const EdgeSource* entry : group.entries) {
                    require<DataError>(
                        entry == group.entries[0] ||
                            (!entry->has_values() && !group.entries[0]->has_values() &&
                             entry->one_way == type.one_way),
                        "the relation ", excerpt(relation), " is in both '", group.entries[0]->name,
                        "' and '", entry->name,
                        R"(', which needs the same "reverse" in both, and no time or features; )"
                        "give one entry a list of files");
                    types_of[entry].insert(number);
                }
            }
        }
    }

    /// In place of move_into(): the edges, under those of the schema's `types` that they have.
    [[nodiscard]] std::vector<Link> links(const Schema& schema, const std::set<Index>& types,
                                          const std::string& table, Notes& notes) const {
        std::vector<Link> all;
        for (const auto& [relation, groups] : groups_) {
            for (const auto& [ends, group] : groups) {
                const auto type =
                    same_edge_type(schema, schema, {edge_type_name(relation), ends[0], ends[1]});
                if (!type || !types.contains(*type)) {
                    notes.add(table, ": rows of ", excerpt(relation),
                              ", which no edge has, left out: ", group.edges.size());
                    continue;
                }
                for (const Edge& edge : group.edges) {
                    all.push_back({*type, edge.from, edge.to});
                }
            }
        }
        return all;
    }

    /// After move_into(), the Group::rows of an edge type.
    std::vector<Vertex> take_rows(Index type) { return std::move(rows_[type]); }

private:
    std::map<std::string, std::map<std::array<Index, 2>, Group>, std::less<>> groups_;
    Index count_ = 0;
    std::map<Index, std::vector<Vertex>> rows_;
    bool renamed_ = false;
};

}  // namespace hgnn::detail
