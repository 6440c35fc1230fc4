// How the rows of a relation are shared among threads.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/relation.hpp"

namespace hgnn::detail {

/// Calls body(first, last, worker) for ranges of rows that hold about equally many entries, since
/// degrees are skewed. A row is never split, so its sum has one order on any number of threads.
template <std::invocable<Index, Index, int> Body>
void for_each_row_range(std::span<const Index> offsets, const Body& body) {
    constexpr Index cost_of_a_row = 8;  // in entries
    constexpr Index cost_per_task = 2048;
    const Index rows = std::ssize(offsets) - 1;
    const Index total = offsets.back() + cost_of_a_row * rows;
    const Index tasks =
        std::min<Index>(divide_up(total, cost_per_task), Index{64} * thread_count());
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
