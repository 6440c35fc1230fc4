// Writes CPLEX's LP format, in the part of it that other solvers read too.
#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "hgnn/formats/detail/program_names.hpp"

namespace hgnn::detail {

class LpWriter {
public:
    explicit LpWriter(const Program& program)
        : program_(program), variables_(program, "variable", true), rows_(program, "row", true) {
        const ProgramTerms& terms = program.terms();
        line(terms.sense == Sense::minimize ? "Minimize" : "Maximize");
        line(concat(' ', rows_.unused("obj"), ':'));
        // With every variable, also at no cost, since their first mention gives their order.
        for (Index i = 0; i < program.variables(); ++i) {
            term(terms.objective[i], variables_[i]);
        }
        if (terms.constant != 0) {
            term(terms.constant, "");
        }
        line("Subject To");
        for (Index j = 0; j < program.rows(); ++j) {
            add_row(j, as_bound(terms.row_lower[j]), as_bound(terms.row_upper[j]));
        }
        line("Bounds");
        for (Index i = 0; i < program.variables(); ++i) {
            add_bounds(variables_[i], as_bound(terms.lower[i]), as_bound(terms.upper[i]));
        }
        if (program.integers() > 0) {
            line("Generals");
        }
        for (Index i = 0; i < program.variables(); ++i) {
            if (terms.integer[i]) {
                line(concat(' ', variables_[i]));
            }
        }
        line("End\n");
    }

    [[nodiscard]] std::string text() const { return variables_.hints + rows_.hints + text_; }

private:
    void line(std::string_view start) {
        text_ += text_.empty() ? "" : "\n";
        line_start_ = text_.size();
        text_ += start;
    }

    void term(double factor, std::string_view name) {
        constexpr std::size_t width = 80;
        if (text_.size() - line_start_ > width) {
            line("  ");
        }
        text_.append(std::signbit(factor) ? " - " : " + ").append(shortest(std::abs(factor)));
        text_.append(name.empty() ? "" : " ").append(name);
    }

    void add_side(Index j, const std::string& name, const char* comparison, double side) {
        line(concat(' ', name, ':'));
        program_.matrix().for_each_in_row(j, [&](Index i, double a) { term(a, variables_[i]); });
        if (program_.matrix().row(j).empty() && program_.variables() > 0) {
            term(0, variables_[0]);
        }
        text_.append(comparison).append(bound_text(side));
    }

    /// A range is two rows, since SCIP and HiGHS read no other form of it.
    void add_row(Index j, double lower, double upper) {
        if (lower == upper || lower == -infinity) {
            add_side(j, rows_[j], lower == upper ? " = " : " <= ", upper);
            return;
        }
        add_side(j, rows_[j], " >= ", lower);
        if (upper < infinity) {
            const std::string twin = rows_.unused(rows_[j] + "_upper");
            line(ProgramHint{"row", twin, "continues", rows_[j]}.line('\\'));
            text_.pop_back();
            add_side(j, twin, " <= ", upper);
        }
    }

    void add_bounds(const std::string& name, double lower, double upper) {
        if (upper < infinity) {
            line(concat(' ', shortest(lower), " <= ", name, " <= ", shortest(upper)));
        } else if (!is_plain_zero(lower)) {
            line(concat(' ', name, lower == -infinity ? " free" : concat(" >= ", shortest(lower))));
        }
    }

    const Program& program_;
    WrittenNames variables_;
    WrittenNames rows_;
    std::string text_;
    std::size_t line_start_ = 0;
};

}  // namespace hgnn::detail
