// labels.safetensors, the training labels of a run. docs/runs.md describes the format.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/known_labels.hpp"
#include "hgnn/run/detail/stored_schema.hpp"

namespace hgnn::detail {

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

}  // namespace hgnn::detail
