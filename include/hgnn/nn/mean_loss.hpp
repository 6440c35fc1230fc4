// The loss whose minimum is at the mean of a number.
#pragma once

#include <algorithm>
#include <cmath>

namespace hgnn::detail {

/// Of one output, and its slope.
struct PointLoss {
    double value = 0;
    double slope = 0;
};

inline PointLoss squared_error(double output, double target) {
    return {(output - target) * (output - target) / 2, output - target};
}

/// Half of Tweedie's deviance, for an amount that is not negative and an output that is the
/// logarithm of its mean. The variance is taken to grow with the mean to the power p, so that large
/// amounts count for more, but do not rule.
inline PointLoss tweedie_deviance(double output, double target) {
    constexpr double p = 1.1;
    constexpr double widest = 25;
    const double log_mean = std::clamp(output, -widest, widest);
    const double low = target * std::exp((1 - p) * log_mean);
    const double high = std::exp((2 - p) * log_mean);
    return {low / (p - 1) + high / (2 - p) - std::pow(target, 2 - p) / ((p - 1) * (2 - p)),
            high - low};
}

}  // namespace hgnn::detail
