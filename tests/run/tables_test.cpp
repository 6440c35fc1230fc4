#include "hgnn/run.hpp"
#include "hgnn/run/detail/reasons.hpp"
#include "hgnn/run/trials.hpp"
#include "hgnn/train/tuner.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Customers whose worth is 100 + 10 * the mean total of their orders + the mean of their calls'
/// minutes. They are "big" above 220. The customer "lone" has no order and no cell.
std::string write_ledger(const TemporaryFolder& folder, const std::string& target) {
    Random random(1);
    std::string customers = "id,age,city,worth,big\nlone,,,,\n";
    std::string orders = "id,customer,total\n";
    std::string calls = "customer,desk,minutes\n";
    for (int customer = 0; customer < 200; ++customer) {
        const Index total = random.below(20);
        const Index minutes = 1 + random.below(40);
        const Index worth = 100 + 10 * (total + 1) + minutes;
        customers += detail::concat('c', customer, ',', 20 + random.below(40),
                                    random.below(2) == 0 ? ",Oslo," : ",Lyon,", worth,
                                    worth > 220 ? ",yes\n" : ",no\n");
        orders += detail::concat('a', customer, ",c", customer, ',', total, "\nb", customer, ",c",
                                 customer, ',', total + 2, '\n');
        calls += detail::concat('c', customer, ",d", customer % 3, ',', minutes - 1, "\nc",
                                customer, ",d", customer % 3, ',', minutes + 1, '\n');
    }
    folder.write("customers.csv", customers);
    folder.write("orders.csv", orders);
    folder.write("calls.csv", calls);
    return folder
        .write("ledger.json", replaced(R"({
      "vertices": {"customer": {"file": "customers.csv", "id": "id", "features": ["age", "city"]},
                   "order": {"file": "orders.csv", "id": "id", "features": ["total"]}},
      "edges": {"places": {"file": "orders.csv", "from": {"type": "customer", "column": "customer"},
                           "to": {"type": "order", "column": "id"}},
                "calls": {"file": "calls.csv", "from": {"type": "customer", "column": "customer"},
                          "to": {"type": "desk", "column": "desk"}, "features": ["minutes"]}},
      "labels": {"type": "customer", "file": "customers.csv", "id": "id", "column": "TARGET"}})",
                                       "TARGET", target))
        .string();
}

RunRequest ledger_request(const detail::Json& more, const std::filesystem::path& folder = {}) {
    RunRequest request{.settings = {{"dimension", 4},
                                    {"walks", 2},
                                    {"walk_length", 8},
                                    {"order", 2},
                                    {"epochs", 30},
                                    {"batch_size", 35},
                                    {"learning_rate", 0.02}},
                       .folder = folder};
    request.settings.update(more);
    return request;
}

TEST_CASE("every vertex model predicts numbers, and a saved run scores as it did", "[slow]") {
    const std::string model = GENERATE("paths", "regather", "gat", "han", "logistic");
    INFO(model);
    const TemporaryFolder folder;
    const std::string source = write_ledger(folder, "worth");
    const auto data = load_dataset(source);
    RunRequest request = ledger_request({{"model", model}, {"epochs", 12}}, folder / "run");
    if (model == "han") {
        request.settings["meta_paths"] = {"places"};
    } else if (model == "regather") {
        request.settings.erase("learning_rate");
    } else if (model == "paths") {
        request.settings.update({{"labels", true}, {"hidden", 16}, {"epochs", 40}});
    }
    const Run<float> trained = train_planned(data, plan_run(data, request));
    const Scores& test = trained.result.test;
    CHECK(test.task() == "regression");
    CHECK(test.vertices == 30);
    CHECK((model == "logistic" ||
           test.mae.value_or(1e9) < 0.8 * test.baseline.at(0).value.value_or(0)));
    CHECK_THAT(detail::read_file(folder / "run/report.html"),
               has("Residuals") && has("trivial predictor"));

    const Run<float> run = load_run(folder / "run");
    CHECK(evaluate_run(run, load_labelled_for(run, source)).scores.mae == test.mae);
    const Predictor<float> predictor(run, load_data_for(run, source));
    CHECK(predictor.predict("c1").evidence);
    CHECK_FALSE(predictor.predict("lone").evidence);
    CHECK(predictor.predict("lone").p50 == run.objective.numbers.value_or(NumberScale()).median);
    CHECK_THAT(detail::join(predictor.notes()), has("no evidence: 1, the first 'lone'"));
    const auto later = predictor.updated({.edges = {{"calls", "lone", "d1"}}});
    CHECK(later.predict("lone").evidence);
}

