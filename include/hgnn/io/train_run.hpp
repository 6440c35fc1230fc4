// From a data set to a saved run in one call: features, relations, training, checkpoints, report.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/relation_set.hpp"
#include "hgnn/io/checkpoint.hpp"
#include "hgnn/io/embedding_cache.hpp"
#include "hgnn/io/run_report.hpp"

namespace hgnn {

/// Which model to train, by the type of its options. Their `classes`, and Logistic's `type`, are
/// set from the labels.
using ModelOptions = std::variant<RegatherOptions, GatOptions, HanOptions, LogisticOptions>;

struct RunOptions {
    ModelOptions model{};
    RelationSetOptions relations{};         ///< for REGATHER; `from` follows from its scope
    std::vector<std::string> meta_paths{};  ///< for HAN; if empty, the data set's
    JustOptions just{};                     ///< for the vertex types without features
    VertexTaskOptions task{};  ///< without a `split` here, the data set's own is used if it has one
    FitOptions fit{};
    std::filesystem::path folder{};        ///< where to save the run; empty saves nothing
    std::filesystem::path cache_folder{};  ///< for JUST embeddings; empty caches nothing
    std::string title = "hgnn run";        ///< of the report
    double checkpoint_seconds = 5;         ///< the most training that a kill can undo
};

namespace detail {

template <Real Scalar>
AnyModel<Scalar> make_model(const RegatherOptions& model, const Dataset<Scalar>& data,
                            const std::vector<Index>& widths, const RunOptions& options) {
    RelationSetOptions relations = options.relations;
    relations.from = model.scope == Scope::all ? "" : data.labels.type();
    return Regather<Scalar>(relation_paths(data.graph, relations), widths, model);
}

template <Real Scalar>
AnyModel<Scalar> make_model(const HanOptions& model, const Dataset<Scalar>& data,
                            const std::vector<Index>& widths, const RunOptions& options) {
    const Schema& schema = data.graph.schema();
    const RelationPaths paths =
        named_paths(schema, options.meta_paths.empty() ? data.meta_paths : options.meta_paths);
    require(paths.size() > 0,
            "HAN needs meta-paths (--meta-path), named like writes/~writes; `hgnn relations` lists "
            "some");
    for (Index n = 0; n < paths.size(); ++n) {
        require(paths.from(n) == schema.vertex_type(data.labels.type()), "the meta-path '",
                paths.name(n), "' does not start at the labelled type, '", data.labels.type(), "'");
    }
    return Han<Scalar>(paths, widths, model);
}

template <Real Scalar>
AnyModel<Scalar> make_model(const GatOptions& model, const Dataset<Scalar>& data,
                            const std::vector<Index>& widths, const RunOptions& /*options*/) {
    return Gat<Scalar>(data.graph.schema(), widths, model);
}

template <Real Scalar>
AnyModel<Scalar> make_model(LogisticOptions model, const Dataset<Scalar>& data,
                            const std::vector<Index>& widths, const RunOptions& /*options*/) {
    model.type = data.labels.type();
    return Logistic<Scalar>(data.graph.schema(), widths, model);
}

inline Json encode_settings(const RunOptions& options, const Split& split, bool embeds) {
    const JustOptions& just = options.just;
    Json settings = {{"train_vertices", split.train.size()},
                     {"validation_vertices", split.validation.size()},
                     {"test_vertices", split.test.size()},
                     {"balance_classes", options.task.balance_classes},
                     {"epochs", options.fit.epochs},
                     {"patience", options.fit.patience},
                     {"learning_rate", options.fit.learning_rate},
                     {"weight_decay", options.fit.weight_decay},
                     {"seed", options.fit.seed}};
    if (!options.task.class_weights.empty()) {
        settings["class_weights"] = options.task.class_weights;
    }
    if (embeds) {
        settings["just"] = {
            {"dimension", just.dimension}, {"walks", just.walks},   {"length", just.length},
            {"window", just.window},       {"alpha", just.alpha},   {"memory", just.memory},
            {"negatives", just.negatives}, {"epochs", just.epochs}, {"seed", just.seed}};
        if (!just.walk_paths.empty()) {
            settings["just"]["walk_paths"] = just.walk_paths;
        }
    }
    return settings;
}

/// Covers everything that the weights depend on.
template <Real Scalar>
std::string fingerprint(const Run<Scalar>& run, const Dataset<Scalar>& data, const Split& split) {
    Digest digest;
    add_json(digest, encode_run(run));
    add_structure(digest, data.graph);
    for (Index type = 0; type < data.features.types(); ++type) {
        digest.add(std::span(data.features[type].data(), data.features[type].size()));
    }
    for (const auto* part : {&split.train, &split.validation}) {
        const Relation<> targets = data.labels.targets(*part);
        digest.add(*part).add(targets.offsets()).add(targets.columns());
    }
    return digest.hex();
}

/// Gives the types without features a JUST embedding, which the run keeps.
template <Real Scalar>
void embed_missing(const HeteroGraph& graph, const RunOptions& options, Features<Scalar>& features,
                   Run<Scalar>& run) {
    const auto vectors = cached_just_embedding<Scalar>(graph, options.just, options.cache_folder);
    for (Index type = 0; type < features.types(); ++type) {
        run.embedding.ids.push_back(graph.ids(type));
        run.embedding.vectors.push_back(vectors[type]);
        run.embedding.used.push_back(features[type].cols() == 0);
        if (run.embedding.used.back()) {
            features.set(type, vectors[type]);
        }
    }
}

}  // namespace detail

/// Trains a model on a data set. With a folder, it saves the run and report.html there, and keeps
/// a checkpoint while it trains: after Cancelled or a kill, the same call goes on from it and ends
/// with the same bits as an unbroken one.
template <Real Scalar>
Run<Scalar> train_run(const Dataset<Scalar>& data, const RunOptions& options = {}) {
    detail::require(!data.labels.labelled().empty(), "the data set has no labels to train on");
    detail::require(data.labels.classes() >= 2, "the labels have only one class, '",
                    data.labels.class_names()[0], "'");
    Features<Scalar> features = data.features;
    VertexTaskOptions task_options = options.task;
    task_options.split = options.task.split ? options.task.split : data.split;
    const VertexTask<Scalar> task(data.graph, features, data.labels, task_options);

    // Everything that can be refused comes before the embedding, which is slow.
    detail::require_valid(options.fit);
    std::vector<Index> widths = features.widths();
    const bool embeds = std::ranges::count(widths, 0) > 0;
    std::ranges::replace(widths, 0, options.just.dimension);
    const auto make = [&](auto model) {
        model.classes = data.labels.classes();
        return detail::make_model(model, data, widths, options);
    };
    Run<Scalar> run(std::visit(make, options.model), data.labels);
    run.encoding = data.encoding;
    run.settings = detail::encode_settings(options, task.split(), embeds);
    std::optional<detail::Checkpoint> checkpoint;
    if (!options.folder.empty()) {
        detail::dump_names(detail::encode_run(run));
        detail::prepare_run_folder(options.folder);
        checkpoint.emplace(options.folder, detail::fingerprint(run, data, task.split()));
    }

    if (embeds) {
        detail::embed_missing(data.graph, options, features, run);
    }
    run.result = std::visit(
        [&](auto& model) {
            if (!checkpoint) {
                return fit(model, task, options.fit);
            }
            TrainingState<Scalar> state;
            return fit(model, task,
                       checkpoint->resume(parameters(model), state, options.fit,
                                          options.checkpoint_seconds),
                       state);
        },
        run.model);
    if (checkpoint) {
        save_run(options.folder, run);
        write_report(options.folder / "report.html", run, task,
                     {.title = options.title, .notes = data.notes});
        checkpoint->remove();
    }
    return run;
}

}  // namespace hgnn
