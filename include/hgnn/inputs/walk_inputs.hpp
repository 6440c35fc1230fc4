// What the network of `walks` reads about each candidate on a query's shortlist.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "hgnn/core/spares.hpp"
#include "hgnn/core/top.hpp"
#include "hgnn/inputs/low_pass.hpp"
#include "hgnn/inputs/walk_sources.hpp"

namespace hgnn::detail {

/// The columns are, in this order:
/// - for each path: what arrived, and its WalkSources by the last step, and with a `reach` by the
///   first too;
/// - LowPass's channels;
/// - for each path, how much arrives on this shortlist;
/// - the degrees of the two vertices, whether they are one, and which step is asked.
/// The first two groups are relative to the shortlist, so they carry over to a denser graph.
template <Real Scalar>
class WalkInputs {
public:
    static constexpr Index per_path(Index reach) { return reach > 0 ? 5 : 3; }

    /// The walks of one query.
    struct Walk {
        Walker<Scalar> walker;
        WalkSources<Scalar> sources;
        /// The sum over the paths of a candidate's share of what arrived, where something did.
        std::vector<Arrival<Scalar>> shares;
        std::vector<Vertex> places;  ///< by candidate: -1, but within describe
    };

    /// It refers to the graph.
    WalkInputs(const LinkGraph<Scalar>& graph, const RelationPaths& paths,
               std::span<const Step> asked, Index rank, Index reach)
        : graph_(&graph),
          paths_(paths),
          asked_(asked.begin(), asked.end()),
          reach_(reach),
          steps_(graph.graph(), paths, asked),
          least_shares_(graph.popularity(asked[0])),
          by_popularity_(top_places<Scalar>(least_shares_, std::ssize(least_shares_),
                                            [&](Vertex vertex) { return has_edge(vertex); })) {
        for (Scalar& share : least_shares_) {
            share = static_cast<Scalar>(1e-20) * (1 + share);
        }
        if (asked.size() == 1 && rank > 0) {
            low_pass_ = {steps_.along(asked[0]), steps_.against(asked[0]), rank};
        }
    }

    static Index width(Index paths, Index steps, Index reach) {
        return per_path(reach) * paths + LowPass<Scalar>::channels + paths + 3 + steps;
    }

    [[nodiscard]] const LinkGraph<Scalar>& graph() const { return *graph_; }
    [[nodiscard]] const WalkSteps<Scalar>& steps() const { return steps_; }

    /// Calls visit(n, walk) for each query, from several threads.
    void for_each(std::span<const LinkQuery> queries, const auto& visit) const {
        parallel_tasks(std::ssize(queries), [&](Index n, int /*worker*/) {
            std::unique_ptr<Walk> walk = spare_->take();
            walk->walker.walk(steps_, paths_, queries[n].vertex, reach_);
            find_shares(*walk);
            visit(n, *walk);
            spare_->give_back(std::move(walk));
        });
    }

    /// Of all candidates. A little of their popularity orders those where nothing arrived.
    [[nodiscard]] std::vector<Scalar> all_shares(const Walk& walk) const {
        std::vector<Scalar> all = least_shares_;
        for (const auto [vertex, share] : walk.shares) {
            all[vertex] += share;
        }
        return all;
    }

    /// The best by all_shares, of those that have an edge and are not yet linked to the query.
    [[nodiscard]] std::vector<Vertex> shortlist(const LinkQuery& query, const Walk& walk,
                                                Index count) const {
        std::vector<Scalar> shares(walk.shares.size());
        std::ranges::transform(walk.shares, shares.begin(), [&](Arrival<Scalar> one) {
            return least_shares_[one.vertex] + one.amount;
        });
        std::vector<Vertex> list = top_places<Scalar>(shares, count, [&](Vertex place) {
            return has_edge(walk.shares[place].vertex) &&
                   graph_->is_open(query, walk.shares[place].vertex);
        });
        for (Vertex& place : list) {
            place = walk.shares[place].vertex;
        }
        std::vector<Vertex> reached = list;
        std::ranges::sort(reached);
        for (auto next = by_popularity_.begin();
             std::ssize(list) < count && next != by_popularity_.end(); ++next) {
            if (graph_->is_open(query, *next) && !std::ranges::binary_search(reached, *next)) {
                list.push_back(*next);
            }
        }
        return list;
    }

