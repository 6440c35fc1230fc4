// The definitions of settings.hpp.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/embed/just.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/run/train_task.hpp"
#include "hgnn/tasks/settings.hpp"

namespace hgnn {

namespace detail {

/// Each model's name, with the defaults that plan_run gives it.
inline std::vector<std::pair<std::string, Json>> planned_defaults(const Registry& models) {
    std::vector<std::pair<std::string, Json>> all;
    for (const auto& kind : models.all<ModelKind>()) {
        NamedSettings none(Json::object());
        const ModelPlan plan = take_model(none, *kind, {});
        Json own = encode_fields(plan.model);
        own.update(encode_settings(plan.fit, Json()));
        all.emplace_back(kind->name, own);
    }
    return all;
}

/// Such as "8 for gat, han; 64 for paths". A model of several tasks goes by its first.
inline std::string defaults_by_model(const std::vector<std::pair<std::string, Json>>& defaults,
                                     const std::string& name) {
    std::map<double, std::vector<std::string>> groups;
    std::set<std::string> listed;
    for (const auto& [model, own] : defaults) {
        if (own.contains(name) && own[name].is_number() && listed.insert(model).second) {
            groups[own[name].get<double>()].push_back(model);
        }
    }
    std::vector<std::string> parts;
    parts.reserve(groups.size());
    for (const auto& [value, names] : groups) {
        parts.push_back(concat(value, " for ", join(names)));
    }
    return join(parts, "; ");
}

inline std::vector<Setting> model_settings(const Registry& models) {
    using enum Setting::Type;
    return {
        {"model", text, "Without it, hgnn chooses; just is logistic regression on a JUST embedding",
         "", model_names(models)},
        {"hidden", integer, "The width of one head"},
        {"heads", integer, "Attention heads"},
        {"layers", integer, "Rounds of messages"},
        {"bases", integer, "Mix each relation's matrix from this many; 0 does not"},
        {"sage", on, "For rgcn: a matrix for each vertex type too, which is GraphSAGE"},
        {"k", integer, "The vertices in a tuple"},
        {"meta_paths", list, "For han, such as writes/~writes", "", {}, "--meta-path"},
        {"dropout", real, "The share of inputs that a training step hides"},
        {"attention_dropout", real, "The same of the attention coefficients"},
        {"neighbors", integer, "Sample this many in each relation; 0 is all. Not for paths",
         "han takes the 8 that most paths lead to"},
        {"most_paths", on,
         "With `neighbors`, for han and regather: take those that most paths lead to"},
        {"max_norm", real, "Longer rows of features count as this long; 0 is no limit"},
        {"max_width", integer, "For paths: project wider features", "only to fit the budget"},
        {"threshold", real,
         "Predict the second of two classes, or each of several, above this probability",
         "0.5, or 0.4 for several with paths and the layered models"},
        {"labels",
         off,
         "For paths: do not read the neighbours' training labels",
         "",
         {},
         "--no-label-propagation"},
        {"landmarks",
         off,
         "For vertices: score the model alone, with no weights for single neighbours",
         "",
         {},
         "--no-landmarks"},
        {"keep_relations", integer, "Prune the relations to this many, by their learned weights",
         "all"},
        {"scope",
         text,
         "For regather, the rows of a step: every vertex, the labelled type, or those in the loss",
         "batch",
         {"all", "target", "batch"}},
        {"rank", integer, "For links: the width of the vectors"},
        {"shortlist", integer, "For links: the candidates that the network orders"},
        {"reach", integer, "For links: the most edges that a step of a walk follows; 0 is all"},
        {"keep", integer, "For links: the most new vertices in a layer; 0 is all"},
        {"penalty", real, "For links: the weight of the N3 penalty"}};
}

inline std::vector<Setting> training_settings() {
    using enum Setting::Type;
    return {{"batch_size", integer, "Examples in a step; 0 is all", "the model's own"},
            {"metric", text, "The validation score that chooses the epoch, by its key in the JSON",
             "loss"},
            {"trials", integer, "Train with so many seeds, and save the first", "1"},
            {"folds", integer, "Cross-validate on so many folds, and save the first"},
            {"search", on, "Try a few settings, and keep the best on the validation set"},
            {"epochs", integer, "The most epochs",
             concat(FitOptions().epochs, ", or fewer for links and large forecasts")},
            {"patience", integer, "Stop after this many epochs without improvement"},
            {"learning_rate", real, "Adam's"},
            {"weight_decay", real, "The L2 penalty"},
            {"decoupled_decay", real, "AdamW's, if no `weight_decay` is given"},
            {"paper", on, "For gat, han and regather: the REGATHER paper's settings"},
            {"checkpoint_seconds", real, "Between checkpoints",
             concat(TaskRunOptions().checkpoint_seconds)},
            {"refit",
             off,
             "For a question: predict with the scored model, and train no second one",
             "",
             {},
             "--no-refit"},
            {"new_only", on, "For lists: what a vertex has had already is no answer"},
            {"balance_classes", on, "Weigh classes by their rarity"}};
}

inline std::vector<Setting> split_settings() {
    using enum Setting::Type;
    return {{"frozen_at", text, "No example sees a row from this time on"},
            {"train_size", real, "The share of labels to train on",
             "0.7, 0.8 of graphs, or a published benchmark's own"},
            {"validation_size", real, "The share that chooses the epoch",
             "0.15 beside that 0.7, else 0.1"}};
}

inline std::vector<Setting> relation_settings() {
    using enum Setting::Type;
    const RelationSetOptions usual;
    return {{"order", integer, "The most steps in a relation",
             concat(usual.order, ", unless validation decides")},
            {"merge_identical", on, "Keep one of each set of equal relations"},
            {"max_relations", integer, "Refuse a larger relation set", concat(usual.max_relations)},
            {"memory_budget", size, "For the relations, such as 500MB or 16GB",
             concat(usual.memory_budget >> 30U, "GB")}};
}

inline std::vector<Setting> embedding_settings() {
    using enum Setting::Type;
    const JustOptions usual;
    return {
        {"dimension", integer, "The width of the vectors", concat(usual.dimension)},
        {"walks", integer, "Walks from each vertex", concat(usual.walks)},
        {"walk_length", integer, "Vertices in a walk", concat(usual.length)},
        {"window", integer, "The farthest context on each side", concat(usual.window)},
        {"alpha", real, "The first probability of staying in a type", concat(usual.alpha)},
        {"walk_memory", integer, "m: how many recent types a jump avoids", concat(usual.memory)},
        {"negatives", integer, "Negative samples per window", concat(usual.negatives)},
        {"embedding_epochs", integer, "Passes over the walks", concat(usual.epochs)},
        {"walk_paths",
         list,
         "Walk this meta-path instead, as metapath2vec does",
         "",
         {},
         "--walk-path"}};
}

}  // namespace detail

HGNN_INLINE std::vector<Setting> all_settings(const Registry& models) {
    const auto defaults = detail::planned_defaults(models);
    std::vector<Setting> all;
    const auto add = [&](const char* group, std::vector<Setting> settings) {
        for (Setting& setting : settings) {
            setting.group = group;
            if (setting.flag.empty()) {
                setting.flag = "--" + setting.name;
                std::ranges::replace(setting.flag, '_', '-');
            }
            if (setting.usual.empty()) {
                setting.usual = detail::defaults_by_model(defaults, setting.name);
            }
            all.push_back(std::move(setting));
        }
    };
    add("Model", detail::model_settings(models));
    add("Training", detail::training_settings());
    add("Split", detail::split_settings());
    add("Relations", detail::relation_settings());
    add("JUST embedding", detail::embedding_settings());
    return all;
}

HGNN_INLINE std::vector<std::string> model_names(const Registry& models) {
    std::vector<std::string> names;
    for (const auto& kind : models.all<ModelKind>()) {
        if (std::ranges::count(names, kind->name) == 0) {
            names.emplace_back(kind->name);
        }
    }
    names.emplace_back("just");
    return names;
}

}  // namespace hgnn
