// The task of labelling vertices on one data set: its split, features, relations and model.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/graph/evidence.hpp"
#include "hgnn/graph/pruning.hpp"
#include "hgnn/graph/screening.hpp"
#include "hgnn/report/report.hpp"
#include "hgnn/report/result_sections.hpp"
#include "hgnn/run/detail/tuning.hpp"
#include "hgnn/run/detail/vertex_shape.hpp"

namespace hgnn::detail {

/// Refers to the data and the options.
template <Real Scalar>
class VertexTraining {
public:
    VertexTraining(const Dataset<Scalar>& data, const RunOptions& options)
        : data_(data),
          options_(options),
          labels_(require_vertex_labels(data)),
          features_(options.use_features ? data.features : Features<Scalar>(data.graph)),
          given_widths_(features_.widths()),
          examples_(data.graph, features_, labels_, task_options()),
          task_{data.labels.type(), data.labels.class_names(), data.labels.multi_label()} {
        if (options.use_features) {
            task_.encoding = data.encoding;
            task_.cell_formats = data.cell_formats;
            task_.edge_widths = edge_widths(data.edge_tables);
        }
        task_.objective = examples_.objective();
        const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(labels_.type()));
        for (const auto* part : {&examples_.split().train, &examples_.split().validation}) {
            for (const Vertex vertex : *part) {
                task_.seen.add(ids[vertex]);
            }
        }
    }
    VertexTraining(const VertexTraining&) = delete;
    VertexTraining& operator=(const VertexTraining&) = delete;
    ~VertexTraining() = default;

    [[nodiscard]] VertexLabeling<Scalar>& task() { return task_; }
    [[nodiscard]] const Team* team() const { return options_.task.team; }

    template <SavedVertexModel M>
    M make(const typename M::Options& given) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): some hooks change it.
        typename M::Options options = given;
        RelationSetOptions relations = options_.relations;
        if constexpr (PropagatingModel<M> && hooks::ReadsRelationSet<M> &&
                      hooks::LabelsOptional<M>) {
            const Tuned best = tuned<M>(options);
            relations.order = best.order;
            options = best.labels ? options : M::without_labels(options);
        }
        M model = make_for<M>(options, paths_for<M>(options, relations));
        if (reads_labels(model)) {
            task_.known_labels = examples_.known_labels();
        }
        return model;
    }

    template <SavedVertexModel M>
    VertexTask<Scalar> prepared_for(const M& model) {
        complete_features();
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
        if (options_.task.threshold) {
            settings["threshold"] = *options_.task.threshold;
        }
        if (!decisions_.empty()) {
            settings["decisions"] = decisions_;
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
            if (just.learning_rate != JustOptions().learning_rate) {
                settings["just"]["learning_rate"] = just.learning_rate;
            }
            if (!just.walk_paths.empty()) {
                settings["just"]["walk_paths"] = just.walk_paths;
            }
        }
        return settings;
    }

    void fingerprint(Digest& digest) const {
        add_numbers(digest, /*skip_zeros=*/true);
        for (const auto& entry : task_.edge_widths) {
            const EdgeRows<Scalar>& rows = data_.edge_tables.at(entry.first);
            digest.add(rows.from).add(rows.to).add(
                std::span(rows.features.data(), rows.features.size()));
        }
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
        document.erase("objective");
        document["settings"].erase("threshold");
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
        add_numbers(digest, /*skip_zeros=*/false);
        return digest.hex();
    }

    template <SavedVertexModel M>
    static void add_sections(Report& page, const VertexLabeling<Scalar>& task, const M& model,
                             const VertexTask<Scalar>& examples) {
        const auto shown = shown_examples(examples.split());
        add_sections(page, task, examples, examples.outputs(model, shown), threshold_of(model));
    }

