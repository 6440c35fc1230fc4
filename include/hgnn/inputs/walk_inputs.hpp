// What the network of `walks` reads about each candidate on a query's shortlist.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hgnn/inputs/low_pass.hpp"
#include "hgnn/inputs/walk_channels.hpp"

namespace hgnn::detail {

/// The columns are, in this order:
/// - for each path: what arrived, and the 2-norm and the 4-norm of what the last step brought,
///   which tell a few close neighbours from many distant ones;
/// - LowPass's channels;
/// - for each path, how much arrives on this shortlist;
/// - the degrees of the two vertices, whether they are one, and which step is asked.
/// The first two groups are relative to the shortlist, so they carry over to a denser graph.
template <Real Scalar>
class WalkInputs {
public:
    static constexpr Index per_path = 3;

    /// It refers to the graph.
    WalkInputs(const LinkGraph<Scalar>& graph, const RelationPaths& paths,
               std::span<const Step> asked, Index rank)
        : graph_(&graph),
          paths_(paths),
          asked_(asked.begin(), asked.end()),
          steps_(graph.graph(), paths, asked),
          popularity_(graph.popularity(asked[0])) {
        if (asked.size() == 1 && rank > 0) {
            low_pass_ = {steps_.along(asked[0]), steps_.against(asked[0]), rank};
        }
    }

    static Index width(Index paths, Index steps) { return relative(paths) + paths + 3 + steps; }
    static Index relative(Index paths) { return per_path * paths + LowPass<Scalar>::channels; }

    [[nodiscard]] const LinkGraph<Scalar>& graph() const { return *graph_; }
    [[nodiscard]] const WalkSteps<Scalar>& steps() const { return steps_; }

    /// Calls visit(n, tile, lane, shares) for each query, from several threads. `shares` are its
    /// row of WalkTile::shares.
    void for_each(std::span<const LinkQuery> queries, const auto& visit) const {
        constexpr Index width = WalkTile<Scalar>::width;
        std::vector<WalkTile<Scalar>> tiles(thread_count());
        parallel_tasks(divide_up(std::ssize(queries), width), [&](Index task, int worker) {
            const auto own =
                queries.subspan(task * width, std::min(width, std::ssize(queries) - task * width));
            tiles[worker].walk(steps_, paths_, own);
            const Matrix<Scalar> shares = tiles[worker].shares(popularity_);
            for (Index lane = 0; lane < std::ssize(own); ++lane) {
                visit(task * width + lane, tiles[worker], lane,
                      std::span<const Scalar>(row_data(shares, lane), shares.cols()));
            }
        });
    }

    /// The best by their shares, of those that have an edge and are not yet linked to the query.
    [[nodiscard]] std::vector<Vertex> shortlist(const LinkQuery& query,
                                                std::span<const Scalar> shares, Index count) const {
        const Vertex first = graph_->vertices(graph_->schema().to(query.step)).first;
        return top_places(shares, count, [&](Vertex vertex) {
            return graph_->degree(first + vertex) > 0 && graph_->is_open(query, vertex);
        });
    }

    /// Fills a row of `out`, which starts as zeros, for each candidate. The first `listed` of them
    /// are the shortlist.
    void describe(const LinkQuery& query, const WalkTile<Scalar>& tile, Index lane,
                  std::span<const Vertex> candidates, Index listed, MatrixRef<Scalar> out) const {
        const Index paths = paths_.size();
        for (Index n = 0; n < paths; ++n) {
            for (Index c = 0; c < out.rows(); ++c) {
                out(c, per_path * n) = tile.arrived(n)(candidates[c], lane);
            }
            if (paths_[n].size() == 2 || paths_[n].size() == 3) {
                add_norms(steps_.against(paths_[n].back()),
                          tile.before_end(paths_[n]).data() + lane, candidates,
                          out.middleCols(per_path * n + 1, 2));
            }
        }
        low_pass_.describe(steps_.along(query.step), query.vertex, candidates,
                           out.middleCols(per_path * paths, LowPass<Scalar>::channels));
        for (Index column = 0; column < relative(paths); ++column) {
            double squares = 0;
            for (Index c = 0; c < listed; ++c) {
                squares += static_cast<double>(out(c, column)) * out(c, column);
            }
            const double usual =
                std::sqrt(squares / static_cast<double>(std::max<Index>(listed, 1))) + 1e-12;
            out.col(column) *= static_cast<Scalar>(2 / usual);
            if (column < per_path * paths && column % per_path == 0) {
                out.col(relative(paths) + column / per_path)
                    .setConstant(static_cast<Scalar>(std::log1p(1e4 * usual) / 4));
            }
        }
        const Index asked = std::ranges::find(asked_, query.step) - asked_.begin();
        require_in_range(asked, std::ssize(asked_), "the query's step");
        const bool one_type = graph_->schema().from(query.step) == graph_->schema().to(query.step);
        for (Index c = 0; c < out.rows(); ++c) {
            map_packs(relative(paths), row_data(out, c), squashed, row_data(out, c));
            Scalar* rest = row_data(out, c) + relative(paths) + paths;
            rest[0] = std::log1p(static_cast<Scalar>(graph_->known(query).size())) / 3 - 1;
            rest[1] = std::log1p(static_cast<Scalar>(
                          steps_.against(query.step).row(candidates[c]).size())) -
                      3;
            rest[2] = one_type && candidates[c] == query.vertex ? 1 : 0;
            rest[3 + asked] = 1;
        }
    }

private:
    /// asinh: x near zero, and like a logarithm far from it.
    static Pack<Scalar> squashed(Pack<Scalar> x) {
        using P = Pack<Scalar>;
        const P size = max(x, P::all(0) - x);
        const P result = log(size + sqrt(multiply_add(size, size, P::all(1))));
        return if_positive(x, result, P::all(0) - result);
    }

    static void add_norms(const Relation<Weighted<Scalar>>& last, const Scalar* before,
                          std::span<const Vertex> candidates, MatrixRef<Scalar> out) {
        for (Index c = 0; c < out.rows(); ++c) {
            double squares = 0;
            double fourths = 0;
            last.for_each_in_row(candidates[c], [&](Index from, Scalar weight) {
                const double term = weight * before[from * WalkTile<Scalar>::width];
                squares += term * term;
                fourths += term * term * term * term;
            });
            out(c, 0) = static_cast<Scalar>(std::sqrt(squares));
            out(c, 1) = static_cast<Scalar>(std::sqrt(std::sqrt(fourths)));
        }
    }

    const LinkGraph<Scalar>* graph_;
    RelationPaths paths_;
    std::vector<Step> asked_;
    WalkSteps<Scalar> steps_;
    std::vector<Scalar> popularity_;
    LowPass<Scalar> low_pass_;
};

}  // namespace hgnn::detail
