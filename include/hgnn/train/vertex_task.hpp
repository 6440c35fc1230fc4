// Classes or numbers of vertices: the examples that `fit` trains on.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_share.hpp"
#include "hgnn/train/fit.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/mini_batches.hpp"
#include "hgnn/train/objective.hpp"
#include "hgnn/train/split.hpp"

namespace hgnn {

struct VertexTaskOptions {
    double train = 0.2;            ///< the share of the labelled vertices to train on
    double validation = 0.1;       ///< the share that chooses the epoch; the rest is the test set
    std::uint64_t seed = 0;        ///< of the split
    std::optional<Split> split{};  ///< your own split, in place of the three above
    std::vector<double> class_weights{};  ///< one per class; see the losses
    bool balance_classes = false;  ///< weigh classes by their rarity among the training vertices
    std::size_t memory_budget = default_memory_budget;  ///< for the relations of one batch
    /// The most vertices in a step. 0 is the model's own: 256 for the path model, else all.
    Index batch_size = 0;
    const Team* team =
        nullptr;  ///< processes that divide REGATHER's or HAN's relations, or else the examples
    std::optional<double> threshold{};  ///< see Objective
    /// Ascending: the vertices of which nothing is known. They are scored with the trivial output.
    std::vector<Vertex> without_evidence{};
};

/// Refers to its graph, features and labels, which must outlive it.
template <Real Scalar>
class VertexTask {
public:
    using Module = VertexModule<Scalar>;

    VertexTask(const HeteroGraph& graph, const Features<Scalar>& features, const Labels& labels,
               const VertexTaskOptions& options = {})
        : graph_(&graph),
          given_(&features),
          labels_(&labels),
          split_(options.split
                     ? *options.split
                     : stratified_split(labels, {options.train, options.validation, options.seed})),
          class_weights_(options.class_weights),
          memory_budget_(options.memory_budget),
          batch_size_(options.batch_size),
          team_(options.team),
          without_evidence_(options.without_evidence) {
        detail::require(batch_size_ >= 0, "the batch size must not be negative, got ", batch_size_);
        features.check(graph);
        labels.check(graph);
        check_split();
        *objective_ = Objective::fit(labels, split_.train, options.threshold);
        detail::require(
            !labels.numeric() || (!options.balance_classes && class_weights_.empty()),
            "the labels are numbers, so there are no classes to weigh (`balance_classes`)");
        if (options.balance_classes) {
            detail::require(class_weights_.empty(),
                            "give class_weights or balance_classes, not both");
            class_weights_ =
                balanced_class_weights(labels.targets(split_.train), labels.multi_label());
        }
    }
    VertexTask(const HeteroGraph&&, const Features<Scalar>&, const Labels&,
               const VertexTaskOptions& = {}) = delete;
    VertexTask(const HeteroGraph&, const Features<Scalar>&&, const Labels&,
               const VertexTaskOptions& = {}) = delete;
    VertexTask(const HeteroGraph&, const Features<Scalar>&, const Labels&&,
               const VertexTaskOptions& = {}) = delete;

    [[nodiscard]] const HeteroGraph& graph() const { return *graph_; }
    [[nodiscard]] const Features<Scalar>& features() const {
        return propagated_ ? *propagated_ : *given_;
    }
    [[nodiscard]] const Labels& labels() const { return *labels_; }
    [[nodiscard]] const Split& split() const { return split_; }
    [[nodiscard]] const std::vector<double>& class_weights() const { return class_weights_; }
    [[nodiscard]] const Objective& objective() const { return *objective_; }
    [[nodiscard]] Index batch_size() const { return batch_size_; }
    [[nodiscard]] const Team* team() const { return team_; }

    /// The labels of the training vertices.
    [[nodiscard]] KnownLabels known_labels() const {
        KnownLabels known(*graph_, *labels_, split_.train, given_->categories(labels_->type()));
        known.set_numbers(objective_->targets(*labels_, split_.train).outputs);
        return known;
    }

    /// The same task with at most so many training and validation vertices, and no test set. Call
    /// it after prepared_for, so that all the training labels have been propagated.
    [[nodiscard]] VertexTask sampled(std::size_t most, std::uint64_t seed) const {
        VertexTask task = *this;
        task.split_.test.clear();
        for (auto* part : {&task.split_.train, &task.split_.validation}) {
            Random(seed).shuffle(*part);
            part->resize(std::min(most, part->size()));
        }
        return task;
    }

