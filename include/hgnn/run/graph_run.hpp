// A run that labels whole graphs: loading it, and predicting with it.
//
//     const GraphPredictor<float> predictor(load_graph_run("runs/nci1"), read_tu("NCI1"));
//     const auto prediction = predictor.predict("17");  // graphs count from 1
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_encoding.hpp"
#include "hgnn/models/graph_models.hpp"
#include "hgnn/run/prediction.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/train/graph_task.hpp"

namespace hgnn {

struct GraphRunOptions;

namespace detail {
template <Real Scalar>
class GraphTraining;
template <Real Scalar>
class GraphServing;
}  // namespace detail

/// The Task of a GraphRun. Its models are SavedGraphModels.
template <Real Scalar>
struct GraphLabeling {
    using Shape = GraphShape;
    using Scores = hgnn::Scores;
    using Data = GraphDataset;
    using Options = GraphRunOptions;
    using Training = detail::GraphTraining<Scalar>;
    using Serving = detail::GraphServing<Scalar>;
    using Answer = Prediction<Scalar>;

    static constexpr std::string_view name = "graphs";

    std::vector<std::string> class_names{};
    GraphEncoding encoding{};

    [[nodiscard]] Shape shape() const {
        return {encoding.width(), encoding.relations, std::ssize(class_names)};
    }

    void save(const SavedGraphModel auto& /*model*/, RunContent& content) const {
        content.document["class_names"] = class_names;
        content.document["encoding"] = encode_fields(encoding);
    }

    static std::pair<GraphLabeling, Shape> load(const RunContent& content) {
        const GraphLabeling task{content.document.at("class_names").get<std::vector<std::string>>(),
                                 decode_fields<GraphEncoding>(content.document.at("encoding"))};
        return {task, task.shape()};
    }
};

namespace detail {

/// A graph's id is its place, counted from 1 as in a TU folder.
inline std::string graph_id(Vertex graph) { return concat(graph + 1); }

template <Real Scalar>
class GraphServing {
public:
    GraphServing(const GraphLabeling<Scalar>& task, const SavedGraphModel auto& /*model*/,
                 GraphDataset data, const PredictorOptions& /*options*/)
        : features_(graph_features<Scalar>(data, task.encoding, notes_)),
          graphs_(std::move(data.graphs)) {
        const GraphEncoding& trained = task.encoding;
        require(
            data.edge_labels == trained.edge_labels && data.directed == trained.directed,
            "the graphs must be read as in training: ", trained.edge_labels ? "with" : "without",
            " `edge_labels`, and ", trained.directed ? "with" : "without", " `directed`");
        const Index relations = std::ssize(graphs_.relations());
        require(trained.edge_labels || relations == trained.relations, "the graphs have ",
                relations, " relations and the model was trained on ", trained.relations);
        for (Index r = 0; trained.edge_labels && r < relations; ++r) {
            const bool seen =
                r < trained.relations && std::ranges::count(trained.empty_relations, r) == 0;
            require(seen || graphs_.relations()[r].entries() == 0, "an edge has the label ",
                    trained.directed ? r / 2 : r, ", which training never saw");
        }
        if (relations < trained.relations) {
            add_empty_relations(trained.relations);
        }
    }

    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
    [[nodiscard]] static std::string type() { return "graph"; }
    [[nodiscard]] Index size() const { return graphs_.size(); }
    [[nodiscard]] Vertex example(std::string_view id) const {
        const Vertex number = parse<Vertex>(id).value_or(0);
        require(number >= 1 && number <= size(), "there is no graph with the id '", id,
                "'; they count from 1 to ", size());
        return number - 1;
    }

    template <SavedGraphModel M>
    [[nodiscard]] std::vector<Prediction<Scalar>> answers(const GraphLabeling<Scalar>& task,
                                                          const M& model,
                                                          std::span<const Vertex> graphs) const {
        for (const Vertex graph : graphs) {
            require_in_range(graph, size(), "graph");
        }
        return classify(infer(model, graphs_, features_, graphs), task.class_names, false,
                        threshold_of(model), [&](Index row) { return graph_id(graphs[row]); });
    }

private:
    /// For the highest edge labels, which a few graphs may lack.
    void add_empty_relations(Index count) {
        std::vector<Index> sizes(size());
        std::ranges::generate(
            sizes, [&, graph = Index{0}]() mutable { return graphs_.vertex_count(graph++); });
        std::vector<GraphSet::Edges> relations = graphs_.relations();
        relations.resize(count, GraphSet::Edges(graphs_.vertex_count(), graphs_.vertex_count(),
                                                std::vector<GraphSet::Edges::Entry>()));
        graphs_ = {sizes, std::move(relations), graphs_.labels()};
    }

    std::vector<std::string> notes_;
    Matrix<Scalar> features_;
    GraphSet graphs_;
};

}  // namespace detail

/// A trained graph model, with its classes' names and its encoding. save_run saves it.
template <Real Scalar, class Models = AnyGraphModel<Scalar>>
using GraphRun = TaskRun<GraphLabeling<Scalar>, Models>;

/// A GraphRun applied to any graphs. serving().notes() says what training never saw in them.
template <Real Scalar, class Models = AnyGraphModel<Scalar>>
using GraphPredictor = TaskPredictor<GraphRun<Scalar, Models>>;

/// Loads the run of a built-in graph model.
template <Real Scalar = float>
GraphRun<Scalar> load_graph_run(const std::filesystem::path& folder) {
    return load_run<GraphLabeling<Scalar>, AnyGraphModel<Scalar>>(folder);
}

/// Loads the run of a graph model of your own.
template <SavedGraphModel M>
GraphRun<typename M::Scalar, M> load_run(const std::filesystem::path& folder) {
    return load_run<GraphLabeling<typename M::Scalar>, M>(folder);
}

#ifdef HGNN_COMPILED
extern template GraphRun<float> load_graph_run<float>(const std::filesystem::path&);
extern template class TaskPredictor<GraphRun<float>>;
#endif

}  // namespace hgnn
