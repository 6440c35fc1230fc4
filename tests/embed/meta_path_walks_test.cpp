#include "hgnn/embed/meta_path_walks.hpp"

#include <set>

#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("metapath2vec's walks repeat their meta-path along real edges") {
    const HeteroGraph graph = awkward_graph();
    const RelationPaths paths = named_paths(graph.schema(), {"writes/appears/~appears/~writes"});
    const MetaPathWalks walks(graph, paths, {.walks = 5, .length = 10});
    REQUIRE(walks.size() == 5 * 7);
    std::set<Vertex> seen;
    std::vector<Vertex> walk;
    for (Index n = 0; n < walks.size(); ++n) {
        walks.walk(n, walk);
        CHECK(walk.size() == (walk[0] == 6 ? 1 : 10));  // a6 has no paper
        seen.insert(walk.begin(), walk.end());
        for (std::size_t at = 1; at < walk.size(); ++at) {
            const Step step = paths[0][(at - 1) % 4];
            REQUIRE(graph.locate(walk[at]).type == graph.schema().to(step));
            CHECK(graph.edges(step).at(graph.locate(walk[at - 1]).vertex,
                                       graph.locate(walk[at]).vertex));
        }
    }
    CHECK(std::ssize(seen) == graph.vertex_count());
    CHECK_FAILS(ArgumentError, "cannot repeat 'writes'",
                MetaPathWalks(graph, named_paths(graph.schema(), {"writes"})));
}

}  // namespace
}  // namespace testing
