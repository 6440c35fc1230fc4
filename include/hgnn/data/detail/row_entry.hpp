// Puts new rows into one kept table.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/data/detail/loading.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/data/new_rows.hpp"
#include "hgnn/tables/table.hpp"

namespace hgnn::detail {

/// What a manifest reads of one table.
struct TableUse {
    TableSource source{};
    std::vector<const VertexSource*> vertices{};
    const VertexSource* key = nullptr;  ///< the one of those whose ids name the table's rows
    bool lists_key = true;              ///< if not, that one only stands for the ids of edges
    std::vector<std::string>
        required{};  ///< the columns without which a new row would mean nothing
    std::vector<std::string>
        looked_up{};  ///< those that a database made from another, as "sku->id"
    std::vector<const EndSource*> collated{};  ///< ends that SQLite may join in another case
    bool shares_edges = false;  ///< other rows may give the same vertices or edges as one does
};

/// By vertex type: the rows of the ids that were added since the load.
using AddedIds = std::map<std::string, SharedMap<std::uint64_t, Index>>;

inline Index row_of_id(const LoadRecord& record, const AddedIds& added, const std::string& type,
                       std::string_view id) {
    const std::uint64_t digest = RowsById::digest_of(id);
    const auto own = added.find(type);
    const Index* row = own != added.end() ? own->second.find(digest) : nullptr;
    return row != nullptr ? *row : record.listed.at(type).find(digest);
}

class RowEntry {
public:
    RowEntry(const std::string& name, const TableUse& use, const LoadRecord& record,
             KeptTable& table, AddedIds& ids)
        : name_(name), use_(use), record_(record), table_(table), ids_(ids) {}

    /// False if it has no such row, which `may_be_gone` allows for a table with ids.
    bool remove(const NewRow& given, bool may_be_gone) {
        Cells cells = cells_of(given);
        std::erase_if(cells, [&](const auto& cell) {
            return cell.first != by_number && !table_.loaded->columns.contains(cell.first);
        });
        require(!cells.empty(), "a row to remove from ", name_,
                " has no column that the run reads");
        const auto is_meant = [&](Index row) {
            return !table_.is_removed(row) && std::ranges::all_of(cells, [&](const auto& cell) {
                return cell.first == by_number
                           ? cell.second == shortest(row + 1)
                           : same_value(table_.cell(row, cell.first), cell.second);
            });
        };
        std::optional<Index> found;
        for (Index row = 0; row < table_.rows(); ++row) {
            if (is_meant(row)) {
                found = found.value_or(row);
                require_same(*found, row);
            }
        }
        if (found) {
            table_.changes.set(*found, {});
        } else if (!may_be_gone || use_.key == nullptr) {
            fail(name_, " has no row to remove whose '", given.begin()->first, "' is ",
                 excerpt(text_of(given.begin()->second, position(given.begin()->first))),
                 given.size() > 1 ? ", with the other cells as given" : "");
        }
        return found.has_value();
    }

    /// Returns the row that it corrected or added. `place` is for messages. With `may_be_gone`,
    /// what can only correct a row that is not there gives -1.
    Index add(const NewRow& given, Index place, bool may_be_gone) {
        Cells cells = cells_of(given);
        const bool numbered = !cells.try_emplace(by_number, shortest(table_.rows() + 1)).second;
        Index row = use_.key != nullptr
                        ? row_of_id(record_, ids_, use_.key->name, id_of(*use_.key, cells))
                        : -1;
        row = row >= 0 && !table_.is_removed(row) ? row : table_.rows();
        require(!numbered || row < table_.rows(), "new row ", place, " of ", name_, ": its '",
                Table::row_number, "' names no row that could be corrected");
        KeptTable::Row whole(table_.width());
        for (std::size_t column = 0; column < whole.size(); ++column) {
            const auto own = cells.find(column);
            whole[column] = own != cells.end()
                                ? own->second
                                : (row < table_.rows() ? table_.cell(row, column) : "");
        }
        const auto has = [&](const std::string& column) {
            return cells.contains(position(column));
        };
        if (may_be_gone && row == table_.rows() && use_.key != nullptr &&
            !std::ranges::all_of(use_.required, has)) {
            return -1;
        }
        for (const std::string& column : use_.required) {
            require(row < table_.rows() || has(column), "new row ", place, " of ", name_,
                    " lacks the column '", column, "'");
        }
        for (const std::string& column : use_.looked_up) {
            require(has(column) || !has(column.substr(0, column.find(leads_to))), "new row ", place,
                    " of ", name_, " needs the column '", column,
                    "' too, with the primary key of the row that it refers to");
        }
        require(use_.key == nullptr || !id_of(*use_.key, cells).empty(), "new row ", place, " of ",
                name_, " has a blank id");
        for (const VertexSource* entry : use_.vertices) {
            const std::string id = id_of(*entry, cells);
            if (const Index first = id.empty() ? 0 : row_of_id(record_, ids_, entry->name, id);
                !id.empty() && (first < 0 || table_.is_removed(first))) {
                ids_[entry->name].set(RowsById::digest_of(id), row);
            }
        }
        table_.changes.set(row, std::move(whole));
        return row;
    }

private:
    using Cells = std::map<std::size_t, std::string>;
    static constexpr std::size_t by_number = std::string::npos;  // the position of "#row"

