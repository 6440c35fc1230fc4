// Multiplicative weights for packing and covering, whose steps do not depend on the width (Garg and
// Koenemann, 1998; Young, 2001). With the loads l = P x, a step is one message pass each way:
//
//     p = softmax(l),  g = P^T p              what a unit of each variable costs in weighted load
//     d = x max(0, 1 - g / price)             the cheap variables grow, each by a share of itself
//     x += s d,  l += s P d
//
// p / min(g) covers, so the least 1 / min(g) so far, U, bounds the optimum. With K = max(l) and
// h = min(0.15, 2.5 / K), the price is (1 + h) / U. s is about the largest step that raises no load
// by over K / 4, and log sum exp(l) by at most (1 + h) price sum(s d).
//
// The bound. Adding up the steps gives K <= 1 + ln m + sum(x) / U + O(ln K), so the gap between
// x / K, which packs, and U is O((ln m + ln K) / K). Any step that raises no load by more than h
// passes the test, since e^a - 1 <= (1 + h) a for a <= h. So each step raises some load by h / 2 at
// least, and K is reached within about m K^2 steps, whatever the entries are.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "hgnn/opt/packing.hpp"

namespace hgnn {

/// Refers to its system, which must outlive it, and must have a column.
class PackingMwu {
public:
    /// What one step chose.
    struct Step {
        double price = 0;
        double length = 1;
    };

    explicit PackingMwu(const PackingSystem& system)
        : system_(&system),
          largest_(largest_of_columns(Vector::Ones(system.matrix().rows()), true)) {
        detail::require(system.matrix().cols() > 0, "the program leaves nothing to choose");
        x_ = largest_.cwiseInverse();
        x_ /= detail::times(system.matrix(), x_).maxCoeff();
        loads_ = detail::times(system.matrix(), x_);
    }
    explicit PackingMwu(const PackingSystem&&) = delete;

    Step step() {
        constexpr double memory = 0.8;
        const double most = loads_.maxCoeff();
        Vector weights = (loads_.array() - most).max(-700).exp();
        const double level = most + std::log(weights.sum());
        weights /= weights.sum();
        const Vector costs = detail::times(system_->transposed(), weights);
        mean_weights_ =
            bound_ == infinity ? weights : memory * mean_weights_ + (1 - memory) * weights;
        bound_ = std::min(bound_, 1 / costs.minCoeff());

        const double slack = std::min(0.15, 2.5 / most);
        last_.price = (1 + slack) / bound_;
        const Vector growth = x_.array() * (1 - costs.array() / last_.price).max(0);
        const Vector rise = detail::times(system_->matrix(), growth);
        const double allowed = (1 + slack) * last_.price * growth.sum();
        const double safe = slack / rise.maxCoeff();
        detail::require<NumericError>(std::isfinite(safe) && std::isfinite(allowed),
                                      "the program's numbers lie too far apart for MWU; use PDHG");
        last_.length = std::clamp(2 * last_.length, safe, most / 4 / rise.maxCoeff());
        while (last_.length > safe &&
               log_sum_exp(loads_ + last_.length * rise) - level > allowed * last_.length) {
            last_.length /= std::numbers::sqrt2;
        }
        x_ += last_.length * growth;
        loads_ += last_.length * rise;
        return last_;
    }

    [[nodiscard]] const Vector& iterate() const { return x_; }

    /// A feasible x. Each variable is divided by the largest load among its rows.
    [[nodiscard]] Vector packed() const {
        return x_.cwiseQuotient(largest_of_columns(detail::times(system_->matrix(), x_), false));
    }

    /// A feasible y, after a step. It scales the recent weights, and makes up what a column then
    /// lacks by its largest entry. The best scale is one at which some column lacks just nothing.
    [[nodiscard]] Vector covered() const {
        const Vector costs = detail::times(system_->transposed(), mean_weights_);
        std::vector<Vertex> order = detail::first_vertices(costs.size());
        std::ranges::sort(order, {}, [&](Vertex j) { return std::pair(costs[j], j); });
        double mended = 0;
        double weight = mean_weights_.sum();
        std::pair best(infinity, 0.0);  // the sum, and the scale
        for (const Vertex j : order) {
            if (costs[j] > 0) {
                best = std::min(best, {mended + weight / costs[j], 1 / costs[j]});
            }
            mended += 1 / largest_[j];
            weight -= costs[j] / largest_[j];
        }
        Vector y = best.second * mean_weights_;
        const Coefficients& columns = system_->transposed();
        for (const Vertex j : order) {
            if (best.second * costs[j] >= 1) {
                break;
            }
            double reached = 0;
            Index cheapest = 0;
            columns.for_each_in_row(j, [&](Index i, double entry) {
                reached += entry * y[i];
                cheapest = entry == largest_[j] ? i : cheapest;
            });
            y[cheapest] += std::max(1 - reached, 0.0) / largest_[j];
        }
        return y;
    }

private:
    static double log_sum_exp(const Vector& values) {
        const double most = values.maxCoeff();
        return most + std::log((values.array() - most).max(-700).exp().sum());
    }

    /// Over each column's rows, the largest of `by_row`, which the entries multiply if `weighted`.
    [[nodiscard]] Vector largest_of_columns(const Vector& by_row, bool weighted) const {
        Vector all = Vector::Zero(system_->matrix().cols());
        detail::for_each_row(system_->transposed().offsets(), [&](Index j, int /*worker*/) {
            system_->transposed().for_each_in_row(j, [&](Index i, double entry) {
                all[j] = std::max(all[j], by_row[i] * (weighted ? entry : 1));
            });
        });
        return all;
    }

    const PackingSystem* system_;
    Vector largest_;  // entry of each column
    Vector x_;
    Vector loads_;
    Vector mean_weights_;
    double bound_ = infinity;
    Step last_;
};

}  // namespace hgnn
