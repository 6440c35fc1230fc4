// Elementary functions of a pack. In float they are right to a few roundings. Double serves the
// checks of gradients, and calls the C library for each lane.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "hgnn/kernels/pack.hpp"

namespace hgnn::detail::inline HGNN_REGISTERS {

/// The factors start with that of the highest power.
template <std::size_t Count>
HGNN_ALWAYS_INLINE Pack<float> polynomial(Pack<float> x, const std::array<float, Count>& factors) {
    Pack<float> sum = Pack<float>::all(factors[0]);
    unroll<Count - 1>([&](int n) { sum = multiply_add(sum, x, Pack<float>::all(factors[n + 1])); });
    return sum;
}

/// exp(min(x, limit)). With x = n log 2 + r, a polynomial gives exp(r), and n is written into the
/// exponent's bits.
template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> exp_up_to(Pack<Scalar> x, Scalar limit) {
    using P = Pack<Scalar>;
    x = min(x, P::all(limit));
    if constexpr (P::narrow) {
        x = max(x, P::all(-88));  // there n = -127, whose bits are those of 0
        // Adding 2^23 rounds to a whole number, and leaves that in the lowest bits.
        const P rounded =
            multiply_add(x, P::all(std::numbers::log2e_v<float>), P::all(0x1p23F + 127));
        const auto biased = reinterpret_cast<typename P::Words>(rounded.lanes) & 255U;
        const P n{__builtin_convertvector(reinterpret_cast<typename P::Integers>(biased) - 127,
                                          typename P::Register)};
        // log 2 in two parts, of which the first times n is exact.
        const P r =
            multiply_add(n, P::all(2.12194440e-4F), multiply_add(n, P::all(-355.0F / 512), x));
        return polynomial<7>(
                   r, {1.38992065e-3F, 8.36889599e-3F, 4.16668503e-2F, 0.166665187F, 0.5F, 1, 1}) *
               P{reinterpret_cast<typename P::Register>(biased << 23U)};
    } else {
        return x.by_lane([](double lane) { return std::exp(lane); });
    }
}

template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> exp(Pack<Scalar> x) {
    return exp_up_to<Scalar>(x, Pack<Scalar>::narrow ? 89 : 710);  // which gives infinity
}

template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> exp_up_to_zero(Pack<Scalar> x) {
    return exp_up_to<Scalar>(x, 0);
}

/// For x >= 0. With x = m 2^e and m within a factor sqrt(2) of 1, log m = 2 atanh((m - 1) / (m +
/// 1)).
template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> log(Pack<Scalar> x) {
    using P = Pack<Scalar>;
    if constexpr (P::narrow) {
        constexpr auto least = std::bit_cast<std::uint32_t>(std::numbers::sqrt2_v<float> / 2);
        const auto above = reinterpret_cast<typename P::Words>(x.lanes) - least;
        const P e{__builtin_convertvector(reinterpret_cast<typename P::Integers>(above) >> 23,
                                          typename P::Register)};
        const P m{reinterpret_cast<typename P::Register>((above & 0x7fffffU) + least)};
        const P s = (m - P::all(1)) / (m + P::all(1));
        const P series = s * polynomial<5>(s * s, {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2});
        return if_positive(x, multiply_add(e, P::all(std::numbers::ln2_v<float>), series),
                           x - P::all(std::numeric_limits<float>::infinity()));
    } else {
        return x.by_lane([](double lane) { return std::log(lane); });
    }
}

/// A ratio of polynomials, fitted to the least relative error up to where tanh rounds to 1.
template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> tanh(Pack<Scalar> x) {
    using P = Pack<Scalar>;
    if constexpr (P::narrow) {
        x = max(min(x, P::all(8.5F)), P::all(-8.5F));
        return x *
               polynomial<5>(x * x,
                             {1.433286156e-8F, 2.129927431e-5F, 3.537072106e-3F, 0.134158541F, 1}) /
               polynomial<5>(x * x,
                             {8.17182396e-7F, 3.353761683e-4F, 2.603446677e-2F, 0.4674918035F, 1});
    } else {
        return x.by_lane([](double lane) { return std::tanh(lane); });
    }
}

template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> magnitude(Pack<Scalar> x) {
    return max(x, Pack<Scalar>::all(0) - x);
}

template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> sigmoid(Pack<Scalar> x) {
    using P = Pack<Scalar>;
    const P small = exp_up_to_zero(min(x, P::all(0) - x));
    return if_positive(x, P::all(1), small) / (P::all(1) + small);
}

/// The chance that a standard normal variable is below x. `density` is its density at x.
template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> normal_below(Pack<Scalar> x,
                                             [[maybe_unused]] Pack<Scalar> density) {
    using P = Pack<Scalar>;
    if constexpr (P::narrow) {
        // Abramowitz and Stegun, 26.2.17, whose error of 8e-8 is that of a float.
        const P t = P::all(1) / multiply_add(P::all(0.2316419F), magnitude(x), P::all(1));
        const P tail = density * t *
                       polynomial<5>(t, {1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F,
                                         0.31938153F});
        return if_positive(x, P::all(1) - tail, tail);
    } else {
        return x.by_lane([](double lane) { return std::erfc(-lane / std::numbers::sqrt2) / 2; });
    }
}

}  // namespace hgnn::detail::inline HGNN_REGISTERS
