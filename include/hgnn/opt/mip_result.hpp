// What solving an integer program gave, and the measures by which solvers are compared.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "hgnn/opt/program.hpp"
#include "hgnn/opt/status.hpp"

namespace hgnn {

struct Incumbent {
    double seconds = 0;
    double objective = 0;
};

struct MipResult {
    Status status = Status::limit;
    Vector x{};  ///< the best solution; empty if there is none
    std::optional<double> objective{};
    std::optional<double> bound{};  ///< proved: no solution of the program is better
    Index nodes = 0;
    double seconds = 0;                   ///< on the wall clock, with inference
    std::vector<Incumbent> incumbents{};  ///< each improvement
};

/// From 0 to 1: |a - b| / max(|a|, |b|), and 1 if the signs differ (Berthold, 2013). Numbers
/// within 1e-6, a solver's tolerance, count as equal, or its noise around 0 would give a gap of 1.
inline double relative_gap(double a, double b) {
    const double difference = a == b ? 0 : std::abs(a - b);
    return difference <= 1e-6 ? 0 : std::min(1.0, difference / std::max(std::abs(a), std::abs(b)));
}

/// The integral, from 0 to `seconds`, of the gap between the incumbent and `reference`, the best
/// known objective. The gap is 1 before the first solution.
inline double primal_integral(std::span<const Incumbent> incumbents, double reference,
                              double seconds) {
    double integral = 0;
    double gap = 1;
    double since = 0;
    for (const Incumbent& incumbent : incumbents) {
        const double now = std::min(incumbent.seconds, seconds);
        integral += gap * (now - since);
        gap = relative_gap(incumbent.objective, reference);
        since = now;
    }
    return integral + gap * (seconds - since);
}

/// exp(mean(log(value + shift))) - shift, which neither the easiest nor the hardest case rules.
inline double shifted_geometric_mean(std::span<const double> values, double shift = 1) {
    detail::require(!values.empty(), "a mean needs at least one value");
    double sum = 0;
    for (const double value : values) {
        sum += std::log(value + shift);
    }
    return std::exp(sum / static_cast<double>(values.size())) - shift;
}

/// How one method's mean differs from another's, as a share of the other's.
struct PairedChange {
    double change = 0;  ///< -0.2 is 20% lower
    double low = 0;     ///< of a 95% confidence interval
    double high = 0;
};

/// Both lists measure the same programs, in the same order, and hold no negative number. The
/// interval is Fieller's for a ratio of means: the ratios r for which a paired t-test finds no
/// difference between `values` and r times `others`. It is endless where they say too little.
inline PairedChange paired_change(std::span<const double> values, std::span<const double> others) {
    detail::require(!values.empty() && values.size() == others.size(),
                    "a paired comparison needs two lists of the same length, with a value or more");
    // Copies, since the order in which Eigen sums a map depends on its address.
    const Eigen::ArrayXd a = Vector::Map(values.data(), std::ssize(values));
    const Eigen::ArrayXd b = Vector::Map(others.data(), std::ssize(others));
    const double change = a.mean() == b.mean() ? 0 : a.mean() / b.mean() - 1;
    const auto freedom = static_cast<double>(a.size() - 1);
    // Student's quantile: exact for 1 and 2 degrees, and then by Cornish and Fisher's series.
    const double t =
        freedom <= 1 ? 12.706
        : freedom == 2
            ? 4.303
            : 1.96 + (2.3723 + (2.8225 + (2.556 + 1.6 / freedom) / freedom) / freedom) / freedom;
    const auto term = [&](const auto& x, const auto& y) {
        const double covariance =
            ((x - x.mean()) * (y - y.mean())).sum() / (freedom * (freedom + 1));
        return x.mean() * y.mean() - t * t * covariance;
    };
    if (a.size() < 2 || term(b, b) <= 0) {
        return {change, -1, infinity};
    }
    const double root = std::sqrt(std::max(0.0, term(a, b) * term(a, b) - term(a, a) * term(b, b)));
    return {change, std::max(0.0, (term(a, b) - root) / term(b, b)) - 1,
            (term(a, b) + root) / term(b, b) - 1};
}

}  // namespace hgnn
