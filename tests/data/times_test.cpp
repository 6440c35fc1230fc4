#include "hgnn/formats/time.hpp"
#include "hgnn/relations/relation_paths.hpp"
#include "hgnn/run/detail/encode_vertex.hpp"
#include "hgnn/run/graph_update.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/memory_data.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// People place orders, which have items, and rate shops. Times are days.
Visits dated_visits() {
    Visits tables;
    tables.manifest = detail::Json::parse(R"({
        "vertices": {
            "item": {"file": "items.csv", "id": "id", "time": {"via": "of"}, "features": ["n"]},
            "order": {"file": "orders.csv", "id": "id", "time": "t", "features": ["x", "c"]}},
        "edges": {
            "of": {"file": "items.csv", "from": {"type": "item", "column": "id"},
                   "to": {"type": "order", "column": "order"}},
            "by": {"file": "orders.csv", "from": {"type": "order", "column": "id"},
                   "to": {"type": "person", "column": "person"}},
            "rates": {"file": "rates.csv", "from": {"type": "person", "column": "person"},
                      "to": {"type": "shop", "column": "shop", "delimiter": "|"},
                      "time": "t", "features": ["stars"]}},
        "labels": {"type": "person", "file": "y.csv", "id": "person", "time": "t", "column": "y",
                   "horizon": 2},
        "split": {"validation": 5, "test": 7}})");
    tables.write("orders.csv", "id,person,t,x,c\n1,b,1,1,p\n2,a,2,3,q\n3,a,5,4,r\n4,b,8,2,p\n");
    tables.write("items.csv", "id,order,n\n1,2,10\n2,1,30\n3,4,40\n4,,50\n5,9,60\n");
    tables.write("rates.csv", "person,shop,t,stars\na,s,1,1\na,s|u,2,5\nb,,3,9\nb,u,7,4\n");
    tables.write("y.csv", "person,t,y\nb,3,n\na,7,y\na,3,y\nb,5,y\nb,3,n\na,4,\na,,n\n");
    return tables;
}

Timeline timeline_of(Visits& tables) { return tables.load().timeline.value_or(Timeline()); }

TEST_CASE("a manifest with times gives examples, and a split by time") {
    Visits tables = dated_visits();
    const auto data = tables.load();
    const Timeline timeline = timeline_of(tables);
    CHECK(!timeline.dates);
    CHECK(timeline.examples == std::vector<Example>{{1, 3}, {0, 3}, {0, 5}, {1, 7}});
    CHECK(timeline.labels.targets(timeline.labels.labelled()) ==
          Relation<>(4, 2, std::vector<Relation<>::Entry>{{0, 1}, {1, 0}, {2, 1}, {3, 1}}));
    CHECK(timeline.split == Split{{0, 1}, {2}, {3}});
    CHECK(timeline.fitted_before == 5);
    CHECK(timeline.horizon == 2);
    CHECK(timeline.vertex_times.at("order") == std::vector<Time>{1, 2, 5, 8, always});
    CHECK(timeline.vertex_times.at("item") == std::vector<Time>{2, 1, 8, never, never});
    CHECK((!data.shares && !data.split && data.labels.labelled().empty()));
    CHECK(data.features["order"] ==
          Matrix<float>{{-1, 1, 0}, {1, 0, 1}, {2, 0, 0}, {0, 1, 0}, {0, 0, 0}});
    const EdgeRows<float>& rates = data.edge_tables.at("rates");
    CHECK(rates.from == std::vector<Vertex>{1, 1, 1, 0});
    CHECK(rates.to == std::vector<Vertex>{0, 0, 1, 1});
    CHECK(rates.times == std::vector<Time>{1, 2, 2, 7});
    CHECK(rates.features == Eigen::Vector4f(-1, 1, 1, 0.5F));
    CHECK_THAT(tables.notes(), has("rows with a blank 't', which are no examples: 1") &&
                                   !has("repeated 'rates'") && !has("never saw"));

    LoadOptions later = tables.options();
    later.encoding = data.encoding;
    later.labels = false;
    CHECK(!load_dataset("m.json", later).timeline);
    later.timed = true;
    const auto again = load_dataset("m.json", later);
    CHECK(again.timeline.value_or(Timeline()).vertex_times == timeline.vertex_times);
    CHECK(again.labels.type() == "person");
    CHECK(again.edge_tables.at("rates").features == rates.features);
    tables.patch(R"({"edges": {"rates": {"features": null}}})").options();
    CHECK_FAILS(DataError, "was trained on [stars]", load_dataset("m.json", later));
}

