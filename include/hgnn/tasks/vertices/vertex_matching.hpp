// Brings the graph of new data into the terms of a run that labels vertices.
#pragma once

#include <utility>
#include <vector>

#include "hgnn/graph/row_digest.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"

namespace hgnn::detail {

struct NotedGraph {
    HeteroGraph graph;
    Notes notes;
    std::vector<bool>
        other_rows;  ///< by type: its ids are row numbers, which now name other things
};

/// Gives the tables of edges the names that their edge types have in the run.
inline void rename_edge_tables(const Schema& trained, Dataset<float>& data) {
    EdgeTables<float> renamed;
    for (const EdgeType& type : data.graph.schema().edge_types()) {
        const auto own = same_edge_type(trained, data.graph.schema(), type);
        if (const auto rows = data.edge_tables.find(type.name);
            own && rows != data.edge_tables.end()) {
            renamed[trained.edge_types()[*own].name] = std::move(rows->second);
        }
    }
    data.edge_tables = std::move(renamed);
}

/// Takes the graph out of `data`.
inline NotedGraph matched_graph(const VertexLabeling& task, const Schema& schema,
                                Dataset<float>& data, const PredictorOptions& options) {
    const std::vector<IdTable>& stored = task.embedding.ids;
    std::vector<bool> as_reals(schema.vertex_type_count());
    for (std::size_t type = 0; type < stored.size(); ++type) {
        as_reals[type] = spelt_as_reals(stored[type]);
    }
    if (stored.empty()) {
        as_reals[schema.vertex_type(task.target_type)] = spelt_as_reals(task.known_labels.ids());
    }
    const bool has_target = data.graph.schema().has_vertex_type(task.target_type);
    rename_edge_tables(schema, data);
    Notes notes(options.strict);
    HeteroGraph graph = match_graph(std::move(data.graph), schema, as_reals,
                                    data.types_from_columns && has_target, notes);
    require(has_target, "the data has no '", task.target_type, "', the type that the run labels");
    if (!data.allow_unmatched) {
        require_known_ids(graph, stored);
    }
    std::vector<bool> other_rows(schema.vertex_type_count());
    for (const auto& [name, format] : task.cell_formats) {
        if (format.numbered_rows == 0 || graph.vertex_count(name) == 0) {
            continue;
        }
        const Index type = schema.vertex_type(name);
        other_rows[type] = graph.vertex_count(type) < format.numbered_rows ||
                           row_digest(graph, type, data.features[name], format.numbered_rows) !=
                               format.rows_digest;
        if (other_rows[type]) {
            notes.remark("the rows of ", name,
                         " have no ids and are not those of training, so all count as new");
        }
    }
    return {std::move(graph), std::move(notes), std::move(other_rows)};
}

}  // namespace hgnn::detail
