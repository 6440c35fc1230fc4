// Finds the vertices of which a data set says nothing.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/features.hpp"

namespace hgnn::detail {

/// The `width` features of a row of blank cells, under one key of the encoding.
inline Matrix<float> blank_row(const FeatureEncoding& encoding, const std::string& key,
                               Index width) {
    Matrix<float> row = Matrix<float>::Zero(1, width);
    if (const auto columns = encoding.find(key); columns != encoding.end()) {
        for (Index end = 0; const ColumnEncoding& column : columns->second) {
            end += column.width();
            if (!column.categorical && column.marks_missing && end <= width) {
                row(0, end - 1) = 1;
            }
        }
    }
    return row;
}

/// The vertices of `type`, ascending, that have no edge to follow and no feature. A row counts as
/// no feature if it was derived from other vertices, or if all its cells were blank. With
/// `embedded`, the features came from the graph and say nothing more.
inline std::vector<Vertex> without_evidence(const HeteroGraph& graph,
                                            const Features<float>& features,
                                            const FeatureEncoding& encoding,
                                            const std::string& type, bool embedded) {
    const Matrix<float>& rows = features[type];
    std::vector<bool> blank(rows.rows(), embedded);
    for (const Vertex vertex : features.derived(type)) {
        blank[vertex] = true;
    }
    const bool from_table = encoding.contains(type) && !encoding.at(type).empty();
    const Matrix<float> no_cells = blank_row(encoding, type, rows.cols());
    std::vector<Step> steps = graph.schema().steps();
    std::erase_if(steps, [&, own = graph.schema().vertex_type(type)](Step step) {
        return graph.schema().from(step) != own;
    });
    std::vector<Vertex> found;
    for (Vertex vertex = 0; vertex < rows.rows(); ++vertex) {
        if (std::ranges::all_of(steps,
                                [&](Step step) { return graph.edges(step).row(vertex).empty(); }) &&
            (blank[vertex] || (from_table && rows.row(vertex) == no_cells))) {
            found.push_back(vertex);
        }
    }
    return found;
}

}  // namespace hgnn::detail
