#include "gated_network.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/models/composed.hpp"
#include "hgnn/nn/operation.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;
using nn::Edges;
using nn::Layer;
using nn::Net;
using nn::Tensor;

/// A network whose layers add message(h, edges) to a vertex's own row.
nn::Forward passing(const std::function<Tensor(Tensor, const Edges&)>& message,
                    bool by_type = true) {
    return [=](Net& net) {
        Tensor h = net.input(4, 0.1);
        for (const Layer& layer : net.layers()) {
            const auto send = [&](const Edges& edges) { return message(h, edges); };
            h = layer.own(h) + (by_type ? layer.sum_over_edge_types(send) : send(layer.edges()));
        }
        return linear("out", h, net.outputs());
    };
}

double tape_gradient_error(const nn::Forward& forward) { return nn::check_gradient(forward).error; }

TEST_CASE("the gradients of the operations on rows match central differences") {
    CHECK(tape_gradient_error([](Net& net) {
              const Tensor h = net.input(5) + embedding("type", net.types(), net.vertex_types(), 5);
              const Tensor shared = net.parameter("shared", 5, 5);
              const Tensor a = matmul(gelu(matmul(h, shared)), shared) * net.parameter("row", 1, 5);
              const Tensor b = (1 - sigmoid(columns(h, 1, 1))) * elu(a) - tanh(h) * h * h;
              const Tensor c =
                  concatenate(layer_norm("norm", b), exp(0.5 * leaky_relu(a)), relu(h) + 2);
              return linear("out", dropout(batch_norm("norm", c), 0.3), net.outputs(), false);
          }) < gradient_tolerance);
}

TEST_CASE("the gradients of the operations along edges match central differences") {
    const bool by_type = GENERATE(true, false);
    CHECK(tape_gradient_error(passing(
              [](Tensor h, const Edges& edges) {
                  const Tensor weights =
                      edges.softmax(edges.dot(h, h, 2) + edges.ages()) * edges.weights();
                  const Tensor each = edges.at_vertex(h) * edges.at_neighbor(h) +
                                      linear("edge", edges.features(), 4);
                  return edges.sum(h, weights) + edges.mean(edges.neighbors(h), weights) +
                         edges.max(h, weights) + edges.min(each) + edges.mean(each) +
                         edges.attend(h, columns(h, 0, 2), columns(h, 2, 2), 0.2);
              },
              by_type)) < gradient_tolerance);
}

struct Square {
    static constexpr const char* name = "square";
    double slope;

    static void forward(auto& call) { call.output() = call.input(0).cwiseAbs2(); }
    void backward(auto& call) const {
        using Scalar = std::remove_reference_t<decltype(call)>::Scalar;
        call.input_gradient(0) +=
            static_cast<Scalar>(slope) * call.input(0).cwiseProduct(call.gradient());
    }
};

TEST_CASE("the check names an operation whose backward pass is wrong") {
    const auto check = [](double slope) {
        return nn::check_gradient(passing([=](Tensor h, const Edges& edges) {
            return tanh(nn::apply(Square{slope}, {edges.max(relu(h))}, h.cols()));
        }));
    };
    CHECK(check(2).error < gradient_tolerance);
    CHECK(check(2).operation.empty());
    CHECK(check(1.9).operation == "square");
}

TEST_CASE("rows that do not belong together are refused before any data is read") {
    CHECK_FAILS(ArgumentError, "own() picks the rows",
                tape_gradient_error(
                    passing([](Tensor h, const Edges& edges) { return edges.sum(h) + h; })));
    CHECK_FAILS(ArgumentError, "got widths of 4 and 2",
                tape_gradient_error(passing(
                    [](Tensor h, const Edges& edges) { return edges.sum(columns(h, 0, 2)); })));
    CHECK_FAILS(ArgumentError, "returns 4 columns, and outputs() is 3",
                tape_gradient_error([](Net& net) { return net.input(4); }));
    CHECK_FAILS(ArgumentError, "the same parameters", tape_gradient_error([](Net& net) {
                    const Tensor h = net.input(3);
                    return h.rows() > 0 ? linear("late", h, 3) : h;
                }));
}

template <class Composed>
Composed composed_for(const auto& shape, const nn::Forward& forward, const nn::Options& options) {
    return {shape,
            {options,
             std::make_shared<const detail::NamedForward>(detail::NamedForward{"test", forward})}};
}

