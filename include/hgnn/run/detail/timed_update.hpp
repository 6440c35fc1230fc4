// Adds rows to data that has times.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/run/detail/updated_data.hpp"

namespace hgnn::detail {

/// Refuses what would give another answer than the tables with those rows.
inline void require_addable(const Dataset<float>& data, const GraphUpdate& update) {
    const Timeline& timeline = data.timeline.value();
    require(!timeline.asked || data.links,
            "a run that was trained on a question takes no updates; load the new tables");
    require(update.removed_edges.empty() && update.removed_vertices.empty(),
            "with times, an update adds rows and removes none; load the new tables");
    const auto require_prompt = [&](const auto& row, const std::string& key) {
        require(
            row.columns.empty() || !timeline.late_columns.contains(key), "some cells of '",
            row.type,
            "' are known only after their rows, so an update cannot set them; load the new tables");
    };
    for (const NewVertex& vertex : update.vertices) {
        require_prompt(vertex, vertex.type);
        const bool timed = timeline.vertex_times.contains(vertex.type);
        const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(vertex.type));
        require(timed || vertex.time.empty(), "the '", vertex.type, "' vertices have no `time`");
        require(!timed || !vertex.time.empty() || ids.find(known_spelling(ids, vertex.id)),
                "the new ", vertex.type, " '", vertex.id, "' needs its `time`");
    }
    for (const NewEdge& edge : update.edges) {
        require_prompt(edge, edge_encoding_key(edge.type));
        const auto table = data.edge_tables.find(edge.type);
        const bool tabled = table != data.edge_tables.end();
        require(tabled || edge.time.empty(), "the '", edge.type,
                "' edges have no `time` of their own");
        require(!tabled || table->second.times.empty() || !edge.time.empty(), "the new '",
                edge.type, "' edge from ", edge.from, " to ", edge.to, " needs its `time`");
    }
}

/// The data as it would be loaded with the update's rows at the ends of its tables.
inline Dataset<float> with_rows(Dataset<float> data, const GraphUpdate& update, Notes& notes) {
    require_addable(data, update);
    Timeline& timeline = data.timeline.value();
    const EdgeLayout layout = layout_of(data.edge_tables, timeline.dates);
    UpdatedData changes(data.graph, data.features);
    changes.apply(update, data.encoding, data.cell_formats, layout, notes);
    const VerticesByType present = changes.edits().present();
    HeteroGraph graph = changes.edits().graph_of(present, present);
    for (auto& [type, times] : timeline.vertex_times) {
        times.resize(graph.vertex_count(type), always);
    }
    for (const NewVertex& vertex : update.vertices) {
        if (!vertex.time.empty()) {
            const Vertex number =
                changes.edits().vertex(graph.schema().vertex_type(vertex.type), vertex.id);
            timeline.vertex_times.at(vertex.type)[number] =
                time_of_row(vertex.time, timeline.dates);
        }
    }
    data.edge_tables = changes.edge_tables(data.edge_tables, layout);
    for (auto& [key, columns] : timeline.late_columns) {
        const Index rows = graph.schema().has_vertex_type(key)
                               ? graph.vertex_count(key)
                               : std::ssize(data.edge_tables.at(key.substr(1)).from);
        for (LateColumn& column : columns) {
            column.times.resize(rows, never);
        }
    }
    data.features = changes.plain_features(graph, data.encoding);
    data.graph = std::move(graph);
    return data;
}

}  // namespace hgnn::detail
