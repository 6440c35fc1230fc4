#include <regex>

#include "hgnn/graph/generators.hpp"
#include "hgnn/run.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("each layered model learns in sampled mini-batches what holds for other vertices") {
    const std::string model = GENERATE("rgcn", "hgt", "simple-hgn", "gtn", "hetgnn");
    INFO(model);
    const auto data = load_dataset("demo");
    const RunRequest request{{{"model", model},
                              {"hidden", model == "rgcn" || model == "gtn" ? 12 : 4},
                              {"dropout", 0.1},
                              {"neighbors", 3},
                              {"batch_size", 50},
                              {"epochs", 12},
                              {"learning_rate", 0.01}}};
    const Scores test = train_planned(data, plan_run(data, request)).result.test;
    CHECK(test.vertices == 420);
    CHECK(test.micro_f1 > 60);  // an author's own features give 25, as chance does
}

TEST_CASE("the saved run of each layered model serves a newcomer") {
    const std::string model = GENERATE("rgcn", "hgt", "simple-hgn", "gtn", "hetgnn");
    INFO(model);
    const TemporaryFolder folder;
    const Dataset<float> data = shop();
    const RunRequest request{{{"model", model},
                              {"hidden", model == "rgcn" || model == "gtn" ? 12 : 4},
                              {"dropout", 0.1},
                              {"neighbors", 3},
                              {"batch_size", 12},
                              {"epochs", 5},
                              {"learning_rate", 0.01},
                              {"dimension", 8},
                              {"walk_length", 20}},
                             folder.path()};
    const Run<float> trained = train_planned(data, plan_run(data, request));

    const Run<float> run = load_run(folder.path());
    CHECK(shop_probabilities(run) == shop_probabilities(trained));

    const Predictor predictor(run, load_data_for(run, fixture("shop/shop.json").string()));
    const HeteroGraph& graph = predictor.graph();
    const auto answer_after_buying = [&](Vertex product) {
        const EdgeType& type = graph.schema().edge_types()[0];
        return predictor
            .updated({.edges = {{type.name, "new", std::string(graph.ids(type.to)[product])}}})
            .predict("new")
            .probabilities;
    };
    CHECK(answer_after_buying(0) != answer_after_buying(5));
}

TEST_CASE("a plan has the model's own defaults, or by one setting the paper's") {
    const auto data = academic_graph<float>({.authors = 40, .areas = 2, .width = 2});
    const auto planned = [&](detail::Json settings) {
        settings["model"] = "regather";
        return plan_run(data, {settings}).options;
    };
    const RunOptions own = planned(detail::Json::object());
    CHECK(own.fit.weight_decay == 0);
    CHECK(own.fit.decoupled_decay == 0.1);
    CHECK(own.task.batch_size == 512);
    CHECK(own.model.get<RegatherOptions>().attention_dropout == 0.2);

    const RunOptions paper = planned({{"paper", true}});
    CHECK(paper.fit.weight_decay == 0.001);
    CHECK(paper.fit.decoupled_decay == 0);
    CHECK(paper.fit.learning_rate == 0.005);
    CHECK(paper.fit.patience == 100);
    CHECK(paper.task.batch_size == 0);
    CHECK(paper.model.get<RegatherOptions>().attention_dropout == 0.6);

    CHECK(planned({{"batch_size", 0}}).task.batch_size == 0);
    CHECK(planned({{"weight_decay", 0}}).fit.decoupled_decay == 0);
    CHECK(planned({{"weight_decay", 0.01}, {"decoupled_decay", 2}}).fit.decoupled_decay == 2);
    CHECK_THROWS_WITH(plan_run(data, {{{"model", "rgcn"}, {"paper", true}}}),
                      has("`paper` does not apply"));
}

TEST_CASE("a planned HAN reads the neighbours that most paths lead to, unless told otherwise") {
    const auto data = academic_graph<float>({.authors = 40, .areas = 2, .width = 2});
    const auto limit = [&](detail::Json settings) {
        settings.update({{"model", "han"}, {"meta_paths", {"writes/~writes"}}});
        const auto own = plan_run(data, {settings}).options.model.get<HanOptions>().neighbors;
        return std::pair(own.entries, own.choice);
    };
    CHECK(limit(detail::Json::object()) == std::pair(Index{8}, RowChoice::most_paths));
    CHECK(limit({{"neighbors", 3}}) == std::pair(Index{3}, RowChoice::sample));
    CHECK(limit({{"neighbors", 0}}).first == 0);
    CHECK(limit({{"paper", true}}).first == 0);
}

TEST_CASE("every remedy that a refusal for memory names is one that works") {
    const auto data = academic_graph<float>({.authors = 100, .areas = 2, .width = 2});
    const std::string paths = "writes/published_in/~published_in/~writes";
    detail::Json settings =
        GENERATE_COPY(detail::Json{{"model", "regather"}},
                      detail::Json{{"model", "regather"}, {"scope", "target"}},
                      detail::Json{{"model", "han"}, {"meta_paths", {paths}}},
                      detail::Json{{"model", "han"}, {"meta_paths", {paths}}, {"scope", "target"}},
                      detail::Json{{"model", "gat"}}, detail::Json{{"model", "rgcn"}},
                      detail::Json{{"model", "hgt"}});
    INFO(settings.dump());
    settings.update({{"epochs", 1}, {"hidden", 1}, {"train_size", 0.3}, {"validation_size", 0}});
    const auto refusal = [&](const detail::Json& more) -> std::string {
        detail::Json all = settings;
        all.update(more);
        try {
            train_planned(data, plan_run(data, {all}));
            return "";
        } catch (const LimitError& error) {
            return error.what();
        }
    };
    // The largest power of two that is too little.
    for (settings["memory_budget"] = 1 << 20; refusal(detail::Json::object()).empty();) {
        settings["memory_budget"] = settings["memory_budget"].get<int>() / 2;
    }
    const std::string message = refusal(detail::Json::object());
    const detail::Json remedies = {{"order", 1},       {"layers", 1},
                                   {"batch_size", 2},  {"neighbors", 1},
                                   {"scope", "batch"}, {"memory_budget", 1 << 30}};
    const std::regex quoted("`([a-z_]+)`");
    int named = 0;
    for (std::sregex_iterator at(message.begin(), message.end(), quoted), end; at != end; ++at) {
        const std::string name = (*at)[1];
        INFO(name);
        CHECK(refusal({{name, remedies.at(name)}}).empty());
        ++named;
    }
    CHECK(named >= 3);
}

}  // namespace
}  // namespace testing
