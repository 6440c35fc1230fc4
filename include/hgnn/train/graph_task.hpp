// Graph classification: the data, its mini-batches, and `fit` from start to test scores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/models/graph_classifier.hpp"
#include "hgnn/train/fit_result.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/split.hpp"

namespace hgnn {

struct GraphTaskOptions {
    /// Of the graphs. Without it, 80% train, 10% choose the epoch and 10% are the test set.
    std::optional<Split> split{};
    Index batch_size = 32;   ///< the most graphs in a step
    std::uint64_t seed = 0;  ///< of that split, and of each epoch's order
};

/// Refers to its graphs and features, which must outlive it.
template <Real Scalar>
class GraphTask {
public:
    /// `features` has a row per vertex, and `classes` an entry per graph, counted from 0.
    GraphTask(const GraphSet& graphs, const Matrix<Scalar>& features, std::vector<Vertex> classes,
              const GraphTaskOptions& options = {})
        : graphs_(&graphs), features_(&features), classes_(std::move(classes)), options_(options) {
        detail::require_features(graphs, features, features.cols());
        detail::require(std::ssize(classes_) == graphs.size(), "shape mismatch: ", classes_.size(),
                        " classes for ", graphs.size(), " graphs");
        detail::require_width(options.batch_size, "the batch size");
        detail::require(options.split || graphs.size() >= FoldOptions().folds,
                        "there are too few graphs to split, ", graphs.size(), "; give a split");
        split_ =
            options.split ? *options.split : stratified_folds(classes_, {.seed = options.seed})[0];
        std::vector<bool> seen(graphs.size());
        for (const auto* part : {&split_.train, &split_.validation, &split_.test}) {
            for (const Vertex graph : *part) {
                detail::require_in_range(graph, graphs.size(), "the split's graph");
                detail::require(!seen[graph], "graph ", graph, " is in the split twice");
                seen[graph] = true;
            }
        }
    }
    GraphTask(const GraphSet&&, const Matrix<Scalar>&, std::vector<Vertex>,
              const GraphTaskOptions& = {}) = delete;
    GraphTask(const GraphSet&, const Matrix<Scalar>&&, std::vector<Vertex>,
              const GraphTaskOptions& = {}) = delete;

    [[nodiscard]] const GraphSet& graphs() const { return *graphs_; }
    [[nodiscard]] const Matrix<Scalar>& features() const { return *features_; }
    [[nodiscard]] const Split& split() const { return split_; }
    [[nodiscard]] const GraphTaskOptions& options() const { return options_; }

    /// A relation whose row n holds the class of graphs[n].
    [[nodiscard]] Relation<> targets(std::span<const Vertex> graphs, Index class_count) const {
        std::vector<Relation<>::Entry> entries;
        for (const Vertex graph : graphs) {
            detail::require_in_range(graph, graphs_->size(), "graph");
            detail::require_in_range(classes_[graph], class_count, "class");
            entries.push_back({static_cast<Vertex>(entries.size()), classes_[graph]});
        }
        return {std::ssize(graphs), class_count, entries};
    }

private:
    const GraphSet* graphs_;
    const Matrix<Scalar>* features_;
    std::vector<Vertex> classes_;
    GraphTaskOptions options_;
    Split split_;
};

namespace detail {

/// Calls visit(batch, its graphs) for parts of `chosen` of nearly equal size.
template <GraphModel M>
void for_each_graph_batch(const M& model, const GraphSet& graphs,
                          const Matrix<typename M::Scalar>& features,
                          std::span<const Vertex> chosen, Index batch_size, Purpose purpose,
                          const auto& visit) {
    const Index count = std::ssize(chosen);
    const Index parts = divide_up(count, batch_size);
    for (Index n = 0; n < parts; ++n) {
        const auto part = chosen.first(count * (n + 1) / parts).subspan(count * n / parts);
        const GraphSet selected = graphs.select(part);
        Matrix<typename M::Scalar> rows(selected.vertex_count(), features.cols());
        for (Index g = 0; g < selected.size(); ++g) {
            rows.middleRows(selected.offsets()[g], selected.vertex_count(g)) =
                features.middleRows(graphs.offsets()[part[g]], selected.vertex_count(g));
        }
        visit(model.batch(selected, std::move(rows), purpose), part);
    }
}

/// The training graphs in a new order for each epoch, and the validation graphs.
template <GraphModel M>
class GraphBatches {
public:
    using Targets = Relation<>;

    GraphBatches(const M& model, const GraphTask<typename M::Scalar>& task)
        : model_(model), task_(task) {}

    void training(Index epoch, const auto& visit) const {
        std::vector<Vertex> order = task_.split().train;
        Random(derive_seed(task_.options().seed, 1, epoch)).shuffle(order);
        visit_all(order, Purpose::training, visit);
    }
    void validation(const auto& visit) const {
        visit_all(task_.split().validation, Purpose::inference, visit);
    }

private:
    void visit_all(std::span<const Vertex> chosen, Purpose purpose, const auto& visit) const {
        for_each_graph_batch(model_, task_.graphs(), task_.features(), chosen,
                             task_.options().batch_size, purpose,
                             [&](const auto& batch, std::span<const Vertex> part) {
                                 visit(batch, task_.targets(part, model_.classes()));
                             });
    }

    const M& model_;
    const GraphTask<typename M::Scalar>& task_;
};

}  // namespace detail

/// The model's output for the chosen graphs. A graph's rows have the same bits whichever others are
/// asked for.
template <GraphModel M>
Inference<typename M::Scalar> infer(const M& model, const GraphSet& graphs,
                                    const Matrix<typename M::Scalar>& features,
                                    std::span<const Vertex> chosen, Index batch_size = 32) {
    detail::require_features(graphs, features, features.cols());
    Inference<typename M::Scalar> result;
    result.logits.resize(std::ssize(chosen), model.classes());
    typename M::State state;
    detail::for_each_graph_batch(
        model, graphs, features, chosen, detail::require_width(batch_size, "the batch size"),
        Purpose::inference, [&](const auto& batch, std::span<const Vertex> part) {
            detail::infer_rows(model, batch, part.data() - chosen.data(), state, result);
        });
    return result;
}

/// The model's scores on some of the task's graphs; micro_f1 is the accuracy.
template <GraphModel M>
Scores evaluate(const M& model, const GraphTask<typename M::Scalar>& task,
                std::span<const Vertex> graphs) {
    const auto output =
        infer(model, task.graphs(), task.features(), graphs, task.options().batch_size);
    return score(task.targets(graphs, model.classes()),
                 predicted_classes<typename M::Scalar>(output.logits, false));
}

/// Trains from where `state` left off, restores the best epoch, and only then scores the test set.
template <GraphModel M>
FitResult fit(M& model, const GraphTask<typename M::Scalar>& task, const FitOptions& options,
              TrainingState<typename M::Scalar>& state) {
    detail::GraphBatches<M> batches(model, task);
    fit(model, batches, SoftmaxLoss<typename M::Scalar>(), options, state);
    return {state.history, state.best_epoch, evaluate(model, task, task.split().validation),
            evaluate(model, task, task.split().test)};
}

template <GraphModel M>
FitResult fit(M& model, const GraphTask<typename M::Scalar>& task, const FitOptions& options = {}) {
    TrainingState<typename M::Scalar> state;
    return fit(model, task, options, state);
}

}  // namespace hgnn
