// Chooses how the categories of a column become features, so that their number does not decide the
// memory that training needs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_values.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/id_table.hpp"
#include "hgnn/tables/text_column.hpp"

namespace hgnn::detail {

/// How many rows have each category.
struct CategoryCounts {
    using List = std::vector<std::pair<std::string, Index>>;

    static constexpr Index most_plain =
        1000;  ///< with a feature each, unless the user asks for more

    IdTable names{};
    std::vector<Index> counts{};

    /// In run.json.
    static std::size_t stored_bytes(std::string_view name) { return name.size() + 20; }

    void add(std::string_view name, Index count = 1) {
        const Vertex category = names.add(name);
        counts.resize(names.size());
        counts[category] += count;
    }

    void add(const List& others) {
        for (const auto& [name, count] : others) {
            add(name, count);
        }
    }

    /// The first `at_least`, and then those that are not rare, as far as their names fit `bytes`.
    [[nodiscard]] List commonest(Index at_least, std::size_t bytes) const {
        constexpr Index least_rows = 3;
        std::vector<Vertex> order(names.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](Vertex n) { return std::pair(-counts[n], names[n]); });
        List kept;
        for (std::size_t used = 0; const Vertex n : order) {
            used += stored_bytes(names[n]);
            if (std::ssize(kept) >= at_least && (counts[n] < least_rows || used > bytes)) {
                break;
            }
            kept.emplace_back(names[n], counts[n]);
        }
        return kept;
    }
};

/// Each category gets a feature if that is cheap. Otherwise the rare ones, from which nothing can
/// be learned, count as one, and if the rest are still too many they get codes.
///
/// `found` has the commonest of the `distinct` categories that some `rows` have. `most_width` is
/// the most features, or 0 to choose by the number of rows. Half of `bytes_left` may go on the
/// names, the commonest first.
inline void choose_categories(const CategoryCounts& found, Index distinct, Index rows,
                              Index most_width, std::size_t& bytes_left, ColumnEncoding& encoding) {
    constexpr Index cheap_cells = Index{1} << 23U;
    const Index affordable = cheap_cells / std::max<Index>(rows, 1);
    const Index most_plain =
        most_width > 0 ? most_width : std::clamp<Index>(affordable, 64, CategoryCounts::most_plain);
    for (auto& kept : found.commonest(distinct > most_plain ? 0 : distinct, bytes_left / 2)) {
        bytes_left -= std::min(CategoryCounts::stored_bytes(kept.first), bytes_left);
        encoding.categories.push_back(std::move(kept.first));
    }
    std::ranges::sort(encoding.categories);
    encoding.folds_rare = std::ssize(encoding.categories) < distinct;
    if (encoding.width() > most_plain) {
        encoding.code_width =
            most_width > 0 ? most_width : std::clamp<Index>(affordable / 2, 8, 128);
    }
}

/// Does so for the categories in these cells, and returns their number.
inline Index fit_categories(const TextColumn& cells, Index most_width, std::size_t& bytes_left,
                            ColumnEncoding& encoding) {
    CategoryCounts found;
    CellValues values;
    for (Index n = 0; n < cells.size(); ++n) {
        for (const std::string_view value : values.of(cells[n], encoding.delimiter)) {
            found.add(value);
        }
    }
    choose_categories(found, found.names.size(), cells.size(), most_width, bytes_left, encoding);
    return found.names.size();
}

}  // namespace hgnn::detail
