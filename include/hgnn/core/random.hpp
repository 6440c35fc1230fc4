// Counter-based random numbers: a draw is a hash of a seed and of what it is drawn for, so it does
// not depend on threads or on earlier draws. The distributions are written out because those of
// `<random>` differ between standard libraries.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <ranges>
#include <utility>

#include "hgnn/core/error.hpp"
#include "hgnn/kernels/dropout.hpp"

namespace hgnn {
namespace detail {

inline constexpr std::uint64_t golden_ratio_64 = 0x9e3779b97f4a7c15;

/// SplitMix64's output function (Steele, Lea and Flood, 2014), a bijection.
constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31U);
}

}  // namespace detail

/// An independent seed for each tuple of counters, such as (step, relation).
template <std::integral... Counters>
constexpr std::uint64_t derive_seed(std::uint64_t seed, Counters... counters) {
    ((seed = detail::mix(detail::mix(seed + detail::golden_ratio_64) +
                         static_cast<std::uint64_t>(counters))),
     ...);
    return seed;
}

/// A stream of numbers fixed by its seed. It is cheap to make one per row or per walk.
class Random {
public:
    explicit Random(std::uint64_t seed) : counter_(detail::mix(seed)) {}

    std::uint64_t bits() { return detail::mix(counter_ += detail::golden_ratio_64); }

    /// Uniform in [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

    /// Uniform in [0, count), for count >= 1.
    template <std::integral Integer>
    Integer below(Integer count) {
        return static_cast<Integer>(uniform() * static_cast<double>(count));
    }

    /// Standard normal, by the Box-Muller transform.
    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

    template <std::ranges::random_access_range Items>
    void shuffle(Items& items) {
        for (auto left = std::ssize(items); left > 1; --left) {
            std::swap(items[left - 1], items[below(left)]);
        }
    }

private:
    std::uint64_t counter_;
};

namespace detail {

inline void require_dropout_rate(double rate) {
    require(rate >= 0 && rate < 1, "a dropout rate must be at least 0 and below 1, got ", rate);
}

inline DropoutMask dropout_mask(double rate, std::uint64_t seed) {
    return {static_cast<std::uint32_t>(derive_seed(seed, 0)),
            static_cast<std::uint32_t>(rate * 0x1p32), 1 / (1 - rate)};
}

}  // namespace detail
}  // namespace hgnn
