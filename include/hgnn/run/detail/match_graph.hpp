// Brings the graph of new data into the terms of a run: its types, and its spelling of ids.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/joins.hpp"
#include "hgnn/formats/detail/notes.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/graph/id_spelling.hpp"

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

/// The graph with the types of `trained`, in their order. The vertices of a type keep their
/// numbers. A type that it lacks is empty; one that `trained` lacks is refused, or with
/// `drop_unknown` left out. as_reals[type] asks for ids such as 1.0.
inline HeteroGraph match_graph(HeteroGraph graph, const Schema& trained,
                               const std::vector<bool>& as_reals, bool drop_unknown, Notes& notes) {
    const Schema& given = graph.schema();
    if (given == trained && std::ranges::count(as_reals, true) == 0) {
        return graph;
    }
    const auto drop = [&](const char* what, const std::string& name, Index count) {
        require(drop_unknown, "the graph has the types [", describe_types(given),
                "], but the model was trained on [", describe_types(trained), "]");
        notes.add(what, " of the type '", name, "', which training never saw, left out: ", count);
    };
    GraphBuilder builder(trained);
    for (Index type = 0; type < given.vertex_type_count(); ++type) {
        const std::string& name = given.vertex_types()[type];
        const IdTable& ids = graph.ids(type);
        if (!trained.has_vertex_type(name)) {
            drop("vertices", name, ids.size());
            continue;
        }
        const Index own = trained.vertex_type(name);
        for (Index vertex = 0; vertex < ids.size(); ++vertex) {
            const std::string id(ids[vertex]);
            const bool respell = as_reals[own] && is_whole_number(id) && !ids.find(id + ".0");
            builder.add_vertex(own, respell ? id + ".0" : id);
        }
    }
    std::vector<bool> present(trained.edge_type_count());
    for (Step step; step.edge_type < given.edge_type_count(); ++step.edge_type) {
        if (const auto own = same_edge_type(trained, given, given.type_of(step))) {
            present[*own] = true;
            add_edges_of(graph, step, builder, *own,
                         [](Index /*type*/, Vertex vertex) { return vertex; });
        } else {
            drop("edges", given.name(step), graph.edges(step).entries());
        }
    }
    note_absent_edge_types(trained, present, notes);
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
