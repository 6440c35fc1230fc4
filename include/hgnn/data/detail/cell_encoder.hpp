// Turns one cell into features, alike for a table and for a vertex that is added later.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_values.hpp"
#include "hgnn/data/detail/stray_dates.hpp"
#include "hgnn/data/detail/vector_cell.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/tables/date_format.hpp"

namespace hgnn::detail {

class CellEncoder {
public:
    /// A `date_format` takes the place of a column's own.
    explicit CellEncoder(NumberReader numbers, std::string date_format = "")
        : numbers_(std::move(numbers)),
          date_format_(date_format == plain_times ? "" : std::move(date_format)) {}

    /// `out` is column.width() zeros. Returns how many of the cell's values were missing or
    /// unknown, or none if the cell is not what expected(column) says.
    std::optional<Index> encode(const ColumnEncoding& column, std::string_view cell, Index place,
                                float* out) {
        if (column.categorical) {
            const auto& parts = parts_.of(cell, column.delimiter);
            categories_.clear();
            for (const std::string_view value : parts) {
                const auto number = category_of(column, value);
                column.encode_category_number(number, out);
                if (number) {
                    categories_.push_back(*number);
                }
            }
            return std::ssize(parts) - std::ssize(categories_);
        }
        if (const auto flag = flag_named(cell); flag && column.means.empty() && !column.date) {
            cell = *flag ? "1" : "0";
        }
        const auto values =
            column.date ? read_date(column, cell) : read(!column.means.empty(), cell, place);
        if (!values || (values->size() != column.numbers() && !values->empty())) {
            return std::nullopt;
        }
        column.encode_numbers(*values, out);
        return values->empty()
                   ? 1
                   : std::ranges::count_if(*values, [](double x) { return std::isnan(x); });
    }

    /// What a cell of a column that is not categorical must be, for messages.
    static std::string expected(const ColumnEncoding& column) {
        if (column.date) {
            return column.date_format.empty()
                       ? "a date such as 2020-03-04"
                       : concat("a date in the format \"", column.date_format, '"');
        }
        return column.means.empty() ? "a plain number"
                                    : concat("a list of ", column.numbers(), " numbers");
    }

    /// The numbers in a cell, which are none if it is missing. Valid until the next call.
    std::optional<std::span<const double>> read(bool vector, std::string_view cell, Index place) {
        values_.clear();
        if (is_missing_number(cell)) {
            return values_;
        }
        if (vector) {
            return read_vector(cell, numbers_, place, values_)
                       ? std::optional(std::span<const double>(values_))
                       : std::nullopt;
        }
        const auto number = numbers_.read(cell, place);
        if (!number) {
            return std::nullopt;
        }
        values_.push_back(*number);
        return values_;
    }

    /// The same for a date, whose number is its Time.
    std::optional<std::span<const double>> read_date(const ColumnEncoding& column,
                                                     std::string_view cell) {
        values_.clear();
        if (const auto time =
                parse_date(cell, date_format_.empty() ? column.date_format : date_format_)) {
            const Time own = *time > column.century_end.value_or(never) && !tools::parse_time(cell)
                                 ? *time - century
                                 : *time;
            if (own >= column.earliest.value_or(always) && own <= column.latest.value_or(never)) {
                values_.push_back(own);
            }
        } else if (column.earliest ? !is_no_date(cell) : !is_missing_number(cell)) {
            return std::nullopt;
        }
        return values_;
    }

    /// Whether the cell that was encoded last, in this column, had a number beyond its bounds.
    [[nodiscard]] bool was_bounded(const ColumnEncoding& column) const {
        for (std::size_t n = 0; column.least && n < values_.size(); ++n) {
            const double standard = column.standardised(values_[n], n);
            if (!std::isnan(standard) && column.bounded(standard) != standard) {
                return true;
            }
        }
        return false;
    }

    /// The numbers of the known categories in the categorical cell that was encoded last.
    [[nodiscard]] const std::vector<Vertex>& categories() const { return categories_; }

    [[nodiscard]] const NumberReader& numbers() const { return numbers_; }

private:
    static std::optional<bool> flag_named(std::string_view cell) {
        return is_any_of(cell, {"true", "false"}) ? std::optional(cell.size() == 4) : std::nullopt;
    }

    /// pandas writes True where SQLite has 1 and PostgreSQL t.
    static std::optional<Vertex> category_of(const ColumnEncoding& column, std::string_view value) {
        const auto number = column.category_number(value);
        if (number || column.categories.size() > 2) {
            return number;
        }
        const bool yes = is_any_of(value, {"true", "t", "1", "1.0"});
        if (!yes && !is_any_of(value, {"false", "f", "0", "0.0"})) {
            return std::nullopt;
        }
        const auto same = std::ranges::find(column.categories, yes, flag_named);
        return same != column.categories.end() ? column.category_number(*same) : std::nullopt;
    }

    NumberReader numbers_;
    std::string date_format_;
    CellValues parts_;
    std::vector<double> values_;
    std::vector<Vertex> categories_;
};

}  // namespace hgnn::detail
