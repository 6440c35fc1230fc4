// The training loop, for every model: Adam, early stopping, and a state that can be saved.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/core/division.hpp"
#include "hgnn/core/progress.hpp"
#include "hgnn/models/hooks.hpp"
#include "hgnn/nn/adam.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/train/metrics.hpp"

namespace hgnn {

/// The defaults are the REGATHER paper's.
struct FitOptions {
    Index epochs = 200;
    Index patience = 100;  ///< stop after this many epochs without a lower validation loss
    double learning_rate = 0.005;
    double weight_decay = 0.001;
    std::uint64_t seed = 0;  ///< of the dropout masks
    /// Called after each epoch, when the model and its TrainingState are fit to be saved.
    ProgressCallback progress{};
    /// The key of the validation figure that chooses the epoch, such as "auc". Empty is the loss.
    std::string metric{};
    double decoupled_decay = 0;  ///< see AdamOptions
};

struct EpochRecord {
    double train_loss = 0;  ///< with dropout
    std::optional<double> validation_loss{};
    std::optional<double> validation_metric{};  ///< of FitOptions::metric

    bool operator==(const EpochRecord&) const = default;

    static void visit_fields(auto& self, const auto& visit) {
        visit("train_loss", self.train_loss);
        visit("validation_loss", self.validation_loss);
        visit("validation_metric", self.validation_metric, self.validation_metric.has_value());
    }
};

/// With the model's parameters, this is all that the loop remembers. Training that is taken up
/// from a copy of both ends with the same bits as training that was never stopped.
template <Real Scalar>
struct TrainingState {
    AdamState<Scalar> optimizer{};
    std::vector<EpochRecord> history{};
    Index best_epoch = 0;                       ///< counted from 1
    std::vector<Matrix<Scalar>> best_values{};  ///< of the parameters, after that epoch
};

/// training(epoch, visit) and validation(visit) call visit(batch, targets) for each batch. Targets
/// are whatever the loss takes. A source may have no validation batch. If it has
/// rate_factor(epoch), that multiplies the learning rate.
template <class S, class M>
concept BatchSource = requires(
    S& source, Index epoch, void (*visit)(const typename M::Batch&, const typename S::Targets&)) {
    source.training(epoch, visit);
    source.validation(visit);
};

/// The defaults, with what a model would have in their place.
inline FitOptions usual_fit_options(const UsualTraining& usual) {
    FitOptions options;
    options.epochs = usual.epochs.value_or(options.epochs);
    options.patience = usual.patience.value_or(options.patience);
    options.learning_rate = usual.learning_rate.value_or(options.learning_rate);
    options.weight_decay = usual.weight_decay.value_or(options.weight_decay);
    options.decoupled_decay = usual.decoupled_decay;
    return options;
}

/// The options that suit a model: the defaults, with its usual_training.
template <class M>
FitOptions usual_fit_options() {
    return usual_fit_options(detail::usual_training_of<M>());
}

namespace detail {

inline AdamOptions adam_options(const FitOptions& options) {
    return {.learning_rate = options.learning_rate,
            .weight_decay = options.weight_decay,
            .decoupled_decay = options.decoupled_decay};
}

inline void require_valid(const FitOptions& options) {
    require(options.epochs >= 1, "the number of epochs must be at least 1, got ", options.epochs);
    require(options.patience >= 1, "the patience must be at least 1, got ", options.patience);
    require_valid(adam_options(options));
}

/// The mean of the batches' losses, weighted by their rows.
class MeanLoss {
public:
    void add(double loss, Index rows, Index epoch) {
        require<NumericError>(std::isfinite(loss), "the loss is not finite in epoch ", epoch + 1,
                              "; lower the learning rate or scale the features down");
        sum_ += loss * static_cast<double>(rows);
        rows_ += static_cast<double>(rows);
    }
    [[nodiscard]] std::optional<double> value() const {
        return rows_ > 0 ? std::optional(sum_ / rows_) : std::nullopt;
    }

private:
    double sum_ = 0;
    double rows_ = 0;
};

inline bool improves(const EpochRecord& now, const EpochRecord& best, bool lower_is_better) {
    if (now.validation_metric && best.validation_metric &&
        now.validation_metric != best.validation_metric) {
        return (now.validation_metric < best.validation_metric) == lower_is_better;
    }
    return !now.validation_loss || now.validation_loss < best.validation_loss;
}

template <Real Scalar>
void keep_if_best(const std::vector<Parameter<Scalar>*>& weights, TrainingState<Scalar>& state,
                  bool lower_is_better) {
    if (state.best_epoch > 0 &&
        !improves(state.history.back(), state.history.at(state.best_epoch - 1), lower_is_better)) {
        return;
    }
    state.best_epoch = std::ssize(state.history);
    state.best_values.resize(weights.size());
    for (std::size_t n = 0; n < weights.size(); ++n) {
        state.best_values[n] = weights[n]->value;
    }
}

template <Real Scalar>
void restore_best(const std::vector<Parameter<Scalar>*>& weights,
                  const TrainingState<Scalar>& state) {
    require(state.best_values.size() == weights.size(),
            "the training state belongs to another model");
    for (std::size_t n = 0; n < weights.size(); ++n) {
        Matrix<Scalar>& value = weights[n]->value;
        require_shape(state.best_values[n], value.rows(), value.cols(), weights[n]->name);
        value = state.best_values[n];
    }
}

/// Where a team divides a batch, every member takes the loss of all of it, and goes back through
/// its own rows. So the members' gradients add up to those of one process.
template <class Targets>
const Division& division_of([[maybe_unused]] const Targets& targets) {
    if constexpr (requires { static_cast<const Division&>(targets.division); }) {
        return targets.division;
    } else {
        static const Division none;
        return none;
    }
}

template <Real Scalar>
void sum_gradients(const std::vector<Parameter<Scalar>*>& weights, const Division& division) {
    std::vector<Scalar> all;
    for (const Parameter<Scalar>* own : weights) {
        all.insert(all.end(), own->gradient.data(), own->gradient.data() + own->gradient.size());
    }
    division.sum(all);
    for (const Scalar* next = all.data(); Parameter<Scalar> * own : weights) {
        std::copy_n(next, own->gradient.size(), own->gradient.data());
        next += own->gradient.size();
    }
}

inline std::string describe(const EpochRecord& record) {
    const auto rounded = [](double loss) { return concat(std::fixed, std::setprecision(4), loss); };
    return concat("loss ", rounded(record.train_loss),
                  record.validation_loss ? ", validation " + rounded(*record.validation_loss) : "",
                  record.validation_metric ? ", metric " + rounded(*record.validation_metric) : "");
}

}  // namespace detail

/// Trains from where `state` left off, and leaves the model as it was after the epoch with the
/// lowest validation loss, or after the last epoch if there is no validation batch. metric(), if
/// given, scores the model as it is, and then chooses the epoch; the loss breaks its ties.
template <Model M, BatchSource<M> Source, Loss<typename M::Scalar, typename Source::Targets> L>
void fit(M& model, Source& source, const L& loss, const FitOptions& options,
         TrainingState<typename M::Scalar>& state, const std::function<Figure()>& metric = {}) {
    using Scalar = typename M::Scalar;
    using Targets = typename Source::Targets;
    detail::require_valid(options);
    detail::require(options.metric.empty() || metric, "`metric` needs examples that can be scored");
    const auto weights = parameters(model);
    for (Parameter<Scalar>* parameter : weights) {
        parameter->gradient.setZero();
    }
    typename M::State activations;
    Buffer<Scalar> gradient;

    for (Index epoch = std::ssize(state.history);
         epoch < options.epochs && epoch - state.best_epoch < options.patience; ++epoch) {
        const auto evaluate = [&](const typename M::Batch& batch, const Targets& targets,
                                  const Pass& pass, detail::MeanLoss& mean) {
            const auto own = model.forward(batch, pass, activations);
            const auto add = [&](const ConstMatrixRef<Scalar>& logits) {
                mean.add(loss(logits, targets, gradient.resize(logits.rows(), logits.cols())),
                         logits.rows(), epoch);
            };
            const detail::Division& division = detail::division_of(targets);
            if (division.alone()) {
                add(own);
            } else {
                add(division.joined<Scalar>(own));
                const Matrix<Scalar> part = division.own_rows<Scalar>(gradient.view());
                gradient.resize(part.rows(), part.cols()) = part;
            }
        };
        AdamOptions adam = detail::adam_options(options);
        if constexpr (requires { source.rate_factor(epoch); }) {
            adam.learning_rate *= source.rate_factor(epoch);
        }
        detail::MeanLoss train;
        source.training(epoch, [&](const typename M::Batch& batch, const Targets& targets) {
            evaluate(batch, targets, {true, derive_seed(options.seed, state.optimizer.steps)},
                     train);
            model.backward(batch, activations, gradient.view());
            if (!detail::division_of(targets).alone()) {
                detail::sum_gradients(weights, detail::division_of(targets));
            }
            if constexpr (hooks::Penalises<M>) {
                model.penalise(batch);
            }
            adam_step(weights, adam, state.optimizer);
            if constexpr (hooks::AfterStep<M>) {
                model.after_step(activations);
            }
        });
        detail::require(train.value().has_value(), "there is nothing to train on");
        detail::MeanLoss validation;
        source.validation([&](const typename M::Batch& batch, const Targets& targets) {
            evaluate(batch, targets, {}, validation);
        });
        const Figure figure = metric ? metric() : Figure();
        state.history.push_back({train.value().value_or(0), validation.value(), figure.value});
        detail::keep_if_best(weights, state, figure.lower_is_better);
        detail::report(options.progress, {"training", epoch + 1, options.epochs,
                                          detail::describe(state.history.back())});
    }
    detail::restore_best(weights, state);
}

}  // namespace hgnn
