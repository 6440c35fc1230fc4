// The manifest for a question about some tables: a draft, or the one that a run has kept, for the
// tables where they now are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/find_tables.hpp"
#include "hgnn/data/detail/question/question_tables.hpp"
#include "hgnn/data/draft_manifest.hpp"
#include "hgnn/data/load_options.hpp"
#include "hgnn/formats/json.hpp"

namespace hgnn::detail {

/// Leads the entries of a draft to the tables of the same names in a folder, a database or memory.
class TableBinder {
public:
    /// `earlier` are the names of the files that there were when it was drafted. `files` are those
    /// of now, if they are known.
    TableBinder(const std::filesystem::path& source, const MemoryFiles* memory,
                std::vector<std::string> earlier, std::vector<std::filesystem::path> files = {})
        : source_(source), memory_(memory), earlier_(std::move(earlier)), files_(std::move(files)) {
        if (!files_.empty()) {
            return;
        }
        Notes passed_over;
        require<FileError>(
            memory != nullptr || is_postgres(source.string()) || std::filesystem::exists(source),
            "cannot read ", source.string(), ": there is no such file or folder");
        if (memory == nullptr && !is_database(source)) {
            files_ = std::filesystem::is_directory(source) ? table_files(source, passed_over)
                                                           : std::vector{source};
        }
    }

    [[nodiscard]] std::vector<std::string> file_names() const {
        std::vector<std::string> names;
        names.reserve(files_.size());
        for (const std::filesystem::path& file : files_) {
            names.push_back(file.filename().string());
        }
        return names;
    }

    [[nodiscard]] Json bound(Json draft) const {
        for (const char* section : {"vertices", "edges"}) {
            for (Json& entry : draft.at(section)) {
                bind(entry);
            }
        }
        return draft;
    }

private:
    void bind(Json& entry) const {
        const bool parts = entry.at("file").is_array();
        const std::filesystem::path file =
            (parts ? entry["file"].at(0) : entry["file"]).get<std::string>();
        const std::string stem = table_name_of({{file}, {}, entry.value("table", "")});
        const std::string name = parts || is_part(file) ? whole_of(file) : stem;
        entry.erase("table");
        if (memory_ != nullptr) {
            entry["file"] = memory_->contains(file.string()) ? file.string() : name;
        } else if (is_database(source_)) {
            entry.update({{"file", is_postgres(source_.string()) ? source_.string()
                                                                 : from_manifest(source_)},
                          {"table", name}});
        } else {
            entry["file"] = Json::array();
            for (const std::filesystem::path& own : files_) {
                const bool fresh = std::ranges::count(earlier_, own.filename().string()) == 0;
                if (table_name_of({{own}}) == name ||
                    (whole_of(own) == whole_of(file) &&
                     (name != stem || (fresh && own.stem() != whole_of(own))))) {
                    entry["file"].push_back(from_manifest(own));
                }
            }
            require<DataError>(!entry["file"].empty(), source_.string(), " has no table ",
                               excerpt(name), ", which the run reads");
        }
    }

    /// A manifest's paths start from its folder, and this one is named as the source is.
    [[nodiscard]] std::string from_manifest(const std::filesystem::path& file) const {
        return file.lexically_proximate(source_.parent_path().empty() ? "." : source_.parent_path())
            .generic_string();
    }

    std::filesystem::path source_;
    const MemoryFiles* memory_;
    std::vector<std::string> earlier_;
    std::vector<std::filesystem::path> files_;
};

/// What a user who never sees the draft should know of it: a line for the keys, one for the columns
/// of no use, and the rest of what is left out in full.
inline std::vector<std::string> brief_reasons(const std::vector<std::string>& reasons) {
    std::vector<std::string> notes;
    std::vector<std::string> keys;
    std::vector<std::string> unused;
    for (const std::string& reason : reasons) {
        const auto has = [&](const char* words) { return reason.find(words) != reason.npos; };
        const std::size_t verdict = reason.find(" is left out: ");
        if (has(" refers to ") && !has(" is left out")) {
            keys.push_back(reason.substr(0, reason.find(": ")));
        } else if (verdict != reason.npos && reason.find('.') < verdict && !has("features") &&
                   !has("it is empty")) {
            unused.push_back(reason.substr(0, verdict));
        } else if (has(" is left out") || reason.starts_with("passed over")) {
            notes.push_back(reason);
        }
    }
    if (!keys.empty()) {
        notes.insert(notes.begin(), join(keys));
    }
    if (!unused.empty()) {
        notes.push_back("these columns are not used: " + join(unused));
    }
    notes.emplace_back(
        "'hgnn init' with the same question gives the reason for each guess, and a manifest to "
        "correct");
    return notes;
}

struct AskedManifest {
    Json document{};
    Json recipe{};  ///< the "ask", and for a draft its "manifest" and the "files" that it was made
                    ///< from
    std::vector<std::string> notes{};
};

/// Drafts a manifest for tables, as draft_manifest does.
using DraftFunction =
    std::function<ManifestDraft(const std::filesystem::path&, const DraftOptions&)>;

/// `files` are those of a folder, if they are known.
inline AskedManifest manifest_for_question(const std::string& source, const Storage& storage,
                                           const LoadOptions& options,
                                           const DraftFunction& make_draft = draft_manifest,
                                           const std::vector<std::filesystem::path>& files = {}) {
    AskedManifest own{{},
                      options.recipe.empty() ? Json{{"ask", options.ask}}
                                             : parse_json(options.recipe, "the run's draft")};
    const auto ask = own.recipe.at("ask").get<std::string>();
    if (source.ends_with(".json") || storage.held<std::string>(source) != nullptr) {
        own.document = parse_json(utf8_text(storage.read(source, largest_json), source), source);
        require<DataError>(own.document.is_object(), source, ": expected an object");
        for (const char* key : {"labels", "links", "split"}) {
            own.document.erase(key);
        }
        own.document["ask"] = ask;
        return own;
    }
    const TableBinder binder(source, options.files,
                             own.recipe.value("files", std::vector<std::string>()), files);
    if (own.recipe.contains("manifest")) {
        own.document = binder.bound(own.recipe["manifest"]);
        return own;
    }
    require(options.recipe.empty(), "the run was trained from a manifest, so give it one, and not ",
            source);
    const auto folder = std::filesystem::path(source).parent_path();
    ManifestDraft draft = make_draft(
        source, {.folder = folder.empty() ? "." : folder, .ask = ask, .files = options.files});
    own.notes = brief_reasons(draft.reasons);
    own.document = std::move(draft.manifest);
    own.recipe.update({{"manifest", own.document}, {"files", binder.file_names()}});
    return own;
}

}  // namespace hgnn::detail