TEST_CASE("the exported channels have names, edge features, and nothing idle or held out") {
    const TemporaryFolder folder;
    auto data = load_dataset(write_ledger(folder, "worth"));
    const auto table = path_features(data, ledger_request(detail::Json::object()));
    const auto column = [&](const std::string& name) {
        REQUIRE(std::ranges::count(table.names, name) == 1);
        return std::ranges::find(table.names, name) - table.names.begin();
    };
    CHECK_THAT(detail::join(table.names),
               has("label mean(calls/~calls: known label)") && !has("mean(places/~places"));
    const Vertex c0 = data.graph.vertex("customer", "c0");
    CHECK_THAT(table.matrix(c0, column("calls edges")), near(std::log(3), 1e-6));
    CHECK_THAT(table.matrix(c0, column("count(places)")), near(std::log(3), 1e-6));
    CHECK_THAT(table.matrix(c0, column("mean(calls.minutes)")),
               near(data.edge_tables.at("calls").features.topRows(2).mean(), 1e-6));
    CHECK(std::ranges::count(table.parts, "train") == 140);

    write_features(folder / "f.csv", table);
    write_features(folder / "f.npy", table);
    CHECK(detail::read_file(folder / "f.csv").starts_with("id,part,label,age,"));
    CHECK(read_npy<float>(folder / "f.npy") == table.matrix);
    CHECK(detail::read_file(folder / "f.rows.csv").starts_with("id,part,label\nlone,,\nc0,"));

    data.split = stratified_split(data.labels, {0.7, 0.15});
    std::vector<double> values(data.labels.rows(), -1);
    for (const Vertex row : data.split->train) {
        values[row] = data.labels.values({&row, 1})[0];
    }
    data.labels = Labels::of_numbers("customer", values);
    CHECK(path_features(data, ledger_request(detail::Json::object())).matrix == table.matrix);

    data.timeline.emplace();
    CHECK_FAILS(ArgumentError, "would see the future", train_run(data));
}

TEST_CASE("removing the top reasons moves a prediction more than removing random ones", "[slow]") {
    const TemporaryFolder folder;
    const auto data = load_dataset(write_ledger(folder, "worth"));
    const RunRequest request = ledger_request({{"labels", true}, {"hidden", 16}});
    const Run<float> run = train_planned(data, plan_run(data, request));
    const auto& model = *run.model->as<PathModel<float>>();
    const Predictor<float> predictor(run, data);
    const auto table = path_features(data, request);
    const Matrix<float> usual = model.usual_input();
    Random random(2);
    double top = 0;
    double any = 0;
    int by_total = 0;
    for (Vertex customer = 1; customer <= 30; ++customer) {
        std::vector<Reason> reasons = predictor.reasons(table.ids[customer]);
        const double whole = predictor.predict(table.ids[customer]).value.value_or(0);
        const auto moved = [&](int count) {
            Matrix<float> row = table.matrix.row(customer);
            for (int r = 0; r < count; ++r) {
                for (const Index n : reasons.at(r).inputs) {
                    row(0, n) = usual(0, n);
                }
            }
            return whole - detail::explained_answers(run.objective, model.outputs_for(row), 0)[0];
        };
        CHECK_THAT(moved(1), near(reasons[0].effect, 1e-3));
        if (reasons[0].path == "places" && reasons[0].column == "total") {
            ++by_total;
            const double total = reasons[0].value.value_or(-1);
            CHECK_THAT(total, near(std::round(total), 1e-4));
            CHECK((total > reasons[0].usual) == (reasons[0].effect > 0));
        }
        top += std::abs(moved(2));
        random.shuffle(reasons);
        any += std::abs(moved(2));
    }
    CHECK(top > 2 * any);
    CHECK(by_total > 20);
    CHECK(predictor.reasons("lone").empty());
}

