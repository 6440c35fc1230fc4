// Orders things for people to read.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

namespace hgnn::detail {

/// The largest key first, and equal ones in their old order. std::stable_sort would do the same,
/// but libstdc++ 12's draws a deprecation warning from clang in every user's build.
template <std::movable Item, std::invocable<const Item&> Key>
void sort_descending(std::vector<Item>& items, const Key& key) {
    std::multimap<std::decay_t<std::invoke_result_t<Key, const Item&>>, Item, std::greater<>>
        ordered;
    for (Item& item : items) {
        const auto rank = std::invoke(key, item);
        ordered.emplace(rank, std::move(item));
    }
    std::ranges::transform(ordered, items.begin(),
                           [](auto& entry) { return std::move(entry.second); });
}

}  // namespace hgnn::detail
