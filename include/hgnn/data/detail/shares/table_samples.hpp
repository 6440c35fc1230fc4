// Samples of tables that are too large for one process. They go by ids and by the numbers of rows,
// so they are the same for any team.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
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
/// those whose id may be what a cell of these names.
class LooseSample {
public:
    LooseSample(const SpreadTables& tables, Index bytes)
        : tables_(tables), sample_(tables.heads()) {
        std::vector<std::size_t> order(tables.all().size());
        std::iota(order.begin(), order.end(), 0);
        std::vector<std::vector<std::size_t>> ids;
        for (const std::size_t table : order) {
            const double share = share_of_rows(tables, table, bytes);
            ids.push_back(add(table, [&](const Table& row) {
                return fraction_of(derive_seed(table, row.number())) < share;
            }));
            ids.back().resize(share < 1 ? ids.back().size() : 0);
        }
        // A table is seldom larger than those that refer to it.
        std::ranges::sort(order, {},
                          [&](std::size_t table) { return std::pair(-tables[table].rows, table); });
        for (const std::size_t table : order) {
            const auto is_named = [&](const Table& row) {
                return std::ranges::any_of(ids[table], [&](std::size_t column) {
                    const std::uint64_t hash = hash_of(row[column]);
                    const auto found =
                        maybe_seen_[hash % filter_bits] ? seen_in_.find(hash) : seen_in_.end();
                    return found != seen_in_.end() && found->second != place_of(table, column);
                });
            };
            if (!ids[table].empty()) {
                add(table, is_named);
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

    /// Returns the first few columns that nearly tell the rows apart.
    std::vector<std::size_t> add(std::size_t table, const std::function<bool(const Table&)>& keep) {
        PackedTable& own = sample_.tables.at(tables_[table].source.key());
        own.bytes += tables_.gathered(table, keep);
        own.order.clear();
        own.sort();
        std::vector<std::unordered_set<std::uint64_t>> values;
        for (Table rows = open_packed(sample_, tables_[table].source); rows.next();) {
            values.resize(std::max(values.size(), rows.width()));
            for (std::size_t column = 0; column < rows.width(); ++column) {
                values[column].insert(hash_of(rows[column]));
            }
        }
        constexpr std::size_t most_ids = 4;
        std::vector<std::size_t> ids;
        for (std::size_t column = 0; column < values.size(); ++column) {
            for (const std::uint64_t value : values[column]) {
                maybe_seen_[value % filter_bits] = true;
                std::size_t& place =
                    seen_in_.try_emplace(value, place_of(table, column)).first->second;
                place = place == place_of(table, column) ? place : several;
            }
            if (ids.size() < most_ids && 20 * values[column].size() >= 19 * own.order.size()) {
                ids.push_back(column);
            }
        }
        return ids;
    }

    const SpreadTables& tables_;
    PackedTables sample_;
    std::unordered_map<std::uint64_t, std::size_t> seen_in_;  // from a value to its column
    std::vector<bool> maybe_seen_ =
        std::vector<bool>(filter_bits);  // which fits the cache, and spares most look-ups
};

}  // namespace hgnn::detail
