#include <chrono>
#include <thread>

#include "hgnn/core/traversal.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"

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
