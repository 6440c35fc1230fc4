#include "hgnn/ops/attention.hpp"

#include "hgnn/core/algebra.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

template <Real Scalar>
struct AttentionCase {
    Relation<> relation;
    AttentionOptions options;
    Matrix<Scalar> u, s, t, g;
    detail::SharedRows shared;
    bool reads_rows_again = false;

    AttentionCase(Index rows, Index cols, Index heads, Index width, double dropout, Random random)
        : relation(random_relation(rows, cols, 0.2, random)),
          options{.dropout = dropout, .seed = 3},
          u(random_matrix<Scalar>(cols, heads * width, random)),
          s(random_matrix<Scalar>(rows, heads, random)),
          t(random_matrix<Scalar>(cols, heads, random)),
          g(random_matrix<Scalar>(rows, heads * width, random)) {}

    /// Puts three rows in four into a group, of which the first has a single row.
    void share_rows(Random random) {
        std::vector<Relation<>::Entry> members{{2, 0}};
        for (Vertex i = 3; i < relation.rows(); ++i) {
            if (i % 4 != 0) {
                members.push_back({i, 1 + random.below(2)});
            }
        }
        const std::vector<Vertex> not_empty{0, 2, 3};
        shared = {Relation<>(relation.rows(), 3, members),
                  select_rows(random_relation(4, relation.cols(), 0.6, random), not_empty)};
        relation = mask(relation, product(shared.group_of, shared.columns), Keep::outside);
    }

    /// y, dL/du, dL/ds and dL/dt from the fused kernel.
    [[nodiscard]] std::array<Matrix<Scalar>, 4> fused() const {
        std::array<Matrix<Scalar>, 4> out = {g, u, s, t};
        AttentionState<Scalar> state;
        detail::SharedTables<Scalar> tables;
        const detail::AttentionExtras<Scalar> extras{
            &shared, reads_rows_again ? &relation : nullptr, &tables};
        attend(relation, {u, s, t}, options, out[0], state, extras);
        attend_backward(transpose(relation), {u, s, t}, out[0], g, state, {out[1], out[2], out[3]},
                        extras);
        return out;
    }

    /// The same by the textbook formulas, one entry at a time, in double.
    [[nodiscard]] std::array<Matrix<double>, 4> naive() const {
        std::array<Matrix<double>, 4> out;
        for (std::size_t n = 0; const Matrix<Scalar>* like : {&g, &u, &s, &t}) {
            out[n++].setZero(like->rows(), like->cols());
        }
        for (Vertex i = 0; i < relation.rows(); ++i) {
            for (Index head = 0; head < s.cols(); ++head) {
                naive_row(i, head, out);
            }
        }
        return out;
    }

    void naive_row(Vertex i, Index head, std::array<Matrix<double>, 4>& out) const {
        const Index width = u.cols() / s.cols();
        const auto mask = detail::attention_mask(options, head);
        const auto slope = [&](Vertex j) { return s(i, head) + t(j, head) > 0 ? 1 : 0.2; };
        const auto score = [&](Vertex j) { return slope(j) * (double{s(i, head)} + t(j, head)); };
        std::vector<Vertex> row(relation.row(i).begin(), relation.row(i).end());
        const bool grouped = shared.groups() > 0 && !shared.group_of.row(i).empty();
        const Vertex group = grouped ? shared.group_of.row(i)[0] : -1;
        if (grouped) {
            std::ranges::copy(shared.columns.row(group), std::back_inserter(row));
        }
        double top = -1e300;
        double total = 0;
        for (const Vertex j : row) {
            top = std::max(top, score(j));
        }
        for (const Vertex j : row) {
            total += std::exp(score(j) - top);
        }
        const auto alpha_and_kept = [&](Vertex j) {
            const bool kept =
                relation.at(i, j) ? mask.keeps(i, j) : mask.keeps(detail::shared_place(group, j));
            return std::pair(std::exp(score(j) - top) / total, kept ? mask.scale : 0);
        };
        for (const Vertex j : row) {
            const auto [alpha, kept] = alpha_and_kept(j);
            for (Index d = head * width; d < (head + 1) * width; ++d) {
                out[0](i, d) += alpha * kept * u(j, d);
            }
        }
        for (const Vertex j : row) {
            const auto [alpha, kept] = alpha_and_kept(j);
            double by_alpha = 0;
            for (Index d = head * width; d < (head + 1) * width; ++d) {
                by_alpha += g(i, d) * (kept * u(j, d) - out[0](i, d));
                out[1](j, d) += alpha * kept * g(i, d);
            }
            out[2](i, head) += slope(j) * alpha * by_alpha;
            out[3](j, head) += slope(j) * alpha * by_alpha;
        }
    }

    [[nodiscard]] double error() const {
        const auto fast = fused();
        const auto slow = naive();
        double worst = 0;
        for (std::size_t n = 0; n < 4; ++n) {
            worst = std::max(worst, distance(fast[n].template cast<double>(), slow[n]));
        }
        return worst;
    }
};

TEMPLATE_TEST_CASE("the fused kernel agrees with a naive one", "", float, double) {
    const auto [heads, width] = GENERATE(table<Index, Index>(
        {{1, 1}, {1, 13}, {1, 64}, {8, 8}, {16, 16}, {3, 5}, {6, 3}, {1, 123}}));
    const double dropout = GENERATE(0.0, 0.6);
    // Hubs longer than the kernel's pieces, once as a row and once as a column.
    for (const auto& [rows, cols] : {std::pair(9, 530), std::pair(530, 9)}) {
        const AttentionCase<TestType> example(rows, cols, heads, width, dropout, Random(1));
        CHECK(example.error() < (sizeof(TestType) == 4 ? 5e-4 : 1e-11));
        CHECK(example.fused()[0].row(1).isZero(0));
    }
}

