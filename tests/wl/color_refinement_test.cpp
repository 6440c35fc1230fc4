#include <set>

#include "hgnn/wl/compare.hpp"
#include "hgnn/wl/graph_hash.hpp"
#include "support/catch.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// A round of 1-WL by its definition.
std::vector<Vertex> naive_round(const GraphSet& graphs, const std::vector<Vertex>& colors) {
    using Multiset = std::multiset<std::pair<double, Vertex>>;
    std::vector<std::pair<Vertex, std::vector<Multiset>>> signatures;
    for (Index vertex = 0; vertex < graphs.vertex_count(); ++vertex) {
        auto& by_relation = signatures.emplace_back(colors[vertex], 0).second;
        for (const auto& edges : graphs.relations()) {
            by_relation.emplace_back();
            edges.for_each_in_row(vertex, [&](Index w, double value) {
                by_relation.back().emplace(value, colors[w]);
            });
        }
    }
    return numbered(signatures);
}

TEST_CASE("rounds, the worklist and the hash agree with 1-WL's definition") {
    Random random(1);
    for (int trial = 0; trial < 60; ++trial) {
        const Vertex vertices = 1 + random.below(24);
        const GraphSet graphs =
            random_twins(vertices, random.below(vertices), 1 + trial % 3, random);
        const auto rounds = color_rounds(graphs, vertices);
        std::vector<Vertex> expected = numbered(graphs.labels());
        for (const Coloring& coloring : rounds) {
            REQUIRE(coloring.colors == expected);
            REQUIRE(coloring.count == 1 + std::ranges::max(expected));
            expected = naive_round(graphs, expected);
        }
        REQUIRE(stable_partition(graphs) == rounds.back());
        REQUIRE_FALSE(wl_witness(graphs, 0, 1));
        REQUIRE(graph_hashes(graphs)[0] == graph_hashes(only(graphs, 1))[0]);
    }
}

TEST_CASE("hashes are equal exactly for the graphs that 1-WL leaves together") {
    Random random(2);
    std::vector<EdgeList> lists = {cycles({6}), cycles({3, 3}), {0}, {1}, {2}};
    while (lists.size() < 200) {
        EdgeList& list = lists.emplace_back(EdgeList{6});
        for (int edges = random.below(8); edges > 0; --edges) {
            list.edges.emplace_back(random.below(3), 2 + random.below(4));
        }
    }
    const GraphSet graphs = make_graph_set(lists);
    for (const auto rounds : {std::optional<Index>(), std::optional<Index>(1)}) {
        CHECK(numbered(graph_hashes(graphs, rounds)) ==
              wl_classes(graphs, {.rounds = rounds}).colors);
    }
    // Users store hashes, so this value may never change.
    CHECK(graph_hashes(graphs)[0] == 0x14d216957ba7abe6U);
}

TEST_CASE("equality decides between signatures whose hashes collide") {
    detail::SignatureTable table;
    for (std::uint64_t n = 0; n < 200; ++n) {
        const std::vector<std::uint64_t> signature(1 + n % 2, n % 100 / 2);
        REQUIRE(std::cmp_equal(table.number_of(signature, 7), n % 100));
    }
}

TEST_CASE("a path ends with its mirror pairs, on any number of threads") {
    const GraphSet graphs = make_graph_set({path_graph(1001)});
    const Coloring stable = stable_partition(graphs);
    CHECK(stable.count == 501);
    CHECK(std::ranges::equal(stable.colors, stable.colors | std::views::reverse));
    const ScopedThreads threads(GENERATE(1, 3));
    CHECK(color_rounds(graphs, 7).back().count == 8);
    CHECK(color_histograms(graphs, color_rounds(graphs, 1)[1]) ==
          Relation<PathCount<>>(1, 2, {{0, 0, 2}, {0, 1, 999}}));
}

TEST_CASE("the pair test gives the first round and a witness") {
    EdgeList split_path = path_graph(8);  // a path of 5 and a triangle
    split_path.edges[4] = {5, 7};
    const GraphSet graphs =
        make_graph_set({path_graph(8), split_path, cycles({6}), cycles({3, 3})});
    const WlWitness witness = wl_witness(graphs, 0, 1).value();
    // Only the middle of the short path has two neighbours that are each next to an end.
    CHECK(witness.round == 3);
    CHECK(witness.graph == 1);
    CHECK(witness.vertices == std::vector{2});
    CHECK(witness.counts == std::array<Index, 2>{0, 1});
    CHECK_FALSE(wl_witness(graphs, 0, 1, {.rounds = 2}));
    CHECK_FALSE(wl_witness(graphs, 2, 3));
    CHECK(wl_witness(graphs, 0, 2).value().round == 0);
}

TEST_CASE("a heterogeneous graph is refined by type, relation, direction and weight") {
    const auto follows = [](const char* second_type, const char* from, const char* to,
                            double weight, bool declared_late = false) {
        GraphBuilder builder;
        for (const char* name : {declared_late ? "mutes" : "likes", "likes", "mutes"}) {
            builder.add_edge_type(name, "user", "user");
        }
        builder.add_edge("likes", "a", "b");
        builder.add_edge(second_type, from, to, weight);
        return make_graph_set(builder.build());
    };
    const GraphSet chain = follows("likes", "b", "c", 1);
    const auto separated = [&](const GraphSet& other) {
        return wl_witness(chain.followed_by(other), 0, 1).has_value();
    };
    CHECK_FALSE(separated(follows("likes", "c", "a", 1, true)));
    CHECK(separated(follows("likes", "c", "b", 1)));
    CHECK(separated(follows("mutes", "b", "c", 1)));
    CHECK(separated(follows("likes", "b", "c", 2)));

    const HeteroGraph graph = awkward_graph();
    std::vector<Vertex> labels(graph.vertex_count());
    CHECK(color_rounds(make_graph_set(graph), 0)[0].count == 3);
    labels[0] = labels[7] = 1;  // an author and a paper
    CHECK(color_rounds(make_graph_set(graph, labels), 0)[0].count == 5);
}

}  // namespace
}  // namespace testing
