// Fixes variables of a program one at a time, while no row is left without a way to hold.
#pragma once

#include <utility>
#include <vector>

#include "hgnn/opt/biases.hpp"

namespace hgnn::detail {

/// The variables whose biases are worth acting on. One that is in a single row is mostly that row's
/// slack: it follows from the others, and fixing it would bind them. Such variables count only in a
/// program that has no others.
inline std::vector<Index> decisive_variables(const Program& program, const Biases& biases) {
    require_valid(biases, program);
    std::vector<Index> all;
    std::vector<Index> shared;
    for (Index i = 0; i < program.variables(); ++i) {
        if (biases[i]) {
            all.push_back(i);
            if (program.transposed().row(i).size() > 1) {
                shared.push_back(i);
            }
        }
    }
    return shared.empty() ? all : shared;
}

/// Refers to its program.
class Fixings {
public:
    explicit Fixings(const Program& program) : program_(program), terms_(program.terms()) {
        const auto extreme = [&](const Vector& if_positive, const Vector& otherwise) {
            Vector sums(program.rows());
            aggregate(
                program.matrix(),
                [&](Index, Index i, double a) {
                    return a == 0 ? 0 : a * (a > 0 ? if_positive : otherwise)[i];
                },
                Sum<double>({sums.data(), static_cast<std::size_t>(sums.size())}));
            return sums;
        };
        least_ = extreme(terms_.lower, terms_.upper);
        most_ = extreme(terms_.upper, terms_.lower);
    }

    /// For a variable that has both bounds.
    void fix_if_possible(Index i, double value) {
        constexpr double tolerance = 1e-6;
        const double above = value - terms_.lower[i];
        const double below = terms_.upper[i] - value;
        // What the fixing takes from the range of a row, at its low end and at its high end.
        const auto rise = [&](double a) { return a > 0 ? a * above : -a * below; };
        const auto fall = [&](double a) { return rise(-a); };
        bool possible = above >= 0 && below >= 0;
        program_.transposed().for_each_in_row(i, [&](Index j, double a) {
            possible = possible && least_[j] + rise(a) <= terms_.row_upper[j] + tolerance &&
                       most_[j] - fall(a) >= terms_.row_lower[j] - tolerance;
        });
        if (possible) {
            program_.transposed().for_each_in_row(i, [&](Index j, double a) {
                least_[j] += rise(a);
                most_[j] -= fall(a);
            });
            terms_.lower[i] = terms_.upper[i] = value;
        }
    }

    /// The same variables. Rows that now always hold are left out, which saves a solver's time.
    [[nodiscard]] Program program() const {
        std::vector<Vertex> open;
        for (Vertex j = 0; j < program_.rows(); ++j) {
            if (least_[j] < terms_.row_lower[j] || most_[j] > terms_.row_upper[j]) {
                open.push_back(j);
            }
        }
        ProgramTerms terms = terms_;
        terms.row_lower = terms_.row_lower(open);
        terms.row_upper = terms_.row_upper(open);
        terms.row_names.clear();
        return {select_rows(program_.matrix(), open), std::move(terms)};
    }

private:
    const Program& program_;
    ProgramTerms terms_;
    Vector least_;  // of each row's activity, within the bounds
    Vector most_;
};

}  // namespace hgnn::detail
