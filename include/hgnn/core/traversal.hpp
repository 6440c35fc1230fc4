// How the rows of a relation are shared among threads.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/kernels/run_kernel.hpp"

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

/// Calls body(rows) for such ranges of a relation, as a kernel takes them.
template <Semiring Ring, std::invocable<RowRange> Body>
void for_each_range(const Relation<Ring>& relation, const Body& body, Index tasks_per_thread = 64) {
    const auto visit = [&](Index first, Index last, int /*worker*/) {
        body(RowRange{relation.offsets().data(), relation.columns().data(), first, last});
    };
    for_each_row_range(relation.offsets(), visit, tasks_per_thread);
}

/// The weights of some rows' entries as RowSums takes them, from weight_of(position, head). They
/// last until this thread's next call.
template <Real Scalar, std::invocable<Index, Index> WeightOf>
StridedRows<const Scalar> listed_weights(const RowRange& rows, Index heads,
                                         const WeightOf& weight_of) {
    const Index first = rows.offsets[rows.first];
    const Index count = rows.offsets[rows.last] - first;
    auto* weights = thread_room<Scalar>(count * heads);
    for (Index head = 0; head < heads; ++head) {
        for (Index n = 0; n < count; ++n) {
            weights[n * heads + head] = static_cast<Scalar>(weight_of(first + n, head));
        }
    }
    return {weights, heads};
}

/// A weight of 1 for every entry.
template <Real Scalar>
StridedRows<const Scalar> unit_weights() {
    static constexpr Scalar one = 1;
    return {&one, 0};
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
