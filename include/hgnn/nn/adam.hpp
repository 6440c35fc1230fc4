// Adam (Kingma and Ba, ICLR 2015), with two kinds of decay. `weight_decay` is an L2 term in the
// gradient, as in torch.optim.Adam, so it wins over any weight whose gradients are small.
// `decoupled_decay` is AdamW's (Loshchilov and Hutter, ICLR 2019), which treats all weights alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/kernels/run_kernel.hpp"
#include "hgnn/nn/parameter.hpp"

namespace hgnn {

struct AdamOptions {
    double learning_rate = 0.005;
    double weight_decay = 0;
    double beta1 = 0.9;
    double beta2 = 0.999;
    double epsilon = 1e-8;
    double decoupled_decay = 0;  ///< a step multiplies the weights by 1 - this * learning_rate
};

/// Everything that Adam remembers between steps. It starts empty.
template <Real Scalar>
struct AdamState {
    Index steps = 0;
    std::vector<Matrix<Scalar>> first_moments{};  ///< one per parameter
    std::vector<Matrix<Scalar>> second_moments{};
};

namespace detail {

inline void require_valid(const AdamOptions& options) {
    require(options.learning_rate > 0 && std::isfinite(options.learning_rate),
            "the learning rate must be positive, got ", options.learning_rate);
    require(options.weight_decay >= 0 && std::isfinite(options.weight_decay),
            "the weight decay must not be negative, got ", options.weight_decay);
    require(options.decoupled_decay >= 0 && std::isfinite(options.decoupled_decay),
            "`decoupled_decay` must not be negative, got ", options.decoupled_decay);
    require(options.beta1 >= 0 && options.beta1 < 1 && options.beta2 >= 0 && options.beta2 < 1 &&
                options.epsilon > 0,
            "Adam needs beta1 and beta2 in [0, 1) and a positive epsilon");
}

}  // namespace detail

/// Updates the parameters from their gradients, and sets the gradients to zero.
template <Real Scalar>
void adam_step(const std::vector<Parameter<Scalar>*>& parameters, const AdamOptions& options,
               AdamState<Scalar>& state) {
    detail::require_valid(options);
    for (auto* moments : {&state.first_moments, &state.second_moments}) {
        for (std::size_t n = moments->size(); state.steps == 0 && n < parameters.size(); ++n) {
            moments->push_back(
                Matrix<Scalar>::Zero(parameters[n]->value.rows(), parameters[n]->value.cols()));
        }
        detail::require(moments->size() == parameters.size(),
                        "Adam's state belongs to another model");
        for (std::size_t n = 0; n < parameters.size(); ++n) {
            const Matrix<Scalar>& value = parameters[n]->value;
            detail::require_shape((*moments)[n], value.rows(), value.cols(), "a moment of Adam");
            detail::require_shape(parameters[n]->gradient, value.rows(), value.cols(),
                                  "a gradient");
        }
    }
    const auto step = static_cast<double>(++state.steps);
    const double rate = options.learning_rate / (1 - std::pow(options.beta1, step));
    const double correction = 1 / std::sqrt(1 - std::pow(options.beta2, step));
    const double kept = std::max(1 - options.learning_rate * options.decoupled_decay, 0.0);

    constexpr Index piece = 4096;
    thread_local std::vector<std::pair<std::size_t, Index>> storage;
    auto& pieces = storage;  // this thread's, for all threads
    pieces.clear();
    for (std::size_t n = 0; n < parameters.size(); ++n) {
        for (Index at = 0; parameters[n]->learned && at < parameters[n]->value.size();
             at += piece) {
            pieces.emplace_back(n, at);
        }
    }
    detail::parallel_tasks(std::ssize(pieces), [&](Index task, int /*worker*/) {
        const auto [n, at] = pieces[task];
        const Index size = std::min(piece, parameters[n]->value.size() - at);
        detail::run_kernel(detail::AdamUpdate<Scalar>{
            size, parameters[n]->value.data() + at, parameters[n]->gradient.data() + at,
            state.first_moments[n].data() + at, state.second_moments[n].data() + at, rate,
            correction, kept, options.weight_decay, options.beta1, options.beta2, options.epsilon});
    });
}

}  // namespace hgnn
