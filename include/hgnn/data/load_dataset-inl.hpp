// The definition of load_dataset, which picks the reader.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "hgnn/data/detail/apply_options.hpp"
#include "hgnn/data/detail/hgb.hpp"
#include "hgnn/data/detail/manifest_tables.hpp"
#include "hgnn/data/detail/published.hpp"
#include "hgnn/data/detail/question/recipe.hpp"
#include "hgnn/data/detail/read_manifest.hpp"
#include "hgnn/data/detail/triples.hpp"
#include "hgnn/data/load_dataset.hpp"
#include "hgnn/graph/generators.hpp"

namespace hgnn::detail {

/// Null if the files are to be read.
inline const ManifestTables* tables_to_read(const LoadOptions& options) {
    return options.keeping != nullptr
               ? dynamic_cast<const ManifestTables*>(options.keeping->from.get())
               : nullptr;
}

/// Reads the manifest, and leaves its tables with `keeping`.
inline Dataset<float> read_and_keep(const Json& document, Manifest manifest, KeptTables& kept,
                                    const LoadOptions& options) {
    const auto load = std::make_shared<TableLoad>();
    const bool again = tables_to_read(options) != nullptr;
    if (again) {
        manifest.take_any_ids();
    }
    Dataset<float> data = read_manifest(
        manifest, options.encoding,
        {.notes = Notes(options.strict && !again), .record = &load->record}, options.timed);

    manifest.take_any_ids();
    manifest.links.reset();
    load->document = document;
    load->manifest = std::move(manifest);
    load->encoding = options.encoding;
    load->timed = data.timeline.has_value();
    load->find_uses(kept);
    load->manifest.for_each_table([](TableSource& table) { table.storage = Storage(); });
    options.keeping->kept = std::make_shared<const ManifestTables>(load, std::move(kept));
    return data;
}

inline Dataset<float> open_manifest(const Json& document, const std::string& source,
                                    Storage storage, const LoadOptions& options) {
    KeptTables kept;
    const ManifestTables* earlier = tables_to_read(options);
    storage.keep = options.keeping != nullptr ? &kept : nullptr;
    storage.read_kept = earlier != nullptr ? &earlier->tables() : nullptr;
    Manifest manifest = parse_manifest(document, source, storage);
    const auto lack = apply_options(options, manifest);
    Dataset<float> data =
        options.keeping != nullptr
            ? read_and_keep(document, std::move(manifest), kept, options)
            : read_manifest(manifest, options.encoding, {Notes(options.strict)}, options.timed);
    storage.close_all();
    if (document.contains("ask")) {
        data.recipe = Json{{"ask", document["ask"]}}.dump();
    }
    if (lack) {
        data.notes.push_back("predicting without the labels: " + *lack);
    }
    return data;
}

/// A manifest or a folder of triples.
inline Dataset<float> open_tables(const std::string& source, const Storage& storage,
                                  const LoadOptions& options) {
    if (holds_triples(source, [&](const auto& file) { return storage.exists(file); })) {
        return read_triples(source, storage, options.strict);
    }
    for (const char* ending :
         {".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".sqlite", ".sqlite3", ".db"}) {
        require<DataError>(
            !source.ends_with(ending) && !is_postgres(source), source,
            " is a table or a database; name a manifest, the JSON file that describes "
            "your tables. 'hgnn init' drafts one");
    }
    const Json document = parse_json(utf8_text(storage.read(source, largest_json), source), source);
    return open_manifest(document, source, storage, options);
}

HGNN_INLINE Dataset<float> read_dataset(const std::string& source, const LoadOptions& options) {
    if (const ManifestTables* earlier = tables_to_read(options);
        earlier != nullptr && options.keeping->same_manifest) {
        return open_manifest(earlier->load().document, source, Storage(), options);
    }
    const Storage storage(options.files, options.and_disk);
    if (!options.ask.empty() || !options.recipe.empty()) {
        const AskedManifest asked = manifest_for_question(source, storage, options);
        Dataset<float> data = open_manifest(asked.document, source, storage, options);
        data.notes.insert(data.notes.begin(), asked.notes.begin(), asked.notes.end());
        data.recipe = asked.recipe.dump(-1, ' ', false, Json::error_handler_t::replace);
        return data;
    }
    if (!storage.on_disk(source) || is_postgres(source)) {
        return open_tables(source, storage, options);
    }
    if (source == "demo") {
        return academic_graph<float>();
    }
    for (const auto& published : published_datasets()) {
        if (source == published.name) {
            const char* variable = std::getenv("HGNN_DATA_DIR");
            const std::filesystem::path folder =
                options.data_dir.empty() && variable != nullptr ? variable : options.data_dir;
            require<FileError>(!folder.empty(), "to load '", source,
                               "', set HGNN_DATA_DIR to the folder that holds just/",
                               published.edge_file);
            return read_published(published, folder, options.multi_label, options.strict);
        }
    }
    if (storage.exists(std::filesystem::path(source) / "node.dat")) {
        Dataset<float> data = HgbReader(source, options.strict).read(options.seed);
        data.shares = published_shares;
        return data;
    }
    require<FileError>(storage.exists(source), "unknown data set '", source,
                       "': it is not demo, dblp, movie or foursquare, and no such file exists");
    require<FileError>(
        !std::filesystem::is_directory(source) || names_dataset(source), source,
        " is a folder without node.dat or train.txt; name an HGB folder, a folder of triples, or a "
        "manifest file. 'hgnn init' drafts a manifest for a folder of tables, and with `ask` it "
        "needs none");
    return open_tables(source, storage, options);
}

}  // namespace hgnn::detail
