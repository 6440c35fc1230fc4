// The part of hgnn::compiled that trains, saves, loads and serves the models of vertices.
#include "hgnn/run/any_run.hpp"
#include "hgnn/run/evaluate_run.hpp"
#include "hgnn/run/path_features.hpp"
#include "hgnn/run/predictor.hpp"
#include "hgnn/run/run.hpp"
#include "hgnn/run/train_run.hpp"

namespace hgnn {

template AnyRun<float> decode_any_run<float>(RunContent);
template class TaskPredictor<Run<float>>;
template class Predictor<float>;
template void save_run(const std::filesystem::path&, const Run<float>&);
template Run<float> load_run<float>(const std::filesystem::path&);
template Run<float> train_run<float>(const Dataset<float>&, const RunOptions&);
template Evaluation evaluate_run(Run<float>, Dataset<float>, const PredictorOptions&);
template FeatureTable<float> path_features<float>(const Dataset<float>&, RunRequest);
template void write_report<float>(const std::filesystem::path&, const Run<float>&,
                                  const VertexTask<float>&, const ReportOptions&);

}  // namespace hgnn
