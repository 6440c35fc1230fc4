// Solutions of any program, to make biases from.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/opt/biases.hpp"
#include "hgnn/scip/solver.hpp"

namespace hgnn::scip {

/// The best solutions that SCIP meets in the time given. If it proves an optimum sooner, it goes on
/// with the best found so far forbidden, while they stay within the pool's gap.
inline std::vector<Vector> solution_pool(const Program& program, const SolverOptions& options,
                                         const PoolOptions& pool = {}) {
    detail::require_between(pool.size, 1, 1'000'000, "the size of the pool");
    const detail::TimeLimit limit(options.seconds);
    std::vector<Vector> solutions;
    Program rest = program;
    std::optional<double> worst;
    for (Index proved = 0; proved < pool.size && !limit.reached(); ++proved) {
        SolverOptions settings = options;
        settings.seconds = std::max(limit.left(), 1e-6);
        MipResult result;
        {
            Solver solver(rest, settings);
            detail::check(
                SCIPsetIntParam(solver.get(), "limits/maxsol", static_cast<int>(pool.size)));
            result = solver.solve();
            for (int n = 0; result.objective && n < SCIPgetNSols(solver.get()); ++n) {
                if (Vector x = solver.values(SCIPgetSols(solver.get())[n]);
                    detail::is_solution(program, x)) {
                    solutions.push_back(std::move(x));
                }
            }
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
