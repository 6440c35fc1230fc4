// The definitions of trials.hpp.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/team.hpp"
#include "hgnn/run/detail/named_settings.hpp"
#include "hgnn/run/run_folder.hpp"
#include "hgnn/run/trials.hpp"
#include "hgnn/train/tuner.hpp"

namespace hgnn::detail {

/// The settings that did best on the validation examples. It leaves alone those that were given or
/// that the model lacks.
inline Json searched_settings(const Planner& planner, RunRequest request) {
    const std::vector<std::pair<std::string, std::vector<double>>> choices = {
        {"learning_rate", {0.002, 0.02}},
        {"dropout", {0.1, 0.3}},
        {"weight_decay", {0.0001, 0.01}}};
    request.folder.clear();
    const std::string model = planner(request).model;
    const auto loss_with = [&](const Json& chosen) {
        RunRequest other = request;
        other.settings.update(chosen);
        const PlannedTraining plan = planner(other);
        if (plan.model != model) {
            return std::vector<double>();
        }
        const Figure figure = leading_figure(plan.train(false).validation.figures, plan.metric);
        require(figure.value.has_value(), "`search` needs validation examples that can be scored");
        return std::vector{figure.value.value_or(0) * (figure.lower_is_better ? 1 : -1)};
    };
    Tuner<Json> tuner(Json::object(), [&](const Json& chosen) {
        if (chosen.empty()) {
            return loss_with(chosen);
        }
        try {
            return loss_with(chosen);
        } catch (const ArgumentError&) {  // NOLINT(bugprone-empty-catch): the model lacks it.
        } catch (const NumericError&) {   // NOLINT(bugprone-empty-catch): training diverged.
        }
        return std::vector<double>();
    });
    for (const auto& choice : choices) {
        for (const double value :
             request.settings.contains(choice.first) ? std::vector<double>() : choice.second) {
            tuner.attempt([&](Json& chosen) { chosen[choice.first] = value; });
        }
    }
    return tuner.best();
}

HGNN_INLINE std::vector<TrialSummary> run_trials(const Planner& planner, RunRequest request,
                                                 const PlanCallback& on_plan) {
    NamedSettings given(request.settings);
    Index count = 1;
    Index folds = 1;
    bool search = false;
    std::uint64_t seed = 0;
    given.take("trials", count);
    given.take("search", search);
    given.take("seed", seed);
    if (given.take("folds", folds)) {
        require_between(folds, 3, 1000, "`folds`");
        request.settings["fold_count"] = folds;
    }
    require_between(count, 1, 1000, "`trials`");
    for (const char* name : {"trials", "folds", "search"}) {
        request.settings.erase(name);
    }
    std::vector<TrialSummary> trials;
    for (Index n = 0; n < count * folds; ++n) {
        Json varied = {{"seed", seed + n / folds}};
        if (folds > 1) {
            varied["fold"] = n % folds;
        }
        RunRequest own = request;
        own.settings.update(varied);
        PlannedTraining plan = planner(own);
        if (n == 0 && on_plan) {
            on_plan(plan);
        }
        std::vector<std::string> searched;
        if (search) {
            if (!own.folder.empty() && (own.team == nullptr || own.team->rank() == 0)) {
                const RunFolder refused_before_the_search(own.folder);
            }
            const Json chosen = searched_settings(planner, own);
            searched.push_back("the search " +
                               (chosen.empty() ? "kept the defaults" : "chose " + chosen.dump()));
            varied.update(chosen);
            own.settings.update(chosen);
            plan = planner(own);
        }
        auto& decisions = trials.emplace_back(TrialSummary{plan.train(true), varied}).decisions;
        decisions.insert(decisions.begin(), searched.begin(), searched.end());
        request.folder.clear();
    }
    return trials;
}

}  // namespace hgnn::detail
