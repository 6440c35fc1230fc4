// Where shares meet the ordinary draft and the ordinary loader.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/data/detail/loading.hpp"
#include "hgnn/data/detail/shares/spread_tables.hpp"
#include "hgnn/data/load_options.hpp"
#include "hgnn/data/not_shared.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

struct ShareLimits {
    Index sample = 0;         ///< bytes of packed rows. It decides results, so no machine sets it
    double block = 0;         ///< the bytes that loading one should take
    double budget = 0;        ///< those that the rows of one hub may take. It too decides results
    double machine = 0;       ///< those beyond which there is no use in trying
    bool only_timed = false;  ///< a graph without times is not read
};

inline bool has_timed_examples(const Manifest& manifest, const LoadOptions& options) {
    const auto own =
        std::ranges::find(manifest.vertices, manifest.labelled_type, &VertexSource::name);
    return options.timed || manifest.question ||
           (manifest.labels && !manifest.labels->time_column.empty()) ||
           (own != manifest.vertices.end() && own->has_time());
}

struct SharedSource {
    Manifest manifest{};
    std::string recipe{};
    std::vector<std::string> notes{};
};

/// Reads the tables of a manifest or a question into `tables`.
SharedSource open_shared(const std::string& source, const LoadOptions& options,
                         SpreadTables& tables, const ShareLimits& limits);

/// Loads these rows in place of the manifest's tables.
Dataset<float> read_packed(Manifest manifest, const PackedTables& tables,
                           const std::optional<FeatureEncoding>& trained, Loading loading,
                           bool timed);

}  // namespace hgnn::detail

#ifndef HGNN_COMPILED
#include "hgnn/data/detail/shares/read_share-inl.hpp"
#endif
