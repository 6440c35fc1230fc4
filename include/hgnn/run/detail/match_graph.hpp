// Brings the graph of new data into the terms of a run: its types, and its spelling of ids.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/notes.hpp"
#include "hgnn/data/detail/joins.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/graph/id_spelling.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn::detail {

inline std::string describe_types(const Schema& schema) {
    std::vector<std::string> types = schema.vertex_types();
    for (const EdgeType& type : schema.edge_types()) {
        types.push_back(concat(type.name, " (", schema.vertex_types()[type.from], " to ",
                               schema.vertex_types()[type.to], ")"));
    }
    return join(types);
}

/// Whether a run knows its whole-number ids only as 1.0, 2.0 and so on.
inline bool spelt_as_reals(const IdTable& ids) {
    bool any = false;
    for (Index vertex = 0; vertex < ids.size(); ++vertex) {
        if (is_whole_number(ids[vertex])) {
            return false;
        }
        any = any || (ids[vertex].ends_with(".0") && other_spelling(ids[vertex]));
    }
    return any;
}

/// Leaves out what has a type that `trained` lacks, or refuses it unless `drop_unknown`.
inline void drop_type(const Schema& trained, const Schema& given, bool drop_unknown,
                      const char* what, const std::string& name, Index count, Notes& notes) {
    require(drop_unknown, "the graph has the types [", describe_types(given),
            "], but the model was trained on [", describe_types(trained), "]");
    notes.add(what, " of the type '", name, "', which training never saw, left out: ", count);
}

/// A knowledge graph can lack dozens, so more than a few share one note.
inline void note_absent_edge_types(const Schema& trained, const std::vector<bool>& present,
                                   Notes& notes) {
    constexpr Index few = 3;
    const auto absent = std::ranges::count(present, false);
    for (Index type = 0; type < trained.edge_type_count(); ++type) {
        if (present[type]) {
            continue;
        }
        const std::string& name = trained.edge_types()[type].name;
        if (absent > few) {
            notes.add("edge types that training had and the data lacks, which count as empty: ",
                      absent, " (first '", name, "')");
            return;
        }
        notes.add("the data has no '", name,
                  "' edges, which training had; the type counts as empty");
    }
}

/// For each edge type of the graph, the one of `trained`, if there is one. `own_type` is one that a
/// task adds itself, and so is not missed.
inline std::vector<std::optional<Index>> match_edge_types(const HeteroGraph& graph,
                                                          const Schema& trained, bool drop_unknown,
                                                          Notes& notes,
                                                          std::string_view own_type = "") {
    const Schema& given = graph.schema();
    std::vector<bool> present(trained.edge_type_count());
    if (trained.has_edge_type(own_type)) {
        present[trained.edge_type(own_type)] = true;
    }
    std::vector<std::optional<Index>> matches;
    for (Step step; step.edge_type < given.edge_type_count(); ++step.edge_type) {
        if (const auto own =
                matches.emplace_back(same_edge_type(trained, given, given.type_of(step)))) {
            present[*own] = true;
        } else {
            drop_type(trained, given, drop_unknown, "edges", given.name(step),
                      graph.edges(step).entries(), notes);
        }
    }
    note_absent_edge_types(trained, present, notes);
    return matches;
}

/// The tables of edges under the names that their types have in the run.
inline EdgeTables<float> renamed_tables(const Schema& trained, const Schema& given,
                                        EdgeTables<float> tables) {
    EdgeTables<float> renamed;
    for (auto& table : tables) {
        if (const auto own =
                same_edge_type(trained, given, given.edge_types()[given.edge_type(table.first)])) {
            renamed[trained.edge_types()[*own].name] = std::move(table.second);
        }
    }
    return renamed;
}

inline std::vector<ColumnEncoding> columns_of(const FeatureEncoding& encoding,
                                              const std::string& key) {
    return encoding.contains(key) ? encoding.at(key) : std::vector<ColumnEncoding>();
}

