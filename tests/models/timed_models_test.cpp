#include <map>
#include <set>

#include "hgnn/models.hpp"
#include "hgnn/train/gradient_check.hpp"
#include "hgnn/train/timed_task.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Accounts with random payments to shops, which have a time and an amount.
Dataset<double> random_payments(std::uint64_t seed) {
    Random random(seed);
    GraphBuilder builder;
    const Index pays = builder.add_edge_type("pays", "account", "shop");
    EdgeRows<double> rows{.features = Matrix<double>(40, 1)};
    for (Index n = 0; n < rows.features.rows(); ++n) {
        rows.from.push_back(builder.add_vertex("account", std::to_string(n % 5)));
        rows.to.push_back(builder.add_vertex("shop", std::to_string(random.below(3))));
        rows.times.push_back(random.below(20));
        rows.features(n, 0) = random.normal();
        builder.add_edge(pays, rows.from.back(), rows.to.back());
    }
    HeteroGraph graph = std::move(builder).build();
    auto features = random_features<double>(graph, {2, 0});
    return {.graph = std::move(graph),
            .features = std::move(features),
            .labels = {},
            .edge_tables = {{"pays", rows}},
            .timeline = Timeline()};
}

HistoryShape payment_shape(const History<double>& history, int order) {
    HistoryShape shape{{history.schema(), {}},
                       "account",
                       2,
                       detail::profile_steps(history, never),
                       {{2}, {0}},
                       {{1}}};
    shape.paths = detail::paths_into_past(shape, order, 100);
    return shape;
}

const std::vector<Example> some_examples = {{0, 0}, {1, 7}, {2, 12}, {1, 19}, {4, 30}};

TEST_CASE("the summaries of the past equal a plain loop over all the edges") {
    using Kind = detail::Summary::Kind;
    const auto data = random_payments(GENERATE(1, 2, 3));
    const History<double> history(data, data.graph.schema());
    const detail::PastChannels channels(payment_shape(history, 1));
    const Matrix<double> fast = channels.compute(history, some_examples);
    const EdgeRows<double>& rows = data.edge_tables.at("pays");
    for (Index n = 0; n < fast.rows(); ++n) {
        std::vector<double> values;
        std::vector<double> ages;
        for (std::size_t edge = 0; edge < rows.from.size(); ++edge) {
            if (rows.from[edge] == some_examples[n].vertex &&
                rows.times[edge] < some_examples[n].time) {
                values.push_back(rows.features(static_cast<Index>(edge), 0));
                ages.push_back(some_examples[n].time - rows.times[edge]);
            }
        }
        if (values.empty()) {
            CHECK(fast.row(n).tail(channels.all()[1].width()).isZero(0));
            continue;
        }
        const Eigen::Map<Eigen::ArrayXd> x(values.data(), std::ssize(values));
        const Eigen::Map<Eigen::ArrayXd> age(ages.data(), std::ssize(ages));
        const double pace = channels.all()[1].walk().pace();
        for (const detail::Summary& summary : channels.all()[1].summaries()) {
            const Eigen::ArrayXd weights =
                summary.scale == 0 ? Eigen::ArrayXd((age == age.minCoeff()).cast<double>())
                                   : Eigen::ArrayXd((-age / summary.scale).exp());
            const std::map<Kind, double> naive = {
                {Kind::mean, (weights * x).sum() / weights.sum()},
                {Kind::minimum, x.minCoeff()},
                {Kind::maximum, x.maxCoeff()},
                {Kind::any, 1},
                {Kind::count, std::log1p(weights.sum())},
                {Kind::silence, std::log1p(age.minCoeff() / pace)},
                {Kind::tenure, std::log1p(age.maxCoeff() / pace)}};
            CHECK_THAT(fast(n, summary.first), near(naive.at(summary.kind)));
        }
    }
}

