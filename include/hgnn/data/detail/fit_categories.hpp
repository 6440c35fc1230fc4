// Chooses how the categories of a column become features, so that their number does not decide the
// memory that training needs.
#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/cell_values.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/id_table.hpp"
#include "hgnn/tables/text_column.hpp"

namespace hgnn::detail {

/// Each category gets a feature if that is cheap. Otherwise the rare ones, from which nothing can
/// be learned, count as one, and if the rest are still too many they get codes.
///
/// `most_width` is the most features, or 0 to choose by the number of rows. Half of `bytes_left`
/// may go on the names, the commonest first. Returns the number of distinct categories.
inline Index fit_categories(const TextColumn& cells, Index most_width, std::size_t& bytes_left,
                            ColumnEncoding& encoding) {
    constexpr Index least_rows = 3;
    constexpr Index cheap_cells = Index{1} << 23U;
    constexpr std::size_t bytes_around_name = 20;  // in run.json
    IdTable names;
    std::vector<Index> counts;
    CellValues values;
    for (Index n = 0; n < cells.size(); ++n) {
        for (const std::string_view value : values.of(cells[n], encoding.delimiter)) {
            const Vertex category = names.add(value);
            counts.resize(names.size());
            ++counts[category];
        }
    }
    const Index affordable = cheap_cells / std::max<Index>(cells.size(), 1);
    const Index most_plain = most_width > 0 ? most_width : std::clamp<Index>(affordable, 64, 1000);

    std::vector<Vertex> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Vertex n) { return std::pair(-counts[n], names[n]); });
    const bool many = names.size() > most_plain;
    std::size_t bytes = 0;
    for (const Vertex n : order) {
        const std::size_t cost = names[n].size() + bytes_around_name;
        if (many && (counts[n] < least_rows || bytes + cost > bytes_left / 2)) {
            encoding.folds_rare = true;
            break;
        }
        bytes += cost;
        encoding.categories.emplace_back(names[n]);
    }
    bytes_left -= std::min(bytes, bytes_left);
    std::ranges::sort(encoding.categories);
    if (encoding.width() > most_plain) {
        encoding.code_width =
            most_width > 0 ? most_width : std::clamp<Index>(affordable / 2, 8, 128);
    }
    return names.size();
}

}  // namespace hgnn::detail
