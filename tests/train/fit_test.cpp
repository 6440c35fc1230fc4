#include "hgnn/graph/generators.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "hgnn/train/instances.hpp"
#include "hgnn/train/vertex_task.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

Regather<float> small_regather(const Dataset<float>& data, int order, Scope scope = Scope::batch) {
    return {
        relation_paths(data.graph, {.order = order, .from = scope == Scope::all ? "" : "author"}),
        data.features.widths(),
        {.classes = data.labels.classes(),
         .hidden = 12,
         .semantic_width = 8,
         .dropout = 0.2,
         .attention_dropout = 0.2,
         .scope = scope}};
}

bool same_weights(const Regather<float>& a, const Regather<float>& b) {
    return std::ranges::equal(parameters(a), parameters(b),
                              [](auto* x, auto* y) { return same_bits(x->value, y->value); });
}

TEST_CASE("the demo's classes show at order 2 and not at order 1") {
    const auto data = academic_graph<float>();
    const VertexTask task(data.graph, data.features, data.labels);
    const auto f1 = [&](int order) {
        auto model = small_regather(data, order);
        return fit(model, task, {.epochs = 40, .learning_rate = 0.02}).test.micro_f1;
    };
    CHECK(f1(1) < 35);  // chance is 25
    CHECK(f1(2) > 90);
}

TEST_CASE("one seed gives the same weights on 1, 2 and 4 threads", "[slow]") {
    const auto data = academic_graph<float>({.authors = 300});
    const Scope scope = GENERATE(Scope::all, Scope::target, Scope::batch);
    const auto trained = [&](int threads, std::uint64_t seed) {
        const ScopedThreads scoped(threads);
        auto model = small_regather(data, 2, scope);
        fit(model, VertexTask(data.graph, data.features, data.labels), {.epochs = 2, .seed = seed});
        return model;
    };
    const auto model = trained(1, 0);
    CHECK(same_weights(model, trained(2, 0)));
    CHECK(same_weights(model, trained(4, 0)));
    CHECK_FALSE(same_weights(model, trained(1, 1)));
}

TEST_CASE("early stopping restores the best epoch") {
    const auto data = academic_graph<float>({.authors = 100});
    const VertexTask task(data.graph, data.features, data.labels);
    auto model = small_regather(data, 1);  // which can only overfit
    const FitResult result = fit(model, task, {.patience = 5, .learning_rate = 0.05});
    CHECK(std::ssize(result.history) == result.best_epoch + 5);
    CHECK(std::ranges::min(result.history, {}, &EpochRecord::validation_loss) ==
          result.history[result.best_epoch - 1]);
    auto stopped_there = small_regather(data, 1);
    fit(stopped_there, task, {.epochs = result.best_epoch, .learning_rate = 0.05});
    CHECK(same_weights(model, stopped_there));
}

TEST_CASE("training that was cancelled goes on to the same result") {
    const auto data = academic_graph<float>({.authors = 100});
    const VertexTask task(data.graph, data.features, data.labels);
    auto unbroken = small_regather(data, 2);
    const FitResult expected = fit(unbroken, task, {.epochs = 8});
    auto model = small_regather(data, 2);
    TrainingState<float> state;
    const FitOptions cancelling{.epochs = 8,
                                .progress = [](const Progress& p) { return p.done < 3; }};
    CHECK_FAILS(Cancelled, "training was cancelled at 3 of 8", fit(model, task, cancelling, state));
    CHECK(fit(model, task, {.epochs = 8}, state).history == expected.history);
    CHECK(same_weights(model, unbroken));
}

