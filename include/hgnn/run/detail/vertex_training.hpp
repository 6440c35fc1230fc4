// The task of labelling vertices on one data set: its split, features, relations and model.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/graph/pruning.hpp"
#include "hgnn/report/report.hpp"
#include "hgnn/run/detail/class_report.hpp"
#include "hgnn/run/detail/vertex_shape.hpp"

namespace hgnn::detail {

/// Refers to the data and the options.
template <Real Scalar>
class VertexTraining {
public:
    VertexTraining(const Dataset<Scalar>& data, const RunOptions& options)
        : data_(data),
          options_(options),
          features_(options.use_features ? data.features : Features<Scalar>(data.graph)),
          given_widths_(features_.widths()),
          examples_(data.graph, features_, require_labels(data.labels), task_options()),
          task_{data.labels.type(), data.labels.class_names(), data.labels.multi_label()} {
        if (options.use_features) {
            task_.encoding = data.encoding;
            task_.cell_formats = data.cell_formats;
        }
    }
    VertexTraining(const VertexTraining&) = delete;
    VertexTraining& operator=(const VertexTraining&) = delete;
    ~VertexTraining() = default;

    [[nodiscard]] VertexLabeling<Scalar>& task() { return task_; }
    [[nodiscard]] const Team* team() const { return options_.task.team; }

    template <SavedVertexModel M>
    M make(const typename M::Options& options) {
        M model = make_for<M>(options, paths_for<M>(options));
        if (reads_labels(model)) {
            task_.known_labels = examples_.known_labels();
        }
        return model;
    }

    template <SavedVertexModel M>
    VertexTask<Scalar> prepared_for(const M& model) {
        embed();
        if constexpr (hooks::DescribesPropagation<M>) {
            report(options_.fit.progress, {"propagating", 0, 1, model.propagation_note()});
        }
        return examples_.prepared_for(model);
    }

