// Predictions and explanations from a run, under the user's own names.
//
//     auto run = load_run("runs/shop");
//     auto data = load_dataset("shop.json", {.encoding = run.encoding});
//     const Predictor predictor(std::move(run), std::move(data));
//     const auto prediction = predictor.predict("customer-17");
#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/run/evaluation.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"

namespace hgnn {

class VertexServing : public Serving {
public:
    [[nodiscard]] virtual const HeteroGraph& graph() const = 0;
    [[nodiscard]] virtual const Features<float>& features() const = 0;
};

std::shared_ptr<const VertexServing> serve(std::shared_ptr<const Run<>> run, Dataset<float> data,
                                           const PredictorOptions& options);

/// A run applied to a graph, which may have vertices and edges that training never saw. It is
/// immutable, so any number of threads may call it at once. TaskPredictor has predict(), whose
/// examples are the vertices of the run's target type. It computes only their neighbourhoods.
template <std::same_as<float> = float>
class Predictor : public TaskPredictor<Run<>> {
public:
    /// `features` holds those that the data came with. The run supplies its JUST vectors by id, and
    /// derives them from the neighbours for an id that it lacks. Types are matched by name.
    Predictor(Run<> run, HeteroGraph graph, const Features<float>& features,
              const PredictorOptions& options = {})
        : TaskPredictor(std::move(run), {std::move(graph), features, {}}, options) {}

    /// `data` must have been loaded with the run's encoding.
    Predictor(Run<> run, Dataset<float> data, const PredictorOptions& options = {})
        : TaskPredictor(std::move(run), std::move(data), options) {}

    [[nodiscard]] const HeteroGraph& graph() const { return serving().graph(); }
    [[nodiscard]] const Features<float>& features() const { return serving().features(); }

    /// For people: how the data differs from what training saw.
    [[nodiscard]] const std::vector<std::string>& notes() const { return serving().notes(); }

    /// The relations by beta, heaviest first, each with the vertex's neighbours by alpha.
    [[nodiscard]] std::vector<ExplainedRelation> explain(std::string_view id) const {
        return serving().attention(id);
    }

    /// The columns that moved this prediction, strongest first. An effect is a change in the
    /// number, or in the probability of the first predicted class. It is empty for a vertex without
    /// evidence, and for a model that lacks hooks::NamesInputs.
    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const {
        return serving().reasons(id);
    }

    /// A predictor for this graph after the update, with no retraining. This one stays as it is. A
    /// small update is only noted, and predict() then works on the graph near its vertices. Any
    /// other call on the result builds the whole graph, once.
    [[nodiscard]] Predictor updated(const GraphUpdate& update) const {
        Predictor next = *this;
        next.apply(update);
        return next;
    }
};

/// The predictor of a run's task.
inline Predictor<> make_predictor(Run<> run, Dataset<float> data,
                                  const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}

/// Loads data with its labels, as the run's training data was loaded.
inline Dataset<float> load_labelled_for(const Run<>& run, const std::string& source,
                                        LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.recipe = detail::recipe_in(run.settings);
    options.numeric_labels = run.class_names.empty();
    options.multi_label = options.multi_label || run.multi_label;
    return load_dataset(source, options);
}

/// Loads data to predict on. It need not have labels.
inline Dataset<float> load_data_for(const Run<>& run, const std::string& source,
                                    LoadOptions options = {}) {
    options.labels_optional = true;
    return load_labelled_for(run, source, std::move(options));
}

/// Scores the labelled vertices that the run was neither trained nor validated on. On the data of
/// training those are its test set. If the data has a split whose test set is all such, it takes
/// that. `data` must have been loaded with the run's encoding.
Evaluation<> evaluate_run(const Run<>& run, Dataset<float> data,
                          const PredictorOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/vertices/predictor-inl.hpp"
#endif
