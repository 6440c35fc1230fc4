// Writes a first manifest for a folder of tables or a database, for a person to check and edit.
#pragma once

#include <filesystem>

#include "hgnn/data/draft_options.hpp"

namespace hgnn {

/// `source` is a folder of CSV or Parquet files, one such file, an SQLite database, or the address
/// of one in PostgreSQL.
ManifestDraft draft_manifest(const std::filesystem::path& source, const DraftOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/data/draft_manifest-inl.hpp"
#endif
