// Adam (Kingma and Ba, ICLR 2015), with two kinds of decay. `weight_decay` is an L2 term in the
// gradient, as in torch.optim.Adam, so it wins over any weight whose gradients are small.
// `decoupled_decay` is AdamW's (Loshchilov and Hutter, ICLR 2019), which treats all weights alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/simd.hpp"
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
    using P = detail::Pack<Scalar>;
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
    const auto all = [](double value) { return P::all(static_cast<Scalar>(value)); };
    const P rate = all(options.learning_rate / (1 - std::pow(options.beta1, step)));
    const P correction = all(1 / std::sqrt(1 - std::pow(options.beta2, step)));
    const P kept = all(std::max(1 - options.learning_rate * options.decoupled_decay, 0.0));

    // Weight decay drives an unused weight towards zero for ever, and arithmetic on subnormal
    // numbers is dozens of times slower.
    const P tiny =
        P::all(std::numeric_limits<Scalar>::min() / std::numeric_limits<Scalar>::epsilon());
    const auto flushed = [zero = P::all(0)](P x, P least) {
        return if_positive(least - max(x, zero - x), zero, x);
    };

    // A piece of a parameter stays in the cache through all the passes below.
    constexpr Index piece = 4096;
    std::vector<std::pair<std::size_t, Index>> pieces;
    for (std::size_t n = 0; n < parameters.size(); ++n) {
        for (Index at = 0; parameters[n]->learned && at < parameters[n]->value.size();
             at += piece) {
            pieces.emplace_back(n, at);
        }
    }
    detail::parallel_tasks(std::ssize(pieces), [&](Index task, int /*worker*/) {
        const auto [n, at] = pieces[task];
        const Index size = std::min(piece, parameters[n]->value.size() - at);
        Scalar* value = parameters[n]->value.data() + at;
        Scalar* gradient = parameters[n]->gradient.data() + at;
        Scalar* first = state.first_moments[n].data() + at;
        Scalar* second = state.second_moments[n].data() + at;
        const auto average = [&](double beta, P old, P fresh) {
            return flushed(all(beta) * old + all(1 - beta) * fresh, tiny);
        };
        detail::add_scaled(size, gradient, static_cast<Scalar>(options.weight_decay), value);
        detail::map_packs(
            size, first, [&](P m, P g) { return average(options.beta1, m, g); }, first, gradient);
        detail::map_packs(
            size, second, [&](P v, P g) { return average(options.beta2, v, g * g); }, second,
            gradient);
        detail::map_packs(
            size, value,
            [&](P x, P m, P v) {
                return flushed(kept * x - rate * m / (sqrt(v) * correction + all(options.epsilon)),
                               sqrt(tiny));
            },
            value, first, second);
        std::fill_n(gradient, size, Scalar{0});
    });
}

}  // namespace hgnn
