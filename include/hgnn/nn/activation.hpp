// Elementwise non-linearities. Backward needs only the output, so they run in place.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/simd.hpp"

namespace hgnn {

enum class Activation : std::uint8_t { identity, relu, elu };

namespace detail {

template <Real Scalar>
void activate(Activation activation, Index size, Scalar* values) {
    using P = Pack<Scalar>;
    const P zero = P::all(0);
    if (activation == Activation::relu) {
        map_packs(size, values, [&](P y) { return max(y, zero); }, values);
    } else if (activation == Activation::elu) {
        const auto elu = [&](P y) { return if_positive(y, y, exp_up_to_zero(y) - P::all(1)); };
        map_packs(size, values, elu, values);
    }
}

/// The same for a whole matrix.
template <Real Scalar>
void activate(Activation activation, Buffer<Scalar>& values) {
    parallel_blocks(values.view().size(), elements_per_task, [&](Index first, Index count) {
        activate(activation, count, values.view().data() + first);
    });
}

/// The chance that a standard normal variable is below x. `density` is its density at x.
template <Real Scalar>
Pack<Scalar> normal_below(Pack<Scalar> x, [[maybe_unused]] Pack<Scalar> density) {
    using P = Pack<Scalar>;
    if constexpr (std::same_as<Scalar, double>) {
        return x.by_lane([](double lane) { return std::erfc(-lane / std::numbers::sqrt2) / 2; });
    } else {
        // Abramowitz and Stegun, 26.2.17, whose error of 8e-8 is that of a float.
        const P t = P::all(1) / multiply_add(P::all(0.2316419F), max(x, P::all(0) - x), P::all(1));
        P series = P::all(0);
        for (const float b :
             {1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F, 0.31938153F}) {
            series = (series + P::all(b)) * t;
        }
        return if_positive(x, P::all(1) - density * series, density * series);
    }
}

/// GELU in place: x times that chance. Its output does not tell its slope, so that is saved.
template <Real Scalar>
void gelu(Buffer<Scalar>& values, Buffer<Scalar>& slopes) {
    using P = Pack<Scalar>;
    constexpr Index block = 4096;
    const auto density = [](P x) {
        constexpr auto peak = static_cast<Scalar>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
        return P::all(peak) * exp(max(x * x * P::all(-0.5), P::all(-60)));  // never subnormal
    };
    slopes.resize(values.rows(), values.cols());
    parallel_blocks(values.view().size(), block, [&](Index first, Index count) {
        Scalar* x = values.view().data() + first;
        Scalar* slope = slopes.view().data() + first;
        std::array<Scalar, block> below;
        map_packs(count, slope, density, x);
        map_packs(count, below.data(), [](P own, P d) { return normal_below(own, d); }, x, slope);
        map_packs(
            count, slope, [](P own, P d, P p) { return multiply_add(own, d, p); }, x, slope,
            below.data());
        map_packs(count, x, [](P own, P p) { return own * p; }, x, below.data());
    });
}

/// z / sqrt(1 + (z / 3)^2), in place. It leaves usual standardised values as they are, and lets
/// none weigh more than three deviations.
template <Real Scalar>
void soft_limit(Index size, Scalar* values) {
    using P = Pack<Scalar>;
    const P far = P::all(1e6);  // whose square is still finite
    const auto limit = [&](P any) {
        const P z = min(max(any, P::all(0) - far), far);
        return z / sqrt(P::all(1) + z * z / P::all(9));
    };
    map_packs(size, values, limit, values);
}

/// y_gradient = z_gradient times the slope at the output z. The two may be one array.
template <Real Scalar>
void scale_by_slope(Activation activation, Index size, const Scalar* z, const Scalar* z_gradient,
                    Scalar* y_gradient) {
    using P = Pack<Scalar>;
    const P one = P::all(1);
    const auto scale = [&](auto slope) {
        map_packs(size, y_gradient, [&](P out, P g) { return g * slope(out); }, z, z_gradient);
    };
    if (activation == Activation::elu) {
        scale([&](P out) { return min(out + one, one); });
    } else if (activation == Activation::relu) {
        scale([&](P out) { return if_positive(out, one, P::all(0)); });
    } else {
        scale([&](P /*out*/) { return one; });
    }
}

/// The same for whole matrices, in place.
template <Real Scalar>
void scale_by_slope(Activation activation, const Buffer<Scalar>& z, Buffer<Scalar>& gradient) {
    require_shape(z, gradient.rows(), gradient.cols(), "the saved output");
    parallel_blocks(z.view().size(), elements_per_task, [&](Index first, Index count) {
        Scalar* part = gradient.view().data() + first;
        scale_by_slope(activation, count, z.view().data() + first, part, part);
    });
}

/// From the output z and its gradient, gives the input y and its gradient. y is exact wherever
/// that gradient is not zero, which is all that attention's backward asks of it; recovering y
/// saves storing it for every relation.
template <Real Scalar>
void activate_backward(Activation activation, Index size, const Scalar* z, const Scalar* z_gradient,
                       Scalar* y, Scalar* y_gradient) {
    using P = Pack<Scalar>;
    scale_by_slope(activation, size, z, z_gradient, y_gradient);
    if (activation == Activation::elu) {
        const P tiny = P::all(std::numeric_limits<Scalar>::min());
        map_packs(
            size, y, [&](P out) { return if_positive(out, out, log(max(out + P::all(1), tiny))); },
            z);
    } else {
        map_packs(size, y, [](P out) { return out; }, z);
    }
}

}  // namespace detail
}  // namespace hgnn
