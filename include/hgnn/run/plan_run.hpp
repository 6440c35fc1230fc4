// From settings by name, as a command line has them, to the options of train_run. Every decision
// that a user leaves open is made here, so that all ways of training agree.
//
//     const auto plan = plan_run(data, {.settings = {{"model", "gat"}, {"epochs", 50}}});
//     const auto run = train_planned(data, plan);
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <variant>

#include "hgnn/run/choose_link_model.hpp"
#include "hgnn/run/choose_model.hpp"
#include "hgnn/run/detail/plan_resources.hpp"
#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/run/train_forecast_run.hpp"
#include "hgnn/run/train_graph_run.hpp"
#include "hgnn/run/train_link_run.hpp"
#include "hgnn/run/train_run.hpp"

namespace hgnn {

/// Plans a run that labels vertices. Without a `model`, it takes the first that has all the other
/// settings, or where that leaves the choice open, choose_model's. A setting that the model lacks
/// is an ArgumentError.
template <Real Scalar>
RunPlan<RunOptions> plan_run(const Dataset<Scalar>& data, const RunRequest& request = {}) {
    detail::NamedSettings given(request.settings);
    RunPlan<RunOptions> plan;
    RunOptions& options = plan.options;
    SplitOptions split;
    const bool sized = detail::take_common(request, given, plan, split);
    if (data.from_manifest && !Checkpoint::is_version_1(request.folder)) {
        detail::take_table_defaults(request.settings, split, options);
    }
    detail::require(!request.settings.contains("frozen_at"),
                    "`frozen_at` needs examples with times");
    given.take("drop_idle_inputs", options.drop_idle_inputs);
    detail::note_idle_threshold(data.labels.multi_label() || data.labels.classes() == 2, plan);
    options.task.split = detail::take_fold(given, data.labels, sized, split.seed);
    if (options.task.split && data.split) {
        plan.notes.emplace_back("`folds` replaces the data set's own split");
    }
    if (sized && data.split) {
        plan.notes.emplace_back("a size was given, so a random split replaces the data set's own");
        options.task.split = stratified_split(data.labels, split);
    }
    options.task.train = split.train;
    options.task.validation = split.validation;
    options.cache_folder = request.cache_folder;
    options.just.progress = request.progress;
    // Whoever speaks of the walks, or of the paper, means JUST as it is.
    const auto was_given = [&](const char* name) { return request.settings.contains(name); };
    if (plan.model != "just" && !Checkpoint::is_version_1(request.folder) &&
        std::ranges::none_of(
            std::array{"walks", "walk_length", "window", "embedding_epochs", "walk_paths", "paper"},
            was_given)) {
        detail::use_quick_walks(data.graph, options.just);
    }
    detail::take_graph_settings(given, options);
    detail::require_vertex_labels(data);
    const double machine = detail::machine_memory();
    detail::fit_machine(data, request.settings, machine, options, plan.notes);

    if (plan.model.empty()) {
        const auto likely = detail::likely_models<AnyModel<Scalar>>(given, options);
        plan.model = likely[0];
        plan.reason = "the other options are for it";
        if (std::ranges::count(likely, PathModel<Scalar>::name) > 0 &&
            std::ranges::count(likely, Regather<Scalar>::name) > 0) {
            ModelChoice choice = choose_model(data, options);
            options = std::move(choice.options);
            plan.model = detail::ModelList<AnyModel<Scalar>>::names()[options.model.index()];
            plan.reason = std::move(choice.reason);
        }
    }
    options.use_features = plan.model != "just";
    detail::finish_plan<AnyModel<Scalar>>(
        given, options.use_features ? plan.model : Logistic<Scalar>::name,
        VertexLabeling<Scalar>::name, plan);
    if (const auto* own = std::get_if<RegatherOptions>(&options.model);
        own != nullptr && own->scope == Scope::batch && own->neighbors.entries == 0 &&
        options.pruning.keep == 0 && options.task.batch_size > 0 && !was_given("batch_size")) {
        options.task.batch_size = detail::batch_size_with_hubs(data, options);
    }
    detail::check_memory(data, request.settings, machine, options, plan.notes);
    return plan;
}

/// Plans a run that labels whole graphs. Without a `model`, it takes the first that has all the
/// other settings, which is usually GIN.
template <Real Scalar = float>
RunPlan<GraphRunOptions> plan_run(const GraphDataset& data, const RunRequest& request = {}) {
    detail::NamedSettings given(request.settings);
    RunPlan<GraphRunOptions> plan;
    SplitOptions split{.train = detail::usual_graph_share};
    const bool sized = detail::take_common(request, given, plan, split);
    const auto fold =
        detail::take_fold(given, detail::require_classes(data).classes, sized, split.seed);
    plan.options.task.split = fold ? *fold : stratified_split(data.classes, split);
    detail::note_idle_threshold(data.class_names.size() == 2, plan);
    if (plan.options.task.split->test.empty()) {
        plan.notes.emplace_back(
            "`train_size` and `validation_size` leave no graph for the test set");
    }
    if (plan.options.task.batch_size == 0) {
        plan.options.task.batch_size = GraphTaskOptions().batch_size;
    }
    if (plan.model.empty()) {
        const auto likely = detail::likely_models<AnyGraphModel<Scalar>>(given, plan.options);
        plan.model = likely[0];
        plan.reason = likely.size() > 1 ? "it is the quickest for whole graphs"
                                        : "the other options are for it";
    }
    detail::finish_plan<AnyGraphModel<Scalar>>(given, plan.model, GraphLabeling<Scalar>::name,
                                               plan);
    return plan;
}

/// Plans a run that forecasts. Without a `model`, it takes the first that has all the other
/// settings, which is usually the path model.
template <Real Scalar>
RunPlan<ForecastOptions> plan_run(const TimedDataset<Scalar>& data,
                                  const RunRequest& request = {}) {
    constexpr Index examples_in_all_epochs = 5'000'000;
    const Timeline& timeline = data.timeline.value();
    detail::NamedSettings given(request.settings);
    RunPlan<ForecastOptions> plan;
    ForecastOptions& options = plan.options;
    options.fit.epochs = std::clamp<Index>(
        examples_in_all_epochs / (std::ssize(timeline.split.train) + 1), 10, options.fit.epochs);
    SplitOptions split;
    detail::require(!detail::take_common(request, given, plan, split) &&
                        !request.settings.contains("fold_count"),
                    "a random split would train on the future, so `train_size`, `validation_size` "
                    "and `folds` do not apply to "
                    R"(examples with times; give the manifest a "split" by time)");
    detail::note_idle_threshold(timeline.labels.multi_label() || timeline.labels.classes() == 2,
                                plan);
    given.take("order", options.order);
    given.take("labels", options.labels);
    given.take("max_relations", options.max_relations);
    given.take("memory_budget", options.memory_budget);
    options.tune_regularisation =
        !request.settings.contains("dropout") && !request.settings.contains("weight_decay");
    if (std::string time; given.take("frozen_at", time)) {
        options.frozen_at = tools::time_named(time, timeline.dates, "`frozen_at`");
        if (timeline.labels.numeric() && !timeline.examples.empty() &&
            options.frozen_at < timeline.examples.back().time) {
            plan.notes.emplace_back(
                "the examples before `frozen_at` are given data as stale as those after it");
        }
    }
    if (plan.model.empty()) {
        const auto likely = detail::likely_models<AnyTimedModel<Scalar>>(given, options);
        plan.model = likely[0];
        plan.reason = likely.size() > 1 ? "it is the quickest for examples with times"
                                        : "the other options are for it";
    }
    detail::finish_plan<AnyTimedModel<Scalar>>(given, plan.model, Forecasting<Scalar>::name, plan);
    return plan;
}

/// Plans a run that predicts links. Without a `model`, it takes choose_link_model's, or if that
/// lacks one of the other settings, the first that has them all.
template <Real Scalar>
RunPlan<LinkOptions> plan_run(const LinkDataset<Scalar>& data, const RunRequest& request = {}) {
    detail::NamedSettings given(request.settings);
    RunPlan<LinkOptions> plan;
    LinkOptions& options = plan.options;
    SplitOptions shares;
    detail::take_common(request, given, plan, shares);
    detail::require(!request.settings.contains("threshold"),
                    "`threshold` does not apply to links, which are ranked");
    options.task.split = detail::link_shares(data, request.settings, shares);
    given.take("memory_budget", options.task.memory_budget);
    if (plan.model.empty()) {
        const auto likely = detail::likely_models<AnyLinkModel<Scalar>>(given, options);
        LinkModelChoice choice = choose_link_model(data);
        if (std::ranges::count(likely, choice.model) == 0) {
            choice = {likely[0], "the other options are for it"};
        }
        plan.model = std::move(choice.model);
        plan.reason = std::move(choice.reason);
    }
    detail::finish_plan<AnyLinkModel<Scalar>>(given, plan.model, Linking<Scalar>::name, plan);
    if (plan.model == Walks<Scalar>::name) {
        return plan;
    }
    const LinkTask<Scalar> task(data, options.task);
    // A softmax over all candidates grows overconfident while its ranking still improves.
    if (!request.settings.contains("metric") && task.validation().queries().size() > 0) {
        options.fit.metric = "mrr";
    }
    Index queries = 0;
    for (const Step step : task.parts().steps()) {
        queries += task.validation().graph().graph().edges(step).entries();
    }
    detail::ModelList<AnyLinkModel<Scalar>>::for_each([&]<class M>(std::type_identity<M>) {
        if constexpr (hooks::PlansEpochs<M>) {
            if (plan.model == M::name && !request.settings.contains("epochs")) {
                options.fit.epochs = M::usual_epochs(queries);
            }
        }
    });
    return plan;
}

/// Trains as planned, whatever the task is.
template <Real Scalar>
LinkRun<Scalar> train_planned(const LinkDataset<Scalar>& data, const RunPlan<LinkOptions>& plan) {
    return train_link_run(data, plan.options);
}
template <Real Scalar>
ForecastRun<Scalar> train_planned(const TimedDataset<Scalar>& data,
                                  const RunPlan<ForecastOptions>& plan) {
    return train_forecast_run(data, plan.options);
}
template <Real Scalar>
Run<Scalar> train_planned(const Dataset<Scalar>& data, const RunPlan<RunOptions>& plan) {
    return train_run(data, plan.options);
}
template <Real Scalar = float>
GraphRun<Scalar> train_planned(const GraphDataset& data, const RunPlan<GraphRunOptions>& plan) {
    return train_graph_run<Scalar>(data, plan.options);
}

#ifdef HGNN_COMPILED
extern template RunPlan<LinkOptions> plan_run<float>(const LinkDataset<float>&, const RunRequest&);
extern template RunPlan<ForecastOptions> plan_run<float>(const TimedDataset<float>&,
                                                         const RunRequest&);
extern template RunPlan<RunOptions> plan_run<float>(const Dataset<float>&, const RunRequest&);
extern template RunPlan<GraphRunOptions> plan_run<float>(const GraphDataset&, const RunRequest&);
#endif

}  // namespace hgnn
