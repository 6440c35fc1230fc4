// Sums and means along relation paths, without their matrices: A_1 A_2 A_3 X is computed as
// A_1 (A_2 (A_3 X)), so a path costs the edges of its steps however many entries it has.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/graph/relation_paths.hpp"

namespace hgnn::detail {

enum class EachStep : std::uint8_t { sum, mean };

/// Calls take(n, A_1 ... A_k values) for each path n that ends at `type`, whose vertices are the
/// rows of `values`. Paths that end in the same steps share that work.
template <Real Scalar, std::invocable<Index, ConstMatrixRef<Scalar>> Take>
void pull_along(const HeteroGraph& graph, const RelationPaths& paths, Index type,
                const ConstMatrixRef<Scalar>& values, EachStep each, const Take& take) {
    std::map<RelationPath, Index> backwards;
    for (Index n = 0; n < paths.size(); ++n) {
        if (paths.to(n) == type) {
            backwards.emplace(RelationPath(paths[n].rbegin(), paths[n].rend()), n);
        }
    }
    RelationPath done;
    std::vector<Buffer<Scalar>> chain;  // chain[k] is the result of the first k + 1 steps of `done`
    for (const auto& [steps, n] : backwards) {
        chain.resize(std::max(chain.size(), steps.size()));
        for (Index k = std::ranges::mismatch(done, steps).in1 - done.begin(); k < std::ssize(steps);
             ++k) {
            const Relation<>& edges = graph.edges(steps[k]);
            auto out = chain[k].resize(edges.rows(), values.cols());
            const ConstMatrixRef<Scalar> in =
                k == 0 ? values : ConstMatrixRef<Scalar>(chain[k - 1].view());
            aggregate(edges, ScaledRows<Scalar>{in}, RowSum<Scalar>(out));
            if (each == EachStep::mean) {
                parallel_rows(out.rows(), out.cols(), [&](Index i) {
                    out.row(i) *= 1 / static_cast<Scalar>(std::max<Index>(edges.row(i).size(), 1));
                });
            }
        }
        done = steps;
        take(n, chain[steps.size() - 1].view());
    }
}

/// The weight of each vertex at the end of `path` in the mean that pull_along gives `start`: the
/// probability that a random walk ends there.
inline std::vector<double> walk_probabilities(const HeteroGraph& graph, const RelationPath& path,
                                              Vertex start) {
    std::vector<double> at(graph.edges(path.at(0)).rows());
    at.at(start) = 1;
    for (const Step step : path) {
        const Relation<>& edges = graph.edges(step);
        std::vector<double> next(edges.cols());
        const auto share = [&](Index /*to*/, Index from, bool /*entry*/) {
            return at[from] > 0 ? at[from] / static_cast<double>(edges.row(from).size()) : 0;
        };
        aggregate(graph.edges({step.edge_type, !step.reversed}), share, Sum<double>(next));
        at = std::move(next);
    }
    return at;
}

}  // namespace hgnn::detail
