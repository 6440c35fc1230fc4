// Small operations on the text of cells.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <initializer_list>
#include <iomanip>
#include <locale>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

#include "hgnn/core/error.hpp"

namespace hgnn::detail {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Without the spaces, tabs and no-break spaces at either end.
inline std::string_view trim(std::string_view text) {
    constexpr std::string_view no_break_space = "\xC2\xA0";
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto is_plain = [](char c) { return c > ' ' && c <= '~'; };
    if (!text.empty() && is_plain(text.front()) && is_plain(text.back())) {
        return text;
    }
    while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
        text.remove_prefix(is_blank(text.front()) ? 1 : 2);
    }
    while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
        text.remove_suffix(is_blank(text.back()) ? 1 : 2);
    }
    return text;
}

/// For the letters A to Z alone, whatever the locale.
inline char lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

inline bool same_letters(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

/// Between two marks, and with each mark within it doubled, as SQL and CSV have it.
inline std::string in_quotes(std::string_view text, char mark) {
    std::string quoted(1, mark);
    for (const char c : text) {
        quoted.append(c == mark ? 2 : 1, c);
    }
    return quoted + mark;
}

inline bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return same_letters(text, word); });
}

/// Replaces `parts` by the trimmed parts of `text` that are not blank. An empty separator leaves
/// the text whole.
inline void split_values(std::string_view text, std::string_view separator,
                         std::vector<std::string_view>& parts) {
    parts.clear();
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end =
            separator.empty() ? text.size() : std::min(text.find(separator, start), text.size());
        if (const auto part = trim(text.substr(start, end - start)); !part.empty()) {
            parts.push_back(part);
        }
        start = end + separator.size();
    }
}

/// A cell in quotes for a message, cut short between characters if it is long.
inline std::string excerpt(std::string_view text) {
    std::size_t size = std::min<std::size_t>(text.size(), 60);
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) {
        ++size;
    }
    return std::string("'").append(text.substr(0, size)).append(size < text.size() ? "...'" : "'");
}

}  // namespace hgnn::detail

namespace hgnn::tools {

/// The number that is all of `text`.
template <class Number>
    requires std::is_arithmetic_v<Number>
std::optional<Number> parse(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                    : std::nullopt;
}

/// The shortest text that reads back as the same number.
template <class Number>
    requires std::is_arithmetic_v<Number>
std::string shortest(Number number) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

/// The number with this many digits after the point.
inline std::string with_decimals(double number, int decimals) {
    return concat(std::fixed, std::setprecision(decimals), number);
}

/// Text that is safe to show on a terminal, which would obey control characters. Each becomes an
/// escape such as `\u001b`.
inline std::string printable(std::string_view text) {
    std::string shown;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = [&](std::size_t n) { return static_cast<unsigned char>(text[n]); };
        // U+0080 to U+009F are controls too, of two bytes each.
        const bool wide =
            byte(at) == 0xC2 && at + 1 < text.size() && (byte(at + 1) & 0xE0U) == 0x80;
        if (wide || byte(at) < ' ' || byte(at) == 0x7F) {
            at += wide ? 1 : 0;
            shown += concat("\\u", std::hex, std::setw(4), std::setfill('0'), int{byte(at)});
        } else {
            shown += text[at];
        }
    }
    return shown;
}

}  // namespace hgnn::tools
