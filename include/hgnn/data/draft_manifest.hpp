// Writes a first manifest for a folder of tables or a database, for a person to check and edit.
#pragma once

#include <concepts>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace hgnn {

struct DraftOptions {
    std::string
        target{};  ///< the column to predict, as TABLE.COLUMN; if empty, there are no labels
    /// Where the manifest will be saved. Its paths start from there, or are absolute if this is
    /// empty.
    std::filesystem::path folder{};
};

struct ManifestDraft {
    nlohmann::ordered_json manifest{};
    std::vector<std::string> reasons{};  ///< for people: each thing that was guessed, and why
};

/// `source` is a folder of CSV files, one such file, or an SQLite database. This is a template so
/// that only the programs that call it compile it.
template <std::same_as<DraftOptions> Options = DraftOptions>
ManifestDraft draft_manifest(const std::filesystem::path& source, const Options& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED  // which has it, so that its users need not parse the readers
#include "hgnn/data/detail/draft/drafter.hpp"
#endif
