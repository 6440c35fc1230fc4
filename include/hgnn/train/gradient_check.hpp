// Checks a hand-written backward pass against central differences.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <string>

#include "hgnn/models/model.hpp"
#include "hgnn/train/gradient_error.hpp"

namespace hgnn {

/// The largest gap between `gradient` and (loss(x + h) - loss(x - h)) / 2h, where x is each element
/// of `values` in turn. It is infinite if either is not finite.
inline double central_difference_error(Matrix<double>& values, const Matrix<double>& gradient,
                                       const std::function<double()>& loss) {
    constexpr double step = 1e-6;
    detail::require_shape(gradient, values.rows(), values.cols(), "the gradient");
    double worst = 0;
    for (Index at = 0; at < values.size(); ++at) {
        const double original = values.data()[at];
        values.data()[at] = original + step;
        const double above = loss();
        values.data()[at] = original - step;
        const double below = loss();
        values.data()[at] = original;
        const double gap = std::abs((above - below) / (2 * step) - gradient.data()[at]);
        worst = std::isfinite(gap) ? std::max(worst, gap) : std::numeric_limits<double>::infinity();
    }
    return worst;
}

/// Checks a copy of the model on one batch that was made for training, with dropout on. The copy
/// gets random parameters, since zeros hide mistakes. Each number of each parameter costs two
/// forward passes, so keep the model and the batch small.
template <Model M>
    requires std::same_as<typename M::Scalar, double>
GradientCheck check_gradient(M model, const typename M::Batch& batch) {
    Random random(5);
    const auto fill = [&](Matrix<double>& matrix, double bound) {
        std::generate_n(matrix.data(), matrix.size(),
                        [&] { return bound * (2 * random.uniform() - 1); });
    };
    for (Parameter<double>* parameter : parameters(model)) {
        parameter->gradient.setZero();
        if (parameter->learned) {
            fill(parameter->value, 0.5);
        }
    }
    // The loss is a random weighted sum of the outputs, so its gradient is those weights.
    const Pass pass{.training = true, .seed = 9};
    typename M::State state;
    Matrix<double> weights = model.forward(batch, pass, state);
    fill(weights, 1);
    model.backward(batch, state, weights);
    const auto loss = [&] { return model.forward(batch, pass, state).cwiseProduct(weights).sum(); };
    GradientCheck worst;
    for (Parameter<double>* parameter : parameters(model)) {
        if (parameter->learned) {
            const double error =
                central_difference_error(parameter->value, parameter->gradient, loss);
            worst = error > worst.error ? GradientCheck{error, parameter->name} : worst;
        }
    }
    return worst;
}

}  // namespace hgnn
