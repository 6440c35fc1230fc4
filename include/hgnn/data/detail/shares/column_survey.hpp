// What a draft must know of whole columns, since a sample of rows would mislead it. One word among
// millions of numbers decides how they are read. And values that repeat seldom look like a key.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/profile.hpp"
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

/// How often a column has each of some values. They are those with the smallest hashes, so the
/// counts of several members can be merged (Flajolet's adaptive sampling, 1990).
class ValueCounts {
public:
    void add(std::uint64_t hash, double count) {
        if (hash > largest_) {
            return;
        }
        for (counts_[hash] += count; counts_.size() > most;) {
            keep_up_to(largest_ / 2);
        }
    }

    /// All members call it.
    [[nodiscard]] ColumnProfile::Whole of_team(const Team& team) const {
        ValueCounts all;
        all.keep_up_to(std::ranges::min(from_all(team, largest_)));
        for (const auto& [hash, count] : joined(team, std::vector<std::pair<std::uint64_t, double>>(
                                                          counts_.begin(), counts_.end()))) {
            all.add(hash, count);
        }
        double rows = 0;
        for (const auto& value : all.counts_) {
            rows += value.second;
        }
        const auto values = static_cast<double>(all.counts_.size());
        return {values * 0x1p64 / static_cast<double>(all.largest_),
                values > 0 ? rows / values : 1};
    }

private:
    static constexpr std::size_t most = 4096;

    void keep_up_to(std::uint64_t largest) {
        largest_ = largest;
        std::erase_if(counts_, [&](const auto& value) { return value.first > largest; });
    }

    std::uint64_t largest_ = std::numeric_limits<std::uint64_t>::max();
    std::unordered_map<std::uint64_t, double> counts_;
};

/// All members make it together, in one pass over the tables. It is the same for any team.
class ColumnSurvey {
public:
    explicit ColumnSurvey(const SpreadTables& tables) : odd_(tables.heads()) {
        for (std::size_t table = 0; table < tables.all().size(); ++table) {
            CellKinds kinds;
            std::vector<ValueCounts> counts;
            std::vector<double> largest;
            PackedTable& odd = odd_.tables.at(tables[table].source.key());
            odd.bytes = tables.gathered(table, [&](const Table& row) {
                counts.resize(std::max(counts.size(), row.width()));
                largest.resize(counts.size());
                for (std::size_t column = 0; column < row.width(); ++column) {
                    if (const std::string_view cell = row.cells()[column]; !cell.empty()) {
                        counts[column].add(id_hash(cell), 1);
                        largest[column] = std::max(largest[column], size_of(cell));
                    }
                }
                return kinds.add(row);
            });
            odd.sort();
            counts.resize(std::ranges::max(from_all(tables.team(), counts.size())));
            largest.resize(counts.size());
            auto& columns = columns_.emplace_back();
            for (std::size_t column = 0; column < counts.size(); ++column) {
                columns.push_back(counts[column].of_team(tables.team()));
                columns.back().largest = std::ranges::max(from_all(tables.team(), largest[column]));
            }
        }
    }

    [[nodiscard]] ColumnProfile::Whole of_column(std::size_t table, std::size_t column) const {
        return column < columns_[table].size() ? columns_[table][column] : ColumnProfile::Whole();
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
    static double size_of(std::string_view cell) {
        const double size = std::abs(parse<double>(cell).value_or(0));
        return std::isfinite(size) ? size : 0;
    }

    PackedTables odd_;
    std::vector<std::vector<ColumnProfile::Whole>> columns_;  // by table
};

}  // namespace hgnn::detail
