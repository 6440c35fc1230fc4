// Ranks all candidates for held-out edges, with a model and by popularity.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/progress.hpp"
#include "hgnn/models/link_model.hpp"
#include "hgnn/models/link_module.hpp"
#include "hgnn/tasks/links/link_queries.hpp"
#include "hgnn/tasks/links/link_scores.hpp"
#include "hgnn/tasks/links/link_split.hpp"

namespace hgnn {

namespace detail {

template <Real Scalar>
std::vector<Scalar> popular_scores(const LinkGraph<Scalar>& graph, const LinkQuery& query) {
    std::vector<Scalar> scores = graph.popularity(query.step);
    if (graph.rules_out_loop(query.step)) {
        scores[query.vertex] = unknown_score;
    }
    return scores;
}

/// Calls visit(n, scores, popular) for each query, from several threads, with a score for each
/// vertex of the type that it leads to. A query that the ranker does not know gets the popularity.
template <Real Scalar>
void for_each_ranking(const LinkGraph<Scalar>& graph, const LinkRanker<Scalar>& ranker,
                      std::span<const LinkQuery> queries, const ProgressCallback& progress,
                      const std::function<void(Index, std::span<const Scalar>, bool)>& visit) {
    constexpr Index most_scores = Index{1} << 23U;
    const Index at_once =
        std::max(Index{16} * thread_count(),
                 std::min<Index>(128, most_scores / (graph.candidates().count + 1) / 16 * 16));
    for (Index first = 0; first < std::ssize(queries); first += at_once) {
        report(progress, {"ranking", first, std::ssize(queries)});
        const auto part = queries.subspan(first, std::min(at_once, std::ssize(queries) - first));
        std::vector<LinkQuery> asked;
        std::vector<Index> rows;
        for (const LinkQuery& query : part) {
            rows.push_back(ranker.knows(query) ? std::ssize(asked) : -1);
            if (rows.back() >= 0) {
                asked.push_back({query.step, query.vertex});
            }
        }
        Matrix<Scalar> scores;
        if (!asked.empty()) {
            scores = ranker.scores(asked);
            require_shape(scores, std::ssize(asked), graph.candidates().count,
                          "the matrix of scores");
        }
        parallel_tasks(std::ssize(part), [&](Index n, int /*worker*/) {
            if (rows[n] < 0) {
                visit(first + n, popular_scores(graph, part[n]), true);
                return;
            }
            const VertexRange columns = graph.columns(part[n].step);
            require<NumericError>(std::isfinite((scores.row(rows[n]) * 0).sum()),
                                  "the model's scores are not finite");
            if (graph.rules_out_loop(part[n].step)) {
                scores(rows[n], columns.first + part[n].vertex) = unknown_score;
            }
            visit(first + n,
                  {row_data(scores, rows[n]) + columns.first,
                   static_cast<std::size_t>(columns.count)},
                  false);
        });
    }
}

}  // namespace detail

/// The queries of a part of a split. An edge that its graph has already is no answer.
template <Real Scalar>
class LinkExam {
public:
    /// Of more than `most_queries`, it takes that many at random.
    LinkExam(LinkPart<Scalar> part, std::span<const Step> steps,
             Index most_queries = std::numeric_limits<Index>::max())
        : graph_(std::move(part.graph)) {
        const auto is_new = [&](const LinkQuery& query, Vertex answer) {
            return !std::ranges::binary_search(graph_.known(query), answer);
        };
        repeated_ = std::ranges::count_if(part.links, [&](Link link) {
            return !is_new({{link.edge_type, false}, link.from}, link.to);
        });
        queries_ = {graph_.schema(), part.links, steps, is_new};
        queries_.sample(most_queries, 0);
        also_true_ = {graph_.schema(), part.also_true, steps,
                      [&](const LinkQuery& query, Vertex answer) {
                          return is_new(query, answer) &&
                                 !std::ranges::binary_search(queries_.answers_to(query), answer);
                      }};
    }

    [[nodiscard]] const LinkGraph<Scalar>& graph() const { return graph_; }
    [[nodiscard]] const detail::LinkQueries& queries() const { return queries_; }

    /// The scores on the queries with these numbers.
    [[nodiscard]] LinkScores scores(const LinkRanker<Scalar>& ranker,
                                    std::span<const Vertex> chosen,
                                    const ProgressCallback& progress = {}) const {
        std::vector<LinkQuery> asked;
        for (const Vertex number : chosen) {
            detail::require_in_range(number, queries_.size(), "query");
            asked.push_back(queries_[number]);
        }
        std::vector<LinkScores> own(asked.size());
        std::vector<LinkScores> popular(asked.size());
        detail::for_each_ranking<Scalar>(
            graph_, ranker, asked, progress,
            [&](Index n, std::span<const Scalar> scores, bool /*popular*/) {
                const auto known = graph_.known(asked[n]);
                std::vector<Vertex> excluded(known.begin(), known.end());
                std::ranges::copy(also_true_.answers_to(asked[n]), std::back_inserter(excluded));
                detail::add_ranking(scores, asked[n].answers, excluded, own[n]);
                detail::add_ranking<Scalar>(detail::popular_scores(graph_, asked[n]),
                                            asked[n].answers, excluded, popular[n]);
            });
        LinkScores result = detail::mean_ranking(own);
        result.baseline = detail::mean_ranking(popular).figures();
        result.repeated = repeated_;
        return result;
    }

    /// The scores on all queries.
    [[nodiscard]] LinkScores scores(const LinkRanker<Scalar>& ranker) const {
        return scores(ranker, detail::first_vertices(queries_.size()));
    }

private:
    LinkGraph<Scalar> graph_;
    detail::LinkQueries queries_;
    detail::LinkQueries also_true_;
    Index repeated_ = 0;
};

}  // namespace hgnn
