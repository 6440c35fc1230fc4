// The part of hgnn::compiled for the models of whole graphs, and for settings by name.
#include "hgnn/run/evaluate_run.hpp"
#include "hgnn/run/graph_run.hpp"
#include "hgnn/run/plan_run.hpp"
#include "hgnn/run/train_graph_run.hpp"

namespace hgnn {

template GraphRun<float> load_graph_run<float>(const std::filesystem::path&);
template Evaluation evaluate_run(GraphRun<float>, GraphDataset, const PredictorOptions&);
template class TaskPredictor<GraphRun<float>>;
template RunPlan<RunOptions> plan_run<float>(const Dataset<float>&, const RunRequest&);
template RunPlan<GraphRunOptions> plan_run<float>(const GraphDataset&, const RunRequest&);
template GraphRun<float> train_graph_run<float>(const GraphDataset&, const GraphRunOptions&);

}  // namespace hgnn
