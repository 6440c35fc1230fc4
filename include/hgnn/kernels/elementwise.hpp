// The kernels that work element by element. An output may be one of the inputs.
#pragma once

#include <cstdint>
#include <limits>
#include <numbers>

#include "hgnn/kernels/functions.hpp"
#include "hgnn/kernels/strips.hpp"

namespace hgnn::detail {

/// Of x, with the constants a and b. Those up to `exp` have a slope that their output tells.
enum class Formula : std::uint8_t {
    affine,      ///< a x + b
    relu,        ///< Slopes gives it the slope a above 0
    leaky_relu,  ///< with the slope a below 0
    elu,
    sigmoid,
    tanh,
    exp,
    inverse_elu,
    soft_limit,  ///< x / sqrt(1 + (x / 3)^2)
    asinh,
    odds,        ///< exp(x - a), and 0 far below a, since subnormal numbers are slow to multiply
    capped_log,  ///< b + log(min(x / a, 1))
};

template <Real Scalar>
struct Mapping {
    Formula function;
    Index size;
    const Scalar* in;
    Scalar* out;
    Scalar a = 1;
    Scalar b = 0;
};

/// `to` becomes `gradient` times the function's slope at `output`, or with `onto` gains that.
template <Real Scalar>
struct Slopes {
    Formula function;
    Index size;
    const Scalar* output;
    const Scalar* gradient;
    Scalar* to;
    Scalar a = 1;
    bool onto = false;
};

/// GELU, whose output does not tell its slope.
template <Real Scalar>
struct GeluMapping {
    Index size;
    Scalar* values;
    Scalar* slopes;
};

/// One step of Adam, which sets the gradient to zero. `rate` and `correction` hold the corrections
/// of the two moments.
template <Real Scalar>
struct AdamUpdate {
    Index size;
    Scalar* value;
    Scalar* gradient;
    Scalar* first;
    Scalar* second;
    double rate;
    double correction;
    double kept;
    double weight_decay;
    double beta1;
    double beta2;
    double epsilon;
};

/// Counts the scores above and below a value.
template <Real Scalar>
struct Standings {
    Index size;
    const Scalar* scores;
    Scalar value;
    Index* above;
    Index* below;
};

inline namespace HGNN_REGISTERS {

template <Real Scalar>
void compute(const Mapping<Scalar> task) {
    using P = Pack<Scalar>;
    const P zero = P::all(0);
    const P one = P::all(1);
    const P a = P::all(task.a);
    const P b = P::all(task.b);
    const auto apply = [&](const auto& function) {
        map_packs(task.size, task.out, function, task.in);
    };
    switch (task.function) {
        case Formula::affine:
            return apply([&](P x) { return multiply_add(a, x, b); });
        case Formula::relu:
            return apply([&](P x) { return max(x, zero); });
        case Formula::leaky_relu:
            return apply([&](P x) { return if_positive(x, x, a * x); });
        case Formula::elu:
            return apply([&](P x) { return if_positive(x, x, exp_up_to_zero(x) - one); });
        case Formula::sigmoid:
            return apply([](P x) { return sigmoid(x); });
        case Formula::tanh:
            return apply([](P x) { return tanh(x); });
        case Formula::exp:
            return apply([](P x) { return exp(x); });
        case Formula::inverse_elu:
            return apply([&](P y) {
                return if_positive(y, y,
                                   log(max(y + one, P::all(std::numeric_limits<Scalar>::min()))));
            });
        case Formula::soft_limit:
            return apply([&](P any) {
                const P x =
                    min(max(any, P::all(-1e6)), P::all(1e6));  // whose square is still finite
                return x / sqrt(multiply_add(x * x, P::all(Scalar{1} / 9), one));
            });
        case Formula::asinh:
            return apply([&](P x) {
                const P result = log(magnitude(x) + sqrt(multiply_add(x, x, one)));
                return if_positive(x, result, zero - result);
            });
        case Formula::odds:
            return apply(
                [&](P x) { return where_less(P::all(-40), x - a, exp(max(x - a, P::all(-40)))); });
        case Formula::capped_log:
            return apply([&](P x) { return b + log(min(x / a, one)); });
    }
}

template <Real Scalar>
void compute(const Slopes<Scalar> task) {
    using P = Pack<Scalar>;
    const P one = P::all(1);
    const P a = P::all(task.a);
    const auto apply = [&](const auto& slope) {
        if (task.onto) {
            map_packs(
                task.size, task.to, [&](P y, P g, P old) { return multiply_add(g, slope(y), old); },
                task.output, task.gradient, task.to);
        } else {
            map_packs(
                task.size, task.to, [&](P y, P g) { return g * slope(y); }, task.output,
                task.gradient);
        }
    };
    switch (task.function) {
        case Formula::relu:
            return apply([&](P y) { return where_less(P::all(0), y, a); });
        case Formula::leaky_relu:
            return apply([&](P y) { return if_positive(y, one, a); });
        case Formula::elu:
            return apply([&](P y) { return min(y + one, one); });
        case Formula::sigmoid:
            return apply([&](P y) { return y * (one - y); });
        case Formula::tanh:
            return apply([&](P y) { return one - y * y; });
        case Formula::exp:
            return apply([](P y) { return y; });
        default:
            return apply([&](P /*y*/) { return a; });
    }
}

template <Real Scalar>
void compute(const GeluMapping<Scalar> task) {
    using P = Pack<Scalar>;
    constexpr auto peak = static_cast<Scalar>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
    for_each_strip<Scalar, 1>(task.size, [&](const auto strip) {
        const P x = strip.load(task.values, 0);
        const P density =
            P::all(peak) * exp(max(x * x * P::all(-0.5), P::all(-60)));  // never subnormal
        const P below = normal_below(x, density);
        strip.store(multiply_add(x, density, below), task.slopes, 0);
        strip.store(x * below, task.values, 0);
    });
}

template <Real Scalar>
void compute(const AdamUpdate<Scalar> task) {
    using P = Pack<Scalar>;
    const auto all = [](double value) { return P::all(static_cast<Scalar>(value)); };
    // Weight decay drives an unused weight towards zero for ever, and arithmetic on subnormal
    // numbers is dozens of times slower.
    const P tiny =
        P::all(std::numeric_limits<Scalar>::min() / std::numeric_limits<Scalar>::epsilon());
    const P small = sqrt(tiny);
    const auto flushed = [](P x, P least) { return if_less(magnitude(x), least, P::all(0), x); };
    const auto average = [&](double beta, P old, P fresh) {
        return flushed(multiply_add(all(beta), old, all(1 - beta) * fresh), tiny);
    };
    for_each_strip<Scalar, 1>(task.size, [&](const auto strip) {
        const P x = strip.load(task.value, 0);
        const P g = multiply_add(all(task.weight_decay), x, strip.load(task.gradient, 0));
        const P m = average(task.beta1, strip.load(task.first, 0), g);
        const P v = average(task.beta2, strip.load(task.second, 0), g * g);
        const P step = m / multiply_add(sqrt(v), all(task.correction), all(task.epsilon));
        strip.store(flushed(multiply_add(all(-task.rate), step, all(task.kept) * x), small),
                    task.value, 0);
        strip.store(m, task.first, 0);
        strip.store(v, task.second, 0);
        strip.store(P::all(0), task.gradient, 0);
    });
}

template <Real Scalar>
void compute(const Standings<Scalar> task) {
    Index above = 0;
    Index below = 0;
    for (Index first = 0, block = 1 << 20; first < task.size; first += block) {
        int more = 0;  // as narrow as the scores, so that the loop vectorises
        int fewer = 0;
        for (Index at = first; at < std::min(first + block, task.size); ++at) {
            more += task.scores[at] > task.value ? 1 : 0;
            fewer += task.scores[at] < task.value ? 1 : 0;
        }
        above += more;
        below += fewer;
    }
    *task.above = above;
    *task.below = below;
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