TEST_CASE("the reductions equal their definitions, with the values of the edges") {
    GraphBuilder builder;
    builder.add_edge_type("rates", "person", "film", {.one_way = true});
    builder.add_edge("rates", "ada", "x", 2);
    builder.add_edge("rates", "ada", "y", -3);
    builder.add_vertex("person", "bo");
    const HeteroGraph graph = std::move(builder).build();
    Features<double> features(graph);
    features.set(1, Matrix<double>{{5}, {7}});
    features.set_edges(0, {Matrix<float>{{10}, {30}}, {1, 2}});
    auto model = composed_for<detail::ComposedVertices<double>>(
        VertexShape{{graph.schema(), {}}, features.widths(), "person", 7, {}, {{"rates", 1}}},
        [](Net& net) {
            const Tensor h = net.input(1);
            return net.layers()[0].sum_over_edge_types([&](const Edges& edges) {
                const Tensor w = edges.weights();
                return concatenate(edges.sum(h, w), edges.mean(h, w), edges.max(h, w),
                                   edges.min(h, w), edges.mean(edges.features()),
                                   edges.max(edges.ages()), edges.sum(h, edges.softmax(w)));
            });
        },
        {.layers = 1});
    parameters(model)[2]->value.setOnes();
    decltype(model)::State state;
    const auto batch = model.batch(graph, features, {"person", std::vector{0, 1}});
    const Matrix<double> outputs = model.forward(batch, {}, state);
    const Matrix<double> expected{{-11, -5.5, 10, -21, 20, 2, 5 + 2 / (1 + std::exp(5))},
                                  {0, 0, 0, 0, 0, 0, 0}};
    CHECK(distance(outputs, expected) < 1e-9);
}

TEST_CASE("a composed model has the same bits on any number of threads, and for a vertex alone") {
    Random random(2);
    GraphBuilder builder;
    builder.add_edge_type("rates", "person", "film");
    for (int n = 0; n < 3000; ++n) {
        builder.add_edge("rates", std::to_string(n % 1100), std::to_string(random.below(40)),
                         random.uniform());
    }
    const HeteroGraph graph = std::move(builder).build();
    Features<float> features(graph);
    features.set(0, random_matrix(1100, 3, random).cast<float>());
    using Composed = detail::ComposedVertices<float>;
    const auto model =
        composed_for<Composed>(VertexShape{{graph.schema(), {}}, features.widths(), "person", 2},
                               gated_network, {.hidden = 18});
    const auto batch =
        model.batch(graph, features, {"person", detail::first_vertices(1100), Purpose::training});
    Composed::State state;
    const auto gradients = [&](int threads) {
        const ScopedThreads scope(threads);
        Composed copy = model;
        copy.backward(batch, state, Matrix<float>(copy.forward(batch, {.training = true}, state)));
        std::vector<Matrix<float>> all;
        std::ranges::transform(parameters(copy), std::back_inserter(all),
                               &Parameter<float>::gradient);
        return all;
    };
    CHECK(gradients(1) == gradients(3));
    const Matrix<float> together = model.forward(batch, {}, state);
    CHECK(model.forward(model.batch(graph, features, {"person", std::vector{7}}), {}, state) ==
          together.row(7));
    CHECK(parameters(model)[4]->name == "rates.message.weight");
    CHECK(parameters(model).at(12)->name == "rates.message.1.weight");
}

TEST_CASE("a batch without edges passes no gradient along them, and a maximum keeps a NaN") {
    const auto model = composed_for<detail::ComposedGraphs<double>>(
        GraphShape{2, 1, 3},
        [](Net& net) {
            const Tensor h = net.input(3);
            return net.pool(net.layers()[0].edges().sum(linear("sent", h, 3)) + h,
                            nn::Pooling::max);
        },
        {});
    Random random(4);
    const GraphSet graphs({2, 1}, {{3, 3, {}}});
    Matrix<double> features = random_matrix(3, 2, random);
    CHECK(check_gradient(model, model.batch(graphs, features, Purpose::training)).error <
          gradient_tolerance);
    auto batch = model.batch(graphs, features, Purpose::inference);
    batch.features(0, 0) = std::numeric_limits<float>::quiet_NaN();
    decltype(model)::State state;
    CHECK(std::isnan(model.forward(batch, {}, state)(0, 0)));
}

TEST_CASE("the gradients of pooling over graphs match central differences") {
    Random random(3);
    const GraphSet graphs({2, 0, 3}, {{5, 5, {{0, 1, 2}, {1, 0, 2}, {2, 3, 0.5}, {2, 4, 1}}}});
    const auto model = composed_for<detail::ComposedGraphs<double>>(
        GraphShape{2, 1, 9},
        [](Net& net) {
            Tensor h = net.input(3);
            h = h + net.layers()[0].edges().sum(h, net.layers()[0].edges().weights());
            return concatenate(net.pool(h), net.pool(h, nn::Pooling::sum),
                               net.pool(h, nn::Pooling::max));
        },
        {});
    CHECK(check_gradient(model, model.batch(graphs, random_matrix(5, 2, random), Purpose::training))
              .error < gradient_tolerance);
}

}  // namespace
}  // namespace testing
