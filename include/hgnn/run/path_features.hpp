// The path model's channels of every vertex of the labelled type, with names.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/run/detail/summary_columns.hpp"
#include "hgnn/run/detail/vertex_columns.hpp"
#include "hgnn/run/feature_table.hpp"
#include "hgnn/run/plan_run.hpp"

namespace hgnn {

/// The settings, and so the split, are those of plan_run. Nothing is trained, and validation
/// decides nothing. Only training labels are propagated, and no vertex gets one of its own fold.
/// Values are scaled as the model reads them.
template <Real Scalar>
FeatureTable<Scalar> path_features(const Dataset<Scalar>& data, RunRequest request = {}) {
    detail::require(!data.links, "features are of labelled vertices, and this data asks for links");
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

/// The summaries of every example as of its own time, up to the `order` given or else 2. Those that
/// are constant or repeat another among the training examples are left out.
template <Real Scalar>
FeatureTable<Scalar> path_features(const TimedDataset<Scalar>& data, RunRequest request = {}) {
    request.settings["model"] = TimedPathModel<Scalar>::name;
    const ForecastOptions options = plan_run(data, request).options;
    detail::ForecastTraining<Scalar> training(data, options);
    const Timeline& timeline = data.timeline.value();
    const Matrix<Scalar> all = training.template make<TimedPathModel<Scalar>>({}).summarise(
        training.history(), timeline.examples);
    const std::vector<bool> telling = detail::telling_columns<Scalar>(all, timeline.split.train);
    const auto columns = detail::summary_columns(training.shape(), training.task().class_names,
                                                 training.task().objective);
    FeatureTable<Scalar> table;
    std::vector<Index> kept;
    for (Index column = 0; column < all.cols(); ++column) {
        if (telling[column]) {
            kept.push_back(column);
            table.names.push_back(columns[column].name());
        }
    }
    table.matrix = all(Eigen::seqN(0, all.rows()), kept);
    const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(timeline.labels.type()));
    for (const Example& example : timeline.examples) {
        table.ids.emplace_back(ids[example.vertex]);
        table.times.push_back(tools::format_time(example.time, timeline.dates));
    }
    table.set_labels(timeline.labels, timeline.split);
    return table;
}

#ifdef HGNN_COMPILED
extern template FeatureTable<float> path_features<float>(const TimedDataset<float>&, RunRequest);
extern template FeatureTable<float> path_features<float>(const Dataset<float>&, RunRequest);
#endif

}  // namespace hgnn
