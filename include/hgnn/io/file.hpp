// Whole files in and out.
#pragma once

#include <algorithm>
#include <cerrno>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ostream>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"
#include "hgnn/io/text.hpp"

namespace hgnn::detail {

inline constexpr std::uintmax_t largest_file = std::uintmax_t{8} << 30U;

inline std::string read_file(const std::filesystem::path& path,
                             std::uintmax_t limit = largest_file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    require<FileError>(!error, "cannot read ", path.string(), ": ", error.message());
    require<LimitError>(size <= limit, path.string(), " has ", size, " bytes; the limit is ",
                        limit);
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        fail<FileError>("cannot read ", path.string(), ": ",
                        std::generic_category().message(errno));
    }
    return bytes;
}

/// Calls write(stream) on a file beside `path` and then renames it, so that `path` holds either its
/// old content or all of the new. A device or a pipe is written directly.
template <std::invocable<std::ostream&> Write>
void write_file(const std::filesystem::path& path, const Write& write) {
    namespace fs = std::filesystem;
    std::error_code error;
    const bool direct = fs::is_other(path, error);
    const fs::path draft =
        direct ? path : fs::path(concat(path.string(), ".", std::random_device()(), ".tmp"));
    try {
        std::ofstream out(draft, std::ios::binary);
        out.imbue(std::locale::classic());
        if (out) {
            write(out);
            out.close();
        }
        error = out ? std::error_code() : std::error_code(errno, std::generic_category());
        if (out && !direct) {
            fs::rename(draft, path, error);
        }
        require<FileError>(out && !error, "cannot write ", path.string(), ": ", error.message());
    } catch (...) {
        if (!direct) {
            fs::remove(draft, error);
        }
        throw;
    }
}

inline void write_bytes(const std::filesystem::path& path, std::string_view bytes) {
    write_file(path, [&](std::ostream& out) { out << bytes; });
}

inline void create_folder(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    require<FileError>(!error, "cannot create the folder ", path.string(), ": ", error.message());
}

inline bool is_utf8(std::string_view text) {
    try {
        return !nlohmann::json(text).dump().empty();
    } catch (const nlohmann::json::type_error&) {
        return false;
    }
}

/// Refuses what is not UTF-8, and removes a byte order mark.
inline std::string utf8_text(std::string bytes, std::string_view name) {
    require<DataError>(
        bytes.find('\0') == std::string::npos, name,
        ": the file is UTF-16, UTF-32 or binary (such as .xlsx); save it as UTF-8 text");
    const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
    for (auto at = bytes.begin();
         (at = std::find_if_not(at, bytes.end(), is_ascii)) != bytes.end();) {
        const auto end = std::find(at, bytes.end(), '\n');
        if (!is_utf8({at, end})) {
            fail<DataError>(name, ":", 1 + std::count(bytes.begin(), at, '\n'),
                            ": the text is not UTF-8 (Windows-1252 or Latin-1?); save it as UTF-8");
        }
        at = end;
    }
    if (bytes.starts_with(byte_order_mark)) {
        bytes.erase(0, byte_order_mark.size());
    }
    return bytes;
}

}  // namespace hgnn::detail
