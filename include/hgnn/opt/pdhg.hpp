// The primal-dual hybrid gradient method as two layers on a program's graph. Each sums its
// neighbours' states along the entries, adds its own linearly, and clamps, which is two ReLUs:
//
//     variables:    x+ = clamp(x - tau (c - A^T y), lower, upper)
//     constraints:  v = y - sigma A (2 x+ - x),  y+ = v - clamp(v, -sigma row_upper, -sigma
//     row_lower)
//
// Then z = (x, y) moves to the reflection 2 z+ - z, drawn towards the last restart by 1 / (k + 2)
// (Halpern), which takes the place of PDLP's average of the iterates. The restart rule and the
// primal weight omega, with tau = step / omega and sigma = step omega, are PDLP's. The step is
// constant between restarts, as the anchor needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "hgnn/core/random.hpp"
#include "hgnn/opt/scaled_lp.hpp"

namespace hgnn {

/// Integrality is ignored.
class Pdhg {
public:
    explicit Pdhg(const Program& program)
        : lp_(program),
          x_(Vector::Zero(program.variables()).cwiseMax(lp_.lower).cwiseMin(lp_.upper)),
          y_(Vector::Zero(program.rows())) {
        const double ratio =
            lp_.costs.norm() / detail::side_sizes(lp_.row_lower, lp_.row_upper).norm();
        primal_weight_ = std::isnormal(ratio) ? ratio : 1;
    }

    void step() {
        const double tau = step_ / primal_weight_;
        const double sigma = step_ * primal_weight_;
        lp_.transposed.multiply(detail::elements(y_.sent), detail::elements(x_.sums));
        advance(x_, [&](Index i, double x) {
            const double slope = lp_.costs[i] - lp_.column_scale[i] * x_.sums[i];
            return std::min(std::max(x - tau * slope, lp_.lower[i]), lp_.upper[i]);
        });
        x_.send(x_.reflected, lp_.column_scale);
        lp_.matrix.multiply(detail::elements(x_.sent), detail::elements(y_.sums));
        advance(y_, [&](Index j, double y) {
            const double v = y - sigma * lp_.row_scale[j] * y_.sums[j];
            return v - std::min(std::max(v, -sigma * lp_.row_upper[j]), -sigma * lp_.row_lower[j]);
        });
        ++steps_;
        if (++since_restart_ == 1) {
            first_error_ = last_error_ = fixed_point_error();
        } else if (steps_ % steps_between_checks == 0) {
            restart_if_due();
        }
        y_.send(y_.state, lp_.row_scale);
    }

    [[nodiscard]] Index steps() const { return steps_; }
    /// In the program's units. y belongs to the objective that is minimised.
    [[nodiscard]] Vector x() const { return x_.output.cwiseProduct(lp_.column_scale); }
    [[nodiscard]] Vector y() const { return y_.output.cwiseProduct(lp_.row_scale); }
    /// What the last step moved. Where there is no optimum, these tend to certificates.
    [[nodiscard]] Vector x_move() const { return x_.move().cwiseProduct(lp_.column_scale); }
    [[nodiscard]] Vector y_move() const { return y_.move().cwiseProduct(lp_.row_scale); }

    static constexpr Index steps_between_checks = 40;

private:
    static constexpr double safe_step = 0.998;  // below 1 / |A|, by the scaling

    struct Side {
        explicit Side(const Vector& start)
            : state(start),
              anchor(start),
              output(start),
              reflected(start),
              sent(Vector::Zero(start.size() + 1)),
              sums(start.size()) {}
        void send(const Vector& values, const Vector& scale) {
            sent.head(scale.size()) = values.cwiseProduct(scale);
        }
        [[nodiscard]] Vector move() const { return reflected - output; }

        Vector state;
        Vector anchor;
        Vector output;     // z+
        Vector reflected;  // 2 z+ - z
        Vector sent;       // to the other side, in the program's units
        Vector sums;       // of what the other side sent
    };

