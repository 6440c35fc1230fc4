#include <map>
#include <set>
#include <sstream>

#include "hgnn/formats/time.hpp"
#include "hgnn/inputs/past_channels.hpp"
#include "hgnn/run.hpp"
#include "hgnn/tables/table.hpp"
#include "hgnn/tasks/forecasts/forecast_training.hpp"
#include "hgnn/tasks/forecasts/summary_columns.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/timed_shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

ForecastRun<float> forecast_run(Visits tables, const detail::Json& settings,
                                const std::filesystem::path& folder = {}) {
    const TimedDataset data(tables.load());
    return train_planned(data, plan_run(data, {settings, folder}));
}

Forecaster<float> forecaster_on(const ForecastRun<float>& run, Visits tables,
                                std::optional<Time> at) {
    return {run, load_data_for(run, "m.json", tables.options()), {.at = at}};
}

std::map<std::string, std::vector<float>> all_forecasts(const Forecaster<float>& forecaster) {
    std::map<std::string, std::vector<float>> all;
    for (const auto& forecast : forecaster.predict_all()) {
        all[forecast.id] = forecast.probabilities;
    }
    return all;
}

std::string weight_bytes(const ForecastRun<float>& run) { return encode_parameters(*run.model); }

/// The exported summaries of one example, in the user's units.
std::map<std::string, double> summaries_of(Visits& tables, const Example& example,
                                           const ForecastOptions& options = {}) {
    const TimedDataset data(tables.load());
    detail::ForecastTraining training(data, options);
    const Matrix<float> row =
        detail::PastChannels(training.shape()).compute(training.history(), {&example, 1});
    std::map<std::string, double> values;
    for (Index n = 0;
         const auto& column : detail::summary_columns(training.shape(), training.task().class_names,
                                                      training.task().objective)) {
        values[column.name()] = column.value(row(0, n++));
    }
    return values;
}

Visits one_buyer() {
    Visits tables = timed_shop(0);
    tables.patch(
        R"({"vertices": {"review": null}, "edges": {"by": null, "of": null}, "split": {"validation": 20, "test": 30}})");
    tables.write("people", "customer,age\na,30\nb,40\n");
    tables.write("orders",
                 "customer,product,day,total,way\na,p,3,50,cash\na,p,1,10,card\na,q,2,30,card\na,p,"
                 "5,999,card\nb,q,4,20,card\n");
    return tables.write("labels",
                        "customer,day,size\na,2,big\nb,2,small\na,4,small\na,20,big\na,30,big\n");
}

TEST_CASE("the summaries of an example are of what was strictly before it") {
    Visits tables = one_buyer();
    auto values = summaries_of(tables, {0, 5});
    const double a = std::exp(-1.0 / 3);  // the median gap is 1, and the first scale 3
    for (const auto& [name, value] : std::map<std::string, double>{
             {"age", 30},
             {"mean(buys: total)", 30},
             {"minimum(buys: total)", 10},
             {"maximum(buys: total)", 50},
             {"latest(buys: total)", 50},
             {"mean over 3(buys: total)", (50 + 30 * a + 10 * a * a) / (1 + a + a * a)},
             {"mean(buys: way=card)", 2.0 / 3},
             {"count(buys)", 3},
             {"count over 3(buys)", a * a * (1 + a + a * a)},
             {"time since latest(buys)", 2},
             {"time since first(buys)", 4},
             // Of p, q and p again, the shares are 1, 1/2 and 1/4; p has two orders, as q has.
             {"mean(buys/~buys: total)", (1.25 * 30 + 0.5 * 25) / 1.75}}) {
        INFO(name);
        CHECK_THAT(values.at(name), near(value, 1e-3));
    }
    CHECK(summaries_of(tables, {0, 1}).at("any(buys)") == 0);
    CHECK_THAT(summaries_of(tables, {0, 25}, {.frozen_at = 5}).at("maximum(buys: total)"),
               near(50, 1e-3));
}

TEST_CASE("a label is an input only once its horizon has passed") {
    Visits tables = one_buyer();
    CHECK_FALSE(summaries_of(tables, {0, 9}, {.labels = false}).contains("count((labels))"));
    tables.patch(R"({"labels": {"horizon": 3}})");
    CHECK(summaries_of(tables, {0, 5}).at("count((labels))") == 0);
    CHECK(summaries_of(tables, {0, 7}).at("latest((labels): label=big)") == 1);
    CHECK(summaries_of(tables, {0, 8}).at("latest((labels): label=big)") == 0);
}

