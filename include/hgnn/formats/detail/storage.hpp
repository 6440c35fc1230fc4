// Where tables come from: the disk or memory, one file or a pattern of them, packed or not.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/formats/address.hpp"
#include "hgnn/formats/detail/gzip.hpp"
#include "hgnn/formats/memory_files.hpp"

namespace hgnn::detail {

/// In `pattern`, * is any text and ? any one byte. As in a shell, neither matches a leading dot.
inline bool name_matches(std::string_view pattern, std::string_view name) {
    if (name.starts_with('.') && !pattern.starts_with('.')) {
        return false;
    }
    // After a mismatch only the last star need take more, which keeps this quadratic.
    std::size_t at = 0;
    std::size_t after_star = 0;
    std::size_t taken = 0;
    for (std::size_t n = 0; n < name.size();) {
        if (at < pattern.size() && pattern[at] == '*') {
            after_star = ++at;
            taken = n;
        } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == name[n])) {
            ++at;
            ++n;
        } else if (after_star > 0) {
            at = after_star;
            n = ++taken;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

inline bool path_matches(const std::filesystem::path& pattern, const std::filesystem::path& path) {
    return std::ranges::equal(pattern, path, [](const auto& a, const auto& b) {
        return name_matches(a.string(), b.string());
    });
}

/// A key by which part-2 sorts before part-10.
inline std::pair<std::string, std::string> natural_order(const std::filesystem::path& path) {
    constexpr std::size_t padded = 20;
    const std::string name = path.generic_string();
    std::string key;
    for (std::size_t at = 0; at < name.size();) {
        const std::size_t digits =
            std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
        const std::size_t taken = std::max<std::size_t>(digits, 1);
        key.append(digits > 0 ? padded - std::min(digits, padded) : 0, '0').append(name, at, taken);
        at += taken;
    }
    return {key, name};
}

struct KeptTables;
struct PackedTables;

class Storage {
public:
    const KeptTables* read_kept = nullptr;  ///< if set, tables come from here alone
    KeptTables* keep = nullptr;             ///< if set, it gets what is read of them
    const PackedTables* packed = nullptr;   ///< if set, tables come from here alone
    /// Only the layout of tables is wanted: a table ends after so many rows, and memory holds the
    /// first text of each file, unpacked.
    std::optional<Index> first_rows;

    /// With `memory`, which it refers to, the disk is read only if `and_disk`, for other names.
    explicit Storage(const MemoryFiles* memory = nullptr, bool and_disk = false)
        : memory_(memory), reads_disk_(memory == nullptr || and_disk) {}

    /// Whether that is where this name is looked for.
    [[nodiscard]] bool on_disk(const std::filesystem::path& path) const {
        return reads_disk_ && find(path) == nullptr;
    }

    [[nodiscard]] bool exists(const std::filesystem::path& path) const {
        std::error_code error;
        return on_disk(path) ? std::filesystem::exists(path, error) : find(path) != nullptr;
    }

    /// What has that name in memory, if it is of this kind.
    template <class Kind>
    [[nodiscard]] const Kind* held(const std::filesystem::path& path) const {
        return std::get_if<Kind>(find(path));
    }

    /// The content of a file, unpacked if its name ends in .gz.
    [[nodiscard]] std::string read(const std::filesystem::path& path,
                                   std::uintmax_t limit = largest_file) const {
        const auto* own = held<std::string>(path);
        require<FileError>(on_disk(path) || own != nullptr, "cannot read ", path.string(),
                           ": the files in memory have no bytes of that name");
        std::string bytes = own != nullptr ? *own : read_file(path, limit);
        if (names_gzip(path) && !first_rows) {
            return gunzip(bytes, path.string(), std::min(limit, unpacked_limit(bytes.size())));
        }
        return bytes;
    }

    /// What a reader keeps open of a file, for as long as any copy of this storage lives.
    [[nodiscard]] std::shared_ptr<void>& kept_open(const std::filesystem::path& path) const {
        return (*open_)[path.lexically_normal()];
    }

    /// Ends the transactions of those readers.
    void close_all() const { open_->clear(); }

    /// The file of that very name, or else those that match it, in natural order.
    [[nodiscard]] std::vector<std::filesystem::path> expand(
        const std::filesystem::path& pattern) const {
        auto found = matches(pattern);
        require<FileError>(!found.empty(), "no file matches ", pattern.string());
        return found;
    }

    /// The same, where it is no error if there is none.
    [[nodiscard]] std::vector<std::filesystem::path> matches(
        const std::filesystem::path& pattern) const {
        if (!is_pattern(pattern) || is_postgres(pattern.string()) || exists(pattern)) {
            return {pattern};
        }
        std::vector<std::filesystem::path> found;
        if (memory_ != nullptr) {
            for (const auto& file : *memory_) {
                if (path_matches(pattern, std::filesystem::path(file.first).lexically_normal())) {
                    found.emplace_back(file.first);
                }
            }
        }
        if (found.empty() && reads_disk_) {
            found = search_disk(pattern);
        }
        std::ranges::sort(found, {}, natural_order);
        return found;
    }

private:
    static bool is_pattern(const std::filesystem::path& path) {
        return path.string().find_first_of("*?") != std::string::npos;
    }

    [[nodiscard]] const MemoryFiles::mapped_type* find(const std::filesystem::path& path) const {
        if (memory_ == nullptr) {
            return nullptr;
        }
        const auto found = std::ranges::find_if(*memory_, [&](const auto& file) {
            return std::filesystem::path(file.first).lexically_normal() == path.lexically_normal();
        });
        return found != memory_->end() ? &found->second : nullptr;
    }

    static std::vector<std::filesystem::path> search_disk(const std::filesystem::path& pattern) {
        namespace fs = std::filesystem;
        std::error_code error;
        std::vector<fs::path> found(1);
        for (const fs::path& name : pattern) {
            for (const fs::path& folder : std::exchange(found, {})) {
                if (!is_pattern(name) || fs::exists(folder / name, error)) {
                    found.push_back(folder / name);
                } else if (const fs::path place = folder.empty() ? "." : folder;
                           fs::is_directory(place, error)) {
                    const fs::directory_iterator entries(place, error);
                    require<FileError>(!error, "cannot read ", place.string(), ": ",
                                       error.message());
                    for (const fs::directory_entry& entry : entries) {
                        if (name_matches(name.string(), entry.path().filename().string())) {
                            found.push_back(folder / entry.path().filename());
                        }
                    }
                }
            }
        }
        std::erase_if(found, [&](const fs::path& path) {
            return !fs::exists(fs::symlink_status(path, error)) || fs::is_directory(path, error);
        });
        return found;
    }

    const MemoryFiles* memory_;
    bool reads_disk_;
    std::shared_ptr<std::map<std::filesystem::path, std::shared_ptr<void>>> open_ =
        std::make_shared<std::map<std::filesystem::path, std::shared_ptr<void>>>();
};

}  // namespace hgnn::detail
