#include "hgnn/embed/just.hpp"
#include "hgnn/graph/generators.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a window's update is a gradient step on the negative-sampling loss") {
    Random random(1);
    const Index count = GENERATE(1, 4, 7);
    Matrix<double> contexts = 0.3 * random_matrix(count, 32, random);
    Matrix<double> targets = 0.3 * random_matrix(6, 32, random);
    const auto loss = [&] {  // target 0 is the true one, and target 5 is left out
        Matrix<double> scores = times(contexts, targets.topRows(5).transpose());
        scores.col(0) *= -1;
        return scores.array().exp().log1p().sum();
    };
    Matrix<double> moved_contexts = contexts;
    Matrix<double> moved_targets = targets;
    std::vector<double*> rows(count);
    for (Index n = 0; n < count; ++n) {
        rows[n] = &moved_contexts(n, 0);
    }
    std::vector<double> room(detail::WindowStep<double>::room(count));
    detail::WindowStep<double> group{
        rows.data(), count, 32, room.data(), {}, {1, 0, 0, 0, 0, 0}, {0.1, 0.1, 0.1, 0.1, 0.1, 0}};
    for (Index n = 0; n < 6; ++n) {
        group.rows[n] = &moved_targets(n, 0);
    }
    detail::run_kernel(group);
    CHECK(central_difference_error(contexts, (contexts - moved_contexts) / 0.1, loss) <
          gradient_tolerance);
    CHECK(central_difference_error(targets, (targets - moved_targets) / 0.1, loss) <
          gradient_tolerance);
}

TEST_CASE("an alias table draws in proportion to its weights") {
    const detail::AliasTable table({1, 0, 6, 3});
    Random random(2);
    Matrix<double> shares = Matrix<double>::Zero(1, 4);
    for (int n = 0; n < 50'000; ++n) {
        shares(0, table.draw(random)) += 1.0 / 50'000;
    }
    CHECK(shares(0, 1) == 0);
    CHECK(distance(shares, Matrix<double>{{0.1, 0, 0.6, 0.3}}) < 0.01);
}

TEST_CASE("JUST puts the authors of one area together", "[slow]") {
    const auto data = academic_graph<float>({.authors = 120});
    const auto features = just_embedding(
        data.graph,
        {.dimension = 20, .walks = 8, .length = 40, .window = 5, .negatives = GENERATE(3, 7)});
    const Matrix<float> authors = features["author"].rowwise().normalized();
    Matrix<float> centres = Matrix<float>::Zero(4, 20);
    for (Index n = 0; n < 60; ++n) {
        centres.row(n % 4) += authors.row(n);
    }
    int right = 0;
    for (Index n = 60; n < 120; ++n) {
        Index nearest = 0;
        (centres.rowwise() - 15 * authors.row(n)).rowwise().squaredNorm().minCoeff(&nearest);
        right += nearest == n % 4 ? 1 : 0;
    }
    CHECK(right >= 50);
}

TEST_CASE("JUST gives the same bits on any number of threads") {
    const HeteroGraph graph = awkward_graph();
    const auto embed = [&](int threads, std::uint64_t seed) {
        const ScopedThreads scope(threads);
        return just_embedding(graph,
                              {.dimension = 9, .walks = 20, .epochs = 2, .seed = seed})["paper"];
    };
    CHECK(same_bits(embed(1, 0), embed(2, 0)));
    CHECK(same_bits(embed(1, 0), embed(4, 0)));
    CHECK_FALSE(same_bits(embed(1, 0), embed(1, 1)));
    CHECK(embed(1, 0).cwiseAbs().maxCoeff() < 5);  // every walk of a round hits the same vertices
}

TEST_CASE("JUST can be cancelled, and checks its options") {
    const HeteroGraph graph = awkward_graph();
    CHECK_FAILS(Cancelled, "embedding",
                just_embedding(graph, {.progress = [](const Progress&) { return false; }}));
    CHECK_FAILS(ArgumentError, "dimension must be from 1", just_embedding(graph, {.dimension = 0}));
}

}  // namespace
}  // namespace testing
