// The definition of load_dataset, which picks the reader.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "hgnn/data/detail/hgb.hpp"
#include "hgnn/data/detail/published.hpp"
#include "hgnn/data/detail/read_manifest.hpp"
#include "hgnn/data/load_dataset.hpp"
#include "hgnn/graph/generators.hpp"

namespace hgnn {

template <Real Scalar>
Dataset<Scalar> load_dataset(const std::string& source, const LoadOptions& options) {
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
