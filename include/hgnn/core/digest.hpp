// A 64-bit fingerprint, for cache keys and for noticing damaged files. It is the same on every
// run, unlike std::hash, and is no defence against forgery.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>

#include "hgnn/core/random.hpp"

namespace hgnn::tools {

/// Folds numbers and text into 64 bits.
class Digest {
public:
    template <class Number>
        requires std::is_arithmetic_v<Number>
    Digest& add(Number number) {
        return add(std::span(&number, 1));
    }

    /// The length goes in too, so that "ab", "c" differs from "a", "bc".
    template <std::ranges::contiguous_range Numbers>
        requires std::is_arithmetic_v<std::ranges::range_value_t<Numbers>>
    Digest& add(const Numbers& numbers) {
        const auto bytes = std::as_bytes(std::span(numbers));
        state_ = detail::mix(state_ + detail::golden_ratio_64 + bytes.size());
        std::size_t at = 0;
        for (; at + 8 <= bytes.size(); at += 8) {
            std::uint64_t word = 0;
            std::memcpy(&word, &bytes[at], 8);
            state_ = detail::mix(state_ ^ word);
        }
        std::uint64_t rest = 0;
        for (; at < bytes.size(); ++at) {
            rest = (rest << 8U) | std::to_integer<std::uint64_t>(bytes[at]);
        }
        state_ = detail::mix(state_ ^ rest);
        return *this;
    }

    [[nodiscard]] std::uint64_t value() const { return state_; }

    /// Sixteen hexadecimal digits.
    [[nodiscard]] std::string hex() const {
        const std::string digits = concat(std::hex, state_);
        return std::string(16 - digits.size(), '0') + digits;
    }

private:
    std::uint64_t state_ = 0;
};

/// Sixteen hexadecimal digits that change when the bytes do.
inline std::string checksum_of_bytes(std::string_view bytes) { return Digest().add(bytes).hex(); }

}  // namespace hgnn::tools
