// What training and serving ask of a model whose examples have times.
#pragma once

#include <concepts>
#include <span>

#include "hgnn/graph/history_shape.hpp"
#include "hgnn/models/hooks.hpp"

namespace hgnn {

/// Some examples, and what a model may read for them. It refers to all three.
template <Real Scalar>
struct TimedInputs {
    const History<Scalar>* history = nullptr;
    std::span<const Example> examples{};
    const Matrix<Scalar>* summaries = nullptr;  ///< from the model's summarise(), if it has that
};

/// batch(inputs, chosen, purpose) makes a batch of the examples with those numbers. It must read
/// the history only by History::before, as of each example's time.
template <class M>
concept TimedModel =
    Model<M> && requires(const M& model, const TimedInputs<typename M::Scalar>& inputs) {
        {
            model.batch(inputs, std::span<const Vertex>(), Purpose::inference)
        } -> std::same_as<typename M::Batch>;
        { model.shape() } -> std::same_as<const HistoryShape&>;
    };

/// A timed model that a run can train, save, load and serve.
template <class M>
concept SavedTimedModel = TimedModel<M> && SavedModel<M, HistoryShape>;

namespace hooks {

/// summarise(history, examples) gives a row for each example, once, for its batches to read. A
/// model that is made for a lower order of the same shape can read them too. usual_summaries() is
/// their mean in training, and its options have `dropout`, on which validation then decides.
template <class M>
concept Summarises = requires(const M& model, const History<typename M::Scalar>& history) {
    {
        model.summarise(history, std::span<const Example>())
    } -> std::same_as<Matrix<typename M::Scalar>>;
    { model.usual_summaries() } -> std::same_as<const Matrix<typename M::Scalar>&>;
    model.options().dropout;
};

}  // namespace hooks
}  // namespace hgnn
