// The definitions that plan, train and save a run on whole graphs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hgnn/report/result_sections.hpp"
#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/tasks/graphs/graph_ids.hpp"
#include "hgnn/tasks/graphs/graph_run.hpp"

namespace hgnn {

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
struct NumberedGraphTask : GraphTask<float> {
    NumberedGraphTask(const GraphDataset& data, const Matrix<float>& inputs,
                      const GraphTaskOptions& settings)
        : GraphTask<float>(data.graphs, inputs, data.classes, settings),
          numbers(checked_numbers(data)) {}

    std::vector<std::int64_t> numbers;
};

/// Refers to the data.
class GraphTraining {
public:
    GraphTraining(const GraphDataset& data, const GraphRunOptions& options)
        : task_{require_classes(data).class_names, graph_encoding(data)},
          features_(graph_features<float>(data, task_.encoding, no_notes_)),
          examples_(data, features_, with_split(data, options.task)) {
        task_.objective = examples_.objective(examples_.labels(task_.class_names));
        task_.graphs_digest = digest_of_graphs(data.graphs);
        task_.test = examples_.split().test;
    }
    GraphTraining(const GraphTraining&) = delete;
    GraphTraining& operator=(const GraphTraining&) = delete;
    ~GraphTraining() = default;

    [[nodiscard]] GraphLabeling& task() { return task_; }

    [[nodiscard]] std::shared_ptr<GraphModule> make(const GraphKind& kind,
                                                    const ModelOptions& options) const {
        return kind.make(task_.shape(), options);
    }

    [[nodiscard]] const NumberedGraphTask& prepared_for(const GraphModule& /*model*/) const {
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

    static void add_sections(Report& page, const GraphLabeling& task, const GraphModule& model,
                             const NumberedGraphTask& examples) {
        add_sections(page, task, model, examples, examples.numbers);
    }

    static void add_sections(Report& page, const GraphLabeling& task, const GraphModule& model,
                             const GraphTask<float>& examples,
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
    GraphLabeling task_;
    std::vector<std::string> no_notes_;  // an encoding knows all the labels that it was fitted to
    Matrix<float> features_;
    NumberedGraphTask examples_;
};

}  // namespace detail

HGNN_INLINE RunPlan<GraphRunOptions> plan_run(const GraphDataset& data, const RunRequest& request,
                                              const Registry& models) {
    detail::NamedSettings given(request.settings);
    RunPlan<GraphRunOptions> plan;
    SplitOptions split{.train = detail::usual_graph_share};
    const bool sized = detail::take_common(request, given, plan, split);
    const auto fold =
        detail::take_fold(given, detail::require_classes(data).classes, sized, split.seed);
    plan.options.task.split = fold ? *fold : stratified_split(data.classes, split);
    detail::note_idle_threshold(data.class_names.size() == 2, plan);
    if (plan.options.task.split->test.empty()) {
        plan.notes.emplace_back(
            "`train_size` and `validation_size` leave no graph for the test set");
    }
    if (plan.options.task.batch_size == 0) {
        plan.options.task.batch_size = GraphTaskOptions().batch_size;
    }
    detail::take_quickest<GraphLabeling>(models, given, "whole graphs", plan);
    detail::finish_plan<GraphLabeling>(models, given, plan.model, plan);
    return plan;
}

HGNN_INLINE GraphRun<> train_graph_run(const GraphDataset& data, const GraphRunOptions& options,
                                       const Registry& models) {
    return detail::train_built_in<GraphLabeling>(data, options, models);
}

HGNN_INLINE void GraphLabeling::save(const Module& /*model*/, RunContent& content) const {
    content.document["class_names"] = class_names;
    content.document["encoding"] = encode_fields(encoding);
    content.document["objective"] = encode_fields(objective);
    content.document["graphs_digest"] = graphs_digest;
    content.document["test"] = test;
}

}  // namespace hgnn
