// Trains several times: with other seeds, on the folds of a cross-validation, or in search of
// better settings. It serves any data that plan_run and train_planned take.
//
//     const auto trials = train_trials(data, {.settings = {{"trials", 5}}});
//     const auto means = mean_figures(trials, [](const auto& r) { return r.test.figures(); });
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/run/plan_run.hpp"

namespace hgnn {

template <TaskScores S>
struct Trial {
    /// What sets it apart: its "seed", any "fold", and what a search chose.
    nlohmann::ordered_json varied = nlohmann::ordered_json::object();
    TaskResult<S> result{};
    std::string examples{};                ///< what they are called: the task's name
    std::vector<std::string> decisions{};  ///< for people: what validation decided
};

/// Is told the model, the reason for it and the notes of the first plan, before any training.
using PlanCallback =
    std::function<void(const std::string&, const std::string&, const std::vector<std::string>&)>;

namespace detail {

/// The settings that did best on the validation examples. It varies one at a time, keeps what
/// helps, and leaves alone those that were given or that the model lacks.
template <class Data>
Json searched_settings(const Data& data, RunRequest request) {
    const std::vector<std::pair<std::string, std::vector<double>>> choices = {
        {"learning_rate", {0.002, 0.02}},
        {"dropout", {0.1, 0.3}},
        {"weight_decay", {0.0001, 0.01}}};
    request.folder.clear();
    const auto usual = plan_run(data, request);
    const auto merit = [&](const auto& plan) {
        const Figure figure = leading_figure(train_planned(data, plan).result.validation.figures(),
                                             plan.options.fit.metric);
        require(figure.value.has_value(), "`search` needs validation examples that can be scored");
        return figure.value.value_or(0) * (figure.lower_is_better ? -1 : 1);
    };
    double best = merit(usual);
    Json chosen = Json::object();
    for (const auto& [name, values] : choices) {
        for (const double value :
             request.settings.contains(name) ? std::vector<double>() : values) {
            RunRequest other = request;
            other.settings.update(chosen);
            other.settings[name] = value;
            try {
                const auto plan = plan_run(data, other);
                if (const double own = plan.model == usual.model ? merit(plan) : best; own > best) {
                    best = own;
                    chosen[name] = value;
                }
            } catch (const ArgumentError&) {  // NOLINT(bugprone-empty-catch): the model lacks it.
            } catch (const NumericError&) {   // NOLINT(bugprone-empty-catch): training diverged.
            }
        }
    }
    return chosen;
}

}  // namespace detail

/// Trains as plan_run decides, with three more settings. "trials" repeats it with the seeds that
/// follow "seed". "folds" does each on every fold, which plan_run is told as "fold" and
/// "fold_count". With "search", every training has a search of its own, since one's validation
/// examples are another's test examples. The request's folder gets the first trial's run, and never
/// the one that scored best on its test set.
template <class Data>
auto train_trials(const Data& data, RunRequest request, const PlanCallback& on_plan = {}) {
    detail::NamedSettings given(request.settings);
    Index count = 1;
    Index folds = 1;
    bool search = false;
    std::uint64_t seed = 0;
    given.take("trials", count);
    given.take("search", search);
    given.take("seed", seed);
    if (given.take("folds", folds)) {
        detail::require_between(folds, 3, 1000, "`folds`");
        request.settings["fold_count"] = folds;
    }
    detail::require_between(count, 1, 1000, "`trials`");
    for (const char* name : {"trials", "folds", "search"}) {
        request.settings.erase(name);
    }
    using Result = decltype(train_planned(data, plan_run(data, request)).result);
    std::vector<Trial<decltype(Result::test)>> trials(count * folds);
    for (Index n = 0; auto& trial : trials) {
        trial.varied["seed"] = seed + n / folds;
        if (folds > 1) {
            trial.varied["fold"] = n % folds;
        }
        RunRequest own = request;
        own.settings.update(trial.varied);
        auto plan = plan_run(data, own);
        if (n++ == 0 && on_plan) {
            on_plan(plan.model, plan.reason, plan.notes);
        }
        if (search) {
            if (!own.folder.empty()) {
                const RunFolder refused_before_the_search(own.folder);
            }
            const detail::Json chosen = detail::searched_settings(data, own);
            trial.decisions.push_back(
                "the search " + (chosen.empty() ? "kept the defaults" : "chose " + chosen.dump()));
            trial.varied.update(chosen);
            own.settings.update(chosen);
            plan = plan_run(data, own);
        }
        auto run = train_planned(data, plan);
        trial.result = std::move(run.result);
        trial.examples = run.name;
        for (const detail::Json& decision :
             run.settings.value("decisions", detail::Json::array())) {
            trial.decisions.push_back(decision.get<std::string>());
        }
        request.folder.clear();
    }
    return trials;
}

/// A figure's mean over the trials in which it has a value.
struct MeanFigure : Figure {
    double deviation = 0;  ///< between those trials
};

/// figures_of(result) picks a list of figures from a trial's result.
template <TaskScores S>
std::vector<MeanFigure> mean_figures(const std::vector<Trial<S>>& trials, const auto& figures_of) {
    std::vector<MeanFigure> means;
    for (const Figure& first : std::vector<Figure>(figures_of(trials.at(0).result))) {
        std::vector<double> values;
        for (const Trial<S>& trial : trials) {
            if (const auto value = leading_figure(figures_of(trial.result), first.key).value) {
                values.push_back(*value);
            }
        }
        means.push_back({first});
        // A copy, since the order in which Eigen sums a map depends on its address.
        if (const Eigen::ArrayXd all = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
            all.size() > 0) {
            means.back().value = all.mean();
            means.back().deviation =
                std::sqrt((all - all.mean()).square().sum() /
                          static_cast<double>(std::max<Index>(all.size() - 1, 1)));
        }
    }
    return means;
}

}  // namespace hgnn
