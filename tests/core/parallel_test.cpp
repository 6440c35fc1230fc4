#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <thread>

#include "hgnn/core/traversal.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"

namespace {
bool in_forked_child = false;
}

// A child has lost the parent's other threads, so all that they held would count as leaked.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __lsan_is_turned_off() { return in_forked_child ? 1 : 0; }

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("every row is visited once, however the entries lie") {
    Random random(1);
    const ScopedThreads scope(GENERATE(1, 3));
    for (const auto& relation :
         {Relation<>(), Relation<>(5000, 1), random_relation(300, 900, 0.05, random)}) {
        std::vector<int> visits(relation.rows());
        detail::for_each_row(relation.offsets(), [&](Index row, int /*worker*/) { ++visits[row]; });
        CHECK(std::ranges::count(visits, 1) == relation.rows());
    }
}

TEST_CASE("the earliest task's exception leaves a parallel region") {
    const ScopedThreads scope(4);
    const auto task = [](Index n, int /*worker*/) {
        detail::require(n < 40, "task ", n, " failed");
    };
    CHECK_FAILS(ArgumentError, "task 40 failed", detail::parallel_tasks(100, task));
}

TEST_CASE("each task runs once, on a worker of its own, as the number of threads changes",
          "[threads]") {
    for (int round = 0; round < 200; ++round) {
        const ScopedThreads scope(1 + round % 5);
        std::vector<int> runs(round);
        std::vector<int> by_worker(thread_count());
        detail::parallel_tasks(round, [&](Index task, int worker) {
            runs[task] += round > 1 ? thread_count() : 1;  // which inside is 1
            ++by_worker.at(worker);
        });
        REQUIRE(runs == std::vector(round, 1));
        REQUIRE(std::accumulate(by_worker.begin(), by_worker.end(), 0) == round);
    }
}

TEST_CASE("a pulse stops work that reports nothing, and only within its scope") {
    const ScopedThreads scope(GENERATE(1, 2));
    std::atomic<int> done = 0;
    const auto task = [&](Index /*task*/, int /*worker*/) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        ++done;
    };
    {
        const ScopedPulse pulse([beats = 0]() mutable { return ++beats < 2; });
        CHECK_FAILS(Cancelled, "cancelled", detail::parallel_tasks(100'000, task));
    }
    CHECK(done.exchange(0) < 50'000);
    detail::parallel_tasks(3, task);
    CHECK(done == 3);
}

TEST_CASE("a container's quotas are read from either version of control groups") {
    const TemporaryFolder folder;
    const std::string root = folder.path().string();
    CHECK_FALSE(detail::processor_quota(root));
    CHECK_FALSE(detail::memory_quota(root));
    std::filesystem::create_directory(folder / "cpu");
    folder.write("cpu/cpu.cfs_period_us", "100000\n");
    folder.write("cpu/cpu.cfs_quota_us", "-1\n");
    CHECK_FALSE(detail::processor_quota(root));
    folder.write("cpu/cpu.cfs_quota_us", "50000\n");
    CHECK(detail::processor_quota(root) == 1);
    std::filesystem::remove_all(folder / "cpu");
    folder.write("cpu.max", "max 100000\n");
    folder.write("memory.max", "max\n");
    CHECK_FALSE(detail::processor_quota(root));
    CHECK_FALSE(detail::memory_quota(root));
    folder.write("cpu.max", "250000 100000\n");
    folder.write("memory.max", "1073741824\n");
    CHECK(detail::processor_quota(root) == 3);
    CHECK(detail::memory_quota(root) == 0x1p30);
}

TEST_CASE("the least quota of a process's own group and of those above it holds") {
    const TemporaryFolder folder;
    const std::string root = folder.path().string();
    const std::string listing = (folder / "cgroup").string();
    std::filesystem::create_directories(folder / "jobs/7");
    std::filesystem::create_directories(folder / "jobs/8");
    folder.write("cgroup", "0::/jobs/7\n");
    folder.write("jobs/cpu.max", "800000 100000\n");
    folder.write("jobs/7/cpu.max", "200000 100000\n");
    folder.write("jobs/8/cpu.max", "100000 100000\n");
    folder.write("jobs/memory.max", "1024\n");
    folder.write("jobs/7/memory.max", "max\n");
    CHECK(detail::processor_quota(root, listing) == 2);
    CHECK(detail::memory_quota(root, listing) == 1024);
}

TEST_CASE("a forked child works and exits cleanly") {
    const auto work = [](int threads) {
        const ScopedThreads scope(threads);
        std::atomic<int> done = 0;
        detail::parallel_tasks(8, [&](Index, int) { ++done; });
        return done == 8;
    };
    const int threads = GENERATE(0, 2, 3);  // with none, it starts a thread of its own
    REQUIRE(work(2));
    std::cout.flush();
    if (fork() == 0) {
        in_forked_child = true;
        alarm(20);
        if (threads == 0) {
            std::thread(pause).detach();
        }
        std::exit(threads == 0 || work(threads) ? 0 : 1);  // NOLINT(concurrency-mt-unsafe)
    }
    int status = -1;
    wait(&status);
    CHECK(status == 0);
}

TEST_CASE("a thread count lasts to the end of its scope") {
    const int before = thread_count();
    {
        const ScopedThreads scope(before + 1);
    }
    CHECK(thread_count() == before);
    CHECK_FAILS(ArgumentError, "got 0", ScopedThreads(0));
}

}  // namespace
}  // namespace testing
