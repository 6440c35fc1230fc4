// Parquet files, in a program that has DuckDB (hgnn::parquet).
#pragma once

#include <filesystem>
#include <string>

#include "hgnn/core/types.hpp"
#include "hgnn/formats/memory_files.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn {

inline bool names_parquet(const std::filesystem::path& file) {
    return detail::is_any_of(file.extension().string(), {".parquet", ".parq", ".pq"});
}

/// Whether a folder is named like month=5. The files in it then have the column month.
inline bool names_partition(const std::filesystem::path& folder) {
    return folder.filename().string().find('=') != std::string::npos;
}

/// A column is read when it is first asked for, and then lasts as long as any copy of the table.
ColumnTable read_parquet(const std::filesystem::path& file);

/// The same for its rows from `first` up to `last`.
ColumnTable read_parquet(const std::filesystem::path& file, Index first, Index last);

/// The columns must be of texts, 64-bit integers or doubles. The file is whole or as it was.
void write_parquet(const std::filesystem::path& file, const ColumnTable& table);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/formats/parquet-inl.hpp"
#endif
