// The baseline for a question: what a user would try first, which is the mean answer of the last
// four windows.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "hgnn/graph/asked.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn::detail {

/// Makes that rule the baseline of the scores of these rows, where they come from a question with
/// windows. `labels` are the timeline's, in the classes of the objective. places[c] is the one that
/// the question's class c is, if they differ.
inline void set_rule_as_baseline(const Objective& objective, const Timeline& timeline,
                                 const Labels& labels, std::span<const Vertex> rows, Scores& scores,
                                 std::span<const Index> places = {}) {
    if (!timeline.asked || timeline.asked->own_times || rows.empty()) {
        return;
    }
    std::vector<double> means(rows.size());
    Matrix<double> counts =
        objective.trivial_output<double>().array().exp().matrix().replicate(std::ssize(rows), 1);
    for (Index n = 0; n < std::ssize(rows); ++n) {
        const std::vector<double> last = timeline.asked->last_answers(timeline.examples[rows[n]]);
        if (objective.numbers) {
            means[n] = last.empty() ? objective.numbers->mean
                                    : std::accumulate(last.begin(), last.end(), 0.0) /
                                          static_cast<double>(last.size());
            continue;
        }
        for (const double answer : last) {
            if (const Index own = places.empty() ? static_cast<Index>(answer)
                                                 : places[static_cast<std::size_t>(answer)];
                own < counts.cols()) {
                ++counts(n, own);
            }
        }
    }
    scores.baseline =
        objective.numbers
            ? score_numbers(labels.values(rows), means).figures()
            : objective.scores<double>(labels, rows, counts.array().log().matrix()).figures();
    scores.by_rule = true;
}

}  // namespace hgnn::detail
