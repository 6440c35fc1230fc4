// Opens a data set by its name or its path.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "hgnn/formats/memory_files.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn {
namespace detail {

template <std::predicate<const std::filesystem::path&> Exists>
bool holds_triples(const std::filesystem::path& folder, const Exists& exists) {
    return exists(folder / "train.txt") || exists(folder / "train.txt.gz");
}

}  // namespace detail

/// Whether `source` is what load_dataset opens, going by its name and not by its content.
inline bool names_dataset(const std::string& source) {
    const auto exists = [](const std::filesystem::path& file) {
        std::error_code error;
        return std::filesystem::exists(file, error);
    };
    return source == "demo" || source == "dblp" || source == "movie" || source == "foursquare" ||
           source.ends_with(".json") || exists(std::filesystem::path(source) / "node.dat") ||
           detail::holds_triples(source, exists);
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
    /// Refuse the data, where otherwise a note would say that some was dropped, merged or guessed.
    bool strict = false;
    /// If set, the manifest and every file that it names come from here, and not from the disk.
    const MemoryFiles* files = nullptr;
    /// With `encoding`: the run was trained on examples with times, so Dataset::timeline is set
    /// even where there are no examples.
    bool timed = false;
    /// For a manifest that states no "task": whether its labels are numbers, as a run has them.
    std::optional<bool> numeric_labels{};
    /// With `files`: a name that they lack is read from the disk after all.
    bool and_disk = false;
};

/// `source` is "demo", which is generated, or "dblp", "movie" or "foursquare", or the path of a
/// manifest, an HGB folder or a folder of triples.
template <Real Scalar = float>
Dataset<Scalar> load_dataset(const std::string& source, const LoadOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED  // which has it for both scalars, so that its users need not parse the
                       // readers
#include "hgnn/data/detail/open_dataset.hpp"
#endif
