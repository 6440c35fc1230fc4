// Names the summaries of the past in the user's own terms.
#pragma once

#include <cmath>
#include <iomanip>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/text.hpp"
#include "hgnn/inputs/past_channels.hpp"
#include "hgnn/run/detail/reasons.hpp"

namespace hgnn::detail {

/// Such as "42 days".
inline std::string span_text(double span, bool dates) {
    const bool days = span >= 2 * seconds_in_day;
    const double number = !dates ? span : span / (days ? seconds_in_day : 3600);
    const std::string digits =
        number >= 10 ? with_decimals(number, 0) : concat(std::setprecision(2), number);
    return dates ? digits + (days ? " days" : " hours") : digits;
}

/// The columns of a vertex type's features, or of past labels.
inline std::vector<ChannelColumn> end_columns(const HistoryShape& shape, Index end,
                                              const std::vector<std::string>& class_names,
                                              const Objective& objective) {
    std::vector<ChannelColumn> of_end =
        channel_columns(shape.vertex_features[end].columns, shape.vertex_features[end].width);
    for (std::size_t n = 0; shape.schema().vertex_types()[end] == past_labels_name &&
                            shape.vertex_features[end].columns.empty() && n < of_end.size();
         ++n) {
        if (of_end.size() < class_names.size()) {
            of_end[n].column = "label";  // a part of its code
            continue;
        }
        of_end[n] = class_names.empty()
                        ? ChannelColumn{.column = "label", .numbers = objective.numbers}
                        : ChannelColumn{.column = "label",
                                        .category = class_names[n],
                                        .kind = ChannelColumn::Kind::category};
    }
    return of_end;
}

/// The columns of a visit's values, in their order.
inline std::vector<ChannelColumn> value_columns(const HistoryShape& shape,
                                                const PastChannel& channel,
                                                const std::vector<std::string>& class_names,
                                                const Objective& objective) {
    const auto columns_of = [](const FeatureLayout& layout) {
        return channel_columns(layout.columns, layout.width);
    };
    const std::vector<ChannelColumn> of_end =
        end_columns(shape, channel.walk().end_type(), class_names, objective);
    const Index edge = channel.walk().edge_type();
    const std::vector<ChannelColumn> of_edge =
        columns_of(edge >= 0 ? shape.edge_features[edge] : FeatureLayout());
    std::vector<ChannelColumn> all;
    for (const VisitValues::Value& value : channel.values().all()) {
        all.push_back((value.of_edge ? of_edge : of_end)[value.feature]);
        if (value.date_deviation > 0) {
            all.back() = {.column = "days since " + all.back().column,
                          .scale = value.date_deviation / seconds_in_day};
        }
    }
    return all;
}

inline std::string statistic_name(const Summary& summary, const PastChannel& channel, bool dates) {
    const std::string over =
        std::isinf(summary.scale) ? "" : " over " + span_text(summary.scale, dates);
    const std::string since = dates ? "days since " : "time since ";
    switch (summary.kind) {
        case Summary::Kind::mean:
            if (!channel.walk().fans_out()) {
                return "";
            }
            return summary.scale == 0 ? "latest" : "mean" + over;
        case Summary::Kind::minimum:
            return "minimum";
        case Summary::Kind::maximum:
            return "maximum";
        case Summary::Kind::count:
            return "count" + over;
        case Summary::Kind::silence:
            return since + "latest";
        case Summary::Kind::tenure:
            return since + "first";
        case Summary::Kind::any:
            break;
    }
    return "any";
}

/// One for each column of PastChannels(shape).
inline std::vector<ChannelColumn> summary_columns(const HistoryShape& shape,
                                                  const std::vector<std::string>& class_names,
                                                  const Objective& objective) {
    using Kind = Summary::Kind;
    std::vector<ChannelColumn> all;
    const PastChannels channels(shape);
    for (Index path = -1; const PastChannel& channel : channels.all()) {
        const std::vector<ChannelColumn> values =
            value_columns(shape, channel, class_names, objective);
        for (const Summary& summary : channel.summaries()) {
            const bool of_values = summary.kind == Kind::mean || summary.kind == Kind::minimum ||
                                   summary.kind == Kind::maximum;
            for (Index n = 0; n < summary.width; ++n) {
                ChannelColumn column =
                    of_values ? values[n] : ChannelColumn{.log = summary.kind != Kind::any};
                if (summary.kind == Kind::silence || summary.kind == Kind::tenure) {
                    column.unit = channel.walk().pace() / (shape.dates ? seconds_in_day : 1);
                }
                column.path = path < 0 ? "" : shape.paths.name(path);
                column.statistic = statistic_name(summary, channel, shape.dates);
                all.push_back(std::move(column));
            }
        }
        ++path;
    }
    return all;
}

}  // namespace hgnn::detail
