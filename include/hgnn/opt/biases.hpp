// A binary variable's bias is how often it is 1 in good solutions.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/opt/sides.hpp"

namespace hgnn {

/// From 0 to 1 for each variable. Continuous and general integer variables have none.
using Biases = std::vector<std::optional<double>>;

struct PoolOptions {
    Index size = 1000;  ///< the most solutions that count, the best ones
    double gap = 0.1;   ///< and only those within this share of the best objective
    /// A solution that is this share of the best objective behind it counts 1 / e as much.
    double temperature = infinity;
};

namespace detail {

inline double confidence(double bias) { return std::max(bias, 1 - bias); }

inline void require_valid(const Biases& biases, const Program& program) {
    require(std::ssize(biases) == program.variables(), "shape mismatch: ", biases.size(),
            " biases for ", program.variables(), " variables");
    for (Index i = 0; i < program.variables(); ++i) {
        require(!biases[i] || (program.is_binary(i) && *biases[i] >= 0 && *biases[i] <= 1), "'",
                program.terms().variable_names[i],
                "' cannot have its bias: only binary variables have one, from 0 to 1");
    }
}

/// Why x is no solution, if it is none. A continuous value may be off by 1e-5 of its size, as in a
/// file with six digits, and an integer one by its distance from a whole number. A row may be off
/// by what those errors add up to, and by SCIP's tolerance.
inline std::optional<std::string> infeasibility(const Program& program, const Vector& x) {
    constexpr double tolerance = 1e-5;
    const ProgramTerms& terms = program.terms();
    const auto within = [&](double value, double error, double lower, double upper) {
        return std::max(lower - value, value - upper) <= tolerance + error;
    };
    Vector errors = tolerance * x.cwiseAbs();
    const Vector activity = times(program.matrix(), x);
    for (Index i = 0; i < x.size(); ++i) {
        if (terms.integer[i]) {
            errors[i] = std::abs(x[i] - std::round(x[i]));
            if (errors[i] > tolerance) {
                return concat("the integer '", terms.variable_names[i], "' is ", x[i]);
            }
            errors[i] += 1e-9 * std::abs(x[i]);
        }
        if (!std::isfinite(x[i]) || !within(x[i], errors[i], terms.lower[i], terms.upper[i])) {
            return concat("'", terms.variable_names[i], "' is ", x[i], ", outside its bounds");
        }
    }
    errors = magnitudes(program.matrix(), errors) + 1e-6 * activity.cwiseAbs();
    for (Index j = 0; j < activity.size(); ++j) {
        if (!within(activity[j], errors[j], terms.row_lower[j], terms.row_upper[j])) {
            return concat("it breaks the row '", terms.row_names[j], "'");
        }
    }
    return std::nullopt;
}

inline bool is_solution(const Program& program, const Vector& x) {
    return !infeasibility(program, x);
}

}  // namespace detail

/// The means over the best solutions. Those that agree on every binary variable count once. Throws
/// if one is not a solution.
inline Biases variable_biases(const Program& program, std::span<const Vector> solutions,
                              const PoolOptions& options = {}) {
    detail::require(!solutions.empty(), "biases need at least one solution");
    detail::require(options.size >= 1 && options.gap >= 0,
                    "a pool needs a size of at least 1, and a gap that is not negative");
    detail::require(options.temperature > 0, "a pool's temperature must be above 0");
    std::vector<std::pair<double, Index>> order;
    for (const Vector& x : solutions) {
        if (const auto cause = detail::infeasibility(program, x)) {
            detail::fail<ArgumentError>("solution ", order.size() + 1,
                                        " is not feasible: ", *cause);
        }
        order.emplace_back(program.direction() * program.objective(x), order.size());
    }
    std::ranges::sort(order);
    const double worst = order[0].first + options.gap * std::abs(order[0].first) + 1e-9;
    std::map<std::vector<bool>, double> pool;  // with the weights
    for (const auto& [cost, n] : order) {
        if (cost > worst || std::ssize(pool) == options.size) {
            break;
        }
        std::vector<bool> ones(program.variables());
        for (Index i = 0; i < program.variables(); ++i) {
            ones[i] = program.is_binary(i) && solutions[n][i] > 0.5;
        }
        const double behind = (cost - order[0].first) / std::max(std::abs(order[0].first), 1e-6);
        pool.emplace(std::move(ones), std::exp(-behind / options.temperature));
    }
    double total = 0;
    for (const auto& [ones, weight] : pool) {
        total += weight;
    }
    Biases biases(program.variables());
    for (Index i = 0; i < program.variables(); ++i) {
        if (program.is_binary(i)) {
            double sum = 0;
            for (const auto& [ones, weight] : pool) {
                sum += ones[i] ? weight : 0;
            }
            biases[i] = sum / total;
        }
    }
    return biases;
}

/// A rule that learns nothing, to compare a model with. A variable's degree counts the rows that it
/// helps by being 1, less those that it harms, with a row of k entries weighing 1 / k^2. Its bias
/// is the rank of that degree, from 0 to 1, among the variables whose costs have the same sign.
inline Biases degree_biases(const Program& program) {
    const detail::Sides sides(program);
    Vector weights(sides.matrix.rows());
    for (Index j = 0; j < weights.size(); ++j) {
        weights[j] = std::pow(std::max<std::size_t>(1, sides.matrix.row(j).size()), -2);
    }
    // Rounded, so that the order of a sum breaks no tie.
    const Vector degrees = (1e9 * detail::sum_rows(transpose(sides.matrix), weights,
                                                   [](double entry, double weight) {
                                                       return std::copysign(weight, entry);
                                                   }))
                               .array()
                               .round();
    Biases biases(program.variables());
    for (const int sign : {-1, 0, 1}) {
        std::vector<Index> members;
        for (Index i = 0; i < program.variables(); ++i) {
            const double cost = program.terms().objective[i];
            if (program.is_binary(i) && (cost == 0 ? sign == 0 : cost * sign > 0)) {
                members.push_back(i);
            }
        }
        const auto degree = [&](Index i) { return degrees[i]; };
        std::ranges::sort(members, {}, degree);
        for (const Index i : members) {
            const auto tied = std::ranges::equal_range(members, degrees[i], {}, degree);
            biases[i] = (static_cast<double>(tied.begin() - members.begin()) +
                         static_cast<double>(tied.size()) / 2) /
                        static_cast<double>(members.size());
        }
    }
    return biases;
}

}  // namespace hgnn
