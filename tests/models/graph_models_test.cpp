#include "hgnn/models/gin.hpp"
#include "hgnn/models/k_gnn.hpp"
#include "hgnn/train/graph_task.hpp"
#include "hgnn/wl/compare.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEMPLATE_TEST_CASE("a graph layer's gradients agree with central differences", "",
                   GraphConv<double>, GinConv<double>) {
    Random random(1);
    const auto relations = propagations<double>(random_twins(4, 4, 2, random), Purpose::training);
    TestType layer("layer", 3, {.out = 5, .relations = 2}, random);
    randomize(layer, random);
    Matrix<double> input = random_matrix(8, 3, random);
    const Matrix<double> weights = random_matrix(8, 5, random);
    typename TestType::State state;
    const auto loss = [&] {
        layer.forward(relations, input, {.training = true}, state);
        return weighted_sum(state.output.view(), weights);
    };
    loss();
    Matrix<double> input_gradient = Matrix<double>::Zero(8, 3);
    layer.backward(relations, input, state, weights, input_gradient);
    CHECK(central_difference_error(input, input_gradient, loss) < gradient_tolerance);
    CHECK(parameter_gradient_error(layer, loss) < gradient_tolerance);
}

TEST_CASE("GraphConv computes its formula") {
    Random random(2);
    const GraphSet graphs = random_twins(4, 4, 2, random);
    GraphConv<double> layer("layer", 3, {.out = 5, .relations = 2}, random);
    randomize(layer, random);
    const Matrix<double> h = random_matrix(8, 3, random);
    const Matrix<double> w = parameters(layer)[0]->value;
    Matrix<double> sum = times(h, w.topRows(3)).rowwise() + parameters(layer)[1]->value.row(0);
    for (const Index r : {0, 1}) {
        sum += times(times(dense(graphs.relations()[r]), h), w.middleRows(3 + 3 * r, 3));
    }
    GraphConv<double>::State state;
    layer.forward(propagations<double>(graphs, Purpose::inference), h, {}, state);
    CHECK(distance(state.output.view(), sum.cwiseMax(0)) < 1e-12);
}

TEST_CASE("batch normalisation standardises in training, and then by its running averages") {
    BatchNorm<double> norm("norm", 1);
    BatchNorm<double>::State state;
    for (int step = 0; step < 200; ++step) {
        Matrix<double> values{{1}, {5}};
        norm.forward(values, {.training = true}, state);
        REQUIRE(distance(values, Matrix<double>{{-1}, {1}}) < 1e-5);
        norm.after_step(state);
    }
    Matrix<double> later{{9}};
    norm.forward(later, {}, state);
    CHECK_THAT(later(0, 0), near(3, 1e-5));
}

TEST_CASE("the graph classifiers' gradients agree with central differences") {
    Random random(3);
    const GraphSet graphs = random_twins(3, 2, 1, random).followed_by(GraphSet({0}, {{}, {}}));
    const Matrix<double> features = random_matrix(6, 2, random);
    const int k = GENERATE(1, 2, 3);
    const Readout readout = k == 1 ? Readout::sum : Readout::mean;
    Gin<double> gin(2, {.classes = 3,
                        .hidden = 4,
                        .layers = k,
                        .relations = 2,
                        .readout = readout,
                        .learn_epsilon = k != 3});
    CHECK(check_gradient(gin, gin.batch(graphs, features, Purpose::training)).error <
          gradient_tolerance);
    KGnn<double> tuples(2, {.classes = 3,
                            .k = k,
                            .hidden = 2,
                            .layers = 2,
                            .relations = 2,
                            .readout = readout,
                            .dropout = 0.3});
    CHECK(check_gradient(tuples, tuples.batch(graphs, features, Purpose::training)).error <
          gradient_tolerance);
}

/// The largest gap between the rows of one colour, as a share of the largest value.
double spread_within_colors(const Matrix<double>& states, const Coloring& coloring) {
    double spread = 0;
    for (Index row = 0; row < states.rows(); ++row) {
        const Index first =
            std::ranges::find(coloring.colors, coloring.colors[row]) - coloring.colors.begin();
        spread = std::max(spread, distance(states.row(row), states.row(first)));
    }
    return spread / (1 + states.cwiseAbs().maxCoeff());
}

