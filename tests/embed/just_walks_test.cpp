#include "hgnn/embed/just_walks.hpp"

#include <map>

#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Three types of three vertices. Every pair of vertices is joined, except within type c.
HeteroGraph complete_typed_graph() {
    GraphBuilder builder;
    for (const std::string name : {"aa", "ab", "bb", "ac", "bc"}) {
        const Index type = builder.add_edge_type(name, name.substr(0, 1), name.substr(1));
        for (int n = 0; n < 9; ++n) {
            builder.add_edge(type, std::to_string(n / 3), std::to_string(n % 3));
        }
    }
    return builder.build();
}

/// How often the types `before` are followed by the type `next`.
double share_followed_by(const JustWalkOptions& options, const std::string& before, char next) {
    const HeteroGraph graph = complete_typed_graph();
    const JustWalks walks(graph, options);
    double seen = 0;
    double followed = 0;
    std::vector<Vertex> walk;
    for (Index n = 0; n < walks.size(); ++n) {
        walks.walk(n, walk);
        std::string types;
        for (const Vertex vertex : walk) {
            types += static_cast<char>('a' + graph.locate(vertex).type);
        }
        for (auto at = types.find(before); at < types.size() - before.size();
             at = types.find(before, at + 1)) {
            ++seen;
            followed += types[at + before.size()] == next ? 1 : 0;
        }
    }
    return followed / seen;
}

TEST_CASE("a walk stays in a type with probability alpha to the length of its stay") {
    const JustWalkOptions options{.walks = 60, .alpha = 0.6};
    CHECK_THAT(share_followed_by(options, "ba", 'a'), near(0.6, 0.03));
    CHECK_THAT(share_followed_by(options, "baa", 'a'), near(0.36, 0.03));
    CHECK(share_followed_by(options, "c", 'c') == 0);
}

TEST_CASE("a jump avoids the last m types while it can") {
    CHECK_THAT(share_followed_by({.walks = 60, .alpha = 0, .memory = 1}, "ab", 'a'),
               near(0.5, 0.03));
    CHECK(share_followed_by({.alpha = 0, .memory = 2}, "ab", 'a') == 0);
    CHECK_THAT(share_followed_by({.walks = 60, .alpha = 0, .memory = 3}, "cab", 'a'),
               near(0.5, 0.03));
}

TEST_CASE("walks follow edges either way, by weight, and start everywhere") {
    GraphBuilder builder;
    builder.add_edge_type("link", "x", "x");
    builder.add_edge("link", "hub", "light", 1);
    builder.add_edge("link", "heavy", "hub", 3);
    builder.add_edge("link", "hub", "cut", 0);
    const HeteroGraph graph = builder.build();
    const JustWalks walks(graph, {.walks = 2000, .length = 2, .alpha = 0});
    std::map<std::vector<Vertex>, double> counts;
    std::vector<Vertex> walk;
    for (Index n = 0; n < walks.size(); ++n) {
        walks.walk(n, walk);
        ++counts[walk];
    }
    CHECK(counts.size() == 5);
    CHECK(counts[{3}] == 2000);
    CHECK(counts[{1, 0}] == 2000);
    CHECK_THAT((counts[{0, 2}]), near(1500, 70));
    CHECK_FAILS(ArgumentError, "alpha", JustWalks(graph, {.alpha = 2}));
    CHECK_FAILS(ArgumentError, "walk length", JustWalks(graph, {.length = 1}));
}

}  // namespace
}  // namespace testing