TEST_CASE("test labels do not reach the weights") {
    const auto data = academic_graph<float>({.authors = 100});
    const Split split = stratified_split(data.labels);
    std::vector<Relation<>::Entry> pairs;
    for (const Vertex vertex : data.labels.labelled()) {
        pairs.push_back({vertex, std::ranges::binary_search(split.test, vertex)
                                     ? 0
                                     : data.labels.of(vertex)[0]});
    }
    const auto trained = [&](const Labels& labels) {
        auto model = small_regather(data, 2);
        fit(model,
            VertexTask(data.graph, data.features, labels,
                       {.split = split, .balance_classes = true}),
            {.epochs = 5});
        return model;
    };
    CHECK(same_weights(trained(data.labels),
                       trained(Labels(data.graph, "author", data.labels.class_names(), pairs))));
}

TEST_CASE("multi-label targets are learned, without a validation set too") {
    const auto data = academic_graph<float>();
    std::vector<Relation<>::Entry> pairs;
    for (const Vertex vertex : data.labels.labelled()) {
        pairs.push_back({vertex, data.labels.of(vertex)[0]});
        pairs.push_back({vertex, (data.labels.of(vertex)[0] + 1) % 4});
    }
    const Labels labels(data.graph, "author", data.labels.class_names(), pairs,
                        {.multi_label = true});
    auto model = small_regather(data, 2);
    const FitResult result =
        fit(model, VertexTask(data.graph, data.features, labels, {.validation = 0}),
            {.epochs = 40, .patience = 3, .learning_rate = 0.02});
    CHECK(result.best_epoch == 40);
    CHECK(result.test.micro_f1 > 90);
}

TEST_CASE("balanced class weights come from the training vertices") {
    const auto data = academic_graph<float>({.authors = 100});
    const VertexTask task(
        data.graph, data.features, data.labels,
        {.split = Split{.train = {0, 4, 8, 1}, .test = {2, 5}}, .balance_classes = true});
    CHECK(task.class_weights() == std::vector{1.0 / 3, 1.0, 1.0, 1.0});
}

TEST_CASE("a task or a run that cannot work says why") {
    const auto data = academic_graph<float>({.authors = 100});
    const auto task = [&](const VertexTaskOptions& options) {
        return VertexTask(data.graph, data.features, data.labels, options);
    };
    auto model = small_regather(data, 2);
    CHECK_FAILS(ArgumentError, "'a1' is in the split twice",
                task({.split = Split{.train = {1}, .test = {1}}}));
    CHECK_FAILS(ArgumentError, "no training vertex", task({.train = 0.001}));
    CHECK_FAILS(ArgumentError, "epochs must be at least 1", fit(model, task({}), {.epochs = 0}));
    CHECK_FAILS(LimitError, "memory budget", fit(model, task({.memory_budget = 1000})));
    CHECK_FAILS(NumericError, "lower the learning rate",
                fit(model, task({}), {.learning_rate = 1e30}));
}

/// Counts the rows of the training passes that it is told of.
struct CountsSteps {
    using Scalar = double;
    struct Batch {
        Index rows;
        [[nodiscard]] Index outputs() const { return rows; }
    };
    struct State {
        Matrix<double> output;
    };

    static const Matrix<double>& forward(const Batch& batch, const Pass& /*pass*/, State& state) {
        return state.output.setZero(batch.rows, 1);
    }
    void backward(const Batch& /*batch*/, State& /*state*/,
                  const ConstMatrixRef<double>& /*gradient*/) {}
    void after_step(const State& state) { seen += state.output.rows(); }
    static void visit_parameters(auto& self, const auto& visit) { visit(self.weight); }

    Parameter<double> weight{"weight", 1, 1};
    Index seen = 0;
};

TEST_CASE("training on instances tells the model of each one after its step") {
    CountsSteps model;
    const auto loss = [](const ConstMatrixRef<double>& /*output*/, int /*target*/,
                         MatrixRef<double> gradient) { return gradient.setZero().sum(); };
    fit_instances(model, {{1}, {10}, {100}, {1000}}, std::vector(4, 0), loss,
                  {.batch_size = 2, .validation = 1, .fit = {.epochs = 2}});
    CHECK(model.seen == 222);
}

}  // namespace
}  // namespace testing
