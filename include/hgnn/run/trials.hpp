// Trains several times: with other seeds, on the folds of a cross-validation, or in search of
// better settings. It serves any data that plan_run and train_planned take.
//
//     const auto trials = train_trials(data, {.settings = {{"trials", 5}}});
//     std::cout << score_summary(trials);
#pragma once

#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hgnn/core/figure.hpp"
#include "hgnn/run/run_report.hpp"
#include "hgnn/run/run_request.hpp"

namespace hgnn {

struct TrialSummary : TrainingSummary {
    /// What sets it apart: its "seed", any "fold", and what a search chose.
    nlohmann::ordered_json varied = nlohmann::ordered_json::object();
};

template <TaskScores S>
struct Trial : TrialSummary {
    TaskResult<S> result{};
};

/// Is told of the first plan, before any training.
using PlanCallback = std::function<void(const PlanNotes&)>;

namespace detail {

struct PlannedTraining : PlanNotes {
    std::string metric{};
    /// Its argument says whether this is a trial, and not a step of a search.
    std::function<TrainingSummary(bool)> train{};
};

using Planner = std::function<PlannedTraining(const RunRequest&)>;

std::vector<TrialSummary> run_trials(const Planner& planner, RunRequest request,
                                     const PlanCallback& on_plan);

}  // namespace detail

/// Trains as plan_run decides, with three more settings. "trials" repeats it with the seeds that
/// follow "seed". "folds" does each on every fold, which plan_run is told as "fold" and
/// "fold_count". With "search", every training has a search of its own, since one's validation
/// examples are another's test examples. The request's folder gets the first trial's run, and never
/// the one that scored best on its test set.
template <class Data>
auto train_trials(const Data& data, const RunRequest& request, const PlanCallback& on_plan = {},
                  const Registry& models = built_in_models()) {
    using Result = decltype(train_planned(data, plan_run(data, request, models), models).result);
    std::vector<Trial<decltype(Result::test)>> trials;
    const auto planner = [&](const RunRequest& own) -> detail::PlannedTraining {
        const auto plan = plan_run(data, own, models);
        return {plan, plan.options.fit.metric, [&, plan](bool is_trial) {
                    const auto run = train_planned(data, plan, models);
                    if (is_trial) {
                        trials.push_back({{}, run.result});
                    }
                    return training_summary(run.result, run.settings, run.name);
                }};
    };
    for (std::size_t n = 0;
         const TrialSummary& summary : detail::run_trials(planner, request, on_plan)) {
        static_cast<TrialSummary&>(trials[n++]) = summary;
    }
    return trials;
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/run/trials-inl.hpp"
#endif
