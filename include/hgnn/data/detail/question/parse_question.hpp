// From the text of a predictive question to its parts.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/question/question.hpp"

namespace hgnn::detail {

struct QuestionToken : Word {
    enum class Kind : std::uint8_t { word, quoted_name, text, number, symbol, end };
    Kind kind = Kind::end;
};

/// In quotes, two quotes are one.
inline QuestionToken quoted_token(std::string_view text, std::size_t& at) {
    const char quote = text[at];
    QuestionToken token{
        {"", at}, quote == '"' ? QuestionToken::Kind::quoted_name : QuestionToken::Kind::text};
    for (++at;; ++at) {
        if (at >= text.size()) {
            fail_at({std::string(text.substr(token.at)), token.at}, "the quote is never closed");
        }
        if (text[at] == quote) {
            ++at;
            if (at == text.size() || text[at] != quote) {
                return token;
            }
        }
        token.text += text[at];
    }
}

inline std::vector<QuestionToken> question_tokens(std::string_view text) {
    using Kind = QuestionToken::Kind;
    const auto is_digit = [&](std::size_t at) {
        return at < text.size() && text[at] >= '0' && text[at] <= '9';
    };
    const auto in_word = [&](std::size_t at) {
        return at < text.size() &&
               (is_digit(at) || text[at] == '_' || static_cast<unsigned char>(text[at]) >= 0x80 ||
                (lower_case(text[at]) >= 'a' && lower_case(text[at]) <= 'z'));
    };
    std::vector<QuestionToken> tokens;
    for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != text.npos;) {
        if (text[at] == '"' || text[at] == '\'') {
            tokens.push_back(quoted_token(text, at));
            continue;
        }
        const std::size_t start = at++;
        Kind kind = in_word(start) ? Kind::word : Kind::symbol;
        if (is_digit(start) || (text[start] == '-' && is_digit(at))) {
            kind = Kind::number;
        }
        while (kind != Kind::symbol &&
               (in_word(at) ||
                (kind == Kind::number && is_digit(at + 1) &&
                 (text[at] == '.' || (text[at] == '-' && lower_case(text[at - 1]) == 'e'))))) {
            ++at;
        }
        at += is_any_of(text.substr(start, 2), {"<=", ">=", "<>", "!="}) ? 1 : 0;
        tokens.push_back({{std::string(text.substr(start, at - start)), start}, kind});
    }
    tokens.push_back({{"", text.size()}, Kind::end});
    return tokens;
}

class QuestionParser {
public:
    explicit QuestionParser(std::string_view text)
        : question_{std::string(text)}, tokens_(question_tokens(text)) {}

    Question parse() && {
        expect("PREDICT");
        const Word start = next();
        question_.target = disjunction(-1, true);
        question_.target_windows = question_.windows.size();
        const bool reads_entity =
            std::ranges::count(question_.columns, -1, &ColumnName::window) > 0;
        if (reads_entity && question_.target.kind != Condition::Kind::value) {
            fail_at(start, "a target compares windows, or is one column of the entity");
        }
        rank();
        expect("FOR");
        expect("EACH");
        question_.entity.table = name("a table");
        expect(".");
        question_.entity.column = name("its key");
        if (take("WHERE")) {
            question_.condition = disjunction(-1);
        }
        take(";");
        if (next().kind != Kind::end) {
            fail_at(next(), question_.condition ? "expected AND, OR or the end"
                                                : "expected WHERE or the end");
        }
        for (std::size_t n = 0; n < question_.windows.size(); ++n) {
            const Window& own = question_.windows[n];
            if (own.function == Window::Function::list_distinct && (n > 0 || question_.top == 0)) {
                fail_at(
                    own.name,
                    "a list must be the whole target; to compare its length, use COUNT_DISTINCT");
            }
            if (n < question_.target_windows ? own.start < 0 : own.end > 0) {
                fail_at(own.name,
                        n < question_.target_windows
                            ? "the target's window must not start before 0"
                            : "a condition's window must end by 0, since the future is not known");
            }
        }
        return std::move(question_);
    }

private:
    using Kind = QuestionToken::Kind;

