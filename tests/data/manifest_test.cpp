#include "hgnn/data/load_dataset.hpp"
#include "hgnn/formats/npy.hpp"
#include "hgnn/tables/number_reader.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace hgnn;

using detail::Json;

/// People who rate films, in tables that each test changes a little.
struct Tables : TemporaryFolder {
    Json manifest = Json::parse(R"({
        "vertices": {"user": {"file": "users.csv", "id": "id", "features": ["age", "city"]}},
        "edges": {"rates": {"file": "rates.csv", "from": {"type": "user", "column": "user"},
                            "to": {"type": "film", "column": "film"}, "weight": "stars"}},
        "labels": {"type": "user", "file": "users.csv", "id": "id", "column": "taste"}})");

    Tables() {
        write("users.csv",
              "id,age,city,taste\n1,20.5,Oslo,noir\n2,30.5,Graz,comedy\n3,,Oslo,noir\n");
        write("rates.csv", "user,film,stars\n1,1,4.5\n2,1,2\n3,2,1\n");
    }

    [[nodiscard]] Dataset<double> load(const LoadOptions& options = {}) const {
        return load_dataset<double>(write("m.json", manifest.dump()).string(), options);
    }
    [[nodiscard]] std::string notes() const { return detail::join(load().notes, "\n"); }
};

std::string classes_of(const Dataset<double>& data, const std::string& id) {
    std::vector<std::string> names;
    for (const Vertex label : data.labels.of(data.graph.vertex(data.labels.type(), id))) {
        names.push_back(data.labels.class_names()[label]);
    }
    return detail::join(names, "|");
}

TEST_CASE("a manifest gives a graph, standardised features and labels") {
    Tables tables;
    if (GENERATE(false, true)) {
        tables.write(
            "users.csv",
            "\xEF\xBB\xBFUsers;;;\r\n\r\nID; "
            "Age;City;Taste\r\n1;20,5;Oslo;noir\r\n2;30,5;\"Graz\";comedy\r\n3;NA;Oslo;noir\r\n");
        tables.write("rates.csv", "user;film;stars\n1;1;4,5\n2;1;2\n3;2;1");
    }
    const auto data = tables.load();
    // The age, whether it is missing, Graz, Oslo.
    CHECK(distance(data.features["user"],
                   Matrix<double>{{-1, 0, 0, 1}, {1, 0, 1, 0}, {0, 1, 0, 1}}) < 1e-12);
    CHECK(data.features.widths() == std::vector<Index>{4, 0});
    CHECK(distance(dense(data.graph.relation<Weighted<double>>({})),
                   Matrix<double>{{4.5, 0}, {2, 0}, {0, 1}}) == 0);
    CHECK(data.labels.class_names() == std::vector<std::string>{"comedy", "noir"});
    CHECK(classes_of(data, "3") == "noir");
    CHECK_FALSE(data.labels.multi_label());
}

TEST_CASE("every row that is merged or skipped is reported") {
    Tables tables;
    tables.write("users.csv",
                 "id,age,city,taste\n1,20,Oslo,noir\n1,20,Oslo,noir\n1,99,Oslo,comedy\n,5,Oslo,"
                 "noir\n2,40,Oslo,comedy\n4,30,Oslo,\n");
    tables.write("rates.csv", "user,film,stars\n1,1,4\n1,1,1\n1,,3\n9,1,\n4,NULL,1\n");
    const std::string notes = tables.notes();
    for (const char* part :
         {"users.csv: rows that repeat a user, merged: 1 (first at line 3)",
          "where the first stands: 1 (first at line 4)", "blank user id: 1 (first at line 5)",
          "rows that repeat a label, merged: 1", "rows that give a vertex other labels",
          "rows without a label: 1 (first at line 7)", "repeated 'rates' edges, merged: 1",
          "give no 'rates' edge: 1 (first at line 4)", "without a weight, which counts as 1: 1",
          "labelled vertices that have no edge, kept: 1 of 2 (first '2')",
          "given their neighbours' features: 1 (first '9')",
          "'NULL' is read as the id of a film"}) {
        CHECK_THAT(notes, has(part));
    }
    const auto data = tables.load();
    CHECK(classes_of(data, "1") == "noir");
    CHECK(data.encoding.at("user")[0].mean == 30);
    CHECK(data.features["user"].row(data.graph.vertex("user", "9")) ==
          data.features["user"].row(0));
    tables.manifest["missing"] = "NULL";
    CHECK(tables.load().graph.vertex_count("film") == 1);
}

TEST_CASE("values that are probably not what was meant are reported") {
    Tables tables;
    tables.write("users.csv",
                 "id,age,city,taste\n1,20,Oslo,a\n2,30,OSLO,A\n3,40,Oslo,NA\nTotal,90,,\n");
    tables.write("rates.csv", "user,film,stars\n1,1,4\n2,1,-1\n3,1,0\n");
    for (const char* part : {"different categories: 'OSLO' and 'Oslo'",
                             "different classes: 'A' and 'a'", "'NA' is read as a class",
                             "users.csv: vertices that have no edge, kept: 1 of 4 (first 'Total')",
                             "random walks do not follow: 2"}) {
        CHECK_THAT(tables.notes(), has(part));
    }
    tables.manifest["missing"] = "NA";
    tables.manifest["labels"]["missing"] = "A";
    CHECK(tables.load().labels.class_names() == std::vector<std::string>{"a"});
    tables.manifest["labels"]["classes"] = {"a", "noir"};
    CHECK_THAT(tables.notes(), has("no vertex has the class 'noir'"));
}

