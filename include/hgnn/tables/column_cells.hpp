// The cells of one column of a data frame. Each value becomes the cell that a file would have for
// it, so that both give the same data set, bit for bit.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "hgnn/formats/time.hpp"
#include "hgnn/tables/rows.hpp"
#include "hgnn/tables/text_column.hpp"

namespace hgnn::detail {

/// Refers to the column's arrays.
class ColumnCells {
public:
    ColumnCells(const TypedColumn& column, Index rows, std::string table, std::string_view name,
                char decimal)
        : column_(column), rows_(rows), table_(std::move(table)), decimal_(decimal) {
        require(fits(), table_, ": the arrays of the column '", name, "' do not make ", rows,
                " rows");
        ascii_ = is_ascii(all_text());
        if (column_.codes && !std::holds_alternative<TypedColumn::Texts>(column_.values)) {
            const auto all = std::make_shared<TextColumn>();
            std::string buffer;
            std::visit(
                [&](const auto& values) {
                    for (Index at = 0; at < count(values); ++at) {
                        all->push_back(text(values, at, buffer));
                    }
                },
                column_.values);
            written_ = all;
        }
    }

    [[nodiscard]] const TypedColumn& column() const { return column_; }
    [[nodiscard]] Index size() const { return rows_; }

    /// Empty for a column of numbers or dates.
    [[nodiscard]] std::string_view all_text() const {
        const auto* texts = std::get_if<TypedColumn::Texts>(&column_.values);
        return texts != nullptr ? texts->bytes : std::string_view();
    }

    [[nodiscard]] CellType type() const {
        if (column_.codes && column_.categories) {
            return CellType::category;
        }
        if (std::holds_alternative<TypedColumn::Texts>(column_.values)) {
            return CellType::text;
        }
        return std::holds_alternative<TypedColumn::Dates>(column_.values) ? CellType::date
                                                                          : CellType::unstated;
    }

    /// A row's place among the values, or a negative number if it has none.
    [[nodiscard]] Index place(Index row) const {
        if (!column_.missing.empty() && column_.missing[row]) {
            return -1;
        }
        return column_.codes ? (*column_.codes)[row] : row;
    }

    /// The trimmed cell of a row, which may lie in `buffer`.
    [[nodiscard]] std::string_view cell(Index row, std::string& buffer) const {
        const Index at = place(row);
        if (at < 0) {
            return {};
        }

        if (written_) {
            return (*written_)[at];
        }
        const std::string_view own = std::visit(
            [&](const auto& values) { return text(values, at, buffer); }, column_.values);
        return ascii_ ? trim(own) : checked_cell(own, table_, row + 1);
    }

private:
    template <class Number>
    static Index count(std::span<const Number> numbers) {
        return std::ssize(numbers);
    }
    static Index count(const TypedColumn::Dates& dates) { return std::ssize(dates.seconds); }
    /// Negative if the offsets lead outside the bytes.
    static Index count(const TypedColumn::Texts& texts) {
        const auto offsets = texts.offsets;
        const bool inside = !offsets.empty() && offsets.front() >= 0 &&
                            offsets.back() <= std::ssize(texts.bytes) &&
                            std::ranges::is_sorted(offsets);
        return inside ? std::ssize(offsets) - 1 : -1;
    }

    [[nodiscard]] bool fits() const {
        const Index values = std::visit([](const auto& own) { return count(own); }, column_.values);
        if (values < 0 || (!column_.missing.empty() && std::ssize(column_.missing) != rows_)) {
            return false;
        }
        return column_.codes
                   ? std::ssize(*column_.codes) == rows_ &&
                         std::ranges::all_of(*column_.codes, [&](Index at) { return at < values; })
                   : values == rows_;
    }

    template <std::integral Number>
    static std::string_view text(std::span<const Number> numbers, Index at, std::string& buffer) {
        constexpr std::size_t longest = 20;
        buffer.resize(longest);
        return {buffer.data(),
                std::to_chars(buffer.data(), buffer.data() + longest, numbers[at]).ptr};
    }
    template <std::floating_point Number>
    std::string_view text(std::span<const Number> numbers, Index at, std::string& buffer) const {
        return buffer = std::isnan(numbers[at]) ? "" : real_cell(numbers[at], decimal_);
    }
    static std::string_view text(const TypedColumn::Dates& dates, Index at, std::string& buffer) {
        buffer = std::isnan(dates.seconds[at]) ? "" : format_time(dates.seconds[at], true);
        return std::string_view(buffer).substr(
            0, buffer.size() - (!dates.zoned && buffer.ends_with('Z') ? 1 : 0));
    }
    static std::string_view text(const TypedColumn::Texts& texts, Index at,
                                 std::string& /*buffer*/) {
        return texts.bytes.substr(texts.offsets[at], texts.offsets[at + 1] - texts.offsets[at]);
    }

    TypedColumn column_;
    Index rows_;
    std::string table_;
    char decimal_;
    std::shared_ptr<const TextColumn> written_;  // each value's cell, if they have codes
    bool ascii_ = false;                         // so its cells need no further check
};

}  // namespace hgnn::detail
