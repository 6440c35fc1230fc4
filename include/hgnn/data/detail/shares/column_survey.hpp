// What a draft must know of whole columns, since a sample of rows would mislead it. One word among
// millions of numbers decides how they are read. And values that repeat seldom look like a key.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/table_keys.hpp"

namespace hgnn::detail {

/// The kinds of cells that each column of a table has shown.
class CellKinds {
public:
    /// Whether the row has a new one.
    bool add(const Table& row) {
        seen_.resize(std::max(seen_.size(), row.width()));
        bool fresh = false;
        for (std::size_t column = 0; column < row.width(); ++column) {
            if (const std::uint64_t kind = kind_of(row.cells()[column]);
                std::ranges::find(seen_[column], kind) == seen_[column].end()) {
                seen_[column].push_back(kind);
                fresh = true;
            }
        }
        return fresh;
    }

private:
    static constexpr unsigned digit = 1;
    static constexpr unsigned letter = 2;
    static constexpr unsigned leading_zero = 4;
    static constexpr unsigned other = 8;  // and the higher bits are those of some marks

    /// The classes of its characters. Each mark of a missing value is a kind of its own.
    static std::uint64_t kind_of(std::string_view cell) {
        static constexpr auto classes = [] {
            std::array<std::uint16_t, 256> all{};
            for (std::size_t c = 0; c < all.size(); ++c) {
                const std::size_t mark = std::string_view(".,-:/").find(static_cast<char>(c));
                const unsigned rest = c >= 'A' ? letter : other << (mark + 1);
                all[c] = static_cast<std::uint16_t>(c >= '0' && c <= '9' ? digit : rest);
            }
            return all;
        }();
        unsigned kind = 0;
        for (const char c : cell) {
            kind |= classes[static_cast<unsigned char>(c)];
        }
        if ((kind & digit) == 0 && is_missing_number(cell)) {
            return id_hash(cell);
        }
        if ((kind & letter) != 0) {
            return kind & (letter | digit);
        }
        return kind == digit && cell.size() > 1 && cell[0] == '0' ? leading_zero : kind;
    }

    std::vector<std::vector<std::uint64_t>> seen_;
};

/// All members make it together, in one pass over the tables. It is the same for any team.
class ColumnSurvey {
public:
    ColumnSurvey() = default;
    explicit ColumnSurvey(const SpreadTables& tables) : odd_(tables.heads()) {
        constexpr double values_counted = 8192;
        for (std::size_t table = 0; table < tables.all().size(); ++table) {
            const double share = values_counted / static_cast<double>(tables[table].rows + 1);
            CellKinds kinds;
            Counts counts;
            PackedTable& odd = odd_.tables.at(tables[table].source.key());
            odd.bytes = tables.gathered(table, [&](const Table& row) {
                for (std::size_t column = 0; column < row.width(); ++column) {
                    const std::string_view cell = row.cells()[column];
                    if (const std::uint64_t hash = id_hash(cell);
                        fraction_of(hash) < share && !is_missing_number(cell)) {
                        ++counts[{column, hash}];
                    }
                }
                return kinds.add(row);
            });
            odd.sort();
            repeats_[tables[table].source.key()] = mean_counts(tables.team(), counts);
        }
    }

    /// ColumnProfile::repeats, from all rows of some values.
    [[nodiscard]] double repeats(const TableSource& table, std::size_t column) const {
        const auto own = repeats_.find(table.key());
        return own != repeats_.end() && own->second.contains(column) ? own->second.at(column) : 1;
    }

    /// Gives a sample the first row with each kind of cell that it lacks.
    void add_odd_rows(const TableSource& table, PackedTables& sample) const {
        CellKinds kinds;
        for (Table rows = open_packed(sample, table); rows.next();) {
            kinds.add(rows);
        }
        PackedTable& own = sample.tables.at(table.key());
        for (Table rows = open_packed(odd_, table); rows.next();) {
            if (kinds.add(rows)) {
                pack_row(own.bytes, rows.number(), rows.line(), rows.cells());
            }
        }
        own.sort();
    }

private:
    using Value = std::pair<std::size_t, std::uint64_t>;  // a column, and the hash of a cell
    using Counts = std::map<Value, double>;

    static std::map<std::size_t, double> mean_counts(const Team& team, const Counts& own) {
        Counts all;
        for (const auto& [value, count] :
             joined(team, std::vector<std::pair<Value, double>>(own.begin(), own.end()))) {
            all[value] += count;
        }
        std::map<std::size_t, double> means;
        std::map<std::size_t, double> values;
        for (const auto& [value, count] : all) {
            means[value.first] += count;
            ++values[value.first];
        }
        for (auto& [column, mean] : means) {
            mean /= values[column];
        }
        return means;
    }

    PackedTables odd_;
    std::map<std::string, std::map<std::size_t, double>> repeats_;  // by table and column
};

}  // namespace hgnn::detail