TEST_CASE("the future changes no bit of a run or of a forecast") {
    const auto [seed, settings, patch] = GENERATE(table<int, std::string, std::string>({
        {1, R"({"epochs": 2, "hidden": 4})", "{}"},
        {2, R"({"epochs": 2, "hidden": 4, "order": 3, "dropout": 0.1})",
         R"({"labels": {"horizon": 3}})"},
        {1, R"({"epochs": 2, "hidden": 4, "model": "paths"})", "{}"},
        {2, R"({"epochs": 2, "hidden": 4, "model": "paths", "order": 3, "dropout": 0.1})",
         R"({"labels": {"horizon": 3}})"},
        {3, R"({"epochs": 1, "hidden": 2, "model": "regather", "neighbors": 3})", "{}"},
        {1, R"({"epochs": 1, "hidden": 2, "model": "rgcn", "neighbors": 3})",
         R"({"labels": {"horizon": 3}})"},
        {2, R"({"epochs": 1, "hidden": 2, "heads": 1, "model": "hgt", "neighbors": 2})", "{}"},
    }));
    const auto shop = [&, own = seed, more = patch](Future future, int from) {
        return timed_shop(own, future, from).patch(more);
    };
    const auto run = forecast_run(shop(Future::kept, 100), detail::Json::parse(settings));
    for (const Future future : {Future::deleted, Future::changed}) {
        CHECK(weight_bytes(forecast_run(shop(future, 71), detail::Json::parse(settings))) ==
              weight_bytes(run));
        const int from = 30 + 17 * seed;
        const auto forecasts = all_forecasts(forecaster_on(run, shop(Future::kept, 100), from));
        CHECK(all_forecasts(forecaster_on(run, shop(future, from), from)) == forecasts);
        CHECK(all_forecasts(forecaster_on(run, shop(future, from - 10), from)) != forecasts);
    }
}

TEST_CASE("a run that forecasts is saved, scored again, and gives reasons") {
    const TemporaryFolder folder;
    Visits tables = timed_shop(4);
    const auto trained = forecast_run(
        tables,
        {{"epochs", 25}, {"order", 1}, {"dropout", 0}, {"hidden", 16}, {"learning_rate", 0.01}},
        folder.path());
    CHECK(trained.result.test.auc == 100);
    CHECK_THAT(detail::read_file(folder / "report.html"), has("forecasts"));
    const auto run = load_forecast_run(folder.path());
    CHECK(evaluate_run(run, load_labelled_for(run, "m.json", tables.options())).scores.log_loss ==
          trained.result.test.log_loss);

    const auto forecaster = forecaster_on(run, tables, std::nullopt);
    CHECK(forecaster.predict("2").labels[0] == "big");
    CHECK(forecaster.predict("2").probabilities ==
          all_forecasts(forecaster_on(trained, tables, std::nullopt)).at("2"));
    const Reason first = forecaster.reasons("2").at(0);
    CHECK((first.path == "buys" && first.column == "total" && first.effect > 0 &&
           first.value > first.usual));

    std::get<std::string>(tables.files["people"]) += "new,\n";
    tables.patch(R"({"labels": null, "split": null})");
    const auto newcomer = forecaster_on(run, tables, std::nullopt).predict("new");
    CHECK_FALSE(newcomer.evidence);
    CHECK_THAT(newcomer.probabilities[0], near(0.5, 1e-6));
    tables.patch(R"({"edges": {"buys": {"time": null}}})");
    CHECK_FAILS(ArgumentError, "would see the future", forecaster_on(run, tables, 50));
}

TEST_CASE("a vertex that is its own example sees itself, and nothing else of its time") {
    Visits tables = timed_shop(5);
    tables.patch(
        R"({"labels": {"type": "review", "file": "reviews", "id": "review", "time": null, "column": "stars", "task": "regression"},
                     "vertices": {"review": {"features": ["day"]}}})");
    tables.write("reviews",
                 "review,customer,product,day,stars\nr,1,1,9,1\ns,1,1,9,2\nt,1,1,5,3\nu,1,2,70,"
                 "3\nv,1,2,90,1\n");
    const auto values = summaries_of(tables, {0, 9});
    CHECK_THAT(values.at("day"), near(9, 1e-4));
    CHECK(values.at("any(by)") == 1);
    CHECK_THAT(values.at("count(by/~by)"), near(1, 1e-6));
    const auto run = forecast_run(tables, {{"epochs", 1}, {"order", 1}, {"dropout", 0}});
    CHECK(forecaster_on(run, tables, std::nullopt).predict("t").time == "5");
    CHECK_FAILS(ArgumentError, "'u' does not exist yet",
                forecaster_on(run, tables, 50).predict("u"));
}

