// The definitions of program_file.hpp.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "hgnn/formats/detail/lp_reader.hpp"
#include "hgnn/formats/detail/lp_writer.hpp"
#include "hgnn/formats/detail/mps_reader.hpp"
#include "hgnn/formats/detail/mps_writer.hpp"
#include "hgnn/formats/detail/storage.hpp"
#include "hgnn/formats/program_file.hpp"

namespace hgnn {

namespace detail {

inline bool is_compressed(const std::filesystem::path& file) {
    return same_letters(file.extension().string(), ".gz");
}

inline std::optional<ProgramFormat> program_format(const std::filesystem::path& file) {
    const std::string ending = (is_compressed(file) ? file.stem() : file).extension().string();
    if (same_letters(ending, ".mps")) {
        return ProgramFormat::mps;
    }
    return same_letters(ending, ".lp") ? std::optional(ProgramFormat::lp) : std::nullopt;
}

inline ProgramFormat required_format(const std::filesystem::path& file) {
    const auto format = program_format(file);
    if (!format) {
        fail<FileError>(file.string(), ": the name of a program's file must end in .mps or .lp");
    }
    return *format;
}

/// Fixed MPS is also free MPS, unless a name has a space, and then reading it as free fails. If
/// both layouts fail, the one that got further knows the cause.
inline void read_mps(std::string_view text, ProgramDraft& draft) {
    ProgramDraft by_columns = draft;
    try {
        MpsReader(draft, false).read(text);
    } catch (const DataError& as_free) {
        try {
            MpsReader(by_columns, true).read(text);
        } catch (const DataError& as_fixed) {
            throw DataError(by_columns.line > draft.line ? as_fixed : as_free);
        }
        draft = std::move(by_columns);
    }
}

}  // namespace detail

HGNN_INLINE bool is_program_file(const std::filesystem::path& file) {
    return detail::program_format(file).has_value();
}

HGNN_INLINE ProgramFile parse_program(std::string text, ProgramFormat format,
                                      const std::string& name) {
    detail::require<DataError>(text.find('\0') == std::string::npos, name,
                               ": the file is UTF-16 or binary; save it as UTF-8");
    text.erase(0, text.starts_with(detail::byte_order_mark) ? detail::byte_order_mark.size() : 0);
    if (text.find('\n') == std::string::npos) {
        std::ranges::replace(text, '\r', '\n');
    }
    // A no-break space, as text that was pasted may have, is a blank.
    for (auto at = text.find("\xC2\xA0"); at != text.npos; at = text.find("\xC2\xA0", at)) {
        text[at] = text[at + 1] = ' ';
    }
    detail::ProgramDraft draft(name);
    if (format == ProgramFormat::mps) {
        detail::read_mps(text, draft);
    } else {
        detail::LpReader(draft, text).read();
    }
    Program program = draft.finish();
    return {std::move(program), std::move(draft.notes)};
}

HGNN_INLINE std::string program_text(const Program& program, ProgramFormat format) {
    return format == ProgramFormat::mps ? detail::MpsWriter(program).text()
                                        : detail::LpWriter(program).text();
}

HGNN_INLINE ProgramFile read_program_file(const std::filesystem::path& file) {
    const ProgramFormat format = detail::required_format(file);
    return parse_program(detail::Storage().read(file), format, file.string());
}

HGNN_INLINE void write_program_file(const std::filesystem::path& file, const Program& program) {
    detail::require<FileError>(!detail::is_compressed(file), "cannot write ", file.string(),
                               ": programs are not compressed on writing");
    detail::write_bytes(file, program_text(program, detail::required_format(file)));
}

}  // namespace hgnn
