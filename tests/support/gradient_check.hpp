// Central differences, against which every backward pass is checked.
#pragma once

#include <algorithm>
#include <functional>

#include "hgnn/models/model.hpp"
#include "support/examples.hpp"

namespace testing {

inline constexpr double gradient_tolerance = 1e-6;

/// The largest gap between `gradient` and the central difference of `loss`, over all of `values`.
inline double gradient_error(Matrix<double>& values, const Matrix<double>& gradient,
                             const std::function<double()>& loss) {
    constexpr double step = 1e-6;
    Matrix<double> numeric(values.rows(), values.cols());
    for (Index at = 0; at < values.size(); ++at) {
        const double original = values.data()[at];
        values.data()[at] = original + step;
        const double above = loss();
        values.data()[at] = original - step;
        const double below = loss();
        values.data()[at] = original;
        numeric.data()[at] = (above - below) / (2 * step);
    }
    return distance(numeric, gradient);
}

/// The same over the learned parameters of a layer or model, whose backward has run.
template <hgnn::HasParameters Owner>
double parameter_gradient_error(Owner& owner, const std::function<double()>& loss) {
    double worst = 0;
    for (auto* parameter : hgnn::parameters(owner)) {
        if (parameter->learned) {
            worst = std::max(worst, gradient_error(parameter->value, parameter->gradient, loss));
        }
    }
    return worst;
}

/// Moves biases off zero, where they would hide mistakes.
template <hgnn::HasParameters Owner>
void randomize(Owner& owner, hgnn::Random& random) {
    for (auto* parameter : hgnn::parameters(owner)) {
        if (parameter->learned) {
            parameter->value =
                0.5 * random_matrix(parameter->value.rows(), parameter->value.cols(), random);
        }
    }
}

/// A loss whose gradient with respect to `output` is `weights`.
inline double weighted_sum(const Matrix<double>& output, const Matrix<double>& weights) {
    return output.cwiseProduct(weights).sum();
}

/// Checks a whole model on one batch, with dropout on. `tamper` runs after backward.
template <hgnn::Model M>
double model_gradient_error(
    M& model, const typename M::Batch& batch, const std::function<void()>& tamper = [] {}) {
    hgnn::Random random(5);
    randomize(model, random);
    const hgnn::Pass pass{.training = true, .seed = 9};
    typename M::State state;
    const Matrix<double> logits = model.forward(batch, pass, state);
    const Matrix<double> weights = random_matrix(logits.rows(), logits.cols(), random);
    model.backward(batch, state, weights);
    tamper();
    return parameter_gradient_error(
        model, [&] { return weighted_sum(model.forward(batch, pass, state), weights); });
}

}  // namespace testing
