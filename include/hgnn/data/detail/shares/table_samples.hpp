// Samples of tables that are too large for one process. They go by ids and by the numbers of rows,
// so they are the same for any team.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/routed_rows.hpp"

namespace hgnn::detail {

struct TableSample {
    RoutedRows rows;   ///< in the first block
    double share = 1;  ///< of the vertices of its type
    bool whole = false;
};

/// Of a table's rows, so that all tables together give a quarter of a sample of `bytes`.
inline double share_of_rows(const SpreadTables& tables, std::size_t table, Index bytes) {
    return std::min(1.0, static_cast<double>(bytes) / 4 / static_cast<double>(tables.all().size()) /
                             static_cast<double>(tables[table].bytes + 1));
}

/// About `bytes` of the tables: some vertices of `type` with all that belongs to them, some rows of
/// the other tables, and whatever any of these name.
inline TableSample sample_by_type(const Manifest& manifest, TableKeys& keys,
                                  const std::string& type, Index bytes) {
    constexpr double enough_vertices = 1000;
    const SpreadTables& tables = keys.tables();
    const bool whole = tables.bytes() <= bytes;
    const double of_rows = static_cast<double>(bytes) / static_cast<double>(tables.bytes() + 1);
    RowPlan plan(manifest, keys);
    double share = 1;
    if (!whole) {
        share = std::clamp(enough_vertices / static_cast<double>(keys.vertex_count(type) + 1),
                           of_rows, 1.0);
        plan.children(RowPlan::owned, type, of_rows / share, [&](std::size_t table) {
            return share_of_rows(tables, table, 4 * bytes) < share;
        });
    }
    if (manifest.split) {
        plan.copied.insert(tables.find(manifest.split->rows.table).value());
    }
    const std::size_t labels =
        manifest.labels ? tables.find(manifest.labels->rows.table).value() : RowPlan::none;
    if (manifest.labels && !whole) {
        const TypedRows& rows = manifest.labels->rows;
        const std::size_t some = plan.some_rows(labels, share_of_rows(tables, labels, bytes));
        plan.vertices({some, keys.number(rows.table, rows.id, rows.type)}, rows.type);
        plan.parents(some);
    }
    for (std::size_t table = 0; table < tables.all().size(); ++table) {
        if (whole) {
            plan.copied.insert(table);
        } else if (!plan.divided.contains(table)) {
            plan.parents(plan.some_rows(table, share_of_rows(tables, table, bytes)));
        }
    }
    const auto take = [&](std::uint64_t hash) { return fraction_of(hash) < share ? 0 : -1; };
    return {RoutedRows(manifest, keys, plan, {.block_of = take, .all_columns = true}), share,
            whole};
}

/// For finding the keys, which a sample by type must know. It has some rows of each table, and then
/// the ids that a cell of these may name. Such an id gets the other cells of one of the first rows,
/// since its own would name more rows that the sample lacks.
class LooseSample {
public:
    /// `possible_keys` has the names of some columns of each table.
    LooseSample(const SpreadTables& tables,
                const std::vector<std::vector<std::string>>& possible_keys, Index bytes)
        : tables_(tables), sample_(tables.heads()) {
        std::vector<std::vector<std::size_t>> ids;
        for (std::size_t table = 0; table < tables.all().size(); ++table) {
            const double share = share_of_rows(tables, table, bytes);
            ids.push_back(add_rows(table, share, possible_keys.at(table)));
            ids.back().resize(share < 1 ? ids.back().size() : 0);
        }
        for (std::size_t table = 0; table < ids.size(); ++table) {
            if (!ids[table].empty()) {
                add_ids(table, ids[table]);
            }
        }
    }

    [[nodiscard]] const PackedTables& tables() const { return sample_; }

private:
    static constexpr std::size_t several = RowPlan::none;
    static constexpr std::size_t filter_bits = 1U << 23U;

    static std::uint64_t hash_of(std::string_view cell) {
        return id_hash(without_zero_fraction(cell));
    }
    static std::size_t place_of(std::size_t table, std::size_t column) {
        return table * Tokenizer::most_cells + column;
    }

    /// Returns the first few of the `columns` that nearly tell the rows apart.
    std::vector<std::size_t> add_rows(std::size_t table, double share,
                                      const std::vector<std::string>& columns) {
        PackedTable& own = sample_.tables.at(tables_[table].source.key());
        own.bytes = tables_.gathered(table, [&](const Table& row) {
            return fraction_of(derive_seed(table, row.number())) < share;
        });
        own.sort();
        std::vector<std::unordered_set<std::uint64_t>> values;
        for (Table rows = open_packed(sample_, tables_[table].source); rows.next();) {
            values.resize(std::max(values.size(), rows.width()));
            for (std::size_t column = 0; column < rows.width(); ++column) {
                values[column].insert(hash_of(rows[column]));
            }
        }
        for (std::size_t column = 0; column < values.size(); ++column) {
            for (const std::uint64_t value : values[column]) {
                maybe_seen_[value % filter_bits] = true;
                std::size_t& place =
                    seen_in_.try_emplace(value, place_of(table, column)).first->second;
                place = place == place_of(table, column) ? place : several;
            }
        }
        constexpr std::size_t most_ids = 4;
        std::vector<std::size_t> ids;
        const Table head = open_packed(sample_, tables_[table].source, columns);
        for (const std::string& name : columns) {
            if (const std::size_t column = head.column(name);
                ids.size() < most_ids && column < values.size() &&
                20 * values[column].size() >= 19 * own.order.size()) {
                ids.push_back(column);
            }
        }
        return ids;
    }

    void add_ids(std::size_t table, const std::vector<std::size_t>& ids) {
        const TableSource& source = tables_[table].source;
        const auto is_named = [&](const Table& row) {
            return std::ranges::any_of(ids, [&](std::size_t column) {
                const std::uint64_t hash = hash_of(row[column]);
                const auto found =
                    maybe_seen_[hash % filter_bits] ? seen_in_.find(hash) : seen_in_.end();
                return found != seen_in_.end() && found->second != place_of(table, column);
            });
        };
        PackedTables named = tables_.heads();
        named.tables.at(source.key()).bytes = tables_.gathered(table, is_named);
        named.tables.at(source.key()).sort();
        std::vector<std::vector<std::string_view>> others;
        for (Table rows = open_packed(sample_, source); rows.next();) {
            others.emplace_back(rows.cells().begin(), rows.cells().end())
                .resize(std::max(rows.width(), std::ranges::max(ids) + 1));
        }
        std::string bytes;
        for (Table rows = open_packed(named, source); rows.next();) {
            std::vector<std::string_view> cells = others[rows.number() % others.size()];
            std::ranges::for_each(ids, [&](std::size_t column) { cells[column] = rows[column]; });
            pack_row(bytes, rows.number(), rows.line(), cells);
        }
        PackedTable& own = sample_.tables.at(source.key());
        own.bytes += bytes;
        own.sort();
    }

    const SpreadTables& tables_;
    PackedTables sample_;
    std::unordered_map<std::uint64_t, std::size_t> seen_in_;  // from a value to its column
    /// It fits the cache, and spares most look-ups.
    std::vector<bool> maybe_seen_ = std::vector<bool>(filter_bits);
};

}  // namespace hgnn::detail
