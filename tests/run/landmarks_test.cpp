#include "hgnn/service.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "hgnn/train/ridge.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/memory_data.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("ridge regression solves its normal equations") {
    Random random(1);
    const auto inputs = random_relation<Weighted<float>, Vertex>(30, 12, 0.3, random);
    const auto centred = [](const Matrix<double>& all) -> Matrix<double> {
        return all.rowwise() - all.colwise().mean();
    };
    const Matrix<double> x = centred(dense(inputs));
    const Matrix<double> y = centred(random_matrix(30, 2, random));
    detail::Ridge ridge(inputs, y.cast<float>());
    const Matrix<float> weights = ridge.weights(2);
    const Matrix<double> w = weights.cast<double>();
    const double penalty = 2 * dense(inputs).squaredNorm() / 30;
    CHECK((times(x.transpose(), y - times(x, w)) - penalty * w).norm() < 0.1 * penalty * w.norm());
    CHECK(
        distance(times(dense(inputs), w).rowwise() + ridge.intercept(weights).cast<double>().row(0),
                 times(x, w)) < 1e-5);
}

/// Each of 400 people visits two of 20 shops, one of them 20 times. If `telling`, the number of
/// that shop decides the person's group and score. The shops' own feature says nothing.
Visits regulars(bool telling, const std::string& patch = "{}") {
    using tools::concat;
    Random random(2);
    std::string people = "person,a,b,group,score,skewed,tags\n";
    std::string visits = "person,shop,times\n";
    std::string shops = "shop,size\n";
    for (int n = 0; n < 400; ++n) {
        const auto usual = random.below(20);
        const auto group = telling ? usual % 2 : random.below(2);
        people += concat(n, ',', random.below(9), ',', random.below(9), ",g", group, ',',
                         10 * group + random.below(2), ',', (usual < 4 ? 10 : 0) + n % 3, ",g",
                         group, n % 2 == 0 ? "|even\n" : "\n");
        visits +=
            concat(n, ",s", usual, ",20\n", n, ",s", (usual + 1 + random.below(19)) % 20, ",1\n");
        shops += n < 20 ? concat('s', n, ',', n / 2, '\n') : "";
    }
    Visits tables;
    tables.write("people.csv", people).write("visits.csv", visits).write("shops.csv", shops);
    return tables
        .patch(R"({"vertices": {"shop": {"file": "shops.csv", "id": "shop", "features": ["size"]}},
                            "edges": {"visits": {"weight": "times"}}})")
        .patch(patch);
}

Service served(Visits& tables, detail::Json settings = detail::Json::object()) {
    const TemporaryFolder folder;
    settings["epochs"] = 1;
    settings.emplace("model", "gat");
    train_any(load_any_data("m.json", tables.options()),
              {.settings = std::move(settings), .folder = folder.path()});
    return {folder.path(), "m.json", {tables.options()}};
}

TEST_CASE("landmarks find which neighbour decides, and serve and explain a new vertex") {
    const bool numbers = GENERATE(false, true);
    Visits tables =
        regulars(true, numbers ? R"({"labels": {"column": "score", "task": "regression"}})" : "{}");
    const Service service = served(tables);
    const double score = leading_figure(service.run().test.figures).value.value();
    CHECK((numbers ? score < 1.5 : score > 99));
    CHECK_THAT(service.run().decisions.at(0), has("added landmarks"));
    CHECK(leading_figure(service.evaluate("m.json", {tables.options()}).scores.figures).value ==
          score);

    const Service later = service.updated({{{"person", "new", {{"a", "1"}, {"b", "2"}}}},
                                           {{"visits", "new", "s7", 20}, {"visits", "new", "s4"}}});
    const auto prediction = later.predict("new");
    CHECK((numbers ? prediction.value > 8 : prediction.labels[0] == "g1"));
    CHECK(later.predict_all().back().probabilities == prediction.probabilities);
    const auto reasons = later.reasons("new");
    const auto reason = std::ranges::find(reasons, "visits", &Reason::path);
    REQUIRE(reason != reasons.end());
    CHECK(reason->text == "visits leads to shop s7 and 1 more");
    CHECK(reason->effect > 0);
}

TEST_CASE(
    "landmarks explain for a model without attention, and keep the median of skewed numbers") {
    Visits tables = regulars(true, R"({"labels": {"column": "skewed", "task": "regression"}})");
    const Service service = served(tables, {{"model", "rgcn"}});
    CHECK(service.explain("7").reasons.at(0).statistic == "landmarks");
    CHECK(leading_figure(service.run().test.figures).value.value() < 1.5);
}

TEST_CASE("landmarks stay out where they tell nothing, or are not wanted") {
    Visits noise = regulars(false);
    CHECK(served(noise).run().decisions.empty());
    Visits telling = regulars(true);
    CHECK(served(telling, {{"landmarks", false}}).run().decisions.empty());
    CHECK(served(telling, {{"paper", true}}).run().decisions.empty());
    Visits several = regulars(true, R"({"labels": {"column": "tags", "delimiter": "|"}})");
    CHECK(served(several).run().decisions.empty());
}

}  // namespace
}  // namespace testing
