// The one place that starts threads. Tasks never share an output, and no sum is split by the
// number of threads, so results are the same on any number of them, and without OpenMP.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstdlib>
#include <exception>
#include <functional>
#include <mutex>

#include "hgnn/core/container.hpp"
#include "hgnn/core/crew.hpp"
#include "hgnn/core/matrix.hpp"
#include "hgnn/core/pulse.hpp"

#ifdef _OPENMP
#include <omp.h>
#include <sched.h>
#endif

namespace hgnn {

namespace detail {

/// What the innermost ScopedThreads of this thread asked for, or 0.
inline int& threads_asked_for() {
    thread_local int threads = 0;
    return threads;
}

}  // namespace detail

/// The number of threads that a call from this thread uses: OpenMP's setting, and 1 without OpenMP
/// or inside a parallel region. Where nothing was set, it is at most a container's CPU quota.
inline int thread_count() {
#ifdef _OPENMP
    static const int processors = omp_get_num_procs();
    // NOLINTNEXTLINE(concurrency-mt-unsafe): it is read once, and hgnn sets no variable.
    static const int usual =
        std::getenv("OMP_NUM_THREADS") != nullptr
            ? processors
            : std::min(processors, detail::processor_quota().value_or(processors));
    const int set = omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
    return set == processors && detail::threads_asked_for() == 0 ? usual : set;
#else
    return 1;
#endif
}

/// Sets the number of threads for calls from this thread, until the end of the scope.
class ScopedThreads {
public:
    static constexpr int most = 1024;

    explicit ScopedThreads(int threads) : asked_before_(detail::threads_asked_for()) {
        detail::require_between(threads, 1, most, "the number of threads");
        detail::threads_asked_for() = threads;
        previous_ = exchange_setting(threads);
    }
    ScopedThreads(const ScopedThreads&) = delete;
    ScopedThreads& operator=(const ScopedThreads&) = delete;
    ~ScopedThreads() {
        exchange_setting(previous_);
        detail::threads_asked_for() = asked_before_;
    }

private:
    static int exchange_setting([[maybe_unused]] int threads) {
        int before = 1;
#ifdef _OPENMP
        before = omp_get_max_threads();
        omp_set_num_threads(threads);
#endif
        return before;
    }

    int asked_before_;
    int previous_ = 1;
};

namespace detail {

/// With OMP_PROC_BIND the calling thread is pinned, and so would be all that it starts. Each helper
/// moves to one of OpenMP's places instead.
inline void take_place([[maybe_unused]] int helper) {
#if defined(_OPENMP) && defined(__linux__)
    if (omp_get_proc_bind() == omp_proc_bind_false || omp_get_num_places() == 0) {
        return;
    }
    const int place = helper % omp_get_num_places();
    std::vector<int> processors(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data());
    cpu_set_t set{};
    for (const int processor : processors) {
        CPU_SET(processor, &set);
    }
    sched_setaffinity(0, sizeof set, &set);
#endif
}

/// Runs the tasks on several threads. It is no template, so that this is compiled once.
inline void share_tasks([[maybe_unused]] Index tasks, [[maybe_unused]] int threads,
                        [[maybe_unused]] const std::function<void(Index, int)>& body) {
#ifdef _OPENMP
    std::atomic<Index> next = 0;
    std::mutex failure_lock;
    std::exception_ptr failure;
    Index failed_task = tasks;
    const auto work = [&](int worker) {
        const ScopedThreads alone(1);
        for (Index task = next++; task < tasks; task = next++) {
            try {
                ScopedPulse::beat();
                body(task, worker);
            } catch (...) {
                next = tasks;
                const std::scoped_lock lock(failure_lock);
                if (task < failed_task) {
                    failed_task = task;
                    failure = std::current_exception();
                }
            }
        }
    };
    thread_local OwnCrew crew;
    crew.get(take_place).run(threads, work);
    if (failure) {
        std::rethrow_exception(failure);
    }
#endif
}

}  // namespace detail

namespace tools {

/// Calls body(task, worker) for each task in [0, tasks). No two calls at one time have the same
/// worker, which is below thread_count() and so can index scratch space. If tasks throw, the
/// exception of the earliest one reaches the caller.
template <std::invocable<Index, int> Body>
void parallel_tasks(Index tasks, const Body& body) {
    if (const int threads = tasks > 1 ? thread_count() : 1; threads > 1) {
        detail::share_tasks(tasks, threads, std::cref(body));
        return;
    }
    for (Index task = 0; task < tasks; ++task) {
        ScopedPulse::beat();
        body(task, 0);
    }
}

}  // namespace tools

namespace detail {

/// Elementwise work on fewer is not worth handing to another thread.
inline constexpr Index elements_per_task = 16384;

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
    parallel_blocks(rows, divide_up(elements_per_task, width + 1), [&](Index first, Index count) {
        for (Index row = first; row < first + count; ++row) {
            body(row);
        }
    });
}

}  // namespace detail
}  // namespace hgnn
