#include "hgnn/nn/loss.hpp"

#include "hgnn/nn/adam.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("the losses have their known values") {
    const Matrix<double> logits{{0, std::log(3.0)}, {0, 0}};
    const Relation<> targets(2, 2, {{0, 1}, {1, 0}});
    Matrix<double> gradient(2, 2);
    const double likely = -std::log(0.75);
    const double even = std::numbers::ln2;
    CHECK_THAT(SoftmaxLoss<double>()(logits, targets, gradient), near((likely + even) / 2));
    CHECK_THAT(SoftmaxLoss<double>({1, 3})(logits, targets, gradient),
               near((3 * likely + even) / 4));
    CHECK_THAT(MultiLabelLoss<double>({1, 3})(logits, targets, gradient),
               near((3 * likely + 3 * even) / 4));
    CHECK_THAT(class_probabilities<double>(logits, false)(0, 0), near(0.25));
    CHECK_THAT(class_probabilities<double>(logits, true)(0, 0), near(0.5));
}

TEMPLATE_TEST_CASE("a loss's gradient agrees with central differences", "", SoftmaxLoss<double>,
                   MultiLabelLoss<double>) {
    Random random(1);
    const TestType loss({0.5, 2, 1});
    const Relation<> targets(4, 3, {{0, 2}, {1, 0}, {2, 1}, {3, 1}});
    Matrix<double> logits = random_matrix(4, 3, random);
    Matrix<double> gradient(4, 3);
    Matrix<double> unused(4, 3);
    loss(logits, targets, gradient);
    CHECK(central_difference_error(logits, gradient, [&] {
              return loss(logits, targets, unused);
          }) < gradient_tolerance);
    logits *= 1e4;
    CHECK(std::isfinite(loss(logits, targets, gradient)));
    CHECK(gradient.allFinite());
    CHECK_FAILS(ArgumentError, "2 class weights for 3 classes",
                TestType({1, 1})(logits, targets, gradient));
    CHECK_FAILS(ArgumentError, "logits is 3 x 3", loss(logits.topRows(3), targets, gradient));
}

TEST_CASE("a multi-label decision is every likely class, and never none") {
    const Matrix<float> logits{{1, -1, 2}, {-3, -1, -2}};
    CHECK(predicted_classes<float>(logits, true) == Relation<>(2, 3, {{0, 0}, {0, 2}, {1, 1}}));
    const Matrix<float> close{{2, -0.40F, -0.41F}};  // the logit of 0.4 is -0.405
    CHECK(predicted_classes<float>(close, true, 0.4) == Relation<>(1, 3, {{0, 0}, {0, 1}}));
    CHECK_FAILS(ArgumentError, "threshold", predicted_classes<float>(close, true, 1));
    CHECK(predicted_classes<float>(logits, false) == Relation<>(2, 3, {{0, 2}, {1, 1}}));
}

TEST_CASE("Adam follows the published update, with weight decay in the gradient") {
    Random random(2);
    Parameter<double> parameter = glorot<double>("p", 3, 5, random);
    Eigen::ArrayXXd x = parameter.value;
    Eigen::ArrayXXd m = 0 * x;
    Eigen::ArrayXXd v = 0 * x;
    AdamState<double> state;
    for (int step = 1; step <= 5; ++step) {
        parameter.gradient = random_matrix(3, 5, random);
        const Eigen::ArrayXXd g = parameter.gradient.array() + 0.1 * x;
        m = 0.9 * m + 0.1 * g;
        v = 0.999 * v + 0.001 * g * g;
        x -= 0.01 * m / (1 - std::pow(0.9, step)) /
             ((v / (1 - std::pow(0.999, step))).sqrt() + 1e-8);
        adam_step<double>({&parameter}, {.learning_rate = 0.01, .weight_decay = 0.1}, state);
    }
    CHECK(distance(parameter.value, x.matrix()) < 1e-12);
    CHECK(parameter.gradient.isZero(0));
}

}  // namespace
}  // namespace testing
