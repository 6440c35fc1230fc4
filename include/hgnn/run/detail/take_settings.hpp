// Moves settings that were given by name into the options of a run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/module.hpp"
#include "hgnn/models/registry.hpp"
#include "hgnn/run/checkpoint.hpp"
#include "hgnn/run/detail/named_settings.hpp"
#include "hgnn/run/migration.hpp"
#include "hgnn/run/run_request.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/train/loop.hpp"
#include "hgnn/train/split.hpp"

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

/// The same for `examples` that are split by time, and so take no other split.
template <class Options>
void take_common_by_time(const RunRequest& request, NamedSettings& given, RunPlan<Options>& plan,
                         const char* examples) {
    SplitOptions split;
    require(!take_common(request, given, plan, split) && !request.settings.contains("fold_count"),
            "a random split would train on the future, so `train_size`, `validation_size` "
            "and `folds` do not apply to ",
            examples, R"( with times; give the manifest a "split" by time)");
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

/// The part of a plan that depends on its model.
struct ModelPlan {
    ModelOptions model{};
    FitOptions fit{};
    Index batch_size = 0;
    std::vector<std::string> meta_paths{};
    bool paper = false;    ///< where a model's options are a paper's, they stay so
    bool earlier = false;  ///< it finishes a run of an earlier format
};

/// Makes `kind` the plan's model, with its own defaults and then with what was given.
inline ModelPlan take_model(NamedSettings& given, const ModelKind& kind, ModelPlan plan) {
    const bool improvable = kind.improve != nullptr;
    if (improvable) {
        given.take("paper", plan.paper);
    }
    if (plan.model.type() != kind.options.type()) {
        plan.model = kind.options;
    }
    if (improvable && !plan.paper) {
        kind.improve(plan.model);
        if (plan.batch_size == 0 && !given.take("batch_size", plan.batch_size)) {
            plan.batch_size = kind.planned_batch_size;
        }
    }
    if (plan.earlier || !improvable) {
        constexpr double of_deep_attention = 4;  // where each layer adds to the lengths
        set_member(plan.model.members(), "max_norm", plan.earlier ? 0 : of_deep_attention);
    }
    if (!plan.earlier) {
        set_member(plan.model.members(), "reach", usual_reach);
    }
    given.take_all(plan.model.members());
    if (kind.traits.reads_meta_paths) {
        given.take("meta_paths", plan.meta_paths);
    }
    FitOptions& fit = plan.fit;
    const FitOptions usual =
        improvable && plan.paper ? FitOptions() : usual_fit_options(kind.traits.training);
    fit.patience = usual.patience;
    fit.learning_rate = usual.learning_rate;
    fit.weight_decay = usual.weight_decay;
    fit.epochs = kind.traits.training.epochs.value_or(fit.epochs);
    given.take("epochs", fit.epochs);
    given.take("patience", fit.patience);
    given.take("learning_rate", fit.learning_rate);
    // A penalty that is given takes the place of the usual decay, so that 0 means none.
    const bool penalised = given.take("weight_decay", fit.weight_decay);
    fit.decoupled_decay = penalised ? 0 : usual.decoupled_decay;
    given.take("decoupled_decay", fit.decoupled_decay);
    return plan;
}

/// The models of a task that take the most of the settings, in the order of the registry.
template <BuiltInTask T>
std::vector<std::string> likely_models(const Registry& models, const NamedSettings& given) {
    std::vector<std::string> names;
    std::size_t fewest = std::numeric_limits<std::size_t>::max();
    for (const auto& kind : models.all<typename T::Kind>()) {
        NamedSettings trial = given;
        take_model(trial, *kind, {});
        if (const std::size_t left = trial.left().size(); left <= fewest) {
            names.resize(left < fewest ? 0 : names.size());
            names.emplace_back(kind->name);
            fewest = left;
        }
    }
    require(!names.empty(), "there is no model for ", T::name, " here");
    return names;
}

/// Gives a plan without a model the first of likely_models. It is the quickest for these
/// `examples`.
template <BuiltInTask T>
void take_quickest(const Registry& models, const NamedSettings& given, const char* examples,
                   PlanNotes& plan) {
    if (plan.model.empty()) {
        const auto likely = likely_models<T>(models, given);
        plan.model = likely[0];
        plan.reason = likely.size() > 1 ? concat("it is the quickest for ", examples)
                                        : "the other options are for it";
    }
}

/// Sets the model with this name, and refuses any setting that is left. `aliases` are for the
/// message.
template <BuiltInTask T>
const typename T::Kind& finish_plan(const Registry& models, NamedSettings& given,
                                    std::string_view name, RunPlan<typename T::Options>& plan,
                                    const char* aliases = "") {
    const auto kinds = models.all<typename T::Kind>();
    const auto kind = std::ranges::find(kinds, name, &ModelKind::name);
    if (kind == kinds.end()) {
        fail(std::ranges::count(names_of_kinds(models.all<ModelKind>()), name) > 0
                 ? concat("`model` ", name, " is not for ", T::name)
                 : concat("there is no `model` ", excerpt(name)),
             "; the models for ", T::name, " are ", join(names_of_kinds(kinds)), aliases);
    }
    auto& options = plan.options;
    const bool paper =
        migration::defaults_of(Checkpoint::version_in(options.folder), false).of_papers;
    const ModelPlan own = take_model(given, **kind,
                                     {options.model,
                                      options.fit,
                                      options.task.batch_size,
                                      {},
                                      paper,
                                      Checkpoint::needs_earlier_rules(options.folder)});
    options.model = own.model;
    options.model.model = (*kind)->name;
    options.fit = own.fit;
    options.task.batch_size = own.batch_size;
    if constexpr (requires { options.meta_paths; }) {
        options.meta_paths = own.meta_paths;
    }
    if (const auto left = given.left(); !left.empty()) {
        fail("`", left[0], "` does not apply to `model` ", plan.model, given.hint_for(left[0]));
    }
    return **kind;
}

}  // namespace hgnn::detail
