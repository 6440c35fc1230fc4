// Collects the decisions of strong branching, for a model to imitate.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/scip/observe.hpp"
#include "hgnn/scip/solver.hpp"

namespace hgnn::detail {

/// Solves both children of every candidate, and leaves no trace in SCIP's statistics or bounds.
/// Empty if an LP failed or the time ran out.
inline std::vector<float> strong_branching_scores(SCIP* scip,
                                                  const std::vector<SCIP_VAR*>& candidates) {
    const double parent = SCIPgetLPObjval(scip);
    std::vector<float> scores;
    SCIP_Bool failed = FALSE;
    check(SCIPstartStrongbranch(scip, FALSE));
    for (SCIP_VAR* variable : candidates) {
        double down = parent;
        double up = parent;
        check(SCIPgetVarStrongbranchFrac(scip, variable, std::numeric_limits<int>::max(), TRUE,
                                         &down, &up, nullptr, nullptr, nullptr, nullptr, nullptr,
                                         nullptr, &failed));
        if (failed != FALSE) {
            scores.clear();
            break;
        }
        const double score = SCIPgetBranchScore(scip, variable, std::max(down - parent, 0.0),
                                                std::max(up - parent, 0.0));
        scores.push_back(static_cast<float>(std::min(score, 1e30)));
    }
    check(SCIPendStrongbranch(scip));
    return scores;
}

}  // namespace hgnn::detail

namespace hgnn::scip {

struct SamplingOptions {
    Index samples = 50;  ///< the most from one program
    /// The share of nodes at which strong branching is asked. The solver's own rule decides the
    /// others, so that the samples also cover nodes that a weaker rule leads to.
    double share = 0.3;
    SolverOptions solver{.settings = Settings::root_cuts, .branching = "pscost"};
};

/// `outcome`, if given, gets the result of the solve, which tells why there may be no sample.
inline std::vector<BranchingSample> branching_samples(const Program& program,
                                                      const SamplingOptions& options = {},
                                                      MipResult* outcome = nullptr) {
    detail::require(options.samples >= 1, "the number of samples must be at least 1, got ",
                    options.samples);
    detail::require(options.share > 0 && options.share <= 1,
                    "the share of sampled nodes must be above 0 and at most 1, got ",
                    options.share);
    Solver solver(program, options.solver);
    detail::NodeObserver observer(solver.get());
    Random random(options.solver.seed);
    std::vector<BranchingSample> samples;
    solver.branch_with([&]() -> SCIP_VAR* {
        const auto listed = detail::branching_candidates(solver.get());
        if (listed.size() < 2 || random.uniform() >= options.share) {
            return nullptr;
        }
        const std::vector candidates(listed.begin(), listed.end());
        BranchingSample sample{observer.observe(),
                               detail::strong_branching_scores(solver.get(), candidates)};
        if (sample.scores.empty()) {
            return nullptr;
        }
        const Index best = std::ranges::max_element(sample.scores) - sample.scores.begin();
        samples.push_back(std::move(sample));
        if (std::ssize(samples) == options.samples) {
            detail::check(SCIPinterruptSolve(solver.get()));
        }
        return candidates[best];
    });
    if (MipResult result = solver.solve(); outcome != nullptr) {
        *outcome = std::move(result);
    }
    return samples;
}

}  // namespace hgnn::scip
