// Training on mini-batches of separate instances, such as programs, for models that read one.
//
// Each instance of a batch is one task: its activations fit a core's cache, and no thread waits
// inside a layer. Backward runs on a copy of the model per instance, and the gradients are added in
// the batch's order, so the bits do not depend on the threads.
#pragma once

#include <concepts>
#include <numeric>
#include <span>
#include <vector>

#include "hgnn/train/loop.hpp"
#include "hgnn/train/mini_batches.hpp"

namespace hgnn {

/// A model whose Batch is one instance, and knows how many rows of output it gives.
template <class M>
concept InstanceModel = Model<M> && std::copyable<M> && requires(const typename M::Batch& input) {
    { input.outputs() } -> std::convertible_to<Index>;
};

struct InstanceFitOptions {
    Index batch_size = 10;
    Index validation = 0;  ///< this many instances, the last ones, only choose the epoch
    FitOptions fit{.epochs = 30, .learning_rate = 0.001, .weight_decay = 0};
};

namespace detail {

/// The model that the training loop sees: its batch is a list of instances' numbers.
template <InstanceModel M>
class InstanceBatches {
public:
    using Scalar = typename M::Scalar;
    using Batch = std::span<const Index>;
    using Targets = Batch;

    struct State {
        std::vector<typename M::State> states;
        std::vector<M> copies;
        Buffer<Scalar> outputs;
    };

    InstanceBatches(M& model, std::span<const typename M::Batch> inputs,
                    const InstanceFitOptions& options)
        : model_(model), inputs_(inputs), options_(options), order_(inputs.size()) {
        require_width(options.batch_size, "the batch size");
        require(options.validation >= 0 && options.validation < std::ssize(inputs),
                "there is nothing to train on: of ", inputs.size(), " instances, ",
                options.validation, " are for validation");
    }

    /// Calls body(n, first row of output, rows) for the n-th instances of a batch, in parallel.
    void for_each(Batch batch, const auto& body) const {
        parallel_tasks(std::ssize(batch), [&](Index n, int /*worker*/) {
            body(n, outputs(batch.first(n)), inputs_[batch[n]].outputs());
        });
    }

    ConstMatrixRef<Scalar> forward(Batch batch, const Pass& pass, State& state) const {
        state.states.resize(std::max(state.states.size(), batch.size()));
        auto all = state.outputs.resize(outputs(batch), 1);
        for_each(batch, [&](Index n, Index first, Index rows) {
            const auto own = model_.forward(inputs_[batch[n]], pass.part(n), state.states[n]);
            require_shape(own, rows, 1, "the output for an instance");
            all.middleRows(first, rows) = own;
        });
        return all;
    }

    void backward(Batch batch, State& state, const ConstMatrixRef<Scalar>& gradient) {
        state.copies.resize(batch.size(), model_);
        for_each(batch, [&](Index n, Index first, Index rows) {
            state.copies[n] = model_;  // whose gradients are 0 before each step
            state.copies[n].backward(inputs_[batch[n]], state.states[n],
                                     gradient.middleRows(first, rows));
        });
        const auto sums = parameters(model_);
        for (const M& copy : state.copies) {
            for (Index n = 0; const auto* parameter : parameters(copy)) {
                sums[n++]->gradient += parameter->gradient;
            }
        }
    }

    /// The model sees each instance of the step, in the batch's order.
    void after_step(State& state)
        requires hooks::AfterStep<M>
    {
        for (std::size_t n = 0; n < state.copies.size(); ++n) {
            model_.after_step(state.states[n]);
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        M::visit_parameters(self.model_, visit);
    }

    /// Falls in equal steps from 1 towards 0, which calms the noise of small batches.
    [[nodiscard]] double rate_factor(Index epoch) const {
        return 1 - static_cast<double>(epoch) / static_cast<double>(options_.fit.epochs);
    }

    void training(Index epoch, const auto& visit) {
        std::iota(order_.begin(), order_.end(), 0);
        std::span part = std::span(order_).first(order_.size() - options_.validation);
        Random(derive_seed(options_.fit.seed, 1, epoch)).shuffle(part);
        visit_all(part, visit);
    }
    void validation(const auto& visit) const {
        visit_all(std::span(order_).last(options_.validation), visit);
    }

private:
    [[nodiscard]] Index outputs(Batch batch) const {
        return std::accumulate(batch.begin(), batch.end(), Index{0},
                               [&](Index sum, Index n) { return sum + inputs_[n].outputs(); });
    }

    void visit_all(Batch chosen, const auto& visit) const {
        for_each_part(chosen, options_.batch_size, [&](Batch part) { visit(part, part); });
    }

    M& model_;
    std::span<const typename M::Batch> inputs_;
    InstanceFitOptions options_;
    std::vector<Index> order_;
};

}  // namespace detail

/// Lowers the mean of loss(output for inputs[n], targets[n], gradient), from where `state` left
/// off, at a learning rate that falls linearly over the epochs. Several threads call the loss at
/// once.
template <InstanceModel M, class Target, Loss<typename M::Scalar, Target> L>
void fit_instances(M& model, const std::vector<typename M::Batch>& inputs,
                   const std::vector<Target>& targets, const L& loss,
                   const InstanceFitOptions& options, TrainingState<typename M::Scalar>& state) {
    using Scalar = typename M::Scalar;
    detail::require(inputs.size() == targets.size(), "shape mismatch: ", targets.size(),
                    " targets for ", inputs.size(), " instances");
    detail::InstanceBatches<M> batches(model, inputs, options);
    const auto mean_loss = [&](const ConstMatrixRef<Scalar>& outputs, std::span<const Index> batch,
                               MatrixRef<Scalar> gradient) {
        std::vector<double> losses(batch.size());
        batches.for_each(batch, [&](Index n, Index first, Index rows) {
            losses[n] = loss(outputs.middleRows(first, rows), targets[batch[n]],
                             gradient.middleRows(first, rows));
        });
        gradient /= static_cast<Scalar>(batch.size());
        return std::accumulate(losses.begin(), losses.end(), 0.0) /
               static_cast<double>(batch.size());
    };
    fit(batches, batches, mean_loss, options.fit, state);
}

template <InstanceModel M, class Target, Loss<typename M::Scalar, Target> L>
std::vector<EpochRecord> fit_instances(M& model, const std::vector<typename M::Batch>& inputs,
                                       const std::vector<Target>& targets, const L& loss,
                                       const InstanceFitOptions& options = {}) {
    TrainingState<typename M::Scalar> state;
    fit_instances(model, inputs, targets, loss, options, state);
    return state.history;
}

}  // namespace hgnn
