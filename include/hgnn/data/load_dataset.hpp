// Opens a data set by its name or its path.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "hgnn/data/load_options.hpp"
#include "hgnn/formats/address.hpp"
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

namespace detail {

Dataset<float> read_dataset(const std::string& source, const LoadOptions& options);

}  // namespace detail

/// `source` is "demo", which is generated, or "dblp", "movie" or "foursquare", or the path of a
/// manifest, an HGB folder or a folder of triples. Features have the precision of float.
template <Real Scalar = float>
Dataset<Scalar> load_dataset(const std::string& source, const LoadOptions& options = {}) {
    return detail::read_dataset(tools::without_password(source), options);
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/data/load_dataset-inl.hpp"
#endif
