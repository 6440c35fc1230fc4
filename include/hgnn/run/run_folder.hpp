// Writes a run folder, for any task and model.
//
// run.json holds the checksum of every other file that loading reads, and replacing it is the one
// step that commits a save. New files wait beside the old ones as NAME.hgnn-new until then, and
// loading accepts either name. So a kill or a full disk at any moment leaves the old run or the new
// one, whole.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/detail/saved_files.hpp"
#include "hgnn/run/migration.hpp"

namespace hgnn {

/// The right to write a run in one folder, which one thread of one process has at a time.
class RunFolder {
public:
    /// Creates the folder. Throws FileError if it cannot be written, if another is writing it, or
    /// if files of the user's have a run's names there.
    explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {
        const auto folder = detail::file_behind(path_).value_or(path_);
        for (auto above = folder; !above.empty() && !detail::present(above);
             above = above.parent_path()) {
            created_.push_back(above);
        }
        detail::create_folder(folder);
        lock_.emplace(path_ / ".hgnn-lock", false);
        detail::require<FileError>(!lock_->busy(), path_.string(),
                                   " is in use by another training or save; wait until that ends, "
                                   "or choose another folder");
        detail::require<FileError>(!lock_->error(), "cannot write ", lock_->path().string(), ": ",
                                   lock_->error().message());
        const detail::SavedFiles saved(path_);
        for (const std::string& name : saved.names()) {
            require_place(name, saved.is_run());
        }
        settle(saved);  // an earlier save may have been killed
        remove_drafts(saved.names());
    }
    RunFolder(const RunFolder&) = delete;
    RunFolder& operator=(const RunFolder&) = delete;
    ~RunFolder() {
        lock_.reset();
        for (const auto& folder : created_) {
            discard(folder);  // only if it is still empty
        }
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Replaces the run that is there, all at once, and removes the files that only it had. Other
    /// files stay. `content` has model.safetensors, and `report` is a page about it, or empty.
    void commit(const RunContent& content, const std::string& report = {}) {
        const detail::SavedFiles old(path_);
        const std::string index = index_of(content, old.names());
        std::vector<std::string> waiting;
        const auto stage = [&](const std::string& name, const std::string& bytes) {
            if (detail::file_behind(path_ / name)) {
                detail::write_bytes(detail::staged(path_ / waiting.emplace_back(name)), bytes);
            } else {
                detail::write_bytes(path_ / name, bytes);
            }
        };
        try {
            for (const auto& [name, bytes] : content.files) {
                stage(name, bytes);
            }
            if (!report.empty()) {
                stage(detail::report_file, report);
            }
            detail::write_bytes(path_ / detail::index_file, index);
        } catch (...) {
            for (const std::string& name : waiting) {
                discard(detail::staged(path_ / name));
            }
            throw;
        }
        for (const std::string& name : waiting) {
            adopt(name, detail::staged(path_ / name));
        }
        remove_stale(old, !report.empty());
    }

private:
    static void discard(const std::filesystem::path& file) {
        std::error_code ignored;
        std::filesystem::remove(file, ignored);
    }

    void adopt(const std::string& name, const std::filesystem::path& waiting) const {
        detail::replace_file(waiting, detail::file_behind(path_ / name).value_or(path_ / name));
    }

    /// Only the report, which nothing reads back, may go to a device.
    void require_place(const std::string& name, bool may_exist) const {
        const auto file = path_ / name;
        const bool device = !detail::file_behind(file);
        detail::require<FileError>(
            !device || name == detail::report_file, file.string(),
            " is a device or a pipe, from which the run could not be loaded");
        detail::require<FileError>(
            may_exist || device || !detail::present(file), file.string(),
            " is not part of an hgnn run, and would be overwritten; choose another folder");
        detail::require_writable(file);
    }

    /// The text of run.json.
    [[nodiscard]] std::string index_of(const RunContent& content,
                                       const std::set<std::string>& own_names) const {
        detail::require(content.files.contains(detail::weights_file), "a run needs ",
                        detail::weights_file);
        detail::Json document = {{"format_version", nullptr}};  // comes first
        document.update(content.document);
        document["format_version"] = run_format_version;
        document["files"] = detail::Json::object();
        for (const auto& [name, bytes] : content.files) {
            detail::require(detail::is_plain_name(name) && name != detail::index_file &&
                                name != detail::checkpoint_file && name != detail::report_file,
                            "a run cannot have a file named '", name, "'");
            if (!own_names.contains(name)) {
                require_place(name, false);
            }
            document["files"][name] = detail::checksum_of_bytes(bytes);
        }
        document["checksum"] = detail::checksum_of(document);
        return detail::dump_names(document, 2) + '\n';
    }

    /// A file goes only if its bytes are the old run's. A report of version 1 does not show whose
    /// it is, but every one there was a run's.
    void remove_stale(const detail::SavedFiles& old, bool new_report) const {
        const detail::SavedFiles now(path_);
        const bool same_weights =
            old.checksum(detail::weights_file) == now.checksum(detail::weights_file);
        for (const std::string& name : old.names()) {
            const auto file = path_ / name;
            const bool stale =
                name == detail::report_file
                    ? !new_report && !same_weights &&
                          (old.is_version_1() ? !now.has(name, file) : old.has(name, file))
                    : now.checksum(name).empty() && old.has(name, file);
            if (stale) {
                discard(file);
            }
        }
    }

    /// Gives the staged files that were committed their own names, and removes the others.
    void settle(const detail::SavedFiles& saved) const {
        for (const std::string& name : saved.names()) {
            const auto waiting = detail::staged(path_ / name);
            const auto older =
                detail::staged(path_ / name, detail::migration::version_1_staged_ending);
            if (saved.has(name, waiting)) {
                adopt(name, waiting);
            } else if (saved.is_version_1() && saved.has(name, older)) {
                adopt(name, older);
            }
            discard(waiting);
            if (saved.is_version_1() && name.ends_with(".safetensors")) {
                discard(older);
            }
        }
    }

    /// A kill leaves NAME.hgnn-draft, or under format version 1 NAME.NUMBER.tmp, where NAME may be
    /// a staged one. A draft that somebody is writing stays.
    void remove_drafts(std::set<std::string> names) const {
        names.insert(detail::checkpoint_file);
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator(path_, ignored)) {
            std::filesystem::path name = entry.path().filename();
            const bool numbered =
                name.extension() == ".tmp" && name.stem().has_extension() &&
                detail::parse<std::uint64_t>(name.stem().extension().string().substr(1));
            if (numbered || name.extension() == detail::draft_ending) {
                name = numbered ? name.stem().stem() : name.stem();
                const bool staged = name.extension() == detail::staged_ending ||
                                    name.extension() == detail::migration::version_1_staged_ending;
                if (names.contains((staged ? name.stem() : name).string())) {
                    const detail::FileLock removes_it(entry.path(), false);
                }
            }
        }
    }

    std::filesystem::path path_;
    std::vector<std::filesystem::path> created_;  // innermost first
    std::optional<detail::FileLock> lock_;
};

}  // namespace hgnn
