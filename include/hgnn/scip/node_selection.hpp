// Node selection by biases. A decision agrees with a bias p by p if it sets a 1, and by 1 - p if it
// sets a 0. A node's score adds up the decisions on the way to it.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/opt/biases.hpp"
#include "hgnn/scip/solver.hpp"

namespace hgnn::scip {

enum class NodeScore : std::uint8_t {
    /// MIP-GNN's sum of the agreements. Every decision adds to it, so the search stays deep in the
    /// first subtree that it enters.
    agreement,
    /// The same, less the most that each decision could have had. The search dives along the
    /// biases, and then again from the least costly departure, wherever in the tree that is.
    discrepancy,
};

}  // namespace hgnn::scip

namespace hgnn::detail {

/// The biases of the variables that presolve has left. It may have replaced x by z or by 1 - z.
/// Where several variables became one, that one gets their mean.
inline std::unordered_map<SCIP_VAR*, double> presolved_biases(const scip::Solver& solver,
                                                              const Biases& biases) {
    std::unordered_map<SCIP_VAR*, double> means;
    std::unordered_map<SCIP_VAR*, double> counts;
    for (std::size_t i = 0; i < biases.size(); ++i) {
        SCIP_VAR* variable = SCIPvarGetTransVar(solver.variables()[i]);
        if (!biases[i] || variable == nullptr) {
            continue;
        }
        double factor = 1;
        double constant = 0;
        check(SCIPgetProbvarSum(solver.get(), &variable, &factor, &constant));
        if (std::abs(factor) == 1 && SCIPvarIsActive(variable) != FALSE &&
            SCIPvarIsBinary(variable) != FALSE) {
            double& mean = means[variable];
            mean += ((*biases[i] - constant) / factor - mean) / ++counts[variable];
        }
    }
    return means;
}

class NodeSelector {
public:
    NodeSelector(scip::Solver& solver, Biases biases, scip::NodeScore kind)
        : solver_(solver), biases_(std::move(biases)), kind_(kind) {
        SCIP_NODESEL* plugin = nullptr;
        check(SCIPincludeNodeselBasic(solver.get(), &plugin, "biases", "follows predicted biases",
                                      first_choice, first_choice, select, compare,
                                      reinterpret_cast<SCIP_NODESELDATA*>(this)));
        check(SCIPsetNodeselInitsol(solver.get(), plugin, begin));
    }
    NodeSelector(const NodeSelector&) = delete;
    NodeSelector& operator=(const NodeSelector&) = delete;
    ~NodeSelector() = default;

    double score(SCIP_NODE* node) {
        std::vector<SCIP_NODE*> unscored;
        for (; node != nullptr && !scores_.contains(SCIPnodeGetNumber(node));
             node = SCIPnodeGetParent(node)) {
            unscored.push_back(node);
        }
        double sum = node == nullptr ? 0 : scores_[SCIPnodeGetNumber(node)];
        for (; !unscored.empty(); unscored.pop_back()) {
            sum += agreement(unscored.back());
            scores_[SCIPnodeGetNumber(unscored.back())] = sum;
        }
        return sum;
    }

private:
    static constexpr int first_choice = 10'000'000;
    static constexpr Index best_bound_period = 100;

    static NodeSelector& of(SCIP_NODESEL* plugin) {
        return *reinterpret_cast<NodeSelector*>(SCIPnodeselGetData(plugin));
    }

    /// After presolve, and again after each restart.
    static SCIP_RETCODE begin(SCIP* /*scip*/, SCIP_NODESEL* plugin) noexcept {
        NodeSelector& self = of(plugin);
        return self.solver_.guard([&] {
            self.presolved_ = presolved_biases(self.solver_, self.biases_);
            self.scores_.clear();
        });
    }

    static SCIP_RETCODE select(SCIP* scip, SCIP_NODESEL* plugin, SCIP_NODE** node) noexcept {
        const bool by_bound = ++of(plugin).selections_ % best_bound_period == 0;
        *node = by_bound ? SCIPgetBestboundNode(scip) : SCIPgetBestNode(scip);
        return SCIP_OKAY;
    }

    static int compare(SCIP* /*scip*/, SCIP_NODESEL* plugin, SCIP_NODE* a, SCIP_NODE* b) noexcept {
        double lead = 0;
        static_cast<void>(of(plugin).solver_.guard([&] {
            lead = of(plugin).score(a) - of(plugin).score(b);
            lead = lead != 0 ? lead : SCIPnodeGetDepth(a) - SCIPnodeGetDepth(b);
            lead = lead != 0 ? lead : SCIPnodeGetLowerbound(b) - SCIPnodeGetLowerbound(a);
        }));
        return static_cast<int>(lead < 0) - static_cast<int>(lead > 0);
    }

    [[nodiscard]] double agreement(SCIP_NODE* node) const {
        SCIP_DOMCHG* changes = SCIPnodeGetDomchg(node);
        double sum = 0;
        const auto count = changes == nullptr ? 0 : Index{SCIPdomchgGetNBoundchgs(changes)};
        for (int n = 0; n < count; ++n) {
            SCIP_BOUNDCHG* change = SCIPdomchgGetBoundchg(changes, n);
            if (SCIPboundchgGetBoundchgtype(change) != SCIP_BOUNDCHGTYPE_BRANCHING) {
                break;  // decisions come before what follows from them
            }
            const auto found = presolved_.find(SCIPboundchgGetVar(change));
            const double bias = found == presolved_.end() ? 0.5 : found->second;
            const double agrees =
                SCIPboundchgGetBoundtype(change) == SCIP_BOUNDTYPE_LOWER ? bias : 1 - bias;
            sum += kind_ == scip::NodeScore::agreement ? agrees : agrees - confidence(bias);
        }
        return sum;
    }

    scip::Solver& solver_;
    Biases biases_;
    scip::NodeScore kind_;
    std::unordered_map<SCIP_VAR*, double> presolved_;
    std::unordered_map<SCIP_Longint, double> scores_;  // by the node's number
    Index selections_ = 0;
};

}  // namespace hgnn::detail

namespace hgnn::scip {

/// Takes the node with the highest score, and every 100th time the one with the best bound.
inline void select_nodes(Solver& solver, const Biases& biases,
                         NodeScore score = NodeScore::agreement) {
    detail::require_valid(biases, solver.program());
    solver.keep(std::make_shared<detail::NodeSelector>(solver, biases, score));
}

}  // namespace hgnn::scip
