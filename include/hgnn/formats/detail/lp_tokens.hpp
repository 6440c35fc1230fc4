// The words of an LP file.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <utility>

#include "hgnn/formats/detail/program_draft.hpp"

namespace hgnn::detail {

enum class LpSection : std::uint8_t {
    minimize,
    maximize,
    rows,
    more_rows,
    bounds,
    integers,
    binaries,
    semi_continuous,
    nonlinear,
    end
};

/// The section that one word may open.
inline std::optional<LpSection> lp_keyword(std::string_view word) {
    using enum LpSection;
    static constexpr auto keywords =
        std::to_array<std::pair<std::string_view, LpSection>>({{"minimize", minimize},
                                                               {"minimum", minimize},
                                                               {"min", minimize},
                                                               {"maximize", maximize},
                                                               {"maximum", maximize},
                                                               {"max", maximize},
                                                               {"st", rows},
                                                               {"st.", rows},
                                                               {"s.t.", rows},
                                                               {"bounds", bounds},
                                                               {"bound", bounds},
                                                               {"generals", integers},
                                                               {"general", integers},
                                                               {"gen", integers},
                                                               {"integers", integers},
                                                               {"integer", integers},
                                                               {"int", integers},
                                                               {"binaries", binaries},
                                                               {"binary", binaries},
                                                               {"bin", binaries},
                                                               {"semis", semi_continuous},
                                                               {"sos", nonlinear},
                                                               {"semi", semi_continuous},
                                                               {"pwlobj", nonlinear},
                                                               {"end", end}});
    for (const auto& [keyword, section] : keywords) {
        if (same_letters(word, keyword)) {
            return section;
        }
    }
    return std::nullopt;
}

struct LpToken {
    enum Kind : std::uint8_t { name, label, number, sign, comparison, other, end };

    Kind kind = end;
    std::string_view text{};  ///< of a label, without its colon
    double value = 0;         ///< of a sign, 1 or -1; of a comparison, -1 for <=, 0 for =, 1 for >=
    Index line = 1;
    bool starts_line = false;
};

class LpTokens {
public:
    /// Refers to both. The hints in comments go to the draft.
    LpTokens(std::string_view text, ProgramDraft& draft) : rest_(text), draft_(draft) {}

    const LpToken& peek(std::size_t ahead = 0) {
        while (ahead_.size() <= ahead) {
            ahead_.push_back(scan());
        }
        return ahead_[ahead];
    }

    LpToken take() {
        const LpToken token = peek();
        ahead_.pop_front();
        draft_.line = token.line;
        return token;
    }

private:
    static bool is_digit(char c) { return c >= '0' && c <= '9'; }
    static bool is_among(char c, std::string_view those) { return those.find(c) != those.npos; }
    [[nodiscard]] char at(std::size_t n) const { return n < rest_.size() ? rest_[n] : '\n'; }

    /// Passes over blanks and comments. Whether there were any.
    bool skip() {
        const std::size_t before = rest_.size();
        while (!rest_.empty() && (is_program_blank(rest_[0]) || rest_[0] == '\\')) {
            const std::string_view passed =
                rest_.substr(0, rest_[0] == '\\' ? rest_.find('\n') : 1);
            if (const auto hint = ProgramHint::parse(passed.substr(1))) {
                draft_.hints.push_back(*hint);
            }
            line_ += passed[0] == '\n' ? 1 : 0;
            rest_.remove_prefix(passed.size());
        }
        return rest_.size() < before;
    }

    LpToken scan() {
        const bool spaced = skip();
        if (rest_.empty()) {
            return {.line = std::max<Index>(last_line_, 1), .starts_line = true};
        }
        LpToken token{.line = line_, .starts_line = std::exchange(last_line_, line_) != line_};
        const auto cut = [&](LpToken::Kind kind, std::size_t size) {
            token.kind = kind;
            token.text = rest_.substr(0, size);
            rest_.remove_prefix(size);
        };
        // A label may start with a digit or hold a dash, since its colon tells it.
        const std::size_t word = spaced ? rest_.find_first_of(":<>=\\ \t\r\n") : 0;
        if (word > 0 && at(word) == ':') {
            cut(LpToken::label, word);
            rest_.remove_prefix(1);
        } else if (is_among(at(0), "+-") && !rest_.starts_with("->")) {
            token.value = at(0) == '+' ? 1 : -1;
            cut(LpToken::sign, 1);
        } else if (is_among(at(0), "<>=")) {
            cut(LpToken::comparison,
                at(1) == '=' || (at(0) == '=' && is_among(at(1), "<>")) ? 2 : 1);
            token.value = (is_among('>', token.text) ? 1 : 0) - (is_among('<', token.text) ? 1 : 0);
        } else if (is_digit(at(0)) || (at(0) == '.' && is_digit(at(1)))) {
            cut(LpToken::number, number_size());
            token.value = number(token);
        } else if (const std::size_t size = name_size(); size == 0) {
            cut(LpToken::other, at(0) == '-' ? 2 : 1);
        } else {
            cut(LpToken::name, size);
            if (const std::size_t next = rest_.find_first_not_of(" \t"); at(next) == ':') {
                token.kind = LpToken::label;
                rest_.remove_prefix(next + 1);
            } else if (is_any_of(token.text, {"inf", "infinity"})) {
                token.kind = LpToken::number;
                token.value = infinity;
            }
        }
        return token;
    }

    /// A name may follow at once, as in 2x. With a decimal comma, all of it is the faulty number.
    [[nodiscard]] std::size_t number_size() const {
        std::size_t size = 0;
        while (is_digit(at(size)) || is_among(at(size), ".,")) {
            ++size;
        }
        if (const std::size_t digits = size + (is_among(at(size + 1), "+-") ? 2 : 1);
            is_among(at(size), "eE") && is_digit(at(digits))) {
            for (size = digits; is_digit(at(size)) || is_among(at(size), ".,");) {
                ++size;
            }
        }
        return size;
    }

    [[nodiscard]] double number(const LpToken& token) const {
        const auto value = program_number(token.text);
        if (!value) {
            draft_.line = token.line;
            draft_.refuse(excerpt(token.text), " is not a number");
        }
        return *value;
    }

    /// Within brackets, as in ship[a,-1], only a blank ends a name.
    [[nodiscard]] std::size_t name_size() const {
        std::size_t size = 0;
        for (int depth = 0; !is_program_blank(at(size)); ++size) {
            const char c = at(size);
            if (depth == 0 && (is_among(c, "+-<>=:*^\\]") || (c == '[' && size == 0))) {
                break;
            }
            depth += (c == '[' ? 1 : 0) - (c == ']' ? 1 : 0);
        }
        return size;
    }

    std::string_view rest_;
    ProgramDraft& draft_;
    std::deque<LpToken> ahead_;
    Index line_ = 1;
    Index last_line_ = 0;  // of the last token
};

}  // namespace hgnn::detail
