// Writes MPS. With short names the fields start in the fixed columns, so either layout reads it.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "hgnn/formats/detail/program_names.hpp"

namespace hgnn::detail {

class MpsWriter {
public:
    explicit MpsWriter(const Program& program)
        : terms_(program.terms()),
          variables_(program, "variable", false),
          rows_(program, "row", false),
          objective_(rows_.unused("obj")) {
        add(row_lines_, "N", objective_);
        if (terms_.constant != 0) {
            add(rhs_, "", rhs_set_, objective_, shortest(-terms_.constant));
        }
        for (Index j = 0; j < program.rows(); ++j) {
            add_row(j, as_bound(terms_.row_lower[j]), as_bound(terms_.row_upper[j]));
        }
        for (Index i = 0; i < program.variables(); ++i) {
            mark(terms_.integer[i]);
            const std::size_t start = columns_.size();
            program.transposed().for_each_in_row(i, [&](Index j, double value) {
                if (value != 0) {
                    add(columns_, "", variables_[i], rows_[j], shortest(value));
                }
            });
            if (!is_plain_zero(terms_.objective[i]) || columns_.size() == start) {
                add(columns_, "", variables_[i], objective_, shortest(terms_.objective[i]));
            }
            add_bounds(i, as_bound(terms_.lower[i]), as_bound(terms_.upper[i]));
        }
        mark(false);
    }

    [[nodiscard]] std::string text() const {
        return variables_.hints + rows_.hints + "NAME          program\n" +
               (terms_.sense == Sense::maximize ? "OBJSENSE\n    MAX\n" : "") + "ROWS\n" +
               row_lines_ + "COLUMNS\n" + columns_ + "RHS\n" + rhs_ +
               (ranges_.empty() ? "" : "RANGES\n" + ranges_) +
               (bounds_.empty() ? "" : "BOUNDS\n" + bounds_) + "ENDATA\n";
    }

private:
    static void add(std::string& text, std::string_view type, std::string_view first,
                    std::string_view second = {}, std::string_view number = {}) {
        const auto field = [&](std::string_view word, std::size_t width, std::size_t gap) {
            text.append(word).append(width - std::min(width, word.size()) + gap, ' ');
        };
        text += ' ';
        field(type, 2, 1);
        field(first, 8, 2);
        field(second, 8, 2);
        text += number;
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }

    void mark(bool integers) {
        if (std::exchange(integers_, integers) != integers) {
            add(columns_, "", "MARKER", "'MARKER'",
                integers ? "               'INTORG'" : "               'INTEND'");
        }
    }

    /// A range starts at the side nearer to 0, so that rounding is small beside the other.
    void add_row(Index j, double lower, double upper) {
        const bool from_lower = std::abs(lower) < std::abs(upper);
        const double side = from_lower ? lower : upper;
        add(row_lines_, lower == upper ? "E" : from_lower ? "G" : "L", rows_[j]);
        if (!is_plain_zero(side)) {
            add(rhs_, "", rhs_set_, rows_[j], bound_text(side));
        }
        if (const double width = upper - lower; width > 0 && width < infinity) {
            add(ranges_, "", range_set_, rows_[j], shortest(width));
            if (from_lower ? lower + width != upper : upper - width != lower) {
                rows_.hint(j, from_lower ? "upper" : "lower", shortest(from_lower ? upper : lower));
            }
        }
    }

    /// An integer always gets an upper bound, since readers differ on what it has without one.
    void add_bounds(Index i, double lower, double upper) {
        const auto bound = [&](std::string_view type, std::string_view number = {}) {
            add(bounds_, type, bound_set_, variables_[i], number);
        };
        if (lower == -infinity) {
            bound(upper == infinity ? "FR" : "MI");
        } else if (!is_plain_zero(lower)) {
            bound("LO", shortest(lower));
        }
        if (upper < infinity) {
            bound("UP", shortest(upper));
        } else if (terms_.integer[i] && lower > -infinity) {
            bound("PL");
        }
    }

    const ProgramTerms& terms_;
    WrittenNames variables_;
    WrittenNames rows_;
    std::string objective_;
    // Some readers take a set that is named like a row or a variable for that one.
    std::string rhs_set_ = rows_.unused("side");
    std::string range_set_ = rows_.unused("range");
    std::string bound_set_ = variables_.unused("bound");
    std::string row_lines_;
    std::string columns_;
    std::string rhs_;
    std::string ranges_;
    std::string bounds_;
    bool integers_ = false;
};

}  // namespace hgnn::detail
