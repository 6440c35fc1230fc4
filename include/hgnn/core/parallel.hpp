// The one place that starts threads. Tasks never share an output, and no sum is split by the
// number of threads, so results are the same on any number of them, and without OpenMP.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <exception>
#include <mutex>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace hgnn {

/// The number of threads that a call from this thread uses: OpenMP's setting, and 1 without
/// OpenMP or inside a parallel region.
inline int thread_count() {
#ifdef _OPENMP
    return omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
#else
    return 1;
#endif
}

/// Sets the number of threads for calls from this thread, until the end of the scope.
class ScopedThreads {
public:
    static constexpr int most = 1024;

    explicit ScopedThreads(int threads) : previous_(thread_count()) {
        detail::require_between(threads, 1, most, "the number of threads");
        set(threads);
    }
    ScopedThreads(const ScopedThreads&) = delete;
    ScopedThreads& operator=(const ScopedThreads&) = delete;
    ~ScopedThreads() { set(previous_); }

private:
    static void set([[maybe_unused]] int threads) {
#ifdef _OPENMP
        omp_set_num_threads(threads);
#endif
    }

    int previous_;
};

namespace tools {

/// Calls body(task, worker) for each task in [0, tasks). No two calls at one time have the same
/// worker, which is below thread_count() and so can index scratch space. If tasks throw, the
/// exception of the earliest one reaches the caller.
template <std::invocable<Index, int> Body>
void parallel_tasks(Index tasks, const Body& body) {
#ifdef _OPENMP
    if (tasks > 1 && thread_count() > 1) {
        std::atomic<Index> next = 0;
        std::mutex failure_lock;
        std::exception_ptr failure;
        Index failed_task = tasks;
#pragma omp parallel
        for (Index task = next++; task < tasks; task = next++) {
            try {
                body(task, omp_get_thread_num());
            } catch (...) {
                next = tasks;
                const std::scoped_lock lock(failure_lock);
                if (task < failed_task) {
                    failed_task = task;
                    failure = std::current_exception();
                }
            }
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
        return;
    }
#endif
    for (Index task = 0; task < tasks; ++task) {
        body(task, 0);
    }
}

}  // namespace tools

namespace detail {

/// Calls body(first, count) for consecutive blocks of [0, size), each of `block` items but the
/// last.
template <std::invocable<Index, Index> Body>
void parallel_blocks(Index size, Index block, const Body& body) {
    parallel_tasks(divide_up(size, block), [&](Index task, int /*worker*/) {
        body(task * block, std::min(block, size - task * block));
    });
}

/// Calls body(row) for each row of a dense matrix that is `width` wide.
template <std::invocable<Index> Body>
void parallel_rows(Index rows, Index width, const Body& body) {
    constexpr Index elements_per_task = 16384;
    parallel_blocks(rows, divide_up(elements_per_task, width + 1), [&](Index first, Index count) {
        for (Index row = first; row < first + count; ++row) {
            body(row);
        }
    });
}

}  // namespace detail
}  // namespace hgnn