private:
    static void add_sections(Report& page, const VertexLabeling<Scalar>& task,
                             const VertexTask<Scalar>& examples, const Inference<Scalar>& output,
                             double threshold) {
        const HeteroGraph& graph = examples.graph();
        const Schema& schema = graph.schema();
        page.data = schema_section(graph, task.target_type);

        const auto shown = shown_examples(examples.split());
        std::vector<std::string> ids;
        for (const Vertex vertex : shown) {
            ids.emplace_back(graph.ids(schema.vertex_type(task.target_type))[vertex]);
        }
        page.results =
            result_sections(examples.objective(), examples.labels(), shown, ids, output,
                            {.set = shown_set(examples.split()), .model_threshold = threshold});
    }

    [[nodiscard]] VertexTaskOptions task_options() const {
        VertexTaskOptions options = options_.task;
        options.split = options.split ? options.split : data_.split;
        features_.check(data_.graph);
        options.without_evidence = without_evidence(
            data_.graph, features_, data_.encoding, labels_.type(),
            features_.width(data_.graph.schema().vertex_type(labels_.type())) == 0);
        return options;
    }

    [[nodiscard]] bool embeds() const { return std::ranges::count(given_widths_, 0) > 0; }

    void complete_features() {
        if (!features_complete_) {
            embed();
            append_edge_summaries(data_.graph.schema(), task_.edge_widths, data_.edge_tables,
                                  features_);
            features_complete_ = true;
        }
    }

    /// Gives the types without features a JUST embedding, which the run keeps.
    void embed() {
        StoredEmbedding<Scalar>& stored = task_.embedding;
        if (!embeds()) {
            return;
        }
        const Features<Scalar> vectors =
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
    [[nodiscard]] M make_for(const typename M::Options& given, RelationPaths paths) const {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): some hooks change it.
        typename M::Options options = given;
        const VertexShape shape = vertex_shape(data_, options_, std::move(paths));
        if constexpr (hooks::FitsBudget<M>) {
            const Index members =
                team() != nullptr && hooks::PropagatesRows<M> ? team()->size() : 1;
            options = M::within_budget(options, shape,
                                       divide_up(data_.graph.vertex_count(shape.type), members),
                                       options_.task.memory_budget);
        }
        if constexpr (hooks::DropsInputs<M>) {
            if (options_.drop_idle_inputs) {
                options =
                    M::without_idle_inputs(options, shape, data_.graph, examples_.split().train);
            }
        }
        return M(shape, options);
    }

    /// Each try propagates over the whole graph, so a large one keeps the defaults.
    template <SavedVertexModel M>
    Tuned tuned(const typename M::Options& options) {
        constexpr Index most_edges = 5'000'000;
        constexpr std::size_t fewest_examples = 20;
        constexpr Index most_relations = 64;  // of a higher order
        const TuningOptions& tuning = options_.tuning;
        const Tuned usual{options_.relations.order, true};
        if ((!tuning.order && !tuning.labels) || options_.pruning.keep > 0 ||
            data_.graph.edge_count() > most_edges ||
            examples_.split().validation.size() < fewest_examples) {
            return usual;
        }
        complete_features();
        const Tuned best = tune(usual, tuning, [&](Tuned choice) {
            RelationSetOptions relations = options_.relations;
            relations.order = choice.order;
            if (choice.order > usual.order) {
                relations.max_relations = std::min(relations.max_relations, most_relations);
            }
            FitOptions brief = options_.fit;
            brief.progress = [&](const Progress& progress) {
                report(options_.fit.progress,
                       {"tuning", progress.done, progress.total,
                        concat("order ", choice.order, choice.labels ? "" : ", no labels")});
                return true;
            };
            try {
                const auto own = choice.labels ? options : M::without_labels(options);
                M scout = make_for<M>(own, paths_for<M>(own, relations));
                return scouted_losses(scout, examples_, brief);
            } catch (const LimitError&) {
                return std::vector<double>();
            }
        });
        if (tuning.order) {
            decisions_.push_back(concat("validation ", best.order == usual.order ? "kept" : "chose",
                                        " `order` ", best.order));
        }
        if (tuning.labels) {
            decisions_.emplace_back(best.labels
                                        ? "validation kept label propagation"
                                        : "validation turned label propagation off (`labels`)");
        }
        return best;
    }

    template <SavedVertexModel M>
    RelationPaths paths_for([[maybe_unused]] const typename M::Options& options,
                            [[maybe_unused]] const RelationSetOptions& relations) {
        constexpr bool prunes = hooks::ReadsRelationSet<M> && hooks::WeighsRelations<M>;
        require(prunes || options_.pruning.keep == 0, "the relations of ", M::name,
                " are not a set that can be pruned (`keep_relations`)");
        if constexpr (hooks::ReadsRelationSet<M>) {
            const RelationSetOptions set = relation_set_for<M>(options, data_.labels, relations);
            if constexpr (prunes) {
                if (options_.pruning.keep > 0) {
                    return pruned(set, [&](const RelationPaths& paths) {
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

    /// A set that is too large even for short trainings is first screened by its evidence.
    RelationPaths pruned(const RelationSetOptions& set,
                         const std::function<std::vector<double>(const RelationPaths&)>& weigh) {
        constexpr Index most_to_train_on = 256;
        const Index keep = options_.pruning.keep;
        if (set.from.empty() || !has_more_paths(data_.graph, set, most_to_train_on)) {
            return pruned_paths(data_.graph, set, keep, weigh);
        }
        complete_features();
        const Index type = data_.graph.schema().vertex_type(set.from);
        const std::uint64_t seed = options_.fit.seed;
        const PathEvidence evidence(data_.graph, features_, type, examples_.known_labels(), seed);
        const RelationPaths paths =
            Screening(data_.graph, evidence, type, seed)
                .paths(set, 2 * std::min<Index>(keep, 1000), options_.fit.progress);
        return paths.size() > keep ? heaviest_paths(paths, weigh(paths), keep) : paths;
    }

    /// The weights that a short training gives these relations.
    template <SavedVertexModel M>
    std::vector<double> scouted_weights(const typename M::Options& options,
                                        const RelationPaths& paths) {
        complete_features();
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
    void add_numbers(Digest& digest, bool skip_zeros) const {
        add_structure(digest, data_.graph);
        for (Index type = 0; type < features_.types(); ++type) {
            const Index size = data_.graph.vertex_count(type) * given_widths_[type];
            if (const auto* few = data_.features.nonzeros(type); few && skip_zeros && size > 0) {
                digest.add(few->offsets()).add(few->columns());
                for (Index at = 0; at < few->entries(); ++at) {
                    digest.add(few->value(at));
                }
            } else {
                digest.add(std::span(data_.features[type].data(), size));
            }
        }
        for (const auto* part : {&examples_.split().train, &examples_.split().validation}) {
            const Relation<> targets = data_.labels.targets(*part);
            digest.add(*part).add(targets.offsets()).add(targets.columns());
            if (labels_.numeric()) {
                digest.add(labels_.values(*part));
            }
        }
    }

    const Dataset<Scalar>& data_;
    const RunOptions& options_;
    const Labels& labels_;
    Features<Scalar> features_;
    std::vector<Index> given_widths_;
    VertexTask<Scalar> examples_;
    VertexLabeling<Scalar> task_;
    bool features_complete_ = false;
    std::vector<std::string> decisions_;
};

}  // namespace hgnn::detail