    [[nodiscard]] const QuestionToken& next(std::size_t ahead = 0) const {
        return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
    }

    [[nodiscard]] bool is(std::string_view word, std::size_t ahead = 0) const {
        return (next(ahead).kind == Kind::word || next(ahead).kind == Kind::symbol) &&
               same_letters(next(ahead).text, word);
    }

    bool take(std::string_view word) {
        const bool found = is(word);
        at_ += found ? 1 : 0;
        return found;
    }

    void expect(std::string_view word) {
        if (!take(word)) {
            fail_at(next(), "expected ", word.size() == 1 ? excerpt(word) : std::string(word));
        }
    }

    Word name(std::string_view what) {
        if ((next().kind != Kind::word && next().kind != Kind::quoted_name) ||
            next().text.empty()) {
            fail_at(next(), "expected ", what);
        }
        return tokens_[at_++];
    }

    int column(int window) {
        ColumnName own{{}, name("a column"), window};
        if (take(".")) {
            own.table = std::exchange(own.column, name("a column"));
        }
        question_.columns.push_back(std::move(own));
        return static_cast<int>(question_.columns.size()) - 1;
    }

    int whole_number() {
        constexpr int most = 1'000'000'000;
        const auto number =
            next().kind == Kind::number ? tools::parse<int>(next().text) : std::nullopt;
        if (!number || *number > most || *number < -most) {
            fail_at(next(), "expected a whole number, as in (orders.*, 0, 30, days)");
        }
        ++at_;
        return *number;
    }

    void rank() {
        const Condition& target = question_.target;
        if (target.kind != Condition::Kind::value || target.window < 0 ||
            question_.windows[0].function != Window::Function::list_distinct) {
            if (is("RANK")) {
                fail_at(next(), "only LIST_DISTINCT is ranked");
            }
            return;
        }
        if (!take("RANK")) {
            fail_at(next(), "expected the length of the list, as in RANK TOP 10");
        }
        expect("TOP");
        question_.top = whole_number();
        if (question_.top < 1) {
            fail_at(tokens_[at_ - 1], "a list has at least one place");
        }
    }

    Constant constant() {
        const QuestionToken& token = next();
        if (take("TRUE") || take("FALSE")) {
            return {Constant::Kind::truth, token, same_letters(token.text, "TRUE") ? 1.0 : 0.0};
        }
        const auto number =
            token.kind == Kind::number ? tools::parse<double>(token.text) : std::nullopt;
        if (!number && token.kind != Kind::text) {
            fail_at(token, "expected a number, or text in single quotes");
        }
        ++at_;
        return {number ? Constant::Kind::number : Constant::Kind::text, token, number.value_or(0)};
    }

    void rows_of(Window& own, int number) {
        if (is(".", 1) && is("*", 2)) {
            own.table = name("a table");
            at_ += 2;
            if (own.function != Window::Function::count) {
                fail_at(tokens_[at_ - 1], "only COUNT takes *; name a column");
            }
        } else {
            own.column = column(number);
            own.table = question_.columns[own.column].table;
            if (own.table.text.empty()) {
                fail_at(tokens_[at_ - 1], "expected TABLE.COLUMN");
            }
            own.factor = own.function == Window::Function::sum && take("*") ? column(number) : -1;
        }
        if (take("VIA")) {
            own.via = name("a foreign key");
            own.via = take(".") ? name("a foreign key") : own.via;
        }
        own.rows = own.table.text;
        if (take("WHERE")) {
            const std::size_t from = next().at;
            own.filter = disjunction(number);
            own.rows += concat(
                " where ", trim(std::string_view(question_.text).substr(from, next().at - from)));
        }
    }