    [[nodiscard]] Json settings() const {
        const Split& split = examples_.split();
        const JustOptions& just = options_.just;
        Json settings = {{"train_vertices", split.train.size()},
                         {"validation_vertices", split.validation.size()},
                         {"test_vertices", split.test.size()},
                         {"balance_classes", options_.task.balance_classes}};
        if (!options_.task.class_weights.empty()) {
            settings["class_weights"] = options_.task.class_weights;
        }
        if (options_.task.batch_size > 0) {
            settings["batch_size"] = options_.task.batch_size;
        }
        if (options_.pruning.keep > 0) {
            settings["pruning"] = {{"keep", options_.pruning.keep},
                                   {"epochs", options_.pruning.epochs}};
        }
        if (embeds()) {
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

    void fingerprint(Digest& digest) const {
        add_numbers(digest);
        for (Index type = 0; type < features_.types(); ++type) {
            const IdTable& ids = data_.graph.ids(type);
            for (Index vertex = 0; vertex < ids.size(); ++vertex) {
                digest.add(ids[vertex]);
            }
        }
    }

    /// It covered no ids, and the keys that run.json had then.
    [[nodiscard]] std::string version_1_fingerprint(Json document) const {
        document.erase("task");
        for (Json& type : document["schema"]["vertex_types"]) {
            type.erase("cells");
            type["embedded"] = false;
            for (Json& column : type["columns"]) {
                column.erase("least");
                column.erase("most");
            }
        }
        Digest digest;
        add_json(digest, document);
        add_numbers(digest);
        return digest.hex();
    }

    template <SavedVertexModel M>
    static void add_sections(Report& page, const VertexLabeling<Scalar>& task, const M& model,
                             const VertexTask<Scalar>& examples) {
        const auto shown = shown_examples(examples.split());
        add_sections(page, task, examples,
                     infer(model, examples.graph(), examples.features(), examples.request(shown)),
                     threshold_of(model));
    }

private:
    static void add_sections(Report& page, const VertexLabeling<Scalar>& task,
                             const VertexTask<Scalar>& examples, const Inference<Scalar>& output,
                             double threshold) {
        const HeteroGraph& graph = examples.graph();
        const Schema& schema = graph.schema();
        std::vector<Index> vertex_counts(schema.vertex_type_count());
        std::ranges::generate(
            vertex_counts, [&, type = Index{0}]() mutable { return graph.vertex_count(type++); });
        std::vector<Index> edge_counts(schema.edge_type_count());
        std::ranges::transform(schema.edge_types(), edge_counts.begin(),
                               [&](const EdgeType& type) { return graph.edge_count(type.name); });
        page.data = schema_section(schema, vertex_counts, edge_counts, task.target_type);

        const auto shown = shown_examples(examples.split());
        ClassResults results{.class_names = task.class_names,
                             .multi_label = task.multi_label,
                             .truth = examples.labels().targets(shown)};
        for (const Vertex vertex : shown) {
            results.ids.emplace_back(graph.ids(schema.vertex_type(task.target_type))[vertex]);
        }
        page.results = answer_sections(std::move(results), examples.split(), output, threshold);
    }

    [[nodiscard]] VertexTaskOptions task_options() const {
        VertexTaskOptions options = options_.task;
        options.split = options.split ? options.split : data_.split;
        return options;
    }

    [[nodiscard]] bool embeds() const { return std::ranges::count(given_widths_, 0) > 0; }

    /// Gives the types without features a JUST embedding, once, which the run keeps.
    void embed() {
        StoredEmbedding<Scalar>& stored = task_.embedding;
        if (!embeds() || !stored.used.empty()) {
            return;
        }
        const auto vectors =
            cached_just_embedding<Scalar>(data_.graph, options_.just, options_.cache_folder);
        for (Index type = 0; type < features_.types(); ++type) {
            stored.ids.push_back(data_.graph.ids(type));
            stored.vectors.push_back(vectors[type]);
            stored.used.push_back(given_widths_[type] == 0);
            if (stored.used.back()) {
                features_.set(type, vectors[type]);
            }
        }
    }

    template <SavedVertexModel M>
    [[nodiscard]] M make_for(const typename M::Options& options, RelationPaths paths) const {
        const VertexShape shape = vertex_shape(data_, options_, std::move(paths));
        if constexpr (hooks::FitsBudget<M>) {
            return M(shape, M::within_budget(options, shape, data_.graph.vertex_count(shape.type),
                                             options_.task.memory_budget));
        } else {
            return M(shape, options);
        }
    }

    template <SavedVertexModel M>
    RelationPaths paths_for([[maybe_unused]] const typename M::Options& options) {
        constexpr bool prunes = hooks::ReadsRelationSet<M> && hooks::WeighsRelations<M>;
        require(prunes || options_.pruning.keep == 0, "the relations of ", M::name,
                " are not a set that can be pruned (`keep_relations`)");
        if constexpr (hooks::ReadsRelationSet<M>) {
            const RelationSetOptions set =
                relation_set_for<M>(options, data_.labels, options_.relations);
            if constexpr (prunes) {
                if (options_.pruning.keep > 0) {
                    return pruned_paths(data_.graph, set, options_.pruning.keep,
                                        [&](const RelationPaths& paths) {
                                            return scouted_weights<M>(options, paths);
                                        });
                }
            }
            return relation_paths(data_.graph, set);
        } else if constexpr (hooks::ReadsMetaPaths<M>) {
            return meta_paths(M::name);
        } else {
            return {data_.graph.schema(), {}};
        }
    }

    /// The weights that a short training gives these relations.
    template <SavedVertexModel M>
    std::vector<double> scouted_weights(const typename M::Options& options,
                                        const RelationPaths& paths) {
        embed();
        FitOptions brief = options_.fit;
        brief.epochs = options_.pruning.epochs;
        brief.progress = [&](const Progress& progress) {
            report(options_.fit.progress,
                   {"pruning", progress.done, progress.total, concat(paths.size(), " relations")});
            return true;
        };
        M scout = make_for<M>(options, paths);
        TrainingState<Scalar> state;
        train_on(scout, examples_.prepared_for(scout), brief, state);
        return scout.relation_weights();
    }

    [[nodiscard]] RelationPaths meta_paths(std::string_view model) const {
        const Schema& schema = data_.graph.schema();
        RelationPaths paths = named_paths(
            schema, options_.meta_paths.empty() ? data_.meta_paths : options_.meta_paths);
        require(paths.size() > 0, model,
                " needs meta-paths (`meta_paths`), named like writes/~writes; 'hgnn relations' "
                "lists some");
        for (Index n = 0; n < paths.size(); ++n) {
            require(paths.from(n) == schema.vertex_type(task_.target_type), "the meta-path '",
                    paths.name(n), "' does not start at the labelled type, '", task_.target_type,
                    "'");
        }
        return paths;
    }

    /// The structure, the given features, and the labels that training reads.
    void add_numbers(Digest& digest) const {
        add_structure(digest, data_.graph);
        for (Index type = 0; type < features_.types(); ++type) {
            digest.add(
                std::span(features_[type].data(), features_[type].rows() * given_widths_[type]));
        }
        for (const auto* part : {&examples_.split().train, &examples_.split().validation}) {
            const Relation<> targets = data_.labels.targets(*part);
            digest.add(*part).add(targets.offsets()).add(targets.columns());
        }
    }

    const Dataset<Scalar>& data_;
    const RunOptions& options_;
    Features<Scalar> features_;
    std::vector<Index> given_widths_;
    VertexTask<Scalar> examples_;
    VertexLabeling<Scalar> task_;
};

}  // namespace hgnn::detail
