// From a set of graphs to a saved run that labels them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/report/result_sections.hpp"
#include "hgnn/run/graph_run.hpp"
#include "hgnn/run/train_task.hpp"

namespace hgnn {

/// Which graph model to train, by the type of its options. Their `classes` and `relations` are set
/// from the data.
using GraphModelOptions = detail::ModelList<AnyGraphModel<float>>::Options;

/// What train_graph_run can be told.
struct GraphRunOptions {
    GraphModelOptions model{};
    GraphTaskOptions task{};
    /// To keep the rest of these defaults, set one member of it, and not all of it in braces.
    FitOptions fit = usual_fit_options<Gin<float>>();
    std::filesystem::path folder{};  ///< where to save the run; empty saves nothing
    std::string title = "hgnn run";  ///< of the report
    double checkpoint_seconds = 5;   ///< the most training that a kill can undo
};

namespace detail {

inline constexpr double usual_graph_share = 0.8;  // for training

inline const GraphDataset& require_classes(const GraphDataset& data) {
    require(!data.classes.empty(), "the graphs have no classes to train on");
    require(data.class_names.size() >= 2, "the graphs need two named classes, and have ",
            data.class_names.size());
    return data;  // NOLINT(bugprone-return-const-ref-from-parameter): for initialisers.
}

inline GraphTaskOptions with_split(const GraphDataset& data, GraphTaskOptions options) {
    if (!options.split) {
        options.split =
            stratified_split(data.classes, {.train = usual_graph_share, .seed = options.seed});
    }
    return options;
}

/// Examples that bring their graphs' numbers to the report.
template <Real Scalar>
struct NumberedGraphTask : GraphTask<Scalar> {
    NumberedGraphTask(const GraphDataset& data, const Matrix<Scalar>& inputs,
                      const GraphTaskOptions& settings)
        : GraphTask<Scalar>(data.graphs, inputs, data.classes, settings),
          numbers(checked_numbers(data)) {}

    std::vector<std::int64_t> numbers;
};

/// Refers to the data.
template <Real Scalar>
class GraphTraining {
public:
    GraphTraining(const GraphDataset& data, const GraphRunOptions& options)
        : task_{require_classes(data).class_names, graph_encoding(data)},
          features_(graph_features<Scalar>(data, task_.encoding, no_notes_)),
          examples_(data, features_, with_split(data, options.task)) {
        task_.objective = examples_.objective(examples_.labels(task_.class_names));
        task_.graphs_digest = digest_of_graphs(data.graphs);
        task_.test = examples_.split().test;
    }
    GraphTraining(const GraphTraining&) = delete;
    GraphTraining& operator=(const GraphTraining&) = delete;
    ~GraphTraining() = default;

    [[nodiscard]] GraphLabeling<Scalar>& task() { return task_; }

    template <SavedGraphModel M>
    [[nodiscard]] M make(const typename M::Options& options) const {
        return M(task_.shape(), options);
    }

    [[nodiscard]] const NumberedGraphTask<Scalar>& prepared_for(
        const SavedGraphModel auto& /*model*/) const {
        return examples_;
    }

    [[nodiscard]] Json settings() const {
        const Split& split = examples_.split();
        const GraphTaskOptions& options = examples_.options();
        return {
            {"train_graphs", split.train.size()}, {"validation_graphs", split.validation.size()},
            {"test_graphs", split.test.size()},   {"balance_classes", options.balance_classes},
            {"batch_size", options.batch_size},   {"order_seed", options.seed}};
    }

    void fingerprint(Digest& digest) const {
        digest.add(examples_.graphs().offsets()).add(std::span(features_.data(), features_.size()));
        for (const GraphSet::Edges& edges : examples_.graphs().relations()) {
            digest.add(edges.offsets()).add(edges.columns());
            for (Index at = 0; at < edges.entries(); ++at) {
                digest.add(edges.value(at));
            }
        }
        for (const auto* part : {&examples_.split().train, &examples_.split().validation}) {
            digest.add(*part).add(examples_.targets(*part, task_.shape().outputs).columns());
        }
    }

    template <SavedGraphModel M>
    static void add_sections(Report& page, const GraphLabeling<Scalar>& task, const M& model,
                             const NumberedGraphTask<Scalar>& examples) {
        add_sections(page, task, model, examples, examples.numbers);
    }

    template <SavedGraphModel M>
    static void add_sections(Report& page, const GraphLabeling<Scalar>& task, const M& model,
                             const GraphTask<Scalar>& examples,
                             std::span<const std::int64_t> numbers = {}) {
        const GraphSet& graphs = examples.graphs();
        const GraphEncoding& encoding = task.encoding;
        page.data = report_section(
            "Graphs",
            caption(concat(grouped(graphs.size()), " graphs with ", grouped(graphs.vertex_count()),
                           " vertices. A vertex's features are its ",
                           encoding.degrees ? "degree" : "label", ", of which there are ",
                           encoding.labels.size(), ", and ", encoding.attributes.size(),
                           " attributes.")));
        const auto shown = shown_examples(examples.split());
        std::vector<std::string> ids;
        for (const Vertex graph : shown) {
            ids.push_back(graph_id(numbers, graph));
        }
        const Labels labels = examples.labels(task.class_names);
        page.results = result_sections(
            examples.objective(labels), labels, shown, ids,
            infer(model, graphs, examples.features(), shown, examples.options().batch_size),
            {"graphs", shown_set(examples.split())});
    }

private:
    GraphLabeling<Scalar> task_;
    std::vector<std::string> no_notes_;  // an encoding knows all the labels that it was fitted to
    Matrix<Scalar> features_;
    NumberedGraphTask<Scalar> examples_;
};

}  // namespace detail

/// Trains the built-in model of options.model on whole graphs, with features by graph_encoding. It
/// saves and resumes as for vertices.
template <Real Scalar = float>
GraphRun<Scalar> train_graph_run(const GraphDataset& data, const GraphRunOptions& options = {}) {
    return detail::train_chosen<GraphLabeling<Scalar>, AnyGraphModel<Scalar>>(data, options);
}

/// The same for a model of your own. options.model is not read.
template <SavedGraphModel M>
GraphRun<typename M::Scalar, M> train_run(const GraphDataset& data,
                                          const typename M::Options& model_options,
                                          const GraphRunOptions& options = {}) {
    return train_run<GraphLabeling<typename M::Scalar>, M>(data, model_options, options);
}

#ifdef HGNN_COMPILED
extern template GraphRun<float> train_graph_run<float>(const GraphDataset&, const GraphRunOptions&);
#endif

}  // namespace hgnn
