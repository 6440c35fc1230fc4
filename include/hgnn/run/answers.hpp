// What a run answers, under the user's own names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hgnn/core/types.hpp"

namespace hgnn {

template <Real Scalar = float>
struct Prediction {
    std::string id{};
    std::vector<std::string> labels{};    ///< the likeliest class first; one unless multi-label
    std::vector<Scalar> probabilities{};  ///< in the order of the run's class_names
    std::vector<Scalar> embedding{};      ///< the learned vector
    std::optional<double>
        value{};  ///< for numeric labels, in place of `labels` and `probabilities`
    bool evidence =
        true;  ///< if not, nothing is known of the example, and the answer is the trivial one
    std::string time{};  ///< as of which it was made; empty without time
    /// Beside `value`, which is the expected one: the numbers that a tenth, half and nine tenths of
    /// such examples stay below. A run of format version 1 or 2 has none, and its `value` is the
    /// median.
    std::optional<double> p10{};
    std::optional<double> p50{};
    std::optional<double> p90{};
};

/// One column along one path, and how far it moved an answer.
struct Reason {
    std::string path{};
    std::string column{};
    std::string category{};  ///< if set, `value` and `usual` are its shares
    std::string statistic{};
    std::optional<double>
        value{};  ///< in the user's units; none for a vector, or where there is nothing
    std::optional<double> usual{};  ///< the same for the mean in training
    double effect = 0;            ///< the answer, minus the answer with these inputs at their mean
    std::string text{};           ///< for people, such as "mean(buys: price) is 31.5, usually 12"
    std::vector<Index> inputs{};  ///< their places in the row
};

struct ExplainedNeighbor {
    std::string type{};
    std::string id{};
    double weight = 0;  ///< alpha, averaged over heads; those of one relation add up to 1
};

struct ExplainedRelation {
    std::string name{};
    double weight = 0;                           ///< beta; the same for every vertex
    std::vector<ExplainedNeighbor> neighbors{};  ///< all of them, heaviest first
};

struct RecommendOptions {
    /// The edge type, with ~ in front to ask backwards. It may be empty if the run has only one.
    std::string edge{};
    Index top = 10;  ///< how many targets, or how many paths of an explanation
    /// If there are any, these are scored, in this order, in place of the best.
    std::vector<std::string> targets{};
    bool new_only =
        false;  ///< leave out what the vertex has had, also where the run predicts repeats
};

struct ScoredTarget {
    std::string id{};
    /// Its place, from 1, among the vertices that can be recommended. It is 0 for one that cannot:
    /// the edge is there already, or would join the vertex to itself.
    Index rank = 0;
    double score =
        0;  ///< of the ranker, the link's probability; other models' only order a vertex's targets
};

struct Recommendation {
    std::string id{};
    std::string edge{};
    std::vector<ScoredTarget> targets{};
    /// Nothing is known of the vertex, so it gets what is popular. But for the ranker, a target's
    /// score is then its number of such edges.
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

/// All that a run can say about one answer. A part that its task lacks is not set.
struct Explanation {
    std::optional<Prediction<float>> prediction{};
    std::vector<Reason> reasons{};  ///< strongest first
    std::optional<std::vector<ExplainedRelation>> relations{};
    std::optional<LinkExplanation> link{};
};

}  // namespace hgnn
