// A linear program rescaled for first-order methods, as in PDLP (Applegate et al., 2021).
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "hgnn/core/fold.hpp"
#include "hgnn/ops/sliced_rows.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn::detail {

inline std::span<double> elements(Vector& vector) {
    return {vector.data(), static_cast<std::size_t>(vector.size())};
}

/// The larger finite side of each row, in absolute value.
inline Vector side_sizes(const Vector& lower, const Vector& upper) {
    const auto size = [](double side) { return std::isfinite(side) ? std::abs(side) : 0.0; };
    return lower.unaryExpr(size).cwiseMax(upper.unaryExpr(size));
}

/// Minimise costs . x' with the matrix R A C, where x = C x' and y = R y'. Ten rounds of Ruiz
/// bring the largest entry of each row and column near 1. Pock and Chambolle's round, the same with
/// sums, then leaves a spectral norm of at most 1. R and C go with the vectors of a product, since
/// the entries as given often fit fewer bytes.
struct ScaledLp {
    explicit ScaledLp(const Program& program)
        : row_scale(Vector::Ones(program.rows())),
          column_scale(Vector::Ones(program.variables())),
          matrix(program.matrix()),
          transposed(program.transposed()) {
        const auto rescale = [&](const auto& join) {
            const auto next = [&](const Coefficients& relation, Vector own, const Vector& other) {
                aggregate(
                    relation, [&](Index, Index j, double a) { return std::abs(a) * other[j]; },
                    Fold{join, [&](Index i, double size) {
                             own[i] = size > 0 ? std::sqrt(own[i] / size) : own[i];
                         }});
                return own;
            };
            const Vector rows = next(program.matrix(), row_scale, column_scale);
            column_scale = next(program.transposed(), column_scale, row_scale);
            row_scale = rows;
        };
        constexpr int ruiz_rounds = 10;
        for (int round = 0; round < ruiz_rounds; ++round) {
            rescale([](double a, double b) { return std::max(a, b); });
        }
        rescale([](double a, double b) { return a + b; });

        const ProgramTerms& terms = program.terms();
        costs = program.direction() * terms.objective.cwiseProduct(column_scale);
        lower = terms.lower.cwiseQuotient(column_scale);
        upper = terms.upper.cwiseQuotient(column_scale);
        row_lower = terms.row_lower.cwiseProduct(row_scale);
        row_upper = terms.row_upper.cwiseProduct(row_scale);
    }

    /// R A C x.
    [[nodiscard]] Vector times(const Vector& x) const {
        return product(matrix, row_scale, column_scale, x);
    }
    [[nodiscard]] Vector transposed_times(const Vector& y) const {
        return product(transposed, column_scale, row_scale, y);
    }

    Vector row_scale;
    Vector column_scale;
    SlicedRows matrix;  ///< A
    SlicedRows transposed;
    Vector costs;
    Vector lower;
    Vector upper;
    Vector row_lower;
    Vector row_upper;

private:
    static Vector product(const SlicedRows& rows, const Vector& own, const Vector& other,
                          const Vector& x) {
        Vector sent = Vector::Zero(x.size() + 1);
        sent.head(x.size()) = x.cwiseProduct(other);
        Vector sums(own.size());
        rows.multiply(elements(sent), elements(sums));
        return sums.cwiseProduct(own);
    }
};

}  // namespace hgnn::detail
