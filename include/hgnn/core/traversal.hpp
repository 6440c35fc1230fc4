// How the rows of a relation are shared among threads.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/core/simd.hpp"

namespace hgnn::detail {

/// Calls body(first, last, worker) for ranges of rows that hold about equally many entries, since
/// degrees are skewed. A row is never split, so its sum has one order on any number of threads.
template <std::invocable<Index, Index, int> Body>
void for_each_row_range(std::span<const Index> offsets, const Body& body,
                        Index tasks_per_thread = 64) {
    constexpr Index cost_of_a_row = 8;  // in entries
    constexpr Index cost_per_task = 2048;
    const Index rows = std::ssize(offsets) - 1;
    const Index total = offsets.back() + cost_of_a_row * rows;
    const Index tasks =
        std::min<Index>(divide_up(total, cost_per_task), tasks_per_thread * thread_count());
    const auto first_row = [&](Index task) {
        const Index cost = total / tasks * task + std::min(task, total % tasks);
        const auto cheaper = [&](const Index& offset) {
            return offset + cost_of_a_row * (&offset - offsets.data()) < cost;
        };
        return std::ranges::partition_point(offsets, cheaper) - offsets.begin();
    };
    parallel_tasks(
        tasks, [&](Index task, int worker) { body(first_row(task), first_row(task + 1), worker); });
}

/// Calls body(row, worker) for every row.
template <std::invocable<Index, int> Body>
void for_each_row(std::span<const Index> offsets, const Body& body) {
    for_each_row_range(offsets, [&](Index first, Index last, int worker) {
        for (Index row = first; row < last; ++row) {
            body(row, worker);
        }
    });
}

/// lower_bound for an answer that is near. Counting vectorises, and mispredicts no branch.
template <std::signed_integral I>
const I* end_of_band(const I* from, const I* to, I limit) {
    constexpr Index window = 64;
    while (to - from > window && from[window] < limit) {
        from += window;
    }
    I below = 0;
    const Index count = std::min(window, to - from);
#pragma GCC unroll 1
    for (Index n = 0; n < count; ++n) {
        below += from[n] < limit ? 1 : 0;
    }
    return from + below;
}

/// For a kernel that reads `column_bytes` for each entry and keeps `size` numbers for each row. It
/// calls begin(row, numbers) with those at zero, add(row, columns, numbers) for consecutive parts
/// of the row, and end(row, numbers). Where rows are long, many go through one band of the columns
/// together, which then stays in the second cache.
template <Real Scalar, Semiring Ring, std::signed_integral I>
void for_each_row_in_bands(const Relation<Ring, I>& relation, Index column_bytes, Index size,
                           const auto& begin, const auto& add, const auto& end) {
    constexpr Index band_bytes = Index{256} << 10U;
    constexpr Index least_part = 16;  // entries, below which a part costs more than it saves
    const Index needed = divide_up(relation.cols() * column_bytes, band_bytes);
    const Index* offsets = relation.offsets().data();
    const I* columns = relation.columns().data();
    const Index stride = divide_up(size, 16) * 16;
    const Index height = std::clamp<Index>(band_bytes / (stride * Index{sizeof(Scalar)}), 1, 256);
    const auto run = [&](Index first, Index last, int /*worker*/) {
        thread_local Buffer<Scalar> storage;
        auto numbers = storage.resize(height, stride);
        std::array<Index, 256> next{};
        for (Index count = 0; first < last; first += count) {
            count = divide_up(last - first, divide_up(last - first, height));
            const Index most = (offsets[first + count] - offsets[first]) / count / least_part;
            const Index bands = 3 * most < needed ? 1 : std::clamp<Index>(most, 1, needed + 1);
            for (Index band = 1; band <= bands; ++band) {
                const Index limit = relation.cols() * band / bands;
                for (Index n = 0, i = first; n < count; ++n, ++i) {
                    Scalar* own = row_data(numbers, bands > 1 ? n : 0);
                    if (band == 1) {
                        std::fill_n(own, size, Scalar{0});
                        begin(i, own);
                        next[n] = offsets[i];
                    }
                    const I* from = columns + next[n];
                    const I* to = columns + offsets[i + 1];
                    if (band < bands) {
                        to = end_of_band(from, to, static_cast<I>(limit));
                    }
                    if (bands > 1 && n + 2 < count) {
                        const I* soon = columns + (band == 1 ? offsets[i + 2] : next[n + 2]);
                        for (const Index ahead : {0, 16, 32, 48}) {
                            prefetch(std::min(soon, columns + offsets[last] - ahead) + ahead);
                        }
                    }
                    add(i, std::span(from, to), own);
                    next[n] = to - columns;
                    if (band == bands) {
                        end(i, own);
                    }
                }
            }
        }
    };
    for_each_row_range(relation.offsets(), run, 6);
}

/// Builds a relation from a function that lists a row: list_row(i, emit) calls emit(column, value)
/// by ascending column. It runs twice, to count and then to fill.
template <Semiring Ring, std::signed_integral StorageIndex, class ListRow>
Relation<Ring, StorageIndex> build_rows(Index rows, Index cols, const ListRow& list_row) {
    constexpr Index typical_row_cost = 64;
    using Value = typename Ring::Value;
    Csr<Ring, StorageIndex> csr(rows, cols);
    parallel_rows(rows, typical_row_cost, [&](Index row) {
        Index count = 0;
        list_row(row, [&](Index /*column*/, Value /*value*/) { ++count; });
        csr.offsets[row + 1] = count;
    });
    csr.allocate();
    for_each_row(csr.offsets, [&](Index row, int /*worker*/) {
        Index at = csr.offsets[row];
        list_row(row, [&](Index column, Value value) { csr.set(at++, column, value); });
    });
    return Relation<Ring, StorageIndex>(std::move(csr));
}

}  // namespace hgnn::detail
