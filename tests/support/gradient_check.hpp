// Central differences, against which every backward pass is checked.
#pragma once

#include <algorithm>
#include <functional>

#include "hgnn/train/gradient_check.hpp"
#include "support/examples.hpp"

namespace testing {

inline constexpr double gradient_tolerance = 1e-6;

using hgnn::central_difference_error;

/// central_difference_error over the learned parameters of a layer or model, whose backward has
/// run.
template <hgnn::HasParameters Owner>
double parameter_gradient_error(Owner& owner, const std::function<double()>& loss) {
    double worst = 0;
    for (auto* parameter : hgnn::parameters(owner)) {
        if (parameter->learned) {
            worst = std::max(worst,
                             central_difference_error(parameter->value, parameter->gradient, loss));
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

}  // namespace testing
