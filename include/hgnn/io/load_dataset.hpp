// Opens a data set by name.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "hgnn/graph/generators.hpp"
#include "hgnn/io/published.hpp"

namespace hgnn {

struct LoadOptions {
    /// The folder that holds just/. If empty, the environment variable HGNN_DATA_DIR names it.
    std::filesystem::path data_dir{};
    /// Keep all of a vertex's classes in a named data set. Otherwise a movie has its first genre.
    bool multi_label = false;
};

/// `source` is "demo", which is generated, or "dblp", "movie" or "foursquare".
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
    detail::fail("unknown data set '", source, "'; the names are demo, dblp, movie and foursquare");
}

}  // namespace hgnn
