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

}  // namespace hgnn::detail
