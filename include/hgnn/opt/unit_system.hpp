// The form on which MWU works: find z in [0, 1]^n with A z >= b.
#pragma once

#include <algorithm>
#include <cmath>

#include "hgnn/opt/sides.hpp"

namespace hgnn {

/// A program's rows with x = lower + (upper - lower) z, and a row for each finite side. Rows keep
/// their units, so a violation here is the same as in the program. The objective is left out.
class UnitSystem {
public:
    /// Throws if a variable lacks a bound.
    explicit UnitSystem(const Program& program)
        : sides_(program),
          program_rows_(program.rows()),
          lower_(program.terms().lower),
          upper_(program.terms().upper) {
        for (Index i = 0; i < lower_.size(); ++i) {
            detail::require(
                std::isfinite(upper_[i] - lower_[i]), "MWU needs bounded variables, but '",
                program.terms().variable_names[i], "' has no ",
                lower_[i] == -infinity ? "lower" : "upper",
                " bound; give it one, or use PDHG. Only a packing or covering program needs none, "
                "if it has an optimum and no upper bound hinders the covering");
        }
        b_ = Vector::Map(sides_.values.data(), rows()) - detail::times(sides_.matrix, lower_);
        sides_.matrix = map_values<Weighted<double>>(
            sides_.matrix, [&](Index, Index i, double a) { return a * (upper_[i] - lower_[i]); });
        transposed_ = transpose(matrix());
        const Vector ones = Vector::Ones(variables());
        const auto least = [](double a, double /*z*/) { return std::min(a, 0.0); };
        const auto most = [](double a, double /*z*/) { return std::max(a, 0.0); };
        shortfall_ = detail::largest(b_ - detail::sum_rows(matrix(), ones, least));
        width_ = std::max(shortfall_, detail::largest(detail::sum_rows(matrix(), ones, most) - b_));
        detail::require<NumericError>(std::isfinite(width_), "the width of the program overflows");
    }

    [[nodiscard]] Index rows() const { return sides_.matrix.rows(); }
    [[nodiscard]] Index variables() const { return sides_.matrix.cols(); }
    [[nodiscard]] const Coefficients& matrix() const { return sides_.matrix; }
    [[nodiscard]] const Coefficients& transposed() const { return transposed_; }
    [[nodiscard]] const Vector& b() const { return b_; }

    /// rho: the largest |A_j z - b_j| over the rows and the box.
    [[nodiscard]] double width() const { return width_; }
    /// ell: the largest b_j - A_j z, and at least 0.
    [[nodiscard]] double shortfall() const { return shortfall_; }

    /// The program's point for z.
    [[nodiscard]] Vector point(const Vector& z) const {
        detail::require_shape(z, variables(), 1, "the point");
        return (lower_ + (upper_ - lower_).cwiseProduct(z)).cwiseMin(upper_);
    }

    /// Weights on these rows as multipliers of the program's, for proves_infeasible().
    [[nodiscard]] Vector multipliers(const Vector& weights) const {
        detail::require_shape(weights, rows(), 1, "the list of weights");
        Vector y = Vector::Zero(program_rows_);
        for (Index j = 0; j < rows(); ++j) {
            y[sides_.rows[j]] += sides_.signs[j] * weights[j];
        }
        return y;
    }

private:
    detail::Sides sides_;
    Index program_rows_;
    Vector lower_;
    Vector upper_;
    Coefficients transposed_;
    Vector b_;
    double shortfall_ = 0;
    double width_ = 0;
};

}  // namespace hgnn
