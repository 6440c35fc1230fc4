// Brings the graph of new data into the terms of a run that labels vertices.
#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "hgnn/graph/row_digest.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/tasks/vertices/training_rows.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"

namespace hgnn::detail {

struct NotedGraph {
    HeteroGraph graph;
    Notes notes;
    std::vector<bool>
        other_rows;  ///< by type: its ids are row numbers, which now name other things
    Index own_examples =
        std::numeric_limits<Index>::max();  ///< the later vertices of the labelled type are those
                                            ///< that the run put back
    std::vector<Vertex> known_now{};  ///< with other rows: the vertex that each of the run's known
                                      ///< labels now belongs to, or -1
    std::vector<bool>
        learned{};  ///< with other rows: which of those the run has learned from. Empty if unknown
};

/// A few that are gone were deleted on purpose. If more are, the data is only a part of the whole.
inline void put_back_training_rows(const VertexLabeling& task, Dataset<float>& data,
                                   NotedGraph& matched) {
    const Index type = matched.graph.schema().vertex_type(task.target_type);
    const bool numbered = matched.other_rows[type];
    matched.own_examples = matched.graph.vertex_count(type);
    Index absent = 0;
    for (Index n = 0; task.rows && n < task.seen.size(); ++n) {
        absent += numbered || !matched.graph.ids(type).find(task.seen[n]) ? 1 : 0;
    }
    if (10 * absent <= task.seen.size()) {
        return;
    }
    require<DataError>(
        !task.rows->empty(), "the data lacks ", absent, " of the ", task.seen.size(), " ",
        task.target_type,
        " ids that the run has learned from. An answer also reads their rows, which were too many "
        "for the run to keep; give it the whole tables, with the new rows after the old");
    TrainingRows rows(*task.rows, matched.graph, data.features, matched.other_rows);
    if (numbered) {
        for (Index n = 0; n < task.known_labels.ids().size(); ++n) {
            matched.known_now.push_back(rows.place_of(type, task.known_labels.ids()[n]));
        }
        matched.learned.resize(matched.own_examples);
        absent = 0;
        for (Index n = 0; n < task.seen.size(); ++n) {
            if (const Vertex place = rows.place_of(type, task.seen[n]); place >= 0) {
                matched.learned[place] = true;
            } else {
                ++absent;
            }
        }
    }
    if (10 * absent > task.seen.size()) {
        matched.graph = rows.restore(matched.graph, data);
        matched.notes.remark("the data lacks ", absent, " ", task.target_type,
                             " ids of training, so the run's copy of their rows stands in");
    }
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
    data.edge_tables = renamed_tables(schema, data.graph.schema(), std::move(data.edge_tables));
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
                         " have no ids and are not those of training, so they go by their cells");
        }
    }
    NotedGraph matched{std::move(graph), std::move(notes), std::move(other_rows)};
    put_back_training_rows(task, data, matched);
    return matched;
}

}  // namespace hgnn::detail
