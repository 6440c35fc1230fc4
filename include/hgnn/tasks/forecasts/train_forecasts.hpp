// From a data set with times to a saved run that forecasts.
#pragma once

#include "hgnn/run/feature_table.hpp"
#include "hgnn/run/train_task.hpp"
#include "hgnn/tasks/forecasts/forecast_options.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"

namespace hgnn {

/// Trains the model of options.model, after short trials that let the validation examples
/// decide what the options leave open. A folder is used as by train_run.
ForecastRun<> train_forecast_run(const TimedDataset<>& data, ForecastOptions options = {},
                                 const Registry& models = built_in_models());

/// Plans a run that forecasts. Without a `model`, it takes the first that has all the other
/// settings, which is usually the path model.
RunPlan<ForecastOptions> plan_run(const TimedDataset<>& data, const RunRequest& request = {},
                                  const Registry& models = built_in_models());

inline ForecastRun<> train_planned(const TimedDataset<>& data, const RunPlan<ForecastOptions>& plan,
                                   const Registry& models = built_in_models()) {
    return train_forecast_run(data, plan.options, models);
}

/// The summaries of every example as of its own time, up to the `order` given or else 2. Those that
/// are constant or repeat another among the training examples are left out.
FeatureTable path_features(const TimedDataset<>& data, RunRequest request = {},
                           const Registry& models = built_in_models());

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/forecasts/train_forecasts-inl.hpp"
#endif
