// The definitions of vertex_labeling.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/detail/stored_schema.hpp"
#include "hgnn/tasks/vertices/label_file.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"

namespace hgnn {

namespace detail {

/// Per type, "vectors.TYPE" and "ids.TYPE", a JSON list as bytes.
inline std::string encode_embedding(const StoredEmbedding& embedding,
                                    const std::vector<std::string>& types) {
    TensorWriter writer;
    for (std::size_t type = 0; type < types.size(); ++type) {
        writer.add("vectors." + types[type], embedding.vectors.at(type));
    }
    for (std::size_t type = 0; type < types.size(); ++type) {
        writer.add_text("ids." + types[type], encode_ids(embedding.ids.at(type)));
    }
    return writer.bytes();
}

inline StoredEmbedding decode_embedding(const TensorFile& file,
                                        const std::vector<std::string>& types,
                                        std::vector<bool> used) {
    StoredEmbedding embedding{.used = std::move(used)};
    for (const std::string& type : types) {
        const IdTable& ids = embedding.ids.emplace_back(decode_ids(file, "ids." + type));
        embedding.vectors.push_back(file.matrix<float>("vectors." + type));
        require_shape(embedding.vectors.back(), ids.size(), embedding.vectors[0].cols(),
                      "an embedding");
    }
    return embedding;
}

/// "bias", "own_factor", and for the N-th path "path.N", "ids.N" and "weights.N".
inline std::string encode_landmarks(const Landmarks& landmarks) {
    TensorWriter writer;
    const Matrix<float> factor = Matrix<float>::Constant(1, 1, landmarks.own_factor);
    writer.add("own_factor", factor);
    writer.add("bias", landmarks.bias);
    for (std::size_t n = 0; n < landmarks.paths.size(); ++n) {
        writer.add(concat("weights.", n), landmarks.weights.at(n));
    }
    for (std::size_t n = 0; n < landmarks.paths.size(); ++n) {
        writer.add_text(concat("path.", n), landmarks.paths[n]);
        writer.add_text(concat("ids.", n), encode_ids(landmarks.ids.at(n)));
    }
    return writer.bytes();
}

inline Landmarks decode_landmarks(const TensorFile& file, Index outputs) {
    Landmarks landmarks{.bias = Matrix<float>(1, outputs)};
    Matrix<float> factor(1, 1);
    file.read("own_factor", factor);
    file.read("bias", landmarks.bias);
    landmarks.own_factor = factor(0, 0);
    for (Index n = 0; file.has(concat("path.", n)); ++n) {
        landmarks.paths.emplace_back(file.text(concat("path.", n)));
        const IdTable& ids = landmarks.ids.emplace_back(decode_ids(file, concat("ids.", n)));
        file.read(concat("weights.", n), landmarks.weights.emplace_back(ids.size(), outputs));
    }
    return landmarks;
}

}  // namespace detail

HGNN_INLINE void VertexLabeling::save(const Module& model, RunContent& content) const {
    const Shape shape = model.shape();
    const std::vector<std::string>& types = shape.schema().vertex_types();
    detail::StoredSchema stored{shape.paths, shape.feature_widths, encoding, edge_widths,
                                cell_formats};
    for (const std::string& type : types) {
        stored.encoding.try_emplace(type);
    }
    detail::Json& json = content.document;
    detail::encode_schema(stored, json, model.traits.keeps_paths);
    for (Index type = 0; detail::Json & own : json["schema"]["vertex_types"]) {
        own["embedded"] = embeds(type++);
    }
    json["target_type"] = target_type;
    json["class_names"] = class_names;
    json["multi_label"] = multi_label;
    json["objective"] = encode_fields(checked_objective());
    if (!embedding.used.empty()) {
        content.files[detail::embedding_file] = detail::encode_embedding(embedding, types);
    }
    if (seen.size() > 0) {
        detail::TensorWriter writer;
        writer.add_text("ids", detail::encode_ids(seen));
        content.files[detail::seen_file] = writer.bytes();
    }
    if (rows) {
        json["rules"] = {{"keeps_rows", !rows->empty()}};
    }
    if (rows && !rows->empty()) {
        content.files[detail::rows_file] = *rows;
    }
    if (!landmarks.paths.empty()) {
        content.files[detail::landmarks_file] = detail::encode_landmarks(landmarks);
    }
    if (gives_labels_to(model)) {
        content.files[detail::labels_file] = detail::encode_labels(known_labels);
    }
}

HGNN_INLINE std::pair<VertexLabeling, VertexShape> VertexLabeling::load(RunContent& content) {
    const detail::Json& json = content.document;
    const detail::StoredSchema stored = detail::decode_schema(json);
    VertexLabeling task{
        .target_type = json.at("target_type").get<std::string>(),
        .class_names = decode_fields<std::vector<std::string>>(json.at("class_names")),
        .multi_label = json.at("multi_label").get<bool>(),
        .encoding = stored.encoding,
        .cell_formats = stored.cell_formats,
        .objective = decode_fields<Objective>(json.at("objective")),
        .edge_widths = stored.edge_widths};
    std::vector<bool> embedded;
    for (const detail::Json& type : json.at("schema").at("vertex_types")) {
        embedded.push_back(type.at("embedded").get<bool>());
    }
    if (std::ranges::count(embedded, true) > 0) {
        task.embedding =
            detail::decode_embedding(detail::take_tensors(content, detail::embedding_file),
                                     stored.paths.schema().vertex_types(), embedded);
    }
    if (content.files.contains(detail::labels_file)) {
        task.known_labels =
            detail::decode_labels(detail::take_tensors(content, detail::labels_file),
                                  std::ssize(task.class_names), task.encoding[task.target_type]);
    }
    if (content.files.contains(detail::seen_file)) {
        task.seen = detail::decode_ids(detail::take_tensors(content, detail::seen_file), "ids");
    }
    if (json.contains("rules")) {
        task.rows =
            std::make_shared<const std::string>(std::move(content.files[detail::rows_file]));
    }
    Shape shape{stored.paths,
                stored.widths,
                task.target_type,
                std::max<Index>(std::ssize(task.class_names), 1),
                {},
                task.edge_widths};
    if (content.files.contains(detail::landmarks_file)) {
        task.landmarks = detail::decode_landmarks(
            detail::take_tensors(content, detail::landmarks_file), shape.outputs);
    }
    return {std::move(task), std::move(shape)};
}

HGNN_INLINE TaskRun<VertexLabeling> decode_as(std::type_identity<VertexLabeling> /*task*/,
                                              RunContent& content, const Registry& models) {
    return detail::decode_built_in<VertexLabeling>(content, models);
}

}  // namespace hgnn
