// What a network reads of some whole graphs, and input features for graphs that have only labels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/graph/graph_set.hpp"

namespace hgnn {

/// How the states of a graph's vertices become one vector.
enum class Readout : std::uint8_t { sum, mean };

inline std::vector<std::string> names_of(Readout /*any*/) { return {"sum", "mean"}; }

/// A relation in the network's scalar. A batch for training keeps its transpose too, for backward.
template <Real Scalar>
struct Propagation {
    Propagation(Relation<Weighted<Scalar>> relation, Purpose purpose)
        : forward(std::move(relation)) {
        if (purpose == Purpose::training) {
            backward = transpose(forward);
        }
    }

    Relation<Weighted<Scalar>> forward;
    Relation<Weighted<Scalar>> backward;
};

template <Real Scalar>
std::vector<Propagation<Scalar>> propagations(const GraphSet& graphs, Purpose purpose) {
    const auto narrow = [](Index, Index, double value) { return static_cast<Scalar>(value); };
    std::vector<Propagation<Scalar>> all;
    for (const GraphSet::Edges& edges : graphs.relations()) {
        all.emplace_back(map_values<Weighted<Scalar>>(edges, narrow), purpose);
    }
    return all;
}

template <Real Scalar>
struct GraphBatch {
    GraphBatch(const GraphSet& graphs, Matrix<Scalar> inputs, Readout how, Purpose purpose)
        : features(std::move(inputs)),
          relations(propagations<Scalar>(graphs, purpose)),
          readout(members(graphs, how), purpose) {
        detail::require_shape(features, graphs.vertex_count(), features.cols(),
                              "the feature matrix");
    }

    Matrix<Scalar> features;  ///< a row per vertex
    std::vector<Propagation<Scalar>> relations;
    Propagation<Scalar> readout;  ///< graphs x vertices

private:
    static Relation<Weighted<Scalar>> members(const GraphSet& graphs, Readout how) {
        const auto list_row = [&](Index graph, auto emit) {
            const Index count = graphs.vertex_count(graph);
            for (Index n = 0; n < count; ++n) {
                emit(graphs.offsets()[graph] + n,
                     how == Readout::sum ? 1 : 1 / static_cast<Scalar>(count));
            }
        };
        return detail::build_rows<Weighted<Scalar>, Vertex>(graphs.size(), graphs.vertex_count(),
                                                            list_row);
    }
};

/// The labels that occur, ascending.
inline std::vector<GraphSet::Label> distinct_labels(std::vector<GraphSet::Label> labels) {
    std::ranges::sort(labels);
    labels.erase(std::ranges::unique(labels).begin(), labels.end());
    return labels;
}

/// A row per label, with a 1 in the column of its place in `known`, which is ascending. The row of
/// an unknown label is all zeros. Keep `known` to encode new graphs for a trained model.
template <Real Scalar = float>
Matrix<Scalar> one_hot(std::span<const GraphSet::Label> labels,
                       std::span<const GraphSet::Label> known) {
    detail::require(std::ranges::is_sorted(known), "the known labels must be ascending");
    detail::require<LimitError>(labels.size() * known.size() <= std::size_t{1} << 31U,
                                labels.size(), " vertices with ", known.size(),
                                " labels give more than 2^31 features");
    Matrix<Scalar> features = Matrix<Scalar>::Zero(std::ssize(labels), std::ssize(known));
    for (Index row = 0; row < features.rows(); ++row) {
        const auto found = std::ranges::lower_bound(known, labels[row]);
        if (found != known.end() && *found == labels[row]) {
            features(row, found - known.begin()) = 1;
        }
    }
    return features;
}

/// The same with a column for each label that occurs.
template <Real Scalar = float>
Matrix<Scalar> one_hot(const std::vector<GraphSet::Label>& labels) {
    return one_hot<Scalar>(labels, distinct_labels(labels));
}

/// Each vertex's entries in all relations: the customary label for graphs that have none.
inline std::vector<GraphSet::Label> degrees(const GraphSet& graphs) {
    std::vector<GraphSet::Label> counts(graphs.vertex_count());
    for (const GraphSet::Edges& edges : graphs.relations()) {
        for (Index vertex = 0; vertex < edges.rows(); ++vertex) {
            counts[vertex] += std::ssize(edges.row(vertex));
        }
    }
    return counts;
}

}  // namespace hgnn
