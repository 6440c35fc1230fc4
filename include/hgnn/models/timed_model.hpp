// What training and serving ask of a model whose examples have times.
#pragma once

#include <concepts>
#include <memory>
#include <span>

#include "hgnn/models/adapter.hpp"
#include "hgnn/time/history_shape.hpp"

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

namespace detail {

template <TimedModel M>
class TimedAdapter;

}  // namespace detail

/// A TimedModel whose type is erased.
template <Real Scalar>
class TimedModule : public Module<Scalar> {
public:
    using Shape = HistoryShape;
    template <TimedModel M>
    using Adapter = detail::TimedAdapter<M>;

    [[nodiscard]] virtual detail::Opaque batch(const TimedInputs<Scalar>& inputs,
                                               std::span<const Vertex> chosen,
                                               Purpose purpose) const = 0;
    [[nodiscard]] virtual const HistoryShape& shape() const = 0;
    /// These two are empty unless its traits say that it summarises.
    [[nodiscard]] virtual Matrix<Scalar> summarise(const History<Scalar>& history,
                                                   std::span<const Example> examples) const = 0;
    [[nodiscard]] virtual Matrix<Scalar> usual_summaries() const = 0;
};

using TimedKind = KindFor<TimedModule<float>>;

template <SavedTimedModel M>
std::shared_ptr<TimedKind> timed_kind() {
    auto kind = std::make_shared<TimedKind>();
    detail::describe_kind<TimedModule<float>, M>(*kind);
    return kind;
}

namespace detail {

template <TimedModel M>
class TimedAdapter final : public Adapter<TimedModule<typename M::Scalar>, M> {
    using Scalar = typename M::Scalar;

public:
    explicit TimedAdapter(std::shared_ptr<M> own)
        : detail::Adapter<TimedModule<Scalar>, M>(std::move(own), own_traits()) {}

    static ModelTraits own_traits() {
        ModelTraits own = common_traits<M>();
        own.summarises = hooks::Summarises<M>;
        return own;
    }

    [[nodiscard]] Opaque batch(const TimedInputs<Scalar>& inputs, std::span<const Vertex> chosen,
                               Purpose purpose) const override {
        return Opaque::of(this->model().batch(inputs, chosen, purpose));
    }

    [[nodiscard]] const HistoryShape& shape() const override { return this->model().shape(); }

    [[nodiscard]] Matrix<Scalar> summarise(
        [[maybe_unused]] const History<Scalar>& history,
        [[maybe_unused]] std::span<const Example> examples) const override {
        if constexpr (hooks::Summarises<M>) {
            return this->model().summarise(history, examples);
        }
        return {};
    }

    [[nodiscard]] Matrix<Scalar> usual_summaries() const override {
        if constexpr (hooks::Summarises<M>) {
            return this->model().usual_summaries();
        }
        return {};
    }
};

}  // namespace detail

}  // namespace hgnn
