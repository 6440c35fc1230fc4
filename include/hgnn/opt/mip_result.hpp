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

}  // namespace hgnn
