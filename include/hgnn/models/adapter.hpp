// Implements Module for a model of any type.
#pragma once

#include <concepts>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "hgnn/models/module.hpp"

namespace hgnn::detail {

/// Those that any task reads.
template <Model M>
ModelTraits common_traits() {
    ModelTraits traits{.training = usual_training_of<M>(),
                       .calibrates = hooks::Calibrates<M>,
                       .keeps_statistics = hooks::AfterStep<M>};
    if constexpr (requires { M::usual_batch_size; }) {
        traits.batch_size = M::usual_batch_size;
    }
    return traits;
}

/// Fills in what the kinds of all tasks have.
template <class Interface, SavedModel<typename Interface::Shape> M>
void describe_kind(KindFor<Interface>& kind) {
    using Options = typename M::Options;
    if constexpr (!std::is_member_pointer_v<decltype(&M::name)>) {
        kind.name = M::name;
    }
    kind.traits = Interface::template Adapter<M>::own_traits();
    kind.options = Options();
    kind.options.model = kind.name;
    kind.make = [](const typename Interface::Shape& shape,
                   const ModelOptions& options) -> std::shared_ptr<Interface> {
        return std::make_shared<typename Interface::template Adapter<M>>(
            std::make_shared<M>(shape, options.get<Options>()));
    };
    if constexpr (requires { M::usual_options(Options()); }) {
        kind.improve = [](ModelOptions& options) {
            options.get<Options>() = M::usual_options(options.get<Options>());
        };
        kind.planned_batch_size = M::planned_batch_size;
    }
}

/// Runs are in float. A model in double takes part through copies of its parameters: it follows
/// them before it is read, and they follow it after it has changed.
template <class Interface, Model M>
class Adapter : public Interface {
public:
    using Scalar = typename Interface::Scalar;
    using Batch = typename Interface::Batch;
    using State = typename Interface::State;

    Adapter(std::shared_ptr<M> own, const ModelTraits& own_traits) : model_(std::move(own)) {
        this->traits = own_traits;
        if constexpr (requires { std::string_view(model_->name); }) {
            this->name = model_->name;
        }
        if constexpr (requires { model_->keeps_statistics(); }) {
            this->traits.keeps_statistics = model_->keeps_statistics();
        }
        if constexpr (converts) {
            for (const auto* parameter : parameters(*model_)) {
                copies_
                    .emplace_back(parameter->name, parameter->value.rows(), parameter->value.cols())
                    .learned = parameter->learned;
            }
            follow_model();
        }
    }

    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass,
                                   State& state) const override {
        const auto outputs = [&]() -> decltype(auto) {
            return model().forward(own(batch), pass, state.own.template state<typename M::State>());
        };
        using Result = decltype(outputs());
        if constexpr (!converts && (std::same_as<Result, ConstMatrixRef<Scalar>> ||
                                    std::same_as<Result, Eigen::Map<const Matrix<Scalar>>>)) {
            return outputs();
        } else {
            return state.outputs = outputs().template cast<Scalar>();
        }
    }

    void backward(const Batch& batch, State& state,
                  const ConstMatrixRef<Scalar>& gradient) override {
        change([&](M& changed) {
            changed.backward(own(batch), own(state), gradient.template cast<Own>());
        });
    }

    void calibrate([[maybe_unused]] const Batch& batch) override {
        if constexpr (hooks::Calibrates<M>) {
            change([&](M& changed) { changed.calibrate(own(batch)); });
        }
    }

    double penalise([[maybe_unused]] const Batch& batch) override {
        double penalty = 0;
        if constexpr (hooks::Penalises<M>) {
            change([&](M& changed) { penalty = changed.penalise(own(batch)); });
        }
        return penalty;
    }

    void after_step([[maybe_unused]] State& state) override {
        if constexpr (hooks::AfterStep<M>) {
            change([&](M& changed) { changed.after_step(own(state)); });
        }
    }

    [[nodiscard]] Matrix<Scalar> embeddings([[maybe_unused]] const State& state) const override {
        if constexpr (hooks::Embeds<M>) {
            return model().embeddings(own(state)).template cast<Scalar>();
        }
        return {};
    }

    [[nodiscard]] double threshold() const override {
        if constexpr (hooks::Threshold<M>) {
            return model().threshold();
        }
        return 0.5;
    }

    [[nodiscard]] std::vector<std::pair<std::string, double>> channel_weights() const override {
        return named_weights(model());
    }

    [[nodiscard]] ModelOptions options() const override {
        if constexpr (requires { ModelOptions(model_->options()); }) {
            return model_->options();
        }
        return {};
    }

    [[nodiscard]] std::vector<Parameter<Scalar>*> weights() const override {
        if constexpr (converts) {
            std::vector<Parameter<Scalar>*> all(copies_.size());
            std::iota(all.begin(), all.end(), copies_.data());
            return all;
        } else {
            return parameters(*model_);
        }
    }

protected:
    using Own = typename M::Scalar;
    static constexpr bool converts = !std::same_as<Own, Scalar>;

    static typename M::Batch& own(const Batch& batch) {
        return batch.template as<typename M::Batch>();
    }
    static typename M::State& own(const State& state) {
        return state.own.template as<typename M::State>();
    }

    /// It writes only what has changed, so threads may call it while nothing does.
    [[nodiscard]] const M& model() const {
        if constexpr (converts) {
            for (auto copy = copies_.begin(); Parameter<Own> * parameter : parameters(*model_)) {
                if (parameter->value.template cast<Scalar>() != copy->value) {
                    parameter->value = copy->value.template cast<Own>();
                }
                ++copy;
            }
        }
        return *model_;
    }

    void change(const std::invocable<M&> auto& how) {
        static_cast<void>(model());
        how(*model_);
        follow_model();
    }

private:
    void follow_model() {
        if constexpr (converts) {
            for (auto copy = copies_.begin(); Parameter<Own> * parameter : parameters(*model_)) {
                copy->value = parameter->value.template cast<Scalar>();
                (copy++)->gradient += parameter->gradient.template cast<Scalar>();
                parameter->gradient.setZero();
            }
        }
    }

    [[nodiscard]] const void* model_if(const std::type_info& type) const override {
        return type == typeid(M) ? &model() : nullptr;
    }

    std::shared_ptr<M> model_;
    mutable std::vector<Parameter<Scalar>> copies_;
};

}  // namespace hgnn::detail
