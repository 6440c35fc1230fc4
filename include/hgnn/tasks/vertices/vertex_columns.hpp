// Names the inputs of a vertex model that says what they hold.
#pragma once

#include <string>
#include <vector>

#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/reasons.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"

namespace hgnn::detail {

/// The `width` features of a type: its own, and then the summaries of its edges.
inline std::vector<ChannelColumn> feature_columns(const VertexLabeling& task, const Schema& schema,
                                                  Index type, Index width) {
    std::vector<ChannelColumn> all =
        channel_columns(columns_of(task.encoding, schema.vertex_types()[type]),
                        width - summary_width(schema, task.edge_widths, type),
                        task.embeds(type) ? "place in the graph" : "vector");
    for (const Step end : summarized_ends(schema, task.edge_widths, type)) {
        const std::string& name = schema.type_of(end).name;
        for (ChannelColumn& column : channel_columns(
                 columns_of(task.encoding, edge_encoding_key(name)), task.edge_widths.at(name))) {
            column.column = schema.name(end) + '.' + column.column;
            column.statistic = "mean";
            all.push_back(column);
        }
        all.push_back({.column = schema.name(end) + " edges", .log = true});
    }
    return all;
}

inline std::vector<ChannelColumn> label_columns(const VertexLabeling& task, const std::string& name,
                                                Index width) {
    if (task.objective.numbers) {
        return {{.column = name, .numbers = task.objective.numbers}};
    }
    return channel_columns({{.name = name, .categorical = true, .categories = task.class_names}},
                           width, name);
}

inline std::vector<ChannelColumn> input_columns(const VertexLabeling& task, const Schema& schema,
                                                const std::vector<Index>& widths,
                                                const std::vector<InputSpan>& spans) {
    using Holds = InputSpan::Holds;
    std::vector<ChannelColumn> all;
    for (const InputSpan& span : spans) {
        std::vector<ChannelColumn> own = {{.statistic = "count", .log = true}};
        if (span.holds == Holds::features) {
            own = span.width == widths.at(span.type)
                      ? feature_columns(task, schema, span.type, span.width)
                      : channel_columns({}, span.width, "all columns");
        } else if (span.holds == Holds::labels) {
            own = label_columns(task, "known label", span.width);
        } else if (span.holds == Holds::category) {
            own = label_columns(task, "known label by " + span.column, span.width - 1);
            own.push_back({.column = own.front().column,
                           .category = "#known",
                           .kind = ChannelColumn::Kind::part});
        }
        for (ChannelColumn& column : own) {
            column.path = span.path;
            if (column.statistic.empty() && (!span.path.empty() || span.holds == Holds::category)) {
                column.statistic = span.holds == Holds::features ? "mean" : "label mean";
            }
            all.push_back(column);
        }
    }
    return all;
}

}  // namespace hgnn::detail
