// Keys of several columns that nothing declares.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/data/detail/draft/column_use.hpp"

namespace hgnn::detail {

/// A digest for each row that has all these cells.
inline std::vector<std::uint64_t> joint_values(const TableProfile& table,
                                               const std::vector<std::size_t>& columns) {
    std::vector<std::uint64_t> all;
    for (Index row = 0; row < table.rows; ++row) {
        Digest digest;
        const bool whole = std::ranges::all_of(columns, [&](std::size_t at) {
            const Vertex cell = table.columns[at].cells[row];
            digest.add(cell != ColumnProfile::blank ? table.columns[at].values[cell] : "");
            return cell != ColumnProfile::blank;
        });
        all.insert(all.end(), whole ? 1 : 0, digest.value());
    }
    std::ranges::sort(all);
    return all;
}

/// The first two or three columns of a table without a key are one if they tell its rows apart, and
/// another table repeats them under the same names. A time is no part of such a key, since its rows
/// need it as their time.
inline void guess_joint_keys(std::vector<TableProfile>& tables) {
    for (TableProfile& parent : tables) {
        std::vector<std::size_t> key;
        for (std::size_t at = 0; at < std::min<std::size_t>(parent.columns.size(), 3) &&
                                 parent.key.empty() && parent.source.format.header;
             ++at) {
            if (has_fractions(parent.columns[at].values) ||
                looks_like_time(parent.columns[at].distinct() > 0 ? parent.columns[at].values[0]
                                                                  : "") ||
                has_word(parent.columns[at].name, {"date", "time", "day", "timestamp"})) {
                break;
            }
            key.push_back(at);
            std::vector<std::uint64_t> ids;
            for (TableProfile& table : tables) {
                std::vector<std::size_t> own(key.size());
                std::ranges::transform(key, own.begin(), [&](std::size_t part) {
                    return table.column(parent.columns[part].name);
                });
                if (key.size() < 2 || &table == &parent ||
                    std::ranges::count(own, table.columns.size()) > 0 || table.key == own ||
                    std::ranges::count(table.references, own, &Reference::columns) > 0) {
                    continue;
                }
                ids = ids.empty() ? joint_values(parent, key) : ids;
                const std::vector<std::uint64_t> named = joint_values(table, own);
                const auto found = std::ranges::count_if(
                    named, [&](auto id) { return std::ranges::binary_search(ids, id); });
                if (std::ssize(ids) == parent.rows &&
                    std::ranges::adjacent_find(ids) == ids.end() && found > 0 &&
                    20 * found >= 19 * std::ssize(named)) {
                    parent.key = key;
                    parent.key_reason = "together they tell the rows apart";
                    table.references.push_back(
                        {own, parent.name,
                         "these columns have the names and the values of its key"});
                }
            }
        }
    }
}

}  // namespace hgnn::detail
