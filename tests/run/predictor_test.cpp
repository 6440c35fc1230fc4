#include "hgnn/tasks/vertices/predictor.hpp"

#include <thread>

#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

const Predictor<float>& shop_predictor() {
    static const Predictor<float> predictor(train_run(shop(), shop_options()), shop());
    return predictor;
}

TEST_CASE("eight threads may predict at once, and get what one call for all gives", "[threads]") {
    const auto& predictor = shop_predictor();
    const auto together = predictor.predict(shop().labels.labelled());
    std::vector<int> agreed(8);
    {
        std::vector<std::thread> threads;
        threads.reserve(agreed.size());
        for (int& count : agreed) {
            threads.emplace_back([&predictor, &together, &count] {
                const ScopedThreads one(1);
                for (const auto& expected : together) {
                    const auto alone = predictor.predict(expected.id);
                    const bool same = alone.probabilities == expected.probabilities &&
                                      alone.embedding == expected.embedding;
                    count += same && predictor.explain(expected.id).size() == 3 ? 1 : 0;
                }
            });
        }
        for (std::thread& thread : threads) {
            thread.join();
        }
    }
    CHECK(agreed == std::vector(8, 36));
}

TEST_CASE("a vertex added after training is classified by its edges") {
    const auto& predictor = shop_predictor();
    const auto later = predictor.updated(
        {.vertices = {{"customer", "typed in", {{"age", "44"}, {"city", "Lyon"}}}},
         .edges = {{"buys", "typed in", "p1"},
                   {"buys", "typed in", "p4"},
                   {"buys", "unknown", "p2"},
                   {"buys", "unknown", "p5"},
                   {"buys", "c0", "novelty"},
                   {"buys", "c3", "novelty"}}});
    CHECK(later.predict("typed in").labels == std::vector<std::string>{"outdoor"});
    CHECK(later.predict("unknown").labels == std::vector<std::string>{"office"});
    CHECK_FAILS(ArgumentError, "no customer with the id 'unknown'", predictor.predict("unknown"));

    const auto features = [&](const char* type, const char* id) -> Matrix<double> {
        return later.features()[type].row(later.graph().vertex(type, id)).cast<double>();
    };
    const ColumnEncoding& age = later.run().encoding.at("customer")[0];
    CHECK(distance(features("customer", "typed in"),
                   Matrix<double>{{(44 - age.mean) / age.deviation, 0, 0, 1, 0}}) < 1e-6);
    const Matrix<double> buyers = later.run().embedding.vectors[0].cast<double>();
    CHECK(distance(features("product", "novelty"), (buyers.row(0) + buyers.row(3)) / 2) < 1e-6);
}

TEST_CASE("new rows in the tables predict as the same update in memory does") {
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("shop"), folder.path());
    folder.write("customers.csv", detail::read_file(folder / "customers.csv") + "new,31,Oslo,\n");
    folder.write("orders.csv",
                 detail::read_file(folder / "orders.csv") + "new,p0,5\nnew,novelty,5\n");
    const auto& run = shop_predictor().run();
    const std::string manifest = (folder / "shop.json").string();
    const auto updated =
        shop_predictor().updated({{{"customer", "new", {{"age", "31"}, {"city", "Oslo"}}}},
                                  {{"buys", "new", "p0"}, {"buys", "new", "novelty"}}});
    CHECK(Predictor(run, load_dataset(manifest, {.encoding = run.encoding}))
              .predict("new")
              .probabilities == updated.predict("new").probabilities);
    CHECK_FAILS(ArgumentError, "not scaled as in training", Predictor(run, load_dataset(manifest)));
}

TEST_CASE("an update reads cells as the manifest says, also from a saved run") {
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("shop"), folder.path());
    folder.write(
        "shop.json",
        replaced(detail::read_file(folder / "shop.json"), R"("id": "customer", "features")",
                 R"("id": "customer", "decimal": ",", "missing": ["-999"], "features")"));
    const auto data = load_dataset((folder / "shop.json").string());
    RunOptions options = shop_options(folder / "run");
    options.just.walks = options.fit.epochs = 1;
    train_run(data, options);
    const Run<float> run = load_run(folder / "run");
    const ColumnEncoding& age = run.encoding.at("customer")[0];
    for (const Predictor<float>& predictor :
         {Predictor(run, data.graph, data.features), Predictor(shop_predictor().run(), data)}) {
        const auto age_of = [&](const char* cell) {
            return predictor.updated({{{"customer", "x", {{"age", cell}}}}})
                           .features()["customer"](36, 0) *
                       age.deviation +
                   age.mean;
        };
        CHECK_THAT(age_of("31,5"), near(31.5, 1e-4));
        // It is read as 1031, and then held within six deviations.
        CHECK_THAT(age_of("1.031"), near(age.mean + 6 * age.deviation, 1e-3));
        CHECK_THAT(age_of("-999"), near(age.mean));
        CHECK_THAT(detail::join(predictor.updated({{{"customer", "x", {{"age", "999"}}}}}).notes()),
                   has("the age of 'x' is '999', far from"));
    }
}

