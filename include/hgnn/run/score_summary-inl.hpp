// The definitions of score_summary.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "hgnn/run/score_summary.hpp"

namespace hgnn {

namespace detail {

Json figures_by_key(const auto& figures, const std::string& prefix = "") {
    Json object = Json::object();
    for (const Figure& figure : figures) {
        object[prefix + figure.key] = figure.value ? Json(*figure.value) : Json();
    }
    return object;
}

inline std::vector<MeanFigure> mean_figures(
    const std::vector<TrialSummary>& trials,
    std::vector<Figure> (*figures_of)(const TrialSummary&)) {
    std::vector<MeanFigure> means;
    for (const Figure& first : figures_of(trials.at(0))) {
        std::vector<double> values;
        for (const TrialSummary& trial : trials) {
            if (const auto value = leading_figure(figures_of(trial), first.key).value) {
                values.push_back(*value);
            }
        }
        means.push_back({first});
        if (const auto count = static_cast<double>(values.size()); count > 0) {
            const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
            double squares = 0;
            for (const double value : values) {
                squares += (value - mean) * (value - mean);
            }
            means.back().value = mean;
            means.back().deviation = std::sqrt(squares / std::max(count - 1, 1.0));
        }
    }
    return means;
}

inline Json summary_of_means(const std::vector<TrialSummary>& trials) {
    const MeanScores means = mean_scores(trials);
    Json object = {{"task", trials[0].test.task}, {"examples", trials[0].test.examples}};
    object.update(figures_by_key(means.test));
    object.update(figures_by_key(means.validation, "validation_"));
    object["baseline"] = figures_by_key(means.baseline);
    object["epochs"] = trials[0].epochs;
    object["best_epoch"] = trials[0].best_epoch;
    return object;
}

}  // namespace detail

HGNN_INLINE MeanScores mean_scores(const std::vector<TrialSummary>& trials) {
    return {detail::mean_figures(trials,
                                 [](const TrialSummary& one) { return one.validation.figures; }),
            detail::mean_figures(trials, [](const TrialSummary& one) { return one.test.figures; }),
            detail::mean_figures(trials,
                                 [](const TrialSummary& one) { return one.held_out().baseline; })};
}

HGNN_INLINE nlohmann::ordered_json score_summary(const ScoreSheet& scores) {
    detail::Json object = {{"task", scores.task}, {"examples", scores.examples}};
    object.update(detail::figures_by_key(scores.figures));
    object["baseline"] = detail::figures_by_key(scores.baseline);
    return object;
}

HGNN_INLINE nlohmann::ordered_json score_summary(const TrainingSummary& training) {
    return detail::summary_of_means({TrialSummary{training}});
}

HGNN_INLINE nlohmann::ordered_json score_summary(const std::vector<TrialSummary>& trials) {
    detail::Json object = detail::summary_of_means(trials);
    for (const TrialSummary& trial : trials) {
        object["trials"].emplace_back(trial.varied).update(score_summary(trial));
    }
    return object;
}

}  // namespace hgnn
