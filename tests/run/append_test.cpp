#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/live.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "hgnn/tasks/settings.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

struct Setup {
    const char* patch;  // for the manifest
    const char* model;
    bool clock = false;
};

std::string ledger_manifest(const char* patch) {
    auto manifest = detail::Json::parse(R"({
      "vertices": {"customers": {"file": "customers", "id": "id", "features": ["age"], "time": false},
                   "products": {"file": "products", "id": "id", "features": ["price"], "time": false},
                   "invoices": {"file": "invoices", "id": "id", "time": "date", "features": ["total", "paid"]}},
      "edges": {"in": {"file": "customers", "from": {"type": "customers", "column": "id"}, "to": {"type": "town", "column": "town"}, "time": false},
                "by": {"file": "invoices", "from": {"type": "invoices", "column": "id"}, "to": {"type": "customers", "column": "customer"}},
                "lines": {"file": "lines", "from": {"type": "invoices", "column": "invoice"},
                          "to": {"type": "products", "column": "product"}, "features": ["count"]}}})");
    manifest.merge_patch(detail::Json::parse(patch));
    return manifest.dump();
}

Service trained_on(Ledger& ledger, const std::string& manifest, const char* model) {
    const TemporaryFolder folder;
    detail::Json settings = {{"epochs", 1}};
    if (*model != 0) {
        settings["model"] = model;
    }
    train_any(load_any_data("m.json", ledger.options(manifest)),
              {.settings = std::move(settings), .folder = folder.path()});
    return {folder.path(), "m.json", {ledger.options(manifest)}};
}

/// All of its answers, bit for bit.
std::vector<std::string> answers_of(const Service& service) {
    const bool links = service.run().task == "links" || service.run().top > 0;
    const auto all = links ? answer_json(service.recommend(service.sources()))["recommendations"]
                           : answer_json(service.run(), service.predict_all())["predictions"];
    std::vector<std::string> lines;
    for (const auto& one : all) {
        lines.push_back(one.dump());
    }
    std::ranges::sort(lines);
    return lines;
}

Service with_rows(const Service& service, Ledger::Batch batch) {
    std::erase_if(batch, [&](const NewRows& rows) { return !service.table(rows.table); });
    return service.appended(batch);
}

bool was_loaded_again(const Service& before, const Service& after) {
    return &before.data() != &after.data();
}

const std::vector<Setup>& forecast_setups() {
    static const std::vector<Setup> all = {
        {R"j({"ask": "PREDICT SUM(invoices.total, 0, 14, days) FOR EACH customers.id WHERE customers.age > 25"})j",
         ""},
        {R"j({"ask": "PREDICT SUM(lines.count * products.price, 0, 14, days) FOR EACH customers.id WHERE COUNT(invoices.*, -40, 0, days) > 0",
             "vertices": {"customers": {"time": {"via": "by", "first": true}}}, "edges": {"in": {"time": null}}})j",
         "", true},
        {R"j({"ask": "PREDICT COUNT(invoices.*, 0, 7, days) > 0 FOR EACH invoices.customer WHERE LAST(invoices.total, -90, 0, days) > 9",
             "vertices": {"line": {"file": "lines", "id": "#row", "time": {"via": "on"}, "features": ["count"]}},
             "edges": {"lines": null, "on": {"file": "lines", "from": {"type": "line", "column": "#row"}, "to": {"type": "invoices", "column": "invoice"}},
                       "of": {"file": "lines", "from": {"type": "line", "column": "#row"}, "to": {"type": "products", "column": "product"}}}})j",
         "paths"},
        {R"j({"labels": {"type": "customers", "file": "marks", "id": "customer", "column": "good", "time": "date", "horizon": "5d"},
             "edges": {"lines": {"weight": "count"}}})j",
         "rgcn"},
        {R"j({"ask": "PREDICT SUM(invoices.total, 0, 14, days) FOR EACH customers.id WHERE SUM(invoices.total, -60, 0, days) > 20", "vertices": {"invoices": null, "products": null},
             "edges": {"lines": null, "by": {"id": "id", "time": "date", "features": ["total"], "from": {"type": "day", "column": "paid"}}}})j",
         ""}};
    return all;
}

void check_appends(const Setup& setup, int changes) {
    INFO(setup.patch);
    Ledger ledger(3, setup.clock);
    const std::string manifest = ledger_manifest(setup.patch);
    Service service = trained_on(ledger, manifest, setup.model);
    const Service first = service;
    const std::vector<std::string> at_first = answers_of(first);
    REQUIRE(at_first.size() > 10);
    int loads = 0;
    for (int n = 0; n < changes; ++n) {
        INFO("change " << n);
        const Service next = with_rows(service, ledger.any_change());
        loads += was_loaded_again(service, next) ? 1 : 0;
        service = next;
        REQUIRE(answers_of(service) ==
                answers_of(first.with_data("m.json", {ledger.options(manifest)})));
    }
    if (service.run().task != "links" && service.run().task != "vertices") {
        CHECK(answers_of(service.at(ledger.day(9))) ==
              answers_of(first.with_data("m.json",
                                         {.load = ledger.options(manifest), .at = ledger.day(9)})));
    }
    CHECK((service.run().task != "forecasts" || loads < changes * 2 / 3));
    CHECK(answers_of(first) == at_first);
    CHECK(answers_of(service) != at_first);
}

