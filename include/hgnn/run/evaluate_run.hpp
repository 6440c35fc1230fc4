// The scores of a saved run on labelled data, leaving out what the run has learned from.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/any_run.hpp"
#include "hgnn/run/evaluate_links.hpp"

namespace hgnn {

struct Evaluation {
    Scores scores{};
    std::vector<std::string> notes{};  ///< for people: what was left out, and how the data differs
};

namespace detail {

/// The labels under the run's numbering of the classes. A row with another class leaves `rows`.
inline Labels in_classes_of(const std::vector<std::string>& names, bool multi_label,
                            const Labels& labels, std::vector<Vertex>& rows,
                            std::vector<std::string>& notes) {
    require(labels.numeric() == names.empty(), "the run predicts ",
            names.empty() ? "numbers" : "classes",
            ", and these labels are not read as such; give them a \"task\" in the manifest");
    if (labels.numeric()) {
        return labels;
    }
    std::vector<Vertex> numbers;
    numbers.reserve(labels.classes());
    for (const std::string& name : labels.class_names()) {
        numbers.push_back(static_cast<Vertex>(std::ranges::find(names, name) - names.begin()));
    }
    const auto unknown = std::erase_if(rows, [&](Vertex row) {
        return std::ranges::any_of(labels.of(row),
                                   [&](Vertex c) { return numbers[c] == std::ssize(names); });
    });
    if (unknown > 0) {
        notes.push_back(concat("examples of a class that training never saw, left out: ", unknown));
    }
    std::vector<Relation<>::Entry> pairs;
    for (const Vertex row : rows) {
        for (const Vertex c : labels.of(row)) {
            pairs.push_back({row, numbers[c]});
        }
    }
    return Labels::of_classes(labels.type(), labels.rows(), names, pairs, {multi_label});
}

template <class AnyPredictor>
Evaluation evaluate_rows(const AnyPredictor& predictor, const Objective& objective,
                         const Labels& given, std::vector<Vertex> rows) {
    const auto& run = predictor.run();
    Evaluation evaluation{.notes = predictor.serving().notes()};
    const Labels labels =
        in_classes_of(run.class_names, objective.multi_label, given, rows, evaluation.notes);
    require(!rows.empty(), "the data has no labelled example that the run has not learned from");
    evaluation.scores = visit_model(run.model, [&]<class M>(const M& model) {
        return objective.scores<typename M::Scalar>(
            labels, rows, predictor.serving().outputs(run, model, rows).logits,
            threshold_of(model));
    });
    return evaluation;
}

}  // namespace detail

/// Scores the labelled vertices that the run was neither trained nor validated on. On the data of
/// training those are its test set. If the data has a split whose test set is all such, it takes
/// that. `data` must have been loaded with the run's encoding.
template <Real Scalar, class Models>
Evaluation evaluate_run(Run<Scalar, Models> run, Dataset<Scalar> data,
                        const PredictorOptions& options = {}) {
    const Labels labels = data.labels;
    const std::vector<Vertex> test = data.split ? data.split->test : std::vector<Vertex>();
    detail::require(!labels.labelled().empty() && labels.type() == run.target_type,
                    "the data has no labels of '", run.target_type, "' to score the run on");
    const Predictor<Scalar, Models> predictor(std::move(run), std::move(data), options);
    const Run<Scalar, Models>& own = predictor.run();
    const IdTable& ids = predictor.graph().ids(own.schema().vertex_type(own.target_type));
    const IdTable& seen = own.seen.size() > 0 ? own.seen : own.known_labels.ids();
    const auto was_seen = [&](Vertex vertex) {
        return !predictor.serving().has_other_rows() &&
               seen.find(detail::known_spelling(seen, ids[vertex])).has_value();
    };
    std::vector<Vertex> rows =
        test.empty() || std::ranges::any_of(test, was_seen) ? labels.labelled() : test;
    std::erase_if(rows, was_seen);
    Evaluation evaluation =
        detail::evaluate_rows(predictor, own.checked_objective(), labels, std::move(rows));
    if (own.seen.size() == 0) {
        evaluation.notes.emplace_back(
            "the run does not list all the vertices that it learned from; if the data has any of "
            "them, these scores are too good");
    }
    return evaluation;
}

/// Scores the run's test set if these are the graphs of training, and otherwise all of them.
template <Real Scalar, class Models>
Evaluation evaluate_run(GraphRun<Scalar, Models> run, GraphDataset data,
                        const PredictorOptions& options = {}) {
    detail::require(!data.classes.empty(), "the graphs have no classes to score the run on");
    std::vector<Relation<>::Entry> pairs;
    pairs.reserve(data.classes.size());
    for (const Vertex label : data.classes) {
        pairs.push_back({static_cast<Vertex>(pairs.size()), label});
    }
    const Labels labels = Labels::of_classes("graph", data.graphs.size(), data.class_names, pairs);
    std::vector<Vertex> rows =
        run.graphs_digest == detail::digest_of_graphs(data.graphs) ? run.test : labels.labelled();
    const GraphPredictor<Scalar, Models> predictor(std::move(run), std::move(data), options);
    return detail::evaluate_rows(predictor, predictor.run().objective, labels, std::move(rows));
}

/// Scores the examples that are later than all that the run has learned from, each as of its own
/// time.
template <Real Scalar, class Models>
Evaluation evaluate_run(ForecastRun<Scalar, Models> run, TimedDataset<Scalar> data,
                        const PredictorOptions& options = {}) {
    const Forecaster<Scalar, Models> forecaster(std::move(run), std::move(data), options);
    const ForecastRun<Scalar, Models>& own = forecaster.run();
    const Timeline& timeline = forecaster.serving().timeline();
    std::vector<Vertex> rows = timeline.labels.labelled();
    std::erase_if(rows,
                  [&](Vertex row) { return timeline.examples[row].time <= own.learned_until; });
    Evaluation evaluation{.notes = forecaster.serving().data_notes()};
    if (own.settings.contains("frozen_at")) {
        evaluation.notes.emplace_back(
            "training froze the data; here each example sees all rows before its time");
    }
    const Labels labels = detail::in_classes_of(own.class_names, own.objective.multi_label,
                                                timeline.labels, rows, evaluation.notes);
    detail::require(
        !rows.empty(),
        "the data has no labelled example later than those that the run has learned from");
    std::vector<Example> examples(rows.size());
    std::ranges::transform(rows, examples.begin(),
                           [&](Vertex row) { return timeline.examples[row]; });
    const Matrix<Scalar> outputs = detail::visit_model(own.model, [&](const auto& model) {
        return forecaster.serving().outputs(model, examples).logits;
    });
    evaluation.scores = own.objective.template scores<Scalar>(labels, rows, outputs);
    return evaluation;
}

/// Loads data with its labels, as the run's training data was loaded.
template <Real Scalar, class Models>
Dataset<Scalar> load_labelled_for(const Run<Scalar, Models>& run, const std::string& source,
                                  LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.numeric_labels = run.class_names.empty();
    options.multi_label = run.multi_label;
    return load_dataset<Scalar>(source, options);
}
template <Real Scalar, class Models>
GraphDataset load_labelled_for(const GraphRun<Scalar, Models>& run, const std::string& source,
                               const LoadOptions& options = {}) {
    return detail::load_graphs_for(run.encoding, source, options, true);
}

template <Real Scalar, class Models>
TimedDataset<Scalar> load_labelled_for(const ForecastRun<Scalar, Models>& run,
                                       const std::string& source, LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.numeric_labels = run.class_names.empty();
    return TimedDataset(load_dataset<Scalar>(source, options));
}

#ifdef HGNN_COMPILED
extern template Evaluation evaluate_run(ForecastRun<float>, TimedDataset<float>,
                                        const PredictorOptions&);
extern template Evaluation evaluate_run(Run<float>, Dataset<float>, const PredictorOptions&);
extern template Evaluation evaluate_run(GraphRun<float>, GraphDataset, const PredictorOptions&);
#endif

}  // namespace hgnn
