// Prepares the text of an MPS or LP file for SCIP's readers, which would silently misread some
// ordinary files: they skip words that they do not know, and stop inside a number.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/file.hpp"

namespace hgnn::detail {

class ProgramText {
public:
    /// `format` is "mps" or "lp", and `name` is for messages.
    ProgramText(std::string bytes, std::string_view format, std::string name)
        : text(std::move(bytes)), name_(std::move(name)) {
        require<DataError>(text.find('\0') == std::string::npos, name_,
                           ": the file is UTF-16 or binary; save it as UTF-8");
        text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        if (format == "lp") {
            check_lp();
        } else {
            check_mps();
        }
    }

    std::string text;
    bool maximize = false;  ///< said in a way that SCIP does not read
    std::vector<std::string> notes;

private:
    using Words = std::vector<std::string_view>;

    /// Calls visit(line, its words) for each line that has a word.
    void for_each_line(const auto& visit) {
        constexpr const char* blanks = " \t\r";
        Words words;
        for (std::size_t start = 0; start < text.size(); ++line_) {
            const std::string_view line = std::string_view(text).substr(
                start, std::min(text.find('\n', start), text.size()) - start);
            words.clear();
            for (auto at = line.find_first_not_of(blanks); at != std::string_view::npos;
                 at = line.find_first_not_of(blanks, at + words.back().size())) {
                words.push_back(line.substr(at, line.find_first_of(blanks, at) - at));
            }
            if (!words.empty()) {
                visit(line, words);
            }
            start += line.size() + 1;
        }
    }

    char* writable(std::string_view part) { return &text[part.data() - text.data()]; }

    void check_lp() {
        bool begun = false;
        bool ended = false;
        for_each_line([&](std::string_view /*line*/, const Words& words) {
            const std::string_view first = words[0].substr(0, words[0].find('\\'));
            if (!first.empty() && !std::exchange(begun, true)) {
                require<DataError>(
                    is_any_of(first, {"minimize", "minimum", "min", "maximize", "maximum", "max",
                                      "subject", "such", "st", "s.t.", "st."}) &&
                        (words.size() == 1 || !words[1].starts_with(':')),
                    name_, ":", line_, ": an LP file starts with the word Minimize or Maximize, ",
                    "without a colon, as in CPLEX's format; got ", excerpt(first));
            }
            ended = ended || same_letters(first, "end") || same_letters(words.back(), "end");
        });
        if (!ended) {
            notes.emplace_back("the file has no End, so it may have been cut short");
        }
    }

    void check_mps() {
        std::string section;
        bool named = false;
        for_each_line([&](std::string_view line, const Words& words) {
            if (!named && line.starts_with("*SENSE:Max")) {  // PuLP's way
                maximize = true;
                notes.emplace_back("maximising, as the comment *SENSE says");
            }
            if (line.starts_with('*')) {
                return;
            }
            const bool is_header = words[0].data() == line.data();
            if (is_header) {
                section = words[0];
            }
            named = named || section == "NAME";
            if (!named && section == "OBJSENSE") {
                maximize = maximize || words.back().starts_with("MAX");
                *writable(line) = '*';  // SCIP takes this section only after NAME
            } else if (!is_header && std::ranges::none_of(words, [](std::string_view word) {
                           return word[0] == '$' || word[0] == '*';
                       })) {
                check_mps_numbers(section, words);
            }
        });
    }

    void check_mps_numbers(std::string_view section, const Words& words) {
        const bool pairs = is_any_of(section, {"COLUMNS", "RHS", "RANGES"});
        if (pairs || (section == "BOUNDS" && is_any_of(words[0], {"UP", "LO", "FX", "LI", "UI"}))) {
            check_number(words.back());
        }
        // Names of the fixed format may have spaces, so this word need not be a number.
        if (const auto third = words[words.size() - std::min<std::size_t>(3, words.size())];
            pairs && words.size() >= 4 && third.find_first_of("0123456789") <= 2 &&
            third.find_first_not_of("0123456789+-.,dDeE") == std::string_view::npos &&
            third.find_first_of(",dD") != std::string_view::npos &&
            third.find_first_of("dDeE") > 0) {
            check_number(third);
        }
    }

    /// Fortran's exponent, as in 1.5D+02, becomes an E.
    void check_number(std::string_view word) {
        std::string digits(word.substr(word.starts_with('+') ? 1 : 0));
        if (word.starts_with('\'') || parse<double>(digits)) {
            return;  // a marker, or a plain number
        }
        const auto is_d = [](char c) { return c == 'D' || c == 'd'; };
        std::ranges::replace_if(digits, is_d, 'E');
        require<DataError>(parse<double>(digits).has_value(), name_, ":", line_, ": ",
                           excerpt(word), " is not a number");
        std::replace_if(writable(word), writable(word) + word.size(), is_d, 'E');
    }

    std::string name_;
    Index line_ = 1;
};

}  // namespace hgnn::detail
