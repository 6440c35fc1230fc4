#include "hgnn/ops/entry_values.hpp"

#include "support/catch.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("attention from dots, softmax and sums over entries equals the dense formula") {
    constexpr Index heads = 3;
    const Index width = GENERATE(1, 8, 19);
    Random random(2);
    const Relation<> relation = random_relation(40, 30, 0.2, random);
    const Matrix<double> queries = random_matrix(40, heads * width, random);
    const Matrix<double> keys = random_matrix(30, heads * width, random);
    Buffer<double> alpha;
    detail::entry_dots<double>(relation, queries, keys, alpha.resize(relation.entries(), heads));
    detail::entry_softmax(relation, alpha);
    Matrix<double> by_row = queries;
    Matrix<double> by_column = keys;
    detail::entry_sums<double>(relation, alpha.view(), keys, by_row);
    detail::entry_sums<double>(detail::EntriesByColumn(relation), alpha.view(), queries, by_column);
    for (Index head = 0; head < heads; ++head) {
        const auto part = [&](const Matrix<double>& all) -> Matrix<double> {
            return all.middleCols(head * width, width);
        };
        Matrix<double> naive =
            times(part(queries), part(keys).transpose()).array().exp() * dense(relation).array();
        for (Index i = 0; i < naive.rows(); ++i) {
            naive.row(i) /= relation.row(i).empty() ? 1 : naive.row(i).sum();
        }
        CHECK(distance(part(by_row), times(naive, part(keys))) < 1e-12);
        CHECK(distance(part(by_column), times(naive.transpose(), part(queries))) < 1e-12);
    }
}

TEST_CASE("the softmax over entries has the right gradient, and takes large scores") {
    Random random(3);
    const Relation<> relation = random_relation(6, 5, 0.4, random);
    Matrix<double> scores = random_matrix(relation.entries(), 2, random).array() + 900;
    const Matrix<double> weights = random_matrix(scores.rows(), 2, random);
    Buffer<double> alpha;
    const auto loss = [&] {
        alpha.resize(scores.rows(), 2) = scores;
        detail::entry_softmax(relation, alpha);
        return weighted_sum(alpha.view(), weights);
    };
    loss();
    Buffer<double> gradient;
    gradient.resize(scores.rows(), 2) = weights;
    detail::entry_softmax_backward(relation, alpha, gradient);
    CHECK(central_difference_error(scores, gradient.view(), loss) < gradient_tolerance);
}

}  // namespace
}  // namespace testing
