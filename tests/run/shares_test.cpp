#include "hgnn/shares.hpp"

#include "hgnn/data/detail/shares/spread_tables.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/team.hpp"

namespace testing {
namespace {

using namespace hgnn;
using tools::concat;

TEST_CASE("a text that is read in pieces has the rows and the lines of the whole") {
    const int seed = GENERATE(range(0, 12));
    Random random(seed);
    const std::string end = seed % 2 == 0 ? "\n" : "\r\n";
    const std::array<std::string, 5> notes = {
        "", "plain", concat("\"1;2", end, R"(3;""4"";5)", end, '"'), "5\" disk",
        concat("\"Main St", end, "Springfield; IL\"")};
    const bool header = seed % 3 > 0;
    std::string text = header ? concat("An export", end, "id;note;size", end) : "";
    for (int row = 0; row < 60; ++row) {
        text += concat(row, ';', notes[random.below(5)], ';', random.below(99), end,
                       random.below(9) == 0 ? end : "");
    }
    const TemporaryFolder folder;
    const detail::TableSource source{{folder.write("table.csv", text)}, {.header = header}};
    const std::vector<std::string> wanted = {header ? "size" : "3"};
    const auto rows_of = [](detail::Table table) {
        std::vector<std::string> rows;
        while (table.next()) {
            rows.push_back(
                concat(table.number(), ' ', table.line(), ' ', tools::join(table.cells())));
        }
        return rows;
    };
    detail::PackedTables gathered;
    in_team(2 + seed % 5, [&](const Team& team) {
        detail::SpreadTables tables(team);
        tables.add(source, wanted);
        if (std::string bytes = tables.gathered(0); team.rank() == 0) {
            (gathered.tables[source.key()] = {tables[0].head, std::move(bytes)}).sort();
        }
    });
    CHECK(rows_of(detail::open_packed(gathered, source)) == rows_of({source, wanted}));
}

/// A folder of tables, with graph.json for the customers' kinds.
void write_store(const TemporaryFolder& folder) {
    Random random(1);
    std::string customers = "id,age,kind\n";
    std::string products = "id,price\n";
    std::string orders = "id,customer_id,product_id,day,total\n";
    for (int n = 0; n < 60; ++n) {
        customers += concat('c', n, ',', 20 + random.below(40), ",k", n % 3, '\n');
        products += n < 20 ? concat('p', n, ',', random.below(30), '\n') : "";
    }
    for (int n = 0; n < 700; ++n) {
        orders += concat('o', n, ",c", random.below(60), ",p", random.below(20), ",2024-0",
                         1 + n / 100, '-', 10 + n % 100 / 6, ',', random.below(50), '\n');
    }
    folder.write("store/customers.csv", customers);
    folder.write("store/products.csv", products);
    folder.write("store/orders.csv", orders);
    folder.write("graph.json", R"({
        "vertices": {"customer": {"file": "store/customers.csv", "id": "id", "features": ["age"]},
                     "product": {"file": "store/products.csv", "id": "id", "features": ["price"]}},
        "edges": {"buys": {"file": "store/orders.csv", "from": {"type": "customer", "column": "customer_id"},
                           "to": {"type": "product", "column": "product_id"}}},
        "labels": {"type": "customer", "file": "store/customers.csv", "id": "id", "column": "kind"}})");
}

TEST_CASE("a run that a team has trained in shares answers alike in shares and whole") {
    const std::string question = GENERATE(
        "PREDICT SUM(orders.total, 0, 30, days) FOR EACH customers.id",
        "PREDICT LIST_DISTINCT(orders.product_id, 0, 30, days) RANK TOP 3 FOR EACH customers.id",
        "");
    const TemporaryFolder folder;
    write_store(folder);
    const std::string source = folder / (question.empty() ? "graph.json" : "store");
    constexpr std::size_t budget = 1U << 20U;  // so that the sample is a part
    using Answers = std::map<std::string, double>;
    const auto note = [](Answers& answers, const auto& all) {
        for (const auto& one : all) {
            if constexpr (requires { one.targets; }) {
                answers[one.id] = one.targets.at(0).score;
            } else {
                answers[one.id] = one.value ? *one.value : one.probabilities.at(0);
            }
        }
    };
    std::array<Answers, 3> parts;
    in_team(3, [&](const Team& team) {
        const RunRequest request{.settings = {{"epochs", 1}, {"memory_budget", budget}},
                                 .folder = folder / "run",
                                 .team = &team};
        if (const auto data = load_share(source, {.ask = question}, request)) {
            train_any(*data, request);
        }
        const auto take = [&](auto some) { note(parts[team.rank()], some); };
        predict_share(folder / "run", source, {.memory_budget = budget / 16},
                      {[](auto&... /*facts*/) {}, take, take}, &team);
    });
    const Service service(folder / "run", source);
    Answers whole;
    service.run().top > 0 ? note(whole, service.recommend(service.sources(), {.top = 3}))
                          : note(whole, service.predict_all());
    CHECK(parts[0].size() + parts[1].size() + parts[2].size() == 60);
    for (const Answers& part : parts) {
        CHECK(part.size() < 30);
        for (const auto& [id, answer] : part) {
            CHECK_THAT(answer, near(whole.at(id), service.run().top > 0 ? 1e-5 : 0));
        }
    }
}

TEST_CASE("one process reads in blocks what would pass its memory, and says what it cannot") {
    const TemporaryFolder folder;
    write_store(folder);
    CHECK_FALSE(needs_blocks(folder / "graph.json"));
    CHECK_FAILS(NotShared, "its labels have no times", load_share(folder / "graph.json", {}, {}));
    std::filesystem::resize_file(folder / "store/orders.csv", std::uintmax_t{2} << 30U);
    CHECK(needs_blocks(folder / "graph.json"));
    CHECK(needs_blocks(folder / "store"));
    CHECK_FALSE(needs_blocks(folder / "absent.json"));
}

}  // namespace
}  // namespace testing
