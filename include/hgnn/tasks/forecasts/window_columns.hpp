// Names the window model's summaries in words about the user's tables.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/inputs/window_summaries.hpp"
#include "hgnn/tasks/forecasts/summary_columns.hpp"

namespace hgnn::detail {

/// What lies one step on: a table's name, or that of the key that leads to it.
inline std::string step_words(const HistoryShape& shape, Step step) {
    const Schema& schema = shape.schema();
    const EdgeType& type = schema.type_of(step);
    if (type.name == past_labels_name) {
        return shape.scale.asked_rows.empty() ? "past labels" : shape.scale.asked_rows;
    }
    const std::string& from = schema.vertex_types()[type.from];
    std::string key = type.name.substr(type.name.starts_with(from + '_') ? from.size() + 1 : 0);
    const auto forward =
        std::ranges::find(shape.steps, schema.name({step.edge_type, false}), &StepProfile::name);
    if (!step.reversed || forward == shape.steps.end() || forward->many) {
        return key;
    }
    const auto alike = std::ranges::count_if(schema.edge_types(), [&](const EdgeType& other) {
        return other.from == type.from && other.to == type.to;
    });
    return alike > 1 || type.from == type.to ? concat(from, " by ", key) : from;
}

/// Such as "the Votes of its Posts". `steps` is how many of the path's it takes in.
inline std::string path_words(const HistoryShape& shape, const RowStream& stream, Index steps) {
    std::string words;
    for (Index n = 0; n < steps; ++n) {
        const Step step = stream.path()[n];
        const char* latest = n < stream.fan() && shape.profile(step).many ? "latest " : "";
        words = concat(n == 0 ? "its " : "the ", latest, step_words(shape, step),
                       n == 0 ? "" : " of ", words);
    }
    return words;
}

class WindowWords {
public:
    WindowWords(const HistoryShape& shape, const WindowPath& path)
        : shape_(shape), path_(path), rows_(path_words(shape, path.stream, path.stream.tail())) {
        for (Index n = path.stream.tail(); n < std::ssize(path.stream.path()); ++n) {
            tail_ += step_words(shape, path.stream.path()[n]) + '.';
        }
    }

    [[nodiscard]] std::string subject(const std::string& column) const {
        if (rows_.empty()) {
            return column.empty() ? "its age" : "its " + column;
        }
        return column.empty()
                   ? "the number and the times of " +
                         path_words(shape_, path_.stream, std::ssize(path_.stream.path()))
                   : concat(tail_, column, " of ", rows_);
    }

    /// `column` is that of the summary's value, if it has one.
    [[nodiscard]] ChannelColumn of(const WindowSummary& summary, ChannelColumn column) const {
        using Kind = WindowSummary::Kind;
        const bool share = column.kind == ChannelColumn::Kind::category ||
                           column.kind == ChannelColumn::Kind::missing;
        const std::string value = tail_ + column.column + (share ? " = " + column.category : "");
        const std::string rows = tail_.empty() || summary.value >= 0
                                     ? rows_
                                     : concat(rows_, " with a ", tail_.substr(0, tail_.size() - 1));
        const std::string since = shape_.dates ? "days since " : "time since ";
        const double unit = shape_.scale.unit / (shape_.dates ? seconds_in_day : 1);
        const auto tally = [&](std::string statistic, const std::string& words) {
            return ChannelColumn{.column = column.column,
                                 .statistic = std::move(statistic),
                                 .log = true,
                                 .unit = summary.is_rate() ? 1 / WindowSummary::units_in_rate : 1,
                                 .words = words + window(summary)};
        };
        const auto age = [&](std::string statistic, const std::string& words) {
            return ChannelColumn{.statistic = std::move(statistic),
                                 .log = true,
                                 .unit = unit / WindowSummary::steps_in_unit,
                                 .words = since + words,
                                 .none = static_cast<float>(std::log1p(
                                     WindowSummary::steps_in_unit * WindowSummary::oldest))};
        };
        switch (summary.kind) {
            case Kind::value:
                column.words = rows.empty() ? "its " + value : concat(value, " of ", rows);
                return column;
            case Kind::any:
                return {.statistic = "any",
                        .kind = ChannelColumn::Kind::category,
                        .words = "having " + rows};
            case Kind::age:
                return age("age", rows.empty() ? "it was added" : rows);
            case Kind::staleness:
                return age("staleness", "the data was frozen");
            case Kind::count:
                return tally("count", "the number of " + rows);
            case Kind::occasions:
                return tally("occasions", concat("the number of ", occasion(), "s of ", rows));
            case Kind::distinct:
                return tally("distinct",
                             concat("the number of different ",
                                    shape_.schema().vertex_types()[path_.end_type], " in ", rows_));
            case Kind::sum:
                return tally("sum", column.column.empty()
                                        ? "the number of " + rows
                                        : concat("the total ", value, " of ", rows));
            case Kind::since:
                return age("since",
                           concat("the ", ordinals.at(summary.occasions),
                                  summary.occasions > 1 ? " " + occasion() : "", " of ", rows));
            case Kind::since_linear:
                return {.statistic = "since_up_to",
                        .unit = unit,
                        .words = concat(since, "the latest of ", rows, ", up to ", 4 * unit, ",")};
            default:
                return statistic(summary, std::move(column),
                                 share ? concat("the share of ", rows, " with ", value)
                                       : concat(value, " of ", rows));
        }
    }

private:
    static constexpr std::array<const char*, 4> ordinals = {"first", "latest", "second latest",
                                                            "third latest"};

