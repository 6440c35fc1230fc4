// Means of scores, and scores as JSON under the keys that docs/scores.md lists.
#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "hgnn/run/trials.hpp"

namespace hgnn {

/// A figure's mean over the trials in which it has a value.
struct MeanFigure : Figure {
    double deviation = 0;  ///< between those trials
};

struct MeanScores {
    std::vector<MeanFigure> validation{};
    std::vector<MeanFigure> test{};
    std::vector<MeanFigure> baseline{};  ///< on the held-out set
};

MeanScores mean_scores(const std::vector<TrialSummary>& trials);

/// Of one set of examples, with the trivial predictor's under "baseline".
nlohmann::ordered_json score_summary(const ScoreSheet& scores);

/// Of one training: the test scores, the validation scores with a prefix, and the epochs.
nlohmann::ordered_json score_summary(const TrainingSummary& training);

/// The same as means, with the epochs of the first trial, and each one's own under "trials".
nlohmann::ordered_json score_summary(const std::vector<TrialSummary>& trials);

template <TaskScores S>
nlohmann::ordered_json score_summary(const S& scores) {
    return score_summary(score_sheet(scores));
}

template <TaskScores S>
nlohmann::ordered_json score_summary(const TaskResult<S>& result) {
    return score_summary(training_summary(result));
}

template <TaskScores S>
nlohmann::ordered_json score_summary(const std::vector<Trial<S>>& trials) {
    return score_summary(std::vector<TrialSummary>(trials.begin(), trials.end()));
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/run/score_summary-inl.hpp"
#endif