TEST_CASE("several columns and several values in a cell give several edges and categories") {
    Tables tables;
    tables.write("users.csv", "id,likes,taste\n1,a|b,x\n2, b ,y\n");
    tables.write("rates.csv", "user,first,second\n1,f|g,h\n2,,f\n");
    tables.manifest["vertices"]["user"]["features"] =
        Json::parse(R"([{"column": "likes", "delimiter": "|"}])");
    tables.manifest["edges"]["rates"].erase("weight");
    tables.manifest["edges"]["rates"]["to"].update(
        Json::parse(R"({"column": ["first", "second"], "delimiter": "|"})"));
    const auto data = tables.load();
    CHECK(distance(data.features["user"], Matrix<double>{{1, 1}, {0, 1}}) == 0);
    CHECK(distance(dense(data.graph.edges({})), Matrix<double>{{1, 1, 1}, {1, 0, 0}}) == 0);
}

TEST_CASE("multi-label targets come in several layouts") {
    const auto [text, keys] = GENERATE(table<std::string, std::string>({
        {"id,taste\n1,b|a\n2,b\n", R"({"delimiter": "|"})"},
        {"id,taste\n1,b\n2,b\n1,a\n", R"({"multi_label": true})"},
        {"id,one,two\n1,b,a\n2,b,\n", R"({"column": ["one", "two"]})"},
        {"id,a,b\n1,Y,t\n2,N,y\n", R"({"column": ["a", "b"]})"},
        {"id,a,b\n1,1,TRUE\n2,0,1\n", R"({"column": ["a", "b"]})"},
        {"id,taste\n1,c|b|a\n2,b\n3,c\n", R"({"delimiter": "|", "classes": ["a", "b"]})"},
    }));
    Tables tables;
    tables.manifest["labels"]["file"] = tables.write("labels.csv", text).string();
    tables.manifest["labels"].update(Json::parse(keys));
    const auto data = tables.load();
    CHECK(data.labels.multi_label());
    CHECK(classes_of(data, "1") == "a|b");
    CHECK(classes_of(data, "2") == "b");
    CHECK(data.labels.labelled().size() == 2);
}

TEST_CASE("a headerless file, a .npy file and the user's own split") {
    Tables tables;
    tables.write("films.txt", "2\n2\n1\n");
    write_npy(tables / "films.npy", Matrix<float>{{1, 2}, {1, 2}, {5, 6}});
    tables.manifest["vertices"]["film"] =
        Json::parse(R"({"file": "films.txt", "header": false, "id": 1, "features": "films.npy"})");
    tables.write("split.tsv", "id\tset\n3\tTrain\n1\tval\n2\ttest\n2\ttrain\n7\ttest\n");
    tables.manifest["split"] = Json::parse(R"({"file": "split.tsv", "id": "id", "column": "set"})");
    const auto data = tables.load();
    CHECK(data.features["film"](data.graph.vertex("film", "1"), 1) == 6);
    CHECK(data.split == Split{{2}, {0}, {1}});
    CHECK_THAT(tables.notes(), has("in a second part") && has("naming no labelled vertex: 1"));
    write_npy(tables / "films.npy", Matrix<float>{{1, 2}});
    CHECK_FAILS(DataError, "films.npy has 1 rows and", tables.load());
}

TEST_CASE("later tables are scaled as the first ones were") {
    Tables tables;
    tables.manifest["vertices"]["user"]["features"].push_back(
        Json::parse(R"({"column": "id", "log": true})"));
    const LoadOptions trained{.encoding = tables.load().encoding};
    CHECK_THAT(trained.encoding->at("user")[2].mean, near(std::log(2 * 3 * 4) / 3));
    tables.write("users.csv", "id,age,city,taste\n1,45.5,Lyon,noir\n");
    CHECK(distance(tables.load(trained).features["user"].topLeftCorner(1, 4),
                   Matrix<double>{{4, 0, 0, 0}}) < 1e-12);
    CHECK_THAT(detail::join(tables.load(trained).notes),
               has("'city' has 1 values that training never saw"));
    tables.manifest["vertices"]["user"]["features"] = "age";
    CHECK_FAILS(DataError, "the model was trained on [age, city, id]", tables.load(trained));
}

