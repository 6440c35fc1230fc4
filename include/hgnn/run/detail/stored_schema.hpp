// The types of a graph and their features, as a run of any task stores them. docs/runs.md describes
// the format.
#pragma once

#include <string>
#include <vector>

#include "hgnn/formats/json_fields.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/inputs/edge_summary.hpp"
#include "hgnn/relations/relation_paths.hpp"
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

struct StoredSchema {
    RelationPaths paths;          ///< with the schema
    std::vector<Index> widths{};  ///< of the features, by vertex type
    FeatureEncoding encoding{};
    EdgeWidths edge_widths{};
    CellFormats cell_formats{};
};

/// Adds "schema", any "edge_widths", and `with_paths` the model's "relations".
inline void encode_schema(const StoredSchema& stored, Json& document, bool with_paths = true) {
    const Schema& schema = stored.paths.schema();
    const auto& names = schema.vertex_types();
    const auto add_columns = [&](const std::string& key, Json& type) {
        if (const auto columns = stored.encoding.find(key); columns != stored.encoding.end()) {
            type["columns"] = encode_fields(columns->second);
        }
    };
    Json vertex_types = Json::array();
    for (const std::string& name : names) {
        Json type = {{"name", name}, {"width", stored.widths.at(vertex_types.size())}};
        add_columns(name, type);
        if (const auto format = stored.cell_formats.find(name);
            format != stored.cell_formats.end()) {
            type["cells"] = encode_fields(format->second);
        }
        vertex_types.push_back(type);
    }
    Json edge_types = Json::array();
    for (const EdgeType& own : schema.edge_types()) {
        Json type = {{"name", own.name},
                     {"from", names[own.from]},
                     {"to", names[own.to]},
                     {"symmetric", own.symmetric}};
        add_columns(edge_encoding_key(own.name), type);
        if (own.one_way) {
            type["one_way"] = true;
        }
        edge_types.push_back(type);
    }
    if (with_paths) {
        document["model"]["relations"] = stored.paths.names();
    }
    document["schema"] = {{"vertex_types", vertex_types}, {"edge_types", edge_types}};
    for (const auto& [name, width] : stored.edge_widths) {
        document["edge_widths"][name] = width;
    }
}

inline StoredSchema decode_schema(const Json& document) {
    Schema schema;
    StoredSchema stored{{schema, {}}};
    const auto text = [](const Json& type, const char* key) {
        return type.at(key).get<std::string>();
    };
    const auto take_columns = [&](const std::string& key, const Json& type) {
        if (type.contains("columns")) {
            stored.encoding[key] = decode_fields<std::vector<ColumnEncoding>>(type.at("columns"));
        }
    };
    for (const Json& type : document.at("schema").at("vertex_types")) {
        const std::string name = text(type, "name");
        schema.add_vertex_type(name);
        stored.widths.push_back(type.at("width").get<Index>());
        take_columns(name, type);
        if (type.contains("cells")) {
            stored.cell_formats[name] = decode_fields<CellFormat>(type.at("cells"));
        }
    }
    for (const Json& type : document.at("schema").at("edge_types")) {
        const std::string name = text(type, "name");
        schema.add_edge_type({name, schema.vertex_type(text(type, "from")),
                              schema.vertex_type(text(type, "to")),
                              type.at("symmetric").get<bool>(), type.value("one_way", false)});
        take_columns(edge_encoding_key(name), type);
        if (document.contains("edge_widths") && document["edge_widths"].contains(name)) {
            stored.edge_widths[name] = document["edge_widths"][name].get<Index>();
        }
    }
    stored.paths = named_paths(schema, decode_fields<std::vector<std::string>>(
                                           document.at("model").value("relations", Json::array())));
    return stored;
}

}  // namespace hgnn::detail
