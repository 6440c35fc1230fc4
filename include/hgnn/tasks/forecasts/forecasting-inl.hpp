// The definitions of forecasting.hpp.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/detail/stored_schema.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"

namespace hgnn {

HGNN_INLINE void ForecastTask::save(const Module& model, RunContent& content) const {
    const HistoryShape& shape = model.shape();
    detail::StoredSchema stored{shape.paths};
    for (const std::string& type : shape.schema().vertex_types()) {
        const FeatureLayout& layout = shape.vertex_features[stored.widths.size()];
        stored.widths.push_back(layout.width);
        stored.encoding[type] = layout.columns;
    }
    for (const EdgeType& type : shape.schema().edge_types()) {
        const FeatureLayout& layout = shape.edge_features[stored.edge_widths.size()];
        stored.edge_widths[type.name] = layout.width;
        stored.encoding[edge_encoding_key(type.name)] = layout.columns;
    }
    detail::encode_schema(stored, content.document);
    content.document.update({{"steps", encode_fields(shape.steps)},
                             {"target_type", shape.type},
                             {"class_names", class_names},
                             {"objective", encode_fields(objective)},
                             {"dates", shape.dates},
                             {"horizon", encode_fields(horizon)},
                             {"learned_until", learned_until},
                             {"at_own_times", at_own_times}});
}

HGNN_INLINE std::pair<ForecastTask, HistoryShape> ForecastTask::load(const RunContent& content) {
    const detail::Json& json = content.document;
    detail::StoredSchema stored = detail::decode_schema(json);
    ForecastTask task{decode_fields<std::vector<std::string>>(json.at("class_names")),
                      decode_fields<Objective>(json.at("objective")),
                      stored.encoding,
                      decode_fields<std::optional<Time>>(json.at("horizon")),
                      json.at("learned_until").get<Time>(),
                      json.at("at_own_times").get<bool>()};
    Shape shape{stored.paths, json.at("target_type").get<std::string>(),
                std::max<Index>(std::ssize(task.class_names), 1),
                decode_fields<std::vector<StepProfile>>(json.at("steps"))};
    shape.dates = json.at("dates").get<bool>();
    for (const std::string& type : shape.schema().vertex_types()) {
        shape.vertex_features.push_back(
            {stored.widths[shape.vertex_features.size()], stored.encoding[type]});
    }
    for (const EdgeType& type : shape.schema().edge_types()) {
        shape.edge_features.push_back(
            {stored.edge_widths[type.name], stored.encoding[edge_encoding_key(type.name)]});
    }
    return {std::move(task), std::move(shape)};
}

HGNN_INLINE PastLabels<float> ForecastTask::past_labels(const Timeline& timeline) const {
    const Labels& labels = timeline.labels;
    const Index count = horizon ? std::ssize(timeline.examples) : 0;
    detail::require(
        count == 0 || labels.numeric() == class_names.empty(),
        R"(the labels are not read as in training; give them a "task" in the manifest)");
    PastLabels<float> past{{},
                           Matrix<float>::Zero(count, std::max<Index>(std::ssize(class_names), 1))};
    for (Vertex row = 0; row < count; ++row) {
        past.known.push_back(
            {timeline.examples[row].vertex, timeline.examples[row].time + horizon.value_or(0)});
        if (objective.numbers) {
            past.vectors(row, 0) =
                static_cast<float>(objective.numbers->output(labels.values({&row, 1})[0]));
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

HGNN_INLINE ForecastRun<> decode_as(std::type_identity<ForecastTask> /*task*/, RunContent& content,
                                    const Registry& models) {
    return detail::decode_built_in<ForecastTask>(content, models);
}

}  // namespace hgnn
