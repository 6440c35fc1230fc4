// The rows of a data frame.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/tables/column_cells.hpp"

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
            views_[own.place] = own.cells.cell(row, own.buffer);
        }
        set_row(views_, row + 1);
        return true;
    }

    void need(std::size_t place) override {
        require_column(place);
        if (const auto own = std::ranges::find(needed_, place, &Needed::place);
            own != needed_.end()) {
            ++own->uses;
        } else {
            needed_.push_back({place,
                               {table_.column(place), static_cast<Index>(table_.rows), name(),
                                header()[place], decimal_}});
        }
    }

    [[nodiscard]] CellType type(std::size_t place) const override {
        return column(place) != nullptr ? column(place)->type() : CellType::unstated;
    }

    /// A column of the numbers from 1.
    const ColumnCells& row_numbers() {
        if (!row_cells_) {
            row_numbers_.resize(table_.rows);
            std::iota(row_numbers_.begin(), row_numbers_.end(), 1);
            row_cells_.emplace(TypedColumn{row_numbers_}, std::ssize(row_numbers_), name(), "", 0);
        }
        return *row_cells_;
    }

    /// Takes one need() back.
    void release(std::size_t place) {
        const auto own = std::ranges::find(needed_, place, &Needed::place);
        if (own != needed_.end() && --own->uses == 0) {
            needed_.erase(own);
        }
    }

    /// Null for a column that is not needed. Valid until the needs change.
    [[nodiscard]] const ColumnCells* column(std::size_t place) const {
        const auto own = std::ranges::find(needed_, place, &Needed::place);
        return own != needed_.end() ? &own->cells : nullptr;
    }

private:
    struct Needed {
        std::size_t place;
        ColumnCells cells;
        int uses = 1;
        std::string buffer{};
    };

    const ColumnTable& table_;
    char decimal_;
    std::vector<Needed> needed_;
    std::vector<std::string_view> views_;
    std::vector<std::int64_t> row_numbers_;
    std::optional<ColumnCells> row_cells_;
};

}  // namespace hgnn::detail
