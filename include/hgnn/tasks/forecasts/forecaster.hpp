// Forecasts and their reasons from a run, as of any time.
//
//     auto run = load_forecast_run("runs/churn");
//     auto data = load_data_for(run, "shop.json");
//     const PredictorOptions options{.at = tools::parse_time("2024-05-01")};
//     const Forecaster forecaster(std::move(run), std::move(data), options);
//     const auto forecast = forecaster.predict("customer-17");
#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/run/evaluation.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"

namespace hgnn {

std::shared_ptr<const Serving> serve(const std::shared_ptr<const ForecastRun<>>& run,
                                     TimedDataset<> data, const PredictorOptions& options);

/// A ForecastRun applied to data that may go on long after training. It is immutable, so any number
/// of threads may call it at once. TaskPredictor has predict(), whose examples are the vertices of
/// the run's type that exist by PredictorOptions::at.
template <std::same_as<float> = float>
class Forecaster : public TaskPredictor<ForecastRun<>> {
public:
    Forecaster(ForecastRun<> run, TimedDataset<> data, const PredictorOptions& options = {})
        : TaskPredictor(std::move(run), std::move(data), options) {}

    /// For people: the time of the forecasts, and how the data differs from what training saw.
    [[nodiscard]] const std::vector<std::string>& notes() const { return serving().notes(); }

    /// The same run on its data with more rows. It copies the data, so gather rows into one update.
    [[nodiscard]] Forecaster updated(const GraphUpdate& update) const {
        Forecaster next = *this;
        next.apply(update);
        return next;
    }

    /// The columns that moved this forecast, strongest first. An effect is a change in the number,
    /// or in the probability of the first predicted class. Only a model that summarises has them.
    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const {
        return serving().reasons(id);
    }
};

inline Forecaster<> make_predictor(ForecastRun<> run, TimedDataset<> data,
                                   const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}

namespace detail {

inline LoadOptions as_trained(const ForecastRun<>& run, LoadOptions options) {
    options.encoding = run.encoding;
    options.recipe = recipe_in(run.settings);
    options.numeric_labels = run.class_names.empty();
    options.earlier_rules = run.earlier_rules;
    return options;
}

}  // namespace detail

/// Loads data with its labels, as the run's training data was loaded.
inline TimedDataset<> load_labelled_for(const ForecastRun<>& run, const std::string& source,
                                        LoadOptions options = {}) {
    return TimedDataset<>(load_dataset(source, detail::as_trained(run, std::move(options))));
}

/// Loads data to forecast from. It need not have labels.
inline TimedDataset<> load_data_for(const ForecastRun<>& run, const std::string& source,
                                    LoadOptions options = {}) {
    options.timed = true;
    options.labels_optional = true;
    return load_labelled_for(run, source, std::move(options));
}

/// Scores the examples that the run has not learned from, each as of its own time. On the data of
/// training those are its test set.
Evaluation<> evaluate_run(const ForecastRun<>& run, TimedDataset<> data,
                          const PredictorOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/forecasts/forecaster-inl.hpp"
#endif
