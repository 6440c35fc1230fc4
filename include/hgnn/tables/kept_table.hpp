// A table as one load read it, kept in memory so that it can take more rows and be read again,
// whatever becomes of its files.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/shared_containers.hpp"
#include "hgnn/tables/rows.hpp"
#include "hgnn/tables/text_column.hpp"

namespace hgnn::detail {

struct KeptColumn {
    CellType type = CellType::unstated;
    TextColumn cells{};
};

/// Copies share their memory.
struct KeptTable {
    using Row = std::vector<std::string>;  ///< by column, and empty if the row was removed

    struct Loaded {
        std::vector<std::string> header{};
        bool semicolons = false;
        std::vector<std::string> collated_keys{};
        std::map<std::size_t, KeptColumn> columns{};  ///< those that were read
    };

    std::shared_ptr<Loaded> loaded{};  ///< which only the load changes
    RowChanges<Row> changes{0};
    /// If set, only these rows are read. Beside each stands its place among the new rows, from 1,
    /// or 0.
    std::optional<std::map<Index, Index>> only{};

    [[nodiscard]] Index rows() const { return changes.size(); }

    [[nodiscard]] bool is_removed(Index row) const {
        const Row* own = changes.find(row);
        return own != nullptr && own->empty();
    }

    /// A blank for a column that was not kept.
    [[nodiscard]] std::string_view cell(Index row, std::size_t column) const {
        if (const Row* own = changes.find(row)) {
            return column < own->size() ? (*own)[column] : std::string_view();
        }
        const auto kept = loaded->columns.find(column);
        return kept != loaded->columns.end() ? kept->second.cells[row] : "";
    }

    /// The cells that a Row has.
    [[nodiscard]] std::size_t width() const {
        return std::max(loaded->header.size(),
                        loaded->columns.empty() ? 1 : loaded->columns.rbegin()->first + 1);
    }
};

struct KeptTables {
    std::map<std::string, KeptTable> tables{};                          ///< by TableSource::name()
    std::map<std::string, std::shared_ptr<const std::string>> files{};  ///< that are no tables
};

/// Refers to the table. A new row's line is in a second part, so that messages can tell it.
class KeptRows : public Rows {
public:
    KeptRows(const KeptTable& table, std::string name)
        : Rows(std::move(name)), table_(table), views_(table.width()) {
        set_header(table.loaded->header);
    }

    bool next() override {
        Index place = 0;
        if (table_.only) {
            const auto found = table_.only->upper_bound(row_);
            row_ = found != table_.only->end() ? found->first : table_.rows();
            place = found != table_.only->end() ? found->second : 0;
            number_ = row_ + 1;
        } else {
            do {
                ++row_;
            } while (row_ < table_.rows() && table_.is_removed(row_));
            ++number_;
        }
        if (row_ >= table_.rows()) {
            return false;
        }
        const bool changed = table_.changes.find(row_) != nullptr;
        for (const auto& [column, kept] : needed_) {
            views_[column] = changed ? table_.cell(row_, column) : kept->cells[row_];
        }
        set_row(views_, place > 0 ? Places::lines_per_part + place : number_);
        return true;
    }

    void need(std::size_t column) override {
        const auto kept = table_.loaded->columns.find(column);
        if (kept != table_.loaded->columns.end()) {
            needed_[column] = &kept->second;
            return;
        }
        fail<DataError>(name(), ": the column '",
                        column < header().size() ? header()[column] : concat(column + 1),
                        "' was not read");
    }

    [[nodiscard]] CellType type(std::size_t column) const override {
        return needed_.contains(column) ? needed_.at(column)->type : CellType::unstated;
    }
    [[nodiscard]] bool has_semicolons() const override { return table_.loaded->semicolons; }

    [[nodiscard]] Index number(Index /*read*/) const override { return number_; }

private:
    const KeptTable& table_;
    std::map<std::size_t, const KeptColumn*> needed_;
    std::vector<std::string_view> views_;
    Index row_ = -1;
    Index number_ = 0;
};

}  // namespace hgnn::detail
