// Checks of the proofs that a linear program has no optimum. They trust no solver.
//
// Each sum gets a margin of `certificate_tolerance` times the size of its terms, so that rounding
// alone proves nothing, however the rows and the variables are scaled.
#pragma once

#include <algorithm>
#include <cmath>

#include "hgnn/opt/program.hpp"

namespace hgnn {

inline constexpr double certificate_tolerance = 1e-9;

/// Farkas' lemma. A positive y[j] multiplies row j's lower side, and a negative one its upper side.
/// Every feasible point has (A^T y) . x >= y . sides; y is a proof if no point within the bounds
/// has. Where a variable is unbounded, an element of A^T y within its margin of 0 counts as 0.
inline bool proves_infeasible(const Program& program, const Vector& y) {
    detail::require_shape(y, program.rows(), 1, "the certificate");
    const ProgramTerms& terms = program.terms();
    double needed = 0;
    for (Index j = 0; j < y.size(); ++j) {
        if (y[j] != 0) {
            const double term = y[j] * (y[j] > 0 ? terms.row_lower[j] : terms.row_upper[j]);
            needed += term - certificate_tolerance * std::abs(term);
        }
    }
    const Vector slopes = detail::times(program.transposed(), y);
    const Vector margins = certificate_tolerance * detail::magnitudes(program.transposed(), y);
    double reachable = 0;
    for (Index i = 0; i < slopes.size(); ++i) {
        const auto at = [&](double bound) {
            if (std::isinf(bound)) {
                return std::abs(slopes[i]) <= margins[i] ? -infinity : slopes[i] * bound;
            }
            return slopes[i] * bound + margins[i] * std::abs(bound);
        };
        const double most = std::max(at(terms.lower[i]), at(terms.upper[i]));
        reachable += most == -infinity ? 0 : most;
    }
    return y.allFinite() && reachable < needed;
}

/// Whether the objective improves along `ray` while no bound or row ever stops it. A program that
/// also has a feasible point is then unbounded.
inline bool proves_unbounded(const Program& program, const Vector& ray) {
    const ProgramTerms& terms = program.terms();
    const auto never_stopped = [](const Vector& moves, const Vector& margins, const Vector& lower,
                                  const Vector& upper) {
        return ((moves.array() <= margins.array() || upper.array() == infinity) &&
                (moves.array() >= -margins.array() || lower.array() == -infinity))
            .all();
    };
    const Vector moves = detail::times(program.matrix(), ray);
    return ray.allFinite() &&
           never_stopped(ray, Vector::Zero(ray.size()), terms.lower, terms.upper) &&
           never_stopped(moves, certificate_tolerance * detail::magnitudes(program.matrix(), ray),
                         terms.row_lower, terms.row_upper) &&
           program.direction() * terms.objective.dot(ray) <
               -certificate_tolerance * terms.objective.cwiseProduct(ray).lpNorm<1>();
}

}  // namespace hgnn
