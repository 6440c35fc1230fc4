// Reads CPLEX's LP format. A keyword such as `gen` or `end` may also name a variable, so the words
// around it decide, and where they cannot the file is refused.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/lp_tokens.hpp"

namespace hgnn::detail {

class LpReader {
public:
    /// The reader and the draft refer to `text`.
    LpReader(ProgramDraft& draft, std::string_view text) : draft_(draft), tokens_(text, draft) {}

    void read() {
        const auto first = keyword_at(0);
        if (!is(LpToken::end) && (!first || first->section > LpSection::rows)) {
            const LpToken word = tokens_.take();
            draft_.refuse("an LP file starts with Minimize or Maximize, as in CPLEX's format; got ",
                          excerpt(word.text));
        }
        while (!is(LpToken::end) && section_ != LpSection::end) {
            open_section();
            if (section_ <= LpSection::maximize) {
                read_objective();
                continue;
            }
            while (section_ != LpSection::end && !is(LpToken::end) && !at_heading()) {
                read_statement();
            }
        }
        read_epilogue();
        note_look_alikes();
        for (const Vertex i : binaries_) {
            ProgramPart& variable = draft_.variables[i];
            if (variable.lower < 0 || (variable.upper > 1 && variable.upper < infinity)) {
                draft_.notes.push_back(concat("the binary variable ", excerpt(variable.name),
                                              " has wider bounds, and stays within 0 and 1"));
            }
            variable.lower = std::max(variable.lower, 0.0);
            variable.upper = std::min(variable.upper, 1.0);
        }
    }

private:
    using Terms = std::vector<std::pair<Vertex, double>>;

    struct Heading {
        LpSection section;
        std::size_t tokens = 1;
    };

    struct Column {
        std::size_t term = 0;  // its place in `terms_`, if it is there
        bool has_lower = false;
        bool has_upper = false;
    };

    bool is(LpToken::Kind kind, std::size_t ahead = 0) { return tokens_.peek(ahead).kind == kind; }

    bool is_word(std::string_view word, std::size_t ahead = 0) {
        return is(LpToken::name, ahead) && same_letters(tokens_.peek(ahead).text, word);
    }

    [[noreturn]] void expected(const char* what) {
        const LpToken token = tokens_.take();
        if (token.kind == LpToken::other && token.text != "]") {
            draft_.refuse_nonlinear(concat(excerpt(token.text), ", as in a ",
                                           token.text == "->"  ? "conditional constraint"
                                           : token.text == ":" ? "special ordered set"
                                                               : "quadratic term"));
        }
        if (token.kind == LpToken::end) {
            draft_.refuse("the file ends where ", what, " must follow, so it may be cut short");
        }
        draft_.refuse("this line has ", excerpt(token.text), " where ", what, " must stand");
    }

    /// The heading that the words there spell, whatever surrounds them.
    std::optional<Heading> keyword_at(std::size_t ahead) {
        if (!is(LpToken::name, ahead)) {
            return std::nullopt;
        }
        const auto pair = [&](std::string_view first, std::string_view second) {
            return is_word(first, ahead) && same_letters(tokens_.peek(ahead + 1).text, second) &&
                   !tokens_.peek(ahead + 1).starts_line;
        };
        if (pair("subject", "to") || pair("such", "that")) {
            return Heading{LpSection::rows, 2};
        }
        if (pair("lazy", "constraints") || pair("user", "cuts")) {
            // Gurobi may put the rows' level of laziness after it.
            const bool level = is(LpToken::number, ahead + 2) &&
                               !tokens_.peek(ahead + 2).starts_line &&
                               tokens_.peek(ahead + 3).starts_line;
            return Heading{LpSection::more_rows, level ? 3U : 2U};
        }
        if (pair("general", "constraints")) {
            return Heading{LpSection::nonlinear, 2};
        }
        if (pair("semi", "-") && is_word("continuous", ahead + 2)) {
            return Heading{LpSection::semi_continuous, 3};
        }
        const auto section = lp_keyword(tokens_.peek(ahead).text);
        return section ? std::optional(Heading{*section}) : std::nullopt;
    }

    /// Whether a section starts here, where a variable could stand too.
    bool at_heading() {
        const auto heading = keyword_at(0);
        if (!heading || heading->tokens > 1 || is(LpToken::end, 1)) {
            return heading.has_value();
        }
        const bool alone = tokens_.peek().starts_line && tokens_.peek(1).starts_line;
        const bool known = column_of_.contains(tokens_.peek().text);
        if (section_ >= LpSection::integers) {  // a list of names
            if (known && alone) {
                draft_.refuse(excerpt(tokens_.take().text),
                              " may be the variable or a heading; rename the variable");
            }
            return !known;
        }
        if (alone || (!known && is(LpToken::sign, 1) && is(LpToken::number, 2) &&
                      is(LpToken::comparison, 3))) {
            return true;
        }
        return !is(LpToken::sign, 1) && !is(LpToken::comparison, 1) && !is_word("free", 1) &&
               (section_ > LpSection::maximize || !keyword_at(1));
    }

