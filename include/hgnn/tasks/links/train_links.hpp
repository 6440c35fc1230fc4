// From a data set with links to a saved run that recommends.
#pragma once

#include <filesystem>
#include <string>

#include "hgnn/run/train_task.hpp"
#include "hgnn/tasks/links/link_task.hpp"
#include "hgnn/tasks/links/linking.hpp"

namespace hgnn {

/// plan_run fills these in with what suits the data and the model.
struct LinkOptions {
    /// Which model to train, by the type of its options; walks if there are none.
    ModelOptions model{};
    /// Its `progress` and `falling_epochs` are set from `fit`.
    LinkTaskOptions task{};
    FitOptions fit = usual_fit_options(detail::walks_training);
    std::filesystem::path folder{};  ///< where to save the run; empty saves nothing
    std::string title = "hgnn run";  ///< of the report
    double checkpoint_seconds = 5;   ///< the most training that a kill can undo
};

/// Trains the model of options.model. A folder is used as by train_run.
LinkRun<> train_link_run(const LinkDataset<>& data, const LinkOptions& options = {},
                         const Registry& models = built_in_models());

/// Plans a run that predicts links. Without a `model`, it takes choose_link_model's, or if that
/// lacks one of the other settings, the first that has them all.
RunPlan<LinkOptions> plan_run(const LinkDataset<>& data, const RunRequest& request = {},
                              const Registry& models = built_in_models());

inline LinkRun<> train_planned(const LinkDataset<>& data, const RunPlan<LinkOptions>& plan,
                               const Registry& models = built_in_models()) {
    return train_link_run(data, plan.options, models);
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/links/train_links-inl.hpp"
#endif