TEST_CASE("the summaries in windows equal a plain loop over all the edges") {
    using Kind = detail::WindowSummary::Kind;
    const auto data = random_payments(GENERATE(1, 2, 3));
    const History<double> history(data, data.graph.schema());
    HistoryShape shape = payment_shape(history, 1);
    shape.dates = false;
    shape.scale = {.unit = 2, .units_seen = 20};
    shape.edge_features[0].columns = {{.name = "amount", .mean = 5, .deviation = 2}};
    const detail::WindowChannels channels(shape, {});
    const Matrix<double> fast = channels.compute(history, some_examples);
    const EdgeRows<double>& rows = data.edge_tables.at("pays");
    std::set<Kind> checked;
    for (Index n = 0; n < fast.rows(); ++n) {
        const auto [account, now] = some_examples[n];
        std::set<Time, std::greater<>> past;
        for (std::size_t edge = 0; edge < rows.from.size(); ++edge) {
            if (rows.from[edge] == account && rows.times[edge] < now) {
                past.insert(rows.times[edge]);
            }
        }
        for (Index at = std::ssize(channels.paths()[0].summaries);
             at < fast.cols() && std::ssize(past) >= 3; ++at) {
            const detail::WindowSummary& summary = channels.summaries()[at];
            const Index occasions = std::min(summary.occasions, std::ssize(past));
            const Time start =
                occasions > 0 ? *std::next(past.begin(), occasions - 1) : now - 2 * summary.span;
            std::vector<double> values;
            std::set<Time> times;
            std::set<Vertex> shops;
            for (std::size_t edge = 0; edge < rows.from.size(); ++edge) {
                if (rows.from[edge] == account && rows.times[edge] >= start &&
                    rows.times[edge] < now) {
                    values.push_back(rows.features(static_cast<Index>(edge), 0));
                    times.insert(rows.times[edge]);
                    shops.insert(rows.to[edge]);
                }
            }
            const Eigen::Map<Eigen::ArrayXd> x(values.data(), std::ssize(values));
            const auto tally = [&](auto whole) {
                return detail::signed_log(
                    static_cast<double>(whole) *
                    (summary.is_rate() ? 4 / std::min(summary.span, now / 2) : 1));
            };
            std::map<Kind, double> naive = {{Kind::count, tally(values.size())},
                                            {Kind::occasions, tally(times.size())},
                                            {Kind::distinct, tally(shops.size())},
                                            {Kind::sum, tally((5 + 2 * x).sum())}};
            if (!values.empty()) {
                naive.insert({{Kind::since, std::log1p(30 * (now - *times.begin()) / 2)},
                              {Kind::since_linear, std::min((now - *past.begin()) / 2, 4.0)},
                              {Kind::mean, x.mean()},
                              {Kind::deviation, std::sqrt((x - x.mean()).square().mean())},
                              {Kind::minimum, x.minCoeff()},
                              {Kind::maximum, x.maxCoeff()}});
            }
            CHECK_THAT(fast(n, at), near(naive.at(summary.kind), 1e-9));
            checked.insert(summary.kind);
        }
        CHECK(channels.compute(history, {&some_examples[n], 1}) == fast.row(n));
    }
    CHECK(checked.size() == 10);
}

TEST_CASE(
    "the window model's backward pass matches finite differences, also through its mix of past "
    "windows") {
    const auto data = random_payments(5);
    Schema schema = data.graph.schema();
    schema.add_edge_type({.name = std::string(past_labels_name),
                          .from = schema.vertex_type("account"),
                          .to = schema.add_vertex_type(past_labels_name),
                          .one_way = true});
    PastLabels<double> past{.vectors = Matrix<double>::Ones(20, 1)};
    for (Vertex n = 0; n < 20; ++n) {
        past.known.push_back({n % 5, static_cast<Time>(n)});
    }
    const History<double> history(data, schema, past);
    HistoryShape shape{{schema, {}},
                       "account",
                       1,
                       detail::profile_steps(history, never),
                       {{2}, {0}, {1, {{.name = "amount"}}}},
                       {{1}, {0}},
                       false,
                       {.unit = 3, .asked_rows = "payments", .adds_up = GENERATE(false, true)}};
    shape.paths = detail::paths_into_past(shape, 2, 100);
    WindowModel<double> model(shape, {.hidden = 3, .ramped = {1, 2}});
    const std::vector<Vertex> all = {0, 1, 2, 3, 4};
    const Matrix<double> summaries = model.summarise(history, some_examples);
    const TimedInputs<double> inputs{&history, some_examples, &summaries};
    model.calibrate(model.batch(inputs, all, Purpose::inference));
    CHECK(check_gradient(model, model.batch(inputs, all, Purpose::training)).error < 1e-6);
    CHECK(infer(model, inputs, std::vector<Vertex>{3}).logits ==
          infer(model, inputs, all).logits.row(3));
}