    void open_section() {
        const auto heading = keyword_at(0);
        if (!heading) {
            expected("a sign, or a heading such as Subject To,");
        }
        heading_ = tokens_.peek().text;
        for (std::size_t n = 0; n < heading->tokens; ++n) {
            tokens_.take();
        }
        if (std::exchange(begun_, true) &&
            (heading->section <= LpSection::maximize ||
             (heading->section == LpSection::rows && section_ >= LpSection::integers))) {
            draft_.refuse(excerpt(heading_),
                          " comes too late: one objective and then the "
                          "constraints go before the lists of variables");
        }
        section_ = heading->section;
    }

    void read_epilogue() {
        if (section_ != LpSection::end) {
            draft_.notes.emplace_back("the file has no End, so it may have been cut short");
        }
        for (bool first = true; !is(LpToken::end); first = false) {
            const bool matters = is(LpToken::comparison) || (keyword_at(0) && !is_word("end"));
            tokens_.take();
            if (matters) {
                draft_.refuse("the program goes on after End");
            }
            if (first) {
                draft_.note("the text after End is ignored");
            }
        }
    }

    /// The format has no parentheses, division or semicolons, but allows all three in names.
    void note_look_alikes() {
        for (const ProgramPart& variable : draft_.variables) {
            std::string_view core = variable.name;
            core.remove_prefix(std::min(core.find_first_not_of('('), core.size()));
            core = core.substr(0, core.find_first_of(");/"));
            if (core != variable.name && column_of_.contains(core)) {
                draft_.notes.push_back(concat(excerpt(variable.name),
                                              " is a variable of its own, and no term in ",
                                              excerpt(core)));
            }
        }
    }

    Vertex take_variable() {
        if (!is(LpToken::name)) {
            expected("a variable");
        }
        const std::string_view name = tokens_.take().text;
        const auto [place, is_new] = column_of_.emplace(name, static_cast<Vertex>(columns_.size()));
        if (is_new) {
            if (std::ranges::count(name, '[') > std::ranges::count(name, ']')) {
                draft_.refuse("the name ", excerpt(name), " does not close its bracket");
            }
            columns_.emplace_back();
            draft_.variables.push_back({std::string(name)});
            if (section_ >= LpSection::bounds) {
                draft_.note(excerpt(name), " is in neither the objective nor a constraint");
            }
        }
        return place->second;
    }

    double take_signs() {
        double sign = 1;
        while (is(LpToken::sign)) {
            sign *= tokens_.take().value;
        }
        return sign;
    }

    double take_number() {
        const double sign = take_signs();
        if (!is(LpToken::number)) {
            expected("a number");
        }
        return sign * tokens_.take().value;
    }

    double take_comparison() {
        if (!is(LpToken::comparison)) {
            expected(section_ == LpSection::bounds ? "<=, >=, = or free" : "a sign, <=, >= or =");
        }
        return tokens_.take().value;
    }

    /// Reads a sum into `terms_`, and returns its constant.
    double read_sum() {
        terms_.clear();
        double constant = 0;
        const auto at_variable = [&] { return is(LpToken::name) && !at_heading(); };
        for (bool more = is(LpToken::number) || at_variable(); more || is(LpToken::sign);) {
            more = false;
            const double sign = take_signs();
            const bool counted = is(LpToken::number);
            const double factor = draft_.finite(counted ? sign * tokens_.take().value : sign);
            if (at_variable()) {
                const Vertex i = take_variable();
                if (std::size_t& term = columns_[i].term;
                    term < terms_.size() && terms_[term].first == i) {
                    terms_[term].second = draft_.finite(terms_[term].second + factor);
                } else {
                    term = terms_.size();
                    terms_.emplace_back(i, factor);
                }
            } else if (counted) {
                constant = draft_.finite(constant + factor);
            } else {
                expected("a number or a variable");
            }
        }
        return constant;
    }

    void read_objective() {
        draft_.sense = section_ == LpSection::minimize ? Sense::minimize : Sense::maximize;
        if (is(LpToken::label)) {
            tokens_.take();
        }
        draft_.constant = read_sum();
        for (const auto& [i, cost] : terms_) {
            draft_.variables[i].cost = cost;
        }
    }

    void read_statement() {
        if (section_ <= LpSection::more_rows) {
            read_row();
        } else if (section_ == LpSection::bounds) {
            read_bound();
        } else if (section_ <= LpSection::binaries) {
            const Vertex i = take_variable();
            draft_.variables[i].integer = true;
            if (section_ == LpSection::binaries) {
                binaries_.push_back(i);
            }
        } else {
            tokens_.take();
            draft_.refuse_nonlinear(section_ == LpSection::semi_continuous
                                        ? "a semi-continuous or semi-integer variable"
                                        : concat("an entry of the section ", excerpt(heading_)));
        }
    }

