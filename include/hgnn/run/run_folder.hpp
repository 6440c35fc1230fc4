// Writes a run folder, for any task and model.
//
// run.json holds the checksum of every other file that loading reads, and replacing it is the one
// step that commits a save. New files wait beside the old ones as NAME.new until then, and loading
// accepts either name. So a kill or a full disk at any moment leaves the old run or the new one,
// whole. A report shows the checksum of its model's weights, which says whose it is.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "hgnn/run/run_content.hpp"

namespace hgnn {

/// The right to write a run in one folder, which one thread of one process has at a time.
class RunFolder {
public:
    /// Creates the folder. Throws FileError if it cannot be written, if another is writing it, or
    /// if files of the user's have a run's names there.
    explicit RunFolder(std::filesystem::path path)
        : path_(std::move(path)), created_(!present(path_)) {
        detail::create_folder(path_);
        lock_.emplace(path_ / ".hgnn-lock", false);
        detail::require<FileError>(!lock_->busy(), path_.string(),
                                   " is in use by another training or save; wait until that ends, "
                                   "or choose another folder");
        detail::require<FileError>(!lock_->error(), "cannot write in ", path_.string(), ": ",
                                   lock_->error().message());
        if (!holds_run()) {
            for (const std::string& name : names()) {
                refuse_to_overwrite(name);
            }
        }
        settle(names());  // an earlier save may have been killed
        remove_drafts();
    }
    RunFolder(const RunFolder&) = delete;
    RunFolder& operator=(const RunFolder&) = delete;
    ~RunFolder() {
        lock_.reset();
        if (std::error_code unless_empty; created_) {
            std::filesystem::remove(path_, unless_empty);
        }
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Replaces the run that is there, all at once, and removes the files that only it had. Other
    /// files stay. `content` has model.safetensors, and `report` is a page about it, or empty.
    void commit(const RunContent& content, const std::string& report = {}) {
        const std::set<std::string> old_names = names();
        std::set<std::string> all_names = old_names;
        detail::Json document = {{"format_version", run_format_version}};
        document.update(content.document);
        document["format_version"] = run_format_version;
        document["files"] = detail::Json::object();
        for (const auto& [name, bytes] : content.files) {
            detail::require(detail::is_plain_name(name) && name != detail::index_file &&
                                name != detail::checkpoint_file && name != detail::report_file,
                            "a run cannot have a file named '", name, "'");
            if (all_names.insert(name).second) {
                refuse_to_overwrite(name);
            }
            document["files"][name] = detail::checksum_of_bytes(bytes);
        }
        detail::require(content.files.contains(detail::weights_file), "a run needs ",
                        detail::weights_file);
        document["checksum"] = detail::checksum_of(document);
        const std::string index = detail::dump_names(document, 2) + '\n';
        const std::string old_weights = checksums()[detail::weights_file];
        try {
            for (const auto& [name, bytes] : content.files) {
                stage(name, bytes);
            }
            if (!report.empty()) {
                stage(detail::report_file, report);
            }
            detail::write_bytes(path_ / detail::index_file, index);
        } catch (...) {
            for (const std::string& name : all_names) {
                discard(detail::staged(path_ / name));
            }
            throw;
        }
        if (const auto page = detail::staged(path_ / detail::report_file); present(page)) {
            detail::replace_file(page, *detail::file_behind(path_ / detail::report_file));
        }
        settle(all_names);
        for (const std::string& name : old_names) {
            const bool stays = name == detail::report_file
                                   ? !report.empty() ||
                                         checksums()[detail::weights_file] == old_weights ||
                                         is_committed(name, path_ / name)
                                   : name == detail::index_file || content.files.contains(name);
            if (!stays) {
                discard(path_ / name);
            }
        }
    }

private:
    static bool present(const std::filesystem::path& file) {
        std::error_code error;
        return std::filesystem::exists(file, error);
    }
    static void discard(const std::filesystem::path& file) {
        std::error_code ignored;
        std::filesystem::remove(file, ignored);
    }

    [[nodiscard]] std::string index() const {
        return present(path_ / detail::index_file) ? detail::read_file(path_ / detail::index_file)
                                                   : "";
    }

    /// Also a damaged one, which may be replaced.
    [[nodiscard]] bool holds_run() const {
        return index().find("\"format_version\"") != std::string::npos;
    }

    /// Of the files that run.json lists; none if it is damaged.
    [[nodiscard]] std::map<std::string, std::string> checksums() const {
        std::map<std::string, std::string> listed;
        if (const auto document = detail::Json::parse(index(), nullptr, false);
            document.contains("files")) {
            for (const auto& file : document["files"].items()) {
                if (detail::is_plain_name(file.key()) && file.value().is_string()) {
                    listed[file.key()] = file.value().get<std::string>();
                }
            }
        }
        return listed;
    }

    /// The names that are a run's here.
    [[nodiscard]] std::set<std::string> names() const {
        std::set<std::string> all = {detail::index_file, detail::report_file, detail::weights_file,
                                     detail::embedding_file, detail::labels_file};
        for (const auto& file : checksums()) {
            all.insert(file.first);
        }
        return all;
    }

    void refuse_to_overwrite(const std::string& name) const {
        detail::require<FileError>(
            !present(path_ / name) || !detail::file_behind(path_ / name), (path_ / name).string(),
            " is not part of an hgnn run, and would be overwritten; choose another folder");
    }

    void stage(const std::string& name, const std::string& bytes) const {
        const bool device = !detail::file_behind(path_ / name);
        detail::write_bytes(device ? path_ / name : detail::staged(path_ / name), bytes);
    }

    /// Whether `file` holds what the committed run has under this name.
    [[nodiscard]] bool is_committed(const std::string& name,
                                    const std::filesystem::path& file) const {
        const bool report = name == detail::report_file;
        const std::string checksum = checksums()[report ? detail::weights_file : name];
        if (std::error_code error;
            checksum.empty() || !std::filesystem::is_regular_file(file, error)) {
            return false;
        }
        const std::string bytes = detail::read_file(file);
        return report ? bytes.find(checksum) != std::string::npos
                      : checksum == detail::checksum_of_bytes(bytes);
    }

    /// Gives the staged files that were committed their own names, and removes the others.
    void settle(const std::set<std::string>& all) const {
        for (const std::string& name : all) {
            const auto waiting = detail::staged(path_ / name);
            if (is_committed(name, waiting)) {
                detail::replace_file(waiting, *detail::file_behind(path_ / name));
            } else {
                discard(waiting);
            }
        }
    }

    /// A kill leaves NAME.hgnn-draft, or under format version 1 NAME.NUMBER.tmp, where NAME may end
    /// in ".new". A draft that somebody is writing stays.
    void remove_drafts() const {
        std::set<std::string> all = names();
        all.insert(detail::checkpoint_file);
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator(path_, ignored)) {
            std::filesystem::path name = entry.path().filename();
            const bool numbered =
                name.extension() == ".tmp" && name.stem().has_extension() &&
                detail::parse<std::uint64_t>(name.stem().extension().string().substr(1));
            if (numbered || name.extension() == detail::draft_ending) {
                name = numbered ? name.stem().stem() : name.stem();
                if (all.contains((name.extension() == ".new" ? name.stem() : name).string())) {
                    const detail::FileLock removes_it(entry.path(), false);
                }
            }
        }
    }

    std::filesystem::path path_;
    bool created_;
    std::optional<detail::FileLock> lock_;
};

}  // namespace hgnn
