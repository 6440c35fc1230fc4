// What a branching rule sees of a node (Gasse et al., NeurIPS 2019), and what strong branching
// would choose there.
#pragma once

#include <memory>
#include <vector>

#include "hgnn/core/relation.hpp"

namespace hgnn {

/// The node's LP, with a constraint a . x <= b for each finite side of a row.
struct BranchingNode {
    static constexpr Index variable_width = 19;
    static constexpr Index constraint_width = 5;

    [[nodiscard]] Index outputs() const { return std::ssize(candidates); }

    Matrix<float> variables{};
    Matrix<float> constraints{};
    /// a / |a|, constraints x variables. Nodes of one tree mostly share it.
    std::shared_ptr<const Relation<Weighted<float>>> entries{};
    std::vector<Vertex> candidates{};  ///< the variables that may be branched on
};

struct BranchingSample {
    BranchingNode node{};
    std::vector<float> scores{};  ///< strong branching's, one per candidate
};

namespace detail {

inline void require_valid(const BranchingNode& node) {
    require(node.entries != nullptr, "a branching node has no entries");
    require_shape(node.variables, node.entries->cols(), BranchingNode::variable_width,
                  "the matrix of variable features");
    require_shape(node.constraints, node.entries->rows(), BranchingNode::constraint_width,
                  "the matrix of constraint features");
    require(!node.candidates.empty(), "a branching node has no candidate");
    for (const Vertex candidate : node.candidates) {
        require_in_range(candidate, node.variables.rows(), "candidate");
    }
}

}  // namespace detail
}  // namespace hgnn
