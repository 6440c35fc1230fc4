// Scores as JSON, under the keys that docs/scores.md lists.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hgnn/run/trials.hpp"

namespace hgnn {

/// The scores of the test set, or without one those of the validation set.
template <TaskScores S>
const S& held_out_scores(const TaskResult<S>& result) {
    return result.test.examples() > 0 ? result.test : result.validation;
}

namespace detail {

Json figures_by_key(const auto& figures, const std::string& prefix = "") {
    Json object = Json::object();
    for (const Figure& figure : figures) {
        object[prefix + figure.key] = figure.value ? Json(*figure.value) : Json();
    }
    return object;
}

template <TaskScores S>
Json mean_scores(const std::vector<Trial<S>>& trials) {
    const TaskResult<S>& first = trials.at(0).result;
    const auto means = [&](const auto& figures_of, const char* prefix = "") {
        return figures_by_key(mean_figures(trials, figures_of), prefix);
    };
    Json object = {{"task", first.test.task()}};
    object.update(means([](const auto& result) { return result.test.figures(); }));
    object.update(
        means([](const auto& result) { return result.validation.figures(); }, "validation_"));
    object["baseline"] = means([](const auto& result) { return held_out_scores(result).baseline; });
    object["epochs"] = first.history.size();
    object["best_epoch"] = first.best_epoch;
    return object;
}

}  // namespace detail

/// Of one set of examples, with the trivial predictor's under "baseline".
template <TaskScores S>
nlohmann::ordered_json score_summary(const S& scores) {
    detail::Json object = {{"task", scores.task()}, {"examples", scores.examples()}};
    object.update(detail::figures_by_key(scores.figures()));
    object["baseline"] = detail::figures_by_key(scores.baseline);
    return object;
}

/// Of one training: the test scores, the validation scores with a prefix, and the epochs.
template <TaskScores S>
nlohmann::ordered_json score_summary(const TaskResult<S>& result) {
    return detail::mean_scores<S>({{.result = result}});
}

/// The same as means, with the epochs of the first trial, and each one's own under "trials".
template <TaskScores S>
nlohmann::ordered_json score_summary(const std::vector<Trial<S>>& trials) {
    detail::Json object = detail::mean_scores(trials);
    for (const Trial<S>& trial : trials) {
        object["trials"].emplace_back(trial.varied).update(score_summary(trial.result));
    }
    return object;
}

}  // namespace hgnn
