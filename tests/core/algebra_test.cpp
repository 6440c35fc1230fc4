#include "hgnn/core/algebra.hpp"

#include "hgnn/core/masked_product.hpp"
#include "hgnn/core/sparse.hpp"
#include "hgnn/core/top_entries.hpp"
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

TEMPLATE_TEST_CASE("a product under a mask, or of the top entries, is that part of the whole", "",
                   Pattern, Weighted<float>) {
    Random random(5);
    const auto a = random_relation<TestType, Vertex>(60, 300, 0.3, random);
    const auto b = random_relation<TestType, Vertex>(300, 400, 0.02, random);
    const auto whole = product(a, b);
    // With few entries in the mask the rows pull, and with many they push.
    for (const double density : {0.0, 0.02, 0.25, 0.9}) {
        const auto stencil = random_relation<Pattern, Vertex>(60, 400, density, random);
        CHECK(product(a, b, stencil) == mask(whole, stencil));
    }
    CHECK(top_product(a, b, 7) == top_entries(whole, 7));
    CHECK(top_entries(whole, 400) == whole);
    CHECK_FAILS(ArgumentError, "the mask", product(a, b, a));
}

TEST_CASE("the top entries are the largest, or the shortest, and ties go to the earlier column") {
    const Relation<Weighted<double>> a(1, 4, {{0, 0, 1}, {0, 1, 5}, {0, 2, 3}, {0, 3, 3}});
    CHECK(std::ranges::equal(top_entries(a, 2).columns(), std::vector{1, 2}));
    const auto lengths = from_eigen<MinPlus<double>>(to_eigen<double>(a));
    CHECK(std::ranges::equal(top_entries(lengths, 2).columns(), std::vector{0, 2}));
}

TEST_CASE("PathSim gives the figures of its paper") {
    // Mike, Jim, Mary, Bob and Ann, by their papers at four conferences.
    const Relation<PathCount<>> papers(5, 4,
                                       {{0, 0, 2},
                                        {0, 1, 1},
                                        {1, 0, 50},
                                        {1, 1, 20},
                                        {2, 0, 2},
                                        {2, 2, 1},
                                        {3, 0, 2},
                                        {3, 1, 1},
                                        {4, 2, 1},
                                        {4, 3, 1}});
    const auto alike = path_sim<double>(papers, 4);
    CHECK_THAT(alike.at(0, 1), near(0.0826, 1e-4));
    CHECK_THAT(alike.at(0, 2), near(0.8));
    CHECK(alike.at(0, 3) == 1);
    CHECK(alike.at(0, 4) == 0);
    CHECK(std::ranges::equal(path_sim(papers, 3).row(0), std::vector{0, 2, 3}));
}

TEST_CASE("min-plus finds shortest paths, and a boolean entry may be false") {
    const Relation<MinPlus<double>> roads(4, 4, {{0, 1, 0}, {0, 2, 1}, {1, 3, 5}, {2, 3, 7}});
    CHECK(from_eigen<MinPlus<double>>(to_eigen<double>(roads)) == roads);
    CHECK(product(roads, roads).at(0, 3) == 5);
    CHECK(std::isinf(product(roads, roads).at(0, 1)));
    const Relation<Boolean> open(3, 3, {{0, 1, true}, {1, 2, false}, {1, 0, true}});
    CHECK(product(open, open) ==
          Relation<Boolean>(3, 3, {{0, 0, true}, {0, 2, false}, {1, 1, true}}));
}

TEST_CASE("a view reads the user's arrays where they are") {
    const std::vector offsets = {0, 2, 3};
    const std::vector columns = {0, 2, 1};
    const std::vector values = {1.0, 2.0, 3.0};
    using Weights = Relation<Weighted<double>>;
    const Weights view = Weights::view(3, offsets, columns, values);
    CHECK(view == Weights(2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}}));
    CHECK(view.values().data() == values.data());
    CHECK(product(view, transpose(view)).at(0, 0) == 5);
    const auto matrix = to_eigen<double>(view);
    CHECK(view_of<Weighted<double>>(matrix) == view);
    CHECK(view_of<Pattern>(matrix).columns().data() == matrix.innerIndexPtr());
    CHECK_FAILS(ArgumentError, "column 2 is out of range",
                Weights::view(2, offsets, columns, values));
    CHECK_FAILS(ArgumentError, "row 0 do not ascend",
                Weights::view(3, std::vector{0, 3}, columns, values));
    CHECK_FAILS(ArgumentError, "must rise from 0",
                Weights::view(3, std::vector{0, 4}, columns, values));
    CHECK_FAILS(ArgumentError, "0 values for 3 entries", Weights::view(3, offsets, columns));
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
