#include "hgnn/wl/network.hpp"

#include "hgnn/data/tu.hpp"
#include "hgnn/formats/graph6.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Whether, after every round, the states are one-hot and give 1-WL's partition.
bool network_matches_wl(const GraphSet& graphs, Index rounds) {
    const WlNetwork<double> network(graphs, rounds);
    const auto states = network.forward(graphs);
    const auto colorings = color_rounds(graphs, rounds);
    for (Index round = 0; round <= rounds; ++round) {
        std::vector<std::vector<double>> rows;
        for (const auto row : states.at(round).rowwise()) {
            rows.emplace_back(row.begin(), row.end());
            if (row.maxCoeff() != 1 || row.cwiseAbs().sum() != 1) {
                return false;
            }
        }
        if (numbered(rows) != colorings[round].colors) {
            return false;
        }
    }
    return true;
}

TEST_CASE("the constructed network gives 1-WL's partition in every round") {
    Random random(5);
    for (int trial = 0; trial < 6; ++trial) {
        const GraphSet weighted = random_twins(9, 5, 1 + trial % 2, random);
        const std::vector relations = {pattern_of<Weighted<double>>(weighted.relations()[0]),
                                       pattern_of<Weighted<double>>(weighted.relations()[1])};
        CHECK(network_matches_wl(GraphSet({9, 9}, relations, weighted.labels()), 4));
    }
    CHECK(network_matches_wl(make_graph_set({path_graph(12), cycles({6, 6})}), 7));
}

TEST_CASE("the constructed network has integer weights, and knows only its own colours") {
    const WlNetwork<float> network(make_graph_set({path_graph(3)}), 2);
    for (const auto* parameter : parameters(network)) {
        CHECK(parameter->value == parameter->value.array().round().matrix());
    }
    const EdgeList star{4, {{0, 1}, {0, 2}, {0, 3}}};
    CHECK(network.forward(make_graph_set({star}))[1] ==
          Matrix<float>{{0, 0}, {1, 0}, {1, 0}, {1, 0}});
    const GraphSet weighted({1}, {GraphSet::Edges(1, 1, {{0, 0, 2.5}})});
    CHECK_FAILS(ArgumentError, "not 2.5", WlNetwork<double>(weighted, 1));
    CHECK_FAILS(LimitError, "memory budget", WlNetwork<double>(make_graph_set({star}), 9, 1000));
}

TEST_CASE("the constructed network matches 1-WL on graph8c and MUTAG", "[data]") {
    SKIP_WITHOUT_DATA();
    const bool small = GENERATE(true, false);
    const GraphSet graphs =
        small ? read_graph6(data_dir() / "wl/graph8c.g6") : read_tu(data_dir() / "tu/MUTAG").graphs;
    const Index rounds = small ? 8 : 14;  // enough for every one of them to be stable
    Index matched = 0;
    for (Vertex n = 0; n < graphs.size(); ++n) {
        const GraphSet graph = only(graphs, n);
        matched += network_matches_wl(graph, rounds) &&
                           color_rounds(graph, rounds).back() == stable_partition(graph)
                       ? 1
                       : 0;
    }
    CHECK(matched == (small ? 11'117 : 188));
    Random random(6);
    for (int pair = 0; pair < 200; ++pair) {
        const auto count = static_cast<Vertex>(graphs.size());
        REQUIRE(network_matches_wl(
            graphs.select(std::array{random.below(count), random.below(count)}), rounds));
    }
}

}  // namespace
}  // namespace testing
