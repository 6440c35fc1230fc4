// The path model's channels of every vertex of the labelled type, with names.
#pragma once

#include <string>
#include <utility>
#include <variant>

#include "hgnn/run/detail/vertex_columns.hpp"
#include "hgnn/run/feature_table.hpp"
#include "hgnn/run/plan_run.hpp"

namespace hgnn {

/// The settings, and so the split, are those of plan_run. Nothing is trained, and validation
/// decides nothing. Only training labels are propagated, and no vertex gets one of its own fold.
/// Values are scaled as the model reads them.
template <Real Scalar>
FeatureTable<Scalar> path_features(const Dataset<Scalar>& data, RunRequest request = {}) {
    request.settings["model"] = PathModel<Scalar>::name;
    RunOptions options = plan_run(data, request).options;
    options.tuning = {};
    detail::VertexTraining<Scalar> training(data, options);
    const auto model =
        training.template make<PathModel<Scalar>>(std::get<PathOptions>(options.model));
    const VertexTask<Scalar> examples = training.prepared_for(model);
    FeatureTable<Scalar> table{.matrix = examples.features()[data.labels.type()]};
    for (const ChannelColumn& column : detail::input_columns(
             training.task(), model.schema(), model.feature_widths(), model.input_spans())) {
        table.names.push_back(column.name());
    }
    const IdTable& ids = data.graph.ids(model.schema().vertex_type(data.labels.type()));
    for (Index vertex = 0; vertex < ids.size(); ++vertex) {
        table.ids.emplace_back(ids[vertex]);
    }
    table.set_labels(data.labels, examples.split());
    return table;
}

#ifdef HGNN_COMPILED
extern template FeatureTable<float> path_features<float>(const Dataset<float>&, RunRequest);
#endif

}  // namespace hgnn
