// Feasibility problems that are hard to satisfy: cover every row, at nearly the least cost.
#pragma once

#include "hgnn/opt/set_cover.hpp"
#include "hgnn/opt/solve_pdhg.hpp"

namespace examples {

/// A set cover LP with the row cost / budget <= 1, where the budget is 1.05 times the optimum.
inline hgnn::Program budget_cover(const hgnn::SetCoverOptions& options) {
    const hgnn::Program cover = hgnn::set_cover(options);
    const double budget = 1.05 * hgnn::solve_pdhg(cover, {.tolerance = 1e-5}).objective.value();
    return cover.with_row(cover.terms().objective / budget, -hgnn::infinity, 1, "budget")
        .without_objective();
}

}  // namespace examples
