// The path model on a graph that is divided. Each member computes the channels of its own vertices,
// and trains on those.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/models/path_model.hpp"
#include "hgnn/run/detail/predictions.hpp"
#include "hgnn/service/summarise_run.hpp"
#include "hgnn/shares/divided_graph.hpp"
#include "hgnn/shares/share_answers.hpp"
#include "hgnn/tasks/vertices/train_vertices.hpp"

namespace hgnn::detail {

/// The ids of the labelled type, and one edge of each type that has any, from which the paths
/// follow.
inline HeteroGraph outline_of(const GraphShare& share, const std::string& type,
                              const IdTable& ids) {
    const Schema& schema = share.graph.schema();
    GraphBuilder builder(schema);
    for (Index vertex = 0; vertex < ids.size(); ++vertex) {
        builder.add_vertex(type, ids[vertex]);
    }
    for (Index other = 0; other < schema.vertex_type_count(); ++other) {
        builder.add_vertex(other, ids[0]);
    }
    for (Index edges = 0; edges < schema.edge_type_count(); ++edges) {
        if (share.edge_counts[edges] > 0) {
            builder.add_edge(edges, 0, 0);
        }
    }
    return std::move(builder).build();
}

/// Every member gets all labels, which the run keeps too.
inline Dataset<float> labels_alone(TeamTables& tables) {
    const Manifest& manifest = tables.manifest();
    const auto entry =
        std::ranges::find(manifest.vertices, manifest.labelled_type, &VertexSource::name);
    require<NotShared>(manifest.labels && entry != manifest.vertices.end(),
                       "it has no labels of a type with a table");
    const Manifest part{.name = manifest.name,
                        .vertices = {{.name = entry->name, .table = entry->table, .id = entry->id}},
                        .labels = manifest.labels,
                        .split = manifest.split,
                        .labelled_type = entry->name};
    const WholeTables without_edges;
    Dataset<float> data = read_packed(
        part, tables.copy(part), std::nullopt,
        {.notes = Notes(tables.strict()), .spelling = tables.spelling(), .whole = &without_edges},
        false);
    std::ranges::for_each(data.notes,
                          [&](const std::string& note) { tables.notes().remark(note); });
    return data;
}

inline Dataset<float> vertices_in_shares(TeamTables& tables, const RunRequest& request,
                                         const Registry& models) {
    const Team& team = tables.team();
    require<NotShared>(!request.settings.contains("merge_identical"),
                       "`merge_identical` reads the whole graph");
    DividedGraph divided(tables);
    Dataset<float> labelled = labels_alone(tables);
    const std::shared_ptr<GraphShare> share = divided.load();
    const std::string& name = labelled.labels.type();
    const Index type = share->graph.schema().vertex_type(name);
    const IdTable& ids = labelled.graph.ids(0);
    require<NotShared>(ids.size() == share->vertex_counts[type],
                       "its labels name ids that the table of '", name, "' lacks");
    std::vector<Vertex> whole_numbers(share->graph.vertex_count(type));
    for (Vertex vertex = 0; vertex < ids.size(); ++vertex) {
        share->members.push_back(static_cast<int>(tables.block_of(ids[vertex])));
        if (const Vertex own =
                share->numbers.emplace_back(share->graph.ids(type).find(ids[vertex]).value_or(-1));
            own >= 0) {
            whole_numbers[own] = vertex;
        }
    }
    std::vector<Vertex> blank = divided.without_evidence(*share, name);
    std::ranges::transform(blank, blank.begin(), [&](Vertex own) { return whole_numbers[own]; });
    share->without_evidence = joined(team, blank);
    std::ranges::sort(share->without_evidence);

    HeteroGraph graph = outline_of(*share, name, ids);
    Features<float> features(graph);
    for (Index own = 0; own < features.types(); ++own) {
        features.set_nonzeros(own, {graph.vertex_count(own), share->features.width(own),
                                    std::vector<Relation<Weighted<float>>::Entry>()});
    }
    for (const auto& [column, members] : share->features.categories(name)) {
        std::vector<Relation<>::Entry> pairs;
        for (Vertex own = 0; own < members.rows(); ++own) {
            std::ranges::for_each(members.row(own), [&](Vertex category) {
                pairs.push_back({whole_numbers[own], category});
            });
        }
        features.set_categories(name, column,
                                Relation<>(ids.size(), members.cols(), joined(team, pairs)));
    }
    Dataset<float> data{.graph = std::move(graph),
                        .features = std::move(features),
                        .labels = std::move(labelled.labels),
                        .split = std::move(labelled.split),
                        .notes = tables.all_notes(),
                        .encoding = tables.sample().encoding,
                        .cell_formats = tables.sample().cell_formats,
                        .elsewhere = share};

    const RunPlan<RunOptions> plan = plan_run(data, request, models);
    require<NotShared>(plan.model == PathModel<float>::name, "`model` ", plan.model,
                       " needs the whole graph",
                       plan.reason.empty() ? "" : ", and was chosen since " + plan.reason);
    require<NotShared>(plan.options.pruning.keep == 0,
                       "pruning its relations (`keep_relations`) needs the whole graph");
    return data;
}

inline void classify_in_shares(TeamTables& tables, const Run<>& run, std::size_t budget,
                               const ShareAnswers& answers) {
    const VertexModule<float>& model = *run.model;
    DividedGraph divided(tables);
    const std::shared_ptr<const GraphShare> share = divided.load();
    require<NotShared>(share->graph.schema() == model.shape().schema(),
                       "its types are not those of training");
    const IdTable& ids = share->graph.ids(share->graph.schema().vertex_type(run.target_type));
    const std::vector<Vertex> all = first_vertices(ids.size());
    const Matrix<float> channels = model.propagate_rows(
        share->graph, share->features,
        run.gives_labels_to(model) ? run.known_labels : KnownLabels(), all, budget);
    const std::vector<Vertex> blank = divided.without_evidence(*share, run.target_type);
    answers.loaded(summary_of(run), {share->described(), tables.all_notes()});
    const Objective objective = run.checked_objective();
    in_batches(all, [&](std::span<const Vertex> rows) {
        Inference<float> output = infer_from(model, channels, rows);
        objective.answer_trivially(rows, blank, output.logits);
        auto some = make_predictions(
            objective, run.class_names, output, [&](Index n) { return std::string(ids[rows[n]]); },
            model.threshold());
        for (std::size_t n = 0; n < some.size(); ++n) {
            some[n].evidence = !std::ranges::binary_search(blank, rows[n]);
        }
        answers.predictions(some);
    });
}

}  // namespace hgnn::detail
