// What a run folder holds, and reading it while others may replace it.
#pragma once

#include <concepts>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "hgnn/core/error.hpp"
#include "hgnn/formats/detail/safetensors.hpp"
#include "hgnn/formats/json.hpp"

namespace hgnn {

/// The version that save_run writes. load_run reads it and all earlier ones.
inline constexpr int run_format_version = 3;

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
inline constexpr const char* rows_file = "rows.safetensors";
inline constexpr const char* landmarks_file = "landmarks.safetensors";
inline constexpr const char* scored_file = "scored.safetensors";
inline constexpr const char* report_file = "report.html";
inline constexpr const char* checkpoint_file = "checkpoint.safetensors";
inline constexpr const char* solver_task = "programs";

inline constexpr const char* staged_ending = ".hgnn-new";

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

inline bool is_plain_name(const std::string& name) {
    return !name.empty() && name[0] != '.' && name.find_first_of("/\\:") == std::string::npos;
}

void require_known_version(const Json& document, std::string_view name);

/// JSON cannot hold other bytes than UTF-8, which only a graph built in memory can have.
std::string dump_names(const Json& document, int indent = -1);

void require_task(const RunContent& content, std::string_view wanted);

/// Takes a safetensors file out of a run that was read.
TensorFile take_tensors(RunContent& content, const char* name);

/// Where a file waits until run.json has committed it.
std::filesystem::path staged(const std::filesystem::path& file, const char* ending = staged_ending);

}  // namespace detail

/// Reads a run of any version, as the current one. While the run is being replaced, this gives the
/// old one or the new one, whole. It takes no lock, so the folder may be read-only. Throws
/// DataError for a run that is truncated, altered or from a newer version.
RunContent read_run_content(const std::filesystem::path& folder);

/// The same from the bytes of the folder's files, by their names, with the same checks.
RunContent read_run_content(const std::map<std::string, std::string>& files);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/run/run_content-inl.hpp"
#endif
