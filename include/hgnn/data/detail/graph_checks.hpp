// What a graph shows about the tables that it was read from.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/joins.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/graph/labels.hpp"

namespace hgnn::detail {

/// The edge types that each entry of a manifest gave.
using EntryTypes = std::map<const EdgeSource*, std::set<Index>>;

/// Vertices that no edge touches usually mean that two tables spell ids differently, or that a row
/// such as a total is no vertex at all. `what` says which vertices these are.
inline void note_isolated(const HeteroGraph& graph, Index type, std::vector<Vertex> vertices,
                          const std::string& what, Notes& notes) {
    const std::size_t all = vertices.size();
    for (Index edge_type = 0; edge_type < graph.schema().edge_type_count(); ++edge_type) {
        for (const Step step : {Step{edge_type, false}, Step{edge_type, true}}) {
            if (graph.schema().from(step) == type) {
                std::erase_if(vertices, [&](Vertex vertex) {
                    return !graph.edges(step).row(vertex).empty();
                });
            }
        }
    }
    if (!vertices.empty()) {
        notes.remark(what, " that have no edge, kept: ", vertices.size(), " of ", all, " (first ",
                     excerpt(graph.ids(type)[vertices[0]]), ")");
    }
}

inline void note_isolated_labels(const HeteroGraph& graph, const Labels& labels, Notes& notes) {
    note_isolated(graph, graph.schema().vertex_type(labels.type()), labels.labelled(),
                  "labelled vertices", notes);
}

/// "NA" may be Namibia, so it stays an id; but as a marker of missing values it would be a hub.
inline void note_suspect_ids(const HeteroGraph& graph, Notes& notes) {
    for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
        for (const char* id : {"NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N"}) {
            if (graph.ids(type).find(id)) {
                notes.add("'", id, "' is read as the id of a ", graph.schema().vertex_types()[type],
                          R"(; if it means no value, list it under "missing" in the manifest)");
            }
        }
    }
}

/// `listed` counts the edges of each type before they merged.
inline void note_edge_counts(const HeteroGraph& graph, const EntryTypes& types_of,
                             const std::vector<Index>& listed, Notes& notes) {
    for (const auto& [entry, types] : types_of) {
        Index all = 0;
        Index distinct = 0;
        for (const Index type : types) {
            const Relation<>& edges = graph.edges({type, false});
            Index own = edges.entries();
            if (graph.schema().edge_types()[type].symmetric) {
                for (Index i = 0; i < edges.rows(); ++i) {
                    own += edges.at(i, i) ? 1 : 0;
                }
                own /= 2;
            }
            all += listed[type];
            distinct += own;
        }
        if (all == 0) {
            notes.remark(entry->table.name(), ": there is no '", entry->name, "' edge");
        } else if (all > distinct && !entry->has_values()) {
            notes.add(entry->table.name(), ": repeated '", entry->name,
                      "' edges, merged: ", all - distinct);
        }
    }
}

/// Checks the joins on one vertex type.
class JoinChecker {
public:
    /// The first `listed` vertices come from `table`, which is empty if the type has none.
    JoinChecker(const HeteroGraph& graph, Index type, const EntryTypes& types_of, std::string table,
                Index listed)
        : ids_(graph.ids(type)),
          type_(graph.schema().vertex_types()[type]),
          table_(std::move(table)),
          listed_(listed) {
        for (const auto& [entry, types] : types_of) {
            for (const bool reversed : {false, true}) {
                End end{entry, {}};
                for (const Index edge_type : types) {
                    if (const Step step{edge_type, reversed}; graph.schema().from(step) == type) {
                        mark(graph.edges(step), end.names);
                    }
                }
                if (!end.names.empty()) {
                    ends_.push_back(std::move(end));
                }
            }
        }
    }

    /// Each end against the type's table, or else each entry against all others.
    void check_edges() const {
        for (const End& end : ends_) {
            const auto others = [&](Vertex vertex) {
                return std::ranges::any_of(ends_, [&](const End& other) {
                    return other.entry != end.entry && other.names[vertex];
                });
            };
            const auto own = [&](Vertex vertex) {
                return std::ranges::any_of(ends_, [&](const End& other) {
                    return other.entry == end.entry && other.names[vertex];
                });
            };
            Join join{type_,
                      {end.entry->table.name()},
                      {table_.empty() ? other_tables(end.entry) : table_}};
            join.loose = table_.empty();
            if (!join.loose) {
                join.count(
                    ids_, [&](Vertex vertex) { return end.names[vertex]; },
                    [&](Vertex vertex) { return vertex < listed_; });
            } else if (!join.right.name.empty()) {
                join.count(ids_, own, others);
            }
            const auto allows = [](const End& any) { return any.entry->allow_unmatched; };
            if (!allows(end) && !(join.loose && std::ranges::any_of(ends_, allows))) {
                join.check();
            }
        }
    }

    /// The labelled vertices against those of all other tables.
    [[nodiscard]] Join of_labels(const Labels& labels, const std::string& table) const {
        Join join{type_, {table}, {table_.empty() ? other_tables(nullptr) : table_}};
        join.count(
            ids_, [&](Vertex vertex) { return labels.has(vertex); },
            [&](Vertex vertex) {
                return vertex < listed_ ||
                       std::ranges::any_of(
                           ends_, [&](const End& end) { return end.names[vertex]; });
            });
        return join;
    }

private:
    struct End {
        const EdgeSource* entry;
        std::vector<bool> names;  // by vertex
    };

    static void mark(const Relation<>& edges, std::vector<bool>& names) {
        names.resize(edges.rows());
        for (Index vertex = 0; vertex < edges.rows(); ++vertex) {
            if (!edges.row(vertex).empty()) {
                names[vertex] = true;
            }
        }
    }

    [[nodiscard]] std::string other_tables(const EdgeSource* entry) const {
        std::set<std::string> names;
        for (const End& end : ends_) {
            if (end.entry != entry) {
                names.insert(end.entry->table.name());
            }
        }
        return join(names, " and ");
    }

    const IdTable& ids_;
    std::string type_;
    std::string table_;
    Index listed_;
    std::vector<End> ends_;
};

}  // namespace hgnn::detail
