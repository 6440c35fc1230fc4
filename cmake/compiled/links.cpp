// The part of hgnn::compiled for links.
#include "hgnn/run/evaluate_links.hpp"
#include "hgnn/run/plan_run.hpp"

namespace hgnn {

template LinkRun<float> load_link_run<float>(const std::filesystem::path&);
template class TaskPredictor<LinkRun<float>>;
template class Recommender<float>;
template RunPlan<LinkOptions> plan_run<float>(const LinkDataset<float>&, const RunRequest&);
template LinkRun<float> train_link_run<float>(const LinkDataset<float>&, const LinkOptions&);
template LinkEvaluation evaluate_run(const LinkRun<float>&, const LinkDataset<float>&,
                                     const PredictorOptions&);

}  // namespace hgnn
