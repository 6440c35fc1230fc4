// The definitions of forecasting.hpp.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/asked.hpp"
#include "hgnn/run/detail/stored_schema.hpp"
#include "hgnn/run/evaluation.hpp"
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
    content.document["rules"] = {{"earlier", earlier_rules},
                                 {"label_width", label_width},
                                 {"learned_at_once", learned_at_once},
                                 {"needed_ids", needed_ids},
                                 {"scale", encode_fields(shape.scale)},
                                 {"answers_until", encode_fields(answers_until)}};
    if (scored) {
        content.files[detail::scored_file] = encode_parameters(*scored);
    }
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
    const detail::Json& rules = json.at("rules");
    task.earlier_rules = rules.at("earlier").get<bool>();
    task.label_width = rules.value("label_width", Index{0});
    task.learned_at_once = decode_fields<std::vector<std::string>>(
        rules.value("learned_at_once", detail::Json::array()));
    task.needed_ids =
        decode_fields<std::vector<std::uint64_t>>(rules.value("needed_ids", detail::Json::array()));
    Shape shape{stored.paths, json.at("target_type").get<std::string>(),
                std::max<Index>(std::ssize(task.class_names), 1),
                decode_fields<std::vector<StepProfile>>(json.at("steps"))};
    shape.dates = json.at("dates").get<bool>();
    shape.scale = decode_fields<HistoryScale>(rules.value("scale", encode_fields(HistoryScale())));
    task.answers_until =
        decode_fields<std::optional<Time>>(rules.value("answers_until", detail::Json()));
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
    const Index count = horizon && !timeline.asked ? std::ssize(timeline.examples) : 0;
    detail::require(
        count == 0 || labels.numeric() == class_names.empty(),
        R"(the labels are not read as in training; give them a "task" in the manifest)");
    const Index classes = std::max<Index>(std::ssize(class_names), 1);
    const ColumnEncoding code{.categories = class_names,
                              .code_width = label_width < classes ? label_width : 0};
    PastLabels<float> past{
        {}, Matrix<float>::Zero(count, code.code_width > 0 ? code.code_width : classes)};
    if (const auto& asked = timeline.asked; asked && horizon) {
        past = {asked->past, Matrix<float>::Zero(std::ssize(asked->past),
                                                 asked->past_classes ? past.vectors.cols() : 1)};
        for (Index row = 0; const double value : asked->past_values) {
            float* vector = detail::row_data(past.vectors, row++);
            if (!asked->past_classes) {
                *vector = static_cast<float>(ColumnEncoding{.log = true}.transformed(value));
            } else if (const Index own = detail::place_of_class(
                           class_names, asked->class_names[static_cast<std::size_t>(value)]);
                       own < classes) {
                code.encode_category_number(static_cast<Vertex>(own), vector);
            }
        }
        return past;
    }
    std::vector<Index> places;
    for (const std::string& own : labels.class_names()) {
        places.push_back(detail::place_of_class(class_names, own));
    }
    for (Vertex row = 0; row < count; ++row) {
        past.known.push_back(
            {timeline.examples[row].vertex, timeline.answered_at(row, horizon.value_or(0))});
        if (objective.numbers) {
            past.vectors(row, 0) =
                static_cast<float>(objective.numbers->output(labels.values({&row, 1})[0]));
        }
        for (const Vertex label : labels.of(row)) {
            if (places[label] < std::ssize(class_names)) {
                code.encode_category_number(static_cast<Vertex>(places[label]),
                                            detail::row_data(past.vectors, row));
            }
        }
    }
    return past;
}

HGNN_INLINE ForecastRun<> decode_as(std::type_identity<ForecastTask> /*task*/, RunContent& content,
                                    const Registry& models) {
    return detail::decode_with_scored<ForecastTask>(content, models);
}

}  // namespace hgnn
