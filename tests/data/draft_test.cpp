#include <set>

#include "hgnn/data/detail/draft/find_keys.hpp"
#include "hgnn/data/detail/draft/find_tables.hpp"
#include "hgnn/data/draft_manifest.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/memory_data.hpp"

namespace testing {
namespace {

using namespace hgnn;

using Links = std::set<std::string>;

/// Such as "orders.customer_id > customers", for each end of an edge that is not the row itself.
Links links_of(const detail::Json& manifest) {
    const auto table_of = [](const detail::Json& entry) {
        return entry.value(
            "table",
            std::filesystem::path(entry["file"].front().get<std::string>()).stem().string());
    };
    const detail::Json& vertices = manifest["vertices"];
    Links links;
    for (const detail::Json& edges : manifest["edges"]) {
        for (const std::string end : {"from", "to"}) {
            const std::string type = edges[end]["type"];
            const std::string parent = vertices.contains(type) ? table_of(vertices[type]) : type;
            if (end == "to" || parent != table_of(edges)) {
                links.insert(detail::concat(table_of(edges), ".", edges[end].value("column", "KEY"),
                                            " > ", parent));
            }
        }
    }
    return links;
}

Dataset<float> load_draft(const TemporaryFolder& folder, const ManifestDraft& draft) {
    return load_dataset(folder.write("m.json", draft.manifest.dump()).string());
}

TEST_CASE("a draft finds keys by names and values, and leaves out what is no feature") {
    const TemporaryFolder folder;
    std::string customers =
        "Customers;\n\nid;name;born;zip;spend;size;tags;manager_id;tier;tier_name;note;x;x\n";
    std::array<std::string, 2> orders;
    orders.fill("order_no,customer_id,article,status_id\n");
    std::string products = "sku,vector\n";
    std::string likes = "customer,product,stars\n";
    for (int n = 0; n < 40; ++n) {
        customers +=
            detail::concat(n, ";Name ", n, ";2001-02-0", n % 9 + 1, ";0", n % 4, "1;",
                           n == 7 ? 9000 : n + 1, ",5;", n % 5 == 0 ? "NULL" : "2", ";a|", n % 3,
                           ";", n / 10, ";", n % 2, ";", n % 2 == 0 ? "low" : "high", ";;1;2\n");
        orders[n % 2] += detail::concat(n, ',', n / 2, ".0,P", n % 8, ',', n % 6, '\n');
        products += detail::concat('P', n, ",[", n, " 1]\n");
        likes += detail::concat(n / 3, ",P", n % 7, ',', n % 5, '\n');
    }
    folder.write("customers.csv", customers);
    folder.write("orders-1.csv", orders[0]);
    folder.write("orders-2.csv", orders[1]);
    folder.write("products.csv", products);
    folder.write("likes.csv", likes);
    folder.write("README.txt", "These are the tables.\nAsk \"us.\n");
    const ManifestDraft draft = draft_manifest(folder.path(), {"Customers.Tier", folder.path()});
    const std::string reasons = detail::join(draft.reasons, "\n");
    INFO(reasons);
    CHECK(links_of(draft.manifest) ==
          Links{"customers.manager_id > customers", "likes.customer > customers",
                "likes.product > products", "orders-1.article > products",
                "orders-1.customer_id > customers"});
    CHECK(draft.manifest["vertices"]["customers"] == detail::Json::parse(R"({
        "file": "customers.csv", "missing": ["NULL"], "id": "id", "features": [
            {"column": "born", "type": "date"},
            {"column": "zip", "type": "categorical"}, {"column": "spend", "type": "numeric", "log": true},
            {"column": "size", "type": "numeric"}, {"column": "tags", "type": "categorical", "delimiter": "|"}]})"));
    CHECK_THAT(reasons, has("customers.born is a date") &&
                            has("customers.tier_name is left out: it is the target") &&
                            has("orders.status_id is categorical") &&
                            has("products.vector is vector"));
    const auto data = load_draft(folder, draft);
    CHECK(data.graph.vertex_count() == 120);
    CHECK(data.labels.labelled().size() == 40);
    CHECK_FAILS(ArgumentError, "the tables are", draft_manifest(folder.path(), {"tier"}));
    CHECK_FAILS(ArgumentError, "the columns of likes are customer, product, stars",
                draft_manifest(folder.path(), {"likes.x"}));
}

TEST_CASE("a draft makes a graph of a list of pairs and a table of labels") {
    const TemporaryFolder folder;
    folder.write("users.csv", "user_id,age\n1,20\n2,30\n3,40\n4,50\n");
    folder.write("churn.csv", "user_id,gone\n1,yes\n2,no\n3,no\n");
    folder.write("visits.tsv", "user_id\tshop\n1\ta\n1\tb\n2\ta\n");
    const auto data = load_draft(folder, draft_manifest(folder.path(), {"churn.gone"}));
    CHECK(named_edges(data.graph) ==
          std::vector<std::string>{"visits 1 a", "visits 1 b", "visits 2 a"});
    CHECK(data.labels.type() == "users");
    CHECK(data.graph.vertex_count() == 6);
}

TEST_CASE("a column is compared with few keys, however many tables there are") {
    const TemporaryFolder folder;
    for (const std::string name : {"ab", "cd", "ef", "gh", "ij", "kl", "customers"}) {
        std::string rows = "id,customer_id,value\n";
        for (int n = 0; n < 50; ++n) {
            rows += detail::concat(name, n, ",customers", n / 2, ',', n * 0.37, '\n');
        }
        folder.write(name + ".csv", rows);
    }
    detail::Notes reasons;
    auto tables = detail::find_tables(folder.path(), reasons);
    detail::guess_keys(tables, reasons);
    const detail::KeyIndex index(tables);
    CHECK(index.candidates(tables[0], tables[0].columns[1]).size() == 2);  // its own, and customers
    CHECK(index.candidates(tables[0], tables[0].columns[2]).size() == 1);
    CHECK(tables[0].references.at(0).type == "customers");
}

TEST_CASE("a draft links the rows of a table that stands alone") {
    const TemporaryFolder folder;
    folder.write("t.csv", "x,town,y\n.5,a,p\n.5,b,p\n1,a,q\n2,b,q\n");
    CHECK(named_edges(load_draft(folder, draft_manifest(folder / "t.csv", {"t.y"})).graph) ==
          std::vector<std::string>{"t_town 1 a", "t_town 2 b", "t_town 3 a", "t_town 4 b"});
}

TEST_CASE("a draft is not misled by small numbers, repeated words or copies of the target") {
    const TemporaryFolder folder;
    std::string users = "id,age,spam\n";
    std::string stats = "user_id,visits,flag\n";
    std::string friends = "node_1,node_2\n";
    std::string buys = "user_id,product_id\n";
    for (int n = 0; n < 30; ++n) {
        users +=
            detail::concat(n, ',', n % 7, n == 9 ? ",\n" : (n % 2 == 0 ? ",spam\n" : ",ham\n"));
        stats += detail::concat(29 - n, ',', n % 5, ',', n % 2, '\n');
        friends += detail::concat(n / 2 * 2, ',', (n * 7) % 30, '\n');
        buys += detail::concat(n / 2, ',', n % 20, '\n');
    }
    folder.write("users.csv", users);
    folder.write("stats.csv", stats);
    folder.write("friends.csv", friends);
    folder.write("buys.csv", buys);
    folder.write("legend.csv", "a,b\n\xE9,1\n");
    const ManifestDraft draft = draft_manifest(folder.path(), {"users.spam"});
    CHECK(links_of(draft.manifest) == Links{"buys.product_id > product_id", "buys.user_id > users",
                                            "friends.node_1 > users", "friends.node_2 > users",
                                            "stats.user_id > users"});
    CHECK_THAT(detail::join(draft.reasons),
               has("stats.flag is left out: it is the target") && has("legend.csv is left out"));
}

TEST_CASE("a draft finds times, and leaves out what tells of the future") {
    const TemporaryFolder folder;
    std::string users = "user_id,birth_date\n";
    std::string orders = "order_id,user_id,shipped,order_date,total\n";
    std::string items = "id,order_id,size\n";
    std::string rates = "user_id,order_id,stars,timestamp\n";
    std::string spend = "user_id,date,total\n";
    std::string gone = "user_id,date,gone\n";
    for (int n = 0; n < 28; ++n) {
        users += detail::concat(n, ",", 1950 + n, "-01-01\n");
        orders += detail::concat(n, ',', n / 2, ",2020-03-0", n % 3 + 1, ',', n + 1, ".2.2020,",
                                 n % 5, '\n');
        items += detail::concat(2 * n, ',', n, ',', n % 4, '\n', 2 * n + 1, ',', n, ",1\n");
        rates += detail::concat(n / 4, ',', n % 9, ',', n % 5, ',', 1'581'300'000 + n / 2, '\n');
        spend += detail::concat(n / 4, ",2020-02-1", n % 4, ',', n % 6, ".5\n");
        gone += detail::concat(n / 4, ",2020-02-1", n % 4, ',', n % 2, '\n');
    }
    folder.write("users.csv", users);
    folder.write("orders.csv", orders);
    folder.write("items.csv", items);
    folder.write("rates.csv", rates);
    folder.write("spend.csv", spend);
    folder.write("gone.csv", gone);
    const ManifestDraft draft = draft_manifest(folder.path(), {"spend.total", folder.path(), "1d"});
    INFO(draft.manifest.dump(1));
    const detail::Json& vertices = draft.manifest["vertices"];
    CHECK(vertices.size() == 3);
    CHECK(!vertices["users"].contains("time"));
    CHECK(vertices["orders"].at("time") == "order_date");
    CHECK(vertices["orders"].at("features").dump() == R"([{"column":"total","type":"numeric"}])");
    CHECK(vertices["items"].at("time").at("via") == "items_order_id");
    CHECK(draft.manifest["labels"] == detail::Json::parse(R"({"type": "users", "file": "spend.csv",
        "id": "user_id", "column": "total", "task": "regression", "time": "date", "horizon": "1d"})"));
    CHECK_THAT(detail::join(draft.reasons),
               has("orders.shipped is left out: it is later than order_date") &&
                   has("gone is left out: it has the id and time columns of spend"));
    const auto data = load_draft(folder, draft);
    CHECK(data.timeline.value_or(Timeline()).examples.size() == 28);
    CHECK(data.edge_tables.at("rates").times.at(27) == 1'581'300'013);
    CHECK(data.edge_tables.at("rates").features.cols() == 1);
}

#ifdef HGNN_WITH_SQLITE
TEST_CASE("a draft takes a database's keys, and gives the target no edge") {
    const TemporaryFolder folder;
    make_database(folder / "d", R"(
        CREATE TABLE kind (id INTEGER PRIMARY KEY);
        CREATE TABLE shop (town, n, PRIMARY KEY (n, town));
        CREATE TABLE item (id PRIMARY KEY, a, b, k REFERENCES KIND, FOREIGN KEY (a, b) REFERENCES shop (town, n));
        INSERT INTO kind VALUES (1), (2);
        INSERT INTO shop VALUES ('x', 1), ('y', 1);
        INSERT INTO item VALUES (7, 'x', 1, 1), (8, 'y', 1, 2), (9, 'y', 1, 1);)");
    CHECK(links_of(draft_manifest(folder / "d").manifest) ==
          Links{"item.KEY > shop", "item.k > kind"});
    CHECK(named_edges(load_draft(folder, draft_manifest(folder / "d", {"item.k"})).graph) ==
          std::vector<std::string>{"item_b_a 7 1|x", "item_b_a 8 1|y", "item_b_a 9 1|y"});
}

TEST_CASE("the draft for Chinook has every foreign key but the target", "[data]") {
    SKIP_WITHOUT_DATA();
    const ManifestDraft draft =
        draft_manifest(data_dir() / "tables/chinook.sqlite", {"Track.GenreId"});
    CHECK(links_of(draft.manifest).size() == 10);
    CHECK_THAT(draft.manifest["edges"].dump() + draft.manifest["vertices"].dump(), !has("Genre"));
    CHECK(load_draft(TemporaryFolder(), draft).labels.classes() == 25);
}
#endif

TEST_CASE("the draft for the Formula 1 tables has the foreign keys of a written manifest",
          "[data]") {
    SKIP_WITHOUT_DATA();
    const TemporaryFolder folder;
    const detail::Json written = detail::read_json(data_dir() / "f1/dnf.json");
    for (const detail::Json& vertices : written["vertices"]) {
        std::filesystem::copy(data_dir() / "f1" / vertices["file"].get<std::string>(),
                              folder.path());
    }
    const ManifestDraft draft = draft_manifest(folder.path());
    CHECK(links_of(written).size() == 13);
    CHECK(links_of(draft.manifest) == links_of(written));
    CHECK(load_draft(folder, draft).graph.schema().vertex_type_count() == 9);
}

TEST_CASE("the draft for a Formula 1 task has its examples, and no other task", "[data]") {
    SKIP_WITHOUT_DATA();
    const ManifestDraft draft =
        draft_manifest(data_dir() / "f1", {.target = "task_position.position", .horizon = "60d"});
    INFO(detail::join(draft.reasons, "\n"));
    CHECK_THAT(draft.manifest["vertices"].dump() + draft.manifest["edges"].dump(), !has("task_"));
    const auto timeline = load_draft(TemporaryFolder(), draft).timeline.value_or(Timeline());
    CHECK(timeline.labels.type() == "drivers");
    CHECK(timeline.labels.numeric());
    CHECK(timeline.examples.size() == 7453 + 499 + 760);
    CHECK(timeline.vertex_times.size() == 6);
}

}  // namespace
}  // namespace testing
