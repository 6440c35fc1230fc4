// `fit` from start to test scores, for the examples of any task.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>

#include "hgnn/graph/labels.hpp"
#include "hgnn/models/module.hpp"
#include "hgnn/train/fit_result.hpp"

namespace hgnn {

template <Real Scalar>
class VertexTask;
template <Real Scalar>
class GraphTask;

/// Numbered examples that a model of type M can be trained and scored on. batches(model, seed)
/// starts a training, and gives the training and validation examples of split(); MiniBatches makes
/// one. loss() takes its targets. scores(model, chosen) alone may read the test examples' labels.
template <class E, class M>
concept ExamplesFor =
    Model<M> && requires(const E& examples, M& model, std::span<const Vertex> chosen) {
        { examples.split() } -> std::same_as<const Split&>;
        { examples.batches(model, std::uint64_t()) } -> BatchSource<M>;
        examples.loss();
        { examples.scores(model, chosen) } -> TaskScores;
    };

namespace hooks {

/// For examples: prepared_for(model) does slow work once, and returns the examples to use.
template <class E, class M>
concept Prepares = requires(E& examples, const M& model) {
    requires ExamplesFor<std::remove_cvref_t<decltype(examples.prepared_for(model))>, M>;
};

}  // namespace hooks

namespace detail {

template <Model M, class E>
    requires ExamplesFor<E, M> || hooks::Prepares<E, M>
decltype(auto) prepared(E& examples, [[maybe_unused]] const M& model) {
    if constexpr (hooks::Prepares<E, M>) {
        return examples.prepared_for(model);
    } else {
        return examples;
    }
}

/// The built-in tasks are compiled once, for their `Module`, which then stands for the model.
template <class E, class M>
struct TrainedAs {
    using Type = std::remove_const_t<M>;
    using Ref = M*;
};

template <class E, class M>
    requires requires { typename E::Module; }
struct TrainedAs<E, M> {
    using Type = typename E::Module;
    using Ref = ModelRef<Type>;
};

template <class E, class M>
typename TrainedAs<E, M>::Ref trained_as(M& model) {
    if constexpr (requires { typename E::Module; }) {
        return model;
    } else {
        return &model;
    }
}

template <class E, class M>
concept Fits = ExamplesFor<E, typename TrainedAs<E, M>::Type> ||
               hooks::Prepares<const E, typename TrainedAs<E, M>::Type>;

/// What a task in braces stands for.
template <Model M>
using UsualExamples = std::conditional_t<VertexModel<M>, VertexTask<typename M::Scalar>,
                                         GraphTask<typename M::Scalar>>;

/// `fit` without the scores, on examples that are prepared for the model.
template <Model M, ExamplesFor<M> E>
void train_on(M& model, const E& examples, const FitOptions& options,
              TrainingState<typename M::Scalar>& state) {
    std::function<Figure()> metric;
    if (!options.metric.empty()) {
        require(!examples.split().validation.empty(), "`metric` needs validation examples");
        metric = [&] {
            return leading_figure(examples.scores(model, examples.split().validation).figures(),
                                  options.metric);
        };
    }
    auto batches = examples.batches(model, options.seed);
    fit(model, batches, examples.loss(), options, state, metric);
}

}  // namespace detail

/// The model's scores on some labelled examples.
template <Model M, detail::Fits<M> E = detail::UsualExamples<M>>
auto evaluate(const M& model, const E& examples, std::span<const Vertex> chosen) {
    return examples.scores(*detail::trained_as<E>(model), chosen);
}

/// Trains from where `state` left off, restores the best epoch, and only then scores the test set.
/// Returns a TaskResult, which for a classification is a FitResult.
template <Model M, detail::Fits<M> E = detail::UsualExamples<M>>
auto fit(M& model, const E& examples, const FitOptions& options,
         TrainingState<typename M::Scalar>& state) {
    const auto own = detail::trained_as<E>(model);
    const auto& prepared = detail::prepared(examples, *own);
    detail::train_on(*own, prepared, options, state);
    if constexpr (requires { prepared.learn_spread(*own); }) {
        prepared.learn_spread(*own);
    }
    const Split& split = prepared.split();
    return TaskResult<decltype(prepared.scores(*own, split.test))>{
        state.history, state.best_epoch, prepared.scores(*own, split.validation),
        prepared.scores(*own, split.test)};
}

/// Trains from the start.
template <Model M, detail::Fits<M> E = detail::UsualExamples<M>>
auto fit(M& model, const E& examples, const FitOptions& options = {}) {
    TrainingState<typename M::Scalar> state;
    return fit(model, examples, options, state);
}

}  // namespace hgnn
