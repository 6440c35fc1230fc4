#include <set>

#include "hgnn/data/detail/fit_categories.hpp"
#include "hgnn/run.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/memory_data.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

RunOptions brief_path_run(const std::filesystem::path& folder = {}) {
    return {.model = PathOptions{.hidden = 8},
            .just = {.dimension = 4, .walks = 2, .length = 5, .window = 2},
            .task = {.train = 0.5, .validation = 0.25},
            .fit = {.epochs = 8, .learning_rate = 0.03},
            .folder = folder};
}

Predictor<float> predictor_on(const Run<float>& run, Visits& tables, bool strict = false) {
    return {run, load_data_for(run, "m.json", tables.options(strict)), {.strict = strict}};
}

TEST_CASE("new data may lack a relation of the run, or bring one that it lacks") {
    Visits tables;
    tables.patch(R"({"edges": {"visits": {"relation": "is", "to": {"type": {"column": "t"}}}}})");
    const std::string rows =
        "person,is,t,shop\n1,at,shop,101\n2,at,shop,102\n3,at,shop,101\n4,at,shop,103\n";
    const auto run =
        train_run(tables.write("visits.csv", rows + "1,at,bar,7\n2,owns,shop,101\n").load(),
                  brief_path_run());
    tables.write("visits.csv", rows + "3,rents,car,9\n");
    const auto predictor = predictor_on(run, tables);
    CHECK(named_edges(predictor.graph()) ==
          std::vector<std::string>{"person.at.shop 1 101", "person.at.shop 2 102",
                                   "person.at.shop 3 101", "person.at.shop 4 103"});
    CHECK_THAT(detail::join(predictor.notes()),
               has("the data has no 'owns' edges") && has("no 'person.at.bar' edges") &&
                   has("edges of the type 'rents', which training never saw, left out: 1"));
    CHECK(predictor.predict_all().size() == 4);
    CHECK(predictor.updated({.edges = {{"person.at.bar", "4.0", "7"}}}).predict("4.0").id == "4");
    CHECK_FAILS(DataError, "`strict` refuses that", predictor_on(run, tables, true));
}

TEST_CASE("a broken join is refused when predicting too") {
    Visits tables;
    const auto run = train_run(tables.load(), brief_path_run());
    tables.write("visits.csv", "person,shop\nP1,S1\nP2,S2\nP3,S3\n");
    CHECK_FAILS(DataError, "It has 'P1', and the other side has '1'", predictor_on(run, tables));
    // The tables agree with each other now, but the run knows none of their ids.
    tables.write("people.csv", "person,a,b\nP1,1,1\nP2,2,2\nP3,3,3\n");
    CHECK_FAILS(DataError, "the data: none of its 3 person ids are among the 4 of the run",
                predictor_on(run, tables));
    CHECK(predictor_on(run, tables.write("visits.csv", "person,shop\nP1,101\n"))
              .predict_all()
              .size() == 3);
    tables.write("visits.csv", "person,shop\nP1,S1\n").patch(R"({"allow_unmatched": true})");
    CHECK(predictor_on(run, tables).predict_all().size() == 3);
}

TEST_CASE("a run that knows its ids as 1.0 still finds them") {
    Visits tables;
    auto run = train_run(tables.load(), brief_path_run());
    const auto before = predictor_on(run, tables).predict("3").probabilities;
    IdTable reals;
    for (const char* id : {"101.0", "102.0", "103.0"}) {
        reals.add(id);
    }
    run.embedding.ids[1] = reals;
    tables.write("visits.csv", "person,shop\n1,101.0\n2,102.0\n3,101.0\n4,102.0\n4,103.0\n");
    CHECK(predictor_on(run, tables).predict("3").probabilities == before);
}

TEST_CASE("a row without an id has its training label only while it has its cells") {
    Visits tables;
    tables.patch(R"({"vertices": {"person": {"id": "#row"}}, "labels": {"id": "#row"},
        "edges": {"visits": {"file": "people.csv", "from": {"column": "#row"}}}})");
    const std::string rows = "shop,a,b,group\n7,1,2,x\n7,2,1,y\n8,1,1,x\n8,3,3,y\n";
    const auto run = train_run(tables.write("people.csv", rows).load(), brief_path_run());
    const auto label_sources = [&](const std::string& text) {
        std::set<std::string> ids;
        for (const char* shop : {"7", "8"}) {
            for (const auto& channel :
                 predictor_on(run, tables.write("people.csv", text + shop + ",0,0,\n"))
                     .explain("5")) {
                for (const auto& source : channel.name.ends_with("(labels)")
                                              ? channel.neighbors
                                              : std::vector<ExplainedNeighbor>()) {
                    ids.insert(source.id);
                }
            }
        }
        return ids;
    };
    const std::set<std::string> trained = label_sources(rows);
    REQUIRE(!trained.empty());
    std::set<std::string> reversed;
    std::set<std::string> put_back;
    for (const std::string& id : trained) {
        reversed.insert(std::to_string(5 - std::stoi(id)));
        put_back.insert('-' + id);
    }
    CHECK(label_sources("shop,a,b,group\n8,3,3,y\n8,1,1,x\n7,2,1,y\n7,1,2,x\n") == reversed);
    CHECK(label_sources("shop,a,b,group\n7,2,2,x\n7,2,3,y\n8,1,2,x\n8,3,1,y\n") == put_back);
}

