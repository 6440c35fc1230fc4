#include "gated_network.hpp"
#include "hgnn/service.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "support/files.hpp"
#include "support/memory_data.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// 120 people rate both of two genres, one high and one low, on the days before their own. Nothing
/// else tells which they like. Each buys a book of that one.
Visits rated_genres(const std::string& patch) {
    using tools::concat;
    Random random(1);
    std::string people = "person,noise,day,likes,score,book\n";
    std::string ratings = "person,genre,day,stars\n";
    for (int n = 0; n < 120; ++n) {
        const auto likes = random.below(2);
        people += concat('p', n, ',', random.below(9), ',', 10 + n, ",g", likes, ',', 10 * likes,
                         ",b", likes + 2 * random.below(2), '\n');
        for (const int genre : {0, 1}) {
            ratings += concat('p', n, ",g", genre, ',', n + random.below(9), ',',
                              (genre == likes ? 4 : 1) + random.below(2), '\n');
        }
    }
    Visits tables{
        detail::Json::parse(R"({
        "vertices": {"person": {"file": "people", "id": "person", "features": ["noise"]},
                     "genre": {"file": "genres", "id": "genre", "features": ["age"]}},
        "edges": {"rates": {"file": "ratings", "from": {"type": "person", "column": "person"},
                            "to": {"type": "genre", "column": "genre"}, "weight": "stars"}},
        "labels": {"type": "person", "file": "people", "id": "person", "column": "likes"}})"),
        {{"people", people}, {"ratings", ratings}, {"genres", "genre,age\ng0,1\ng1,2\n"}}};
    return tables.patch(patch);
}

const Registry& gated_models() {
    static const Registry models = nn::compose("gated", gated_network, {.hidden = 8, .dropout = 0});
    return models;
}

Service trained_service(Visits& tables, const Registry& models = gated_models(),
                        detail::Json settings = {{"epochs", 40}, {"learning_rate", 0.02}}) {
    const TemporaryFolder folder;
    train_any(load_any_data("m.json", tables.options()),
              {.settings = std::move(settings), .folder = folder.path()}, {}, models);
    return {folder.path(), "m.json", {tables.options()}, models};
}

/// Two newcomers, of whom the n-th likes the n-th genre.
GraphUpdate newcomers(const std::string& time = "", bool as_column = false) {
    GraphUpdate update;
    for (const int n : {0, 1}) {
        update.vertices.push_back({"person", tools::concat("new", n), {{"noise", "4"}}});
        for (const int genre : {0, 1}) {
            NewEdge& edge = update.edges.emplace_back(NewEdge{"rates",
                                                              update.vertices.back().id,
                                                              tools::concat('g', genre),
                                                              genre == n ? 5 : 1,
                                                              {},
                                                              time});
            if (as_column) {
                edge.columns["stars"] = tools::concat(*std::exchange(edge.weight, {}));
            }
        }
    }
    return update;
}

Service with_newcomers_loaded(const Service& service, Visits tables) {
    std::get<std::string>(tables.files["people"]) += "new0,4,,,,\nnew1,4,,,,\n";
    std::get<std::string>(tables.files["ratings"]) +=
        "new0,g0,135,5\nnew0,g1,135,1\nnew1,g0,135,1\nnew1,g1,135,5\n";
    return service.with_data("m.json", {tables.options()});
}

TEST_CASE(
    "a composed model finds classes, numbers and forecasts in ratings, also after an update") {
    const auto [patch, time] = GENERATE(table<std::string, std::string>(
        {{"{}", ""},
         {R"({"labels": {"column": "score", "task": "regression"}})", ""},
         {R"({"labels": {"time": "day"}, "edges": {"rates": {"time": "day"}}})", "135"}}));
    INFO(patch);
    Visits tables = rated_genres(patch);
    const Service service = trained_service(tables);
    const Service later = service.updated(newcomers(time));
    const Service loaded = with_newcomers_loaded(service, tables);
    for (const int n : {0, 1}) {
        const auto prediction = later.predict(tools::concat("new", n));
        if (prediction.value) {
            CHECK_THAT(*prediction.value, near(10 * n, 2));
        } else {
            CHECK(prediction.probabilities[n] > 0.9);
        }
        CHECK(prediction.value == loaded.predict(prediction.id).value);
        CHECK(prediction.probabilities == loaded.predict(prediction.id).probabilities);
    }
    CHECK_FAILS(ArgumentError, "`time`", service.updated(newcomers(time.empty() ? "135" : "")));
}

const char* const purchases =
    R"({"labels": null, "links": {"edge": "buys"}, "edges": {"buys": {"file": "people",
    "from": {"type": "person", "column": "person"}, "to": {"type": "book", "column": "book"}}}})";

TEST_CASE(
    "a composed model finds links in ratings, as weights or as features, also after an update") {
    const bool as_column = GENERATE(false, true);
    Visits tables = rated_genres(purchases);
    if (as_column) {
        tables.patch(R"({"edges": {"rates": {"weight": null, "features": ["stars"]}}})");
    }
    const Service service = trained_service(tables);
    const Service later = service.updated(newcomers("", as_column));
    const Service loaded = with_newcomers_loaded(service, tables);
    for (const int n : {0, 1}) {
        const ScoredTarget best = later.recommend(tools::concat("new", n)).targets.at(0);
        CHECK((best.id[1] - '0') % 2 == n);
        CHECK_THAT(best.score,
                   near(loaded.recommend(tools::concat("new", n)).targets.at(0).score, 1e-4));
    }
}

TEST_CASE("a list with added rows is that of the tables with those rows") {
    Visits tables = rated_genres(
        R"({"labels": null, "links": {"edge": "rates"}, "edges": {"rates": {"time": "day"}}})");
    const std::string model = GENERATE("ranker", "nbfnet");
    const Service service =
        trained_service(tables, built_in_models(), {{"model", model}, {"epochs", 1}});
    const RecommendOptions target{.targets = {"g1"}};
    CHECK(service.updated(newcomers("135")).recommend("new0", target).targets.at(0).score ==
          with_newcomers_loaded(service, tables).recommend("new0", target).targets.at(0).score);
}

TEST_CASE("a composed model finds the class of a graph in the weights of its edges") {
    Random random(2);
    GraphDataset data{.class_names = {"low", "high"}};
    std::vector<GraphSet::Edges::Entry> edges;
    for (Vertex n = 0; n < 60; ++n) {
        data.classes.push_back(n % 2);
        edges.push_back({2 * n, 2 * n + 1, 1 + 3 * (n % 2) + random.uniform()});
    }
    data.graphs = {std::vector<Index>(60, 2), {{120, 120, edges}}};
    const auto trials = train_any(data, {.settings = {{"epochs", 40}, {"learning_rate", 0.02}}}, {},
                                  gated_models());
    CHECK(leading_figure(trials[0].test.figures, "micro_f1").value == 100);
}

}  // namespace
}  // namespace testing