TEST_CASE("after any appends, the forecasts are those of the final tables") {
    check_appends(forecast_setups()[GENERATE(0, 1, 2, 3, 4)], optimised ? 150 : 12);
}

TEST_CASE("so are lists, links and classes") {
    check_appends(
        GENERATE(
            Setup{
                R"j({"ask": "PREDICT LIST_DISTINCT(lines.product, 0, 14, days) RANK TOP 3 FOR EACH customers.id"})j",
                ""},
            Setup{R"({"links": {"edge": "lines"}, "vertices": {"invoices": {"time": null}}})",
                  "walks"},
            Setup{
                R"({"labels": {"type": "customers", "file": "customers", "id": "id", "column": "kind"}})",
                "paths"}),
        optimised ? 25 : 3);
}

TEST_CASE("a forecast takes its usual rows without loading the tables again") {
    const Setup& setup = forecast_setups()[GENERATE(0, 1, 2, 3, 4)];
    INFO(setup.patch);
    Ledger ledger(4, setup.clock);
    const std::string manifest = ledger_manifest(setup.patch);
    Service service = trained_on(ledger, manifest, setup.model);
    const int changes = optimised ? 200 : 20;
    int loads = 0;
    for (int n = 0; n < changes; ++n) {
        const Service next = with_rows(service, ledger.usual_change());
        loads += was_loaded_again(service, next) ? 1 : 0;
        service = next;
    }
    CHECK(loads <= changes / 20);
    CHECK(answers_of(service) ==
          answers_of(service.with_data("m.json", {ledger.options(manifest)})));
}

TEST_CASE(
    "rows that cannot be read are refused with the cause, and a version may have several "
    "successors") {
    Ledger ledger(5, false);
    const Service service = trained_on(ledger, ledger_manifest(forecast_setups()[0].patch), "");
    const auto invoice = [&](NewRow changes) {
        changes.merge(
            NewRow{{"id", "new"}, {"customer", "c1"}, {"date", ledger.day(1)}, {"total", 7}});
        return NewRows{"invoices", {changes}};
    };
    CHECK_FAILS(ArgumentError, "no table 'bills'; it reads customers, invoices, lines, products",
                service.appended({"bills"}));
    CHECK_FAILS(DataError, "invoices has no column 'sum'", service.appended(invoice({{"sum", 1}})));
    CHECK_FAILS(DataError, "the new rows of invoices:1: 'soon'",
                service.appended(invoice({{"date", "soon"}})));
    CHECK_FAILS(DataError, "'many'",
                service.appended({"products", {{{"id", "p1"}, {"price", "many"}}}}));
    CHECK_FAILS(DataError, "all dates or all plain numbers",
                service.appended(invoice({{"date", 17}})));
    CHECK_FAILS(ArgumentError, "has a blank id", service.appended(invoice({{"id", ""}})));
    CHECK_FAILS(ArgumentError, "lacks the column 'date'",
                service.appended({"invoices", {{{"id", "new"}}}}));
    CHECK_FAILS(ArgumentError, "no row to remove",
                service.appended({"lines", {}, {{{"invoice", "none"}}}}));
    CHECK_FAILS(ArgumentError, "several rows of lines",
                service.appended({"lines", {}, {{{"product", "p1"}}}}));
    CHECK(answers_of(service.appended(
              {"invoices", {{{"id", "none"}, {"total", 1}}}, {{{"id", "none"}}}, true})) ==
          answers_of(service));
    CHECK(std::isfinite(
        service.appended(invoice({{"total", 1e39}, {"customer", service.predict_all()[0].id}}))
            .predict_all()[0]
            .value.value()));
    CHECK_FAILS(
        ArgumentError, "no tables to add rows to",
        Service(fixture("v2/vertices"), fixture("shop/shop.json").string(), {.appendable = false})
            .appended({"customers"}));

    const Service base = service.appended(invoice({{"id", "first"}}));
    const Service small = base.appended(invoice({}));
    const auto before = answers_of(small);
    CHECK(answers_of(base.appended(invoice({{"total", 80}}))) != before);
    CHECK(answers_of(small) == before);
    CHECK(answers_of(small.appended(invoice({}))) == before);
}

}  // namespace
}  // namespace testing