    [[nodiscard]] std::string occasion() const {
        return shape_.dates && shape_.scale.unit >= 4 * seconds_in_day ? "day" : "time";
    }

    [[nodiscard]] std::string window(const WindowSummary& summary) const {
        const auto text = [&](double units) {
            return span_text(units * shape_.scale.unit, shape_.dates);
        };
        if (summary.span == WindowSummary::forever) {
            return "";
        }
        if (summary.gap > 0) {
            return concat(" from ", text(summary.span), " to ", text(summary.gap), " ago");
        }
        return concat(summary.is_rate() ? " per " + text(1) : "", " in the last ",
                      text(summary.span));
    }

    [[nodiscard]] ChannelColumn statistic(const WindowSummary& summary, ChannelColumn column,
                                          const std::string& words) const {
        using Kind = WindowSummary::Kind;
        const std::array<const char*, 4> names = {"mean", "deviation", "minimum", "maximum"};
        column.statistic =
            names.at(static_cast<std::size_t>(summary.kind) - static_cast<std::size_t>(Kind::mean));
        column.words = words.starts_with("the share of ")
                           ? words
                           : concat("the ", column.statistic,
                                    summary.kind == Kind::deviation ? " of " : " ", words);
        if (summary.occasions > 0) {
            column.words +=
                concat(" on the latest ",
                       summary.occasions > 1 ? concat(summary.occasions, " ", occasion(), "s")
                                             : occasion(),
                       " with any");
        }
        if (summary.kind == Kind::deviation) {
            column.kind = column.log || column.numbers
                              ? ChannelColumn::Kind::part
                              : column.kind;  // it has no unit of the user's
            column.offset = 0;
        }
        column.none =
            column.kind == ChannelColumn::Kind::number ? std::optional(0.0F) : std::nullopt;
        return column;
    }

    const HistoryShape& shape_;
    const WindowPath& path_;
    std::string rows_;
    std::string tail_;
};

/// One for each of the chosen summaries.
inline std::vector<ChannelColumn> window_columns(const HistoryShape& shape,
                                                 const std::vector<Index>& chosen,
                                                 const std::vector<std::string>& class_names,
                                                 const Objective& objective) {
    std::vector<ChannelColumn> all;
    for (const WindowPath& path : window_paths(shape, chosen)) {
        const RelationPath& steps = path.stream.path();
        const auto of_end = end_columns(shape, path.end_type, class_names, objective);
        const FeatureLayout edges =
            steps.empty() ? FeatureLayout() : shape.edge_features[steps.back().edge_type];
        const auto of_edge = channel_columns(edges.columns, edges.width);
        const WindowWords words(shape, path);
        std::vector<std::string> names(steps.size());
        std::ranges::transform(steps, names.begin(),
                               [&](Step step) { return shape.schema().name(step); });
        for (const WindowSummary& summary : path.summaries) {
            ChannelColumn column;
            if (summary.value >= 0) {
                const PathValue& value = path.values[summary.value];
                column = (value.of_edge ? of_edge : of_end)[value.feature];
                if (value.kind == PathValue::Kind::date) {
                    column = {.column = "days since " + column.column,
                              .scale = value.deviation / seconds_in_day};
                }
            }
            all.push_back(words.of(summary, std::move(column)));
            all.back().path = join(names, "/");
            all.back().subject = words.subject(all.back().column);
        }
    }
    return all;
}

}  // namespace hgnn::detail
