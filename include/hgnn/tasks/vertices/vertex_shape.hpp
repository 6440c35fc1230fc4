// From a data set and a run's options to what a vertex model is made for.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hgnn/tasks/vertices/run_options.hpp"

namespace hgnn::detail {

inline const Labels& require_labels(const Labels& labels) {
    require(!labels.labelled().empty(), "the data set has no labels to train on");
    if (labels.outputs() < 2 && !labels.numeric()) {
        fail("the labels have only one class, '", labels.class_names()[0], "'");
    }
    return labels;  // NOLINT(bugprone-return-const-ref-from-parameter): for initialisers.
}

inline const Labels& require_vertex_labels(const Dataset<float>& data) {
    require(!data.timeline,
            "the labels have times, and labelling vertices ignores time, so every answer would see "
            "the future; train on timed examples, or take \"time\" out of the labels");
    return require_labels(data.labels);
}

/// The types without features will get a JUST embedding.
inline VertexShape vertex_shape(const Dataset<float>& data, const RunOptions& options,
                                RelationPaths paths) {
    std::vector<Index> widths = data.features.widths();
    std::ranges::replace_if(
        widths, [&](Index width) { return width == 0 || !options.use_features; },
        options.just.dimension);
    const EdgeWidths of_edges = options.use_features ? edge_widths(data.edge_tables) : EdgeWidths();
    for (Index type = 0; type < std::ssize(widths); ++type) {
        widths[type] += summary_width(data.graph.schema(), of_edges, type);
    }
    VertexShape shape{
        std::move(paths), std::move(widths), data.labels.type(), data.labels.outputs(), {},
        of_edges};
    if (options.use_features && !shape.type.empty()) {
        for (const auto& column : data.features.categories(shape.type)) {
            shape.category_columns.push_back(column.first);
        }
    }
    return shape;
}

}  // namespace hgnn::detail
