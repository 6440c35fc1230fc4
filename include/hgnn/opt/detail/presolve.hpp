// The steps of presolve that leave the remaining entries as they are (Andersen and Andersen, 1995):
//
//     a row that always holds                     goes
//     a row with one variable                     becomes its bounds
//     a row that holds only at a corner           fixes its variables there
//     a variable that is best at one bound        is fixed, if no row objects to that direction
//     a variable whose only row is an equation    becomes that row's range
//
// Points, duals and certificates are mapped back. A solver checks them on the program as given, so
// no answer rests on this file.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/opt/program.hpp"

namespace hgnn::detail {

/// Refers to its program.
class Presolve {
public:
    explicit Presolve(const Program& program)
        : given_(program),
          costs_(program.direction() * program.terms().objective),
          lower_(program.terms().lower),
          upper_(program.terms().upper),
          row_lower_(program.terms().row_lower),
          row_upper_(program.terms().row_upper),
          prices_(Vector::Zero(program.rows())),
          has_row_(program.rows(), true),
          has_slack_(program.rows(), false),
          is_slack_(program.variables(), false) {
        constexpr int most_rounds = 20;
        bool changed = true;
        for (int round = 0; round < most_rounds && changed && !broken_row_; ++round) {
            changed = false;
            for (Index j = 0; j < program.rows() && !broken_row_; ++j) {
                changed = (has_row_[j] && remove_row(j)) || changed;
            }
            for (Index i = 0; i < program.variables() && !broken_row_; ++i) {
                changed = (is_open(i) && remove_variable(i)) || changed;
            }
        }
        build();
    }

    /// The given program itself, if nothing was removed.
    [[nodiscard]] const Program& rest() const { return rest_ ? *rest_ : given_; }

    [[nodiscard]] Vector point(const Vector& x) const { return restore_variables(x, 1); }
    [[nodiscard]] Vector ray(const Vector& x) const { return restore_variables(x, 0); }
    /// Both for the objective that is minimised.
    [[nodiscard]] Vector duals(const Vector& y) const { return restore_rows(spread(y), 1); }
    [[nodiscard]] Vector certificate(const Vector& y) const { return restore_rows(spread(y), 0); }

    /// For proves_infeasible(), if presolve met a row that cannot hold.
    [[nodiscard]] std::optional<Vector> contradiction() const {
        if (!broken_row_) {
            return std::nullopt;
        }
        const auto [row, sign] = *broken_row_;
        return restore_rows(sign * Vector::Unit(given_.rows(), row), 0);
    }

private:
    /// A row that gave a variable's bound, and so takes the reduced cost that presses on it.
    struct Source {
        Index row;
        Index variable;
        double entry;
        double pressure;  // 1 for a lower bound, and -1 for an upper one
    };

    struct Slack {
        Index row;
        Index variable;
        double entry;
        double side;
    };

    [[nodiscard]] bool is_open(Index i) const { return !is_slack_[i] && lower_[i] < upper_[i]; }

    void for_each_open(Index j, const auto& visit) const {
        given_.matrix().for_each_in_row(j, [&](Index i, double a) {
            if (a != 0 && is_open(i)) {
                visit(i, a);
            }
        });
    }

    /// What the fixed variables add to row j, and the size of those terms.
    [[nodiscard]] std::pair<double, double> settled(Index j) const {
        std::pair<double, double> sums;
        given_.matrix().for_each_in_row(j, [&](Index i, double a) {
            if (!is_slack_[i] && !is_open(i)) {
                sums = {sums.first + a * lower_[i], sums.second + std::abs(a * lower_[i])};
            }
        });
        return sums;
    }

    bool remove_row(Index j) {
        const auto [fixed, size] = settled(j);
        const double low = row_lower_[j] - fixed;
        const double high = row_upper_[j] - fixed;
        double least = 0;
        double most = 0;
        Index count = 0;
        for_each_open(j, [&](Index i, double a) {
            least += a * (a > 0 ? lower_[i] : upper_[i]);
            most += a * (a > 0 ? upper_[i] : lower_[i]);
            ++count;
        });
        // A sum of decimal fractions that is meant to equal a side may miss it by this much.
        const double rounding = 1e-13 * size;
        if (least > high + rounding || most < low - rounding) {
            broken_row_ = {j, least > high + rounding ? -1 : 1};
            return false;
        }
        if (least >= high - rounding || most <= low + rounding) {
            const double way = least >= high - rounding ? 1 : -1;
            for_each_open(j, [&](Index i, double a) {
                sources_.push_back({j, i, a, way * a > 0 ? -1.0 : 1.0});
                fix(i, way * a > 0 ? lower_[i] : upper_[i]);
            });
        } else if (count == 1) {
            for_each_open(j, [&](Index i, double a) { tighten(j, i, a, low / a, high / a); });
        } else if (least < low || most > high) {
            return false;
        }
        has_row_[j] = false;
        return true;
    }

    void fix(Index i, double value) { lower_[i] = upper_[i] = value; }

    void tighten(Index j, Index i, double a, double one_end, double other_end) {
        if (const double lower = std::min(one_end, other_end); lower > lower_[i]) {
            lower_[i] = std::min(lower, upper_[i]);
            sources_.push_back({j, i, a, 1});
        }
        if (const double upper = std::max(one_end, other_end); upper < upper_[i]) {
            upper_[i] = std::max(upper, lower_[i]);
            sources_.push_back({j, i, a, -1});
        }
    }