TEST_CASE("an edge has the time of its row, and an id without a row may be the future") {
    Visits tables = one_buyer();
    tables.patch(
        R"({"edges": {"pays_by": {"file": "orders", "from": {"type": "customer", "column": "customer"},
                                           "to": {"type": "way", "column": "way"}}}})");
    CHECK_THAT(summaries_of(tables, {0, 3}).at("count(pays_by)"), near(2, 1e-5));
    tables.patch(
        R"({"vertices": {"note": {"file": "notes", "id": "id", "time": "day"}}, "edges": {"has": {"file": "has",
        "from": {"type": "customer", "column": "customer"}, "to": {"type": "note", "column": "id"}}}})");
    tables.write("notes", "id,day\nm,1\nn,2\n").write("has", "customer,id\na,m\na,n\na,unlisted\n");
    CHECK_THAT(summaries_of(tables, {0, 9}).at("count(has)"), near(2, 1e-5));
}

TEST_CASE("examples of one time are split by chance, and labels that ripen late are left out") {
    Visits tables = timed_shop(8);
    CHECK_THAT(tables.patch(R"({"labels": {"horizon": 25}})").notes(),
               has("training examples left out, since their answers are known only after 60: 24"));
    std::string labels = "customer,day,size\n";
    for (int n = 0; n < 12; ++n) {
        labels += detail::concat(n, n % 2 == 0 ? ",50,big\n" : ",50,small\n");
    }
    const Timeline timeline =
        tables.write("labels", labels).patch(R"({"split": null})").load().timeline.value();
    CHECK((timeline.split.train.size() == 9 && timeline.split.test.size() == 1 &&
           timeline.fitted_before == 50));
}

TEST_CASE("what would read the future is refused") {
    Visits tables = timed_shop(6);
    CHECK_FAILS(ArgumentError, "`model` gat is not for forecasts",
                forecast_run(tables, {{"model", "gat"}}));
    CHECK_FAILS(ArgumentError, "would train on the future",
                forecast_run(tables, {{"train_size", 0.5}}));
    CHECK_FAILS(ArgumentError, "`frozen_at` must be a number",
                forecast_run(tables, {{"frozen_at", "2020-01-01"}}));
    CHECK_THROWS_AS(train_run(tables.load()), ArgumentError);
}

TEST_CASE("the exported summaries have a row for each example, and no idle column") {
    const auto exported = path_features(TimedDataset(timed_shop(7).load()), {{{"order", 1}}});
    CHECK(exported.matrix.rows() == 108);
    CHECK((exported.times.back() == "90" && exported.parts.back() == "test"));
    CHECK(std::ranges::count(exported.names, "latest(~by: stars)") == 1);
    CHECK((exported.matrix.colwise().maxCoeff() - exported.matrix.colwise().minCoeff()).minCoeff() >
          0);
}

TEST_CASE("deleting the Formula 1 races from 2010 on changes no bit before then", "[data]") {
    SKIP_WITHOUT_DATA();
    const TemporaryFolder folder;
    std::filesystem::copy(data_dir() / "f1", folder.path());
    std::set<std::string> late;
    for (detail::Table races(folder / "races.csv", {"raceId", "year"}); races.next();) {
        if (races[races.column("year")] >= "2010") {
            late.emplace(races[0]);
        }
    }
    for (const std::string name : {"races", "results", "qualifying", "driver_standings",
                                   "constructor_results", "constructor_standings"}) {
        std::istringstream lines(detail::read_file(folder / (name + ".csv")));
        std::string kept;
        std::vector<std::string_view> cells;
        for (std::string line; std::getline(lines, line);) {
            detail::split_values(line, ",", cells);
            kept += late.contains(std::string(cells[name == "races" ? 0 : 1])) ? "" : line + '\n';
        }
        std::filesystem::remove(folder / (name + ".csv"));
        folder.write(name + ".csv", kept);
    }
    std::vector<std::string> weights;
    std::vector<std::map<std::string, std::vector<float>>> forecasts;
    for (const auto& place : {data_dir() / "f1", folder.path()}) {
        const std::string manifest = (place / "top3.json").string();
        const TimedDataset data(load_dataset(manifest));
        const auto run = train_planned(data, plan_run(data, {{{"order", 3}, {"epochs", 2}}}));
        weights.push_back(weight_bytes(run));
        forecasts.push_back(all_forecasts(
            {run, load_data_for(run, manifest), {.at = tools::parse_time("2010-01-01")}}));
    }
    CHECK(weights[0] == weights[1]);
    CHECK(forecasts[0] == forecasts[1]);
}

}  // namespace
}  // namespace testing
