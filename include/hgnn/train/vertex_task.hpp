// Vertex classification: the data, and `fit` from start to test scores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/train/fit_result.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/split.hpp"
#include "hgnn/train/vertex_batches.hpp"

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
    const Team* team = nullptr;  ///< divides REGATHER's or HAN's relations among processes
};

/// Refers to its graph, features and labels, which must outlive it.
template <Real Scalar>
class VertexTask {
public:
    VertexTask(const HeteroGraph& graph, const Features<Scalar>& features, const Labels& labels,
               const VertexTaskOptions& options = {})
        : graph_(&graph),
          features_(&features),
          labels_(&labels),
          split_(options.split
                     ? *options.split
                     : stratified_split(labels, {options.train, options.validation, options.seed})),
          class_weights_(options.class_weights),
          memory_budget_(options.memory_budget),
          batch_size_(options.batch_size),
          team_(options.team) {
        detail::require(batch_size_ >= 0, "the batch size must not be negative, got ", batch_size_);
        features.check(graph);
        labels.check(graph);
        check_split();
        if (options.balance_classes) {
            detail::require(class_weights_.empty(),
                            "give class_weights or balance_classes, not both");
            balance_classes();
        }
    }
    VertexTask(const HeteroGraph&&, const Features<Scalar>&, const Labels&,
               const VertexTaskOptions& = {}) = delete;
    VertexTask(const HeteroGraph&, const Features<Scalar>&&, const Labels&,
               const VertexTaskOptions& = {}) = delete;
    VertexTask(const HeteroGraph&, const Features<Scalar>&, const Labels&&,
               const VertexTaskOptions& = {}) = delete;

    [[nodiscard]] const HeteroGraph& graph() const { return *graph_; }
    [[nodiscard]] const Features<Scalar>& features() const { return *features_; }
    [[nodiscard]] const Labels& labels() const { return *labels_; }
    [[nodiscard]] const Split& split() const { return split_; }
    [[nodiscard]] const std::vector<double>& class_weights() const { return class_weights_; }
    [[nodiscard]] Index batch_size() const { return batch_size_; }
    [[nodiscard]] const Team* team() const { return team_; }

    /// The labels of the training vertices.
    [[nodiscard]] KnownLabels known_labels() const { return {*graph_, *labels_, split_.train}; }

    /// The same task with the features that `model` reads. Calls that take it need not propagate.
    template <VertexModel M>
    [[nodiscard]] VertexTask prepared_for([[maybe_unused]] const M& model) const {
        VertexTask task = *this;
        if constexpr (PropagatingModel<M>) {
            if (!propagated_) {
                task.propagated_ = std::make_shared<const Features<Scalar>>(
                    model.propagate(*graph_, *features_, known_labels(), memory_budget_));
                task.features_ = task.propagated_.get();
            }
        }
        return task;
    }

    [[nodiscard]] BatchRequest request(std::span<const Vertex> vertices,
                                       Purpose purpose = Purpose::inference) const {
        return {labels_->type(), vertices, purpose, memory_budget_};
    }

private:
    void check_split() const {
        const IdTable& ids = graph_->ids(graph_->schema().vertex_type(labels_->type()));
        std::vector<bool> seen(ids.size());
        for (const auto* part : {&split_.train, &split_.validation, &split_.test}) {
            for (const Vertex vertex : *part) {
                detail::require_in_range(vertex, ids.size(), "the split's vertex");
                detail::require(!labels_->of(vertex).empty(), "'", ids[vertex],
                                "' is in the split but has no label");
                detail::require(!seen[vertex], "'", ids[vertex], "' is in the split twice");
                seen[vertex] = true;
            }
        }
        detail::require(!split_.train.empty(), "the split leaves no training vertex of the ",
                        labels_->labelled().size(), " labelled ones");
    }

    void balance_classes() {
        std::vector<double> counts(labels_->classes());
        const Relation<> targets = labels_->targets(split_.train);
        for (const Vertex label : targets.columns()) {
            ++counts[label];
        }
        const auto total = static_cast<double>(targets.rows());
        for (const double count : counts) {
            const double others = labels_->multi_label()
                                      ? total - count
                                      : total / static_cast<double>(labels_->classes());
            class_weights_.push_back(count > 0 && others > 0 ? others / count : 1);
        }
    }

    const HeteroGraph* graph_;
    const Features<Scalar>* features_;
    const Labels* labels_;
    Split split_;
    std::vector<double> class_weights_;
    std::size_t memory_budget_;
    Index batch_size_;
    const Team* team_;
    std::shared_ptr<const Features<Scalar>> propagated_;
};

/// The model's scores on some labelled vertices.
template <VertexModel M>
Scores evaluate(const M& model, const VertexTask<typename M::Scalar>& task,
                std::span<const Vertex> vertices) {
    BatchRequest request = task.request(vertices);
    request.team = task.team();
    const auto output = infer(model, task.graph(), task.prepared_for(model).features(), request);
    return score(task.labels().targets(vertices),
                 predicted_classes<typename M::Scalar>(output.logits, task.labels().multi_label(),
                                                       detail::threshold_of(model)));
}

namespace detail {

/// `fit` without the scores, on a task that was prepared for the model.
template <VertexModel M>
void train_on(M& model, const VertexTask<typename M::Scalar>& task, const FitOptions& options,
              TrainingState<typename M::Scalar>& state) {
    using Scalar = typename M::Scalar;
    require(model.classes() == task.labels().classes(), "shape mismatch: the model has ",
            model.classes(), " classes and the labels have ", task.labels().classes());
    constexpr bool divides = requires { M::trains_in_teams; };
    require(task.team() == nullptr || divides, "only REGATHER and HAN train across processes");
    if constexpr (requires(typename M::Batch batch) { model.calibrate(batch); }) {
        model.calibrate(
            model.batch(task.graph(), task.features(), task.request(task.split().train)));
    }
    if (VertexBatches<M> batches(model, task, options.seed); task.labels().multi_label()) {
        fit(model, batches, MultiLabelLoss<Scalar>(task.class_weights()), options, state);
    } else {
        fit(model, batches, SoftmaxLoss<Scalar>(task.class_weights()), options, state);
    }
}

}  // namespace detail

/// Trains from where `state` left off, restores the best epoch, and only then scores the test set.
template <VertexModel M>
FitResult fit(M& model, const VertexTask<typename M::Scalar>& task, const FitOptions& options,
              TrainingState<typename M::Scalar>& state) {
    const auto prepared = task.prepared_for(model);
    detail::train_on(model, prepared, options, state);
    return {state.history, state.best_epoch, evaluate(model, prepared, task.split().validation),
            evaluate(model, prepared, task.split().test)};
}

template <VertexModel M>
FitResult fit(M& model, const VertexTask<typename M::Scalar>& task,
              const FitOptions& options = {}) {
    TrainingState<typename M::Scalar> state;
    return fit(model, task, options, state);
}

}  // namespace hgnn
