// The task of labelling vertices on one data set: its split, features, relations and model.
#pragma once

#include <algorithm>
#include <functional>
#include <iomanip>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/inputs/screening.hpp"
#include "hgnn/relations/pruning.hpp"
#include "hgnn/report/report.hpp"
#include "hgnn/report/result_sections.hpp"
#include "hgnn/run/detail/evidence.hpp"
#include "hgnn/run/migration.hpp"
#include "hgnn/tasks/vertices/learn_landmarks.hpp"
#include "hgnn/tasks/vertices/training_rows.hpp"
#include "hgnn/tasks/vertices/vertex_shape.hpp"
#include "hgnn/train/tuner.hpp"

namespace hgnn::detail {

/// Refers to the data and the options.
class VertexTraining {
public:
    using Module = VertexModule<float>;
    using Kind = VertexKind<float>;

    VertexTraining(const Dataset<float>& data, const RunOptions& options)
        : data_(data),
          options_(options),
          labels_(require_vertex_labels(data)),
          features_(options.use_features ? data.features : Features<float>(data.graph)),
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

    [[nodiscard]] VertexLabeling& task() { return task_; }
    [[nodiscard]] const Team* team() const {
        return share_ != nullptr ? share_ : options_.task.team;
    }

    // NOLINTNEXTLINE(performance-unnecessary-value-param): the kind changes them.
    std::shared_ptr<Module> make(const Kind& kind, ModelOptions options) {
        RelationSetOptions relations = options_.relations;
        if (kind.traits.propagates && kind.relation_set != nullptr && kind.drop_labels != nullptr) {
            const Tuned best = tuned(kind, options);
            relations.order = best.order;
            if (!best.labels) {
                kind.drop_labels(options);
            }
        }
        auto model = make_for(kind, options, paths_for(kind, options, relations));
        if (model->reads_labels()) {
            task_.known_labels = examples_.known_labels();
        }
        return model;
    }

    VertexTask<float> prepared_for(const Module& model) {
        complete_features();
        if (model.reach() != 0 || !task_.edge_widths.empty()) {
            task_.rows = std::make_shared<const std::string>(
                share_ != nullptr ? "" : encode_rows(data_, given_widths_, task_.edge_widths));
        }
        if (const std::string note = model.propagation_note(); !note.empty()) {
            report(options_.fit.progress, {"propagating", 0, 1, note});
        }
        VertexTask<float> prepared = examples_.prepared_for(model);
        if (share_ != nullptr) {
            const auto shown = prepared.finish.shown = std::make_shared<Inference<float>>();
            prepared.finish.learn = [shown](const VertexTask<float>& examples,
                                            const Module& trained) {
                *shown =
                    examples.outputs(trained, shown_examples(examples.split()), examples.team());
            };
        } else if (options_.landmarks && model.reach() != 0) {
            prepared.finish = {[this](const VertexTask<float>& examples, const Module& trained) {
                                   report(options_.fit.progress, {"landmarks", 0, 1});
                                   task_.landmarks = learn_landmarks(
                                       examples, trained, nameless_types(), options_.fit.seed);
                               },
                               [this](std::span<const Vertex> vertices, Matrix<float>& outputs) {
                                   task_.landmarks.add_to(data_.graph, vertices, outputs);
                               }};
        }
        return prepared;
    }

