// How well held-out edges are ranked. docs/links.md defines the figures.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/top.hpp"
#include "hgnn/kernels/run_kernel.hpp"
#include "hgnn/train/metrics.hpp"

namespace hgnn {

/// What only a ranker of lists is scored by. A kind of target that is no answer has no figure.
struct ListScores {
    std::string rule{};     ///< that the baseline goes by
    double candidates = 0;  ///< the share of the answers that they hold
    /// MAP@10 among the targets that the vertex has had, that it has not, and that nobody has.
    std::optional<double> repeats{};
    std::optional<double> new_pairs{};
    std::optional<double> new_items{};

    static void visit_fields(auto& self, const auto& visit) {
        visit("rule", self.rule);
        visit("candidates", self.candidates);
        visit("repeats", self.repeats);
        visit("new_pairs", self.new_pairs);
        visit("new_items", self.new_items);
    }
};

/// All are fractions. The first four are means over the answers, and the others over the queries.
struct LinkScores {
    Index queries = 0;
    Index links = 0;  ///< the answers; an edge that is asked both ways counts twice
    double mrr = 0;
    double hits_1 = 0;
    double hits_10 = 0;
    double hits_10_of_50 = 0;  ///< expected, against 49 wrong candidates that are drawn at random
    double recall_20 = 0;
    double ndcg_20 = 0;
    std::vector<Figure> baseline{};  ///< the figures() of ranking by popularity
    Index repeated = 0;  ///< held-out edges that were left out, because the graph has them too
    std::optional<double> map_10{};  ///< a run of format version 2 has none
    std::optional<ListScores> list{};

    [[nodiscard]] static std::string task() { return "links"; }
    [[nodiscard]] Index examples() const { return links; }

    [[nodiscard]] std::vector<Figure> figures() const {
        std::vector<Figure> all = {{"mrr", "MRR", mrr},
                                   {"hits_1", "Hits@1", hits_1},
                                   {"hits_10", "Hits@10", hits_10},
                                   {"hits_10_of_50", "Hits@10 among 50", hits_10_of_50},
                                   {"recall_20", "Recall@20", recall_20},
                                   {"ndcg_20", "NDCG@20", ndcg_20}};
        all.insert(list ? all.begin() : all.end(), map_10 ? 1 : 0, {"map_10", "MAP@10", map_10});
        if (list) {
            all.insert(all.begin() + 1,
                       {{"map_10_repeats", "among repeats", list->repeats},
                        {"map_10_new_pairs", "among new pairs", list->new_pairs},
                        {"map_10_new_items", "among new items", list->new_items},
                        {"candidates", "answers in the candidates", list->candidates}});
        }
        for (Figure& figure : all) {
            figure.value = links > 0 ? figure.value : std::nullopt;
        }
        return all;
    }

    static void visit_fields(auto& self, const auto& visit) {
        visit("queries", self.queries);
        visit("links", self.links);
        visit("mrr", self.mrr);
        visit("hits_1", self.hits_1);
        visit("hits_10", self.hits_10);
        visit("hits_10_of_50", self.hits_10_of_50);
        visit("recall_20", self.recall_20);
        visit("ndcg_20", self.ndcg_20);
        visit("baseline", self.baseline);
        visit("repeated", self.repeated);
        visit("map_10", self.map_10, self.map_10.has_value());
        visit("list", self.list, self.list.has_value());
    }
};

inline std::vector<std::string> doubts(const LinkScores& scores) {
    std::vector<std::string> found;
    const double popular = leading_figure(scores.baseline).value.value_or(0);
    if (scores.list) {
        if (scores.links > 0 && scores.map_10.value_or(0) <= popular) {
            found.push_back(detail::concat("the model is no better than ", scores.list->rule,
                                           ": its MAP@10 is ", std::setprecision(4),
                                           scores.map_10.value_or(0), " against ", popular));
        }
        return found;
    }
    // A reciprocal rank is 1, or at most a half, which bounds its variance. Both figures have that
    // error.
    const double error = std::sqrt((scores.mrr + scores.hits_1) /
                                   static_cast<double>(std::max<Index>(scores.links, 1)));
    if (scores.links > 0 && scores.mrr <= popular + std::max(0.01 * popular, error)) {
        found.push_back(detail::concat("the model is no better than popularity, as far as ",
                                       scores.links, " links can tell: its MRR is ",
                                       std::setprecision(4), scores.mrr, " against ", popular));
    }
    constexpr double nearly_perfect = 0.99;
    if (scores.mrr > nearly_perfect && scores.mrr > 1.01 * popular) {
        found.emplace_back(
            "nearly every held-out link is ranked first. If another table gives the links away, as "
            "orders give away purchases, the scores mean nothing; leave that table out");
    }
    if (scores.repeated > 0) {
        found.push_back(detail::concat(
            "held-out edges that the graph has too, which are not scored: ", scores.repeated));
    }
    return found;
}

inline ScoreSheet score_sheet(const LinkScores& scores, std::string_view /*noun*/ = "") {
    return {LinkScores::task(),
            scores.links,
            detail::concat(scores.links, " answers to ", scores.queries, " queries",
                           scores.list && scores.repeated > 0
                               ? detail::concat(", without ", scores.repeated, " repeats")
                               : ""),
            scores.figures(),
            scores.list ? scores.list->rule : "popularity",
            scores.baseline,
            doubts(scores)};
}

namespace detail {

/// How many of some scores are above a value, and how many equal it.
struct Standing {
    Index above = 0;
    Index level = 0;

