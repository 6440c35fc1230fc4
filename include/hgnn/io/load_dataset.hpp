// Opens a data set by its name or its path.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "hgnn/graph/generators.hpp"
#include "hgnn/io/hgb.hpp"
#include "hgnn/io/published.hpp"
#include "hgnn/io/read_manifest.hpp"

namespace hgnn {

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
Dataset<Scalar> load_dataset(const std::string& source, const LoadOptions& options = {}) {
    if (source == "demo") {
        return academic_graph<Scalar>();
    }
    for (const auto& published : detail::published_datasets()) {
        if (source == published.name) {
            const char* variable = std::getenv("HGNN_DATA_DIR");
            const std::filesystem::path folder =
                options.data_dir.empty() && variable != nullptr ? variable : options.data_dir;
            detail::require<FileError>(!folder.empty(), "to load '", source,
                                       "', set HGNN_DATA_DIR to the folder that holds just/",
                                       published.edge_file);
            return detail::read_published<Scalar>(published, folder, options.multi_label);
        }
    }
    std::error_code error;
    if (std::filesystem::is_directory(source, error)) {
        detail::require<FileError>(
            std::filesystem::exists(std::filesystem::path(source) / "node.dat", error), source,
            " is a folder without node.dat; name an HGB folder, or a manifest file");
        return detail::HgbReader<Scalar>(source).read(options.seed);
    }
    detail::require<FileError>(
        std::filesystem::exists(source, error), "unknown data set '", source,
        "': it is not demo, dblp, movie or foursquare, and no such file exists");
    detail::require<DataError>(
        !source.ends_with(".csv") && !source.ends_with(".tsv"), source,
        " is a table; name a manifest, the JSON file that describes your tables");
    detail::Manifest manifest = detail::parse_manifest(detail::read_json(source), source);
    if (!options.labels) {
        manifest.labels.reset();
        manifest.split.reset();
    }
    return detail::read_manifest<Scalar>(manifest, options.encoding);
}

}  // namespace hgnn
