// From a data set with links to a saved run that recommends.
#pragma once

#include "hgnn/run/detail/link_training.hpp"
#include "hgnn/run/train_task.hpp"

namespace hgnn {

/// Trains the built-in model of options.model. A folder is used as by train_run.
template <Real Scalar>
LinkRun<Scalar> train_link_run(const LinkDataset<Scalar>& data, const LinkOptions& options = {}) {
    return detail::train_chosen<Linking<Scalar>, AnyLinkModel<Scalar>>(data, options);
}

#ifdef HGNN_COMPILED
extern template LinkRun<float> train_link_run<float>(const LinkDataset<float>&, const LinkOptions&);
#endif

}  // namespace hgnn
