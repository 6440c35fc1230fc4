#include "hgnn/core/algebra.hpp"

#include "hgnn/core/product.hpp"
#include "hgnn/core/sparse.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a relation sorts its entries and joins repeats in its semiring") {
    const Relation<Weighted<double>> weighted(2, 3, {{1, 2, 0.5}, {1, 0, 4}, {1, 2, 0.25}});
    CHECK(weighted.entries() == 2);
    CHECK(weighted.row(0).empty());
    CHECK(std::ranges::equal(weighted.row(1), std::vector{0, 2}));
    CHECK(weighted.at(1, 2) == 0.75);
    CHECK(weighted.at(1, 1) == 0);
    CHECK(Relation<PathCount<>>(1, 1, {{0, 0}, {0, 0}}).at(0, 0) == 2);
    CHECK(Relation<>(1, 1, {{0, 0}, {0, 0}}).entries() == 1);
}

TEMPLATE_TEST_CASE("the algebra agrees with dense matrices", "", Pattern, PathCount<>,
                   Weighted<float>) {
    using I = std::conditional_t<std::same_as<TestType, PathCount<>>, std::int64_t, Vertex>;
    const auto in_ring = [](const Matrix<double>& matrix) {
        return std::same_as<TestType, Pattern> ? ones_where_nonzero(matrix) : matrix;
    };
    Random random(1);
    // Wide and sparse rows list their words; dense ones scan them.
    for (const auto& [cols, density] :
         {std::pair(7, 0.4), std::pair(130, 0.1), std::pair(4000, 0.0005)}) {
        const auto a = random_relation<TestType, I>(40, 30, 0.1, random);
        const auto b = random_relation<TestType, I>(30, cols, density, random);
        const auto c = random_relation<TestType, I>(30, cols, density, random);
        const auto ab = product(a, b);
        CHECK(distance(dense(ab), in_ring(times(dense(a), dense(b)))) == 0);
        CHECK(count_product(a, b) == ab.entries());
        CHECK(transpose(transpose(ab)) == ab);  // which also shows that its columns ascend
        CHECK(distance(dense(transpose(b)), dense(b).transpose()) == 0);
        CHECK(distance(dense(unite(b, c)), in_ring(dense(b) + dense(c))) == 0);
        const Matrix<double> inside = dense(b).cwiseProduct(ones_where_nonzero(dense(c)));
        CHECK(distance(dense(mask(b, c)), inside) == 0);
        CHECK(distance(dense(mask(b, c, Keep::outside)), dense(b) - inside) == 0);
        const std::vector<I> rows = {5, 1, 5};  // so few that the right factor is not packed
        CHECK(product(select_rows(a, rows), b) == select_rows(ab, rows));
    }
}

TEST_CASE("a product of sparse, wide rows comes out sorted") {
    const Relation<> left(1, 2, {{0, 0}, {0, 1}});
    const Relation<> right(2, 100'000, {{0, 99'999}, {0, 70}, {1, 3}, {1, 70}});
    CHECK(std::ranges::equal(product(left, right).columns(), std::vector{3, 70, 99'999}));
}

TEST_CASE("products are the same on any number of threads") {
    Random random(2);
    const auto a = random_relation<Weighted<float>>(400, 400, 0.05, random);
    const auto on = [&](int threads) {
        const ScopedThreads scope(threads);
        return product(normalize<float>(a), a);
    };
    CHECK(on(1) == on(3));
}

TEST_CASE("normalising divides by sums of absolute values") {
    const Relation<Weighted<double>> a(3, 2, {{0, 0, 1}, {0, 1, -3}, {1, 1, 6}, {2, 0, 0}});
    CHECK(normalize<double>(a).at(0, 1) == -0.75);
    CHECK(normalize<double>(a).at(2, 0) == 0);
    CHECK_THAT(normalize<double>(a, Normalization::columns).at(1, 1), near(2.0 / 3));
    CHECK_THAT(normalize<double>(a, Normalization::symmetric).at(0, 1), near(-0.5));
}

TEST_CASE("relations go to Eigen and back") {
    Random random(3);
    const auto relation = random_relation<Weighted<double>>(9, 12, 0.3, random);
    const Eigen::SparseMatrix<double> column_major = to_eigen<double>(relation);
    CHECK(distance(column_major.toDense(), dense(relation)) == 0);
    CHECK(from_eigen<Weighted<double>>(column_major) == relation);
    CHECK(from_eigen<Pattern>(column_major) == pattern_of(relation));
    CHECK(distance(dense(from_eigen<PathCount<>>(column_major)), dense(relation)) == 0);
    CHECK_FAILS(ArgumentError, "cannot hold",
                from_eigen<PathCount<>>(to_eigen<double>(normalize<double>(relation))));
}

TEST_CASE("bad shapes, ids and sizes are named") {
    const Relation<> a(2, 3);
    CHECK_FAILS(ArgumentError, "column 3 is out of range", Relation<>(2, 3, {{0, 3}}));
    CHECK_FAILS(ArgumentError, "row -1 is out of range", a.row(-1));
    CHECK_FAILS(ArgumentError, "row 2 is out of range", select_rows(a, std::vector{2}));
    CHECK_FAILS(ArgumentError, "3 columns and the right relation has 2 rows", product(a, a));
    CHECK_FAILS(ArgumentError, "is 3 x 2, expected 2 x 3", unite(a, transpose(a)));
    CHECK_FAILS(ArgumentError, "the mask", mask(a, transpose(a)));
    CHECK_FAILS(ArgumentError, "not finite",
                Relation<Weighted<double>>(1, 1, {{0, 0, std::nan("")}}));
    CHECK_FAILS(LimitError, "index overflow: 3000000000 columns", Relation<>(1, 3'000'000'000));

    Random random(4);
    const auto narrow = random_relation<Pattern, std::int16_t>(200, 200, 1, random);
    CHECK_FAILS(LimitError, "39601 entries do not fit a 16-bit index", to_eigen<float>(narrow));
    const Relation<PathCount<std::uint8_t>> counts(2, 2, {{0, 0, 15}, {0, 1, 15}, {1, 0, 15}});
    CHECK_FAILS(LimitError, "path count overflow", product(counts, counts));
}

}  // namespace
}  // namespace testing
