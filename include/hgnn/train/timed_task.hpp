// Examples with times, as `fit` trains on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/models/timed_model.hpp"
#include "hgnn/train/fit.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/mini_batches.hpp"
#include "hgnn/train/objective.hpp"
#include "hgnn/train/past_rule.hpp"

namespace hgnn {

/// The model's output for the examples with these numbers. An example's row has the same bits
/// whichever others are asked for.
template <TimedModel M>
Inference<typename M::Scalar> infer(const M& model, const TimedInputs<typename M::Scalar>& inputs,
                                    std::span<const Vertex> chosen) {
    constexpr std::size_t at_once = 512;
    Inference<typename M::Scalar> result;
    result.logits.resize(std::ssize(chosen), model.shape().outputs);
    typename M::State state;
    for (std::size_t first = 0; first < chosen.size(); first += at_once) {
        const auto part = chosen.subspan(first, std::min(at_once, chosen.size() - first));
        detail::infer_rows(model, model.batch(inputs, part, Purpose::inference),
                           static_cast<Index>(first), state, result);
    }
    return result;
}

struct TimedTaskOptions {
    Index batch_size = 0;  ///< the most examples in a step; 0 is 256, or fewer on small data
    bool balance_classes = false;  ///< weigh classes by their rarity among the training examples
    std::optional<double> threshold{};  ///< see Objective
};

/// Refers to the history and the timeline, which must outlive it.
template <Real Scalar>
class TimedTask {
public:
    using Module = TimedModule<Scalar>;

    TimedTask(const History<Scalar>& history, const Timeline& timeline,
              const TimedTaskOptions& options = {})
        : history_(&history), timeline_(&timeline), options_(options) {
        detail::require(!timeline.split.train.empty(),
                        "the split leaves no training example of the ", timeline.examples.size());
        detail::require(options.batch_size >= 0, "the batch size must not be negative, got ",
                        options.batch_size);
        detail::require(!options.balance_classes || !labels().numeric(),
                        "`balance_classes` does not apply to numbers");
        *objective_ = Objective::fit(labels(), split().train, options.threshold);
    }

    [[nodiscard]] const Split& split() const { return timeline_->split; }
    [[nodiscard]] const Labels& labels() const { return timeline_->labels; }
    [[nodiscard]] const Objective& objective() const { return *objective_; }
    [[nodiscard]] TimedInputs<Scalar> inputs() const {
        return {history_, timeline_->examples, summaries_.get()};
    }

    /// The same task with the summaries that `model` reads, unless it has them already, or they are
    /// `known`.
    [[nodiscard]] TimedTask prepared_for(
        const ModelRef<Module>& model,
        const std::shared_ptr<const Matrix<Scalar>>& known = nullptr) const {
        TimedTask task = *this;
        if (model->traits.summarises) {
            const std::vector<std::string> paths = model->shape().paths.names();
            if (!summaries_ || std::ranges::mismatch(paths, summarised_).in1 != paths.end() ||
                model->name != summarised_by_) {
                task.summarised_by_ = model->name;
                task.summaries_ = known ? known
                                        : std::make_shared<const Matrix<Scalar>>(
                                              model->summarise(*history_, timeline_->examples));
                task.summarised_ = paths;
            }
        }
        return task;
    }

    /// The same task with another split of the same examples.
    [[nodiscard]] TimedTask split_as(const Timeline& timeline) const {
        TimedTask task = *this;
        task.timeline_ = &timeline;
        return task;
    }

    /// Calibrates the model, for which the task must be prepared, and starts its batches.
    [[nodiscard]] auto batches(Module& model, std::uint64_t seed) const {
        if (model.traits.calibrates) {
            model.calibrate(model.batch(inputs(), split().train, Purpose::inference));
        }
        // Few examples get smaller batches, so that an epoch has enough steps to be judged by.
        const Index usual = std::clamp<Index>(std::ssize(split().train) / 32, 16, 256);
        return MiniBatches(
            split(), {options_.batch_size > 0 ? options_.batch_size : usual, derive_seed(seed, -1)},
            [this, &model](std::span<const Vertex> chosen, Purpose purpose,
                           std::uint64_t /*draw*/) {
                return std::pair(model.batch(inputs(), chosen, purpose),
                                 objective_->targets(labels(), chosen));
            });
    }

    /// `fit` calls it after training. It changes objective(), also that of the task that this was
    /// prepared from.
    void learn_spread(const Module& model) const {
        objective_->learn_spread(labels(), split(), [&](std::span<const Vertex> rows) {
            return infer(model, inputs(), rows).logits;
        });
    }

    [[nodiscard]] auto loss() const {
        return objective_->loss<Scalar>(
            options_.balance_classes
                ? balanced_class_weights(labels().targets(split().train), labels().multi_label())
                : std::vector<double>());
    }

    [[nodiscard]] Scores scores(const ModelRef<Module>& model,
                                std::span<const Vertex> chosen) const {
        Scores own = objective_->scores<Scalar>(
            labels(), chosen, infer(*model, prepared_for(model).inputs(), chosen).logits);
        detail::set_rule_as_baseline(*objective_, *timeline_, labels(), chosen, own);
        return own;
    }

private:
    const History<Scalar>* history_;
    const Timeline* timeline_;
    TimedTaskOptions options_;
    std::shared_ptr<Objective> objective_ =
        std::make_shared<Objective>();  // copies share what `fit` adds
    std::shared_ptr<const Matrix<Scalar>> summaries_;
    std::vector<std::string> summarised_;  // the paths that those are of
    std::string summarised_by_;
};

}  // namespace hgnn
