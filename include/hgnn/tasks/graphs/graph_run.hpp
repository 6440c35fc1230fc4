// A run that labels whole graphs: training it, loading it, and predicting with it.
//
//     const GraphPredictor<float> predictor(load_graph_run("runs/nci1"), read_tu("NCI1"));
//     const auto prediction = predictor.predict("17");  // its number in the folder
#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/load_options.hpp"
#include "hgnn/models/graph_model.hpp"
#include "hgnn/run/evaluation.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/run/train_task.hpp"
#include "hgnn/tasks/graphs/graph_encoding.hpp"
#include "hgnn/train/graph_task.hpp"

namespace hgnn {

namespace detail {
class GraphTraining;
}  // namespace detail

/// What train_graph_run can be told.
struct GraphRunOptions {
    /// Which model to train, by the type of its options; GIN if there are none. Their `classes` and
    /// `relations` are set from the data.
    ModelOptions model{};
    GraphTaskOptions task{};
    /// To keep the rest of these defaults, set one member of it, and not all of it in braces.
    FitOptions fit = usual_fit_options(detail::graph_training);
    std::filesystem::path folder{};  ///< where to save the run; empty saves nothing
    std::string title = "hgnn run";  ///< of the report
    double checkpoint_seconds = 5;   ///< the most training that a kill can undo
};

/// The Task of a GraphRun. Its models are SavedGraphModels.
struct GraphLabeling {
    using Shape = GraphShape;
    using Scores = hgnn::Scores;
    using Module = GraphModule;
    using Kind = GraphKind;
    using Data = GraphDataset;
    using Options = GraphRunOptions;
    using Training = detail::GraphTraining;
    using Serving = hgnn::Serving;
    using Answer = Prediction<float>;

    static constexpr std::string_view name = "graphs";

    std::vector<std::string> class_names{};
    GraphEncoding encoding{};
    Objective objective{};
    std::string graphs_digest{};  ///< of the graphs of training
    std::vector<Vertex> test{};   ///< the places of the test set among those

    [[nodiscard]] Shape shape() const {
        return {encoding.width(), encoding.relations, std::ssize(class_names)};
    }

    template <SavedGraphModel M>
    static auto kind() {
        return graph_kind<M>();
    }

    void save(const Module& model, RunContent& content) const;
    static std::pair<GraphLabeling, Shape> load(const RunContent& content);
};

/// A trained graph model, with its classes' names and its encoding. save_run saves it.
template <std::same_as<float> = float>
using GraphRun = TaskRun<GraphLabeling>;

/// A GraphRun applied to any graphs. serving().notes() says what training never saw in them.
template <std::same_as<float> = float>
using GraphPredictor = TaskPredictor<GraphRun<>>;

/// Trains the model of options.model on whole graphs, with features by graph_encoding. It saves and
/// resumes as for vertices.
GraphRun<> train_graph_run(const GraphDataset& data, const GraphRunOptions& options = {},
                           const Registry& models = built_in_models());

/// The same for a model of your own. options.model is not read.
template <SavedGraphModel M>
GraphRun<> train_run(const GraphDataset& data, const typename M::Options& model_options,
                     const GraphRunOptions& options = {}) {
    return train_run<GraphLabeling, M>(data, model_options, options);
}

/// Plans a run that labels whole graphs. Without a `model`, it takes the first that has all the
/// other settings, which is usually GIN.
RunPlan<GraphRunOptions> plan_run(const GraphDataset& data, const RunRequest& request = {},
                                  const Registry& models = built_in_models());

inline GraphRun<> train_planned(const GraphDataset& data, const RunPlan<GraphRunOptions>& plan,
                                const Registry& models = built_in_models()) {
    return train_graph_run(data, plan.options, models);
}

GraphRun<> decode_as(std::type_identity<GraphLabeling> task, RunContent& content,
                     const Registry& models);

inline GraphRun<> load_graph_run(const std::filesystem::path& folder,
                                 const Registry& models = built_in_models()) {
    RunContent content = read_run_content(folder);
    return decode_as(std::type_identity<GraphLabeling>(), content, models);
}

/// Loads the run of a graph model of your own.
template <SavedGraphModel M>
GraphRun<> load_run(const std::filesystem::path& folder) {
    return load_run<GraphLabeling, M>(folder);
}

/// Loads a TU folder as the run's training data was loaded: with its classes, or to predict on.
GraphDataset load_labelled_for(const GraphRun<>& run, const std::string& source,
                               const LoadOptions& options = {});
GraphDataset load_data_for(const GraphRun<>& run, const std::string& source,
                           const LoadOptions& options = {});

std::shared_ptr<const Serving> serve(std::shared_ptr<const GraphRun<>> run, GraphDataset data,
                                     const PredictorOptions& options);

inline GraphPredictor<> make_predictor(GraphRun<> run, GraphDataset data,
                                       const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}

/// Scores the run's test set if these are the graphs of training, and otherwise all of them.
Evaluation<> evaluate_run(const GraphRun<>& run, GraphDataset data,
                          const PredictorOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/graphs/graph_serving-inl.hpp"
#include "hgnn/tasks/graphs/graph_training-inl.hpp"
#endif
