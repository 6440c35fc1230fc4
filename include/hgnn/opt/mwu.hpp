// Multiplicative weights for A z >= b on the unit box (Arora, Hazan and Kale, 2012). With weights p
// on the rows, a step is one message pass in each direction:
//
//     z_i = 1 where (A^T p)_i > 0, else 0         the best answer to the one row p^T A z >= p^T b
//     p_j ~ p_j (1 - eta (A_j z - b_j) / rho)     violated rows gain weight
//
// The mean of the z approaches feasibility, unless some p shows that nothing is feasible.
#pragma once

#include <algorithm>
#include <cmath>

#include "hgnn/opt/unit_system.hpp"

namespace hgnn {

namespace detail {

inline void require_epsilon(double epsilon) {
    require(epsilon > 0 && std::isfinite(epsilon), "epsilon must be positive, got ", epsilon);
}

}  // namespace detail

/// The largest rate eta that is proved to reach a violation of epsilon: epsilon / (2 rho), or
/// epsilon / (4 ell) where rows can fall short by much less than they can overshoot.
inline double mwu_rate(const UnitSystem& system, double epsilon) {
    detail::require_epsilon(epsilon);
    return epsilon / std::max(2 * epsilon, std::min(2 * system.width(), 4 * system.shortfall()));
}

namespace detail {

inline Index mwu_steps(const UnitSystem& system, double epsilon, double rate) {
    const double log_rows = std::log(static_cast<double>(std::max<Index>(system.rows(), 2)));
    const double steps = std::ceil(2 * system.width() * log_rows / (rate * epsilon));
    return static_cast<Index>(std::clamp(steps, 1.0, 0x1p62));
}

/// eta / rho. Without a width every residual is 0.
inline double mwu_gain(double width, double rate) {
    require(width >= 0, "the width must not be negative, got ", width);
    require(rate > 0 && rate < 1, "the rate of MWU must lie between 0 and 1, got ", rate);
    return rate / (width > 0 ? width : 1);
}

}  // namespace detail

/// The steps that suffice at that rate: 4 rho^2 ln(m) / epsilon^2, or 8 ell rho ln(m) / epsilon^2.
inline Index mwu_iteration_bound(const UnitSystem& system, double epsilon) {
    return detail::mwu_steps(system, epsilon, mwu_rate(system, epsilon));
}

/// Refers to its system, which must outlive it.
class Mwu {
public:
    Mwu(const UnitSystem& system, double rate)
        : system_(&system),
          gain_(detail::mwu_gain(system.width(), rate)),
          log_weights_(Vector::Zero(system.rows())),
          residual_sum_(log_weights_),
          iterate_(Vector::Zero(system.variables())),
          sum_(iterate_) {}
    Mwu(const UnitSystem&&, double) = delete;

    void step() {
        // Weights are kept as logarithms: one that underflowed to 0 could never come back.
        if (log_weights_.size() > 0) {
            log_weights_.array() -= log_weights_.maxCoeff();
            weights_ = log_weights_.array().exp();
            weights_ /= weights_.sum();
        }
        iterate_ = (detail::times(system_->transposed(), weights_).array() > 0).cast<double>();
        const Vector residuals = detail::times(system_->matrix(), iterate_) - system_->b();
        slack_ = weights_.dot(residuals);
        log_weights_.array() += (1 - gain_ * residuals.array()).log();
        residual_sum_ += residuals;
        sum_ += iterate_;
        ++steps_;
    }

    [[nodiscard]] Index steps() const { return steps_; }
    /// The p of the last step, and the z that answered it.
    [[nodiscard]] const Vector& weights() const { return weights_; }
    [[nodiscard]] const Vector& iterate() const { return iterate_; }
    /// p^T (A z - b) of the last step. If it is truly negative, p proves infeasibility.
    [[nodiscard]] double slack() const { return slack_; }

    [[nodiscard]] Vector mean() const { return sum_ / count(); }
    /// Of the mean, after at least one step.
    [[nodiscard]] double violation() const { return detail::largest(-residual_sum_) / count(); }

private:
    [[nodiscard]] double count() const { return static_cast<double>(std::max<Index>(steps_, 1)); }

    const UnitSystem* system_;
    double gain_;
    Vector log_weights_;
    Vector weights_;
    Vector residual_sum_;
    Vector iterate_;
    Vector sum_;
    double slack_ = 0;
    Index steps_ = 0;
};

}  // namespace hgnn
