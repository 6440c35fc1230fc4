// Lets several tasks train on one table of vectors at once without racing: each works on copies,
// and their changes are merged in a fixed order.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

/// The position whose row is worth prefetching while item n is in hand.
inline Index look_ahead(Index n, const auto& items) {
    return std::min<Index>(n + 4, std::ssize(items) - 1);
}

/// One task's copies of some rows of a shared table, and afterwards its changes to them.
template <Real Scalar>
class alignas(64) PrivateRows {
public:
    /// Copies each of `rows` once; copies[n] is then the copy of rows[n]. `slots` is scratch space
    /// that is all zeros between calls.
    void take(const ConstMatrixRef<Scalar>& shared, std::span<const Index> rows,
              std::vector<std::int32_t>& slots, std::vector<Scalar*>& copies) {
        slots.resize(shared.rows());
        auto values = values_.resize(std::ssize(rows), shared.cols());
        rows_.clear();
        copies.clear();
        for (Index n = 0; n < std::ssize(rows); ++n) {
            prefetch(shared.cols(), row_data(shared, rows[look_ahead(n, rows)]));
            const Index row = rows[n];
            if (slots[row] == 0) {
                std::copy_n(row_data(shared, row), shared.cols(),
                            row_data(values, std::ssize(rows_)));
                rows_.push_back(row);
                slots[row] = static_cast<std::int32_t>(rows_.size());
            }
            copies.push_back(row_data(values, slots[row] - 1));
        }
        for (const Index row : rows_) {
            slots[row] = 0;
        }
    }

    /// Turns the copies into changes.
    void subtract_originals(const ConstMatrixRef<Scalar>& shared) {
        for (Index n = 0; n < std::ssize(rows_); ++n) {
            run_kernel(RowTransfer<Scalar>{0,
                                           1,
                                           shared.cols(),
                                           {{row_data(shared, rows_[n])}},
                                           {{row_data(values_.view(), n)}},
                                           true,
                                           -1});
        }
    }

    [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
    [[nodiscard]] const Scalar* change(Index n) const { return row_data(values_.view(), n); }

private:
    std::vector<Index> rows_;
    Buffer<Scalar> values_;
};

template <Real Scalar>
class ChangeMerger {
public:
    explicit ChangeMerger(Index rows) : rows_(rows), owners_(thread_count()) {}

    /// Adds the changes of at most 255 tasks in their order, each divided by the square root of the
    /// number of tasks that changed the row. Every row has one thread as its owner.
    void add(std::span<const PrivateRows<Scalar>> tasks, MatrixRef<Scalar> shared) {
        const auto owners = static_cast<std::uint32_t>(owners_.size());
        parallel_tasks(owners, [&](Index owner, int /*worker*/) {
            auto& [writers, owned] = owners_[owner];
            writers.resize(rows_);
            owned.clear();
            for (const PrivateRows<Scalar>& task : tasks) {
                for (Index n = 0; n < std::ssize(task.rows()); ++n) {
                    if (const Index row = task.rows()[n];
                        std::cmp_equal(static_cast<std::uint32_t>(row) % owners, owner)) {
                        owned.emplace_back(row, task.change(n));
                        ++writers[row];
                    }
                }
            }
            for (Index n = 0; n < std::ssize(owned); ++n) {
                const auto& later = owned[look_ahead(n, owned)];
                prefetch(shared.cols(), row_data(shared, later.first));
                prefetch(shared.cols(), later.second);
                const auto& [row, change] = owned[n];
                run_kernel(RowTransfer<Scalar>{0,
                                               1,
                                               shared.cols(),
                                               {{change}},
                                               {{row_data(shared, row)}},
                                               true,
                                               1 / std::sqrt(static_cast<Scalar>(writers[row]))});
            }
            for (const auto& entry : owned) {
                writers[entry.first] = 0;
            }
        });
    }

private:
    struct alignas(64) Owner {
        std::vector<std::uint8_t> writers;  // per row of the table
        std::vector<std::pair<Index, const Scalar*>> changes;
    };

    Index rows_;
    std::vector<Owner> owners_;
};

}  // namespace hgnn::detail
