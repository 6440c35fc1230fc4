// From a data set to a saved run that labels vertices: features, relations, training, checkpoints
// and the report.
#pragma once

#include <filesystem>

#include "hgnn/run/detail/vertex_training.hpp"
#include "hgnn/run/train_task.hpp"

namespace hgnn {

/// Trains the built-in model of options.model on a data set. With a folder, it saves the run and
/// report.html there, and keeps a checkpoint while it trains: after Cancelled or a kill, the same
/// call goes on from it and ends with the same bits as an unbroken one.
template <Real Scalar>
Run<Scalar> train_run(const Dataset<Scalar>& data, const RunOptions& options = {}) {
    return Run<Scalar>(
        detail::train_chosen<VertexLabeling<Scalar>, AnyModel<Scalar>>(data, options));
}

/// The same for a model of your own. options.model is not read.
template <SavedVertexModel M>
Run<typename M::Scalar, M> train_run(const Dataset<typename M::Scalar>& data,
                                     const typename M::Options& model_options,
                                     const RunOptions& options = {}) {
    return Run<typename M::Scalar, M>(
        train_run<VertexLabeling<typename M::Scalar>, M>(data, model_options, options));
}

/// Writes one self-contained page about a run, given the task that it was trained on.
template <Real Scalar>
void write_report(const std::filesystem::path& file, const Run<Scalar>& run,
                  const VertexTask<Scalar>& task, const ReportOptions& options = {}) {
    write_report<VertexLabeling<Scalar>, AnyModel<Scalar>>(file, run, task, options);
}

#ifdef HGNN_COMPILED
extern template Run<float> train_run<float>(const Dataset<float>&, const RunOptions&);
extern template void write_report<float>(const std::filesystem::path&, const Run<float>&,
                                         const VertexTask<float>&, const ReportOptions&);
#endif

}  // namespace hgnn
