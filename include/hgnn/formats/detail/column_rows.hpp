// The rows of a data frame. Each value becomes the cell that a file would have for it, so that both
// give the same data set, bit for bit.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/formats/detail/rows.hpp"
#include "hgnn/formats/time.hpp"

namespace hgnn::detail {

/// Refers to the table.
class ColumnRows : public Rows {
public:
    ColumnRows(const ColumnTable& table, std::string name, char decimal)
        : Rows(std::move(name)), table_(table), decimal_(decimal), views_(table.header.size()) {
        set_checked_header(table.header);
    }

    bool next() override {
        const Index row = line();
        if (std::cmp_equal(row, table_.rows)) {
            return false;
        }
        for (Needed& own : needed_) {
            const TypedColumn& column = own.column;
            const Index at = column.codes ? (*column.codes)[row] : row;
            const bool blank = at < 0 || (!column.missing.empty() && column.missing[row]);
            views_[own.place] =
                blank ? std::string_view()
                      : std::visit([&](const auto& values) { return cell(values, at, own); },
                                   column.values);
        }
        set_row(views_, row + 1);
        return true;
    }

    void need(std::size_t place) override {
        require<DataError>(place < views_.size(), name(), " has ", views_.size(),
                           " columns, but column ", place + 1, " is needed");
        if (std::ranges::find(needed_, place, &Needed::place) != needed_.end()) {
            return;
        }
        const TypedColumn column = table_.column(place);
        require(fits(column), name(), ": the arrays of the column '", header()[place],
                "' do not make ", table_.rows, " rows");
        const auto* texts = std::get_if<TypedColumn::Texts>(&column.values);
        needed_.push_back({place, column, texts != nullptr && is_ascii(texts->bytes)});
    }

    [[nodiscard]] CellType type(std::size_t place) const override {
        const auto own = std::ranges::find(needed_, place, &Needed::place);
        if (own == needed_.end()) {
            return CellType::unstated;
        }
        if (own->column.codes) {
            return CellType::category;
        }
        if (std::holds_alternative<TypedColumn::Texts>(own->column.values)) {
            return CellType::text;
        }
        return std::holds_alternative<TypedColumn::Dates>(own->column.values) ? CellType::date
                                                                              : CellType::unstated;
    }

private:
    static constexpr std::size_t longest_integer = 20;

    struct Needed {
        std::size_t place;
        TypedColumn column;
        bool ascii;  // its text needs no further check
        std::string written = std::string(longest_integer, ' ');
    };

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

    [[nodiscard]] bool fits(const TypedColumn& column) const {
        const Index values = std::visit([](const auto& own) { return count(own); }, column.values);
        if (values < 0 || (!column.missing.empty() && column.missing.size() != table_.rows)) {
            return false;
        }
        return column.codes
                   ? column.codes->size() == table_.rows &&
                         std::ranges::all_of(*column.codes, [&](Index at) { return at < values; })
                   : std::cmp_equal(values, table_.rows);
    }

    template <std::integral Number>
    std::string_view cell(std::span<const Number> numbers, Index at, Needed& own) const {
        char* first = own.written.data();
        return {first, std::to_chars(first, first + longest_integer, numbers[at]).ptr};
    }
    template <std::floating_point Number>
    std::string_view cell(std::span<const Number> numbers, Index at, Needed& own) const {
        return own.written = std::isnan(numbers[at]) ? "" : real_cell(numbers[at], decimal_);
    }
    static std::string_view cell(const TypedColumn::Dates& dates, Index at, Needed& own) {
        return own.written =
                   std::isnan(dates.seconds[at]) ? "" : format_time(dates.seconds[at], true);
    }
    std::string_view cell(const TypedColumn::Texts& texts, Index at, const Needed& own) const {
        const std::string_view text(texts.bytes.data() + texts.offsets[at],
                                    texts.offsets[at + 1] - texts.offsets[at]);
        return own.ascii ? trim(text) : checked(text, line() + 1);
    }

    const ColumnTable& table_;
    char decimal_;
    std::vector<Needed> needed_;
    std::vector<std::string_view> views_;
};

}  // namespace hgnn::detail
