// The definitions of train_vertices.hpp.
#pragma once

#include <filesystem>

#include "hgnn/tasks/vertices/train_vertices.hpp"
#include "hgnn/tasks/vertices/vertex_columns.hpp"
#include "hgnn/tasks/vertices/vertex_training.hpp"

namespace hgnn {

HGNN_INLINE Run<> train_run(const Dataset<float>& data, const RunOptions& options,
                            const Registry& models) {
    return detail::train_built_in<VertexLabeling>(data, options, models);
}

HGNN_INLINE void write_report(const std::filesystem::path& file, const Run<>& run,
                              const VertexTask<float>& task, const ReportOptions& options) {
    VertexTask<float> examples = task;
    examples.finish.adjust = [&](std::span<const Vertex> vertices, Matrix<float>& outputs) {
        run.landmarks.add_to(task.graph(), vertices, outputs);
    };
    detail::write_report_of(file, run, examples, options);
}

HGNN_INLINE FeatureTable path_features(const Dataset<float>& data, RunRequest request,
                                       const Registry& models) {
    detail::require(!data.links, "features are of labelled vertices, and this data asks for links");
    request.settings["model"] = "paths";
    RunOptions options = plan_run(data, request, models).options;
    options.tuning = {};
    detail::VertexTraining training(data, options);
    const auto model =
        training.make(detail::kind_for<VertexLabeling>(models, options.model), options.model);
    const VertexShape shape = model->shape();
    const VertexTask<float> examples = training.prepared_for(*model);
    FeatureTable table{.matrix = examples.features()[data.labels.type()]};
    for (const detail::ChannelColumn& column : detail::input_columns(
             training.task(), shape.schema(), shape.feature_widths, model->input_spans())) {
        table.names.push_back(column.name());
    }
    const IdTable& ids = data.graph.ids(shape.schema().vertex_type(data.labels.type()));
    for (Index vertex = 0; vertex < ids.size(); ++vertex) {
        table.ids.emplace_back(ids[vertex]);
    }
    table.set_labels(data.labels, examples.split());
    return table;
}

}  // namespace hgnn