/// Each of 150 brands has 6 people of one group, and 20 more people have a brand of their own.
Visits branded_people() {
    std::string people = "person,brand,group\n";
    std::string visits = "person,shop\n";
    Random random(1);
    for (int n = 0; n < 920; ++n) {
        const int brand = n < 900 ? n % 150 : n;
        people += detail::concat(n, ",b", brand, ',', brand % 2, '\n');
        visits += detail::concat(n, ',', random.below(3), '\n');
    }
    Visits tables;
    tables.patch(R"({"vertices": {"person": {"features": [{"column": "brand", "width": 2}]}}})");
    return tables.write("people.csv", people).write("visits.csv", visits);
}

TEST_CASE("many categories are folded and reduced, and their labels still reach the model") {
    const TemporaryFolder folder;
    Visits tables = branded_people();
    const auto data = tables.load();
    CHECK(data.features["person"].cols() == 2);
    CHECK(data.features.categories("person").at("brand").entries() == 900);
    CHECK_THAT(tables.notes(),
               has("170 categories, reduced to 2 features") && has("20 rare categories"));
    RunOptions options = brief_path_run(folder.path());
    options.model = PathOptions{.hidden = 16, .hidden_dropout = 0};
    options.task.batch_size = 64;
    const auto trained = train_run(data, options);

    const auto run = load_run(folder.path());
    const auto predictor = predictor_on(run, tables);
    CHECK(predictor.predict("5").probabilities ==
          predictor_on(trained, tables).predict("5").probabilities);
    // None of the people whom the run knows are in these tables.
    std::string people = "person,brand\n";
    std::string visits = "person,shop\n";
    GraphUpdate update;
    for (int n = 0; n < 150; ++n) {
        people += detail::concat('n', n, ",b", n, '\n');
        visits += detail::concat('n', n, ',', n % 3, '\n');
        update.edges.push_back({"visits", detail::concat('n', n), detail::concat(n % 3)});
        update.vertices.push_back(
            {"person", detail::concat('n', n), {{"brand", detail::concat('b', n)}}});
    }
    tables.write("people.csv", people).write("visits.csv", visits);
    for (const auto& later : {predictor_on(run, tables), predictor.updated(update)}) {
        int right = 0;
        for (int n = 0; n < 150; ++n) {
            right +=
                later.predict(detail::concat('n', n)).labels[0] == detail::concat(n % 2) ? 1 : 0;
        }
        CHECK(right > 135);
    }
}

TEST_CASE("the labels of a category are those of the known vertices in other folds") {
    const auto data = branded_people().load();
    const Relation<>& members = data.features.categories("person").at("brand");
    const detail::PathChannels channels(
        named_paths(data.graph.schema(), {"visits"}), data.features.widths(),
        {.classes = 2, .folds = 1000, .category_columns = {"brand"}});
    const std::vector<Vertex> known = {0, 150, 300, 1};
    const auto channel = channels.all().at(1);
    REQUIRE(channels.name(channel) == "brand (labels)");
    const Matrix<double> means =
        channels
            .compute(data.graph, data.features,
                     {data.graph, data.labels, known, {{"brand", members}}})
            .middleCols(channel.first, channel.width)
            .cast<double>();
    CHECK(distance(means.row(0), Matrix<double>{{2.0 / 3, 0, 2.0 / 3}}) < 1e-6);
    CHECK(distance(means.row(450), Matrix<double>{{0.75, 0, 0.75}}) == 0);
    CHECK(distance(means.row(151), Matrix<double>{{0, 0.5, 0.5}}) == 0);
    CHECK(means.row(1).isZero(0));
}

TEST_CASE("a column's width follows from its rows, and not from its categories") {
    const auto fitted = [](int rows, int categories) {
        detail::TextColumn cells;
        for (int n = 0; n < rows; ++n) {
            cells.push_back(std::to_string(n % categories));
        }
        ColumnEncoding encoding{.categorical = true};
        std::size_t bytes = 1U << 20U;
        detail::fit_categories(cells, 0, bytes, encoding);
        return encoding.width();
    };
    CHECK(fitted(1000, 1000) == 1000);
    CHECK(fitted(1001, 1001) == 1);
    CHECK(fitted(3003, 1001) == 128);
    CHECK(fitted(130'000, 64) == 64);
    CHECK(fitted(130'000, 1000) == 32);
}

}  // namespace
}  // namespace testing
