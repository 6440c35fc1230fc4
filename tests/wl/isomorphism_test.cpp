#include "hgnn/models/gin.hpp"
#include "hgnn/wl/compare.hpp"
#include "support/catch.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// For each vertex, the least adjacency matrix over the orders that put it first.
std::vector<std::uint64_t> least_matrices(const EdgeList& graph) {
    std::vector<std::uint64_t> least(graph.vertices, -1);
    std::vector<Vertex> places = detail::first_vertices(graph.vertices);
    do {
        std::uint64_t bits = 0;
        for (const auto& [a, b] : graph.edges) {
            bits |= std::uint64_t{1}
                    << (8 * std::min(places[a], places[b]) + std::max(places[a], places[b]));
        }
        std::uint64_t& own = least[std::ranges::find(places, 0) - places.begin()];
        own = std::min(own, bits);
    } while (std::ranges::next_permutation(places).found);
    return least;
}

TEST_CASE("exact classes and colours are those of trying every order") {
    Random random(1);
    std::vector<EdgeList> lists = {cycles({6}), cycles({3, 3}), cycles({3, 3})};
    lists.resize(40, {6});
    for (std::size_t n = 3; n < lists.size(); ++n) {
        for (std::size_t edge = 0; edge < n % 8; ++edge) {
            const Vertex a = random.below(6);
            lists[n].edges.emplace_back(a, (a + 1 + random.below(5)) % 6);
        }
    }
    std::vector<std::uint64_t> of_vertices;
    std::vector<std::uint64_t> of_graphs;
    for (const EdgeList& graph : lists) {
        const auto own = least_matrices(graph);
        of_vertices.insert(of_vertices.end(), own.begin(), own.end());
        of_graphs.push_back(std::ranges::min(own));
    }
    const GraphSet graphs = make_graph_set(lists);
    CHECK(wl_classes(graphs, {WlMethod::automatic}).colors == numbered(of_graphs));
    CHECK(wl_colors(graphs, {WlMethod::automatic}).colors == numbered(of_vertices));
}

TEST_CASE("a relabelled copy gets a mapping, with labels, values and directions") {
    Random random(2);
    for (int n = 0; n < 20; ++n) {
        const GraphSet twins = random_twins(12, n, 1 + n % 3, random);
        GraphComparison found = compare_graphs(twins, 0, 1);
        REQUIRE(found.verdict == Verdict::isomorphic);
        CHECK(is_isomorphism(twins, 0, 1, found.mapping));
        found.mapping[0] = found.mapping[1];
        CHECK_FALSE(is_isomorphism(twins, 0, 1, found.mapping));
    }
}

TEST_CASE("the search says how much it needed, and stops at its budget") {
    const GraphSet graphs = make_graph_set(
        {cycles({3, 4, 5}), cycles({5, 3, 4}), cycles({6, 6}), path_graph(12), {}, {}});
    CHECK(compare_graphs(graphs, 0, 1).verdict == Verdict::isomorphic);
    CHECK(compare_graphs(graphs, 4, 5).verdict == Verdict::isomorphic);
    CHECK(compare_graphs(graphs, 0, 2).verdict == Verdict::different);
    CHECK(compare_graphs(graphs, 0, 2).depth == 6);
    CHECK(compare_graphs(graphs, 0, 3).refinements == 0);
    CHECK(compare_graphs(graphs, 0, 2, 10).verdict == Verdict::undecided);
    CHECK_FALSE(is_isomorphism(graphs, 0, 2, detail::first_vertices(12)));
    CHECK_FAILS(LimitError, "`search_work`",
                wl_classes(graphs, {.method = WlMethod::automatic, .search_work = 10}));
}

TEST_CASE("with exact colours as features, GIN tells apart what 1-WL does not") {
    const GraphSet graphs = make_graph_set({cycles({6}), cycles({3, 3}), cycles({6})});
    const Coloring exact = wl_colors(graphs, {WlMethod::automatic});
    const Matrix<float> features = one_hot({exact.colors.begin(), exact.colors.end()});
    const Gin<float> model(features.cols(), {.classes = 2});
    Gin<float>::State state;
    const auto logits = model.forward(model.batch(graphs, features, Purpose::inference), {}, state);
    CHECK(logits.row(0) != logits.row(1));
    CHECK(logits.row(0) == logits.row(2));
}

}  // namespace
}  // namespace testing
