// The second training of a question, whose model learns from all examples and is never scored.
#pragma once

#include "hgnn/train/fit.hpp"
#include "hgnn/train/tuner.hpp"

namespace hgnn::detail {

/// `all` has no validation examples, so it takes the `epochs` that were best for the scored model.
template <Model M, ExamplesFor<M> E>
void train_on_all(M& fresh, const E& all, const FitOptions& options, Index epochs) {
    FitOptions fit = brief_fit(options, epochs, "training on all examples");
    fit.metric.clear();
    TrainingState<typename M::Scalar> state;
    train_on(fresh, all, fit, state);
}

}  // namespace hgnn::detail
