#include "hgnn/train/metrics.hpp"

#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("F1 for one class per vertex leaves out a class that never occurs") {
    const Relation<> truth(5, 4, {{0, 0}, {1, 0}, {2, 0}, {3, 1}, {4, 2}});
    const Relation<> predicted(5, 4, {{0, 0}, {1, 0}, {2, 1}, {3, 1}, {4, 1}});
    const Scores scores = score(truth, predicted);
    CHECK_THAT(scores.micro_f1, near(60));
    CHECK_THAT(scores.macro_f1, near((80.0 + 50 + 0) / 3));
    CHECK_THAT(scores.classes[1].precision, near(100.0 / 3));
    CHECK_THAT(scores.classes[1].recall, near(100));
}

TEST_CASE("F1 for several classes per vertex counts every decision") {
    const Scores scores =
        score(Relation<>(2, 2, {{0, 0}, {0, 1}, {1, 1}}), Relation<>(2, 2, {{0, 0}, {1, 0}}));
    CHECK_THAT(scores.micro_f1, near(40));
    CHECK_THAT(scores.macro_f1, near(100.0 / 3));
    CHECK(score(Relation<>(0, 2), Relation<>(0, 2)).macro_f1 == 0);
}

}  // namespace
}  // namespace testing
