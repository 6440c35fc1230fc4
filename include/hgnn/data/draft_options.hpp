// What drafting a manifest can be told, and what it gives.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hgnn/formats/memory_files.hpp"

namespace hgnn {

struct DraftOptions {
    std::string
        target{};  ///< the column to predict, as TABLE.COLUMN; if empty, there are no labels
    /// Where the manifest will be saved. Its paths start from there, or are absolute if this is
    /// empty.
    std::filesystem::path folder{};
    /// For labels with times: how long after its time an answer is known, such as "30d".
    std::string horizon{};
    std::string ask{};  ///< a predictive question, in place of `target`
    const MemoryFiles* files =
        nullptr;  ///< if set, these are the tables, and the source is not read
};

struct ManifestDraft {
    nlohmann::ordered_json manifest{};
    std::vector<std::string> reasons{};  ///< for people: each thing that was guessed, and why
};

}  // namespace hgnn
