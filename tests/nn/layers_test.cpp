#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/graph_attention.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/semantic_attention.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a linear layer's gradients agree with central differences") {
    Random random(1);
    Linear<double> layer("layer", 5, 3, random);
    randomize(layer, random);
    Matrix<double> input = random_matrix(7, 5, random);
    const Matrix<double> weights = random_matrix(7, 3, random);
    const auto loss = [&] {
        Matrix<double> output(7, 3);
        layer.forward(input, output);
        return weighted_sum(output, weights);
    };
    Matrix<double> input_gradient(7, 5);
    layer.backward(input, weights, input_gradient);
    CHECK(parameter_gradient_error(layer, loss) < gradient_tolerance);
    CHECK(central_difference_error(input, input_gradient, loss) < gradient_tolerance);
}

TEST_CASE("a graph attention layer's gradients agree with central differences") {
    Random random(2);
    const GraphAttentionOptions options{
        .heads = GENERATE(1, 2),
        .head_width = 3,
        .activation = GENERATE(Activation::identity, Activation::relu, Activation::elu),
        .bias = GENERATE(false, true),
        .attention_dropout = 0.3};
    GraphAttention<double> layer("layer", 2, options, random);
    randomize(layer, random);
    // More sources than one block of partial sums; without self-loops, one row is empty.
    const Index sources = options.heads == 1 && options.bias ? 270 : 12;
    const Block block =
        detail::make_block(random_relation(5, sources, 0.3, random), std::vector{0, 2, 3, 5, 8},
                           {0, 0, sources}, {.self_loops = options.bias});
    Matrix<double> input = random_matrix(sources, 2, random);
    const Matrix<double> weights = random_matrix(5, layer.width(), random);
    GraphAttention<double>::State state;
    const auto loss = [&] {
        layer.forward(block, input, {.training = true, .seed = 1}, state);
        return weighted_sum(state.output.view(), weights);
    };
    loss();
    GraphAttention<double>::Scratch scratch;
    Matrix<double> input_gradient = Matrix<double>::Zero(sources, 2);
    layer.backward(block, input, state, weights, scratch, input_gradient);
    CHECK(parameter_gradient_error(layer, loss) < gradient_tolerance);
    CHECK(central_difference_error(input, input_gradient, loss) < gradient_tolerance);
}

TEST_CASE(
    "a layer that sums its inputs first gives the same outputs, and has the right gradients") {
    Random random(4);
    GraphAttention<double> layer(
        "layer", 2, {.head_width = 40, .bias = true, .attention_dropout = GENERATE(0.0, 0.3)},
        random);
    randomize(layer, random);
    const Block block = detail::make_block(random_relation(3, 30, 0.5, random),
                                           std::vector{0, 2, 3}, {0, 0, 30}, {.self_loops = true});
    Matrix<double> input = random_matrix(30, 2, random);
    const Matrix<double> weights = random_matrix(3, layer.width(), random);
    GraphAttention<double>::State state;
    const auto loss = [&] {
        layer.forward(block, input, {.training = true, .seed = 1}, state);
        return weighted_sum(state.output.view(), weights);
    };
    loss();
    REQUIRE(state.folded.rows() == 2);
    const Matrix<double> summed_first = state.output.view();
    const bool drops = state.attention.options.dropout > 0;
    GraphAttention<double>::Scratch scratch;
    Matrix<double> input_gradient = Matrix<double>::Zero(30, 2);
    layer.backward(block, input, state, weights, scratch, input_gradient);
    CHECK(parameter_gradient_error(layer, loss) < gradient_tolerance);
    CHECK(central_difference_error(input, input_gradient, loss) < gradient_tolerance);
    layer.forward(block, input, {}, state);
    CHECK((distance(state.output.view(), summed_first) < 1e-12) != drops);
}

TEST_CASE("semantic attention's gradients agree with central differences", "[slow]") {
    Random random(3);
    const Index rows = GENERATE(4, 100);  // one tile, and two
    SemanticAttention<double> layer("layer", 3, 2, 5, random);
    randomize(layer, random);
    std::vector<Matrix<double>> z(3);
    std::ranges::generate(z, [&] { return random_matrix(rows, 2, random); });
    const auto embedding = [&](Index r) -> const Matrix<double>& { return z[r]; };
    const Matrix<double> weights = random_matrix(rows, 2, random);
    SemanticAttention<double>::State state;
    const auto loss = [&] {
        layer.forward(embedding, {.training = true}, state);
        return weighted_sum(state.output.view(), weights);
    };
    loss();
    std::vector<Matrix<double>> z_gradient(3);
    layer.backward(embedding, state, weights,
                   [&](Index r, const auto& gradient) { z_gradient[r] = gradient; });
    CHECK(parameter_gradient_error(layer, loss) < gradient_tolerance);
    for (Index r = 0; r < 3; ++r) {
        CHECK(central_difference_error(z[r], z_gradient[r], loss) < gradient_tolerance);
    }
}

TEST_CASE("ELU's backward stays finite where its output has reached -1") {
    std::vector<float> z = {-200, -1, 2};
    detail::activate(Activation::elu, 3, z.data());
    std::vector<float> y(3);
    std::vector<float> slope(3, 1);
    detail::activate_backward(Activation::elu, 3, z.data(), slope.data(), y.data(), slope.data());
    CHECK(std::isfinite(y[0]));
    CHECK(slope[0] == 0);
    CHECK_THAT(y[1], near(-1, 1e-6));
    CHECK_THAT(slope[1], near(std::exp(-1), 1e-6));
    CHECK(y[2] == 2);
}

TEST_CASE("dropout keeps the mean in training and does nothing in inference") {
    Matrix<float> values = Matrix<float>::Ones(200, 100);
    dropout<float>(values, 0.75, {});
    CHECK(values.isOnes(0));
    dropout<float>(values, 0.75, {.training = true});
    CHECK(values.maxCoeff() == 4);
    CHECK_THAT(values.mean(), near(1, 0.05));
}

}  // namespace
}  // namespace testing