TEMPLATE_TEST_CASE("rows that share columns get what they would get alone", "", float, double) {
    const auto [heads, width] =
        GENERATE(table<Index, Index>({{1, 1}, {1, 77}, {8, 8}, {3, 5}, {4, 3}}));
    const double dropout = GENERATE(0.0, 0.4);
    for (const auto& [rows, cols] : {std::pair(12, 600), std::pair(900, 12)}) {
        AttentionCase<TestType> example(rows, cols, heads, width, dropout, Random(1));
        example.share_rows(Random(2));
        example.t.row(5) = example.t.row(6);  // a tie
        CHECK(example.error() < (sizeof(TestType) == 4 ? 5e-4 : 1e-11));
    }
}

TEST_CASE("short rows need no saved derivative") {
    AttentionCase<double> example(40, 12, GENERATE(1, 4), 4, GENERATE(0.0, 0.4), Random(8));
    example.reads_rows_again = true;
    REQUIRE_FALSE(detail::AttentionExtras<double>{nullptr, &example.relation}.saves_derivative());
    CHECK(example.error() < 1e-12);
}

TEST_CASE("a row has the same bits in bands of columns as on its own") {
    AttentionCase<float> example(40, 3000, GENERATE(1, 8), 16, 0, Random(9));
    const Matrix<float> together = example.fused()[0];
    CHECK(example.error() < 5e-4);
    // Beside empty rows it is too short for bands.
    example.relation = detail::build_rows<Pattern, Vertex>(40, 3000, [&](Index i, auto emit) {
        example.relation.for_each_in_row(i == 7 ? 7 : 1, emit);
    });
    CHECK(same_bits<float>(example.fused()[0].row(7), together.row(7)));
}

TEMPLATE_TEST_CASE("scores of 1e4 either way neither overflow nor wipe out a row", "", float,
                   double) {
    const Index heads = GENERATE(2, 8);
    AttentionCase<TestType> example(30, 30, heads, 8, 0, Random(2));
    if (GENERATE(false, true)) {
        example.share_rows(Random(4));
    }
    const double far = GENERATE(1e4, 49.0);  // and on both sides of the limit of the quick way
    Random random(3);
    for (auto* scores : {&example.s, &example.t}) {
        for (Index at = 0; at < scores->size(); ++at) {
            // Eighths, so that the sums of the scores are exact in float too.
            const double small = std::round(8 * scores->data()[at]) / 8;
            scores->data()[at] = static_cast<TestType>(small + far * (random.below(3) - 1));
        }
    }
    example.t.array() += TestType{0.0625};  // no sum is 0, where LeakyReLU has no derivative
    // In float, 0.2 * 1e4 is rounded to about 1e-4, and so is the exponent.
    CHECK(example.error() < (sizeof(TestType) == 4 ? 5e-3 : 1e-9));
}

TEST_CASE("the kernel's gradients agree with central differences") {
    AttentionCase<double> example(8, 11, GENERATE(1, 3, 4), 4, GENERATE(0.0, 0.5), Random(4));
    example.s(0, 0) = GENERATE(0.3, 1e4, -1e4);
    if (GENERATE(false, true)) {
        example.share_rows(Random(5));
    }
    const auto out = example.fused();
    const auto loss = [&] { return weighted_sum(example.fused()[0], example.g); };
    CHECK(central_difference_error(example.u, out[1], loss) < gradient_tolerance);
    CHECK(central_difference_error(example.s, out[2], loss) < gradient_tolerance);
    CHECK(central_difference_error(example.t, out[3], loss) < gradient_tolerance);
}

TEST_CASE("the kernel gives the same bits on any number of threads") {
    AttentionCase<float> example(300, 300, 2, 9, 0.3, Random(5));
    example.share_rows(Random(6));
    const auto on = [&](int threads) {
        const ScopedThreads scope(threads);
        return example.fused();
    };
    CHECK(std::ranges::equal(on(1), on(4), same_bits<float>));
}

TEST_CASE("the recomputed coefficients give the output") {
    const AttentionCase<double> example(5, 20, 1, 3, 0, Random(6));
    const AttentionInput<double> input{example.u, example.s, example.t};
    AttentionState<double> state;
    Matrix<double> y(5, 3);
    attend(example.relation, input, {}, y, state);
    const Matrix<double> alpha = attention_coefficients(example.relation, input, state, 2);
    const Matrix<double> neighbors = example.u(example.relation.row(2), Eigen::seqN(0, 3));
    CHECK(distance(times(alpha.transpose(), neighbors), y.row(2)) < 1e-12);
}

TEST_CASE("the kernel checks its shapes and options") {
    const AttentionCase<float> e(4, 6, 2, 3, 0, Random(7));
    AttentionState<float> state;
    Matrix<float> y(4, 6);
    CHECK_FAILS(ArgumentError, "column scores is 4 x 2",
                attend(e.relation, {e.u, e.s, e.s}, {}, y, state));
    CHECK_FAILS(ArgumentError, "among 2 heads",
                attend(e.relation, {e.u.leftCols(5), e.s, e.t}, {}, y, state));
    CHECK_FAILS(ArgumentError, "dropout",
                attend(e.relation, {e.u, e.s, e.t}, {.dropout = 1}, y, state));
    CHECK_FAILS(ArgumentError, "saved attention state",
                attend_backward(transpose(e.relation), {e.u, e.s, e.t}, y, y, state, {y, y, y}));
}

}  // namespace
}  // namespace testing
