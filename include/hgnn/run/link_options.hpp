// What train_link_run can be told.
#pragma once

#include <filesystem>
#include <string>

#include "hgnn/run/linking.hpp"
#include "hgnn/train/link_task.hpp"

namespace hgnn {

/// plan_run fills these in with what suits the data and the model.
struct LinkOptions {
    /// Which model to train, by the type of its options.
    detail::ModelList<AnyLinkModel<float>>::Options model{};
    /// Its `progress` and `falling_epochs` are set from `fit`.
    LinkTaskOptions task{};
    FitOptions fit = usual_fit_options<Walks<float>>();
    std::filesystem::path folder{};  ///< where to save the run; empty saves nothing
    std::string title = "hgnn run";  ///< of the report
    double checkpoint_seconds = 5;   ///< the most training that a kill can undo
};

}  // namespace hgnn
