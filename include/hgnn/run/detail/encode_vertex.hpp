// The features of a vertex that an update brings.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/notes.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/data/detail/cell_encoder.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/timeline.hpp"
#include "hgnn/run/graph_update.hpp"

namespace hgnn::detail {

/// By column with codes, the pairs (vertex, category).
using CategoryPairs = std::map<std::string, std::vector<Relation<>::Entry>>;

/// One row of `width` features, scaled as in training, from cells that are read as the type's table
/// was. Adds its categories to `pairs`, under its `number`. What it leaves out stays as in the
/// `old` row, if there is one.
inline Matrix<float> encode_vertex(const NewVertex& vertex, const FeatureEncoding& encoding,
                                   const CellFormats& formats, Index width, Vertex number,
                                   CategoryPairs& pairs, Notes& notes, const float* old = nullptr) {
    const auto found = encoding.find(vertex.type);
    const std::vector<ColumnEncoding> none;
    const auto& columns = found != encoding.end() ? found->second : none;
    for (const auto& cell : vertex.columns) {
        require(std::ranges::count(columns, cell.first, &ColumnEncoding::name) > 0, "'", cell.first,
                "' is not a feature column of '", trim(vertex.type), "'");
    }
    Index from_columns = 0;
    for (const ColumnEncoding& column : columns) {
        from_columns += column.width();
    }
    const bool keeps_vector = old != nullptr && vertex.vector.empty();
    require(keeps_vector || from_columns + std::ssize(vertex.vector) == width,
            "shape mismatch: the vector of '", vertex.id, "' has ", vertex.vector.size(),
            " numbers, expected ", width - from_columns);

    Matrix<float> row = Matrix<float>::Zero(1, width);
    if (old != nullptr) {
        std::copy_n(old, width, row.data());
    }
    float* out = row.data();
    const auto stated = formats.find(vertex.type);
    const CellFormat format = stated != formats.end() ? stated->second : CellFormat();
    CellEncoder cells(NumberReader({{vertex.id}}, format.either_mark,
                                   format.decimal.empty() ? '\0' : format.decimal[0]));
    for (const ColumnEncoding& column : columns) {
        const auto given = vertex.columns.find(column.name);
        if (old != nullptr && given == vertex.columns.end()) {
            out += column.width();
            continue;
        }
        std::fill_n(out, column.width(), float{0});
        const std::string_view cell = given != vertex.columns.end() ? trim(given->second) : "";
        const bool blank = std::ranges::find(format.missing, cell) != format.missing.end();
        require(cells.encode(column, blank ? "" : cell, 0, out).has_value(), "the ", column.name,
                " of '", vertex.id, "' is ", excerpt(cell), ", which is not ",
                CellEncoder::expected(column));
        if (column.code_width > 0) {
            auto& own = pairs[column.name];
            for (const Vertex category : cells.categories()) {
                own.push_back({number, category});
            }
        }
        const auto at_bound = [&](float value) {
            return value == static_cast<float>(column.bounded(always)) ||
                   value == static_cast<float>(column.bounded(never));
        };
        if (column.least && std::any_of(out, out + column.numbers(), at_bound)) {
            notes.remark("the ", column.name, " of '", vertex.id, "' is ", excerpt(cell),
                         ", far from what training saw, so its effect is bounded");
        }
        out += column.width();
    }
    require(!cells.numbers().in_doubt(), "a number of '", vertex.id,
            "' may have a decimal mark or a thousands mark; "
            R"(give its table "decimal": "." or "decimal": "," in the manifest)");
    std::ranges::transform(vertex.vector, out,
                           [](double value) { return static_cast<float>(value); });
    require(row.allFinite(), "the features of '", vertex.id, "' are not finite");
    return row;
}

}  // namespace hgnn::detail
