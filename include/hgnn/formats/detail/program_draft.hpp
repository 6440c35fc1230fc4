// A program while its file is read, and what the readers of MPS and LP do alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/program_hints.hpp"

namespace hgnn::detail {

/// A variable, or a row, which has no cost and is no integer.
struct ProgramPart {
    std::string name;
    double lower = 0;
    double upper = infinity;
    double cost = 0;
    bool integer = false;
};

class ProgramDraft {
public:
    explicit ProgramDraft(std::string file) : file_(std::move(file)) {}

    template <class... Parts>
    [[noreturn]] void refuse(const Parts&... cause) const {
        fail<DataError>(file_, ":", line, ": ", cause...);
    }

    [[noreturn]] void refuse_nonlinear(std::string_view what) const {
        refuse("here is ", what, ", and hgnn takes only linear constraints and objectives");
    }

    template <class... Parts>
    void note(const Parts&... text) {
        notes.push_back(concat("line ", line, ": ", text...));
    }

    void require_reachable(const ProgramPart& part) const {
        if (part.lower == infinity || part.upper == -infinity) {
            refuse(excerpt(part.name), " would have to be infinite, as 1e20 and more count");
        }
    }

    [[nodiscard]] double finite(double coefficient) const {
        if (!std::isfinite(coefficient)) {
            refuse("a coefficient must be finite");
        }
        return coefficient;
    }

    Program finish() {
        require<DataError>(!variables.empty(), file_, ": the file has no variable");
        follow_hints(variables, "variable");
        follow_hints(rows, "row");
        uncross();
        const auto numbers = [](const std::vector<ProgramPart>& parts,
                                double ProgramPart::* member) {
            Vector list(parts.size());
            std::ranges::transform(parts, list.begin(), member);
            return list;
        };
        ProgramTerms terms{.sense = sense,
                           .objective = numbers(variables, &ProgramPart::cost),
                           .constant = constant,
                           .row_lower = numbers(rows, &ProgramPart::lower),
                           .row_upper = numbers(rows, &ProgramPart::upper),
                           .lower = numbers(variables, &ProgramPart::lower),
                           .upper = numbers(variables, &ProgramPart::upper)};
        for (ProgramPart& variable : variables) {
            terms.integer.push_back(variable.integer);
            terms.variable_names.push_back(std::move(variable.name));
        }
        for (ProgramPart& row : rows) {
            terms.row_names.push_back(std::move(row.name));
        }
        Coefficients matrix(std::ssize(rows), std::ssize(variables), entries);
        Index tiny = 0;
        for (Index at = 0; at < matrix.entries(); ++at) {
            require<DataError>(std::isfinite(matrix.value(at)), file_,
                               ": a repeated entry adds up to infinity");
            tiny += matrix.value(at) != 0 && std::abs(matrix.value(at)) <= 1e-9 ? 1 : 0;
        }
        if (tiny > 0) {
            notes.push_back(concat("entries of at most 1e-9: ", tiny,
                                   ". PDHG and MWU keep them, and SCIP solves without them"));
        }
        return {std::move(matrix), std::move(terms)};
    }

    Index line = 1;  ///< that messages name
    Sense sense = Sense::minimize;
    double constant = 0;
    std::vector<ProgramPart> variables;
    std::vector<ProgramPart> rows;
    std::vector<Coefficients::Entry> entries;
    std::vector<ProgramHint> hints;
    std::vector<std::string> notes;

private:
    void follow_hints(std::vector<ProgramPart>& parts, std::string_view kind) const {
        std::unordered_map<std::string, ProgramPart*> named;
        for (std::size_t n = 0; !hints.empty() && n < parts.size(); ++n) {
            named.emplace(parts[n].name, &parts[n]);
        }
        for (const ProgramHint& hint : hints) {
            const auto found = named.find(std::string(hint.name));
            if (hint.kind != kind || found == named.end()) {
                continue;
            }
            ProgramPart& part = *found->second;
            const auto exact = parse<double>(hint.value);
            if (hint.property == "name") {
                part.name = from_one_word(hint.value);
            } else if (exact && std::isfinite(*exact) &&
                       (hint.property == "lower" || hint.property == "upper")) {
                double& side = hint.property == "lower" ? part.lower : part.upper;
                if (side == as_bound(*exact) ||
                    std::abs(side - *exact) <= 1e-14 * std::abs(*exact)) {
                    side = *exact;
                }
            }
        }
    }

    /// A Program's intervals are never empty. The upper end of an empty one becomes a row of its
    /// own, so that every solver finds the contradiction, and can prove it.
    void uncross() {
        const auto split = [&](ProgramPart& part, const char* what) {
            notes.push_back(concat(what, excerpt(part.name), " must lie between ", part.lower,
                                   " and ", part.upper, ", so the program is infeasible"));
            ProgramPart row{part.name + ".upper", -infinity, std::exchange(part.upper, part.lower)};
            rows.push_back(std::move(row));
            return static_cast<Vertex>(rows.size() - 1);
        };
        std::unordered_map<Vertex, Vertex> twin_of;
        for (Vertex j = 0; j < std::ssize(rows); ++j) {
            if (rows[j].lower > rows[j].upper) {
                twin_of[j] = split(rows[j], "the row ");
            }
        }
        for (std::size_t n = twin_of.empty() ? 0 : entries.size(); n-- > 0;) {
            if (const auto twin = twin_of.find(entries[n].row); twin != twin_of.end()) {
                entries.push_back({twin->second, entries[n].column, entries[n].value});
            }
        }
        for (Vertex i = 0; i < std::ssize(variables); ++i) {
            if (variables[i].lower > variables[i].upper) {
                entries.push_back({split(variables[i], "the variable "), i, 1});
            }
        }
    }

    std::string file_;
};

}  // namespace hgnn::detail