    /// Fills a row of `out`, which starts as zeros, for each of some distinct candidates. The first
    /// `listed` of them are the shortlist.
    void describe(const LinkQuery& query, Walk& walk, std::span<const Vertex> candidates,
                  Index listed, MatrixRef<Scalar> out) const {
        const Index paths = paths_.size();
        const Index relative = per_path(reach_) * paths + LowPass<Scalar>::channels;
        write_arrivals(walk, candidates, out);
        low_pass_.describe(steps_.along(query.step), query.vertex, candidates,
                           out.middleCols(per_path(reach_) * paths, LowPass<Scalar>::channels));
        for (Index column = 0; column < relative; ++column) {
            double squares = 0;
            for (Index c = 0; c < listed; ++c) {
                squares += static_cast<double>(out(c, column)) * out(c, column);
            }
            const double usual =
                std::sqrt(squares / static_cast<double>(std::max<Index>(listed, 1))) + 1e-12;
            out.col(column) *= static_cast<Scalar>(2 / usual);
            if (column < per_path(reach_) * paths && column % per_path(reach_) == 0) {
                out.col(relative + column / per_path(reach_))
                    .setConstant(static_cast<Scalar>(std::log1p(1e4 * usual) / 4));
            }
        }
        const Index asked = std::ranges::find(asked_, query.step) - asked_.begin();
        require_in_range(asked, std::ssize(asked_), "the query's step");
        const bool one_type = graph_->schema().from(query.step) == graph_->schema().to(query.step);
        for (Index c = 0; c < out.rows(); ++c) {
            run_kernel(
                Mapping<Scalar>{Formula::asinh, relative, row_data(out, c), row_data(out, c)});
            Scalar* rest = row_data(out, c) + relative + paths;
            rest[0] = std::log1p(static_cast<Scalar>(graph_->known(query).size())) / 3 - 1;
            rest[1] = std::log1p(static_cast<Scalar>(
                          steps_.against(query.step).row(candidates[c]).size())) -
                      3;
            rest[2] = one_type && candidates[c] == query.vertex ? 1 : 0;
            rest[3 + asked] = 1;
        }
    }

private:
    [[nodiscard]] bool has_edge(Vertex candidate) const {
        return graph_->degree(graph_->candidates().first + candidate) > 0;
    }

    void find_shares(Walk& walk) const {
        Index most = 0;
        for (Index n = 0; n < paths_.size(); ++n) {
            most += std::ssize(walk.walker.arrived(n));
        }
        walk.walker.collect(std::ssize(least_shares_), most, walk.shares, [&](const auto& add) {
            for (Index n = 0; n < paths_.size(); ++n) {
                double sum = 1e-20;
                for (const Arrival<Scalar> one : walk.walker.arrived(n)) {
                    sum += one.amount;
                }
                for (const auto scale = static_cast<Scalar>(1 / sum);
                     const auto [vertex, amount] : walk.walker.arrived(n)) {
                    add(vertex, scale * amount);
                }
            }
        });
    }

    void write_arrivals(Walk& walk, std::span<const Vertex> candidates,
                        MatrixRef<Scalar> out) const {
        std::vector<Vertex>& places = walk.places;
        places.resize(least_shares_.size(), -1);
        for (Vertex c = 0; c < std::ssize(candidates); ++c) {
            places[candidates[c]] = c;
        }
        for (Index n = 0; n < paths_.size(); ++n) {
            for (const auto [vertex, amount] : walk.walker.arrived(n)) {
                if (places[vertex] >= 0) {
                    out(places[vertex], per_path(reach_) * n) = amount;
                }
            }
            if (paths_[n].size() == 2 || paths_[n].size() == 3) {
                walk.sources.by_last_step(walk.walker, steps_, paths_[n], places,
                                          out.middleCols(per_path(reach_) * n + 1, 2));
            }
            if (paths_[n].size() == 3 && reach_ > 0) {
                walk.sources.by_first_step(walk.walker, steps_, paths_[n],
                                           out.middleCols(per_path(reach_) * n + 3, 2));
            }
        }
        for (const Vertex candidate : candidates) {
            places[candidate] = -1;
        }
    }

    const LinkGraph<Scalar>* graph_;
    RelationPaths paths_;
    std::vector<Step> asked_;
    Index reach_;
    WalkSteps<Scalar> steps_;
    std::vector<Scalar> least_shares_;
    std::vector<Vertex> by_popularity_;
    LowPass<Scalar> low_pass_;
    std::shared_ptr<Spares<Walk>> spare_ = std::make_shared<Spares<Walk>>();
};

}  // namespace hgnn::detail
