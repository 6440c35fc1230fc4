// Opens a data set by its name or its path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "hgnn/graph/dataset.hpp"

namespace hgnn {

/// Whether `source` is what load_dataset opens, going by its name and not by its content.
inline bool names_dataset(const std::string& source) {
    std::error_code error;
    return source == "demo" || source == "dblp" || source == "movie" || source == "foursquare" ||
           source.ends_with(".json") ||
           std::filesystem::exists(std::filesystem::path(source) / "node.dat", error);
}

struct LoadOptions {
    /// The folder that holds just/. If empty, the environment variable HGNN_DATA_DIR names it.
    std::filesystem::path data_dir{};
    /// Keep all of a vertex's classes in a named data set. Otherwise a movie has its first genre.
    bool multi_label = false;
    /// For a manifest: scale and encode the features as a run was trained, not as these tables
    /// suggest.
    std::optional<FeatureEncoding> encoding{};
    bool labels =
        true;  ///< for a manifest: if not, its labels and split are not read, and need not exist
    std::uint64_t seed = 0;  ///< for an HGB folder: which fifth of label.dat is for validation
};

/// `source` is "demo", which is generated, or "dblp", "movie" or "foursquare", or the path of a
/// manifest or an HGB folder.
template <Real Scalar = float>
Dataset<Scalar> load_dataset(const std::string& source, const LoadOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED  // which has it for both scalars, so that its users need not parse the
                       // readers
#include "hgnn/data/detail/open_dataset.hpp"
#endif
