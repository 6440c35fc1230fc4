// Counter-based random numbers: a draw is a hash of a seed and of what it is drawn for, so it does
// not depend on threads or on earlier draws. The distributions are written out because those of
// `<random>` differ between standard libraries.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <ranges>
#include <utility>

#include "hgnn/core/error.hpp"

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

/// A dropout mask over (row, column) that is recomputed wherever it is needed and never stored.
/// It is all 32-bit arithmetic, so that loops over it vectorise.
class DropoutMask {
public:
    DropoutMask(double rate, std::uint64_t seed)
        : key_(static_cast<std::uint32_t>(derive_seed(seed, 0))),
          threshold_(static_cast<std::uint32_t>(rate * 0x1p32)),
          scale_(1 / (1 - rate)) {}

    /// A row and a column as one number, which several masks can share.
    static std::uint32_t place(std::integral auto row, std::integral auto column) {
        return static_cast<std::uint32_t>(row) * 0x9e3779b1U +
               static_cast<std::uint32_t>(column) * 0x632be5abU;
    }

    [[nodiscard]] bool keeps(std::uint32_t place) const { return hash(key_ + place) >= threshold_; }
    [[nodiscard]] bool keeps(std::uint32_t row, std::uint32_t column) const {
        return keeps(place(row, column));
    }

    /// The factor on what is kept, which leaves the expectation unchanged.
    [[nodiscard]] double scale() const { return scale_; }

private:
    template <std::size_t Count>
    friend class DropoutMasks;

    static std::uint32_t hash(std::uint32_t bits) {
        bits = (bits ^ (bits >> 16U)) * 0x85ebca6bU;
        return (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
    }

    std::uint32_t key_;
    std::uint32_t threshold_;
    double scale_;
};

/// Masks of one rate, laid out to be evaluated side by side.
template <std::size_t Count>
class DropoutMasks {
public:
    explicit DropoutMasks(const DropoutMask* masks) : threshold_(masks->threshold_) {
        for (std::size_t n = 0; n < Count; ++n) {
            keys_[n] = masks[n].key_;
        }
    }

    /// kept[n] = 1 if mask n keeps the place, and else 0.
    template <std::floating_point Number>
    void fill(std::uint32_t place, Number* kept) const {
#pragma GCC unroll 1  // g++ vectorises this loop, but not its unrolled form
        for (std::size_t n = 0; n < Count; ++n) {
            kept[n] = DropoutMask::hash(keys_[n] + place) >= threshold_ ? 1 : 0;
        }
    }

private:
    std::array<std::uint32_t, Count> keys_{};
    std::uint32_t threshold_;
};

}  // namespace detail
}  // namespace hgnn
