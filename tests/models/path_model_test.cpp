#include "hgnn/models/path_model.hpp"

#include "hgnn/graph/generators.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "hgnn/train/vertex_task.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// The path's matrix of means, or of counts, by its definition.
Matrix<double> path_matrix(const HeteroGraph& graph, const RelationPath& path, bool means) {
    Matrix<double> matrix;
    for (const Step step : path) {
        const Matrix<double> next =
            means ? dense(normalize<double>(graph.edges(step))) : dense(graph.edges(step));
        matrix = matrix.size() == 0 ? next : times(matrix, next);
    }
    return matrix;
}

/// The authors' labels, with each class replaced by class_of(vertex, class).
Labels relabelled(const Dataset<float>& data,
                  const std::function<Vertex(Vertex, Vertex)>& class_of) {
    std::vector<Relation<>::Entry> pairs;
    for (const Vertex vertex : data.labels.labelled()) {
        pairs.push_back({vertex, class_of(vertex, data.labels.of(vertex)[0])});
    }
    return {data.graph, "author", data.labels.class_names(), pairs};
}

PathModel<float> small_path_model(const Dataset<float>& data, int order, Index max_width = 0) {
    return {relation_paths(data.graph, {.order = order, .from = "author", .round_trips = true}),
            data.features.widths(),
            {.classes = data.labels.classes(), .hidden = 12, .max_width = max_width}};
}

TEST_CASE("the channels of a few vertices have the bits of their rows among all") {
    auto data = academic_graph<float>({.authors = 160, .width = 140});
    std::vector<Relation<>::Entry> pairs;
    std::vector<std::string> classes;
    for (Vertex n = 0; n < 150; ++n) {
        pairs.push_back({n, n % 130});
        classes.resize(130, "");
        classes[n % 130] = std::to_string(n % 130);
    }
    data.labels = Labels(data.graph, "author", classes, pairs);
    Random random(1);
    data.features.set_categories("author", "town", random_relation(160, 9, 0.1, random));
    const KnownLabels known(data.graph, data.labels, detail::first_vertices(120),
                            data.features.categories("author"));
    const PathModel<float> model(
        relation_paths(data.graph, {.order = 2, .from = "author"}), data.features.widths(),
        {.classes = 130, .hidden = 1, .max_width = GENERATE(0, 9), .category_columns = {"town"}});
    const Matrix<float> all = model.propagate(data.graph, data.features, known)["author"];
    const std::vector<Vertex> few{155, 3, 3, 77, 0};
    CHECK(same_bits<float>(model.propagate_rows(data.graph, data.features, known, few),
                           all(few, Eigen::seqN(0, all.cols()))));
}

TEST_CASE("the channels are the means and counts along the paths' matrices") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features(graph, {3, 130, 0});
    const auto paths = relation_paths(graph, {.order = 3, .from = "author"});
    const Labels labels(graph, "author", {"x", "y"}, {{0, 0}, {1, 1}, {1, 0}, {2, 1}, {3, 1}},
                        {.multi_label = true});
    const KnownLabels known(graph, labels, std::vector<Vertex>{2, 0, 1});
    const detail::PathChannels channels(paths, features.widths(), {.classes = 2, .folds = 1000});
    const Matrix<double> found = channels.compute(graph, features, known);
    Matrix<double> classes = Matrix<double>::Zero(7, 2);
    classes.topRows(3) = Matrix<double>{{1, 0}, {1, 1}, {0, 1}};

    for (const detail::Channel& channel : channels.all()) {
        INFO(channels.name(channel));
        Matrix<double> expected = features["author"];
        Matrix<double> weights = Matrix<double>::Identity(7, 7);
        if (channel.kind == detail::Channel::Kind::counts) {
            expected.resize(7, paths.size());
            for (Index n = 0; n < paths.size(); ++n) {
                expected.col(n) =
                    path_matrix(graph, paths[n], false).rowwise().sum().array().log1p();
            }
            weights.setZero();
        } else if (channel.kind == detail::Channel::Kind::features) {
            weights = path_matrix(graph, paths[channel.path], true);
            expected = times(weights, features[paths.to(channel.path)]);
        } else if (channel.kind == detail::Channel::Kind::labels) {
            weights = path_matrix(graph, paths[channel.path], true);
            weights.diagonal().setZero();  // with so many folds, each vertex has its own
            weights.rightCols(4).setZero();
            weights.array().colwise() /= weights.rowwise().sum().array().max(1e-300).eval();
            expected = times(weights, classes);
        }
        CHECK(distance(found.middleCols(channel.first, channel.width), expected) < 1e-12);

        Matrix<double> explained = Matrix<double>::Zero(1, weights.cols());
        for (const auto& [source, weight] : channels.sources(graph, known, channel, 1)) {
            explained(0, source.vertex) = weight;
        }
        CHECK(distance(explained, weights.row(1) / std::max(weights.row(1).sum(), 1e-300)) < 1e-12);
    }
    CHECK(channels.name(channels.all().at(3)) == "writes/~writes (labels)");
}

