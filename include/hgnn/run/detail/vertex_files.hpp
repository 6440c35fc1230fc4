// The files and keys of a run on vertices. They are a file format, which docs/runs.md describes.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/json_fields.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/known_labels.hpp"
#include "hgnn/run/run_content.hpp"
#include "hgnn/train/metrics.hpp"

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

/// A relation as two lists, which hold its pairs (row, column).
inline void add_pairs(TensorWriter& writer, const std::string& rows_name,
                      const std::string& columns_name, const Relation<>& relation) {
    std::vector<Vertex> rows;
    for (Vertex row = 0; row < relation.rows(); ++row) {
        rows.insert(rows.end(), relation.row(row).size(), row);
    }
    writer.add_integers(rows_name, rows);
    writer.add_integers(columns_name, relation.columns());
}

inline std::vector<Relation<>::Entry> read_pairs(const TensorFile& file,
                                                 const std::string& rows_name,
                                                 const std::string& columns_name) {
    const auto rows = file.integers(rows_name);
    const auto columns = file.integers(columns_name);
    require<DataError>(rows.size() == columns.size(), file.name(), ": ", rows.size(), " rows for ",
                       columns.size(), " ", columns_name);
    std::vector<Relation<>::Entry> pairs(rows.size());
    for (std::size_t n = 0; n < rows.size(); ++n) {
        pairs[n] = {rows[n], columns[n]};
    }
    return pairs;
}

/// "rows" and "classes" list the pairs (place in "ids", class), and "rows.COLUMN" and
/// "categories.COLUMN" the pairs (place in "ids", category). Numeric labels are in "numbers".
inline std::string encode_labels(const KnownLabels& known) {
    TensorWriter writer;
    if (const std::vector<double>& numbers = known.numbers(); !numbers.empty()) {
        writer.add<double>(
            "numbers", Eigen::Map<const Matrix<double>>(numbers.data(), std::ssize(numbers), 1));
    }
    add_pairs(writer, "rows", "classes", known.classes());
    for (const auto& [column, members] : known.categories()) {
        add_pairs(writer, "rows." + column, "categories." + column, members);
    }
    writer.add_text("ids", encode_ids(known.ids()));
    return writer.bytes();
}

/// `columns` are those of the labelled type.
inline KnownLabels decode_labels(const TensorFile& file, Index class_count,
                                 const std::vector<ColumnEncoding>& columns) {
    IdTable ids = decode_ids(file, "ids");
    Relation<> membership(ids.size(), class_count, read_pairs(file, "rows", "classes"));
    CategoryColumns categories;
    const auto names = file.names();
    for (const ColumnEncoding& column : columns) {
        if (std::ranges::count(names, "rows." + column.name) > 0) {
            categories.emplace(column.name, Relation<>(ids.size(), std::ssize(column.categories),
                                                       read_pairs(file, "rows." + column.name,
                                                                  "categories." + column.name)));
        }
    }
    KnownLabels known(std::move(ids), std::move(membership), std::move(categories));
    if (std::ranges::count(names, "numbers") > 0) {
        const Matrix<double> numbers = file.matrix<double>("numbers");
        known.set_numbers({numbers.data(), numbers.data() + numbers.size()});
    }
    return known;
}

/// For a run that saved no Objective: the classes' shares among its known labels, or else among its
/// validation vertices. Empty if it has neither.
inline std::vector<double> recovered_shares(const KnownLabels& known, const Scores& validation) {
    std::vector<double> shares;
    if (known.ids().size() > 0) {
        shares.resize(known.classes().cols());
        for (const Vertex label : known.classes().columns()) {
            shares[label] += 1 / static_cast<double>(known.ids().size());
        }
    } else if (validation.vertices > 0) {
        for (const ClassScores& one : validation.classes) {
            // One more of each, since a small set may lack a class.
            shares.push_back(
                static_cast<double>(one.support + 1) /
                static_cast<double>(validation.vertices + std::ssize(validation.classes)));
        }
    }
    return shares;
}

/// A type whose features are in `encoding` lists their columns.
inline Json encode_edge_types(const Schema& schema, const FeatureEncoding& encoding = {}) {
    const auto& names = schema.vertex_types();
    Json list = Json::array();
    for (const EdgeType& type : schema.edge_types()) {
        list.push_back({{"name", type.name},
                        {"from", names[type.from]},
                        {"to", names[type.to]},
                        {"symmetric", type.symmetric}});
        if (const auto own = encoding.find(edge_encoding_key(type.name)); own != encoding.end()) {
            list.back()["columns"] = encode_fields(own->second);
        }
        if (type.one_way) {
            list.back()["one_way"] = true;
        }
    }
    return list;
}

/// Adds the columns of the edge types in the JSON of a schema.
inline void decode_edge_columns(const Json& json, FeatureEncoding& encoding) {
    for (const Json& type : json.at("edge_types")) {
        if (type.contains("columns")) {
            encoding[edge_encoding_key(type.at("name").get<std::string>())] =
                decode_fields<std::vector<ColumnEncoding>>(type.at("columns"));
        }
    }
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
                              type.at("symmetric").get<bool>(), type.value("one_way", false)});
    }
    return schema;
}

}  // namespace hgnn::detail
