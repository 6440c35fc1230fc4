// Leaks through a copy of a table. Where entries name one table, the manifest's parser refuses or
// mends them. Of a copy only the columns' names tell, so these are remarks.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "hgnn/data/detail/manifest.hpp"

namespace hgnn::detail {

/// For labels without times. With them, a feature may well be the label's earlier value.
inline void note_label_among_features(const Manifest& manifest, const LabelSource& labels,
                                      Notes& notes) {
    for (const VertexSource& vertices : manifest.vertices) {
        const auto same = std::ranges::find_first_of(vertices.features, labels.cells.columns,
                                                     same_letters, &FeatureSource::column);
        if (vertices.name == labels.rows.type && same != vertices.features.end()) {
            notes.remark(vertices.table.name(), ": the feature '", same->column,
                         "' is named like the labels; if it is the same column, the model is shown "
                         "its answers");
        }
    }
}

/// `header` is that of the edges' table.
inline void note_unused_time(const Manifest& manifest, const EdgeSource& edges,
                             const std::vector<std::string>& header, Notes& notes) {
    std::vector<std::string> times;
    times.reserve(manifest.edges.size() + manifest.vertices.size());
    for (const EdgeSource& other : manifest.edges) {
        times.push_back(other.time_column);
    }
    for (const VertexSource& rows : manifest.vertices) {
        const bool is_end = rows.name == edges.ends[0].type || rows.name == edges.ends[1].type;
        if (is_end && rows.has_time() && rows.table.overlaps(edges.table)) {
            return;  // its rows have that end's time
        }
        times.push_back(is_end ? "" : rows.time_column);
    }
    std::erase(times, "");
    const auto same = std::ranges::find_first_of(header, times, same_letters);
    if (edges.time_column.empty() && same != header.end()) {
        notes.remark(edges.table.name(), ": the '", edges.name, "' edges have no time, though '",
                     *same,
                     R"(' is the time of another entry; unless it is their "time" too, examples )"
                     "see their later rows");
    }
}

}  // namespace hgnn::detail
