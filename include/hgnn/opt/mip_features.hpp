// What MIP-GNN reads of a program. No feature grows with the program's size or its units, so a
// model serves programs that are larger than those it was trained on.
#pragma once

#include <algorithm>
#include <cmath>

#include "hgnn/core/fold.hpp"
#include "hgnn/opt/sides.hpp"

namespace hgnn {

/// Each finite side is a constraint a . x >= b, divided by its largest |a_i|. Degrees enter as
/// logarithms, standardised within the program.
template <Real Scalar>
struct MipFeatures {
    static constexpr Index variable_width = 4;
    static constexpr Index constraint_width = 2;

    explicit MipFeatures(const Program& program) {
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
        variables.resize(program.variables(), variable_width);
        variables.col(0) = (costs / (largest > 0 ? largest : 1)).template cast<Scalar>();
        variables.col(1) = degrees(transposed);
        for (Index i = 0; i < program.variables(); ++i) {
            variables(i, 2) = program.is_binary(i) ? 1 : 0;
            variables(i, 3) = program.terms().integer[i] ? 1 : 0;
        }
        constraints.resize(rows, constraint_width);
        if (rows > 0) {
            constraints.col(0) = b.array().asinh();
            constraints.col(1) = degrees(entries);
        }
    }

    [[nodiscard]] Index outputs() const { return variables.rows(); }

    Matrix<Scalar> variables;    ///< cost / largest cost, degree, binary, integer
    Matrix<Scalar> constraints;  ///< asinh(b), degree
    Matrix<Scalar> b;
    Relation<Weighted<Scalar>> entries;  ///< constraints x variables
    Relation<Weighted<Scalar>> transposed;

private:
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