    /// What was decided after the last epoch.
    [[nodiscard]] std::vector<std::string> last_decisions() const {
        if (task_.landmarks.paths.empty()) {
            return {};
        }
        return {
            concat("validation added landmarks, a weight for each vertex within two steps; the "
                   "model's own outputs count ",
                   std::fixed, std::setprecision(2), task_.landmarks.own_factor, " times")};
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

    void fingerprint(Digest& digest, int version) const {
        add_numbers(digest, migration::fingerprints_ids(version));
        if (share_ != nullptr) {
            digest.add(share_->digest);
        }
        if (!migration::fingerprints_ids(version)) {
            return;
        }
        for (const auto& entry : task_.edge_widths) {
            const EdgeRows<float>& rows = data_.edge_tables.at(entry.first);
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

    static void add_sections(Report& page, const VertexLabeling& task, const Module& model,
                             const VertexTask<float>& examples) {
        const HeteroGraph& graph = examples.graph();
        const Schema& schema = graph.schema();
        const auto* share = dynamic_cast<const GraphShare*>(examples.team());
        page.data = share != nullptr ? schema_section(schema, share->vertex_counts,
                                                      share->edge_counts, task.target_type)
                                     : schema_section(graph, task.target_type);

        const auto shown = shown_examples(examples.split());
        std::vector<std::string> ids;
        for (const Vertex vertex : shown) {
            ids.emplace_back(graph.ids(schema.vertex_type(task.target_type))[vertex]);
        }
        page.results = result_sections(
            examples.objective(), examples.labels(), shown, ids,
            examples.finish.shown ? *examples.finish.shown : examples.outputs(model, shown),
            {.set = shown_set(examples.split()), .model_threshold = model.threshold()});
    }

private:
    struct Tuned {
        int order = 0;
        bool labels = true;
    };

    [[nodiscard]] VertexTaskOptions task_options() const {
        VertexTaskOptions options = options_.task;
        options.split = options.split ? options.split : data_.split;
        features_.check(data_.graph);
        options.team = team();
        options.without_evidence =
            share_ != nullptr
                ? share_->without_evidence
                : without_evidence(
                      data_.graph, features_, data_.encoding, labels_.type(),
                      features_.width(data_.graph.schema().vertex_type(labels_.type())) == 0);
        return options;
    }

    [[nodiscard]] std::vector<bool> nameless_types() const {
        std::vector<bool> all;
        for (const std::string& type : data_.graph.schema().vertex_types()) {
            all.push_back(data_.cell_formats.contains(type) &&
                          data_.cell_formats.at(type).numbered_rows > 0);
        }
        return all;
    }

    [[nodiscard]] bool embeds() const { return std::ranges::count(given_widths_, 0) > 0; }

    void complete_features() {
        if (!features_complete_) {
            embed();
            append_edge_summaries(data_.graph.schema(), task_.edge_widths, data_.edge_tables,
                                  features_);
            if (!task_.edge_widths.empty()) {
                set_edge_features(data_.graph, data_.edge_tables, features_);
            }
            features_complete_ = true;
        }
    }

    /// Gives the types without features a JUST embedding, which the run keeps.
    void embed() {
        StoredEmbedding& stored = task_.embedding;
        if (!embeds()) {
            return;
        }
        const Features<float> vectors =
            cached_just_embedding(data_.graph, options_.just, options_.cache_folder);
        for (Index type = 0; type < features_.types(); ++type) {
            stored.ids.push_back(data_.graph.ids(type));
            stored.vectors.push_back(vectors[type]);
            stored.used.push_back(given_widths_[type] == 0);
            if (stored.used.back()) {
                features_.set(type, vectors[type]);
            }
        }
    }

    // NOLINTNEXTLINE(performance-unnecessary-value-param): the kind changes them.
    [[nodiscard]] std::shared_ptr<Module> make_for(const Kind& kind, ModelOptions options,
                                                   RelationPaths paths) const {
        const VertexShape shape = vertex_shape(data_, options_, std::move(paths));
        if (kind.fit_budget != nullptr) {
            const Index members =
                share_ == nullptr && team() != nullptr && kind.traits.propagates_rows
                    ? team()->size()
                    : 1;
            kind.fit_budget(options, shape,
                            divide_up(data_.graph.vertex_count(shape.type), members),
                            options_.task.memory_budget);
        }
        if (kind.drop_idle_inputs != nullptr && options_.drop_idle_inputs) {
            const std::vector<Vertex>& train = examples_.split().train;
            share_ != nullptr
                ? kind.drop_idle_inputs(options, shape, share_->graph, share_->own(train))
                : kind.drop_idle_inputs(options, shape, data_.graph, train);
        }
        return kind.make(shape, options);
    }

    /// The loss of each validation vertex, after a training whose cost does not grow with the
    /// labels.
    [[nodiscard]] std::vector<double> scouted_losses(Module& model, const std::string& note) const {
        constexpr std::size_t most_examples = 4000;
        FitOptions brief =
            brief_fit(options_.fit, std::min<Index>(options_.fit.epochs, 60), "tuning", note);
        brief.metric.clear();
        const VertexTask<float> examples =
            examples_.prepared_for(model).sampled(most_examples, brief.seed);
        TrainingState<float> state;
        train_on(model, examples, brief, state);
        const std::span<const Vertex> rows = examples.split().validation;
        return examples.losses(rows, examples.outputs(model, rows, examples.team()).logits);
    }

    /// Each try propagates over the whole graph, so a large one keeps the defaults.
    Tuned tuned(const Kind& kind, const ModelOptions& options) {
        constexpr double margin = 0.02;
        constexpr Index most_edges = 5'000'000;
        constexpr std::size_t fewest_examples = 20;
        constexpr Index most_relations = 64;  // of a higher order
        const TuningOptions& tuning = options_.tuning;
        const Tuned usual{options_.relations.order, true};
        if ((!tuning.order && !tuning.labels) || options_.pruning.keep > 0 ||
            (share_ != nullptr ? std::reduce(share_->edge_counts.begin(), share_->edge_counts.end())
                               : data_.graph.edge_count()) > most_edges ||
            examples_.split().validation.size() < fewest_examples) {
            return usual;
        }
        complete_features();
        Tuner<Tuned> tuner(usual, [&](Tuned choice) {
            RelationSetOptions relations = options_.relations;
            relations.order = choice.order;
            if (choice.order > usual.order) {
                relations.max_relations = std::min(relations.max_relations, most_relations);
            }
            ModelOptions own = options;
            if (!choice.labels) {
                kind.drop_labels(own);
            }
            try {
                return scouted_losses(
                    *make_for(kind, own, paths_for(kind, own, relations)),
                    concat("order ", choice.order, choice.labels ? "" : ", no labels"));
            } catch (const LimitError&) {
                return std::vector<double>();
            }
        });
        for (const int step : {-1, -2, 1}) {
            if (tuning.order && usual.order + step >= 1) {
                tuner.attempt([&](Tuned& choice) { choice.order = usual.order + step; }, margin);
            }
        }
        if (tuning.labels) {
            tuner.attempt([](Tuned& choice) { choice.labels = false; }, margin);
        }
        const Tuned best = tuner.best();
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

    RelationPaths paths_for(const Kind& kind, const ModelOptions& options,
                            RelationSetOptions usual) {
        require((kind.relation_set != nullptr && kind.traits.weighs_relations) ||
                    options_.pruning.keep == 0,
                "the relations of ", kind.name,
                " are not a set that can be pruned (`keep_relations`)");
        if (kind.relation_set == nullptr) {
            return kind.traits.reads_meta_paths ? meta_paths(kind.name)
                                                : RelationPaths(data_.graph.schema(), {});
        }
        usual.from = labels_.type();
        const RelationSetOptions set = kind.relation_set(options, std::move(usual));
        const auto weigh = [&](const RelationPaths& paths) {
            return scouted_weights(kind, options, paths);
        };
        return options_.pruning.keep > 0 ? pruned(set, weigh) : relation_paths(data_.graph, set);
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
    std::vector<double> scouted_weights(const Kind& kind, const ModelOptions& options,
                                        const RelationPaths& paths) {
        complete_features();
        const auto scout = make_for(kind, options, paths);
        TrainingState<float> state;
        train_on(*scout, examples_.prepared_for(*scout),
                 brief_fit(options_.fit, options_.pruning.epochs, "pruning",
                           concat(paths.size(), " relations")),
                 state);
        return scout->relation_weights();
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
            if (const auto* few = data_.features.nonzeros(type);
                few != nullptr && skip_zeros && size > 0) {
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

    const Dataset<float>& data_;
    const RunOptions& options_;
    const GraphShare* share_ = graph_share(data_);
    const Labels& labels_;
    Features<float> features_;
    std::vector<Index> given_widths_;
    VertexTask<float> examples_;
    VertexLabeling task_;
    bool features_complete_ = false;
    std::vector<std::string> decisions_;
};

}  // namespace hgnn::detail
