// Where shares meet the ordinary draft and the ordinary loader.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hgnn/data/detail/loading.hpp"
#include "hgnn/data/detail/shares/spread_tables.hpp"
#include "hgnn/data/load_options.hpp"
#include "hgnn/data/not_shared.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

struct SharedSource {
    Manifest manifest{};
    std::string recipe{};
    std::vector<std::string> notes{};
};

/// Reads the tables of a manifest or a question into `tables`. A draft sees `sample_bytes` of them.
SharedSource open_shared(const std::string& source, const LoadOptions& options,
                         SpreadTables& tables, Index sample_bytes);

/// Loads these rows in place of the manifest's tables.
Dataset<float> read_packed(Manifest manifest, const PackedTables& tables,
                           const std::optional<FeatureEncoding>& trained, Loading loading,
                           bool timed);

}  // namespace hgnn::detail

#ifndef HGNN_COMPILED
#include "hgnn/data/detail/shares/read_share-inl.hpp"
#endif
