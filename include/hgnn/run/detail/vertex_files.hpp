// The files and keys of a run on vertices. They are a file format, which docs/runs.md describes.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/known_labels.hpp"
#include "hgnn/run/run_content.hpp"

namespace hgnn::detail {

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

inline Json encode_edge_types(const Schema& schema) {
    const auto& names = schema.vertex_types();
    Json list = Json::array();
    for (const EdgeType& type : schema.edge_types()) {
        list.push_back({{"name", type.name},
                        {"from", names[type.from]},
                        {"to", names[type.to]},
                        {"symmetric", type.symmetric}});
    }
    return list;
}

inline Schema decode_schema(const Json& json) {
    Schema schema;
    for (const Json& type : json.at("vertex_types")) {
        schema.add_vertex_type(type.at("name").get<std::string>());
    }
    for (const Json& type : json.at("edge_types")) {
        schema.add_edge_type({type.at("name").get<std::string>(),
                              schema.vertex_type(type.at("from").get<std::string>()),
                              schema.vertex_type(type.at("to").get<std::string>()),
                              type.at("symmetric").get<bool>()});
    }
    return schema;
}

}  // namespace hgnn::detail
