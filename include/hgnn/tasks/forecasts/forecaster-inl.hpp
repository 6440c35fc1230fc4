// The definitions of forecaster.hpp.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "hgnn/tasks/forecasts/forecast_serving.hpp"
#include "hgnn/tasks/forecasts/forecaster.hpp"

namespace hgnn {

HGNN_INLINE std::shared_ptr<const Serving> serve(std::shared_ptr<const ForecastRun<>> run,
                                                 TimedDataset<> data,
                                                 const PredictorOptions& options) {
    return std::make_shared<const detail::ForecastServing>(std::move(run), std::move(data),
                                                           options);
}

HGNN_INLINE Evaluation<> evaluate_run(const ForecastRun<>& run, TimedDataset<> data,
                                      const PredictorOptions& options) {
    const detail::ForecastServing serving(std::make_shared<const ForecastRun<>>(run),
                                          std::move(data), options);
    const Timeline& timeline = serving.timeline();
    std::vector<Vertex> rows = timeline.labels.labelled();
    std::erase_if(rows,
                  [&](Vertex row) { return timeline.examples[row].time <= run.learned_until; });
    Evaluation<> evaluation{.notes = serving.data_notes()};
    if (run.settings.contains("frozen_at")) {
        evaluation.notes.emplace_back(
            "training froze the data; here each example sees all rows before its time");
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
    return evaluation;
}

}  // namespace hgnn