    /// The part of a layer that follows its sums.
    template <std::invocable<Index, double> Update>
    void advance(Side& side, const Update& update) const {
        const double pull = 1 / static_cast<double>(since_restart_ + 2);
        detail::parallel_blocks(
            side.state.size(), detail::elements_per_task, [&](Index first, Index count) {
                for (Index i = first; i < first + count; ++i) {
                    side.output[i] = update(i, side.state[i]);
                }
                const auto part = [&](Vector& all) { return all.segment(first, count); };
                part(side.reflected) = 2 * part(side.output) - part(side.state);
                part(side.state) = (1 - pull) * part(side.reflected) + pull * part(side.anchor);
            });
    }

    /// |z+ - z| in the norm in which a step does not expand.
    [[nodiscard]] double fixed_point_error() const {
        const Vector dx = x_.move();
        const Vector dy = y_.move();
        return std::sqrt(std::max(0.0, primal_weight_ * dx.squaredNorm() +
                                           dy.squaredNorm() / primal_weight_ +
                                           2 * step_ * dy.dot(lp_.times(dx))));
    }

    /// Only the variables and rows that move take part, and their submatrix may have a far smaller
    /// norm than A. This is a step for it, by a few rounds of the power method.
    [[nodiscard]] double step_for_moving_part() const {
        constexpr double least_gain = 1.3;
        const double longest = 10 * boldness_;
        if (longest <= least_gain) {
            return safe_step;
        }
        const Vector columns = (x_.output.array() != x_.anchor.array()).cast<double>();
        const Vector rows = (y_.output.array() != y_.anchor.array()).cast<double>();
        Random random(steps_);
        Vector probe = columns.unaryExpr([&](double moves) { return moves * random.uniform(); });
        for (int round = 0; round < 8; ++round) {
            const Vector image = lp_.times(probe.normalized()).cwiseProduct(rows);
            probe = lp_.transposed_times(image).cwiseProduct(columns);
        }
        const double step = probe.norm() > 0 ? boldness_ / std::sqrt(probe.norm()) : 0;
        return step > least_gain ? std::min(step, longest) : safe_step;
    }

    void restart_if_due() {
        const double error = fixed_point_error();
        // With a valid step the error never grows. So this one was too long: undo its run.
        if (const bool stable = error > 0 && error <= 2 * first_error_;
            step_ > safe_step && !stable) {
            boldness_ *= 0.7;
            step_ = safe_step;
            for (Side* side : {&x_, &y_}) {
                side->state = side->output = side->reflected = side->anchor;
            }
            since_restart_ = 0;
            return;
        }
        const bool sufficient = error <= 0.2 * first_error_;
        const bool stalled = error <= 0.8 * first_error_ && error > last_error_;
        const bool overdue =
            static_cast<double>(since_restart_) >= 0.36 * static_cast<double>(steps_);
        last_error_ = error;
        if (!sufficient && !stalled && !overdue) {
            return;
        }
        // The weight moves half-way, in logarithms, to where both sides travel equally far.
        const double primal = (x_.output - x_.anchor).norm();
        const double dual = (y_.output - y_.anchor).norm();
        if (std::min(primal, dual) > 1e-12 && std::max(primal, dual) < 1e50) {
            primal_weight_ = std::sqrt(primal_weight_ * dual / primal);
        }
        step_ = step_for_moving_part();
        x_.state = x_.anchor = x_.output;
        y_.state = y_.anchor = y_.output;
        since_restart_ = 0;
    }

    detail::ScaledLp lp_;
    Side x_;
    Side y_;
    double primal_weight_ = 1;
    double step_ = safe_step;
    double boldness_ = 0.9;   // falls with each failure, until only the safe step is taken
    double first_error_ = 0;  // after the last restart
    double last_error_ = 0;
    Index steps_ = 0;
    Index since_restart_ = 0;
};

}  // namespace hgnn
