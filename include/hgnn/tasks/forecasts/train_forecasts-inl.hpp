// The definitions of train_forecasts.hpp.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "hgnn/inputs/telling_columns.hpp"
#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/run/run_folder.hpp"
#include "hgnn/tasks/forecasts/choose_summaries.hpp"
#include "hgnn/tasks/forecasts/forecast_tuning.hpp"
#include "hgnn/tasks/forecasts/summary_columns.hpp"
#include "hgnn/tasks/forecasts/train_forecasts.hpp"

namespace hgnn {

HGNN_INLINE RunPlan<ForecastOptions> plan_run(const TimedDataset<float>& data,
                                              const RunRequest& request, const Registry& models) {
    constexpr Index examples_in_all_epochs = 5'000'000;
    const Timeline& timeline = data.timeline.value();
    detail::NamedSettings given(request.settings);
    RunPlan<ForecastOptions> plan;
    ForecastOptions& options = plan.options;
    options.fit.epochs = std::clamp<Index>(
        examples_in_all_epochs / (std::ssize(timeline.split.train) + 1), 10, options.fit.epochs);
    detail::take_common_by_time(request, given, plan, "examples");
    detail::note_idle_threshold(timeline.labels.multi_label() || timeline.labels.classes() == 2,
                                plan);
    given.take("order", options.order);
    given.take("labels", options.labels);
    given.take("refit", options.refit);
    given.take("max_relations", options.max_relations);
    given.take("memory_budget", options.memory_budget);
    options.tune_regularisation =
        !request.settings.contains("dropout") && !request.settings.contains("weight_decay");
    if (std::string time; given.take("frozen_at", time)) {
        options.frozen_at = tools::time_named(time, timeline.dates, "`frozen_at`");
        if (timeline.labels.numeric() && !timeline.examples.empty() &&
            options.frozen_at < timeline.examples.back().time) {
            plan.notes.emplace_back(
                "the examples before `frozen_at` are given data as stale as those after it");
        }
    }
    detail::take_quickest<ForecastTask>(models, given, "examples with times", plan);
    if (data.earlier_rules && !plan.reason.empty() && plan.model == "windows") {
        plan.model = "paths";  // the default of the run that it finishes
    }
    detail::finish_plan<ForecastTask>(models, given, plan.model, plan);
    return plan;
}

HGNN_INLINE ForecastRun<> train_forecast_run(const TimedDataset<>& data, ForecastOptions options,
                                             const Registry& models) {
    detail::require_valid(options.fit);
    if (!options.folder.empty()) {
        const RunFolder refused_before_the_trials(options.folder);
    }
    const TimedKind& kind = detail::kind_for<ForecastTask>(models, options.model);
    if (options.model.get_if<WindowOptions>() != nullptr) {
        options.order = options.order.value_or(detail::ForecastTraining::order_of_windows);
        auto& own = options.model.get<WindowOptions>();
        if (const auto* past = detail::past_elsewhere(data)) {
            own.summaries = past->chosen.summaries;
            own.ramped = past->chosen.ramped;
        } else if (own.summaries.empty()) {
            detail::report(options.fit.progress, {"summarising", 0, 1, "to choose the summaries"});
            detail::ForecastTraining training(data, options);
            const auto summarise = [&](const detail::WindowChannels& channels,
                                       std::span<const Example> examples) {
                return channels.compute(training.history(), examples);
            };
            detail::choose_summaries(training, data.timeline.value(), summarise, own);
        }
    } else if (kind.traits.summarises && (!options.order || options.tune_regularisation) &&
               !data.timeline.value().split.validation.empty()) {
        options = detail::tuned_forecast(data, kind, options);
    }
    return detail::train_built_in<ForecastTask>(data, options, models);
}

HGNN_INLINE FeatureTable path_features(const TimedDataset<float>& data, RunRequest request,
                                       const Registry& models) {
    request.settings["model"] = "paths";
    ForecastOptions options = plan_run(data, request, models).options;
    detail::ForecastTraining training(data, options);
    const Timeline& timeline = data.timeline.value();
    const Matrix<float> all =
        training.make(detail::kind_for<ForecastTask>(models, options.model), options.model)
            ->summarise(training.history(), timeline.examples);
    const std::vector<bool> telling = detail::telling_columns<float>(all, timeline.split.train);
    const auto columns = detail::summary_columns(training.shape(), training.task().class_names,
                                                 training.task().objective);
    FeatureTable table;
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

}  // namespace hgnn