TEST_CASE("the path model's gradients are the finite differences") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features(graph, {3, 5, 0});
    const Labels labels(graph, "author", {"x", "y"}, {{0, 0}, {1, 1}, {2, 1}});
    PathModel<double> model(
        relation_paths(graph, {.order = 2, .from = "author"}), features.widths(),
        {.classes = 2, .hidden = 5, .semantic_width = 3, .dropout = 0.3, .max_width = 4});
    const auto inputs = model.propagate(graph, features, {graph, labels, labels.labelled()});
    const std::vector<Vertex> vertices = {4, 0, 6, 2, 0};
    const auto batch = model.batch(graph, inputs, {"author", vertices, Purpose::training});
    model.calibrate(batch);
    CHECK(check_gradient(model, batch).error < gradient_tolerance);
    CHECK_FAILS(ArgumentError, "propagate()", model.batch(graph, features, {"author", vertices}));
    CHECK_FAILS(LimitError, "memory budget", model.propagate(graph, features, {}, 100));
}

TEST_CASE("the path model learns after its head was switched off") {
    const auto data = academic_graph<float>({.authors = 40, .width = 8});
    auto model = small_path_model(data, 1);
    const auto weights = parameters(model);
    const auto bias = std::ranges::find(weights, "head.0.bias", &Parameter<float>::name);
    REQUIRE(bias != weights.end());
    (*bias)->value.setConstant(-8);
    const VertexTask task(data.graph, data.features, data.labels, {.train = 0.8, .validation = 0});
    const FitResult result =
        fit(model, task, {.epochs = 40, .learning_rate = 0.05, .weight_decay = 0});
    CHECK(result.history.back().train_loss < 1);  // guessing gives log 4
}

TEST_CASE("no held-out label is propagated, and no vertex gets its own back") {
    const auto data = academic_graph<float>({.authors = 40});
    const auto model = small_path_model(data, 3, GENERATE(0, 3));
    const Split split = stratified_split(data.labels, {.train = 0.5, .validation = 0.2});
    const auto channels_after_changing = [&](const std::vector<Vertex>& changed) -> Matrix<float> {
        const Labels labels = relabelled(data, [&](Vertex vertex, Vertex label) {
            return std::ranges::count(changed, vertex) > 0 ? (label + 1) % 4 : label;
        });
        const VertexTask task(data.graph, data.features, labels, {.split = split});
        return task.prepared_for(model).features()["author"];
    };
    const Matrix<float> original = channels_after_changing({});
    CHECK(same_bits(channels_after_changing(split.validation), original));
    CHECK(same_bits(channels_after_changing(split.test), original));
    for (const Vertex vertex : std::span(split.train).first(4)) {
        const Matrix<float> changed = channels_after_changing({vertex});
        CHECK(same_bits<float>(changed.row(vertex), original.row(vertex)));
        CHECK_FALSE(same_bits(changed, original));
    }
}

TEST_CASE("the path model learns the demo, and is at chance on shuffled labels", "[slow]") {
    const auto data = academic_graph<float>();
    const auto trained = [&](const Labels& labels, int threads) {
        const ScopedThreads scoped(threads);
        auto model = small_path_model(data, 2);
        return fit(model,
                   VertexTask(data.graph, data.features, labels, {.train = 0.4, .batch_size = 50}),
                   {.epochs = 20});
    };
    const FitResult result = trained(data.labels, 1);
    CHECK(result.test.micro_f1 > 95);
    CHECK(trained(data.labels, 3).history == result.history);

    std::vector<Vertex> order = data.labels.labelled();
    Random(1).shuffle(order);
    const Labels shuffled =
        relabelled(data, [&](Vertex vertex, Vertex) { return data.labels.of(order[vertex])[0]; });
    CHECK_THAT(trained(shuffled, 2).test.micro_f1, near(25, 7.5));  // three deviations
}

TEST_CASE("labels alone classify the demo's authors", "[slow]") {
    const auto data = academic_graph<float>();
    const Features<float> none(data.graph);
    const auto f1 = [&](bool labels) {
        PathModel<float> model(
            relation_paths(data.graph, {.order = 1, .from = "author", .round_trips = true}),
            none.widths(), {.classes = 4, .hidden = 12, .labels = labels});
        return fit(model, VertexTask(data.graph, none, data.labels, {.train = 0.5}), {.epochs = 60})
            .test.micro_f1;
    };
    CHECK(f1(true) > 75);
    CHECK(f1(false) < 35);
}

}  // namespace
}  // namespace testing
