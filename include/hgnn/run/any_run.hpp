// Runs and data of whichever built-in task, for programs that take both by name.
//
//     const auto serve = [](auto run) {
//         const auto predictor = make_predictor(run, load_data_for(run, "shop.json"));
//     };
//     std::visit(serve, load_any_run("runs/shop"));
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <variant>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/data/tu.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/run/forecaster.hpp"
#include "hgnn/run/graph_run.hpp"
#include "hgnn/run/predictor.hpp"
#include "hgnn/run/recommender.hpp"

namespace hgnn {

/// Later versions may add tasks, so visit these with a generic lambda.
template <Real Scalar>
using AnyRun = std::variant<Run<Scalar>, GraphRun<Scalar>, ForecastRun<Scalar>, LinkRun<Scalar>>;
template <Real Scalar>
using AnyData =
    std::variant<Dataset<Scalar>, GraphDataset, TimedDataset<Scalar>, LinkDataset<Scalar>>;

/// The run of any built-in task and model, from what read_run_content gave.
template <Real Scalar = float>
AnyRun<Scalar> decode_any_run(RunContent content) {
    if (content.document.at("task") == GraphLabeling<Scalar>::name) {
        return detail::decode_run<GraphLabeling<Scalar>, AnyGraphModel<Scalar>>(std::move(content));
    }
    if (content.document.at("task") == Forecasting<Scalar>::name) {
        return detail::decode_run<Forecasting<Scalar>, AnyTimedModel<Scalar>>(std::move(content));
    }
    if (content.document.at("task") == Linking<Scalar>::name) {
        return detail::decode_run<Linking<Scalar>, AnyLinkModel<Scalar>>(std::move(content));
    }
    return Run<Scalar>(
        detail::decode_run<VertexLabeling<Scalar>, AnyModel<Scalar>>(std::move(content)));
}

/// Loads the run of any built-in task and model.
template <Real Scalar = float>
AnyRun<Scalar> load_any_run(const std::filesystem::path& folder) {
    return decode_any_run<Scalar>(read_run_content(folder));
}

/// Whether `source` names whole graphs, and not one graph for load_dataset.
inline bool names_graphs(const std::string& source) {
    return !names_dataset(source) && is_tu_folder(source);
}

/// A TU folder, with its attributes, or else what load_dataset opens.
template <Real Scalar = float>
AnyData<Scalar> load_any_data(const std::string& source, const LoadOptions& options = {},
                              TuOptions tu = {}) {
    if (options.files == nullptr && names_graphs(source)) {
        detail::require(!options.multi_label, "`multi_label` does not apply to a TU folder");
        tu.attributes = true;
        tu.strict = tu.strict || options.strict;
        return read_tu(source, tu);
    }
    detail::require(!tu.edge_labels && !tu.directed,
                    "`edge_labels` and `directed` are for TU folders");
    Dataset<Scalar> data = load_dataset<Scalar>(source, options);
    if (data.links) {
        return LinkDataset(std::move(data));
    }
    return data.timeline ? AnyData<Scalar>(TimedDataset(std::move(data)))
                         : AnyData<Scalar>(std::move(data));
}

namespace detail {

/// A label table may name vertices that no other table has, so the labels are read where they can
/// be.
template <Real Scalar>
Dataset<Scalar> load_to_predict(const std::string& source, LoadOptions options) {
    detail::require(options.files != nullptr || !names_graphs(source), source,
                    " is a TU folder, and the run labels the vertices of one graph");

    try {
        return load_dataset<Scalar>(source, options);
    } catch (const detail::JoinError&) {
        throw;
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        options.labels = false;
        Dataset<Scalar> data = load_dataset<Scalar>(source, options);
        data.notes.push_back(detail::concat("predicting without the labels: ", error.what()));
        return data;
    }
}

inline GraphDataset load_graphs_for(const GraphEncoding& encoding, const std::string& source,
                                    const LoadOptions& options, bool classes) {
    require(options.files == nullptr && !names_dataset(source),
            "the run labels whole graphs, so it needs a TU folder, which ", source, " is not");
    return read_tu(source, {encoding.edge_labels, encoding.directed, !encoding.attributes.empty(),
                            classes, options.strict});
}

template <class Data>
inline constexpr bool answers_in_time = false;
template <Real Scalar>
inline constexpr bool answers_in_time<TimedDataset<Scalar>> = true;
template <Real Scalar>
inline constexpr bool answers_in_time<LinkDataset<Scalar>> = true;

}  // namespace detail

/// Loads data to predict on, as the run's training data was loaded.
template <Real Scalar, class Models>
Dataset<Scalar> load_data_for(const Run<Scalar, Models>& run, const std::string& source,
                              LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.numeric_labels = run.class_names.empty();
    return detail::load_to_predict<Scalar>(source, std::move(options));
}

/// The same for forecasts.
template <Real Scalar, class Models>
TimedDataset<Scalar> load_data_for(const ForecastRun<Scalar, Models>& run,
                                   const std::string& source, LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.numeric_labels = run.class_names.empty();
    options.timed = true;
    return TimedDataset(detail::load_to_predict<Scalar>(source, std::move(options)));
}

/// The same for links. Tables of held-out edges are not read, and the manifest need not have
/// "links".
template <Real Scalar, class Models>
LinkDataset<Scalar> load_data_for(const LinkRun<Scalar, Models>& run, const std::string& source,
                                  LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.labels = false;
    Dataset<Scalar> data = load_dataset<Scalar>(source, options);
    data.links = data.links.value_or(LinkTargets());
    return LinkDataset(std::move(data));
}

/// The same for whole graphs, from a TU folder, whose classes are not read.
template <Real Scalar, class Models>
GraphDataset load_data_for(const GraphRun<Scalar, Models>& run, const std::string& source,
                           const LoadOptions& options = {}) {
    return detail::load_graphs_for(run.encoding, source, options, false);
}

/// PredictorOptions::at for this data, from a date or a number that a user wrote.
template <class Data>
Time answer_time([[maybe_unused]] const Data& data, [[maybe_unused]] const std::string& text) {
    if constexpr (detail::answers_in_time<Data>) {
        if (data.timeline) {
            return tools::time_named(text, data.timeline->dates, "`at`");
        }
    }
    detail::fail("`at` is for a run that was trained with times");
}

/// The predictor of a run's task.
template <Real Scalar, class Models>
Predictor<Scalar, Models> make_predictor(Run<Scalar, Models> run, Dataset<Scalar> data,
                                         const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}
template <Real Scalar, class Models>
GraphPredictor<Scalar, Models> make_predictor(GraphRun<Scalar, Models> run, GraphDataset data,
                                              const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}

template <Real Scalar, class Models>
Forecaster<Scalar, Models> make_predictor(ForecastRun<Scalar, Models> run,
                                          TimedDataset<Scalar> data,
                                          const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}

template <Real Scalar, class Models>
Recommender<Scalar, Models> make_predictor(LinkRun<Scalar, Models> run, LinkDataset<Scalar> data,
                                           const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}

#ifdef HGNN_COMPILED
extern template AnyRun<float> decode_any_run<float>(RunContent);
#endif

}  // namespace hgnn
