// Solutions for SCIP to start from, found by fixing variables as their biases say and solving for
// the others. The time counts as the solver's.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/opt/fixings.hpp"
#include "hgnn/scip/solver.hpp"

namespace hgnn::scip {

struct WarmStartOptions {
    std::vector<double> thresholds{0.68, 0.84, 0.92, 0.96, 0.98, 0.99};  ///< in this order
    double share = 0.2;  ///< of the time that is left, for all of them
    Index nodes = 500;   ///< the most for one of them
    /// Called on each smaller solve before it starts, to guide it too.
    std::function<void(Solver&)> prepare{};
};

struct ImproveOptions {
    double share = 0.8;    ///< of the time that is left
    Index nodes = 50;      ///< the most for one round
    Index patience = 100;  ///< stop after this many rounds without a better solution
};

}  // namespace hgnn::scip

namespace hgnn::detail {

/// On the solver's clock.
inline double deadline(const scip::Solver& solver, double share) {
    require(share > 0 && share <= 1, "a share of the time must be above 0 and at most 1, got ",
            share);
    return solver.elapsed() + share * solver.seconds_left();
}

inline bool has_time(const scip::Solver& solver, double deadline) {
    return solver.seconds_left() > 0 && solver.elapsed() < deadline;
}

/// Looks for a better solution within the fixings. False if a limit ended the search.
inline bool complete(scip::Solver& solver, const Fixings& fixings, double seconds, Index nodes,
                     const std::function<void(scip::Solver&)>& prepare = {}) {
    scip::SolverOptions settings = solver.options();
    settings.seconds = std::max(seconds, 1e-6);
    settings.on_solution = nullptr;  // `solver` reports those that it adopts
    const Program rest = fixings.program();
    scip::Solver part(rest, settings);
    check(SCIPsetLongintParam(part.get(), "limits/totalnodes", nodes));
    // These solves are many and short, so only what is quick pays.
    check(SCIPsetPresolving(part.get(), SCIP_PARAMSETTING_FAST, TRUE));
    check(SCIPsetHeuristics(part.get(), SCIP_PARAMSETTING_FAST, TRUE));
    if (const auto known = solver.best_objective()) {
        check(SCIPsetObjlimit(part.get(), *known));
    }
    if (prepare) {
        prepare(part);
    }
    const MipResult result = part.solve();
    solver.adopt(result);
    return result.status != Status::feasible && result.status != Status::limit;
}

}  // namespace hgnn::detail

namespace hgnn::scip {

/// MIP-GNN's warm start. For each threshold it rounds the variables that are so confident, the
/// surest first, and leaves out one that would break a row.
inline void warm_start(Solver& solver, const Biases& biases, const WarmStartOptions& options = {}) {
    const double end = detail::deadline(solver, options.share);
    std::vector<Index> order = detail::decisive_variables(solver.program(), biases);
    const auto confidence = [&](Index i) { return detail::confidence(*biases[i]); };
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(-confidence(i), i); });
    Index last_count = 0;
    for (const double threshold : options.thresholds) {
        detail::Fixings fixings(solver.program());
        Index count = 0;
        for (; count < std::ssize(order) && confidence(order[count]) >= threshold; ++count) {
            fixings.fix_if_possible(order[count], std::round(*biases[order[count]]));
        }
        if (count > 0 && std::exchange(last_count, count) != count &&
            detail::has_time(solver, end)) {
            // The next thresholds get the time that this one leaves.
            detail::complete(solver, fixings, (end - solver.elapsed()) / 2, options.nodes,
                             options.prepare);
        }
    }
}

/// Large neighbourhood search from the best solution so far. Each round frees variables at random,
/// in proportion to how far their values are from their biases, and keeps the others. It frees more
/// after a round that was solved, and fewer after one that was not.
inline void improve(Solver& solver, const Biases& biases, const ImproveOptions& options = {}) {
    const double end = detail::deadline(solver, options.share);
    const Program& program = solver.program();
    const std::vector<Index> decisive = detail::decisive_variables(program, biases);
    if (!solver.best_objective() && !decisive.empty() && detail::has_time(solver, end)) {
        detail::complete(solver, detail::Fixings(program), (end - solver.elapsed()) / 2, 1);
    }
    Random random(solver.options().seed);
    double freedom = 0.5;
    for (Index idle = 0;
         idle < options.patience && detail::has_time(solver, end) && solver.best_objective();) {
        detail::Fixings fixings(program);
        bool any_fixed = false;
        for (const Index i : decisive) {
            const double value = std::round(solver.adopted()[i]);
            if (random.uniform() >= freedom * (0.05 + std::abs(value - *biases[i]))) {
                fixings.fix_if_possible(i, value);
                any_fixed = true;
            }
        }
        if (!any_fixed) {
            break;  // the whole program is the solver's own task
        }
        const auto before = solver.best_objective();
        const bool solved =
            detail::complete(solver, fixings, end - solver.elapsed(), options.nodes);
        freedom *= solved ? 1.1 : 0.8;
        idle = solver.best_objective() == before ? idle + 1 : 0;
    }
}

}  // namespace hgnn::scip
