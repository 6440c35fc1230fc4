// Threaded passes over the rows, or the elements, of dense matrices.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "hgnn/core/parallel.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

inline void require_rows_in_range(std::span<const Vertex> rows, Index count,
                                  std::string_view what) {
    const auto wrong =
        std::ranges::find_if(rows, [&](Vertex row) { return row < 0 || row >= count; });
    if (wrong != rows.end()) {
        require_in_range(*wrong, count, what);
    }
}

/// Runs a kernel whose rows go from 0 to its `last`, in blocks. `width` is the work in one row.
template <class Task>
void run_on_rows(const Task& task, Index width) {
    parallel_blocks(task.last, divide_up(elements_per_task, width + 1),
                    [&](Index first, Index count) {
                        Task part = task;
                        part.first = first;
                        part.last = first + count;
                        run_kernel(part);
                    });
}

/// out = function(in), with the constants of Mapping.
template <Real Scalar>
void map_elements(Formula function, Index size, const Scalar* in, Scalar* out, Scalar a = 1,
                  Scalar b = 0) {
    parallel_blocks(size, elements_per_task, [&](Index first, Index count) {
        run_kernel(Mapping<Scalar>{function, count, in + first, out + first, a, b});
    });
}

template <Real Scalar>
void run_slopes(const Slopes<Scalar>& all) {
    parallel_blocks(all.size, elements_per_task, [&](Index first, Index count) {
        run_kernel(Slopes<Scalar>{all.function, count, all.output + first, all.gradient + first,
                                  all.to + first, all.a, all.onto});
    });
}

/// Row n of `to` becomes row rows[n] of `from`, or with no list row n.
template <Real Scalar>
void copy_rows(const ConstMatrixRef<Scalar>& from, MatrixRef<Scalar> to,
               const Vertex* rows = nullptr) {
    run_on_rows(
        RowTransfer<Scalar>{
            0, to.rows(), to.cols(), {strided_rows(from), rows}, {strided_rows(to)}},
        to.cols());
}

/// to += factor * from
template <Real Scalar>
void add_rows(const ConstMatrixRef<Scalar>& from, MatrixRef<Scalar> to, Scalar factor = 1) {
    run_on_rows(
        RowTransfer<Scalar>{
            0, to.rows(), to.cols(), {strided_rows(from)}, {strided_rows(to)}, true, factor},
        to.cols());
}

/// Adds one row, times a factor, to each of `rows`.
template <Real Scalar>
void add_to_each_row(MatrixRef<Scalar> rows, const Scalar* row, Scalar factor = 1) {
    run_on_rows(
        RowTransfer<Scalar>{
            0, rows.rows(), rows.cols(), {{row, 0}}, {strided_rows(rows)}, true, factor},
        rows.cols());
}

/// out += the sum of the rows of `rows`. It is added up in blocks of a fixed height.
template <Real Scalar>
void add_column_sums(Scalar* out, const ConstMatrixRef<Scalar>& rows) {
    constexpr Index height = 1024;
    if (rows.rows() <= height) {
        parallel_blocks(rows.cols(), 1024, [&](Index first, Index count) {
            run_kernel(ColumnSums<Scalar>{rows.rows(), count, rows_from(rows, first), out + first});
        });
        return;
    }
    thread_local Buffer<Scalar> storage;
    auto blocks = storage.resize(divide_up(rows.rows(), height), rows.cols());
    blocks.setZero();
    parallel_blocks(rows.rows(), height, [&](Index first, Index count) {
        run_kernel(ColumnSums<Scalar>{count, rows.cols(), rows_from(rows, 0, first),
                                      row_data(blocks, first / height)});
    });
    run_kernel(ColumnSums<Scalar>{blocks.rows(), rows.cols(), strided_rows(blocks), out});
}

}  // namespace hgnn::detail
