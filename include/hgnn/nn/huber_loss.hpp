// The loss for predicting numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn {

/// The mean of e^2 / (2 delta) for errors e within delta, and of |e| - delta / 2 beyond (Huber,
/// 1964). No one target can pull harder than the others.
template <Real Scalar>
class HuberLoss {
public:
    explicit HuberLoss(double delta = 1) : delta_(delta) {
        detail::require(delta > 0, "Huber's delta must be positive, got ", delta);
    }

    /// `outputs` has one column.
    double operator()(const ConstMatrixRef<Scalar>& outputs, const std::vector<double>& targets,
                      MatrixRef<Scalar> gradient) const {
        detail::require_shape(outputs, std::ssize(targets), 1, "the matrix of outputs");
        detail::require_shape(gradient, std::ssize(targets), 1, "the gradient of the outputs");
        detail::require(!targets.empty(), "a loss needs at least one row");
        const auto rows = static_cast<double>(targets.size());
        double loss = 0;
        for (Index i = 0; i < outputs.rows(); ++i) {
            const double error = outputs(i, 0) - targets[i];
            const double slope = std::clamp(error / delta_, -1.0, 1.0);
            loss += slope * (error - slope * delta_ / 2) / rows;
            gradient(i, 0) = static_cast<Scalar>(slope / rows);
        }
        return loss;
    }

private:
    double delta_;
};

}  // namespace hgnn
