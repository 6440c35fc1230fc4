// The definition of draft_manifest.
#pragma once

#include <filesystem>

#include "hgnn/data/detail/draft/drafter.hpp"
#include "hgnn/data/draft_manifest.hpp"

namespace hgnn {

HGNN_INLINE ManifestDraft draft_manifest(const std::filesystem::path& source,
                                         const DraftOptions& options) {
    try {
        if (!options.ask.empty()) {
            detail::parse_question(options.ask);  // which fails before any table is read
        }
        detail::Notes reasons;
        auto tables = options.files != nullptr
                          ? detail::tables_in_memory(*options.files, reasons)
                          : detail::find_tables(tools::without_password(source.string()), reasons);
        return detail::Drafter(tables, reasons, options).write();
    } catch (const std::filesystem::filesystem_error& error) {
        detail::fail<FileError>("cannot read ", error.path1().string(), ": ",
                                error.code().message());
    }
}

}  // namespace hgnn