    [[nodiscard]] std::size_t position(const std::string& column) const {
        return column == Table::row_number ? by_number
                                           : column_position(column, table_.loaded->header,
                                                             use_.source.format.header, name_);
    }

    [[nodiscard]] Cells cells_of(const NewRow& given) const {
        Cells cells;
        for (const auto& [column, cell] : given) {
            const std::size_t at = position(column);
            require(cells.emplace(at, text_of(cell, at)).second, "a row for ", name_,
                    " has the column '", column, "' twice");
        }
        return cells;
    }

    /// The cell that the table would have.
    [[nodiscard]] std::string text_of(const Cell& cell, std::size_t column) const {
        if (const auto* whole = std::get_if<std::int64_t>(&cell)) {
            return shortest(*whole);
        }
        if (const auto* number = std::get_if<double>(&cell)) {
            const char mark = use_.source.format.decimal;
            std::string text = std::isnan(*number) ? "" : real_cell(*number, mark);
            // Where either mark may group thousands, an exponent says that this one does not.
            const bool doubtful = mark == 0 && table_.loaded->semicolons && text.size() > 4 &&
                                  text[text.size() - 4] == '.';
            return doubtful && text.find('e') == std::string::npos ? text + "e0" : text;
        }
        const auto& text = std::get<std::string>(cell);
        require(is_ascii(text) || is_utf8(text), "a cell for ", name_, " is not UTF-8");
        // A data frame's times without a zone are taken for those of UTC.
        const auto kept = table_.loaded->columns.find(column);
        const bool in_utc = kept != table_.loaded->columns.end() &&
                            kept->second.type == CellType::date && record_.clocks.only_zoned();
        const auto time =
            in_utc && use_.source.format.zone.empty() ? parse_time(trim(text)) : std::nullopt;
        return time ? format_time(*time, true) : std::string(trim(text));
    }

    void require_same(Index one, Index other) const {
        for (const auto& kept : table_.loaded->columns) {
            const auto& header = table_.loaded->header;
            if (const std::size_t column = kept.first;
                table_.cell(one, column) != table_.cell(other, column)) {
                fail("several rows of ", name_,
                     " have the cells to remove, as far as the run reads them; add the column '",
                     header.empty() ? shortest(column + 1) : header[column], "'");
            }
        }
    }

    /// Ids such as 007 and 7 differ, and numbers such as 7.50 and 7.5 do not.
    [[nodiscard]] bool same_value(std::string_view a, std::string_view b) const {
        if (a == b || (is_digits(a) && is_digits(b))) {
            return a == b;
        }
        const auto number = numbers_.read(b, 0);
        const auto time = number ? std::nullopt : parse_time(b);
        return number ? number == numbers_.read(a, 0) : time && time == parse_time(a);
    }

    /// As IdReader gives it, or a blank.
    [[nodiscard]] std::string id_of(const VertexSource& entry, const Cells& cells) const {
        std::string id;
        for (const std::string& column : entry.id.columns) {
            const auto cell = cells.find(position(column));
            if (cell == cells.end() || cell->second.empty() ||
                std::ranges::count(entry.table.format.missing, cell->second) > 0) {
                return "";
            }
            const std::string part =
                record_.spelling.kept.contains(entry.name)
                    ? cell->second
                    : without_exponent(cell->second)
                          .value_or(std::string(without_zero_fraction(cell->second)));
            entry.id.key&& entry.id.columns.size() > 1 ? add_key_part(id, part)
                                                       : static_cast<void>(id = part);
        }
        return id;
    }

    const std::string& name_;
    const TableUse& use_;
    const LoadRecord& record_;
    KeptTable& table_;
    AddedIds& ids_;
    mutable NumberReader numbers_{{{name_}}, table_.loaded->semicolons, use_.source.format.decimal};
};

}  // namespace hgnn::detail