/// The model reads what it was trained on, so a type's features must have that width and, if they
/// come from columns, that scaling. `key` is the type's in the data's `encoding`.
inline void require_trained_features(const std::string& name, Index width,
                                     const FeatureEncoding& encoding, const std::string& key,
                                     Index trained_width,
                                     const std::vector<ColumnEncoding>& trained) {
    const auto scales_alike = [](ColumnEncoding given, const ColumnEncoding& own) {
        if (!own.least) {  // it was saved without a range
            given.least = given.most = std::nullopt;
        }
        return given == own;
    };
    const bool from_table = encoding.contains(key);
    const bool same = !from_table || std::ranges::equal(encoding.at(key), trained, scales_alike);
    require((width == trained_width && same) || !from_table || !trained.empty(),
            "the run does not know how the columns of '", name,
            "' become the model's features, which are ", trained_width,
            " wide. If the model was trained on columns, save it as Run(model, data), and not as "
            "Run(model, labels)");
    require(width == trained_width, "shape mismatch: the features of '", name, "' are ", width,
            " wide and the model was trained on ", trained_width);
    require(same, "the features of '", name,
            "' are not scaled as in training; load the data with {.encoding = run.encoding}");
}

/// The graph with the types of `trained`, in their order. The vertices of a type keep their
/// numbers. A type that it lacks is empty; one that `trained` lacks is refused, or with
/// `drop_unknown` left out. as_reals[type] asks for ids such as 1.0.
inline HeteroGraph match_graph(HeteroGraph graph, const Schema& trained,
                               const std::vector<bool>& as_reals, bool drop_unknown, Notes& notes) {
    const Schema& given = graph.schema();
    if (given == trained && std::ranges::count(as_reals, true) == 0) {
        return graph;
    }

    GraphBuilder builder(trained);
    for (Index type = 0; type < given.vertex_type_count(); ++type) {
        const std::string& name = given.vertex_types()[type];
        const IdTable& ids = graph.ids(type);
        if (!trained.has_vertex_type(name)) {
            drop_type(trained, given, drop_unknown, "vertices", name, ids.size(), notes);
            continue;
        }
        const Index own = trained.vertex_type(name);
        for (Index vertex = 0; vertex < ids.size(); ++vertex) {
            const std::string id(ids[vertex]);
            const bool respell = as_reals[own] && is_whole_number(id) && !ids.find(id + ".0");
            builder.add_vertex(own, respell ? id + ".0" : id);
        }
    }
    for (Step step; const auto own : match_edge_types(graph, trained, drop_unknown, notes)) {
        if (own) {
            add_edges_of(graph, step, builder, *own,
                         [](Index /*type*/, Vertex vertex) { return vertex; });
        }
        ++step.edge_type;
    }
    return std::move(builder).build();
}

/// A run's JUST vectors reach new data through the ids that both have, so some type must have some.
inline void require_known_ids(const HeteroGraph& graph, const std::vector<IdTable>& stored) {
    std::optional<Join> broken;
    for (Index type = 0; type < std::ssize(stored); ++type) {
        const IdTable& ids = graph.ids(type);
        Join join{graph.schema().vertex_types()[type], {"the data"}, {"the run"}};
        for (Index vertex = 0; vertex < ids.size(); ++vertex) {
            const bool known = stored[type].find(ids[vertex]).has_value();
            join.left.add(ids[vertex], known);
            join.matched += known ? 1 : 0;
        }
        if (join.matched > 0 && !join.broken()) {
            return;
        }
        for (Index vertex = 0; vertex < stored[type].size(); ++vertex) {
            join.right.add(stored[type][vertex], ids.find(stored[type][vertex]).has_value());
        }
        if (!broken && join.broken()) {
            broken = join;
        }
    }
    if (broken) {
        broken->check();
    }
}

}  // namespace hgnn::detail
