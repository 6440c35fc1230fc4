// The definitions of read_share.hpp.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/apply_options.hpp"
#include "hgnn/data/detail/question/recipe.hpp"
#include "hgnn/data/detail/read_manifest.hpp"
#include "hgnn/data/detail/shares/read_share.hpp"
#include "hgnn/data/detail/shares/shared_draft.hpp"

namespace hgnn::detail {

inline void read_from(const PackedTables* tables, Manifest& manifest) {
    manifest.for_each_table([&](TableSource& table) { table.storage.packed = tables; });
    if (manifest.split) {
        manifest.split->rows.table.storage.packed = tables;
    }
}

inline AskedManifest shared_document(const std::string& source, const LoadOptions& options,
                                     SpreadTables& tables, Index sample_bytes) {
    const Team& team = tables.team();
    const bool asks = !options.ask.empty() || !options.recipe.empty();
    if (source.ends_with(".json")) {
        const int reader = pool_files(team, {source})[0].first_reader();
        const MemoryFiles file = {
            {source, from_member(team, reader,
                                 reader == team.rank() ? read_file(source, largest_json) : "")}};
        return asks ? manifest_for_question(source, Storage(&file), options)
                    : AskedManifest{
                          parse_json(utf8_text(Storage(&file).read(source), source), source)};
    }
    require<NotShared>(asks, "it is no manifest, and there is no question");
    Notes passed_over;
    std::vector<std::filesystem::path> paths;
    if (std::filesystem::is_directory(source)) {
        paths = table_files(source, passed_over);
    } else if (std::filesystem::exists(source) && !is_database(source)) {
        paths = {source};
    }
    const std::vector<PooledFile> files = pool_files(team, paths);
    paths.resize(files.size());
    std::ranges::transform(files, paths.begin(), &PooledFile::path);
    require<NotShared>(!files.empty() || total_of(team, is_database(source) ? 1 : 0) == team.size(),
                       "it is neither files of tables, nor a database that all processes see");
    const auto draft = [&](const std::filesystem::path& folder, const DraftOptions& how) {
        parse_question(how.ask);  // which fails before any table is read
        return SharedDraft(folder, files, how, tables, passed_over).write(sample_bytes);
    };
    return manifest_for_question(source, Storage(), options, draft, paths);
}

HGNN_INLINE SharedSource open_shared(const std::string& source, const LoadOptions& options,
                                     SpreadTables& tables, const ShareLimits& limits) {
    require<NotShared>(options.files == nullptr, "it is in memory");
    require<NotShared>(!options.earlier_rules, "the run is from an earlier release");
    AskedManifest asked = shared_document(source, options, tables, limits.sample);
    const Storage storage;
    SharedSource own{parse_manifest(asked.document, source, storage), "", std::move(asked.notes)};
    if (asked.recipe.is_null() && asked.document.contains("ask")) {
        asked.recipe = {{"ask", asked.document["ask"]}};
    }
    own.recipe = asked.recipe.is_null()
                     ? ""
                     : asked.recipe.dump(-1, ' ', false, Json::error_handler_t::replace);
    Manifest& manifest = own.manifest;
    require<NotShared>(!manifest.links, R"(it asks for "links")");
    require<NotShared>(
        std::ranges::all_of(manifest.vertices, &std::string::empty, &VertexSource::type_column) &&
            std::ranges::none_of(manifest.edges, &EdgeSource::has_type_columns),
        "its types come from columns");
    require<NotShared>(!limits.only_timed || has_timed_examples(manifest, options),
                       "its labels have no times");
    Manifest needed = manifest;
    if (options.labels_optional || !options.labels) {
        needed.labels.reset();
        needed.split.reset();
    }
    for_each_entry(needed, [&](const TableSource& table, const std::vector<std::string>& columns,
                               const auto& /*features*/) { tables.add(table, columns); });
    if (options.labels && manifest.labels &&
        !pool_matches(tables.team(), manifest.labels->rows.table.files)[0].readers.empty()) {
        tables.add(manifest.labels->rows.table, manifest.labels->rows.id.columns);
    }
    storage.close_all();
    const PackedTables heads = tables.heads();
    read_from(&heads, manifest);
    if (const auto lack = apply_options(options, manifest)) {
        own.notes.push_back("predicting without the labels: " + *lack);
    }
    read_from(nullptr, manifest);
    return own;
}

HGNN_INLINE Dataset<float> read_packed(Manifest manifest, const PackedTables& tables,
                                       const std::optional<FeatureEncoding>& trained,
                                       Loading loading, bool timed) {
    read_from(&tables, manifest);
    return read_manifest(manifest, trained, std::move(loading), timed);
}

}  // namespace hgnn::detail
