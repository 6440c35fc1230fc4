// Graph classification: the examples that `fit` trains on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/models/graph_model.hpp"
#include "hgnn/train/fit.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/mini_batches.hpp"
#include "hgnn/train/objective.hpp"
#include "hgnn/train/split.hpp"

namespace hgnn {

/// A graph model's batch of the chosen graphs, in that order. `features` has a row per vertex of
/// all the graphs.
template <GraphModel M>
typename M::Batch batch_of_graphs(const M& model, const GraphSet& graphs,
                                  const Matrix<typename M::Scalar>& features,
                                  std::span<const Vertex> chosen, Purpose purpose) {
    detail::require_shape(features, graphs.vertex_count(), features.cols(), "the feature matrix");
    const GraphSet selected = graphs.select(chosen);
    Matrix<typename M::Scalar> rows(selected.vertex_count(), features.cols());
    for (Index g = 0; g < selected.size(); ++g) {
        rows.middleRows(selected.offsets()[g], selected.vertex_count(g)) =
            features.middleRows(graphs.offsets()[chosen[g]], selected.vertex_count(g));
    }
    return model.batch(selected, std::move(rows), purpose);
}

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
    detail::for_each_part(
        chosen, detail::require_width(batch_size, "the batch size"),
        [&](std::span<const Vertex> part) {
            detail::infer_rows(model,
                               batch_of_graphs(model, graphs, features, part, Purpose::inference),
                               part.data() - chosen.data(), state, result);
        });
    return result;
}

struct GraphTaskOptions {
    /// Of the graphs. Without it, 80% train, 10% choose the epoch and 10% are the test set.
    std::optional<Split> split{};
    Index batch_size = 32;              ///< the most graphs in a step
    std::uint64_t seed = 0;             ///< of that split, and of each epoch's order
    bool balance_classes = false;       ///< weigh classes by their rarity among the training graphs
    std::optional<double> threshold{};  ///< see Objective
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
        detail::require_valid(split_, graphs.size(), "graph",
                              [](Vertex graph) { return detail::concat("graph ", graph); });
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

    /// The task's own seed orders the graphs.
    template <GraphModel M>
    [[nodiscard]] auto batches(const M& model, std::uint64_t /*seed*/) const {
        return MiniBatches(split_, {options_.batch_size, derive_seed(options_.seed, 1)},
                           [this, &model](std::span<const Vertex> graphs, Purpose purpose,
                                          std::uint64_t /*draw*/) {
                               return std::pair(
                                   batch_of_graphs(model, *graphs_, *features_, graphs, purpose),
                                   targets(graphs, model.classes()));
                           });
    }

    [[nodiscard]] SoftmaxLoss<Scalar> loss() const {
        if (!options_.balance_classes || classes_.empty()) {
            return SoftmaxLoss<Scalar>();
        }
        return SoftmaxLoss<Scalar>(
            balanced_class_weights(targets(split_.train, std::ranges::max(classes_) + 1), false));
    }

    /// The model's scores on some of the graphs; micro_f1 is the accuracy.
    template <GraphModel M>
    [[nodiscard]] Scores scores(const M& model, std::span<const Vertex> graphs) const {
        const auto output = infer(model, *graphs_, *features_, graphs, options_.batch_size);
        const Labels all = labels(std::vector<std::string>(model.classes()));
        return objective(all).template scores<Scalar>(all, graphs, output.logits);
    }

    /// A row for each graph.
    [[nodiscard]] Labels labels(std::vector<std::string> class_names) const {
        std::vector<Relation<>::Entry> pairs(classes_.size());
        for (Vertex graph = 0; graph < std::ssize(classes_); ++graph) {
            pairs[graph] = {graph, classes_[graph]};
        }
        return Labels::of_classes("graph", std::ssize(classes_), std::move(class_names), pairs);
    }

    /// `all` is what labels() returned.
    [[nodiscard]] Objective objective(const Labels& all) const {
        return split_.train.empty() ? Objective{.threshold = options_.threshold}
                                    : Objective::fit(all, split_.train, options_.threshold);
    }

private:
    const GraphSet* graphs_;
    const Matrix<Scalar>* features_;
    std::vector<Vertex> classes_;
    GraphTaskOptions options_;
    Split split_;
};

}  // namespace hgnn
