// The answers of a link model, under the user's own names.
#pragma once

#include <string>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn {

struct RecommendOptions {
    /// The edge type, with ~ in front to ask backwards. It may be empty if the run has only one.
    std::string edge{};
    Index top = 10;  ///< how many targets, or how many paths of an explanation
    /// If there are any, these are scored, in this order, in place of the best.
    std::vector<std::string> targets{};
};

struct ScoredTarget {
    std::string id{};
    /// Its place, from 1, among the vertices that can be recommended. It is 0 for one that cannot:
    /// the edge is there already, or would join the vertex to itself.
    Index rank = 0;
    double score = 0;  ///< it orders the targets of one vertex, and is no probability
};

struct Recommendation {
    std::string id{};
    std::string edge{};
    std::vector<ScoredTarget> targets{};
    /// The model knows nothing of the vertex, so a target's score is its number of such edges.
    bool popular = false;
};

struct ExplainedPath {
    std::vector<std::string> edges{};  ///< with ~ in front of one that is followed backwards
    std::vector<std::string> types{};  ///< of the vertices, which are one more than the edges
    std::vector<std::string> ids{};
    double weight = 0;
};

struct LinkExplanation {
    Recommendation link{};               ///< with one target
    std::vector<ExplainedPath> paths{};  ///< the heaviest first
    /// The weights are what the paths added to the score. If not, the model names no path, and
    /// these are only the closest connections between the two.
    bool from_model = false;
};

}  // namespace hgnn
