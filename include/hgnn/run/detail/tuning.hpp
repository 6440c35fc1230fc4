// Lets validation decide on the order and on the propagation of labels. A small validation set is
// noisy, so the default stays unless another choice is clearly better.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/run_options.hpp"

namespace hgnn::detail {

struct Tuned {
    int order = 0;
    bool labels = true;
};

/// Both have the loss of each validation example. The gain must be 2% and two standard errors.
inline bool clearly_lower(std::span<const double> losses, std::span<const double> usual) {
    if (losses.size() != usual.size() || losses.size() < 2) {
        return false;
    }
    const Eigen::ArrayXd before = Eigen::ArrayXd::Map(usual.data(), std::ssize(usual));
    const Eigen::ArrayXd gains =
        before - Eigen::Map<const Eigen::ArrayXd>(losses.data(), before.size());
    const auto count = static_cast<double>(gains.size());
    const double error = std::sqrt((gains - gains.mean()).square().sum() / (count - 1) / count);
    return gains.mean() > std::max(2 * error, 0.02 * before.mean());
}

/// losses(choice) trains briefly. It returns none for a choice that is not worth trying.
inline Tuned tune(Tuned usual, const TuningOptions& options,
                  const std::function<std::vector<double>(Tuned)>& losses) {
    Tuned best = usual;
    std::vector<double> lowest = losses(usual);
    const auto offer = [&](Tuned choice) {
        if (std::vector<double> own = losses(choice); clearly_lower(own, lowest)) {
            best = choice;
            lowest = std::move(own);
        }
    };
    for (const int step : {-1, -2, 1}) {
        if (options.order && usual.order + step >= 1) {
            offer({usual.order + step, usual.labels});
        }
    }
    if (options.labels) {
        offer({best.order, false});
    }
    return best;
}

/// The loss of each validation vertex, after a training whose cost does not grow with the labels.
template <VertexModel M>
std::vector<double> scouted_losses(M& model, const VertexTask<typename M::Scalar>& all,
                                   FitOptions brief) {
    using Scalar = typename M::Scalar;
    constexpr std::size_t most_examples = 4000;
    constexpr Index most_epochs = 60;
    brief.epochs = std::min(brief.epochs, most_epochs);
    brief.metric.clear();
    const VertexTask<Scalar> examples = all.prepared_for(model).sampled(most_examples, brief.seed);
    TrainingState<Scalar> state;
    train_on(model, examples, brief, state);
    const std::span<const Vertex> rows = examples.split().validation;
    const Matrix<Scalar> outputs = examples.outputs(model, rows, examples.team()).logits;
    const auto loss = examples.loss();
    Matrix<Scalar> gradient(1, outputs.cols());
    std::vector<double> losses(rows.size());
    for (Index n = 0; n < outputs.rows(); ++n) {
        losses[n] =
            loss(outputs.middleRows(n, 1),
                 examples.objective().targets(examples.labels(), rows.subspan(n, 1)), gradient);
    }
    return losses;
}

}  // namespace hgnn::detail
