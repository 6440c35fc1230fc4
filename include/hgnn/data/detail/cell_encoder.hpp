// Turns one cell into features, alike for a table and for a vertex that is added later.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/number_reader.hpp"
#include "hgnn/graph/feature_encoding.hpp"

namespace hgnn::detail {

class CellEncoder {
public:
    explicit CellEncoder(NumberReader numbers) : numbers_(std::move(numbers)) {}

    /// `out` is column.width() zeros. Returns how many of the cell's values were missing or
    /// unknown, or none if the column is numeric and the cell is no number.
    template <Real Scalar>
    std::optional<Index> encode(const ColumnEncoding& column, std::string_view cell, Index line,
                                Scalar* out) {
        if (column.categorical) {
            Index unknown = 0;
            split_values(cell, column.delimiter, values_);
            for (const std::string_view value : values_) {
                unknown += column.encode_category(value, out) ? 0 : 1;
            }
            return unknown;
        }
        const bool missing = is_missing_number(cell);
        const std::optional<double> number = missing ? std::nullopt : numbers_.read(cell, line);
        column.encode_number(number, out);
        return missing || number ? std::optional<Index>(missing ? 1 : 0) : std::nullopt;
    }

    [[nodiscard]] NumberReader& numbers() { return numbers_; }
    [[nodiscard]] const NumberReader& numbers() const { return numbers_; }

private:
    NumberReader numbers_;
    std::vector<std::string_view> values_;
};

}  // namespace hgnn::detail
