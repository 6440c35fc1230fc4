#include "hgnn/ops/dense.hpp"

#include "hgnn/models/hgt/affine.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEMPLATE_TEST_CASE("the dense product agrees with its definition", "", float, double) {
    Random random(1);
    const auto [rows, depth, cols] = GENERATE(table<Index, Index, Index>(
        {{1, 1, 1}, {6, 16, 16}, {7, 5, 3}, {13, 401, 35}, {301, 9, 17}, {4, 0, 5}, {0, 3, 2}}));
    for (int flags = 0; flags < 16; ++flags) {
        MultiplyOptions options{(flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0};
        const Matrix<TestType> a = random_matrix<TestType>(rows, depth, random);
        const Matrix<TestType> b = random_matrix<TestType>(depth, cols, random);
        Matrix<TestType> left = options.transpose_left ? Matrix<TestType>(a.transpose()) : a;
        const Matrix<TestType> right =
            options.transpose_right ? Matrix<TestType>(b.transpose()) : b;
        std::vector<Vertex> reversed(left.rows());
        if ((flags & 8) != 0) {
            std::iota(reversed.rbegin(), reversed.rend(), 0);
            left = left.colwise().reverse().eval();
            options.left_rows = reversed;
        }
        // The output is a block of a wider matrix, whose last column must stay as it is.
        Matrix<TestType> out = random_matrix<TestType>(rows, cols + 1, random);
        Matrix<double> expected = out.template cast<double>();
        expected.leftCols(cols) *= options.accumulate ? 1 : 0;
        expected.leftCols(cols) += times(a.template cast<double>(), b.template cast<double>());
        multiply<TestType>(out.leftCols(cols), left, right, options);
        CHECK(distance(out.template cast<double>(), expected) <
              (sizeof(TestType) == 4 ? 1e-4 : 1e-12));
    }
}

TEST_CASE("a row of a product has the same bits in any batch and on any number of threads") {
    Random random(2);
    const auto a = random_matrix<float>(50, 700, random);
    const auto b = random_matrix<float>(700, GENERATE(37, 192), random);
    const auto rows = [&](Index first, Index count, int threads) {
        const ScopedThreads scope(threads);
        Matrix<float> out(count, b.cols());
        multiply<float>(out, a.middleRows(first, count), b);
        return out;
    };
    const Matrix<float> whole = rows(0, 50, 1);
    CHECK(same_bits(whole, rows(0, 50, 4)));
    for (Index row = 0; row < 50; row += 7) {
        CHECK(same_bits<float>(whole.row(row), rows(row, 1, 2)));
    }
}

TEST_CASE("a deep weight gradient is right, with the same bits on any number of threads") {
    Random random(3);
    const auto a = random_matrix(1700, 13, random);
    const auto b = random_matrix(1700, 70, random);
    const auto on = [&](int threads) {
        const ScopedThreads scope(threads);
        Matrix<double> out = Matrix<double>::Ones(13, 70);
        multiply<double>(out, a, b, {.transpose_left = true, .accumulate = true});
        return out;
    };
    CHECK(distance(on(1).array() - 1, times(a.transpose(), b)) < 1e-11);
    CHECK(same_bits(on(1), on(5)));
}

TEST_CASE("an affine map of many rows, and its gradients, agree with their definitions") {
    Random random(4);
    constexpr Index count = 7000;  // more blocks than slices
    const auto input = random_matrix(count + 1, 2, random);
    const auto weights = random_matrix(3, 3, random);
    const auto of_out = random_matrix(count, 3, random);
    std::vector<Vertex> rows(count);
    std::iota(rows.rbegin(), rows.rend(), 1);
    Matrix<double> with_ones = Matrix<double>::Ones(count, 3);
    with_ones.leftCols(2) = input.bottomRows(count).colwise().reverse();

    Matrix<double> out(count, 3);
    detail::affine<double>(input, rows, weights, out);
    CHECK(distance(out, times(with_ones, weights)) < 1e-12);
    Matrix<double> of_weights = Matrix<double>::Zero(3, 3);
    Matrix<double> of_input = Matrix<double>::Zero(count + 1, 2);
    detail::affine_backward<double>(input, rows, weights, of_out, of_weights, of_input);
    CHECK(distance(of_weights, times(with_ones.transpose(), of_out)) < 1e-10);
    CHECK(distance(of_input.bottomRows(count).colwise().reverse(),
                   times(of_out, weights.topRows(2).transpose())) < 1e-12);
    Matrix<double> sums = Matrix<double>::Zero(1, 3);
    detail::add_column_sums<double>(sums.data(), of_out);
    CHECK(distance(sums, of_weights.row(2)) < 1e-10);
}

TEST_CASE("the dense product checks its shapes") {
    Matrix<float> out(2, 2);
    const Matrix<float> a = Matrix<float>::Zero(2, 3);
    const std::vector<Vertex> rows = {0, 2};
    CHECK_FAILS(ArgumentError, "3 columns and the right factor has 2 rows",
                multiply<float>(out, a, a));
    CHECK_FAILS(ArgumentError, "expected 3 x 3",
                multiply<float>(out, a, a, {.transpose_left = true}));
    CHECK_FAILS(ArgumentError, "row 2 is out of range",
                multiply<float>(out, a, a, {.transpose_right = true, .left_rows = rows}));
}

}  // namespace
}  // namespace testing
