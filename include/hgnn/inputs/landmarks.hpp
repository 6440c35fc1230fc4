// A vertex model reads what a vertex's neighbours are like. Landmarks tell who they are: each
// vertex that is reached along a short path has a weight of its own for each output, and
//
//     outputs = own_factor (the model's outputs) + bias + sum over paths and landmarks j of
//     sqrt(s_j) W_j
//
// where s_j is the share of the walks along that path that end at j, with the edges' weights. So 40
// visits at noon count for more than one. A landmark that training never reached adds nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/graph/id_spelling.hpp"
#include "hgnn/relations/expand.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn {

namespace detail {

/// The sqrt(s_j) of some vertices along one path.
struct LandmarkShares {
    std::vector<Vertex> landmarks;    ///< those that are reached, ascending
    Relation<Weighted<float>> roots;  ///< vertices x landmarks
};

inline std::vector<LandmarkShares> landmark_shares(const HeteroGraph& graph,
                                                   const RelationPaths& paths,
                                                   std::span<const Vertex> vertices) {
    std::vector<LandmarkShares> all;
    for (const Relation<Weighted<double>>& walks :
         hgnn::expand_rows<Weighted<double>>(graph, paths, vertices)) {
        VertexRanks ranks(walks.cols());
        std::ranges::for_each(walks.columns(), [&](Vertex end) { ranks.insert(end); });
        std::vector<Vertex> landmarks = ranks.close();
        Csr<Weighted<float>, Vertex> csr(walks.rows(), std::ssize(landmarks));
        std::ranges::copy(walks.offsets(), csr.offsets.begin());
        csr.truncate(walks.entries());
        for_each_row(walks.offsets(), [&](Index row, int /*worker*/) {
            double sum = 0;
            walks.for_each_in_row(row,
                                  [&](Index /*end*/, double count) { sum += std::abs(count); });
            for (Index at = walks.offsets()[row]; at < walks.offsets()[row + 1]; ++at) {
                const double share = sum > 0 && std::isfinite(sum) ? walks.value(at) / sum : 0;
                csr.set(at, ranks.rank(walks.columns()[at]),
                        static_cast<float>(std::copysign(std::sqrt(std::abs(share)), share)));
            }
        });
        all.push_back({std::move(landmarks), Relation<Weighted<float>>(std::move(csr))});
    }
    return all;
}

}  // namespace detail

/// What a run has learned of single vertices. Without any path it changes nothing.
struct Landmarks {
    static constexpr Index most_steps = 2;

    std::vector<std::string> paths{};
    std::vector<IdTable> ids{};            ///< by path
    std::vector<Matrix<float>> weights{};  ///< by path: its ids x outputs
    Matrix<float> bias{};                  ///< 1 x outputs
    float own_factor = 1;

    /// Calls visit(first, path, shares, their rows of W) for consecutive parts of the vertices.
    void for_each_part(const HeteroGraph& graph, std::span<const Vertex> vertices,
                       const auto& visit) const {
        constexpr Index at_once = 2048;
        const RelationPaths named = named_paths(graph.schema(), paths);
        for (Index first = 0; first < std::ssize(vertices); first += at_once) {
            const auto part =
                vertices.subspan(first, std::min(at_once, std::ssize(vertices) - first));
            for (Index n = 0; const detail::LandmarkShares& shares :
                              detail::landmark_shares(graph, named, part)) {
                Matrix<float> own = Matrix<float>::Zero(std::ssize(shares.landmarks), bias.cols());
                const IdTable& given = graph.ids(named.to(n));
                detail::parallel_rows(own.rows(), 64, [&](Index row) {
                    if (const auto found = ids[n].find(
                            detail::known_spelling(ids[n], given[shares.landmarks[row]]))) {
                        own.row(row) = weights[n].row(*found);
                    }
                });
                visit(first, n++, shares, own);
            }
        }
    }

    /// Turns the model's outputs for these vertices into the run's.
    void add_to(const HeteroGraph& graph, std::span<const Vertex> vertices,
                Matrix<float>& outputs) const {
        if (paths.empty()) {
            return;
        }
        outputs *= own_factor;
        outputs.rowwise() += bias.row(0);
        for_each_part(graph, vertices,
                      [&](Index first, Index /*path*/, const detail::LandmarkShares& shares,
                          const Matrix<float>& own) {
                          Matrix<float> sums(shares.roots.rows(), own.cols());
                          aggregate(shares.roots, ScaledRows<float>{own}, RowSum<float>(sums));
                          outputs.middleRows(first, sums.rows()) += sums;
                      });
    }
};

}  // namespace hgnn