TEST_CASE("later rows change neither the encoding nor the features of earlier ones") {
    const auto data = dated_visits().load();
    Visits tables = dated_visits();
    tables.write("orders.csv", "id,person,t,x,c\n1,b,1,1,p\n2,a,2,3,q\n3,a,5,4,r\n4,a,9,,z\n");
    tables.write("items.csv", "id,order,n\n1,2,10\n2,1,30\n3,4,1e9\n");
    tables.write("rates.csv", "person,shop,t,stars\na,s,1,1\na,s|u,2,5\n");
    const auto changed = tables.load();
    CHECK(changed.encoding == data.encoding);
    CHECK(changed.features["order"].topRows(3) == data.features["order"].topRows(3));
    CHECK(changed.features["item"].topRows(2) == data.features["item"].topRows(2));
    tables.write("items.csv", "id,order,n\n1,2,\n2,1,\n3,4,new\n");
    CHECK(tables.load().features["item"].cols() == 0);
}

TEST_CASE("without a split, examples are divided at about 70 and 85 percent of them") {
    Visits tables = dated_visits();
    std::string labels = "person,t,y\n";
    for (int n = 0; n < 40; ++n) {
        labels += detail::concat(n % 2 == 0 ? "a," : "b,", n / 2, ",c", n % 3, '\n');
    }
    tables.write("y.csv", labels).patch(R"({"split": null})");
    CHECK_THAT(tables.notes(),
               has("28 to train on, 6 for validation from 14, and 6 for the test from 17"));
    tables.write("y.csv", "person,t,y\na,1,p\nb,1,q\n");
    CHECK_THAT(tables.notes(), has("all examples have the time 1, so they are split at random"));
}

TEST_CASE("labels without a time have that of their vertex, or leave times unused") {
    Visits tables = dated_visits();
    tables.write("y.csv", "person,y,part\n1,p,train\n2,q,train\n3,p,val\n4,q,test\n");
    tables.patch(R"({"labels": {"type": "order", "time": null}})");
    CHECK(timeline_of(tables).examples == std::vector<Example>{{0, 1}, {1, 2}, {2, 5}, {3, 8}});
    tables.patch(R"({"split": null})");
    tables.patch(R"({"split": {"file": "y.csv", "id": "person", "column": "part"}})");
    CHECK(timeline_of(tables).fitted_before == 5);
    tables.write("y.csv", "person,y,part\n1,p,train\n2,q,val\n3,p,train\n");
    CHECK_FAILS(DataError, "not in the order of time", tables.load());
    tables.write("y.csv", "person,y\na,p\nb,q\n");
    tables.patch(R"({"labels": {"type": "person", "horizon": null}, "split": null})");
    CHECK(!tables.load().timeline);
    CHECK_THAT(tables.notes(), has("the times of vertices and edges are not used"));
}

TEST_CASE("mistakes about times are named") {
    const auto [patch, complaint] = GENERATE(table<std::string, std::string>({
        {R"({"split": {"test": "2020-01-01"}})", "split.test: the times in the tables are plain"},
        {R"({"split": {"test": 5}})", "validation must start before the test"},
        {R"({"split": {"validation": 1}})", "no example is before 1"},
        {R"({"labels": {"horizon": "3d"}})", "labels.horizon: the times in the tables are plain"},
        {R"({"labels": {"horizon": "3 moons"}})", "expected a duration"},
        {R"({"labels": {"time": null}})", "the examples have no times"},
        {R"({"labels": {"date_format": "unix"}})", "all dates or all plain numbers"},
        {R"({"labels": {"task": "regression"}})", "the label 'n' is not a plain number"},
        {R"({"labels": {"file": "rates.csv", "column": "stars"}})", "show the model its answers"},
        {R"({"vertices": {"order": {"time": {"via": "of"}}}})", "leads back"},
        {R"({"vertices": {"order": {"time": {"via": "by"}}}})", R"(which has no "time")"},
        {R"({"vertices": {"item": {"time": {"via": "by"}}}})", "not an edge type of 'item'"},
    }));
    const std::string& wrong = patch;
    CHECK_FAILS(DataError, complaint, dated_visits().patch(wrong).load());
}

