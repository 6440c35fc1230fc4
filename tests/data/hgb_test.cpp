#include "hgnn/data/load_dataset.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace testing {
namespace {

using namespace hgnn;

struct HgbFolder : TemporaryFolder {
    HgbFolder() {
        write("node.dat", "0\t\"Up\t0\t1,2\n1\t\t0\t3,4\r\n2\tc\t0\t5,6\n3\tx\t1\n4\ty\t1\t\n");
        write("link.dat",
              "0\t3\t0\t1.0\n3\t0\t1\t1.0\n1\t4\t0\t2\n4\t1\t1\t2\n"  // each other's reverse
              "0\t1\t2\t1\n1\t0\t2\t1\n"                              // its own reverse
              "3\t2\t3\t1\n");                                        // nobody's
        write("label.dat", "0\ta\t0\t2,0\n1\tb\t0\t1\n");
        write("label.dat.test", "2\tc\t0\t1\n");
    }
    [[nodiscard]] Dataset<double> load() const { return load_dataset<double>(path().string()); }
};

TEST_CASE("an HGB folder's reverse relations are paired, not doubled") {
    const HgbFolder folder;
    folder.write("info.dat", R"({"node.dat": {"node type": {"0": "film"}, "x": NaN},
        "link.dat": {"link type": {"0": {"meaning": "film/actor"}}}, "label.dat": {"node type": {"0": {"1": "noir"}}}})");
    const auto data = folder.load();
    CHECK(data.graph.schema().vertex_types() == std::vector<std::string>{"film", "type1"});
    CHECK(data.graph.schema().edge_types() ==
          std::vector<EdgeType>{{"film_actor", 0, 1}, {"link2", 0, 0, true}, {"link3", 1, 0}});
    CHECK(data.graph.relation<Weighted<double>>({}).at(1, 1) == 2);
    CHECK(distance(data.features["film"], Matrix<double>{{1, 2}, {3, 4}, {5, 6}}) == 0);
    CHECK(data.labels.class_names() == std::vector<std::string>{"0", "noir", "2"});
    CHECK(data.labels.multi_label());
    CHECK(data.split->test == std::vector{2});
}

TEST_CASE("a bad HGB row is refused with file, line and cause") {
    const auto [file, text, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"node.dat", "0\ta\t0\t1,2\n1\tb\t0\t3\n",
         "node.dat:2: expected 2 comma-separated features"},
        {"node.dat", "0\ta\t0\t1,nan\n", "node.dat:1: the feature 'nan'"},
        {"node.dat", "0\ta\t0\n0\tb\t0\n", "node.dat:2: the id 0 occurs twice"},
        {"node.dat", "id\tname\ttype\n", "node.dat:1: the type 'type' is not a whole number"},
        {"link.dat", "0\t9\t0\t1\n", "link.dat:1: the id 9 is not in node.dat"},
        {"link.dat", "0\t3\t0\t1\n3\t0\t0\t1\n", "link.dat:2: relation 0 joins other vertex types"},
        {"label.dat.test", "0\ta\t0\t1\n", "label.dat.test:1: the id 0 is labelled twice"},
    }));
    const HgbFolder folder;
    folder.write(file, text);
    CHECK_FAILS(DataError, cause, folder.load());
}

TEST_CASE("the HGB folders load with their known counts", "[data]") {
    SKIP_WITHOUT_DATA();
    using Counts = std::vector<Index>;
    const auto [name, vertices, widths, edges, split] =
        GENERATE(table<std::string, Counts, Counts, Counts, Counts>({
            {"DBLP",
             {4057, 14'328, 7723, 20},
             {334, 4231, 50, 0},
             {19'645, 85'810, 14'328},
             {974, 243, 2840}},
            {"IMDB",
             {4932, 2393, 6124, 7971},
             {3489, 3341, 3341, 0},
             {4932, 14'779, 23'610},
             {1097, 274, 3202}},
            {"AMiner", {6564, 13'329, 35'890}, {0, 0, 0}, {18'007, 58'831}, {1575, 394, 4595}},
        }));
    const TemporaryFolder folder;
    REQUIRE(examples::run_program({"cmake", "-E", "chdir", folder.path().string(), "cmake", "-E",
                                   "tar", "xf", (data_dir() / "hgb" / (name + ".zip")).string()}));
    const auto data = load_dataset(folder.path().string());
    Counts found;
    for (const std::string& type : data.graph.schema().vertex_types()) {
        found.push_back(data.graph.vertex_count(type));
    }
    CHECK(std::exchange(found, {}) == vertices);
    for (const EdgeType& type : data.graph.schema().edge_types()) {
        found.push_back(data.graph.edge_count(type.name));
    }
    CHECK(found == edges);
    CHECK(data.features.widths() == widths);
    CHECK(Counts{std::ssize(data.split->train), std::ssize(data.split->validation),
                 std::ssize(data.split->test)} == split);
    CHECK(data.labels.multi_label() == (name == "IMDB"));
}

}  // namespace
}  // namespace testing
