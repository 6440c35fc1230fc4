// The values and ids in the cells of a table's current row.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/graph/id_spelling.hpp"

namespace hgnn::detail {

/// The names that are not empty, for a Table.
inline std::vector<std::string> wanted_columns(
    std::initializer_list<std::vector<std::string>> lists) {
    std::vector<std::string> all;
    for (const auto& names : lists) {
        std::ranges::copy_if(names, std::back_inserter(all),
                             [](const std::string& name) { return !name.empty(); });
    }
    return all;
}

inline bool is_yes(std::string_view cell) {
    return is_any_of(cell, {"1", "1.0", "true", "t", "yes", "y", "x"});
}
inline bool is_no(std::string_view cell) {
    return is_any_of(cell, {"", "0", "0.0", "false", "f", "no", "n"});
}

/// Lists the values that are not blank.
class CellReader {
public:
    CellReader(const Table& table, const Cells& cells)
        : table_(table), delimiter_(cells.delimiter), key_(cells.key) {
        for (const std::string& name : cells.columns) {
            columns_.push_back(table.column(name));
        }
    }

    /// Valid until the next call.
    std::vector<std::string_view>& values() {
        values_.clear();
        for (const std::size_t column : columns_) {
            const std::string_view cell = table_[column];
            if (!delimiter_.empty()) {
                split_values(cell, delimiter_, parts_);
                values_.insert(values_.end(), parts_.begin(), parts_.end());
            } else if (!cell.empty()) {
                values_.push_back(cell);
            }
        }
        if (key_ && values_.size() < columns_.size()) {
            values_.clear();  // as in SQL, a key with a blank part names nothing
        }
        return values_;
    }

private:
    const Table& table_;
    std::string delimiter_;
    bool key_;
    std::vector<std::size_t> columns_;
    std::vector<std::string_view> parts_;
    std::vector<std::string_view> values_;
};

/// Reads the id 1.0 as 1, except in the vertex types that keep their spelling.
struct IdSpelling {
    std::set<std::string, std::less<>> kept{};
    /// For each type where it happened, the note that says so.
    std::map<std::string, std::string, std::less<>> changed{};
};

/// The parts of a key are joined by |, and any | or \ in them gets a \ in front, so that no two
/// keys make one id.
inline void add_key_part(std::string& id, std::string_view part) {
    id.append(id.empty() ? 0 : 1, '|');
    for (const char c : part) {
        id.append(c == '|' || c == '\\' ? 1 : 0, '\\').push_back(c);
    }
}

/// Lists the ids in some cells.
class IdReader {
public:
    IdReader(const Table& table, const Cells& cells, IdSpelling& spelling)
        : table_(table), cells_(table, cells), key_(cells.key), spelling_(spelling) {
        if (cells.columns.size() == 1 && cells.delimiter.empty()) {
            only_column_ = table.column(cells.columns[0]);
        }
    }

    /// Valid until the next call.
    std::span<const std::string_view> ids(std::string_view type) {
        if (!only_column_) {
            return several_ids(type);
        }
        only_id_ = spelt(type, table_[*only_column_]);
        return {&only_id_, only_id_.empty() ? 0U : 1U};
    }

    /// The one id of a row, or a blank.
    std::string_view id(std::string_view type) {
        const auto all = ids(type);
        return all.empty() ? "" : all[0];
    }

private:
    std::string_view spelt(std::string_view type, std::string_view written) {
        if (auto full = without_exponent(written); full && changes(type, written, *full)) {
            return *written_out_.insert(*std::move(full)).first;
        }
        const std::string_view whole = without_zero_fraction(written);
        return whole.size() == written.size() || !changes(type, written, whole) ? written : whole;
    }

    std::span<const std::string_view> several_ids(std::string_view type) {
        std::vector<std::string_view>& values = cells_.values();
        for (std::string_view& value : values) {
            value = spelt(type, value);
        }
        if (key_ && !values.empty()) {
            joined_.clear();
            for (const std::string_view part : values) {
                add_key_part(joined_, part);
            }
            values.assign(1, joined_);
        }
        return values;
    }

    bool changes(std::string_view type, std::string_view written, std::string_view read) {
        if (spelling_.kept.contains(type)) {
            return false;
        }
        if (!spelling_.changed.contains(type)) {
            spelling_.changed.emplace(
                type,
                concat(table_.places()(table_.line()), ": ", type, " ids such as ",
                       excerpt(written), " are read as whole numbers, such as ", excerpt(read)));
        }
        return true;
    }

    const Table& table_;
    CellReader cells_;
    bool key_;
    IdSpelling& spelling_;
    std::optional<std::size_t> only_column_;  // the usual case, which needs no list
    std::string_view only_id_;
    std::string joined_;
    std::set<std::string> written_out_;
};

}  // namespace hgnn::detail