TEST_CASE("dates are read where the whole column leaves no doubt") {
    Visits tables;
    tables.patch(R"({"edges": {"visits": {"time": "t"}}})");
    const auto first = [&](const char* a, const char* b) {
        tables.write("visits.csv", detail::concat("person,shop,t\n1,s,", a, "\n2,s,", b, "\n"));
        return tools::format_time(detail::dated(tables.load().edge_tables.at("visits").times.at(0)),
                                  true);
    };
    CHECK(first("3/4/2020", "3/25/2020") == "2020-03-04");
    CHECK(first("3/4/20 1:05 PM", "25/3/20") == "2020-04-03T13:05:00Z");
    CHECK(first("04.03.2020", "") == "2020-03-04");
    CHECK(first("2020/03/04", "2020-03-05") == "2020-03-04");
    CHECK(first("4 Mar 2020", "5 March 2020") == "2020-03-04");
    CHECK_FAILS(DataError, R"("date_format": "%d/%m/%Y" or "%m/%d/%Y")",
                first("3/4/2020", "3/5/2020"));
    CHECK_FAILS(DataError, "visits.csv:3: '25/3/2020'", first("3/25/2020", "25/3/2020"));
    tables.patch(R"({"date_format": "%d/%m/%Y"})");
    CHECK(first("3/4/2020", "3/5/2020") == "2020-04-03");
}

TEST_CASE("a date is a feature, and any other number is held near its training range") {
    Visits tables;
    tables.write("people.csv", "person,a,b,group\n1,13/1/2020,0,x\n2,15/1/2020,2,y\n");
    const auto data = tables.load();
    CHECK(data.encoding.at("person")[0].date);
    detail::CategoryPairs pairs;
    detail::Notes notes;
    CHECK(detail::encode_vertex({"person", "9", {{"a", "24/1/2020"}, {"b", "-1e30"}}},
                                data.encoding, data.cell_formats, 2, 0, pairs,
                                notes) == Matrix<float>{{10, -6}});
    tables.write("people.csv", "person,a,b,group\n1,2020-01-14,99999999,x\n2,15/1/2020,4,y\n");
    LoadOptions options = tables.options();
    options.encoding = data.encoding;
    const auto later = load_dataset("m.json", options);
    CHECK(later.features["person"].topRows(2) == Matrix<float>{{0, 6}, {1, 3}});
    CHECK_THAT(detail::join(later.notes), has("'b' has 1 values far outside the training range of "
                                              "0 to 2 (first '99999999' at people.csv:2)"));
}

TEST_CASE("labels are numbers if they have fractions, or many values that are not codes") {
    const auto labels = [](const auto& label_of, const char* keys = "{}") {
        std::string people = "person,a,b,group\n";
        for (int n = 0; n < 100; ++n) {
            people += detail::concat(n, ",1,1,", label_of(n), '\n');
        }
        return Visits().write("people.csv", people).patch(keys).load().labels;
    };
    CHECK(labels([](int n) { return n % 3 * 0.5; }).values(std::vector<Vertex>{1, 2}) ==
          std::vector{0.5, 1.0});
    CHECK(labels([](int n) { return n * n; }).numeric());
    CHECK(labels([](int n) { return n % 5; }).classes() == 5);
    CHECK(labels([](int n) { return n % 25; }).classes() == 25);
    CHECK(labels([](int n) { return n % 5; }, R"({"labels": {"task": "regression"}})").numeric());
    CHECK(labels([](int n) { return n; }, R"({"labels": {"task": "classification"}})").classes() ==
          100);
}

TEST_CASE("relations from a column have their own features, and may be one-way") {
    Visits tables;
    tables.write(
        "visits.csv",
        "person,shop,is,n,c\n1,s,buys,1,\n2,s,sees,,p\n3,u,buys,3,\n3,u,buys,2,\n4,u,sees,,q\n");
    tables.patch(
        R"({"edges": {"visits": {"relation": "is", "features": ["n", "c"], "reverse": false}}})");
    const auto data = tables.load();
    CHECK(data.edge_tables.at("buys").from == std::vector<Vertex>{0, 2, 2});
    CHECK(data.encoding.at(edge_encoding_key("buys")).at(0).mean == 2);
    CHECK(data.edge_tables.at("sees").features == Matrix<float>{{1, 0}, {0, 1}});
    CHECK(data.graph.schema().steps() == std::vector<Step>{{0, false}, {1, false}});
    CHECK_FAILS(ArgumentError, "is one-way", named_paths(data.graph.schema(), {"buys/~buys"}));
}

TEST_CASE("the Formula 1 tasks have their published splits", "[data]") {
    SKIP_WITHOUT_DATA();
    const auto sizes = [](const char* task) {
        const Split split =
            load_dataset((data_dir() / "f1" / task).string()).timeline.value_or(Timeline()).split;
        return detail::concat(split.train.size(), '/', split.validation.size(), '/',
                              split.test.size());
    };
    CHECK(sizes("dnf.json") == "11411/566/702");
    CHECK(sizes("top3.json") == "1353/588/726");
    CHECK(sizes("position.json") == "7453/499/760");
}

}  // namespace
}  // namespace testing
