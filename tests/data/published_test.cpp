#include "hgnn/relations/relation_set.hpp"
#include "hgnn/run/train_run.hpp"
#include "hgnn/serve.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("the published data sets have their known sizes", "[data]") {
    SKIP_WITHOUT_DATA();
    const auto sizes = [](const Dataset<float>& data) {
        std::vector<Index> all;
        for (const std::string& type : data.graph.schema().vertex_types()) {
            all.push_back(data.graph.vertex_count(type));
        }
        all.insert(all.end(), {data.graph.edge_count(), std::ssize(data.labels.labelled()),
                               data.labels.classes()});
        return all;
    };
    const auto dblp = load_dataset("dblp");
    CHECK(sizes(dblp) == std::vector<Index>{5915, 5237, 4479, 18, 51'377, 1909, 4});
    CHECK(dblp.labels.class_names()[dblp.labels.of(dblp.graph.vertex("author", "a1"))[0]] ==
          "machine learning");
    CHECK(sizes(load_dataset("foursquare")) ==
          std::vector<Index>{1250, 25'904, 2449, 168, 83'407, 1250, 10});
    const auto movie = load_dataset("movie");
    CHECK(sizes(movie) == std::vector<Index>{7290, 11'069, 3015, 1483, 89'038 - 203, 7332 - 42, 5});
    CHECK_THAT(detail::join(movie.notes),
               has("203 repeated edges") && has("42 labelled vertices have no edge"));
    const Vertex two_genres = movie.graph.vertex("movie", "m5414");
    CHECK(std::ranges::equal(movie.labels.of(two_genres), std::vector{1}));
    CHECK(std::ranges::equal(load_dataset("movie", {.multi_label = true}).labels.of(two_genres),
                             std::vector{1, 3}));
}

TEST_CASE("the published data sets have their known relation sets", "[data]") {
    SKIP_WITHOUT_DATA();
    const auto [name, expected] = GENERATE(table<std::string, std::vector<Index>>({
        {"dblp", {8, 28, 80, 116, 45'937'709, 19, 7'565'936}},
        {"movie", {10, 36, 118, 164, 40'353'387, 71, 9'648'924}},
        {"foursquare", {8, 20, 48, 76, 39'733'137, 9, 5'025'931}},
    }));
    const auto data = load_dataset(name);
    std::vector<Index> found(3);
    for (const std::string& from : {std::string(), data.labels.type()}) {
        const auto paths = relation_paths(data.graph, {.order = 3, .from = from});
        Index entries = 0;
        for (Index n = 0; const Relation<>& relation : expand(data.graph, paths)) {
            found[paths[n++].size() - 1] += from.empty() ? 1 : 0;
            entries += relation.entries();
        }
        found.insert(found.end(), {paths.size(), entries});
    }
    CHECK(found == expected);
}

TEST_CASE("a damaged copy of a published data set is refused with file and line") {
    const TemporaryFolder folder;
    const auto load = [&] { return load_dataset("dblp", {.data_dir = folder.path()}); };
    CHECK_FAILS(FileError, "dblp.edgelist: No such file", load());
    folder.write("just/DBLP/dblp.edgelist", "p0 a1\r\np0  v2\r\n");
    folder.write("just/DBLP/dblp_labels.txt", "author_id\tx\ty\na1\t0\t1");
    CHECK(load().labels.of(0)[0] == 1);
    folder.write("just/DBLP/dblp_labels.txt", "author_id\tx\ty\na1\t0\t2");
    CHECK_FAILS(DataError, "dblp_labels.txt:2: expected 0 or 1 in column 3, found '2'", load());
    folder.write("just/DBLP/dblp.edgelist", "p0 a1\nx1 a2\n");
    CHECK_FAILS(DataError, "dblp.edgelist:2: dblp has no edge type from 'x1' to 'a2'", load());
}

}  // namespace
}  // namespace testing