    /// The same task with the features that `model` reads. Calls that take it need not propagate.
    [[nodiscard]] VertexTask prepared_for(const ModelRef<Module>& model) const {
        VertexTask task = *this;
        task.propagation_key_ = model->propagation_key();
        if (!task.propagation_key_ || task.propagation_key_ != propagation_key_) {
            task.propagated_.reset();
            task.own_rows_.reset();
            if (model->traits.propagates_rows && team_ != nullptr) {
                task.own_rows_ = propagate_own_rows(*model);
            } else if (model->traits.propagates) {
                task.propagated_ = std::make_shared<const Features<Scalar>>(
                    model->propagate(*graph_, *given_, known_labels(), memory_budget_));
            }
        }
        return task;
    }

    [[nodiscard]] BatchRequest request(std::span<const Vertex> vertices,
                                       Purpose purpose = Purpose::inference) const {
        return {labels_->type(), vertices, purpose, memory_budget_};
    }

    /// Calibrates the model, for which the task must be prepared, and starts its batches.
    [[nodiscard]] auto batches(Module& model, std::uint64_t seed) const {
        detail::require(model.classes() == labels_->outputs(), "shape mismatch: the model has ",
                        model.classes(), " classes and the labels have ", labels_->outputs());
        // What a model keeps of a step must be of the whole batch, and only the path model sees to
        // that.
        const ModelTraits& traits = model.traits;
        detail::require(
            team_ == nullptr || traits.trains_in_teams || !traits.keeps_statistics ||
                traits.shares_statistics,
            "a model that keeps statistics of its batches cannot divide them among processes");
        if (traits.calibrates) {
            const Team* dividing = traits.shares_statistics ? team_ : nullptr;
            model.calibrate(batch_for(model, request(split_.train), {dividing, split_.train}));
        }
        const MiniBatchOptions options{batch_size_ > 0 ? batch_size_ : traits.batch_size,
                                       derive_seed(seed, -1)};
        return MiniBatches(
            split_, options,
            [this, &model](std::span<const Vertex> vertices, Purpose purpose, std::uint64_t draw) {
                LabelTargets targets = objective_->targets(*labels_, vertices);
                BatchRequest asked = request(vertices, purpose);
                asked.seed = draw;
                asked.compact = true;
                if (model.traits.trains_in_teams) {
                    asked.team = team_;
                } else {
                    targets.division = {team_, vertices};
                }
                auto batch = batch_for(model, asked, targets.division);
                return std::pair(std::move(batch), std::move(targets));
            });
    }

    /// A run's last word on its model's outputs. `fit` calls learn after training, and from then on
    /// all outputs go through adjust.
    struct Finish {
        std::function<void(const VertexTask&, const Module&)> learn{};
        std::function<void(std::span<const Vertex>, Matrix<Scalar>&)> adjust{};
        /// If `learn` fills it in: the outputs that a report shows, which one member could not
        /// compute.
        std::shared_ptr<Inference<Scalar>> shown{};
    } finish;

    /// `fit` calls it after training. It changes objective(), also that of the task that this was
    /// prepared from.
    void learn_spread(const Module& model) const {
        if (finish.learn) {
            finish.learn(*this, model);
        }
        objective_->learn_spread(labels(), split(), [&](std::span<const Vertex> rows) {
            return outputs(model, rows, team_).logits;
        });
    }

    [[nodiscard]] auto loss() const { return objective_->loss<Scalar>(class_weights_); }

    /// The model's output for some vertices, or the trivial one where there is no evidence.
    [[nodiscard]] Inference<Scalar> outputs(const ModelRef<Module>& model,
                                            std::span<const Vertex> vertices,
                                            const Team* team = nullptr) const {
        const detail::Division division(model->traits.trains_in_teams ? nullptr : team, vertices);
        const std::vector<Vertex> own = division.own(vertices);
        BatchRequest asked = request(own);
        asked.team = model->traits.trains_in_teams ? team : nullptr;
        Inference<Scalar> output = prepared_for(model).infer_own(*model, asked, !division.alone());
        if (!division.alone()) {
            output = {division.joined<Scalar>(output.logits)};
        }
        if (finish.adjust) {
            finish.adjust(vertices, output.logits);
        }
        objective_->answer_trivially(vertices, without_evidence_, output.logits);
        return output;
    }

