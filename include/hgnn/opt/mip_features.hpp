// What MIP-GNN reads of a program. No feature grows with the program's size or its units, so a
// model serves programs that are larger than those it was trained on.
#pragma once

#include <algorithm>
#include <cmath>

#include "hgnn/core/fold.hpp"
#include "hgnn/opt/relaxation.hpp"
#include "hgnn/opt/sides.hpp"

namespace hgnn {

/// Each finite side is a constraint a . x >= b, divided by its largest |a_i|. Degrees enter as
/// logarithms, standardised within the program.
template <Real Scalar>
struct MipFeatures {
    static constexpr Index variable_width = 4;
    static constexpr Index constraint_width = 2;
    static constexpr Index relaxed_variable_width = variable_width + 6;
    static constexpr Index relaxed_constraint_width = constraint_width + 2;

    /// `relaxation` is as in the model's options.
    explicit MipFeatures(const Program& program, bool relaxation = false) {
        const detail::Sides sides(program);
        const Index rows = sides.matrix.rows();
        Vector sizes(rows);
        aggregate(
            sides.matrix, [](Index, Index, double entry) { return std::abs(entry); },
            detail::Fold{[](double x, double y) { return std::max(x, y); },
                         [&](Index j, double size) { sizes[j] = size > 0 ? size : 1; }});
        entries = map_values<Weighted<Scalar>>(sides.matrix, [&](Index j, Index, double entry) {
            return static_cast<Scalar>(entry / sizes[j]);
        });
        transposed = transpose(entries);
        b = Vector::Map(sides.values.data(), rows).cwiseQuotient(sizes).template cast<Scalar>();

        const Vector costs = program.direction() * program.terms().objective;
        const double largest = detail::largest(costs.cwiseAbs());
        variables.resize(program.variables(), relaxation ? relaxed_variable_width : variable_width);
        variables.col(0) = (costs / (largest > 0 ? largest : 1)).template cast<Scalar>();
        variables.col(1) = degrees(transposed);
        for (Index i = 0; i < program.variables(); ++i) {
            variables(i, 2) = program.is_binary(i) ? 1 : 0;
            variables(i, 3) = program.terms().integer[i] ? 1 : 0;
        }
        constraints.resize(rows, relaxation ? relaxed_constraint_width : constraint_width);
        if (rows > 0) {
            constraints.col(0) = b.array().asinh();
            constraints.col(1) = degrees(entries);
        }
        if (relaxation) {
            add_relaxation(program, sides, sizes);
        }
    }

    [[nodiscard]] Index outputs() const { return variables.rows(); }

    Matrix<Scalar> variables;    ///< cost / largest cost, degree, binary, integer, ...
    Matrix<Scalar> constraints;  ///< asinh(b), degree
    Matrix<Scalar> b;
    Relation<Weighted<Scalar>> entries;  ///< constraints x variables
    Relation<Weighted<Scalar>> transposed;

private:
    /// For a variable: its value within its bounds, the logarithm of that, how fractional it is,
    /// its cost and its reduced cost in mean costs, and the reduced cost beside its own cost. For a
    /// constraint: its slack, and its dual in mean costs.
    void add_relaxation(const Program& program, const detail::Sides& sides, const Vector& sizes) {
        const detail::Relaxation lp(program);
        const ProgramTerms& terms = program.terms();
        const double total = terms.objective.lpNorm<1>();
        const double unit =
            total > 0 ? total / static_cast<double>((terms.objective.array() != 0).count()) : 1;
        for (Index i = 0; i < program.variables(); ++i) {
            const double x = lp.x[i];
            const double width = terms.upper[i] - terms.lower[i];
            const double value =
                width > 0 && width < infinity ? (x - terms.lower[i]) / width : std::tanh(x);
            const double cost = program.direction() * terms.objective[i];
            const double reduced = lp.reduced_costs[i];
            variables.row(i).tail(6) =
                Eigen::Matrix<double, 1, 6>(
                    2 * value, std::log1p(1000 * std::abs(value)) / 3,
                    terms.integer[i] ? 2 * std::abs(x - std::round(x)) : 0, std::asinh(cost / unit),
                    std::asinh(10 * reduced / unit),
                    std::asinh(10 * reduced / (std::abs(cost) + 0.01 * unit)))
                    .template cast<Scalar>();
        }
        const Vector activity = detail::times(sides.matrix, lp.x);
        for (Index j = 0; j < activity.size(); ++j) {
            const double dual = std::max(0.0, sides.signs[j] * lp.duals[sides.rows[j]]);
            constraints.row(j).tail(2) =
                Eigen::RowVector2d(std::asinh((activity[j] - sides.values[j]) / sizes[j]),
                                   std::asinh(dual * sizes[j] / unit))
                    .template cast<Scalar>();
        }
    }

    static Matrix<Scalar> degrees(const Relation<Weighted<Scalar>>& relation) {
        Eigen::ArrayXd logs(relation.rows());
        for (Index row = 0; row < logs.size(); ++row) {
            logs[row] = std::log1p(relation.row(row).size());
        }
        const auto count = static_cast<double>(std::max<Index>(logs.size(), 1));
        logs -= logs.sum() / count;
        constexpr double least_deviation = 0.05;  // so that nearly equal degrees stay so
        return (logs / std::max(least_deviation, std::sqrt(logs.square().sum() / count)))
            .template cast<Scalar>();
    }
};

}  // namespace hgnn
