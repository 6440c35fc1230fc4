// A sum of doubles that does not depend on their order, nor on how they were grouped.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace hgnn::detail {

/// It is a fixed-point number with a place for every bit that a double can have. No digit carries
/// over, so each has room for 2^39 terms.
class FixedSum {
public:
    /// It must be finite.
    void add(double term) {
        const auto bits = std::bit_cast<std::uint64_t>(std::abs(term));
        const std::uint64_t place = std::max<std::uint64_t>(bits >> fraction_bits, 1) - 1;
        const std::uint64_t whole = bits - (place << fraction_bits);  // times 2^(place + lowest)
        const std::int64_t sign = term < 0 ? -1 : 1;
        std::size_t at = place / digit_bits;
        digits_[at] += sign * digit_of(whole << (place % digit_bits));
        for (std::uint64_t rest = whole >> (digit_bits - place % digit_bits); rest > 0;
             rest >>= digit_bits) {
            digits_[++at] += sign * digit_of(rest);
        }
    }

    void add(const FixedSum& other) {
        std::ranges::transform(digits_, other.digits_, digits_.begin(), std::plus());
    }

    [[nodiscard]] double value() const {
        double sum = 0;
        for (std::size_t at = digits_.size(); at-- > 0;) {
            sum += std::ldexp(static_cast<double>(digits_[at]),
                              static_cast<int>(at * digit_bits) + lowest);
        }
        return sum;
    }

private:
    static constexpr unsigned fraction_bits = 52;
    static constexpr unsigned digit_bits = 24;
    static constexpr int lowest = -1074;

    static std::int64_t digit_of(std::uint64_t bits) {
        return static_cast<std::int64_t>(bits % (1U << digit_bits));
    }

    std::array<std::int64_t, (1024 - lowest) / digit_bits + 1> digits_{};
};

}  // namespace hgnn::detail