TEST_CASE("a number is read as its table means it, or refused") {
    const auto read = [](char separator, char mark, const std::vector<std::string>& cells) {
        detail::NumberReader reader({{"t.csv"}}, separator == ';', mark);
        const double first = reader.read(cells[0], 2).value_or(-99);
        for (const std::string& cell : cells) {
            reader.read(cell, 3);
        }
        reader.finish();
        return first;
    };
    CHECK(read(',', 0, {"+1.5E+10"}) == 1.5e10);
    CHECK(read(',', 0, {"1.234"}) == 1.234);
    CHECK(read(';', 0, {"1,234"}) == 1.234);
    CHECK(read(';', 0, {"1.234", "0.5"}) == 1.234);
    CHECK(read(';', ',', {"-1.234.567,5"}) == -1234567.5);
    CHECK(read(',', '.', {"1,234"}) == 1234);
    for (const char* refused : {"1,5", "1,234", "12 kg", "inf", "0x10", "1e999", "+-1"}) {
        CHECK(read('\t', 0, {refused}) == -99);
    }
    CHECK(read(',', '.', {"1,5"}) == -99);
    CHECK_FAILS(DataError, "t.csv:2: '1.234' may have", read(';', 0, {"1.234"}));
    CHECK_FAILS(DataError, "t.csv:2: '1.234' may have", read(';', 0, {"1.234", "2,5"}));
    CHECK_FAILS(DataError, "t.csv:2: '1,234' may have", read(';', 0, {"1,234", "2.5"}));
}

TEST_CASE("a bad cell is refused with file, line and cause") {
    const auto [file, text, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"users.csv", "id,age,city,taste\n1,20,a,x\n2,2O,a,x\n3,4,a,x\n",
         "users.csv:3: '2O' in the column 'age' is not a plain number"},
        {"users.csv", "id,age,city,taste\n1,2'000,a,x\n2,3'000,a,x\n",
         "users.csv:2: '2'000' in the column 'age'"},
        {"users.csv", "id,age,city,taste\n1,1e300,a,x\n2,-1e300,a,x\n",
         "users.csv:3: '-1e300' in the column 'age' is too large"},
        {"rates.csv", "user,film,stars\n1,1,\"4,5\"\n", "rates.csv:2: the weight '4,5'"},
        {"rates.csv", "user,movie,stars\n", "rates.csv:1: no header with the column 'film'"},
    }));
    const Tables tables;
    tables.write(file, text);
    CHECK_FAILS(DataError, cause, tables.load());
}

TEST_CASE("a bad manifest is refused with the place and cause") {
    const auto [patch, cause] = GENERATE(table<std::string, std::string>({
        {R"({"edges": {"rates": {"wieght": "x"}}})", "m.json: edges.rates: unknown key \"wieght\""},
        {R"({"edges": {"rates": {"to": {"column": null}}}})",
         "edges.rates.to: the key \"column\" is missing"},
        {R"({"edges": {"rates": {"symmetric": true}}})",
         "edges.rates: edge type 'rates' cannot be symmetric"},
        {R"({"edges": []})", "edges: expected an object"},
        {R"({"header": "no"})", "header: expected true or false"},
        {R"({"separator": "tab"})", "separator: expected the text between two cells"},
        {R"({"labels": {"type": "users"}})", "labels.type: unknown vertex type 'users'"},
        {R"({"labels": {"column": "City"}})", "would show the model its answers"},
        {R"({"vertices": {"user": {"features": [{"column": "age", "type": "words"}]}}})",
         "vertices.user.features[0].type: expected"},
    }));
    Tables tables;
    tables.manifest.merge_patch(Json::parse(patch));
    CHECK_FAILS(DataError, cause, tables.load());
}

TEST_CASE("JSON that would lose a key, and input past the limits, is refused") {
    CHECK_FAILS(DataError, "m.json: the key \"a\" occurs twice",
                detail::parse_json(R"({"a": 1, "a": 2})", "m.json"));
    CHECK_FAILS(DataError, "line 2", detail::parse_json("{\n,}", "m.json"));
    CHECK_FAILS(LimitError, "nested more than 32",
                detail::parse_json(std::string(100'000, '['), "m.json"));
    const Tables tables;
    std::filesystem::resize_file(tables / "users.csv", detail::largest_file + 1);
    CHECK_FAILS(LimitError, "the limit is 8589934592", tables.load());
}

TEST_CASE("the Yelp tables load with their known counts", "[data]") {
    SKIP_WITHOUT_DATA();
    Tables tables;
    tables.manifest = {{"header", false}};
    for (const std::string name :
         {"user_business", "user_user", "user_compliment", "business_city", "business_category"}) {
        const std::size_t gap = name.find('_');
        tables.manifest["edges"][name] = {
            {"file", (data_dir() / "tables/yelp" / (name + ".dat")).string()},
            {"from", {{"type", name.substr(0, gap)}, {"column", 1}}},
            {"to", {{"type", name.substr(gap + 1)}, {"column", 2}}},
            {"weight", 3}};
    }
    const auto graph = tables.load().graph;
    std::vector<Index> counts;
    for (const std::string& type : graph.schema().vertex_types()) {
        counts.push_back(graph.vertex_count(type));
    }
    for (const EdgeType& type : graph.schema().edge_types()) {
        counts.push_back(graph.edge_count(type.name));
    }
    CHECK(counts == std::vector<Index>{16'239, 14'284, 11, 47, 511, 198'397, 158'590, 76'875,
                                       14'267, 40'009});
}

}  // namespace
}  // namespace testing