    /// Says that `part` is at most (-1), equal to (0) or at least (1) the value.
    void limit(ProgramPart& part, double way, double value) {
        part.lower = way >= 0 ? as_bound(value) : part.lower;
        part.upper = way <= 0 ? as_bound(value) : part.upper;
        draft_.require_reachable(part);
    }

    /// `first` and `second` are the comparisons on the two sides, as they are written.
    void require_range(double first, double second) const {
        if (first * second <= 0) {
            draft_.refuse("a range has <= on both sides, or >= on both");
        }
    }

    /// Whether the row starts as 2 <= x + y does, and not as 0 <= 2, which has no variable.
    bool starts_with_side() {
        std::size_t at = is(LpToken::sign) ? 1 : 0;
        if (!is(LpToken::number, at) || !is(LpToken::comparison, at + 1)) {
            return false;
        }
        at += is(LpToken::sign, at + 2) ? 3 : 2;
        return !is(LpToken::number, at) ||
               (!tokens_.peek(at + 1).starts_line && !is(LpToken::label, at + 1));
    }

    void read_row() {
        // In x >= 2 - y, the rest of the line would pass for the start of the next row.
        const bool shares_line = !tokens_.peek().starts_line && !is(LpToken::label);
        const Index first_line = tokens_.peek().line;
        ProgramPart row{is(LpToken::label) ? std::string(tokens_.take().text) : "", -infinity};
        if (is(LpToken::label) && is(LpToken::other, 1)) {
            tokens_.take();  // S1:: opens a special ordered set, which is refused below
        }
        const bool side_first = starts_with_side();
        const double side = side_first ? take_number() : 0;
        const double first = side_first ? take_comparison() : 0;
        const double constant = read_sum();
        if (shares_line && !draft_.rows.empty() && !is(LpToken::other) &&
            (!is(LpToken::comparison) || tokens_.peek().line != first_line)) {
            draft_.line = first_line;
            draft_.refuse(
                "a constraint has its variables on the left, and one number on the right");
        }
        if (side_first) {
            limit(row, -first, side - constant);
        }
        if (!side_first || is(LpToken::comparison)) {
            const double way = take_comparison();
            if (side_first) {
                require_range(first, way);
            }
            limit(row, way, take_number() - constant);
        }
        add_row(std::move(row));
    }

    void add_row(ProgramPart row) {
        // The hint stands on the line before the row, so it is among the last that were seen.
        const auto hints =
            std::span(draft_.hints).last(std::min<std::size_t>(2, draft_.hints.size()));
        if (!draft_.rows.empty() && terms_ == last_terms_ &&
            std::ranges::any_of(hints, [&](const ProgramHint& hint) {
                return hint.property == "continues" && hint.name == row.name &&
                       hint.value == draft_.rows.back().name;
            })) {
            ProgramPart& last = draft_.rows.back();
            last.lower = std::max(last.lower, row.lower);
            last.upper = std::min(last.upper, row.upper);
            return;
        }
        for (const auto& [i, value] : terms_) {
            if (value != 0) {
                draft_.entries.push_back({static_cast<Vertex>(draft_.rows.size()), i, value});
            }
        }
        draft_.rows.push_back(std::move(row));
        last_terms_.swap(terms_);
    }

    void bound(Vertex i, double way, double value) {
        ProgramPart& variable = draft_.variables[i];
        const auto replaces = [&](bool& stated, double old) {
            return std::exchange(stated, true) && std::isfinite(old) && old != as_bound(value);
        };
        const bool lower = way >= 0 && replaces(columns_[i].has_lower, variable.lower);
        const bool upper = way <= 0 && replaces(columns_[i].has_upper, variable.upper);
        if (lower || upper) {
            draft_.note("this bound of ", excerpt(variable.name), " replaces an earlier one");
        }
        limit(variable, way, value);
    }

    void read_bound() {
        const bool side_first = !is(LpToken::name);
        const double side = side_first ? take_number() : 0;
        const double first = side_first ? take_comparison() : 0;
        const Vertex i = take_variable();
        if (side_first) {
            bound(i, -first, side);
        } else if (is_word("free")) {
            tokens_.take();
            bound(i, 1, -infinity);
            bound(i, -1, infinity);
            return;
        }
        if (!side_first || is(LpToken::comparison)) {
            const double way = take_comparison();
            if (side_first) {
                require_range(first, way);
            }
            bound(i, way, take_number());
        }
    }

    ProgramDraft& draft_;
    LpTokens tokens_;
    LpSection section_ = LpSection::minimize;
    std::string_view heading_;
    bool begun_ = false;
    std::unordered_map<std::string_view, Vertex> column_of_;
    std::vector<Column> columns_;
    std::vector<Vertex> binaries_;
    Terms terms_;
    Terms last_terms_;
};

}  // namespace hgnn::detail
