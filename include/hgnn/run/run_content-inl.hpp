// The definitions of run_content.hpp.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "hgnn/formats/file.hpp"
#include "hgnn/run/migration.hpp"
#include "hgnn/run/run_content.hpp"

namespace hgnn {

namespace detail {

HGNN_INLINE std::filesystem::path staged(const std::filesystem::path& file, const char* ending) {
    return file_behind(file).value_or(file).string() + ending;
}

HGNN_INLINE void require_known_version(const Json& document, std::string_view name) {
    require<DataError>(
        document.contains("format_version") && document["format_version"].is_number_unsigned(),
        name, ": not a file of an hgnn run: it has no format_version");
    const auto version = document["format_version"].get<std::uint64_t>();
    require<DataError>(version <= run_format_version, name, ": format version ", version,
                       " comes from a newer hgnn; this one reads up to version ",
                       run_format_version);
}

HGNN_INLINE std::string dump_names(const Json& document, int indent) {
    try {
        return document.dump(indent);
    } catch (const Json::exception& error) {
        fail("a run's ids and names must be UTF-8: ", cause_of(error));
    }
}

/// The version of a file that has this checksum, if there is one. A save moves it from its staged
/// name to its own, so looking in that order cannot miss it.
inline std::string read_committed(const std::filesystem::path& file, const std::string& checksum) {
    for (const char* ending : {staged_ending, migration::version_1_staged_ending}) {
        try {
            if (std::string bytes = read_file(staged(file, ending));
                checksum == checksum_of_bytes(bytes)) {
                return bytes;
            }
        } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): mostly, nothing is staged.
        }
    }
    return read_file(file);
}

/// read(name, checksum) gives the bytes of a file that `index` lists.
inline RunContent read_listed(
    const std::filesystem::path& folder, std::string index,
    const std::function<std::string(const std::string&, const std::string&)>& read) {
    const std::string name = (folder / index_file).string();
    RunContent content{parse_json(utf8_text(std::move(index), name), name), {}, folder};
    require_known_version(content.document, name);
    const Json checksum = content.document["checksum"];
    content.document.erase("checksum");
    require<DataError>(checksum == checksum_of(content.document), name,
                       ": the file was altered: its content does not have its checksum");
    decoding(folder, [&] {
        for (const auto& file : content.document.at("files").items()) {
            require(is_plain_name(file.key()), excerpt(file.key()), " is no name for a file");
            const auto wanted = file.value().get<std::string>();
            require<DataError>(
                wanted == checksum_of_bytes(content.files[file.key()] = read(file.key(), wanted)),
                (folder / file.key()).string(),
                ": the file is truncated, altered, or from another run: its checksum is not the "
                "one in run.json");
        }
        migration::upgrade(content.document, content.files);
    });
    return content;
}

HGNN_INLINE TensorFile take_tensors(RunContent& content, const char* name) {
    const auto found = content.files.find(name);
    require(found != content.files.end(), "the run lacks ", name);
    return {std::move(found->second), (content.folder / name).string()};
}

HGNN_INLINE void require_task(const RunContent& content, std::string_view wanted) {
    const auto task = content.document.at("task").get<std::string>();
    require(task == wanted, "the run ", task == solver_task ? "guides a solver" : "is for " + task,
            ", and ", wanted == solver_task ? "guides no solver" : concat("is not for ", wanted));
}

}  // namespace detail

HGNN_INLINE RunContent read_run_content(const std::filesystem::path& folder) {
    const auto path = folder / detail::index_file;
    std::error_code error;
    detail::require<FileError>(
        !std::filesystem::exists(folder / detail::checkpoint_file, error) ||
            std::filesystem::exists(path, error),
        folder.string(),
        " holds an unfinished run; train again with the same settings to finish it");
    // A file that does not match is damage only if run.json has stood still meanwhile. Its content
    // and its time could both come back between two looks, but hardly three times in a row.
    constexpr int looks = 3;
    for (int same = 0;;) {
        const auto written = std::filesystem::last_write_time(path, error);
        const std::string index = detail::read_file(path, detail::largest_json);
        try {
            return detail::read_listed(folder, index,
                                       [&](const std::string& name, const std::string& checksum) {
                                           return detail::read_committed(folder / name, checksum);
                                       });
        } catch (const Error&) {
            const bool replaced = std::filesystem::last_write_time(path, error) != written ||
                                  detail::read_file(path, detail::largest_json) != index;
            same = replaced ? 0 : same + 1;
            if (same == looks) {
                throw;
            }
        }
    }
}

HGNN_INLINE RunContent read_run_content(const std::map<std::string, std::string>& files) {
    const auto read = [&](const std::string& name, const std::string& /*checksum*/) {
        detail::require<DataError>(files.contains(name), "the run lacks ", name);
        return files.at(name);
    };
    return detail::read_listed({}, read(detail::index_file, ""), read);
}

}  // namespace hgnn
