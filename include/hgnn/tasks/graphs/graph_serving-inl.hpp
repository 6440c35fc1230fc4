// The definitions that load a run on whole graphs, and answer with it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/data/tu.hpp"
#include "hgnn/run/detail/predictions.hpp"
#include "hgnn/tasks/graphs/graph_ids.hpp"
#include "hgnn/tasks/graphs/graph_run.hpp"

namespace hgnn {

namespace detail {

class GraphServing final : public Serving {
public:
    GraphServing(std::shared_ptr<const GraphRun<>> run, GraphDataset data,
                 const PredictorOptions& options)
        : run_(std::move(run)),
          budgeted_(run_->model->with_budget(options.memory_budget)),
          numbers_(checked_numbers(data)),
          features_(graph_features<float>(data, run_->encoding, notes_)),
          graphs_(std::move(data.graphs)) {
        const GraphEncoding& trained = run_->encoding;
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

    [[nodiscard]] const std::vector<std::string>& notes() const override { return notes_; }
    [[nodiscard]] std::string type() const override { return "graph"; }
    [[nodiscard]] Index size() const override { return graphs_.size(); }
    [[nodiscard]] Vertex example(std::string_view id) const override {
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

    [[nodiscard]] std::vector<Prediction<float>> predict(
        std::span<const Vertex> graphs) const override {
        for (const Vertex graph : graphs) {
            require_in_range(graph, size(), "graph");
        }
        return make_predictions(run_->objective, run_->class_names, outputs(graphs),
                                [&](Index row) { return graph_id(numbers_, graphs[row]); });
    }

    [[nodiscard]] Inference<float> outputs(std::span<const Vertex> graphs) const {
        return infer(budgeted_ ? *budgeted_ : *run_->model, graphs_, features_, graphs);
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

    std::shared_ptr<const GraphRun<>> run_;
    std::shared_ptr<const GraphModule> budgeted_;
    std::vector<std::string> notes_;
    std::vector<std::int64_t> numbers_;
    Matrix<float> features_;
    GraphSet graphs_;
};

inline GraphDataset load_graphs_for(const GraphEncoding& encoding, const std::string& source,
                                    const LoadOptions& options, bool classes) {
    require(options.files == nullptr && !names_dataset(source),
            "the run labels whole graphs, so it needs a TU folder, which ", source, " is not");
    return read_tu(source, {encoding.edge_labels, encoding.directed, !encoding.attributes.empty(),
                            classes, options.strict});
}

}  // namespace detail

HGNN_INLINE std::pair<GraphLabeling, GraphShape> GraphLabeling::load(const RunContent& content) {
    const detail::Json& json = content.document;
    const GraphLabeling task{decode_fields<std::vector<std::string>>(json.at("class_names")),
                             decode_fields<GraphEncoding>(json.at("encoding")),
                             decode_fields<Objective>(json.at("objective")),
                             json.at("graphs_digest").get<std::string>(),
                             decode_fields<std::vector<Vertex>>(json.at("test"))};
    return {task, task.shape()};
}

HGNN_INLINE GraphRun<> decode_as(std::type_identity<GraphLabeling> /*task*/, RunContent& content,
                                 const Registry& models) {
    return detail::decode_built_in<GraphLabeling>(content, models);
}

HGNN_INLINE GraphDataset load_labelled_for(const GraphRun<>& run, const std::string& source,
                                           const LoadOptions& options) {
    return detail::load_graphs_for(run.encoding, source, options, true);
}

HGNN_INLINE GraphDataset load_data_for(const GraphRun<>& run, const std::string& source,
                                       const LoadOptions& options) {
    return detail::load_graphs_for(run.encoding, source, options, false);
}

HGNN_INLINE std::shared_ptr<const Serving> serve(std::shared_ptr<const GraphRun<>> run,
                                                 GraphDataset data,
                                                 const PredictorOptions& options) {
    return std::make_shared<const detail::GraphServing>(std::move(run), std::move(data), options);
}

HGNN_INLINE Evaluation<> evaluate_run(const GraphRun<>& run, GraphDataset data,
                                      const PredictorOptions& options) {
    detail::require(!data.classes.empty(), "the graphs have no classes to score the run on");
    std::vector<Relation<>::Entry> pairs;
    pairs.reserve(data.classes.size());
    for (const Vertex label : data.classes) {
        pairs.push_back({static_cast<Vertex>(pairs.size()), label});
    }
    const Labels given = Labels::of_classes("graph", data.graphs.size(), data.class_names, pairs);
    std::vector<Vertex> rows =
        run.graphs_digest == detail::digest_of_graphs(data.graphs) ? run.test : given.labelled();
    const detail::GraphServing serving(std::make_shared<const GraphRun<>>(run), std::move(data),
                                       options);
    Evaluation<> evaluation{.notes = serving.notes()};
    const Labels labels =
        detail::in_classes_of(run.class_names, false, given, rows, evaluation.notes);
    detail::require(!rows.empty(),
                    "the data has no labelled example that the run has not learned from");
    evaluation.scores = run.objective.scores<float>(labels, rows, serving.outputs(rows).logits);
    return evaluation;
}

}  // namespace hgnn
