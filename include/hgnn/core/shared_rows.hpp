// A hub gives many rows of a relation the same columns. Those are kept once, for a group of rows.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"

namespace hgnn::detail {

/// The entries that the rows of a relation have besides their own: a row has all the columns of its
/// group, none of which is among its own.
struct SharedRows {
    SharedRows() = default;
    SharedRows(Relation<> groups_of_rows, Relation<> columns_of_groups)
        : group_of(std::move(groups_of_rows)),
          members(transpose(group_of)),
          columns(std::move(columns_of_groups)),
          groups_with(transpose(columns)) {}

    [[nodiscard]] Index groups() const { return columns.rows(); }

    /// How many entries it stands for.
    [[nodiscard]] Index entries() const {
        Index count = 0;
        for (Index group = 0; group < groups(); ++group) {
            count += std::ssize(members.row(group)) * std::ssize(columns.row(group));
        }
        return count;
    }

    Relation<> group_of;     ///< rows x groups, with at most one entry in a row
    Relation<> members;      ///< its transpose
    Relation<> columns;      ///< groups x columns, with no row empty
    Relation<> groups_with;  ///< its transpose
};

/// The columns of `by_group`, with each group's put in the order of descending score(column), and
/// ties in their old order. `by_item` is its transpose. It is one radix sort for all the groups.
template <std::invocable<Index> Score>
RawVector<Vertex> sorted_in_groups(const Relation<>& by_group, const Relation<>& by_item,
                                   const Score& score) {
    using Key = std::conditional_t<sizeof(score(0)) == 4, std::uint32_t, std::uint64_t>;
    constexpr unsigned key_bits = 8 * sizeof(Key);
    std::vector<std::pair<Key, Vertex>> items;
    for (Vertex item = 0; item < by_item.rows(); ++item) {
        if (!by_item.row(item).empty()) {
            const auto bits = std::bit_cast<Key>(score(item));
            items.emplace_back(bits >> (key_bits - 1) != 0 ? bits : ~bits << 1U >> 1U, item);
        }
    }
    std::vector<std::pair<Key, Vertex>> moved(items.size());
    for (unsigned shift = 0; shift < key_bits; shift += 8) {
        std::array<Index, 257> next{};
        for (const auto& item : items) {
            ++next[(item.first >> shift & 255U) + 1];
        }
        std::partial_sum(next.begin(), next.end(), next.begin());
        for (const auto& item : items) {
            moved[next[item.first >> shift & 255U]++] = item;
        }
        items.swap(moved);
    }
    RawVector<Vertex> sorted(by_group.entries());
    std::vector<Index> next(by_group.offsets().begin(), by_group.offsets().end());
    for (const auto& [key, item] : items) {
        for (const Vertex group : by_item.row(item)) {
            sorted[next[group]++] = item;
        }
    }
    return sorted;
}

}  // namespace hgnn::detail
