// Reads the vertex tables that a manifest names.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/feature_columns.hpp"
#include "hgnn/data/detail/tally.hpp"
#include "hgnn/formats/npy.hpp"
#include "hgnn/graph/graph_builder.hpp"

namespace hgnn::detail {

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
/// `fit`, fills `encoding`; otherwise follows it. Fills `format`.
template <Real Scalar>
Matrix<Scalar> read_vertex_table(const VertexSource& source, GraphBuilder& builder, bool fit,
                                 std::vector<ColumnEncoding>& encoding, CellFormat& format,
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
    encoder.numbers().finish();
    const TableFormat& stated = source.table.format;
    format = {std::string(stated.decimal != 0 ? 1 : 0, stated.decimal),
              encoder.numbers().takes_either_mark(), stated.missing};
    features.rightCols(vectors.cols()) = vectors;
    return features;
}

}  // namespace hgnn::detail