    Standing operator-(Standing other) const { return {above - other.above, level - other.level}; }
};

template <Real Scalar>
Standing standing(std::span<const Scalar> scores, Scalar value) {
    Index above = 0;
    Index below = 0;
    run_kernel(Standings<Scalar>{std::ssize(scores), scores.data(), value, &above, &below});
    return {above, std::ssize(scores) - above - below};
}

/// The chance that fewer than 10 of 49 draws succeed, if each does with the chance `p`.
inline double fewer_than_10_of_49(double p) {
    double sum = 0;
    double term = std::pow(1 - p, 49);
    for (int k = 0; k < 10 && p < 1; ++k) {
        sum += term;
        term *= (49.0 - k) / (k + 1) * p / (1 - p);
    }
    return sum;
}

/// Of a list's first 10 places, over the lesser of 10 and the number of answers, which are
/// ascending.
inline double average_precision_at_10(std::span<const Vertex> list,
                                      std::span<const Vertex> answers) {
    double hits = 0;
    double sum = 0;
    for (Index place = 0; place < std::min<Index>(10, std::ssize(list)); ++place) {
        sum += std::ranges::binary_search(answers, list[place])
                   ? ++hits / static_cast<double>(place + 1)
                   : 0;
    }
    return sum / static_cast<double>(std::clamp<std::size_t>(answers.size(), 1, 10));
}

/// Stands for the score of what is not among the candidates.
inline constexpr float unlisted_score = -1e30F;

/// Adds one query's figures to `sums`. `excluded` are its other true answers, none of which is
/// among `answers` or listed twice. `unlisted` more wrong candidates have the unlisted_score.
template <Real Scalar>
void add_ranking(std::span<const Scalar> scores, std::span<const Vertex> answers,
                 std::span<const Vertex> excluded, LinkScores& sums, Index unlisted = 0) {
    constexpr Index shown = 20;
    const auto scores_of = [&](std::span<const Vertex> vertices) {
        std::vector<Scalar> own(vertices.size());
        std::ranges::transform(vertices, own.begin(),
                               [&](Vertex vertex) { return scores[vertex]; });
        return own;
    };
    const auto gain = [](Index place) { return 1 / std::log2(static_cast<double>(place + 2)); };
    const std::vector<Scalar> right = scores_of(answers);
    const std::vector<Scalar> known = scores_of(excluded);
    const Index wrong = std::ssize(scores) + unlisted - std::ssize(right) - std::ssize(known);
    double ideal = 0;
    for (Index place = 0; place < std::min(shown, std::ssize(right)); ++place) {
        ideal += gain(place);
    }
    for (const Scalar score : right) {
        Standing listed = standing(scores, score) - standing<Scalar>(known, score);
        listed.level += score == unlisted_score ? unlisted : 0;
        // A tie spreads an answer evenly over the places of the list that it could have.
        for (Index place = listed.above; place < std::min(shown, listed.above + listed.level);
             ++place) {
            sums.recall_20 += 1 / static_cast<double>(listed.level * std::ssize(right));
            sums.ndcg_20 += gain(place) / (static_cast<double>(listed.level) * ideal);
        }
        const Standing filtered = listed - standing<Scalar>(right, score);
        const double ahead = static_cast<double>(2 * filtered.above + filtered.level) / 2;
        sums.mrr += 1 / (1 + ahead);
        sums.hits_1 += ahead <= 0 ? 1 : 0;
        sums.hits_10 += ahead <= 9 ? 1 : 0;
        sums.hits_10_of_50 +=
            fewer_than_10_of_49(ahead / static_cast<double>(std::max<Index>(wrong, 1)));
    }
    std::vector<Vertex> closed(excluded.begin(), excluded.end());
    std::ranges::sort(closed);
    const std::vector<Vertex> first = top_places(scores, 10, [&](Vertex vertex) {
        return scores[vertex] != unlisted_score && !std::ranges::binary_search(closed, vertex);
    });
    sums.map_10 = sums.map_10.value_or(0) + average_precision_at_10(first, answers);
    sums.queries += 1;
    sums.links += std::ssize(right);
}

/// The means of what add_ranking has summed.
inline LinkScores mean_ranking(std::span<const LinkScores> sums) {
    LinkScores mean;
    double precision = 0;
    for (const LinkScores& one : sums) {
        mean.queries += one.queries;
        mean.links += one.links;
        mean.repeated += one.repeated;
        precision += one.map_10.value_or(0);
    }
    mean.map_10 = precision / static_cast<double>(std::max<Index>(mean.queries, 1));
    for (const auto figure :
         {&LinkScores::mrr, &LinkScores::hits_1, &LinkScores::hits_10, &LinkScores::hits_10_of_50,
          &LinkScores::recall_20, &LinkScores::ndcg_20}) {
        const bool by_query = figure == &LinkScores::recall_20 || figure == &LinkScores::ndcg_20;
        for (const LinkScores& one : sums) {
            mean.*figure += one.*figure;
        }
        mean.*figure /=
            static_cast<double>(std::max<Index>(by_query ? mean.queries : mean.links, 1));
    }
    return mean;
}

}  // namespace detail
}  // namespace hgnn
