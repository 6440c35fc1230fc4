#include "support/instances.hpp"

namespace hgnn {

template Run<float> load_run(const std::filesystem::path&);
template Run<float> train_run(const Dataset<float>&, const RunOptions&);
template class Predictor<float>;

}  // namespace hgnn
