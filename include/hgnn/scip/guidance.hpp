// Biases as branching priorities, and as a region to search.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hgnn/opt/fixings.hpp"
#include "hgnn/scip/solver.hpp"

namespace hgnn::scip {

/// Branches on the most confident variables first. Slacks come last, however confident: they follow
/// from the others.
inline void prioritize(Solver& solver, const Biases& biases) {
    for (const Index i : detail::decisive_variables(solver.program(), biases)) {
        const double level = 1 + 200 * (detail::confidence(*biases[i]) - 0.5);
        detail::check(
            SCIPchgVarBranchPriority(solver.get(), solver.variables()[i], static_cast<int>(level)));
    }
}

struct SearchOptions {
    /// k0, as a share of the variables that have a bias and are no row's slack.
    double zeros = 0.5;
    double ones = 0;  ///< k1
    Index flips = 5;  ///< Delta
};

/// Predict-and-search (Han et al., ICLR 2023): of the lowest and the highest biases, only so many
/// may differ from 0 and from 1. That can cut off every optimum, so the result is at best
/// `feasible`.
inline void predict_and_search(Solver& solver, const Biases& biases,
                               const SearchOptions& options = {}) {
    detail::require(options.zeros >= 0 && options.ones >= 0 && options.zeros + options.ones <= 1 &&
                        options.flips >= 0,
                    "the shares of zeros and ones must add up to at most 1, and none of the three "
                    "numbers of predict-and-search may be negative");
    std::vector<std::pair<double, Index>> order;
    for (const Index i : detail::decisive_variables(solver.program(), biases)) {
        order.emplace_back(*biases[i], i);
    }
    std::ranges::sort(order);
    const auto count = [&](double share) {
        return static_cast<Index>(share * static_cast<double>(order.size()));
    };
    Vector row = Vector::Zero(solver.program().variables());
    for (Index n = 0; n < count(options.zeros); ++n) {
        row[order[n].second] = 1;
    }
    for (Index n = 1; n <= count(options.ones); ++n) {
        row[order[order.size() - n].second] = -1;
    }
    solver.restrict(row, static_cast<double>(options.flips - count(options.ones)));
}

}  // namespace hgnn::scip
