// Pushes a unit from a query's vertex along relation paths, and lists the candidates that get most.
// A step from i to j passes on 1 / sqrt(d_i d_j), with the degrees of that step's own relation.
// With weights, an edge counts as its link_strength.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/core/top.hpp"
#include "hgnn/graph/link_graph.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn::detail {

/// The normalised relations of some paths, in both directions.
template <Real Scalar>
class WalkSteps {
public:
    WalkSteps(const HeteroGraph& graph, const RelationPaths& paths, std::span<const Step> asked) {
        const auto add = [&](Step step) {
            for (const bool reversed : {false, true}) {
                if (const Step own{step.edge_type, reversed}; !relations_.contains(own)) {
                    relations_[own] =
                        graph.has_weights(own)
                            ? normalize<Scalar>(strengths(graph, own), Normalization::symmetric)
                            : normalize<Scalar>(graph.edges(own), Normalization::symmetric);
                }
            }
        };
        std::ranges::for_each(asked, add);
        for (Index n = 0; n < paths.size(); ++n) {
            std::ranges::for_each(paths[n], add);
        }
    }

    [[nodiscard]] const Relation<Weighted<Scalar>>& along(Step step) const {
        return relations_.at(step);
    }
    [[nodiscard]] const Relation<Weighted<Scalar>>& against(Step step) const {
        return relations_.at({step.edge_type, !step.reversed});
    }

private:
    static Relation<Weighted<double>> strengths(const HeteroGraph& graph, Step step) {
        return map_values<Weighted<double>>(
            graph.relation<Weighted<double>>(step),
            [](Index /*from*/, Index /*to*/, double weight) { return link_strength(weight); });
    }

    std::map<Step, Relation<Weighted<Scalar>>> relations_;
};

/// The walks of up to `width` queries, side by side in the lanes of one dense matrix for each
/// prefix of a path. The width is fixed, so a query's sums do not depend on its company.
template <Real Scalar>
class WalkTile {
public:
    static constexpr Index width = 16;

    void walk(const WalkSteps<Scalar>& steps, const RelationPaths& paths,
              std::span<const LinkQuery> queries) {
        for (auto& prefix : prefixes_) {
            prefix.second.fresh = false;
        }
        ends_.clear();
        for (Index n = 0; n < paths.size(); ++n) {
            ends_.push_back(&extend(steps, paths[n], queries));
        }
    }

    /// What has arrived at each vertex at the end of the n-th path.
    [[nodiscard]] auto arrived(Index n) const { return ends_[n]->view(); }

    /// The same one step before the end of a path of two or more.
    [[nodiscard]] auto before_end(const RelationPath& path) const {
        return prefixes_.at({path.begin(), path.end() - 1}).values.view();
    }

    /// Queries x candidates: the sum over the paths of a candidate's share of what arrived. A
    /// little of `popularity` orders those where nothing did.
    [[nodiscard]] Matrix<Scalar> shares(std::span<const Scalar> popularity) const {
        using Lanes = Eigen::Array<Scalar, 1, width>;
        const auto lanes = [&](std::size_t n, Index vertex) {
            return Eigen::Map<const Lanes>(row_data(ends_[n]->view(), vertex));
        };
        const Index count = std::ssize(popularity);
        std::vector<Lanes> scales;
        for (std::size_t n = 0; n < ends_.size(); ++n) {
            Lanes sum = Lanes::Constant(static_cast<Scalar>(1e-20));
            for (Index vertex = 0; vertex < count; ++vertex) {
                sum += lanes(n, vertex);
            }
            scales.push_back(sum.inverse());
        }
        Matrix<Scalar> all(width, count);
        for (Index vertex = 0; vertex < count; ++vertex) {
            Lanes sum = Lanes::Constant(static_cast<Scalar>(1e-20) * (1 + popularity[vertex]));
            for (std::size_t n = 0; n < ends_.size(); ++n) {
                sum += scales[n] * lanes(n, vertex);
            }
            all.col(vertex) = sum.transpose();
        }
        return all;
    }

private:
    struct Prefix {
        Buffer<Scalar> values;
        bool fresh = false;
    };

    using P = Pack<Scalar>;
    static constexpr int packs = width / P::size;

    /// Reducer of (weight, a vertex's lanes). With `Alone` a vertex has one number, which all lanes
    /// take. A lane's arithmetic is the same either way.
    template <bool Alone>
    struct LaneSum {
        Scalar* out;
        std::array<P, Alone ? 1 : packs> sums{};

        void begin(Index /*row*/) { sums.fill(P::all(0)); }
        void add(std::pair<Scalar, const Scalar*> message) {
            unroll<(Alone ? 1 : packs)>([&](int p) {
                const P lanes =
                    Alone ? P::all(*message.second) : P::load(message.second + p * P::size);
                sums[p] = multiply_add(P::all(message.first), lanes, sums[p]);
            });
        }
        void end(Index row) {
            unroll<packs>(
                [&](int p) { sums[Alone ? 0 : p].store(out + row * width + p * P::size); });
        }
    };

    template <bool Alone>
    static void pull(const Relation<Weighted<Scalar>>& against, const Scalar* before, Scalar* out) {
        const auto message = [before](Index /*to*/, Index from, Scalar weight) {
            return std::pair(weight, before + from * (Alone ? 1 : width));
        };
        aggregate(against, message, LaneSum<Alone>{out});
    }

    const Buffer<Scalar>& extend(const WalkSteps<Scalar>& steps, const RelationPath& path,
                                 std::span<const LinkQuery> queries) {
        Prefix& prefix = prefixes_[path];
        if (std::exchange(prefix.fresh, true)) {
            return prefix.values;
        }
        const auto& last = steps.along(path.back());
        auto out = prefix.values.resize(last.cols(), width);
        if (path.size() > 2) {
            const auto before = extend(steps, {path.begin(), path.end() - 1}, queries).view();
            if (queries.size() == 1) {
                // One lane, packed, fits a cache that the tile does not.
                const Matrix<Scalar> lane = before.col(0);
                pull<true>(steps.against(path.back()), lane.data(), out.data());
            } else {
                pull<false>(steps.against(path.back()), before.data(), out.data());
            }
            return prefix.values;
        }
        // Two steps reach few vertices, so it is cheaper to push from each query.
        out.setZero();
        if (path.size() == 2) {
            extend(steps, {path[0]}, queries);
        }
        for (Index lane = 0; lane < std::ssize(queries); ++lane) {
            steps.along(path[0]).for_each_in_row(queries[lane].vertex, [&](Index i, Scalar first) {
                if (path.size() == 1) {
                    out(i, lane) = first;
                } else {
                    last.for_each_in_row(
                        i, [&](Index j, Scalar second) { out(j, lane) += first * second; });
                }
            });
        }
        return prefix.values;
    }

    std::map<RelationPath, Prefix> prefixes_;
    std::vector<const Buffer<Scalar>*> ends_;
};

}  // namespace hgnn::detail