    /// The loss of each of these vertices, for these outputs.
    [[nodiscard]] std::vector<double> losses(std::span<const Vertex> vertices,
                                             const Matrix<Scalar>& given) const {
        const auto of_rows = loss();
        Matrix<Scalar> gradient(1, given.cols());
        std::vector<double> all(vertices.size());
        for (Index n = 0; n < given.rows(); ++n) {
            all[n] = of_rows(given.middleRows(n, 1),
                             objective_->targets(*labels_, vertices.subspan(n, 1)), gradient);
        }
        return all;
    }

    /// The model's scores on some labelled vertices.
    [[nodiscard]] Scores scores(const ModelRef<Module>& model,
                                std::span<const Vertex> vertices) const {
        return objective_->scores<Scalar>(
            *labels_, vertices, outputs(model, vertices, team_).logits, model->threshold());
    }

private:
    /// What a member of a team has propagated: the rows of its own vertices of the split.
    struct OwnRows {
        std::vector<Vertex> vertices;  // ascending
        Matrix<Scalar> matrix;

        [[nodiscard]] std::vector<Vertex> rows_of(std::span<const Vertex> some) const {
            std::vector<Vertex> rows;
            for (const Vertex vertex : some) {
                const auto found = std::ranges::lower_bound(vertices, vertex);
                detail::require(found != vertices.end() && *found == vertex,
                                "a team can score only the vertices of its split");
                rows.push_back(static_cast<Vertex>(found - vertices.begin()));
            }
            return rows;
        }
    };

    [[nodiscard]] std::shared_ptr<const OwnRows> propagate_own_rows(const Module& model) const {
        auto own = std::make_shared<OwnRows>();
        for (const auto* part : {&split_.train, &split_.validation, &split_.test}) {
            std::ranges::copy(detail::Division(team_, *part).own(*part),
                              std::back_inserter(own->vertices));
        }
        std::ranges::sort(own->vertices);
        if constexpr (std::same_as<Scalar, float>) {
            if (const auto* share = dynamic_cast<const detail::GraphShare*>(team_)) {
                own->matrix = model.propagate_rows(share->graph, share->features, known_labels(),
                                                   share->own(own->vertices), memory_budget_);
                return own;
            }
        }
        own->matrix =
            model.propagate_rows(*graph_, *given_, known_labels(), own->vertices, memory_budget_);
        return own;
    }

    /// The batch of this member's part of the request.
    [[nodiscard]] typename Module::Batch batch_for(const Module& model, BatchRequest asked,
                                                   const detail::Division& division) const {
        const std::vector<Vertex> own = division.own(asked.vertices);
        asked.vertices = division.alone() ? asked.vertices : own;
        auto batch = own_rows_ ? model.batch_of(own_rows_->matrix, own_rows_->rows_of(own))
                               : model.batch(*graph_, features(), asked);
        model.divide(batch, division);
        return batch;
    }

    [[nodiscard]] Inference<Scalar> infer_own(const Module& model, const BatchRequest& asked,
                                              bool divided) const {
        if (own_rows_) {
            return divided ? detail::infer_from(model, own_rows_->matrix,
                                                own_rows_->rows_of(asked.vertices))
                           : detail::infer_afresh(model, *graph_, *given_, known_labels(), asked);
        }
        return infer(model, *graph_, features(), asked, std::max<Index>(batch_size_, 4096));
    }

    void check_split() const {
        const IdTable& ids = graph_->ids(graph_->schema().vertex_type(labels_->type()));
        detail::require_valid(split_, ids.size(), "vertex",
                              [&](Vertex vertex) { return detail::concat("'", ids[vertex], "'"); });
        for (const auto* part : {&split_.train, &split_.validation, &split_.test}) {
            for (const Vertex vertex : *part) {
                detail::require(labels_->has(vertex), "'", ids[vertex],
                                "' is in the split but has no label");
            }
        }
        detail::require(!split_.train.empty(), "the split leaves no training vertex of the ",
                        labels_->labelled().size(), " labelled ones");
    }

    const HeteroGraph* graph_;
    const Features<Scalar>* given_;
    const Labels* labels_;
    Split split_;
    std::vector<double> class_weights_;
    std::size_t memory_budget_;
    Index batch_size_;
    const Team* team_;
    std::vector<Vertex> without_evidence_;
    std::shared_ptr<Objective> objective_ =
        std::make_shared<Objective>();  // copies share what `fit` adds
    std::shared_ptr<const Features<Scalar>> propagated_;
    std::shared_ptr<const OwnRows> own_rows_;       // in place of that
    std::optional<std::uint64_t> propagation_key_;  // of the model that it was propagated for
};

}  // namespace hgnn
