// From a data set to a saved run that labels vertices: features, relations, training, checkpoints
// and the report. Every decision that a user leaves open is made by plan_run, so that all ways of
// training agree.
//
//     const auto plan = plan_run(data, {.settings = {{"model", "gat"}, {"epochs", 50}}});
//     const auto run = train_planned(data, plan);
#pragma once

#include <filesystem>

#include "hgnn/run/feature_table.hpp"
#include "hgnn/run/train_task.hpp"
#include "hgnn/tasks/vertices/run_options.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"

namespace hgnn {

/// Trains the model of options.model on a data set. With a folder, it saves the run and
/// report.html there, and keeps a checkpoint while it trains: after Cancelled or a kill, the same
/// call goes on from it and ends with the same bits as an unbroken one.
Run<> train_run(const Dataset<float>& data, const RunOptions& options = {},
                const Registry& models = built_in_models());

/// The same for a model of your own. options.model is not read.
template <SavedVertexModel M>
Run<> train_run(const Dataset<float>& data, const typename M::Options& model_options,
                const RunOptions& options = {}) {
    return train_run<VertexLabeling, M>(data, model_options, options);
}

/// Writes one self-contained page about a run, given the task that it was trained on.
void write_report(const std::filesystem::path& file, const Run<>& run,
                  const VertexTask<float>& task, const ReportOptions& options = {});

struct ModelChoice {
    RunOptions options{};  ///< for train_run
    std::string reason{};  ///< for people
};

/// The path model, unless not even narrow channels fit the memory budget. Then it is REGATHER on
/// mini-batches with sampled neighbours, which keeps nothing per vertex. A large relation set is
/// pruned. The rest of `options` stays. Later versions may choose otherwise.
ModelChoice choose_model(const Dataset<float>& data, RunOptions options = {});

/// Plans a run that labels vertices. Without a `model`, it takes the first that has all the other
/// settings, or where that leaves the choice open, choose_model's. A setting that the model lacks
/// is an ArgumentError.
RunPlan<RunOptions> plan_run(const Dataset<float>& data, const RunRequest& request = {},
                             const Registry& models = built_in_models());

inline Run<> train_planned(const Dataset<float>& data, const RunPlan<RunOptions>& plan,
                           const Registry& models = built_in_models()) {
    return train_run(data, plan.options, models);
}

/// The path model's channels of every vertex of the labelled type, with names.
/// The settings, and so the split, are those of plan_run. Nothing is trained, and validation
/// decides nothing. Only training labels are propagated, and no vertex gets one of its own fold.
/// Values are scaled as the model reads them.
FeatureTable path_features(const Dataset<float>& data, RunRequest request = {},
                           const Registry& models = built_in_models());

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/vertices/plan_vertices-inl.hpp"
#include "hgnn/tasks/vertices/train_vertices-inl.hpp"
#endif