TEST_CASE("a metric chooses the epoch, also after an interruption, and a threshold is saved") {
    const TemporaryFolder folder;
    const auto data = load_dataset(write_ledger(folder, "big"));
    RunRequest request = ledger_request(
        {{"model", "logistic"}, {"metric", "auc"}, {"threshold", 0.01}, {"epochs", 12}});
    const FitResult whole = train_planned(data, plan_run(data, request)).result;
    CHECK(whole.validation.auc ==
          std::ranges::max(whole.history, {}, &EpochRecord::validation_metric).validation_metric);
    request.folder = folder / "run";
    request.progress = [](const Progress& progress) {
        return progress.stage != "training" || progress.done != 5;
    };
    CHECK_THROWS_AS(train_planned(data, plan_run(data, request)), Cancelled);
    const FitResult resumed = train_planned(data, plan_run(data, request)).result;
    CHECK(resumed.history == whole.history);
    CHECK(resumed.best_epoch == whole.best_epoch);
    for (const auto& prediction : Predictor<float>(load_run(folder / "run"), data).predict_all()) {
        CHECK(prediction.labels.at(0) == (prediction.probabilities[1] > 0.01 ? "yes" : "no"));
    }
    CHECK_THAT(detail::read_file(folder / "run/report.html"), has("Warnings") && has("ROC curve"));
}

TEST_CASE("folds test each label once, and a search reads no test label") {
    const TemporaryFolder folder;
    auto data = load_dataset(write_ledger(folder, "worth"));
    const auto folds = train_trials(
        data, ledger_request({{"model", "logistic"}, {"folds", 4}, {"epochs", 2}}, folder / "run"));
    REQUIRE(folds.size() == 4);
    double sum = 0;
    for (const auto& fold : folds) {
        CHECK(fold.result.test.vertices == 50);
        sum += fold.result.test.mae.value_or(0);
    }
    CHECK_THAT(mean_scores({folds.begin(), folds.end()}).test[0].value.value_or(0), near(sum / 4));
    CHECK(load_run(folder / "run").result.test.mae == folds[0].result.test.mae);

    data.split = stratified_split(data.labels, {0.7, 0.15});
    RunRequest request = ledger_request({{"model", "logistic"}, {"search", true}, {"epochs", 3}});
    request.settings.erase("learning_rate");
    const auto searched = train_trials(data, request).at(0);
    CHECK(searched.varied["learning_rate"] == 0.02);
    std::vector<double> values(data.labels.rows(), -1);
    for (const auto* part : {&data.split->train, &data.split->validation}) {
        for (const Vertex row : *part) {
            values[row] = data.labels.values({&row, 1})[0];
        }
    }
    data.labels = Labels::of_numbers("customer", values);
    CHECK(train_trials(data, request).at(0).result.history == searched.result.history);
}

TEST_CASE("validation leaves a default only for a clear gain") {
    const auto chosen = [](const std::vector<double>& of_order_1) {
        detail::Tuner<int> tuner(3, [&](int order) {
            return order == 1 ? of_order_1 : std::vector<double>{1, 1, 1, 1};
        });
        for (const int other : {2, 1, 4}) {
            tuner.attempt([&](int& order) { order = other; }, 0.02);
        }
        return tuner.best();
    };
    CHECK(chosen({0.5, 0.6, 0.5, 0.4}) == 1);

    CHECK(chosen({0.1, 1.5, 0.2, 1.4}) == 3);
    CHECK(chosen({0.99, 0.99, 0.99, 0.99}) == 3);
    CHECK(chosen({}) == 3);

    const TemporaryFolder folder;
    const auto data = load_dataset(write_ledger(folder, "big"));
    const auto decisions =
        train_trials(data, ledger_request({{"epochs", 2}, {"hidden", 4}})).at(0).decisions;
    CHECK_THAT(detail::join(decisions), has("label propagation") && !has("`order`"));
}

TEST_CASE("a run of format version 1 gives a vertex without evidence about the class shares") {
    const Run<float> run = load_run(fixture(GENERATE("v1/paths", "v1/gat")));
    const Predictor<float> predictor(run, load_data_for(run, fixture("shop/shop.json").string()));
    const auto prediction = predictor.updated({.vertices = {{"customer", "new"}}}).predict("new");
    CHECK_FALSE(prediction.evidence);
    for (const float probability : prediction.probabilities) {
        CHECK_THAT(probability, near(1.0 / 3, 0.17));
    }
}

}  // namespace
}  // namespace testing
