// The task of answering for a vertex at a time, from what was known before then, as a run
// remembers it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/timed_models.hpp"
#include "hgnn/run/detail/vertex_files.hpp"
#include "hgnn/run/prediction.hpp"
#include "hgnn/run/task.hpp"

namespace hgnn {

/// A data set that has a timeline. Its type tells plan_run and the others which task it is for.
template <Real Scalar>
struct TimedDataset : Dataset<Scalar> {
    explicit TimedDataset(Dataset<Scalar> data) : Dataset<Scalar>(std::move(data)) {
        detail::require(
            this->timeline.has_value(),
            R"(the data has no times; give the labels, or their vertices, a "time" in the manifest)");
    }
};

struct ForecastOptions;

namespace detail {
template <Real Scalar>
class ForecastTraining;
template <Real Scalar>
class ForecastServing;
}  // namespace detail

/// The Task of a ForecastRun. Its models are SavedTimedModels.
template <Real Scalar>
struct Forecasting {
    using Shape = HistoryShape;
    using Scores = hgnn::Scores;
    using Data = TimedDataset<Scalar>;
    using Options = ForecastOptions;
    using Training = detail::ForecastTraining<Scalar>;
    using Serving = detail::ForecastServing<Scalar>;
    using Answer = Prediction<Scalar>;

    static constexpr std::string_view name = "forecasts";

    std::vector<std::string> class_names{};  ///< empty for numbers
    Objective objective{};
    FeatureEncoding encoding{};     ///< load_data_for reads later data by it
    std::optional<Time> horizon{};  ///< set if the model reads past labels
    Time learned_until = 0;         ///< the time of the last training or validation example
    bool at_own_times = false;      ///< each example was at the time of its vertex

    void save(const SavedTimedModel auto& model, RunContent& content) const {
        const HistoryShape& shape = model.shape();
        const Schema& schema = shape.schema();
        detail::Json vertex_types = detail::Json::array();
        for (const std::string& type : schema.vertex_types()) {
            vertex_types.push_back(
                {{"name", type},
                 {"features", encode_fields(shape.vertex_features[vertex_types.size()])}});
        }
        detail::Json edge_types = detail::encode_edge_types(schema);
        for (std::size_t type = 0; type < edge_types.size(); ++type) {
            edge_types[type]["features"] = encode_fields(shape.edge_features[type]);
        }
        content.document["model"]["relations"] = shape.paths.names();
        content.document.update(
            {{"schema", {{"vertex_types", vertex_types}, {"edge_types", edge_types}}},
             {"steps", encode_fields(shape.steps)},
             {"target_type", shape.type},
             {"class_names", class_names},
             {"objective", encode_fields(objective)},
             {"dates", shape.dates},
             {"horizon", encode_fields(horizon)},
             {"learned_until", learned_until},
             {"at_own_times", at_own_times}});
    }

    static std::pair<Forecasting, Shape> load(const RunContent& content) {
        const detail::Json& json = content.document;
        Forecasting task{json.at("class_names").get<std::vector<std::string>>(),
                         decode_fields<Objective>(json.at("objective")),
                         {},
                         decode_fields<std::optional<Time>>(json.at("horizon")),
                         json.at("learned_until").get<Time>(),
                         json.at("at_own_times").get<bool>()};
        Shape shape{named_paths(detail::decode_schema(json.at("schema")),
                                json.at("model").at("relations").get<std::vector<std::string>>()),
                    json.at("target_type").get<std::string>(),
                    std::max<Index>(std::ssize(task.class_names), 1),
                    decode_fields<std::vector<StepProfile>>(json.at("steps"))};
        shape.dates = json.at("dates").get<bool>();
        for (const bool edges : {false, true}) {
            for (const detail::Json& type :
                 json.at("schema").at(edges ? "edge_types" : "vertex_types")) {
                const auto layout = decode_fields<FeatureLayout>(type.at("features"));
                const auto type_name = type.at("name").get<std::string>();
                (edges ? shape.edge_features : shape.vertex_features).push_back(layout);
                task.encoding[edges ? edge_encoding_key(type_name) : type_name] = layout.columns;
            }
        }
        return {std::move(task), std::move(shape)};
    }

    /// The data's labels as inputs, in the run's classes, each from when it is known.
    [[nodiscard]] PastLabels<Scalar> past_labels(const Timeline& timeline) const {
        const Labels& labels = timeline.labels;
        const Index count = horizon ? std::ssize(timeline.examples) : 0;
        detail::require(
            count == 0 || labels.numeric() == class_names.empty(),
            R"(the labels are not read as in training; give them a "task" in the manifest)");
        PastLabels<Scalar> past{
            {}, Matrix<Scalar>::Zero(count, std::max<Index>(std::ssize(class_names), 1))};
        for (Vertex row = 0; row < count; ++row) {
            past.known.push_back(
                {timeline.examples[row].vertex, timeline.examples[row].time + horizon.value_or(0)});
            if (objective.numbers) {
                past.vectors(row, 0) =
                    static_cast<Scalar>(objective.numbers->output(labels.values({&row, 1})[0]));
            }
            for (const Vertex label : labels.of(row)) {
                if (const auto found = std::ranges::find(class_names, labels.class_names()[label]);
                    found != class_names.end()) {
                    past.vectors(row, found - class_names.begin()) = 1;
                }
            }
        }
        return past;
    }
};

/// A trained model of timed examples, with all that forecasting needs. save_run saves it.
template <Real Scalar, class Models = AnyTimedModel<Scalar>>
using ForecastRun = TaskRun<Forecasting<Scalar>, Models>;

/// Loads the run of a built-in model of timed examples.
template <Real Scalar = float>
ForecastRun<Scalar> load_forecast_run(const std::filesystem::path& folder) {
    return load_run<Forecasting<Scalar>, AnyTimedModel<Scalar>>(folder);
}

#ifdef HGNN_COMPILED
extern template ForecastRun<float> load_forecast_run<float>(const std::filesystem::path&);
#endif

}  // namespace hgnn
