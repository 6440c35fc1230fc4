#include "hgnn/nn/entry_conv.hpp"

#include "hgnn/core/algebra.hpp"
#include "hgnn/nn/bipartite_conv.hpp"
#include "hgnn/nn/imitation_loss.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("the fused sum of ReLUs equals a plain loop, at every width") {
    Random random(1);
    const auto relation = random_relation<Weighted<double>>(9, 7, 0.4, random);
    for (const Index width : {1, 3, 8, 32, 43}) {
        Buffer<double> own;
        Buffer<double> sent;
        own.resize(9, width) = random_matrix(9, width, random);
        sent.resize(7, width) = random_matrix(7, width, random);
        const Matrix<double> w = random_matrix(1, width, random);
        Matrix<double> plain = Matrix<double>::Zero(9, width);
        for (Index i = 0; i < 9; ++i) {
            relation.for_each_in_row(i, [&](Index j, double entry) {
                plain.row(i) += (own.view().row(i) + sent.view().row(j) + entry * w).cwiseMax(0);
            });
        }
        Matrix<double> fused(9, width);
        detail::ReluSum<double>(relation, own, sent, w).forward(fused);
        CHECK(distance(fused, plain) < 1e-12);
    }
}

TEST_CASE("the gradients of the bipartite layers match central differences") {
    Random random(2);
    const Propagation<double> relation(random_relation<Weighted<double>>(6, 5, 0.4, random),
                                       Purpose::training);
    const Index width = GENERATE(3, 9);
    Matrix<double> h = random_matrix(6, width, random);
    Matrix<double> x = random_matrix(5, width, random);
    const Matrix<double> weights = random_matrix(6, width, random);
    const auto check = [&](auto& layer, const auto& forward, const auto& backward) {
        randomize(layer, random);
        const auto loss = [&] { return weighted_sum(forward(), weights); };
        loss();
        Matrix<double> h_gradient = Matrix<double>::Zero(6, width);
        Matrix<double> x_gradient = Matrix<double>::Zero(5, width);
        backward(h_gradient, x_gradient);
        CHECK(parameter_gradient_error(layer, loss) < gradient_tolerance);
        CHECK(central_difference_error(h, h_gradient, loss) < gradient_tolerance);
        CHECK(central_difference_error(x, x_gradient, loss) < gradient_tolerance);
    };
    for (const bool mean : {false, true}) {
        EntryConv<double> conv("conv", {width, !mean, mean}, random);
        if (!mean) {
            detail::Moments moments(width);
            moments.add<double>(3 * h);
            conv.calibrate(moments);
        }
        EntryConv<double>::State state;
        check(
            conv, [&] { return conv.forward(relation.forward, h, x, state); },
            [&](auto& own, auto& sent) {
                conv.backward(relation.forward, relation.backward, x, state, weights, own, sent);
            });
    }
    BipartiteConv<double> conv("conv", {width, width, width, Activation::elu}, random);
    BipartiteConv<double>::State state;
    check(
        conv,
        [&] {
            conv.forward(relation, h, x, state);
            return state.output.view();
        },
        [&](auto& own, auto& sent) { conv.backward(relation, state, weights, own, sent); });
}

TEST_CASE("imitation counts any of the expert's best") {
    const std::vector<float> scores{1, 7, 7, 2};
    Matrix<double> logits = Matrix<double>::Zero(4, 1);
    Matrix<double> gradient(4, 1);
    Matrix<double> unused(4, 1);
    const ImitationLoss<double> loss;
    CHECK_THAT(loss(logits, scores, gradient), near(std::log(2)));
    CHECK(imitation_rank<double>(logits, scores) == 3);
    logits << 3, -1, 2, 0;
    CHECK(imitation_rank<double>(logits, scores) == 2);
    loss(logits, scores, gradient);
    CHECK(central_difference_error(logits, gradient, [&] { return loss(logits, scores, unused); }) <
          gradient_tolerance);
}

}  // namespace
}  // namespace testing
