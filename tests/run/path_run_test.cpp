#include "hgnn/graph/generators.hpp"
#include "hgnn/run.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Items whose class shows in just one of many edge types, "e7".
Dataset<float> many_edge_types(int types) {
    constexpr Vertex items = 300;
    constexpr Vertex tags = 30;
    GraphBuilder builder;
    Random random(3);
    for (int n = 0; n < types; ++n) {
        const Index type = builder.add_edge_type(detail::concat('e', n), "item", "tag");
        for (Vertex item = 0; item < items; ++item) {
            const Vertex tag = n == 7 ? item % 3 + 3 * random.below(tags / 3) : random.below(tags);
            builder.add_edge(type, std::to_string(item), std::to_string(tag));
        }
    }
    HeteroGraph graph = std::move(builder).build();
    auto features = random_features<float>(graph, {2, 2});
    std::vector<Relation<>::Entry> pairs(items);
    for (Vertex item = 0; item < items; ++item) {
        pairs[item] = {item, item % 3};
    }
    Labels labels(graph, "item", {"a", "b", "c"}, pairs);
    return {
        .graph = std::move(graph), .features = std::move(features), .labels = std::move(labels)};
}

TEST_CASE("a path model's run keeps its training labels, and serves new vertices", "[slow]") {
    const TemporaryFolder folder;
    RunOptions options = shop_options(folder.path());
    options.model = PathOptions{.hidden = 8};
    train_run(shop(), options);
    Run<float> run = load_run(folder.path());
    CHECK(run.known_labels.ids().size() == run.settings["train_vertices"]);
    const Predictor<float> predictor(run, shop());
    const auto later = predictor.updated({.edges = {{"buys", "new", "p1"}, {"buys", "new", "p4"}}});
    CHECK(later.predict("new").labels == std::vector<std::string>{"outdoor"});

    double beta = 0;
    for (const ExplainedRelation& relation : later.explain("new")) {
        beta += relation.weight;
        CHECK((relation.name != "buys" || relation.neighbors.at(1).weight == 0.5));
    }
    CHECK_THAT(beta, near(1, 1e-6));
    CHECK_THAT(detail::read_file(folder / "report.html"), has("(labels)"));
    run.known_labels = {};
    CHECK_FAILS(ArgumentError, "set run.known_labels", save_run(folder.path(), run));
}

TEST_CASE("a task that was prepared for one model gives another its own features") {
    const auto data = academic_graph<float>({.authors = 40, .width = 4});
    const auto make = [&](const std::string& path) {
        return PathModel<float>(named_paths(data.graph.schema(), {path}), data.features.widths(),
                                {.classes = data.labels.classes(), .hidden = 2});
    };
    const auto one = make("writes/cites");
    const auto other = make("writes/~cites");
    const VertexTask task(data.graph, data.features, data.labels);
    const auto prepared = task.prepared_for(one);
    CHECK(&prepared.prepared_for(make("writes/cites")).features() == &prepared.features());
    CHECK(same_bits(prepared.prepared_for(other).features()["author"],
                    task.prepared_for(other).features()["author"]));
    const Logistic<float> plain(data.graph.schema(), data.features.widths(), {2, "author"});
    CHECK(&prepared.prepared_for(plain).features() == &data.features);
}

TEST_CASE("a multi-label threshold holds in the scores and in a saved run") {
    auto data = academic_graph<float>({.authors = 40, .width = 4});
    std::vector<Relation<>::Entry> pairs;
    for (const Vertex author : data.labels.labelled()) {
        pairs.push_back({author, author % 2});
    }
    data.labels = Labels(data.graph, "author", {"a", "b"}, pairs, {.multi_label = true});
    const TemporaryFolder folder;
    const Run<float> run = train_run(data, {.model = PathOptions{.hidden = 4, .threshold = 1e-9},
                                            .relations = {.order = 1},
                                            .fit = {.epochs = 1},
                                            .folder = folder.path()});
    CHECK_THAT(run.result.test.micro_f1, near(200.0 / 3, 1e-9));  // half of "a and b" is right
    const Predictor<float> predictor(load_run(folder.path()), data);
    CHECK(predictor.predict(data.graph.ids(0)[0]).labels.size() == 2);
}

TEST_CASE("the choice of model follows the memory budget") {
    const auto data = academic_graph<float>({.authors = 40, .width = 64});
    const auto chosen = [&](std::size_t budget) {
        return choose_model(
            data,
            {.relations = {.order = 2}, .task = {.memory_budget = budget}, .fit = {.epochs = 1}});
    };
    const auto width = [&](std::size_t budget) {
        return train_run(data, chosen(budget).options)
            .model->as<PathModel<float>>()
            ->options()
            .max_width;
    };
    // Seven channels of features, one of 4 classes and one of 6 counts take 160 (7 w + 10) bytes.
    CHECK(width(100'000) == 0);
    CHECK(width(40'000) == 30);
    CHECK_THAT(chosen(40'000).reason, has("once projected"));
    CHECK(chosen(10'000).options.model.get<RegatherOptions>().neighbors.entries > 0);
    CHECK(chosen(10'000).options.task.batch_size > 0);
}

TEST_CASE("pruning finds the one telling edge type of a dozen", "[slow]") {
    const auto data = many_edge_types(12);
    RunOptions options = choose_model(data, {.task = {.train = 0.6, .batch_size = 60}}).options;
    CHECK(options.pruning.keep == 64);
    options.pruning.keep = 8;
    options.relations.order = 2;
    options.fit.epochs = 20;
    const Run<float> run = train_run(data, options);
    const auto names = run.model->as<PathModel<float>>()->paths().names();
    CHECK(names.size() == 8);
    CHECK_THAT(detail::join(names), has("e7/~e7"));
    CHECK(run.result.test.micro_f1 > 95);
}

}  // namespace
}  // namespace testing