TEST_CASE("updates give the same features in any order, and those of the final tables") {
    const GraphUpdate first{.edges = {{"buys", "new", "p1"}}};
    const GraphUpdate second{.edges = {{"buys", "new", "p2"}}};
    const auto features_of = [](const Predictor<float>& predictor) -> Matrix<float> {
        return predictor.features()["customer"];
    };
    const Matrix<float> expected =
        features_of(shop_predictor().updated({.edges = {first.edges[0], second.edges[0]}}));
    CHECK(same_bits(features_of(shop_predictor().updated(first).updated(second)), expected));
    CHECK(same_bits(features_of(shop_predictor().updated(second).updated(first)), expected));

    const TemporaryFolder folder;
    std::filesystem::copy(fixture("shop"), folder.path());
    folder.write("orders.csv", detail::read_file(folder / "orders.csv") + "new,p1,5\n");
    const auto& run = shop_predictor().run();
    const Predictor loaded(
        run, load_dataset((folder / "shop.json").string(), {.encoding = run.encoding}));
    CHECK_FALSE(same_bits(features_of(loaded), expected));
    CHECK(same_bits(features_of(loaded.updated(second)), expected));
}

TEST_CASE("a graph from memory may list its types in another order") {
    const auto data = shop();
    GraphBuilder builder;
    builder.add_vertex_type("product");
    builder.add_edge_type("buys", "customer", "product");
    builder.add(data.graph);
    Features<float> features(builder.build());
    features.set("customer", data.features["customer"]);
    const auto& run = shop_predictor().run();
    CHECK(Predictor(run, builder.build(), features).predict("c7").probabilities ==
          shop_predictor().predict("c7").probabilities);
    builder.add_edge_type("returns", "customer", "product");
    CHECK_FAILS(ArgumentError,
                "but the model was trained on [customer, product, buys (customer to product)]",
                Predictor(run, builder.build(), features));
}

TEST_CASE("an explanation has the model's own beta and alpha, under the user's names") {
    const auto& predictor = shop_predictor();
    const auto relations = predictor.explain("c0");
    const auto& model = *predictor.run().model->as<Regather<float>>();
    CHECK(relations[0].weight == std::ranges::max(model.relation_weights()));
    double beta = 0;
    for (const ExplainedRelation& relation : relations) {
        beta += relation.weight;
        double alpha = 0;
        for (const ExplainedNeighbor& neighbor : relation.neighbors) {
            alpha += neighbor.weight;
            CHECK(std::stoi(neighbor.id.substr(1)) % 3 == 0);  // the shop's segments never mix
        }
        CHECK_THAT(alpha, near(1, 1e-5));
        CHECK(
            std::ranges::is_sorted(relation.neighbors, std::greater(), &ExplainedNeighbor::weight));
    }
    CHECK_THAT(beta, near(1, 1e-5));
    const auto& bought = std::ranges::find(relations, "buys", &ExplainedRelation::name)->neighbors;
    CHECK(std::ranges::count(bought, "product", &ExplainedNeighbor::type) == 2);
    CHECK(std::ranges::count(bought, "c0", &ExplainedNeighbor::id) == 1);
}

TEST_CASE("one vertex's batch reads only its neighbourhoods") {
    const auto& predictor = shop_predictor();
    const auto batch = predictor.run().model->as<Regather<float>>()->batch(
        predictor.graph(), predictor.features(), {"customer", std::vector{0}});
    CHECK(batch.inputs.size() <= 12 + 4);  // of 36 customers and 12 products
}

TEST_CASE("an update that does not fit the run is refused") {
    const auto add = [](const NewVertex& vertex) {
        return shop_predictor().updated({.vertices = {vertex}});
    };
    CHECK_FAILS(ArgumentError, "'agee' is not a feature column",
                add({"customer", "x", {{"agee", "1"}}}));
    CHECK_FAILS(ArgumentError, "not a plain number", add({"customer", "x", {{"age", "old"}}}));
    CHECK_FAILS(ArgumentError, "has 1 numbers, expected 0", add({"customer", "x", {}, {1}}));
    CHECK_FAILS(ArgumentError, "come from the graph", add({"product", "x", {}, {1}}));
    CHECK(add({"customer", "alone"}).predict("alone").labels.size() == 1);
}

}  // namespace
}  // namespace testing
