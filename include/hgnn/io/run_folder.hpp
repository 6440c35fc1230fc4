// Saves and loads a run.
//
// run.json holds the checksum of every other file that loading reads, and replacing it is the one
// step that commits a save. New files wait beside the old ones as NAME.new until then, and loading
// accepts either name. So a kill at any moment leaves the old run or the new one, whole.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <variant>

#include "hgnn/io/parameter_file.hpp"
#include "hgnn/io/run_json.hpp"

namespace hgnn {

/// The version that save_run writes. load_run reads it and all earlier ones.
inline constexpr int run_format_version = 1;

namespace detail {

inline constexpr const char* weights_file = "model.safetensors";
inline constexpr const char* embedding_file = "embedding.safetensors";
inline constexpr const char* labels_file = "labels.safetensors";

inline void require_known_version(const Json& document, std::string_view name) {
    require<DataError>(
        document.contains("format_version") && document["format_version"].is_number_unsigned(),
        name, ": not a file of an hgnn run: it has no format_version");
    require<DataError>(document["format_version"] <= run_format_version, name, ": format version ",
                       document["format_version"],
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

/// A JSON list.
inline std::string encode_ids(const IdTable& table) {
    Json ids = Json::array();
    for (Index vertex = 0; vertex < table.size(); ++vertex) {
        ids.push_back(table[vertex]);
    }
    return dump_names(ids);
}

inline IdTable decode_ids(const TensorFile& file, const std::string& name) {
    IdTable ids;
    for (const Json& id : parse_json(file.text(name), file.name())) {
        ids.add(id.get<std::string>());
    }
    return ids;
}

/// "rows" and "classes" list the pairs (place in "ids", class).
inline std::string encode_labels(const KnownLabels& known) {
    std::vector<Vertex> rows;
    for (Vertex row = 0; row < known.classes().rows(); ++row) {
        rows.insert(rows.end(), known.classes().row(row).size(), row);
    }
    TensorWriter writer;
    writer.add_integers("rows", rows);
    writer.add_integers("classes", known.classes().columns());
    writer.add_text("ids", encode_ids(known.ids()));
    return writer.bytes();
}

inline KnownLabels decode_labels(const TensorFile& file, Index class_count) {
    const auto rows = file.integers("rows");
    const auto classes = file.integers("classes");
    require<DataError>(rows.size() == classes.size(), file.name(), ": ", rows.size(), " rows for ",
                       classes.size(), " classes");
    std::vector<Relation<>::Entry> pairs(rows.size());
    for (std::size_t n = 0; n < rows.size(); ++n) {
        pairs[n] = {rows[n], classes[n]};
    }
    IdTable ids = decode_ids(file, "ids");
    Relation<> membership(ids.size(), class_count, pairs);
    return {std::move(ids), std::move(membership)};
}

/// Per type, "vectors.TYPE" and "ids.TYPE", a JSON list as bytes.
template <Real Scalar>
std::string encode_embedding(const Run<Scalar>& run) {
    const auto& types = run.schema().vertex_types();
    TensorWriter writer;
    for (std::size_t type = 0; type < types.size(); ++type) {
        writer.add("vectors." + types[type], run.embedding.vectors.at(type));
    }
    for (std::size_t type = 0; type < types.size(); ++type) {
        writer.add_text("ids." + types[type], encode_ids(run.embedding.ids.at(type)));
    }
    return writer.bytes();
}

template <Real Scalar>
void decode_embedding(const TensorFile& file, Run<Scalar>& run) {
    for (const std::string& type : run.schema().vertex_types()) {
        const IdTable& ids = run.embedding.ids.emplace_back(decode_ids(file, "ids." + type));
        run.embedding.vectors.push_back(file.matrix<Scalar>("vectors." + type));
        require_shape(run.embedding.vectors.back(), ids.size(), run.embedding.vectors[0].cols(),
                      "an embedding");
    }
}

/// The version of the file `name` that has this checksum.
inline TensorFile open_checked(const std::filesystem::path& folder, const std::string& name,
                               const Json& checksum) {
    std::error_code error;
    if (const auto waiting = folder / (name + ".new"); std::filesystem::exists(waiting, error)) {
        if (std::string bytes = read_file(waiting); checksum == checksum_of_bytes(bytes)) {
            return {std::move(bytes), waiting.string()};
        }
    }
    std::string bytes = read_file(folder / name);
    require<DataError>(checksum == checksum_of_bytes(bytes), (folder / name).string(),
                       ": the file is truncated, altered, or from another run: its checksum is not "
                       "the one in run.json");
    return {std::move(bytes), (folder / name).string()};
}

/// A run may replace a run, but not files of the user's that happen to have a run's names.
inline void prepare_run_folder(const std::filesystem::path& folder) {
    create_folder(folder);
    std::error_code error;
    const auto index = folder / "run.json";
    if (std::filesystem::exists(index, error) &&
        read_file(index).find("\"format_version\"") != std::string::npos) {
        return;
    }
    for (const char* name :
         {"run.json", "report.html", weights_file, embedding_file, labels_file}) {
        require<FileError>(
            !std::filesystem::exists(folder / name, error), (folder / name).string(),
            " is not part of an hgnn run, and would be overwritten; choose another folder");
    }
}

/// Gives the files that run.json has committed their final names.
inline void settle_files(const std::filesystem::path& folder) {
    std::error_code error;
    for (const std::string name : {weights_file, embedding_file, labels_file}) {
        const auto waiting = folder / (name + ".new");
        if (std::filesystem::exists(waiting, error) &&
            std::filesystem::exists(folder / "run.json", error) &&
            read_file(folder / "run.json").find(checksum_of_bytes(read_file(waiting))) !=
                std::string::npos) {
            std::filesystem::rename(waiting, folder / name, error);
            require<FileError>(!error, "cannot write ", (folder / name).string(), ": ",
                               error.message());
        }
    }
}

/// `content` goes into run.json, and `files` holds the bytes of the others by name.
inline void commit_run(const std::filesystem::path& folder, const Json& content,
                       const std::map<std::string, std::string>& files) {
    Json document = {{"format_version", run_format_version}};
    document.update(content);
    for (const auto& [name, bytes] : files) {
        document["files"][name] = checksum_of_bytes(bytes);
    }
    document["checksum"] = checksum_of(document);
    const std::string text = dump_names(document, 2) + '\n';

    prepare_run_folder(folder);
    settle_files(folder);  // an earlier save may have been killed after its commit
    for (const auto& [name, bytes] : files) {
        write_bytes(folder / (name + ".new"), bytes);
    }
    write_bytes(folder / "run.json", text);
    settle_files(folder);
}

/// Returns decode(run.json, open), where open(name) gives one of the other files.
auto read_run(const std::filesystem::path& folder, const auto& decode) {
    const auto path = folder / "run.json";
    std::error_code error;
    require<FileError>(std::filesystem::exists(path, error) ||
                           !std::filesystem::exists(folder / "checkpoint.safetensors", error),
                       folder.string(),
                       " holds an unfinished run; train again with the same settings to finish it");
    Json document = read_json(path);
    require_known_version(document, path.string());
    const Json checksum = document["checksum"];
    document.erase("checksum");
    require<DataError>(checksum == checksum_of(document), path.string(),
                       ": the file was altered: its content does not have its checksum");
    try {
        return decode(std::as_const(document), [&](const char* name) {
            return open_checked(folder, name, document.at("files").at(name));
        });
    } catch (const Json::exception& cause) {
        fail<DataError>(path.string(), ": ", cause_of(cause));
    } catch (const ArgumentError& cause) {
        fail<DataError>(path.string(), ": ", cause.what());
    }
}

}  // namespace detail

/// Writes run.json, model.safetensors and, where the run needs them, embedding.safetensors and
/// labels.safetensors. A run that is already in the folder is replaced, all at once; other files
/// stay.
template <Real Scalar>
void save_run(const std::filesystem::path& folder, const Run<Scalar>& run) {
    const auto encode = [](const auto& model) { return detail::encode_parameters(model); };
    std::map<std::string, std::string> files{{detail::weights_file, std::visit(encode, run.model)}};
    if (!run.embedding.used.empty()) {
        files[detail::embedding_file] = detail::encode_embedding(run);
    }
    if (run.reads_labels()) {
        files[detail::labels_file] = detail::encode_labels(run.known_labels);
    }
    detail::commit_run(folder, detail::encode_run(run), files);
}

/// Throws DataError for a run that is truncated, altered or from a newer version.
template <Real Scalar = float>
Run<Scalar> load_run(const std::filesystem::path& folder) {
    return detail::read_run(folder, [](const detail::Json& document, const auto& open) {
        detail::require(!document.contains("solver_model"),
                        "the run guides a solver, and classifies no vertices; see hgnn mip solve");
        Run<Scalar> run = detail::decode_run<Scalar>(document);
        const detail::TensorFile weights = open(detail::weights_file);
        std::visit([&](auto& model) { detail::decode_parameters(weights, model); }, run.model);
        if (!run.embedding.used.empty()) {
            detail::decode_embedding(open(detail::embedding_file), run);
        }
        if (document.at("files").contains(detail::labels_file)) {
            run.known_labels =
                detail::decode_labels(open(detail::labels_file), std::ssize(run.class_names));
        }
        return run;
    });
}

}  // namespace hgnn
