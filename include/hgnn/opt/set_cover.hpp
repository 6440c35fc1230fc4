// Random set cover problems, after Balas and Ho (1980): choose the cheapest columns that together
// meet every row.
#pragma once

#include <cmath>
#include <cstdint>
#include <unordered_set>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/opt/program.hpp"

namespace hgnn {

struct SetCoverOptions {
    Index rows = 500;
    Index columns = 1000;
    double density = 0.05;
    Index largest_cost = 100;  ///< costs are whole numbers from 1 to this
    std::uint64_t seed = 0;
};

/// Every row has two columns and every column a row, even where that exceeds the density.
inline Program set_cover(const SetCoverOptions& options = {}) {
    constexpr Index most = 100'000'000;
    const Index rows = options.rows;
    const Index columns = options.columns;
    detail::require_between(rows, 1, most, "the number of rows");
    detail::require_between(columns, 2, most, "the number of columns");
    detail::require_between(options.largest_cost, 1, most, "the largest cost");
    detail::require(options.density > 0 && options.density <= 1,
                    "the density must be above 0 and at most 1, got ", options.density);
    const Index wanted = std::llround(options.density * static_cast<double>(rows * columns));
    detail::require<LimitError>(wanted <= most, "the set cover would have ", wanted,
                                " entries; the limit is ", most);

    Random random(options.seed);
    std::unordered_set<Index> taken(wanted);
    std::vector<Coefficients::Entry> entries;
    const auto add = [&](Index row, Index column) {
        if (taken.insert(row * columns + column).second) {
            entries.push_back({static_cast<Vertex>(row), static_cast<Vertex>(column)});
        }
    };
    for (Index row = 0; row < rows; ++row) {
        const Index first = random.below(columns);
        add(row, first);
        add(row, (first + 1 + random.below(columns - 1)) % columns);
    }
    Vector costs(columns);
    for (Index column = 0; column < columns; ++column) {
        add(random.below(rows), column);
        costs[column] = static_cast<double>(1 + random.below(options.largest_cost));
    }
    while (std::ssize(entries) < wanted) {
        const Index row = random.below(rows);
        add(row, random.below(columns));
    }
    return {Coefficients(rows, columns, entries),
            {.objective = costs,
             .row_lower = Vector::Ones(rows),
             .upper = Vector::Ones(columns),
             .integer = std::vector(columns, true)}};
}

}  // namespace hgnn
