// Reads the vertex and edge tables that a manifest names.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/io/feature_columns.hpp"
#include "hgnn/io/npy.hpp"
#include "hgnn/io/tally.hpp"

namespace hgnn::detail {

/// Lists the values in some cells of a table's current row.
class CellReader {
public:
    CellReader(const Table& table, const Cells& cells)
        : table_(table), delimiter_(cells.delimiter) {
        for (const std::string& name : cells.columns) {
            columns_.push_back(table.column(name));
        }
    }

    const std::vector<std::string_view>& values() {
        values_.clear();
        for (const std::size_t column : columns_) {
            split_values(table_[column], delimiter_, parts_);
            values_.insert(values_.end(), parts_.begin(), parts_.end());
        }
        return values_;
    }

private:
    const Table& table_;
    std::string delimiter_;
    std::vector<std::size_t> columns_;
    std::vector<std::string_view> parts_;
    std::vector<std::string_view> values_;
};

/// The rows of a vertex table, one for each distinct id.
struct VertexRows {
    std::vector<TextColumn> columns;
    std::vector<Index> lines;
    std::vector<Index> positions;  // among all rows, which is what a .npy file follows
    Index all_rows = 0;
};

inline VertexRows read_vertex_rows(Table& table, const VertexSource& source, GraphBuilder& builder,
                                   std::vector<std::string>& notes) {
    const Index type = builder.schema().vertex_type(source.type);
    const std::size_t id = table.column(source.id);
    std::vector<std::size_t> columns;
    columns.reserve(source.features.size());
    for (const FeatureSource& feature : source.features) {
        columns.push_back(table.column(feature.column));
    }
    VertexRows rows{std::vector<TextColumn>(columns.size()), {}, {}};
    Tally blank;
    Tally repeated;
    Tally conflicting;
    for (; table.next(); ++rows.all_rows) {
        if (table[id].empty()) {
            blank.add(table.line());
            continue;
        }
        const Vertex vertex = builder.add_vertex(type, table[id]);
        if (vertex == std::ssize(rows.lines)) {
            rows.lines.push_back(table.line());
            rows.positions.push_back(rows.all_rows);
            for (std::size_t n = 0; n < columns.size(); ++n) {
                rows.columns[n].push_back(table[columns[n]]);
            }
            continue;
        }
        const bool same = std::ranges::equal(columns, rows.columns,
                                             [&](std::size_t column, const TextColumn& kept) {
                                                 return table[column] == kept[vertex];
                                             });
        (same ? repeated : conflicting).add(table.line());
    }
    table.report(notes);
    blank.report(table.name(), "rows skipped for a blank " + source.type + " id", notes);
    repeated.report(table.name(), "rows that repeat a " + source.type + ", merged", notes);
    conflicting.report(
        table.name(),
        "rows that repeat a " + source.type + " with other values, where the first stands", notes);
    return rows;
}

/// The features from a .npy file, whose rows follow those of the table.
template <Real Scalar>
Matrix<Scalar> read_vertex_vectors(const VertexSource& source, const VertexRows& rows) {
    const Matrix<Scalar> all = read_npy<Scalar>(source.vectors);
    require<DataError>(all.rows() == rows.all_rows, source.vectors.string(), " has ", all.rows(),
                       " rows and ", source.table.file.string(), " has ", rows.all_rows);
    Matrix<Scalar> kept(std::ssize(rows.positions), all.cols());
    for (Index n = 0; n < kept.rows(); ++n) {
        kept.row(n) = all.row(rows.positions[n]);
        require<DataError>(kept.row(n).allFinite(), source.vectors.string(), ": row ",
                           rows.positions[n], " (counted from 0) holds NaN or infinity");
    }
    return kept;
}

/// Adds the vertices, which must be the first of their type, and returns their features. With
/// `fit`, fills `encoding`; otherwise follows it.
template <Real Scalar>
Matrix<Scalar> read_vertex_table(const VertexSource& source, GraphBuilder& builder, bool fit,
                                 std::vector<ColumnEncoding>& encoding,
                                 std::vector<std::string>& notes) {
    std::vector<std::string> names(source.features.size());
    std::ranges::transform(source.features, names.begin(), &FeatureSource::column);
    std::vector<std::string> wanted = names;
    wanted.push_back(source.id);
    Table table(source.table.file, wanted, source.table.format);
    const VertexRows rows = read_vertex_rows(table, source, builder, notes);

    ColumnEncoder encoder(table, rows.lines, notes);
    for (std::size_t n = 0; fit && n < names.size(); ++n) {
        encoding.push_back(encoder.fit(source.features[n], rows.columns[n]));
    }
    std::vector<std::string> trained_on(encoding.size());
    std::ranges::transform(encoding, trained_on.begin(), &ColumnEncoding::name);
    // A run that was trained on none of a type's columns reads none.
    require<DataError>(trained_on.empty() || std::ranges::is_permutation(names, trained_on),
                       "the features of '", source.type, "' are [", join(names),
                       "], but the model was trained on [", join(trained_on), "]");

    const Index count = std::ssize(rows.lines);
    const Matrix<Scalar> vectors = source.vectors.empty()
                                       ? Matrix<Scalar>(count, 0)
                                       : read_vertex_vectors<Scalar>(source, rows);
    Index width = vectors.cols();
    for (const ColumnEncoding& column : encoding) {
        width += column.width();
    }
    Matrix<Scalar> features = Matrix<Scalar>::Zero(count, width);
    for (Index at = 0; const ColumnEncoding& column : encoding) {
        const TextColumn& cells =
            rows.columns[std::ranges::find(names, column.name) - names.begin()];
        encoder.encode<Scalar>(column, cells, features.middleCols(at, column.width()));
        at += column.width();
    }
    encoder.finish();
    features.rightCols(vectors.cols()) = vectors;
    return features;
}

/// A row joins each of its `from` ids to each of its `to` ids.
inline void read_edge_table(const EdgeSource& source, Index type, GraphBuilder& builder,
                            std::vector<std::string>& notes) {
    constexpr std::size_t most_edges_per_row = 1'000'000;
    std::vector<std::string> wanted = source.from.columns;
    wanted.insert(wanted.end(), source.to.columns.begin(), source.to.columns.end());
    const bool weighted = !source.weight.empty();
    if (weighted) {
        wanted.push_back(source.weight);
    }
    Table table(source.table.file, wanted, source.table.format);
    const std::size_t weight_column = weighted ? table.column(source.weight) : 0;
    const EdgeType ends = builder.schema().edge_types()[type];
    CellReader from(table, source.from);
    CellReader to(table, source.to);
    NumberReader numbers = table.number_reader();
    std::vector<Vertex> heads;
    std::vector<Vertex> tails;
    const auto add_vertices = [&](CellReader& cells, Index vertex_type,
                                  std::vector<Vertex>& vertices) {
        vertices.clear();
        for (const std::string_view id : cells.values()) {
            vertices.push_back(builder.add_vertex(vertex_type, id));
        }
    };
    Tally blank;
    Tally unweighted;
    Tally unwalkable;
    while (table.next()) {
        add_vertices(from, ends.from, heads);
        add_vertices(to, ends.to, tails);
        if (heads.empty() || tails.empty()) {
            blank.add(table.line());
            continue;
        }
        require<LimitError>(heads.size() * tails.size() <= most_edges_per_row, table.name(), ":",
                            table.line(), ": one row may give ", most_edges_per_row, " edges");
        std::optional<double> weight;
        if (weighted && is_missing_number(table[weight_column])) {
            unweighted.add(table.line());
        } else if (weighted) {
            weight = numbers.read(table[weight_column], table.line());
            if (!weight) {
                table.fail(
                    "the weight ", excerpt(table[weight_column]),
                    R"( is not a plain number. Correct it, or state the table's "decimal" mark in the manifest)");
            }
        }
        if (weight.value_or(1) <= 0) {
            unwalkable.add(table.line());
        }
        for (const Vertex head : heads) {
            for (const Vertex tail : tails) {
                builder.add_edge(type, head, tail, weight);
            }
        }
    }
    numbers.finish();
    table.report(notes);
    blank.report(table.name(), "rows with a blank id, which give no '" + ends.name + "' edge",
                 notes);
    unwalkable.report(table.name(), "weights of 0 or less, which random walks do not follow",
                      notes);
    unweighted.report(table.name(), "rows without a weight, which counts as 1", notes);
}

}  // namespace hgnn::detail
