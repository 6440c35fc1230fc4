// Whole numbers that are written as real ones. pandas writes the id 1 as 1.0 once its column has a
// blank.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hgnn/graph/id_table.hpp"

namespace hgnn::detail {

inline bool is_digits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// As a program writes one, so not 007.
inline bool is_whole_number(std::string_view text) {
    text.remove_prefix(text.starts_with('-') ? 1 : 0);
    return is_digits(text) && (text[0] != '0' || text.size() == 1);
}

/// "12" for "12.0" or "12.00", and any other text as it is.
inline std::string_view without_zero_fraction(std::string_view text) {
    if (!text.ends_with('0')) {
        return text;
    }
    const std::size_t point = text.find_last_not_of('0');
    const bool zero_fraction = point != std::string_view::npos && text[point] == '.' &&
                               is_whole_number(text.substr(0, point));
    return zero_fraction ? text.substr(0, point) : text;
}

/// "100000" for "1e+05", as R writes round numbers. None for any other text.
inline std::optional<std::string> without_exponent(std::string_view text) {
    constexpr std::size_t tail = 4;
    if (text.size() <= tail || text[text.size() - 3] != '+' || text[text.size() - tail] != 'e' ||
        !is_digits(text.substr(text.size() - 2))) {
        return std::nullopt;
    }
    std::string digits(text.substr(0, text.size() - tail));
    if (digits.size() > 2 && digits[1] == '.') {
        digits.erase(1, 1);
    } else if (digits.size() > 1) {
        return std::nullopt;
    }
    const std::size_t size = std::stoul(std::string(text.substr(text.size() - 2))) + 1;
    constexpr std::size_t exact = 15;
    return is_whole_number(digits) && digits.size() <= size && size <= exact
               ? std::optional(digits.append(size - digits.size(), '0'))
               : std::nullopt;
}

/// "12" for "12.0", and the reverse.
inline std::optional<std::string> other_spelling(std::string_view text) {
    if (is_whole_number(text)) {
        return std::string(text) + ".0";
    }
    const std::string_view whole = without_zero_fraction(text);
    return whole != text ? std::optional(std::string(whole)) : std::nullopt;
}

/// Whether an id is like 2.5. Among such ids, as among versions or diagnoses, 2.0 is not 2.
inline bool has_fractions(const IdTable& ids) {
    for (Index vertex = 0; vertex < ids.size(); ++vertex) {
        const std::string_view id = ids[vertex];
        const std::size_t point = id.find('.');
        if (point != std::string_view::npos && is_whole_number(id.substr(0, point)) &&
            is_digits(id.substr(point + 1)) && without_zero_fraction(id) == id) {
            return true;
        }
    }
    return false;
}

/// The spelling of `id` that `ids` has, or `id` itself if it has neither.
inline std::string known_spelling(const IdTable& ids, std::string_view id) {
    const auto other = ids.find(id) ? std::nullopt : other_spelling(id);
    return other && ids.find(*other) && !has_fractions(ids) ? *other : std::string(id);
}

}  // namespace hgnn::detail
