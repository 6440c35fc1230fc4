// What a run folder holds, and reading it while others may replace it.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "hgnn/formats/detail/safetensors.hpp"

namespace hgnn {

/// The version that save_run writes. load_run reads it and all earlier ones.
inline constexpr int run_format_version = 2;

/// A run as bytes, whatever its task and model are.
struct RunContent {
    nlohmann::ordered_json document = nlohmann::ordered_json::object();  ///< run.json
    std::map<std::string, std::string> files{};  ///< the bytes of the other files, by name
    std::filesystem::path folder{};              ///< where it was read, for messages
};

namespace detail {

inline constexpr const char* index_file = "run.json";
inline constexpr const char* weights_file = "model.safetensors";
inline constexpr const char* embedding_file = "embedding.safetensors";
inline constexpr const char* labels_file = "labels.safetensors";
inline constexpr const char* seen_file = "seen.safetensors";
inline constexpr const char* report_file = "report.html";
inline constexpr const char* checkpoint_file = "checkpoint.safetensors";
inline constexpr const char* solver_task = "programs";

inline constexpr const char* staged_ending = ".hgnn-new";
inline constexpr const char* version_1_staged_ending = ".new";

/// Where a file waits until run.json has committed it.
inline std::filesystem::path staged(const std::filesystem::path& file,
                                    const char* ending = staged_ending) {
    return file_behind(file).value_or(file).string() + ending;
}

inline bool is_plain_name(const std::string& name) {
    return !name.empty() && name[0] != '.' && name.find_first_of("/\\:") == std::string::npos;
}

inline void require_known_version(const Json& document, std::string_view name) {
    require<DataError>(
        document.contains("format_version") && document["format_version"].is_number_unsigned(),
        name, ": not a file of an hgnn run: it has no format_version");
    const auto version = document["format_version"].get<std::uint64_t>();
    require<DataError>(version <= run_format_version, name, ": format version ", version,
                       " comes from a newer hgnn; this one reads up to version ",
                       run_format_version);
}

/// JSON cannot hold other bytes than UTF-8, which only a graph built in memory can have.
inline std::string dump_names(const Json& document, int indent = -1) {
    try {
        return document.dump(indent);
    } catch (const Json::exception& error) {
        fail("a run's ids and names must be UTF-8: ", cause_of(error));
    }
}

/// Version 1 names no task, and describes the model of a solver in its own way.
inline void upgrade(Json& document) {
    if (document.contains("task")) {
        return;
    }
    document["task"] = document.contains("solver_model") ? solver_task : "vertices";
    if (document.contains("solver_model")) {
        const Json options = document["solver_model"];
        document["model"] = {{"type", options.at("name")}, {"options", options}};
    }
}

/// Returns decode(), and blames run.json for what it finds wrong.
auto decoding(const std::filesystem::path& folder, const std::invocable auto& decode) {
    try {
        return decode();
    } catch (const Json::exception& cause) {
        fail<DataError>((folder / index_file).string(), ": ", cause_of(cause));
    } catch (const ArgumentError& cause) {
        fail<DataError>((folder / index_file).string(), ": ", cause.what());
    }
}

/// The version of a file that has this checksum. A save moves it from its staged name to its own,
/// so looking in that order cannot miss it.
inline std::string read_checked(const std::filesystem::path& file, const std::string& checksum) {
    for (const char* ending : {staged_ending, version_1_staged_ending}) {
        try {
            if (std::string bytes = read_file(staged(file, ending));
                checksum == checksum_of_bytes(bytes)) {
                return bytes;
            }
        } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): mostly, nothing is staged.
        }
    }
    std::string bytes = read_file(file);
    require<DataError>(checksum == checksum_of_bytes(bytes), file.string(),
                       ": the file is truncated, altered, or from another run: its checksum is not "
                       "the one in run.json");
    return bytes;
}

inline RunContent read_listed(const std::filesystem::path& folder, std::string index) {
    const std::string name = (folder / index_file).string();
    RunContent content{parse_json(utf8_text(std::move(index), name), name), {}, folder};
    require_known_version(content.document, name);
    const Json checksum = content.document["checksum"];
    content.document.erase("checksum");
    require<DataError>(checksum == checksum_of(content.document), name,
                       ": the file was altered: its content does not have its checksum");
    decoding(folder, [&] {
        upgrade(content.document);
        for (const auto& file : content.document.at("files").items()) {
            require(is_plain_name(file.key()), excerpt(file.key()), " is no name for a file");
            content.files[file.key()] =
                read_checked(folder / file.key(), file.value().get<std::string>());
        }
    });
    return content;
}

/// Takes a safetensors file out of a run that was read.
inline TensorFile take_tensors(RunContent& content, const char* name) {
    const auto found = content.files.find(name);
    require(found != content.files.end(), "the run lacks ", name);
    return {std::move(found->second), (content.folder / name).string()};
}

inline void require_task(const RunContent& content, std::string_view wanted) {
    const auto task = content.document.at("task").get<std::string>();
    require(task == wanted, "the run ", task == solver_task ? "guides a solver" : "is for " + task,
            ", and ", wanted == solver_task ? "guides no solver" : concat("is not for ", wanted));
}

}  // namespace detail

/// Reads a run of any version, as the current one. While the run is being replaced, this gives the
/// old one or the new one, whole. It takes no lock, so the folder may be read-only. Throws
/// DataError for a run that is truncated, altered or from a newer version.
inline RunContent read_run_content(const std::filesystem::path& folder) {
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
            return detail::read_listed(folder, index);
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

}  // namespace hgnn
