// From a data set to a saved run in one call: features, relations, training, checkpoints, report.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/pruning.hpp"
#include "hgnn/io/checkpoint.hpp"
#include "hgnn/io/embedding_cache.hpp"
#include "hgnn/io/make_model.hpp"
#include "hgnn/io/run_report.hpp"

namespace hgnn {

namespace detail {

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
    if (options.task.batch_size > 0) {
        settings["batch_size"] = options.task.batch_size;
    }
    if (options.pruning.keep > 0) {
        settings["pruning"] = {{"keep", options.pruning.keep}, {"epochs", options.pruning.epochs}};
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

/// Gives the types without features a JUST embedding, and returns it for the run to keep.
template <Real Scalar>
StoredEmbedding<Scalar> embed_missing(const HeteroGraph& graph, const RunOptions& options,
                                      Features<Scalar>& features) {
    const auto vectors = cached_just_embedding<Scalar>(graph, options.just, options.cache_folder);
    StoredEmbedding<Scalar> stored;
    for (Index type = 0; type < features.types(); ++type) {
        stored.ids.push_back(graph.ids(type));
        stored.vectors.push_back(vectors[type]);
        stored.used.push_back(features[type].cols() == 0);
        if (stored.used.back()) {
            features.set(type, vectors[type]);
        }
    }
    return stored;
}

/// The model's relation set, pruned if the options say so. embed() completes the task's features.
template <TakesRelationSet Options, Real Scalar>
RelationPaths choose_paths(const Options& model, const Dataset<Scalar>& data,
                           const VertexTask<Scalar>& task, const RunOptions& options,
                           const std::invocable auto& embed) {
    const RelationSetOptions relations = relation_options(model, data.labels, options.relations);
    if (options.pruning.keep == 0) {
        return relation_paths(data.graph, relations);
    }
    return pruned_paths(
        data.graph, relations, options.pruning.keep, [&](const RelationPaths& paths) {
            embed();
            FitOptions brief = options.fit;
            brief.epochs = options.pruning.epochs;
            brief.progress = [&](const Progress& progress) {
                report(options.fit.progress, {"pruning", progress.done, progress.total,
                                              concat(paths.size(), " relations")});
                return true;
            };
            auto scout = make_model(model, paths, data, options);
            TrainingState<Scalar> state;
            train_on(scout, task.prepared_for(scout), brief, state);
            return scout.relation_weights();
        });
}

inline bool leads(const Team* team) { return team == nullptr || team->rank() == 0; }

/// Every member of a team reads the checkpoint, and only the first writes it.
template <Real Scalar>
FitOptions resume(Checkpoint& checkpoint, const std::vector<Parameter<Scalar>*>& weights,
                  TrainingState<Scalar>& state, const RunOptions& options) {
    const Team* team = options.task.team;
    FitOptions fit = options.fit;
    if (leads(team)) {
        fit = checkpoint.resume(weights, state, fit, options.checkpoint_seconds);
    } else {
        checkpoint.restore(weights, state);
    }
    if (team != nullptr) {
        const auto own = static_cast<double>(state.history.size());
        double all = own;
        team->sum(std::span(&all, 1));
        require<FileError>(all == own * team->size(),
                           "the processes do not see the same checkpoint; they must share ",
                           options.folder.string());
    }
    return fit;
}

}  // namespace detail

/// Trains a model on a data set. With a folder, it saves the run and report.html there, and keeps
/// a checkpoint while it trains: after Cancelled or a kill, the same call goes on from it and ends
/// with the same bits as an unbroken one.
template <Real Scalar>
Run<Scalar> train_run(const Dataset<Scalar>& data, const RunOptions& options = {}) {
    detail::require_labels(data.labels);
    Features<Scalar> features = data.features;
    VertexTaskOptions task_options = options.task;
    task_options.split = options.task.split ? options.task.split : data.split;
    const VertexTask<Scalar> task(data.graph, features, data.labels, task_options);

    // The embedding is slow, so it waits until what can be refused has been, or pruning needs it.
    detail::require_valid(options.fit);
    const bool embeds = std::ranges::count(features.widths(), 0) > 0;
    StoredEmbedding<Scalar> embedding;
    const auto embed = [&] {
        if (embeds && embedding.used.empty()) {
            embedding = detail::embed_missing(data.graph, options, features);
        }
    };
    const auto make = [&]<class Options>(Options model) -> AnyModel<Scalar> {
        model.classes = data.labels.classes();
        if constexpr (detail::TakesRelationSet<Options>) {
            return detail::make_model(
                model, detail::choose_paths(model, data, task, options, embed), data, options);
        } else {
            detail::require(options.pruning.keep == 0,
                            "only the relations of REGATHER and the path model can be pruned");
            return detail::make_model(model, data, options);
        }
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

    embed();
    run.embedding = std::move(embedding);
    if (const auto* model = std::get_if<PathModel<Scalar>>(&run.model)) {
        run.known_labels = model->options().labels ? task.known_labels() : KnownLabels();
        const Index width = model->options().max_width;
        detail::report(
            options.fit.progress,
            {"propagating", 0, 1,
             detail::concat(model->paths().size(), " relations",
                            width > 0 ? detail::concat(", at most ", width, " wide") : "")});
    }
    const VertexTask<Scalar> prepared =
        std::visit([&](const auto& model) { return task.prepared_for(model); }, run.model);
    run.result = std::visit(
        [&](auto& model) {
            TrainingState<Scalar> state;
            return fit(model, prepared,
                       checkpoint ? detail::resume(*checkpoint, parameters(model), state, options)
                                  : options.fit,
                       state);
        },
        run.model);
    if (checkpoint && detail::leads(options.task.team)) {
        save_run(options.folder, run);
        write_report(options.folder / "report.html", run, prepared,
                     {.title = options.title, .notes = data.notes});
        checkpoint->remove();
    }
    return run;
}

}  // namespace hgnn
