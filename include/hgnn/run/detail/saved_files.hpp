// Which files of a folder belong to the run that its run.json describes.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "hgnn/run/run_content.hpp"

namespace hgnn::detail {

inline bool present(const std::filesystem::path& file) {
    std::error_code error;
    return std::filesystem::exists(file, error);
}

class SavedFiles {
public:
    explicit SavedFiles(const std::filesystem::path& folder) {
        const std::string text = present(folder / index_file) ? read_file(folder / index_file) : "";
        const Json document = Json::parse(text, nullptr, false);
        is_run_ = document.is_discarded()
                      ? text.find("\"format_version\": ") != std::string::npos
                      : document.contains("checksum") && document.contains("files") &&
                            document.contains("format_version") &&
                            document["format_version"].is_number_unsigned();
        if (!is_run_ || document.is_discarded()) {
            return;
        }
        version_1_ = document["format_version"].get<std::uint64_t>() == 1;
        for (const auto& file : document["files"].items()) {
            if (is_plain_name(file.key()) && file.value().is_string()) {
                checksums_[file.key()] = file.value().get<std::string>();
            }
        }
    }

    /// Also true of a damaged one, which may be replaced.
    [[nodiscard]] bool is_run() const { return is_run_; }
    [[nodiscard]] bool is_version_1() const { return version_1_; }

    /// The names that any run may have, and those of this one.
    [[nodiscard]] std::set<std::string> names() const {
        std::set<std::string> all = {index_file,     report_file, weights_file,
                                     embedding_file, labels_file, seen_file,
                                     rows_file,      scored_file, landmarks_file};
        for (const auto& file : checksums_) {
            all.insert(file.first);
        }
        return all;
    }

    /// Empty if run.json does not list the file.
    [[nodiscard]] std::string checksum(const std::string& name) const {
        return checksums_.contains(name) ? checksums_.at(name) : "";
    }

    /// Whether `file` holds what the run has under this name. A report shows the checksum of its
    /// model's weights, which says whose it is.
    [[nodiscard]] bool has(const std::string& name, const std::filesystem::path& file) const {
        const bool report = name == report_file;
        const std::string wanted = checksum(report ? weights_file : name);
        if (std::error_code error;
            wanted.empty() || !std::filesystem::is_regular_file(file, error)) {
            return false;
        }
        const std::string bytes = read_file(file);
        return report ? bytes.find(wanted) != std::string::npos
                      : wanted == checksum_of_bytes(bytes);
    }

private:
    bool is_run_ = false;
    bool version_1_ = false;
    std::map<std::string, std::string> checksums_;
};

}  // namespace hgnn::detail
