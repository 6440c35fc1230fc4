#include "hgnn/core/traversal.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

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
