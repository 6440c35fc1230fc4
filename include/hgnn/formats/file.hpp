// Whole files in and out.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <system_error>

#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/detail/file_lock.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

inline constexpr std::uintmax_t largest_file = std::uintmax_t{8} << 30U;
inline constexpr const char* draft_ending = ".hgnn-draft";

/// The file that writing to `path` replaces, at the end of any symbolic links. None for a device, a
/// pipe, or a link such as /dev/stdout that stands for a stream which is open already.
inline std::optional<std::filesystem::path> file_behind(std::filesystem::path path) {
    namespace fs = std::filesystem;
    constexpr int most_links = 40;
    std::error_code error;
    if (fs::is_other(path, error)) {
        return std::nullopt;
    }
    for (int links = 0; fs::is_symlink(path, error); ++links) {
        require<FileError>(links < most_links, "cannot write ", path.string(),
                           ": its symbolic links form a loop");
        const std::string folder = fs::canonical(fs::absolute(path).parent_path(), error).string();
        if (folder == "/dev" || folder.starts_with("/proc/")) {
            return std::nullopt;
        }
        path = path.parent_path() / fs::read_symlink(path, error);
    }
    return path;
}

/// Waits until a file or a folder is on the disk. Some file systems cannot say.
inline void sync_to_disk(const std::filesystem::path& path) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-vararg)
    if (const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
        const int cause = fsync(descriptor) == 0 ? 0 : errno;
        close(descriptor);
        require<FileError>(cause != EIO && cause != ENOSPC && cause != EDQUOT, "cannot write ",
                           path.string(), ": ", std::generic_category().message(cause));
    }
}

/// Renames `draft` to `file`, whose permissions it takes. Even a power cut leaves one of the two
/// whole.
inline void replace_file(const std::filesystem::path& draft, const std::filesystem::path& file) {
    std::error_code error;
    if (const auto old = std::filesystem::status(file, error); is_regular_file(old)) {
        std::filesystem::permissions(draft, old.permissions(), error);
    }
    sync_to_disk(draft);
    std::filesystem::rename(draft, file, error);
    require<FileError>(!error, "cannot write ", file.string(), ": ", error.message());
    sync_to_disk(std::filesystem::absolute(file).parent_path());
}

/// So many bytes of a file from `first` on, or fewer at its end.
inline std::string read_stretch(const std::filesystem::path& file, Index first, Index size) {
    std::ifstream in(file, std::ios::binary);
    std::string bytes(size, '\0');
    const bool open = in.is_open();
    in.seekg(first).read(bytes.data(), size);
    require<FileError>(open && !in.bad(), "cannot read ", file.string(), ": ",
                       std::generic_category().message(errno));
    bytes.resize(in.gcount());
    return bytes;
}

}  // namespace hgnn::detail

namespace hgnn::tools {

/// The bytes of one version of a file, even if it is replaced meanwhile.
inline std::string read_file(const std::filesystem::path& path,
                             std::uintmax_t limit = detail::largest_file) {
    std::error_code error;
    static_cast<void>(std::filesystem::file_size(path, error));  // refuses folders and devices
    require<FileError>(!error, "cannot read ", path.string(), ": ", error.message());
    const auto check = [&](bool succeeded) {
        if (!succeeded) {
            fail<FileError>("cannot read ", path.string(), ": ",
                            errno != 0 ? std::generic_category().message(errno)
                                       : "it became shorter while it was read");
        }
    };
    errno = 0;
    std::ifstream in(path, std::ios::binary | std::ios::ate);
    check(in.good());
    const auto size = static_cast<std::uintmax_t>(std::streamoff{in.tellg()});
    require<LimitError>(size <= limit, path.string(), " has ", size, " bytes; the limit is ",
                        limit);
    std::string bytes(size, '\0');
    check(in.seekg(0).read(bytes.data(), std::ssize(bytes)).good());
    return bytes;
}

/// Calls write(stream) on a draft beside the file and then renames it, so that the file holds
/// either its old content or all of the new. The next write takes over a draft that a kill left.
/// A symbolic link stays, and the file behind it is replaced. A device or a pipe is written
/// directly.
template <std::invocable<std::ostream&> Write>
void write_file(const std::filesystem::path& path, const Write& write) {
    const auto write_to = [&](const std::filesystem::path& place, std::ios::openmode mode) {
        std::ofstream out(place, std::ios::binary | mode);
        out.imbue(std::locale::classic());
        if (out) {
            write(out);
            out.close();
        }
        if (!out) {
            const int cause = errno;
            fail<FileError>("cannot write ", path.string(), ": ",
                            std::generic_category().message(cause));
        }
    };
    const auto file = detail::file_behind(path);
    if (!file) {
        write_to(path, std::ios::app);
        return;
    }
    const detail::FileLock draft(file->string() + detail::draft_ending, true);
    require<FileError>(!draft.error(), "cannot write ", path.string(), ": ",
                       draft.error().message());
    write_to(draft.path(), std::ios::trunc);
    detail::replace_file(draft.path(), *file);
}

/// write_file for bytes that are at hand.
inline void write_bytes(const std::filesystem::path& path, std::string_view bytes) {
    write_file(path, [&](std::ostream& out) { out << bytes; });
}

/// Fails now, and not after a long computation, if write_file could not create `path`.
inline void require_writable(const std::filesystem::path& path) {
    if (const auto file = detail::file_behind(path)) {
        std::error_code error;
        require<FileError>(!std::filesystem::is_directory(*file, error), "cannot write ",
                           path.string(), ": it is a folder");
        error = detail::FileLock(file->string() + detail::draft_ending, false).error();
        require<FileError>(!error, "cannot write ", path.string(), ": ", error.message());
    }
}

/// Creates the folder, and those above it, unless it exists.
inline void create_folder(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    require<FileError>(!error, "cannot create the folder ", path.string(), ": ", error.message());
}

}  // namespace hgnn::tools
