// The files that the members of a team see together. Each may see all of them, or only its own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/packing.hpp"
#include "hgnn/formats/detail/storage.hpp"

namespace hgnn::detail {

struct PooledFile {
    std::filesystem::path path{};
    Index size = 0;
    std::vector<int> readers{};  ///< the members that can read it

    [[nodiscard]] int first_reader() const {
        require<FileError>(!readers.empty(), "cannot read ", path.string(),
                           ": it is not there, or no process may open it");
        return readers[0];
    }
};

/// All that any member has `seen`, in natural order. A name must stand for one file everywhere.
inline std::vector<PooledFile> pool_files(const Team& team,
                                          const std::vector<std::filesystem::path>& seen) {
    std::vector<std::string> names =
        joined(team, std::vector<std::string>(seen.begin(), seen.end()));
    std::ranges::sort(names, {}, [](const std::string& name) { return natural_order(name); });
    names.erase(std::ranges::unique(names).begin(), names.end());
    std::vector<std::pair<Index, std::uint64_t>> own;  // the size or -1, and a digest of the start
    for (const std::string& name : names) {
        std::error_code error;
        const auto size = static_cast<Index>(std::filesystem::file_size(name, error));
        own.push_back(!error && std::ifstream(name).is_open()
                          ? std::pair(size, Digest().add(read_stretch(name, 0, 4096)).value())
                          : std::pair(Index{is_postgres(name) ? 0 : -1}, std::uint64_t{0}));
    }
    const auto all = from_all(team, own);
    std::vector<PooledFile> files;
    for (std::size_t n = 0; n < names.size(); ++n) {
        PooledFile& file = files.emplace_back(PooledFile{names[n]});
        for (int member = 0; member < team.size(); ++member) {
            if (all[member][n].first >= 0) {
                file.readers.push_back(member);
                file.size = all[member][n].first;
                require<FileError>(all[member][n] == all[file.readers[0]][n], "the processes ",
                                   file.readers[0], " and ", member, " see different files named ",
                                   names[n], "; give each part a name of its own");
            }
        }
    }
    return files;
}

/// The files of these names, each of which may be a pattern. One that matches nothing stays.
inline std::vector<PooledFile> pool_matches(const Team& team,
                                            const std::vector<std::filesystem::path>& patterns) {
    std::vector<PooledFile> all;
    for (const std::filesystem::path& pattern : patterns) {
        const std::vector<PooledFile> found = pool_files(team, Storage().matches(pattern));
        for (const PooledFile& file : found.empty() ? std::vector{PooledFile{pattern}} : found) {
            require<DataError>(std::ranges::count(all, file.path, &PooledFile::path) == 0,
                               "the part ", file.path.string(), " is named twice");
            all.push_back(file);
        }
    }
    return all;
}

}  // namespace hgnn::detail
