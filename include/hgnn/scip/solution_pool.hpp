// Solutions of any program, to make biases from.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/opt/relaxation.hpp"
#include "hgnn/scip/warm_start.hpp"

namespace hgnn::detail {

/// Adds those that SCIP holds.
inline void collect_solutions(const scip::Solver& solver, const Program& program,
                              std::vector<Vector>& solutions) {
    for (int n = 0; n < SCIPgetNSols(solver.get()); ++n) {
        if (Vector x = solver.values(SCIPgetSols(solver.get())[n]); is_solution(program, x)) {
            solutions.push_back(std::move(x));
        }
    }
}

/// Where no proof is in reach, a search around the best solution finds far better ones than SCIP's
/// tree does. The linear relaxation guides it. If it stalls, SCIP gets the time that is left.
inline void search_solutions(const Program& program, scip::SolverOptions options, Index most,
                             const MipResult& start, std::vector<Vector>& solutions) {
    options.settings = scip::Settings::lean;
    scip::Solver solver(program, options);
    for (const char* limit : {"limits/maxsol", "limits/maxorigsol"}) {
        check(SCIPsetIntParam(solver.get(), limit, static_cast<int>(most)));
    }
    solver.adopt(start);
    const Biases biases = relaxation_biases(program);
    scip::warm_start(solver, biases, {.share = 0.1});
    scip::improve(solver, biases, {.share = 1});
    collect_solutions(solver, program, solutions);
    if (solver.seconds_left() > 0 && solver.solve().objective) {
        collect_solutions(solver, program, solutions);
    }
}

}  // namespace hgnn::detail

namespace hgnn::scip {

/// Good solutions, from the time given. If SCIP proves an optimum in a fifth of it, it goes on with
/// the best found so far forbidden, while they stay within the pool's gap. If not, the rest of the
/// time goes to a neighbourhood search.
inline std::vector<Vector> solution_pool(const Program& program, const SolverOptions& options,
                                         const PoolOptions& pool = {}) {
    detail::require_between(pool.size, 1, 1'000'000, "the size of the pool");
    const detail::TimeLimit limit(options.seconds);
    std::vector<Vector> solutions;
    Program rest = program;
    std::optional<double> worst;
    for (Index proved = 0; proved < pool.size && !limit.reached(); ++proved) {
        SolverOptions settings = options;
        settings.seconds = std::max(limit.left() / (proved == 0 ? 5 : 1), 1e-6);
        MipResult result;
        {
            Solver solver(rest, settings);
            detail::check(
                SCIPsetIntParam(solver.get(), "limits/maxsol", static_cast<int>(pool.size)));
            result = solver.solve();
            if (result.objective) {
                detail::collect_solutions(solver, program, solutions);
            }
        }
        if (proved == 0 && (result.status == Status::feasible || result.status == Status::limit)) {
            settings.seconds = std::max(limit.left(), 1e-6);
            detail::search_solutions(program, settings, pool.size, result, solutions);
        }
        if (result.status != Status::optimal) {
            break;
        }
        const double cost = program.direction() * *result.objective;
        worst = worst.value_or(cost + pool.gap * std::abs(cost) + 1e-9);
        if (cost > *worst) {
            break;
        }
        // At least one binary variable must change.
        Vector row = Vector::Zero(program.variables());
        for (Index i = 0; i < row.size(); ++i) {
            row[i] = program.is_binary(i) ? 1 - 2 * std::round(result.x[i]) : 0;
        }
        rest = rest.with_row(row, 1 + row.cwiseMin(0).sum(), infinity);
    }
    return solutions;
}

}  // namespace hgnn::scip