TEST_CASE("the losses of a mean are least there, and their slopes match finite differences") {
    constexpr double step = 1e-6;
    for (const auto loss : {detail::squared_error, detail::tweedie_deviance}) {
        for (const double target : {0.0, 0.4, 7.0}) {
            CHECK_THAT(
                loss(0.3, target).slope,
                near((loss(0.3 + step, target).value - loss(0.3 - step, target).value) / (2 * step),
                     1e-6));
        }
        const double mean = loss == detail::squared_error ? 3 : std::log(3);
        CHECK_THAT(loss(mean, 0).slope + loss(mean, 1).slope + loss(mean, 8).slope, near(0, 1e-9));
    }
}

TEST_CASE("the backward passes of the timed models match finite differences") {
    const auto data = random_payments(4);
    const History<double> history(data, data.graph.schema());
    const HistoryShape shape = payment_shape(history, 2);
    const std::vector<Vertex> all = {0, 1, 2, 3, 4};

    TimedPathModel<double> paths(shape, {.hidden = 3});
    const Matrix<double> summaries = paths.summarise(history, some_examples);
    const TimedInputs<double> inputs{&history, some_examples, &summaries};
    paths.calibrate(paths.batch(inputs, all, Purpose::inference));
    CHECK(check_gradient(paths, paths.batch(inputs, all, Purpose::training)).error < 1e-6);

    const TimedRegather<double> regather(shape, {.hidden = 2, .neighbors = 2});
    CHECK(check_gradient(regather, regather.batch(inputs, all, Purpose::training)).error < 1e-6);

    TimedOptions<RgcnOptions> small;
    small.hidden = small.neighbors = 2;
    const Timed<Rgcn<double>> layered(shape, small);
    CHECK(check_gradient(layered, layered.batch(inputs, all, Purpose::training)).error < 1e-6);

    const std::vector<Vertex> one = {3};
    CHECK(infer(layered, inputs, one).logits == infer(layered, inputs, all).logits.row(3));
    CHECK(infer(paths, inputs, one).logits == infer(paths, inputs, all).logits.row(3));
    CHECK(infer(regather, inputs, one).logits == infer(regather, inputs, all).logits.row(3));
}

TEST_CASE("decoupled decay shrinks a weight by the same factor whatever its gradients are") {
    Parameter<double> weight("w", 1, 2);
    weight.value.setConstant(2);
    weight.gradient << 0, 1000;
    AdamState<double> state;
    adam_step<double>({&weight}, {.learning_rate = 0.1, .decoupled_decay = 0.5}, state);
    CHECK_THAT(weight.value(0, 0), near(1.9));
    CHECK_THAT(weight.value(0, 1), near(1.8, 1e-9));
}

TEST_CASE("Adam takes an unused weight to zero, and never into the subnormal numbers") {
    Parameter<float> weight("w", 1, 1);
    weight.value.setConstant(0.01F);
    AdamState<float> state;
    int subnormal = 0;
    for (int step = 0; step < 4000; ++step) {
        adam_step<float>({&weight}, {.weight_decay = 0.001}, state);
        for (const float number :
             {weight.value(0, 0), state.first_moments[0](0, 0), state.second_moments[0](0, 0)}) {
            subnormal += std::fpclassify(number) == FP_SUBNORMAL ? 1 : 0;
        }
    }
    CHECK(subnormal == 0);
    CHECK(weight.value(0, 0) == 0);
}

}  // namespace
}  // namespace testing
