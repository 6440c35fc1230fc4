// Moves settings that were given by name into the options of a run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/run/checkpoint.hpp"
#include "hgnn/run/detail/named_settings.hpp"
#include "hgnn/run/plan_embedding.hpp"
#include "hgnn/run/run_request.hpp"

namespace hgnn::detail {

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
        fail("`", left[0], "` does not apply to `model` ", plan.model, given.hint_for(left[0]));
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
    take_just_settings(given, options.just);
}

}  // namespace hgnn::detail
