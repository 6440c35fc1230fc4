// A run that labels whole graphs: loading it, and predicting with it.
//
//     const GraphPredictor<float> predictor(load_graph_run("runs/nci1"), read_tu("NCI1"));
//     const auto prediction = predictor.predict("17");  // its number in the folder
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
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
    Objective objective{};
    std::string graphs_digest{};  ///< of the graphs of training
    std::vector<Vertex> test{};   ///< the places of the test set among those

    [[nodiscard]] Shape shape() const {
        return {encoding.width(), encoding.relations, std::ssize(class_names)};
    }

    void save(const SavedGraphModel auto& /*model*/, RunContent& content) const {
        content.document["class_names"] = class_names;
        content.document["encoding"] = encode_fields(encoding);
        content.document["objective"] = encode_fields(objective);
        content.document["graphs_digest"] = graphs_digest;
        content.document["test"] = test;
    }

    static std::pair<GraphLabeling, Shape> load(const RunContent& content) {
        const GraphLabeling task{
            content.document.at("class_names").get<std::vector<std::string>>(),
            decode_fields<GraphEncoding>(content.document.at("encoding")),
            decode_fields<Objective>(content.document.value("objective", detail::Json::object())),
            content.document.value("graphs_digest", std::string()),
            content.document.value("test", std::vector<Vertex>())};
        return {task, task.shape()};
    }
};

namespace detail {

inline std::string digest_of_graphs(const GraphSet& graphs) {
    Digest digest;
    digest.add(graphs.offsets());
    for (const GraphSet::Edges& edges : graphs.relations()) {
        digest.add(edges.offsets()).add(edges.columns());
    }
    return digest.hex();
}

inline std::vector<std::int64_t> checked_numbers(const GraphDataset& data) {
    require(data.numbers.empty() || std::ssize(data.numbers) == data.graphs.size(),
            "shape mismatch: ", data.numbers.size(), " numbers for ", data.graphs.size(),
            " graphs");
    require(std::ranges::adjacent_find(data.numbers, std::greater_equal()) == data.numbers.end(),
            "the graphs' numbers must be ascending");
    return data.numbers;
}

/// A graph's id is its entry in GraphDataset::numbers, or without those its place, counted from 1.
inline std::string graph_id(std::span<const std::int64_t> numbers, Vertex graph) {
    return concat(numbers.empty() ? graph + 1 : numbers[graph]);
}

template <Real Scalar>
class GraphServing {
public:
    GraphServing(const GraphLabeling<Scalar>& task, const SavedGraphModel auto& /*model*/,
                 GraphDataset data, const PredictorOptions& /*options*/)
        : numbers_(checked_numbers(data)),
          features_(graph_features<Scalar>(data, task.encoding, notes_)),
          graphs_(std::move(data.graphs)) {
        const GraphEncoding& trained = task.encoding;
        require(
            data.edge_labels == trained.edge_labels && data.directed == trained.directed,
            "the graphs must be read as in training: ", trained.edge_labels ? "with" : "without",
            " `edge_labels`, and ", trained.directed ? "with" : "without", " `directed`");
        if (trained.edge_labels) {
            match_edge_labels(data.edge_label_values, trained);
        }
        require(std::ssize(graphs_.relations()) == trained.relations, "the graphs have ",
                graphs_.relations().size(), " relations and the model was trained on ",
                trained.relations);
    }

    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
    [[nodiscard]] static std::string type() { return "graph"; }
    [[nodiscard]] Index size() const { return graphs_.size(); }
    [[nodiscard]] Vertex example(std::string_view id) const {
        if (!numbers_.empty()) {
            const auto number = parse<std::int64_t>(id);
            const auto found = std::ranges::lower_bound(numbers_, number.value_or(0));
            require(found != numbers_.end() && *found == number, "there is no graph with the id '",
                    id, "'; their numbers go from ", numbers_.front(), " to ", numbers_.back(),
                    numbers_.front() + (size() - 1) < numbers_.back() ? ", with gaps" : "");
            return static_cast<Vertex>(found - numbers_.begin());
        }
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
        return make_predictions(task.objective, task.class_names, outputs(task, model, graphs),
                                [&](Index row) { return graph_id(numbers_, graphs[row]); });
    }

    template <SavedGraphModel M>
    [[nodiscard]] Inference<Scalar> outputs(const GraphLabeling<Scalar>& /*task*/, const M& model,
                                            std::span<const Vertex> graphs) const {
        return infer(model, graphs_, features_, graphs);
    }

private:
    /// Moves each edge label's relations to where training had them. Other graphs may lack some of
    /// the labels, and so number the rest differently.
    void match_edge_labels(const std::vector<GraphSet::Label>& values,
                           const GraphEncoding& trained) {
        const Index per_label = trained.directed ? 2 : 1;
        const Index count = std::ssize(graphs_.relations());
        require(values.empty() || std::ssize(values) * per_label == count,
                "shape mismatch: ", values.size(), " edge labels for ", count, " relations");
        const std::vector<GraphSet::Label>& known = trained.edge_label_values;
        std::vector<GraphSet::Edges> relations(
            trained.relations, GraphSet::Edges(graphs_.vertex_count(), graphs_.vertex_count(),
                                               std::vector<GraphSet::Edges::Entry>()));
        for (Index r = 0; r < count; ++r) {
            if (graphs_.relations()[r].entries() == 0) {
                continue;
            }
            const GraphSet::Label label = values.empty() ? r / per_label : values[r / per_label];
            const Index type =
                known.empty() ? label : std::ranges::find(known, label) - known.begin();
            require(type >= 0 && type < trained.relations / per_label &&
                        std::ranges::count(trained.empty_relations,
                                           type * per_label + r % per_label) == 0,
                    "an edge has the label ", label, ", which training never saw");
            relations[type * per_label + r % per_label] = graphs_.relations()[r];
        }
        std::vector<Index> sizes(size());
        std::ranges::generate(
            sizes, [&, graph = Index{0}]() mutable { return graphs_.vertex_count(graph++); });
        graphs_ = {sizes, std::move(relations), graphs_.labels()};
    }

    std::vector<std::string> notes_;
    std::vector<std::int64_t> numbers_;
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
