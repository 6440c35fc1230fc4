// From settings by name, as a command line has them, to the options of train_run. Every decision
// that a user leaves open is made here, so that all ways of training agree.
//
//     const auto plan = plan_run(data, {.settings = {{"model", "gat"}, {"epochs", 50}}});
//     const auto run = train_planned(data, plan);
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/choose_link_model.hpp"
#include "hgnn/run/choose_model.hpp"
#include "hgnn/run/detail/named_settings.hpp"
#include "hgnn/run/train_forecast_run.hpp"
#include "hgnn/run/train_graph_run.hpp"
#include "hgnn/run/train_link_run.hpp"
#include "hgnn/run/train_run.hpp"

namespace hgnn {

struct RunRequest {
    /// Only those that the user gave. docs/runs.md lists their names.
    nlohmann::ordered_json settings = nlohmann::ordered_json::object();
    std::filesystem::path folder{};        ///< where to save the run; empty saves nothing
    std::filesystem::path cache_folder{};  ///< for JUST embeddings; empty caches nothing
    std::string title = "hgnn run";        ///< of the report
    ProgressCallback progress{};
};

template <class Options>
struct RunPlan {
    Options options{};                 ///< for train_run or train_graph_run
    std::string model{};               ///< its name
    std::string reason{};              ///< for people: why that model, if none was named
    std::vector<std::string> notes{};  ///< for people: what else was decided
};

/// The names that the setting `model` takes. "just" is "logistic" on a JUST embedding alone.
inline std::vector<std::string> model_names() {
    std::vector<std::string> names = detail::ModelList<AnyModel<float>>::names();
    names.emplace_back("just");
    for (std::string& name : detail::ModelList<AnyGraphModel<float>>::names()) {
        names.push_back(std::move(name));
    }
    for (std::string& name : detail::ModelList<AnyLinkModel<float>>::names()) {
        if (std::ranges::count(names, name) == 0) {
            names.push_back(std::move(name));
        }
    }
    return names;
}

namespace detail {

/// Takes what every task has. True if the shares of the split were given.
template <class Options>
bool take_common(const RunRequest& request, NamedSettings& given, RunPlan<Options>& plan,
                 SplitOptions& split) {
    Options& options = plan.options;
    options.folder = request.folder;
    options.title = request.title;
    options.fit.progress = request.progress;
    given.take("model", plan.model);
    given.take("seed", split.seed);
    options.fit.seed = split.seed;
    if constexpr (requires { options.task.seed; }) {
        options.task.seed = split.seed;
    }
    given.take("epochs", options.fit.epochs);
    given.take("checkpoint_seconds", options.checkpoint_seconds);
    given.take("batch_size", options.task.batch_size);
    if constexpr (requires { options.task.balance_classes; }) {
        given.take("balance_classes", options.task.balance_classes);
    }
    given.take("metric", options.fit.metric);
    if (options.fit.metric == "loss") {
        options.fit.metric.clear();
    }
    if constexpr (requires { options.task.threshold; }) {
        given.take("threshold", options.task.threshold);
    }
    const bool train = given.take("train_size", split.train);
    return given.take("validation_size", split.validation) || train;
}

/// The split that the settings "fold" and "fold_count" name, if they were given.
std::optional<Split> take_fold(NamedSettings& given, const auto& labels, bool sized,
                               std::uint64_t seed) {
    Index count = 0;
    if (!given.take("fold_count", count)) {
        return std::nullopt;
    }
    require(!sized, "`folds` sets the split, so `train_size` and `validation_size` do not apply");
    Index fold = 0;
    given.take("fold", fold);
    std::vector<Split> splits = stratified_folds(labels, {count, seed});
    require_in_range(fold, count, "fold");
    return std::move(splits[fold]);
}

template <class Options>
void note_idle_threshold(bool applies, RunPlan<Options>& plan) {
    if (plan.options.task.threshold && !applies) {
        plan.notes.emplace_back(
            "`threshold` has no effect: it is for two classes, or for several at once");
    }
}

/// A user's own tables have no protocol to follow, so they get what predicts best.
inline void take_table_defaults(const Json& settings, SplitOptions& split, RunOptions& options) {
    constexpr double train = 0.7;
    constexpr double validation = 0.15;
    if (!settings.contains("train_size")) {
        const bool given = settings.contains("validation_size");
        split.train = given ? (1 - split.validation) * train / (1 - validation) : train;
        split.validation = given ? split.validation : validation;
    }
    options.drop_idle_inputs = true;
    options.tuning = {!settings.contains("order"), !settings.contains("labels")};
}

/// Makes M the plan's model, with its own defaults and then with what was given.
template <class M, class Options>
void take_model(NamedSettings& given, Options& options) {
    bool paper = false;
    if constexpr (hooks::ImprovesOnPaper<M>) {
        paper = Checkpoint::is_version_1(options.folder);
        given.take("paper", paper);
    }
    if (!std::holds_alternative<typename M::Options>(options.model)) {
        options.model = typename M::Options();
    }
    auto& own = std::get<typename M::Options>(options.model);
    if constexpr (hooks::ImprovesOnPaper<M>) {
        if (!paper) {
            own = M::usual_options(own);
            if (options.task.batch_size == 0 &&
                !given.take("batch_size", options.task.batch_size)) {
                options.task.batch_size = M::planned_batch_size;
            }
        }
    }
    given.take_fields(own);
    if constexpr (hooks::ReadsMetaPaths<M>) {
        given.take("meta_paths", options.meta_paths);
    }
    const FitOptions usual = paper ? FitOptions() : usual_fit_options<M>();
    options.fit.patience = usual.patience;
    options.fit.learning_rate = usual.learning_rate;
    options.fit.weight_decay = usual.weight_decay;
    if constexpr (hooks::TrainingDefaults<M>) {
        options.fit.epochs = M::usual_training.epochs.value_or(options.fit.epochs);
    }
    given.take("epochs", options.fit.epochs);
    given.take("patience", options.fit.patience);
    given.take("learning_rate", options.fit.learning_rate);
    // A penalty that is given takes the place of the usual decay, so that 0 means none.
    const bool penalised = given.take("weight_decay", options.fit.weight_decay);
    options.fit.decoupled_decay = penalised ? 0 : usual.decoupled_decay;
    given.take("decoupled_decay", options.fit.decoupled_decay);
}

/// The models that take the most of the settings, in the order of their list.
template <class Models, class Options>
std::vector<std::string> likely_models(const NamedSettings& given, const Options& options) {
    std::vector<std::string> names;
    std::size_t fewest = std::numeric_limits<std::size_t>::max();
    ModelList<Models>::for_each([&]<class M>(std::type_identity<M>) {
        NamedSettings trial = given;
        Options scratch = options;
        take_model<M>(trial, scratch);
        if (const std::size_t left = trial.left().size(); left <= fewest) {
            names.resize(left < fewest ? 0 : names.size());
            names.emplace_back(M::name);
            fewest = left;
        }
    });
    return names;
}

/// Sets the model with this name, and refuses any setting that is left.
template <class Models, class Options>
void finish_plan(NamedSettings& given, std::string_view name, std::string_view task,
                 RunPlan<Options>& plan) {
    const std::vector<std::string> names = ModelList<Models>::names();
    if (std::ranges::count(names, name) == 0) {
        fail(std::ranges::count(model_names(), name) > 0
                 ? concat("`model` ", name, " is not for ", task)
                 : concat("there is no `model` ", excerpt(name)),
             "; the models for ", task, " are ", join(names),
             task == VertexLabeling<float>::name ? ", just" : "");
    }
    ModelList<Models>::for_each([&]<class M>(std::type_identity<M>) {
        if (name == M::name) {
            take_model<M>(given, plan.options);
        }
    });
    if (const auto left = given.left(); !left.empty()) {
        fail("`", left[0], "` does not apply to `model` ", plan.model);
    }
}

/// `shares` has those that were given.
template <Real Scalar>
LinkSplitOptions link_shares(const Dataset<Scalar>& data, const Json& settings,
                             const SplitOptions& shares) {
    const bool train = settings.contains("train_size");
    const bool validation = settings.contains("validation_size");
    require(!settings.contains("fold_count"), "`folds` does not apply to links; use `trials`");
    require(
        !data.timeline || (!train && !validation),
        "a random split would train on the future, so `train_size` and `validation_size` do not "
        R"(apply to links with times; give the manifest a "split" by time)");
    require(!train || !data.links.value().test,
            "the test edges have a table, so `train_size` does not apply");
    require(!validation || !data.links.value().validation,
            "the validation edges have a table, so `validation_size` does not apply");
    LinkSplitOptions split{.seed = shares.seed};
    if (train || validation) {
        split.validation = data.links.value().validation ? 0 : shares.validation;
    }
    if (train) {
        require(shares.train > 0 && shares.train + split.validation.value_or(0) <= 1 + 1e-9,
                "`train_size` must be above 0, and with `validation_size` at most 1");
        split.test = std::max(1 - shares.train - split.validation.value_or(0), 0.0);
    }
    return split;
}

inline void take_graph_settings(NamedSettings& given, RunOptions& options) {
    given.take("order", options.relations.order);
    given.take("merge_identical", options.relations.merge_identical);
    given.take("max_relations", options.relations.max_relations);
    given.take("memory_budget", options.relations.memory_budget);
    options.task.memory_budget = options.relations.memory_budget;
    given.take("keep_relations", options.pruning.keep);
    JustOptions& just = options.just;
    given.take("seed", just.seed);
    given.take("dimension", just.dimension);
    given.take("walks", just.walks);
    given.take("walk_length", just.length);
    given.take("window", just.window);
    given.take("alpha", just.alpha);
    given.take("walk_memory", just.memory);
    given.take("negatives", just.negatives);
    given.take("embedding_epochs", just.epochs);
    given.take("walk_paths", just.walk_paths);
}

}  // namespace detail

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
    detail::take_graph_settings(given, options);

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
