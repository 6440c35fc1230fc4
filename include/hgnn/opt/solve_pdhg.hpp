// Runs PDHG until its iterate is optimal, or its moves prove that there is no optimum.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "hgnn/opt/certificate.hpp"
#include "hgnn/opt/detail/presolve.hpp"
#include "hgnn/opt/lp_result.hpp"
#include "hgnn/opt/pdhg.hpp"

namespace hgnn {

struct PdhgOptions {
    double tolerance = 1e-7;  ///< on the relative residuals and the relative duality gap
    LpLimits limits{};
};

namespace detail {

/// PDLP's test compares the residuals' norm with that of the data, so one huge number would excuse
/// all the others. Hence each residual must also be within 100 tolerances of its own terms.
inline bool is_within_terms(const Vector& residuals, const Vector& data, double tolerance,
                            const Coefficients& matrix, const Vector& point) {
    return (residuals.array().abs() <=
            100 * tolerance * (1 + (data.cwiseAbs() + magnitudes(matrix, point)).array()))
        .all();
}

/// The relative KKT conditions, on the program as it was given. x is within its bounds, and y has
/// the signs that the sides allow. It is asked for only if x is feasible.
template <std::invocable Duals>
bool is_optimal(const Program& program, const Vector& x, const Duals& duals, double tolerance) {
    const ProgramTerms& terms = program.terms();
    const Vector activity = times(program.matrix(), x);
    const Vector nearest = activity.cwiseMax(terms.row_lower).cwiseMin(terms.row_upper);
    const Vector excess = activity - nearest;
    const Vector broken_sides = (excess.array() == 0).select(0, nearest);
    if (excess.norm() > tolerance * (1 + side_sizes(terms.row_lower, terms.row_upper).norm()) ||
        !is_within_terms(excess, broken_sides, tolerance, program.matrix(), x)) {
        return false;
    }
    const Vector y = duals();
    const Vector costs = program.direction() * terms.objective;
    Vector unpriced = costs - times(program.transposed(), y);
    // A multiplier pays for the bound that it presses on. Without that bound it is a residual.
    double dual = 0;
    const auto price = [&](Vector& multipliers, const Vector& lower, const Vector& upper) {
        for (Index n = 0; n < multipliers.size(); ++n) {
            if (const double bound = multipliers[n] > 0 ? lower[n] : upper[n];
                std::isfinite(bound)) {
                dual += std::exchange(multipliers[n], 0) * bound;
            }
        }
    };
    Vector row_multipliers = y;
    price(row_multipliers, terms.row_lower, terms.row_upper);
    price(unpriced, terms.lower, terms.upper);
    const double primal = costs.dot(x);
    // The constant may cancel most of the objective, but never makes the test easier.
    const double constant = program.direction() * terms.constant;
    const double size = std::min(std::abs(primal) + std::abs(dual),
                                 std::abs(primal + constant) + std::abs(dual + constant));
    return std::abs(primal - dual) <= tolerance * (1 + size) &&
           unpriced.norm() <= tolerance * (1 + costs.norm()) &&
           is_within_terms(unpriced, costs, tolerance, program.transposed(), y);
}

/// Tries `move` as a certificate, without the elements that have a forbidden sign or that are
/// probably the remains of a decaying motion. `restore` maps it to the program that `proves`
/// checks.
template <std::invocable<const Vector&> Restore, std::predicate<const Vector&> Proves>
std::optional<Vector> find_certificate(Vector move, const auto& may_rise, const auto& may_fall,
                                       const Restore& restore, const Proves& proves) {
    move = ((move.array() > 0 && may_rise) || (move.array() < 0 && may_fall)).select(move, 0);
    if (const double size = largest(move.cwiseAbs()); size > 0) {
        for (const double noise : {1e-12, 1e-8, 1e-4}) {
            move = (move.array().abs() > noise * size).select(move, 0);
            if (Vector whole = restore(move / size); proves(whole)) {
                return whole;
            }
        }
    }
    return std::nullopt;
}

/// What the last step's move proves about the program, with `x` left empty.
inline std::optional<LpResult> proof_from(const Pdhg& pdhg, const Presolve& presolve,
                                          const Program& program) {
    const ProgramTerms& rest = presolve.rest().terms();
    if (const auto y = find_certificate(
            pdhg.y_move(), rest.row_lower.array().isFinite(), rest.row_upper.array().isFinite(),
            [&](const Vector& move) { return presolve.certificate(move); },
            [&](const Vector& move) { return proves_infeasible(program, move); })) {
        return LpResult{.status = Status::infeasible, .certificate = *y};
    }
    // The variables that improve the objective may be a ray by themselves, long before the others
    // have settled.
    const Vector move = pdhg.x_move();
    const auto improving = presolve.rest().direction() * rest.objective.array() * move.array() < 0;
    for (const Vector& tried : {move, Vector(improving.select(move, 0))}) {
        if (const auto ray = find_certificate(
                tried, rest.upper.array().isInf(), rest.lower.array().isInf(),
                [&](const Vector& part) { return presolve.ray(part); },
                [&](const Vector& part) { return proves_unbounded(program, part); })) {
            return LpResult{.status = Status::unbounded, .certificate = *ray};
        }
    }
    return std::nullopt;
}

/// Here `unbounded` says only that there is a ray, and at a `limit` there are duals too.
inline LpResult run_pdhg(const Program& program, double tolerance, LpBudget& budget) {
    const ProgramTerms& terms = program.terms();
    const Presolve presolve(program);
    Pdhg pdhg(presolve.rest());
    const auto x = [&] {
        return Vector(presolve.point(pdhg.x()).cwiseMax(terms.lower).cwiseMin(terms.upper));
    };
    // Mapping back leaves rounding, which must not put a price on a side that is not there.
    const auto y = [&] {
        const Vector duals = presolve.duals(pdhg.y());
        return Vector((duals.array() > 0)
                          .select(terms.row_lower, terms.row_upper)
                          .array()
                          .isFinite()
                          .select(duals, 0));
    };
    if (const auto proof = presolve.contradiction(); proof && proves_infeasible(program, *proof)) {
        return {.status = Status::infeasible, .x = x(), .certificate = *proof};
    }
    while (budget.take()) {
        pdhg.step();
        if (pdhg.steps() % Pdhg::steps_between_checks != 0) {
            continue;
        }
        // A proof goes before a point that is optimal only within the tolerance.
        const bool optimal = is_optimal(program, x(), y, tolerance);
        if (!optimal && pdhg.steps() % (10 * Pdhg::steps_between_checks) != 0) {
            continue;
        }
        require<NumericError>(pdhg.x().allFinite() && pdhg.y().allFinite(),
                              "PDHG overflowed; the program's numbers span too wide a range");
        if (auto result = proof_from(pdhg, presolve, program)) {
            result->x = x();
            return *result;
        }
        if (optimal) {
            return {.status = Status::optimal, .x = x(), .duals = program.direction() * y()};
        }
    }
    return {.x = x(), .duals = program.direction() * y()};
}

}  // namespace detail

/// Solves the linear relaxation. `infeasible` and `unbounded` come with a certificate that has been
/// checked, and `unbounded` with a feasible x too.
inline LpResult solve_pdhg(const Program& program, const PdhgOptions& options = {}) {
    detail::require(options.tolerance > 0 && options.tolerance < 1,
                    "the tolerance must lie between 0 and 1, got ", options.tolerance);
    detail::LpBudget budget(options.limits);
    LpResult result = detail::run_pdhg(program, options.tolerance, budget);
    if (result.status == Status::unbounded) {
        LpResult start = detail::run_pdhg(program.without_objective(), options.tolerance, budget);
        if (start.status == Status::optimal) {
            result.x = std::move(start.x);
        } else {
            result = std::move(start);
        }
    }
    if (result.status != Status::optimal) {
        result.duals.resize(0);
    }
    return budget.finish(program, std::move(result));
}

}  // namespace hgnn
