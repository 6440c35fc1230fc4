#include <fstream>
#include <iostream>

#include "hgnn/compose.hpp"
#include "hgnn/hgnn.hpp"
#include "hgnn/nn/operation.hpp"
#include "support/bookshop.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"
#include "support/timed_shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

// Each page's C++ blocks, in order, are the body of one function.
void readme() {
#include "README.inc"
}
void relations_page() {
#include "relations.inc"
}
void runs_page() {
#include "runs.inc"
}
void paths_page() {
#include "paths.inc"
}
void tables_page() {
#include "tables.inc"
}
void forecasts_page() {
#include "forecasts.inc"
}
void questions_page() {
#include "questions.inc"
}
void serving_page() {
#include "serving.inc"
}
void links_page() {
#include "links.inc"
}
void lists_page() {
#include "lists.inc"
}
void wl_page() {
#include "wl.inc"
}
void graphs_page() {
#include "graphs.inc"
}
void lp_page() {
#include "lp.inc"
}

namespace extending {
#include "extending_definitions.inc"
void page() {
#include "extending.inc"
}
}  // namespace extending

#include "fixtures/v1/manual.inc"
#include "fixtures/v2/manual.inc"

void write_orders(const std::filesystem::path& folder) {
    std::filesystem::create_directory(folder);
    std::ofstream customers(folder / "customers.csv");
    std::ofstream orders(folder / "orders.csv");
    customers << "id,age\n";
    orders << "customer_id,item,placed\n";
    Random random(0);
    for (int customer = 0; customer < 30; ++customer) {
        customers << 'c' << customer << ',' << 20 + customer << '\n';
        for (int order = 0; order < 8; ++order) {
            const auto month = 1 + random.below(9);
            orders << 'c' << customer << ",i" << order % 3 << ",2024-0" << month << '-'
                   << 10 + random.below(19) << '\n';
        }
    }
}

TEST_CASE("the code in the README and the docs runs") {
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("shop"), folder.path());
    timed_shop(0).save(folder.path() / "churn.json");
    bookshop().save(folder.path() / "books.json");
    write_orders(folder / "tables");
    const auto before = std::filesystem::current_path();
    std::filesystem::current_path(folder.path());
    CHECK_NOTHROW(readme());
    CHECK_NOTHROW(relations_page());
    CHECK_NOTHROW(runs_page());
    CHECK_NOTHROW(paths_page());
    CHECK_NOTHROW(tables_page());
    CHECK_NOTHROW(forecasts_page());
    CHECK_NOTHROW(questions_page());
    CHECK_NOTHROW(serving_page());
    CHECK_NOTHROW(links_page());
    CHECK_NOTHROW(lists_page());
    CHECK_NOTHROW(wl_page());
    CHECK_NOTHROW(graphs_page());
    CHECK_NOTHROW(lp_page());
    CHECK_NOTHROW(extending::page());
    CHECK(nn::check_gradient([](nn::Net& net) {
              return extending::square(extending::gated_network(net));
          }).error < 1e-6);
    for (const auto page : {released_readme, released_relations, released_runs, released_paths,
                            released_wl, released_graphs, released_lp}) {
        CHECK_NOTHROW(page());
    }
    for (const auto page : version_2_pages) {
        CHECK_NOTHROW(page());
    }
    std::filesystem::current_path(before);
    CHECK(std::filesystem::exists(folder / "runs/shop/report.html"));
}

}  // namespace
}  // namespace testing
