// Warnings that a model has learned little, which its scores alone can hide.
#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/train/metrics.hpp"

namespace hgnn {
namespace detail {

/// By how much a figure must beat the trivial predictor's to mean anything.
inline double needed_lead(const Scores& scores, const Figure& trivial) {
    if (trivial.key != "auc") {
        return trivial.lower_is_better ? 0.01 * trivial.value.value_or(0) : 0;
    }
    // A random order passes this once in twenty times (Mann and Whitney, 1947).
    const auto pairs =
        static_cast<double>(scores.classes.at(0).support * scores.classes.at(1).support);
    return 100 * 1.645 * std::sqrt(static_cast<double>(scores.vertices + 1) / (12 * pairs));
}

}  // namespace detail

/// For people: why a model with these scores should not be trusted. It is empty if there is no
/// cause.
inline std::vector<std::string> doubts(const Scores& scores) {
    std::vector<std::string> found;
    if (scores.vertices > 0 && !scores.baseline.empty()) {
        // Even random guesses beat the trivial macro-F1.
        const std::string key = scores.kind == ScoreKind::numbers || scores.auc ? "" : "micro_f1";
        const Figure own = leading_figure(scores.figures(), key);
        const Figure trivial = leading_figure(scores.baseline, own.key);
        const double lead =
            (own.value.value_or(0) - trivial.value.value_or(0)) * (own.lower_is_better ? -1 : 1);
        if (lead <= detail::needed_lead(scores, trivial)) {
            found.push_back(detail::concat(
                "the model is no better than the trivial predictor, as far as ", scores.vertices,
                " examples can tell: its ", own.name, " is ", std::setprecision(4),
                own.value.value_or(0), " against ", trivial.value.value_or(0)));
        }
    }
    const auto classes_with = [&](Index ClassScores::* count) {
        return std::ranges::count_if(scores.classes,
                                     [&](const ClassScores& one) { return one.*count > 0; });
    };
    if (classes_with(&ClassScores::predicted) == 1 && classes_with(&ClassScores::support) > 1) {
        found.push_back(detail::concat("the model predicts one class for all ", scores.vertices,
                                       " examples",
                                       scores.kind == ScoreKind::two_classes
                                           ? "; go by its probabilities, or set a `threshold`"
                                           : ""));
    }
    return found;
}

/// `noun` is what the examples are called.
inline ScoreSheet score_sheet(const Scores& scores, std::string_view noun = "examples") {
    return {scores.task(),
            scores.vertices,
            detail::concat(scores.vertices, ' ', noun),
            scores.figures(),
            scores.by_rule
                ? "the mean of the last 4 windows"
                : (scores.kind == ScoreKind::numbers ? "one answer for all" : "the class shares"),
            scores.baseline,
            doubts(scores)};
}

}  // namespace hgnn