    int window() {
        const auto number = static_cast<int>(question_.windows.size());
        Window own{name("a function")};

        own.function = static_cast<Window::Function>(
            place_of_name(own.name,
                          {"COUNT", "COUNT_DISTINCT", "LIST_DISTINCT", "SUM", "AVG", "MIN", "MAX",
                           "FIRST", "LAST"},
                          "there is no such function"));
        expect("(");
        rows_of(own, number);
        expect(",");
        own.start = whole_number();
        expect(",");
        own.end = whole_number();
        if (own.end <= own.start) {
            fail_at(tokens_[at_ - 1], "a window must end after it starts");
        }
        own.has_unit = take(",");
        own.seconds = 1;
        if (own.has_unit) {
            constexpr std::array<double, 5> seconds = {60, 3600, 86'400, 604'800, 0};
            Word unit = name("a unit, such as days");
            unit.text += lower_case(unit.text.back()) == 's' ? "" : "s";
            own.seconds = seconds[place_of_name(
                unit, {"minutes", "hours", "days", "weeks", "months"}, "there is no such unit")];
        }
        expect(")");
        question_.windows.push_back(std::move(own));
        return number;
    }

    static Condition negated(Condition inner, bool if_so) {
        return if_so ? Condition{Condition::Kind::negation, {std::move(inner)}} : std::move(inner);
    }

    /// `within` is the window whose filter it is, or -1.
    Condition comparison(int within, bool may_stand_alone) {
        Condition own;
        if (next().kind != Kind::word || !is("(", 1)) {
            own.column = column(within);
        } else if (within < 0) {
            own.window = window();
        } else {
            fail_at(next(), "a filter cannot hold a window");
        }
        if (take("IS")) {
            const bool no = take("NOT");
            expect("NULL");
            own.kind = Condition::Kind::is_null;
            return negated(std::move(own), no);
        }
        if (const bool no = is("IN", 1) && take("NOT"); take("IN")) {
            expect("(");
            for (bool more = true; more; more = take(",")) {
                own.constants.push_back(constant());
            }
            expect(")");
            own.kind = Condition::Kind::compare;
            own.orders = {false, true, false};
            return negated(std::move(own), no);
        }
        for (const std::string_view sign : {"=", "!=", "<>", "<", "<=", ">", ">="}) {
            if (take(sign)) {
                own.kind = Condition::Kind::compare;
                own.orders = {sign[0] == '<' || sign == "!=", sign.back() == '=' && sign != "!=",
                              sign.find('>') != sign.npos || sign == "!="};
                own.constants = {constant()};
                return own;
            }
        }
        if (!may_stand_alone || is("AND") || is("OR")) {
            fail_at(next(), "expected a comparison, such as > 0");
        }
        return own;
    }

    Condition factor(int within, bool may_stand_alone) {
        constexpr int deepest = 32;
        if (++depth_ > deepest) {
            fail_at(next(), "it is nested more than ", deepest, " deep");
        }
        Condition own;
        if (!is(".", 1) && take("NOT")) {
            own = negated(factor(within, false), true);
        } else if (take("(")) {
            own = disjunction(within);
            expect(")");
        } else {
            own = comparison(within, may_stand_alone);
        }
        --depth_;
        return own;
    }

    Condition disjunction(int within, bool may_stand_alone = false) {
        const auto simplest = [](Condition list) {
            return list.parts.size() == 1 ? std::move(list.parts[0]) : std::move(list);
        };
        Condition any{Condition::Kind::any};
        for (bool other = true; other; other = take("OR")) {
            Condition all{Condition::Kind::all};
            for (bool more = true; more; more = take("AND")) {
                all.parts.push_back(factor(within, std::exchange(may_stand_alone, false)));
            }
            any.parts.push_back(simplest(std::move(all)));
        }
        return simplest(std::move(any));
    }

    Question question_;
    std::vector<QuestionToken> tokens_;
    std::size_t at_ = 0;
    int depth_ = 0;
};

inline Question parse_question(std::string_view text) {
    constexpr std::size_t longest = 100'000;
    require<LimitError>(text.size() <= longest, "a question may have at most ", longest, " bytes");
    return QuestionParser(text).parse();
}

}  // namespace hgnn::detail
