#include "hgnn/models/ranker.hpp"

#include "hgnn/core/top.hpp"
#include "hgnn/nn/ranking_loss.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("the ranker's gradient, through its loss, is the central difference") {
    const ListShape shape{.from = {.columns = {"club"}}, .paths = {{"viewed"}}};
    Ranker<double> model(shape, {.hidden = 5});
    Random random(1);
    randomize(model, random);
    const Matrix<double> inputs = random_matrix(6, detail::PairLayout(shape).width, random);
    const InputRows<double> batch{&inputs, {4, 0, 2, 4}};
    const std::vector<SampledLink> targets = {{true, 0}, {false, 1.5}, {true, -2}, {false, 0}};
    model.calibrate(batch);
    Ranker<double>::State state;
    Matrix<double> gradient(4, 1);
    const auto loss = [&] {
        return SampledLinkLoss<double>()(model.forward(batch, {true}, state), targets, gradient);
    };
    loss();
    model.backward(batch, state, gradient);
    CHECK(parameter_gradient_error(model, loss) < gradient_tolerance);
}

TEST_CASE("the shares of a query's answers weigh its loss") {
    Random random(2);
    Matrix<double> logits = random_matrix(1, 4, random);
    const std::vector<RankingTarget> targets = {
        {.count = 4, .answers = {1, 3}, .shares = {0.9, 0.1}}};
    Matrix<double> gradient(1, 4);
    const double loss = RankingLoss<double>()(logits, targets, gradient);
    CHECK_THAT(
        loss, near(std::log(logits.array().exp().sum()) - 0.9 * logits(0, 1) - 0.1 * logits(0, 3)));
    Matrix<double> unused(1, 4);
    CHECK(central_difference_error(logits, gradient, [&] {
              return RankingLoss<double>()(logits, targets, unused);
          }) < gradient_tolerance);
}

TEST_CASE("sparse sums are the dense ones, and the heaviest come first") {
    Random random(3);
    detail::SparseSums sums(40);
    for (int round = 0; round < 3; ++round) {
        std::vector<float> dense(40);
        for (int n = 0; n < 30; ++n) {
            const Vertex vertex = random.below(40);
            const auto weight = static_cast<float>(random.below(3));
            sums.add(vertex, weight);
            dense[vertex] += weight;
        }
        std::vector<Vertex> first;
        std::ranges::transform(sums.heaviest(5), std::back_inserter(first),
                               &detail::Weighed::vertex);
        CHECK(first == detail::top_places<float>(dense, 5, [](Vertex /*any*/) { return true; }));
        sums.clear();
    }
}

}  // namespace
}  // namespace testing
