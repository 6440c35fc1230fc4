// A running mean of a network's weights. Those of one step are noisy, and a small validation set
// would pick the epoch by that noise.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "hgnn/nn/parameter.hpp"

namespace hgnn::detail {

/// Moves `mean` towards `learning`, and counts that in `steps`, which is 1 x 1. Early steps are
/// soon forgotten.
template <HasParameters Network>
void follow_weights(const Network& learning, Network& mean,
                    Parameter<typename Network::Scalar>& steps) {
    using Scalar = typename Network::Scalar;
    constexpr Scalar soonest = 4;
    constexpr Scalar latest = 1000;
    Scalar& count = steps.value(0, 0);
    count = std::min(count + 1, latest);
    const Scalar rate = soonest / (count + soonest - 1);
    const Scalar tiny = std::sqrt(std::numeric_limits<Scalar>::min());  // see adam_step
    const auto fresh = parameters(learning);
    for (std::size_t n = 0; Parameter<Scalar> * own : parameters(mean)) {
        own->value += rate * (fresh[n++]->value - own->value);
        own->value = (own->value.array().abs() < tiny).select(Scalar{0}, own->value);
    }
}

}  // namespace hgnn::detail
