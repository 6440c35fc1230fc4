// The part of hgnn::compiled for examples with times.
#include "hgnn/run/evaluate_run.hpp"
#include "hgnn/run/path_features.hpp"

namespace hgnn {

template ForecastRun<float> load_forecast_run<float>(const std::filesystem::path&);
template class TaskPredictor<ForecastRun<float>>;
template class Forecaster<float>;
template RunPlan<ForecastOptions> plan_run<float>(const TimedDataset<float>&, const RunRequest&);
template ForecastRun<float> train_forecast_run<float>(const TimedDataset<float>&, ForecastOptions);
template Evaluation evaluate_run(ForecastRun<float>, TimedDataset<float>, const PredictorOptions&);
template FeatureTable<float> path_features<float>(const TimedDataset<float>&, RunRequest);

}  // namespace hgnn
