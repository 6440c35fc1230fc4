// A branching rule that asks a BranchingGnn, inside SCIP's own process.
#pragma once

#include <memory>

#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/scip/observe.hpp"
#include "hgnn/scip/solver.hpp"

namespace hgnn::scip {

/// The solver refers to the model, which must outlive it.
inline void branch_by(Solver& solver, const BranchingGnn<float>& model) {
    const auto state = std::make_shared<BranchingGnn<float>::State>();
    solver.branch_with([&model, state, scip = solver.get(),
                        observer = detail::NodeObserver(solver.get())]() mutable {
        const ScopedThreads one(1);  // an inference is too short to share
        Index best = 0;
        if (detail::branching_candidates(scip).size() > 1) {
            model.forward(observer.observe(), {}, *state).col(0).maxCoeff(&best);
        }
        return detail::branching_candidates(scip)[best];
    });
}
void branch_by(Solver&, const BranchingGnn<float>&&) = delete;

}  // namespace hgnn::scip
