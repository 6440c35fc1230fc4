// The names under which a program is written, which other solvers can read too.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/lp_tokens.hpp"
#include "hgnn/formats/detail/mps_lines.hpp"

namespace hgnn::detail {

/// The variables or the rows of a program. A name stays if the format has room for it and no
/// earlier one is the same. The others get a hint, as do finite bounds that would read as infinite.
class WrittenNames {
public:
    WrittenNames(const Program& program, std::string_view kind, bool lp) : kind_(kind), lp_(lp) {
        const ProgramTerms& terms = program.terms();
        const bool rows = kind == "row";
        const std::vector<std::string>& given = rows ? terms.row_names : terms.variable_names;
        names_.reserve(given.size());
        for (const std::string& name : given) {
            names_.push_back(portable(name) == name && taken_.insert(name).second ? name : "");
        }
        for (Index n = 0; n < std::ssize(given); ++n) {
            if (names_[n].empty()) {
                names_[n] = unused(portable(given[n]));
                hint(n, "name", as_one_word(given[n]));
            }
            const double lower = (rows ? terms.row_lower : terms.lower)[n];
            const double upper = (rows ? terms.row_upper : terms.upper)[n];
            require(as_bound(lower) < infinity && as_bound(upper) > -infinity, "cannot write the ",
                    kind, ' ', excerpt(given[n]), ": in a file, 1e20 and more count as infinite");
            for (const auto& [side, value] : {std::pair("lower", lower), {"upper", upper}}) {
                if (as_bound(value) != value) {
                    hint(n, side, shortest(value));
                }
            }
        }
    }

    const std::string& operator[](Index n) const { return names_[n]; }

    /// `wanted`, with a number after it if it is taken.
    std::string unused(const std::string& wanted) {
        std::string name = wanted;
        while (!taken_.insert(name).second) {
            name = concat(wanted, '_', ++suffix_);
        }
        return name;
    }

    void hint(Index n, std::string_view property, std::string_view value) {
        hints += ProgramHint{kind_, names_[n], property, value}.line(lp_ ? '\\' : '*');
    }

    std::string hints;  ///< lines for the top of the file

private:
    [[nodiscard]] std::string portable(std::string_view given) const {
        constexpr std::size_t longest = 240;  // with a number after it, within CPLEX's 255
        const auto is_letter = [](char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; };
        const auto fits = [&](char c) {
            return lp_ ? is_letter(c) ||
                             std::string_view("0123456789_.,#()@{}").find(c) != given.npos
                       : c > ' ' && c <= '~' && c != '\'';
        };
        std::string name(given.substr(0, longest));
        std::ranges::replace_if(name, [&](char c) { return !fits(c); }, '_');
        // Some readers take the start of "inflow" for a number.
        const bool reserved =
            lp_ ? (!is_letter(name[0]) && name[0] != '_') || lp_keyword(name) ||
                      is_any_of(name.substr(0, 3), {"inf", "nan"}) ||
                      is_any_of(name, {"free", "subject", "such", "lazy", "user"})
                : opens_mps_comment(name) || mps_keyword(name) || same_letters(name, "MARKER");
        return reserved ? concat('_', name) : name;
    }

    std::string_view kind_;
    bool lp_;
    std::vector<std::string> names_;
    std::unordered_set<std::string> taken_;
    Index suffix_ = 0;
};

/// Whether a number may be left out where the default is 0. Not so -0, whose sign would be lost.
inline bool is_plain_zero(double number) { return number == 0 && !std::signbit(number); }

/// Every reader takes 1e30 as infinite.
inline std::string bound_text(double bound) {
    return shortest(std::isinf(as_bound(bound)) ? std::copysign(1e30, bound) : bound);
}

}  // namespace hgnn::detail