    bool remove_variable(Index i) {
        bool may_fall = costs_[i] >= 0 && std::isfinite(lower_[i]);
        bool may_rise = costs_[i] <= 0 && std::isfinite(upper_[i]);
        Index count = 0;
        Slack slack{};
        given_.transposed().for_each_in_row(i, [&](Index j, double a) {
            if (a != 0 && has_row_[j]) {
                may_fall = may_fall && std::isinf((a > 0 ? row_lower_ : row_upper_)[j]);
                may_rise = may_rise && std::isinf((a > 0 ? row_upper_ : row_lower_)[j]);
                slack = {j, i, a, row_lower_[j]};
                ++count;
            }
        });
        if (may_fall || may_rise) {
            fix(i, may_fall ? lower_[i] : upper_[i]);
            return true;
        }
        return count == 1 && row_upper_[slack.row] == slack.side && !has_slack_[slack.row] &&
               remove_slack(slack);
    }

    /// x = (side - the row's other terms) / entry, so its cost passes to those terms.
    bool remove_slack(const Slack& slack) {
        const auto [j, i, a, side] = slack;
        double largest_entry = 0;
        for_each_open(
            j, [&](Index, double b) { largest_entry = std::max(largest_entry, std::abs(b)); });
        if (std::abs(a) < 1e-3 * largest_entry) {  // dividing by it would magnify errors
            return false;
        }
        row_lower_[j] = side - a * (a > 0 ? upper_[i] : lower_[i]);
        row_upper_[j] = side - a * (a > 0 ? lower_[i] : upper_[i]);
        prices_[j] = costs_[i] / a;
        for_each_open(j, [&](Index k, double b) { costs_[k] -= prices_[slack.row] * b; });
        has_slack_[j] = is_slack_[i] = true;
        slacks_.push_back(slack);
        return true;
    }

    void build() {
        std::vector<Vertex> place(given_.variables());
        for (Vertex i = 0; i < given_.variables(); ++i) {
            if (is_open(i)) {
                place[i] = static_cast<Vertex>(variables_.size());
                variables_.push_back(i);
            }
        }
        for (Vertex j = 0; j < given_.rows(); ++j) {
            if (has_row_[j]) {
                rows_.push_back(j);
            }
        }
        if (std::ssize(rows_) == given_.rows() && std::ssize(variables_) == given_.variables()) {
            return;
        }
        ProgramTerms terms{.objective = costs_(variables_),
                           .row_lower = row_lower_(rows_),
                           .row_upper = row_upper_(rows_),
                           .lower = lower_(variables_),
                           .upper = upper_(variables_)};
        std::vector<Coefficients::Entry> entries;
        for (Vertex n = 0; n < std::ssize(rows_); ++n) {
            for_each_open(rows_[n],
                          [&](Index i, double a) { entries.push_back({n, place[i], a}); });
            const double fixed = settled(rows_[n]).first;
            terms.row_lower[n] -= fixed;
            terms.row_upper[n] -= fixed;
        }
        rest_.emplace(Coefficients(std::ssize(rows_), std::ssize(variables_), entries),
                      std::move(terms));
    }

    /// `weight` is 1 for a point, and 0 for a direction, which has no sides and no fixed values.
    [[nodiscard]] Vector restore_variables(const Vector& kept, double weight) const {
        Vector x = weight * (lower_.array() == upper_.array()).select(lower_, 0);
        x(variables_) = kept;
        for (std::size_t n = slacks_.size(); n-- > 0;) {
            const Slack& slack = slacks_[n];
            double rest = weight * slack.side;
            given_.matrix().for_each_in_row(slack.row,
                                            [&](Index i, double a) { rest -= a * x[i]; });
            x[slack.variable] = rest / slack.entry;
        }
        return x;
    }

    [[nodiscard]] Vector spread(const Vector& kept) const {
        Vector y = Vector::Zero(given_.rows());
        y(rows_) = kept;
        return y;
    }

    /// `weight` is 1 for duals, and 0 for a certificate, which has no costs.
    [[nodiscard]] Vector restore_rows(Vector y, double weight) const {
        y += weight * prices_;
        for (std::size_t n = sources_.size(); n-- > 0;) {
            const Source& source = sources_[n];
            double reduced =
                weight * given_.direction() * given_.terms().objective[source.variable];
            given_.transposed().for_each_in_row(source.variable,
                                                [&](Index j, double a) { reduced -= a * y[j]; });
            y[source.row] += reduced * source.pressure > 0 ? reduced / source.entry : 0;
        }
        return y;
    }

    const Program& given_;
    Vector costs_;
    Vector lower_;
    Vector upper_;
    Vector row_lower_;
    Vector row_upper_;
    Vector prices_;  // the part of each row's dual that a slack's cost settles
    std::vector<bool> has_row_;
    std::vector<bool> has_slack_;
    std::vector<bool> is_slack_;
    std::vector<Source> sources_;
    std::vector<Slack> slacks_;
    std::optional<std::pair<Index, double>> broken_row_;  // and the sign of its multiplier
    std::vector<Vertex> variables_;                       // that are left
    std::vector<Vertex> rows_;
    std::optional<Program> rest_;
};

}  // namespace hgnn::detail