TEMPLATE_TEST_CASE("random layers never separate vertices that 1-WL does not", "",
                   GraphConv<double>, GinConv<double>) {
    Random random(4);
    double beyond_the_round_before = 0;
    for (int trial = 0; trial < 20; ++trial) {
        const GraphSet graphs = random_twins(10, 1 + trial % 5, 1 + trial % 2, random);
        const auto relations = propagations<double>(graphs, Purpose::inference);
        const auto colorings = color_rounds(graphs, 3);
        Matrix<double> states = one_hot<double>(graphs.labels());
        for (int round = 1; round <= 3; ++round) {
            TestType layer("layer", states.cols(), {.out = 6, .relations = 2}, random);
            randomize(layer, random);
            typename TestType::State state;
            layer.forward(relations, states, {.training = trial % 3 == 0}, state);
            states = state.output.view();
            REQUIRE(spread_within_colors(states, colorings[round]) < 1e-10);
            beyond_the_round_before = std::max(beyond_the_round_before,
                                               spread_within_colors(states, colorings[round - 1]));
        }
    }
    CHECK(beyond_the_round_before > 0.01);  // so the check above can fail
}

/// 2-regular graphs of 7 vertices. Those of class 1 have a triangle.
struct RegularGraphs {
    RegularGraphs() {
        std::vector<EdgeList> lists;
        Random random(7);
        for (Vertex n = 0; n < 10; ++n) {
            Tuple order = {0, 1, 2, 3, 4, 5, 6};
            random.shuffle(order);
            for (auto& [a, b] :
                 lists.emplace_back(n % 2 == 0 ? cycles({7}) : cycles({3, 4})).edges) {
                std::tie(a, b) = std::pair(order[a], order[b]);
            }
            classes.push_back(n % 2);
        }
        graphs = make_graph_set(lists);
    }

    using Tuple = std::vector<Vertex>;
    GraphSet graphs;
    Matrix<double> features = Matrix<double>::Ones(70, 1);
    std::vector<Vertex> classes;
    Split split{{0, 1, 2, 3}, {4, 5}, {6, 7, 8, 9}};
};

TEST_CASE("a trained 2-GNN separates graphs that GIN cannot") {
    const RegularGraphs data;
    REQUIRE(wl_classes(data.graphs).count == 1);
    const GraphTask task(data.graphs, data.features, data.classes,
                         {.split = data.split, .batch_size = 2});
    const FitOptions options{.epochs = 50, .learning_rate = 0.02, .weight_decay = 0};
    Gin<double> gin(1, {.classes = 2, .hidden = 8, .layers = 2});
    CHECK(fit(gin, task, options).test.micro_f1 == 50);
    KGnn<double> pairs(1, {.classes = 2, .hidden = 8, .layers = 2});
    const FitResult result = fit(pairs, task, options);
    CHECK(result.test.micro_f1 == 100);
    CHECK(result.history.back().train_loss < 0.2);
}

TEST_CASE("training on graphs depends on neither the threads nor the test classes") {
    std::vector<EdgeList> lists;
    std::vector<Vertex> classes;
    for (Vertex n = 0; n < 20; ++n) {
        lists.push_back(n % 2 == 0 ? cycles({20 + n}) : path_graph(20 + n));
        classes.push_back(n % 2);
    }
    const GraphSet graphs = make_graph_set(lists);
    const Matrix<double> features = one_hot<double>(degrees(graphs));
    const Split split = stratified_folds(classes, {.folds = 4})[1];
    const auto logits = [&](int threads) {
        const ScopedThreads scope(threads);
        Gin<double> model(2, {.classes = 2, .hidden = 4, .layers = 2});
        fit(model, GraphTask(graphs, features, classes, {.split = split, .batch_size = 8}),
            {.epochs = 3});
        Matrix<double> all = infer(model, graphs, features, split.test).logits;
        CHECK(same_bits<double>(infer(model, graphs, features, std::vector{split.test[2]}).logits,
                                all.row(2)));
        return all;
    };
    const Matrix<double> expected = logits(1);
    for (const Vertex graph : split.test) {
        classes[graph] = 1 - classes[graph];
    }
    CHECK(same_bits(logits(3), expected));
}

TEST_CASE("graph classifiers check what they are given") {
    const RegularGraphs data;
    const Gin<double> gin(1, {.classes = 2, .relations = 2});
    CHECK_FAILS(ArgumentError, "feature matrix is 3 x 1",
                gin.batch(data.graphs, Matrix<double>::Ones(3, 1)));
    CHECK_FAILS(ArgumentError, "graphs have 1 relations",
                infer(gin, data.graphs, data.features, data.split.test));
    CHECK_FAILS(ArgumentError, "k must be from 1 to 3", KGnn<double>(1, {.classes = 2, .k = 4}));
    CHECK_FAILS(LimitError, "3-tuples of 10 graphs",
                KGnn<double>(1, {.classes = 2, .k = 3, .memory_budget = 1 << 20})
                    .batch(data.graphs, data.features));
    CHECK_FAILS(ArgumentError, "in the split twice",
                GraphTask(data.graphs, data.features, data.classes, {.split = Split{{0}, {0}}}));
}

}  // namespace
}  // namespace testing
