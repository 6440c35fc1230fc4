// Feasibility by multiplicative weights, and optimisation: directly for packing and covering, and
// otherwise by bisection on the objective.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "hgnn/opt/certificate.hpp"
#include "hgnn/opt/lp_result.hpp"
#include "hgnn/opt/mwu.hpp"
#include "hgnn/opt/packing_mwu.hpp"

namespace hgnn {

struct MwuOptions {
    double epsilon = 0.01;  ///< the most by which a row may be violated, in the row's own units
    LpLimits limits{};
};

namespace detail {

/// Steps until the mean is within epsilon, the weights are a proof, or the rate's steps are over.
inline LpResult run_mwu(const Program& program, const UnitSystem& system, double epsilon,
                        double rate, LpBudget& budget) {
    Mwu mwu(system, rate);
    LpResult result;
    const Index steps = mwu_steps(system, epsilon, rate);
    while (result.status == Status::limit && mwu.steps() < steps && budget.take()) {
        mwu.step();
        if (mwu.slack() < 0 && proves_infeasible(program, system.multipliers(mwu.weights()))) {
            result.status = Status::infeasible;
            result.certificate = system.multipliers(mwu.weights());
        } else if (mwu.violation() <= epsilon &&
                   program.violation(system.point(mwu.mean())) <= epsilon) {
            result.status = Status::feasible;
        }
    }
    result.x = system.point(mwu.mean());
    return result;
}

/// The proved rate is set by the worst case, and a larger one mostly answers far sooner. So rates
/// of 4^k times it go first, which add at most a third to the steps.
inline LpResult run_mwu_boldly(const Program& program, double epsilon, LpBudget& budget) {
    const UnitSystem system(program);
    const double proved = mwu_rate(system, epsilon);
    require<NumericError>(proved > 1e-300, "epsilon is too small for a width of ", system.width());
    LpResult best;
    for (int k = static_cast<int>(std::log2(0.5 / proved) / 2); k >= 0; --k) {
        LpResult result = run_mwu(program, system, epsilon, std::ldexp(proved, 2 * k), budget);
        if (result.status != Status::limit) {
            return result;
        }
        if (best.x.size() == 0 || program.violation(result.x) < program.violation(best.x)) {
            best = std::move(result);
        }
    }
    return best;
}

/// Every few steps it makes a feasible point of the program and one of its dual.
inline LpResult run_packing(const PackingSystem& system, double epsilon, LpBudget& budget) {
    constexpr int between_looks = 5;
    Vector packed = Vector::Zero(system.matrix().cols());
    Vector covered = Vector::Zero(system.matrix().rows());
    LpResult result{.status = Status::optimal};
    if (packed.size() > 0) {
        PackingMwu mwu(system);
        result.status = Status::feasible;
        for (bool first = true, going = true; going && result.status != Status::optimal;
             first = false) {
            for (int n = 0; n < between_looks && (going = budget.take()); ++n) {
                mwu.step();
            }
            if (Vector x = mwu.packed(); x.sum() > packed.sum()) {
                packed = std::move(x);
            }
            if (Vector y = mwu.covered(); first || y.sum() < covered.sum()) {
                covered = std::move(y);
            }
            const double objective = system.objective((system.covers() ? covered : packed).sum());
            if (covered.sum() - packed.sum() <= epsilon * std::max(1.0, std::abs(objective))) {
                result.status = Status::optimal;
            }
        }
    }
    result.x = system.point(system.covers() ? covered : packed);
    result.bound = system.objective((system.covers() ? packed : covered).sum());
    return result;
}

}  // namespace detail

/// Ignores the objective and integrality. Within mwu_iteration_bound() steps it answers `feasible`
/// with a point that violates no row by more than epsilon, or `infeasible` with a certificate.
inline LpResult mwu_feasibility(const Program& program, const MwuOptions& options = {}) {
    detail::LpBudget budget(options.limits);
    const UnitSystem system(program);
    return budget.finish(program, detail::run_mwu(program, system, options.epsilon,
                                                  mwu_rate(system, options.epsilon), budget));
}

/// `optimal` means a point that violates no row by more than epsilon, and whose objective is worse
/// than the optimum by at most epsilon max(1, |objective|). The violation can make it better than
/// the optimum. Without an objective, or at a limit after the first such point, it is `feasible`.
/// A PackingSystem takes PackingMwu. Its variables need no upper bounds, and its point is feasible.
inline LpResult solve_mwu(const Program& program, const MwuOptions& options = {}) {
    detail::LpBudget budget(options.limits);
    detail::require_epsilon(options.epsilon);
    if (const auto system = PackingSystem::of(program)) {
        return budget.finish(program, detail::run_packing(*system, options.epsilon, budget));
    }
    LpResult best = detail::run_mwu_boldly(program, options.epsilon, budget);
    const ProgramTerms& terms = program.terms();
    if (best.status != Status::feasible || terms.objective.isZero(0)) {
        return budget.finish(program, std::move(best));
    }
    const Vector costs = program.direction() * terms.objective;
    double low = costs.cwiseProduct(terms.lower).cwiseMin(costs.cwiseProduct(terms.upper)).sum();
    while (true) {
        const double gap = costs.dot(best.x) - low;
        if (gap <= options.epsilon * std::max(1.0, std::abs(program.objective(best.x)))) {
            best.status = Status::optimal;
            break;
        }
        // In these units a violation of epsilon is a quarter of the gap, so either answer narrows
        // it, and the row's width grows only as the gap shrinks.
        const double unit = gap / (4 * options.epsilon);
        const double middle = low + gap / 2;
        LpResult half = detail::run_mwu_boldly(
            program.with_row(costs / unit, -infinity, middle / unit), options.epsilon, budget);
        if (half.status == Status::limit) {
            break;
        }
        if (half.status == Status::infeasible) {
            low = middle;
        } else {
            best.x = std::move(half.x);
        }
    }
    best.bound = program.direction() * low + terms.constant;
    return budget.finish(program, std::move(best));
}

}  // namespace hgnn
