// The definitions of forecaster.hpp.
#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "hgnn/tasks/forecasts/forecast_serving.hpp"
#include "hgnn/tasks/forecasts/forecaster.hpp"

namespace hgnn {

HGNN_INLINE std::shared_ptr<const Serving> serve(const std::shared_ptr<const ForecastRun<>>& run,
                                                 TimedDataset<> data,
                                                 const PredictorOptions& options) {
    return std::make_shared<const detail::ForecastServing>(run, std::move(data), options);
}

HGNN_INLINE Evaluation<> evaluate_run(const ForecastRun<>& run, TimedDataset<> data,
                                      const PredictorOptions& options) {
    const bool frozen = run.settings.contains("frozen_at");
    const Freeze freeze{frozen ? tools::time_named(run.settings["frozen_at"].get<std::string>(),
                                                   run.model->shape().dates, "`frozen_at`")
                               : never};
    const auto scored = std::make_shared<ForecastRun<>>(run);
    scored->model = run.scored ? run.scored : run.model;
    const detail::ForecastServing serving(scored, std::move(data), options, freeze);
    const std::set<std::string, std::less<>> learned(run.learned_at_once.begin(),
                                                     run.learned_at_once.end());
    const Timeline& timeline = serving.timeline();
    std::vector<Vertex> rows = timeline.labels.labelled();
    std::erase_if(rows, [&](Vertex row) {
        const auto [vertex, time] = timeline.examples[row];
        return time < run.learned_until ||
               (time == run.learned_until &&
                (learned.empty() || learned.contains(serving.id_of(vertex))));
    });
    Evaluation<> evaluation{.notes = serving.data_notes()};
    if (frozen) {
        evaluation.notes.emplace_back("as in training, no example sees a row from `frozen_at` on");
    }
    const Labels labels = detail::in_classes_of(run.class_names, run.objective.multi_label,
                                                timeline.labels, rows, evaluation.notes);
    detail::require(
        !rows.empty(),
        "the data has no labelled example later than those that the run has learned from");
    std::vector<Example> examples(rows.size());
    std::ranges::transform(rows, examples.begin(),
                           [&](Vertex row) { return timeline.examples[row]; });

    evaluation.scores = run.objective.scores<float>(labels, rows, serving.outputs(examples).logits);
    std::vector<Index> places;
    for (const std::string& name : timeline.labels.class_names()) {
        places.push_back(detail::place_of_class(run.class_names, name));
    }
    detail::set_rule_as_baseline(run.objective, timeline, labels, rows, evaluation.scores, places);
    return evaluation;
}

}  // namespace hgnn
