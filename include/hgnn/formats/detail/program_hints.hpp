// What MPS and LP cannot say, in comments that other readers pass over:
//
//     hgnn: variable ship_a_b name ship%20a-b     a name that the format has no room for
//     hgnn: row mix upper 1.3                     a side that a range gives only up to rounding
//     hgnn: row mix_1 continues mix               the other side of a range, in an LP file
//
// A hint that no longer fits the file, as after an edit, is only a comment.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/text.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn::detail {

inline bool is_program_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Appends the words of `text`, which any blanks divide.
inline void append_words(std::string_view text, std::vector<std::string_view>& words) {
    for (std::string_view::iterator at = text.begin();
         (at = std::find_if_not(at, text.end(), is_program_blank)) != text.end();) {
        const std::string_view::iterator end = std::find_if(at, text.end(), is_program_blank);
        words.emplace_back(at, end);
        at = end;
    }
}

/// Past the range of a double, as in 1e400, it is infinite or 0.
inline std::optional<double> program_number(std::string_view word) {
    const auto number = parse<double>(word);
    const std::size_t e = number ? word.npos : word.find_first_of("eE");
    if (e == word.npos) {
        return number;
    }
    const auto digits = parse<double>(word.substr(0, e));
    const auto exponent =
        parse<int>(word.substr(e + (word.substr(e + 1).starts_with('+') ? 2 : 1)));
    return digits && exponent ? std::optional(*digits * std::pow(10.0, *exponent)) : std::nullopt;
}

/// In both formats, a bound or a side of 1e20 or more stands for none.
inline double as_bound(double number) {
    return std::abs(number) >= 1e20 ? number * infinity : number;
}

struct ProgramHint {
    std::string_view kind;  // variable or row
    std::string_view name;  // as the file spells it
    std::string_view property;
    std::string_view value;

    /// From a comment without its first character.
    static std::optional<ProgramHint> parse(std::string_view comment) {
        std::vector<std::string_view> words;
        if (comment.starts_with(" hgnn: ")) {
            append_words(comment, words);
        }
        return words.size() == 5
                   ? std::optional(ProgramHint{words[1], words[2], words[3], words[4]})
                   : std::nullopt;
    }

    [[nodiscard]] std::string line(char comment_mark) const {
        return concat(comment_mark, " hgnn: ", kind, ' ', name, ' ', property, ' ', value, '\n');
    }
};

/// One word: blanks (no-break ones too), controls and % become % and two hexadecimal digits.
inline std::string as_one_word(std::string_view name) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string word;
    for (const char c : name) {
        if (const auto byte = static_cast<unsigned char>(c);
            byte <= ' ' || byte == 0xA0 || c == '%') {
            word += {'%', digits[byte / 16], digits[byte % 16]};
        } else {
            word += c;
        }
    }
    return word;
}

inline std::string from_one_word(std::string_view word) {
    std::string name;
    for (std::size_t at = 0; at < word.size(); ++at) {
        unsigned char byte = word[at];
        if (byte == '%' && at + 2 < word.size()) {
            std::from_chars(word.data() + at + 1, word.data() + at + 3, byte, 16);
            at += 2;
        }
        name += static_cast<char>(byte);
    }
    return name;
}

}  // namespace hgnn::detail
