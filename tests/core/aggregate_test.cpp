#include "hgnn/core/aggregate.hpp"

#include "hgnn/ops/attention.hpp"
#include "hgnn/ops/dense.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a weighted sum of messages is a matrix-vector product") {
    Random random(1);
    const auto a = random_relation<Weighted<double>>(300, 80, 0.1, random);
    const Matrix<double> x = random_matrix(80, 1, random);
    Matrix<double> y(300, 1);
    const auto message = [&](Index /*i*/, Index j, double entry) { return entry * x(j, 0); };
    aggregate(a, message, Sum<double>({y.data(), 300}));
    CHECK(distance(y, times(dense(a), x)) < 1e-12);
    CHECK_FAILS(ArgumentError, "has 299 elements",
                aggregate(a, message, Sum<double>({y.data(), 299})));
}

TEST_CASE("the output of a kernel may be its input") {
    Random random(2);
    const auto a = random_relation<Weighted<double>>(20, 20, 0.3, random);
    const Matrix<double> x = random_matrix(20, 20, random);
    Matrix<double> y = x;
    aggregate(a, ScaledRows<double>{y}, RowSum<double>(y));
    CHECK(distance(y, times(dense(a), x)) < 1e-12);

    y = x;
    aggregate(a, ScaledRows<double>{y.leftCols(8)}, RowSum<double>(y.middleCols(4, 8)));
    CHECK(distance(y.middleCols(4, 8), times(dense(a), x.leftCols(8))) < 1e-12);
    CHECK_FALSE(detail::may_overlap(y.leftCols(8), y.rightCols(12)));
    CHECK_FALSE(detail::may_overlap(y.topRows(8), y.bottomRows(12)));
    CHECK(detail::may_overlap(y.bottomRightCorner(3, 3), y.middleCols(18, 1)));

    y = x;
    multiply<double>(y, y, y);
    CHECK(distance(y, times(x, x)) < 1e-12);

    const Matrix<double> scores = random_matrix(20, 1, random);
    Matrix<double> expected(20, 20);
    AttentionState<double> state;
    attend(a, {x, scores, scores}, {}, expected, state);
    y = x;
    attend(a, {y, scores, scores}, {}, y, state);
    CHECK(same_bits(y, expected));
}

TEST_CASE("the multiset reducer gives a round of colour refinement") {
    // The path 0 - 1 - 2 - 3, and a vertex on its own.
    const Relation<> path(5, 5, {{0, 1}, {1, 0}, {1, 2}, {2, 1}, {2, 3}, {3, 2}});
    const std::vector<int> colours = {9, 4, 9, 2, 7};
    std::vector<std::vector<int>> seen(5, {-1});
    aggregate(
        path, [&](Index /*i*/, Index j, bool /*entry*/) { return colours[j]; },
        multiset<int>([&](Index i, std::span<const int> items) {
            seen[i].assign(items.begin(), items.end());
        }));
    CHECK(seen == std::vector<std::vector<int>>{{4}, {9, 9}, {2, 4}, {9}, {}});
}

TEST_CASE("a user's own reducer plugs in") {
    struct Farthest {
        std::vector<Index>* out;
        Index best = 0;
        void begin(Index /*row*/) { best = -1; }
        void add(Index gap) { best = std::max(best, gap); }
        void end(Index row) const { (*out)[row] = best; }
    };
    std::vector<Index> gaps(3);
    aggregate(
        Relation<>(3, 9, {{0, 4}, {0, 8}, {2, 0}}),
        [](Index i, Index j, bool) { return std::abs(i - j); }, Farthest{&gaps});
    CHECK(gaps == std::vector<Index>{8, -1, 2});
}

TEMPLATE_TEST_CASE("the fast sum of rows agrees with the general one", "", float, double) {
    Random random(2);
    const auto a = random_relation<Weighted<TestType>>(20, 600, 0.02, random);
    for (const Index width : {1, 7, 8, 24, 64, 127}) {
        const auto x = random_matrix<TestType>(600, width, random);
        const ScaledRows<TestType> rows{x};
        Matrix<TestType> fast(20, width);
        Matrix<TestType> general(20, width);
        aggregate(a, rows, RowSum<TestType>(fast));
        aggregate(
            a, [&](Index i, Index j, TestType entry) { return rows(i, j, entry); },
            RowSum<TestType>(general));
        const double tolerance = sizeof(TestType) == 4 ? 1e-3 : 1e-12;
        CHECK(distance(fast.template cast<double>(), general.template cast<double>()) < tolerance);
        CHECK(distance(fast.template cast<double>(), times(dense(a), x.template cast<double>())) <
              tolerance);
        CHECK_FAILS(ArgumentError, "the feature matrix",
                    aggregate(a, ScaledRows<TestType>{fast}, RowSum<TestType>(general)));
    }
}

}  // namespace
}  // namespace testing
