#include "hgnn/graph/generators.hpp"
#include "hgnn/relations/expand_limited.hpp"
#include "hgnn/relations/pruning.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("limited rows are part of the whole rows, whichever others are asked for") {
    const HeteroGraph graph = academic_graph<float>({.authors = 40}).graph;
    const auto paths = relation_paths(graph, {.order = 3, .from = "author"});
    const std::vector<Vertex> rows = {7, 0, 39, 12};
    const auto whole = expand_rows<PathCount<>>(graph, paths, rows);
    const RowChoice choice = GENERATE(RowChoice::sample, RowChoice::most_paths);
    const auto limited = expand_limited(graph, paths, rows, {3, choice, 1});
    const auto alone = expand_limited(graph, paths, std::span(rows).last(1), {3, choice, 1});
    const auto unlimited = expand_limited(graph, paths, rows, {1000, choice, 1});
    for (Index n = 0; n < paths.size(); ++n) {
        INFO(paths.name(n));
        CHECK(unlimited[n] == pattern_of(whole[n]));
        CHECK(mask(limited[n], whole[n]) == limited[n]);
        CHECK(std::ranges::equal(alone[n].row(0), limited[n].row(3)));
        const Matrix<double> kept = dense(mask(whole[n], limited[n]));
        const Matrix<double> left = dense(mask(whole[n], limited[n], Keep::outside));
        for (Index i = 0; i < 4; ++i) {
            const std::size_t most = std::min<std::size_t>(3, whole[n].row(i).size());
            CHECK((paths[n].size() <= 2 ? limited[n].row(i).size() == most
                                        : limited[n].row(i).size() <= most));
            if (choice == RowChoice::most_paths && paths[n].size() <= 2) {
                CHECK(std::ranges::all_of(limited[n].row(i), [&](Vertex j) {
                    return kept(i, j) >= left.row(i).maxCoeff();
                }));
            }
        }
    }
    CHECK(expand_limited(graph, paths, rows, {3, choice, 2}) != limited);
    CHECK_FAILS(ArgumentError, "at least 1 entry", expand_limited(graph, paths, rows, {}));
}

TEST_CASE("a sample follows the number of paths, in a short row and in a hub's") {
    // Both middles lead to column 0, and each to `others` columns of its own.
    const Vertex others = GENERATE(1, 20);
    std::vector<Relation<>::Entry> entries = {{0, 0}, {1, 0}};
    for (Vertex column = 1; column <= 2 * others; ++column) {
        entries.push_back({column % 2, column});
    }
    const Relation<> right(2, 2 * others + 1, entries);
    const detail::Counts left(1, 2, {{0, 0, 1}, {0, 1, 3}});
    detail::LimitedRow row(left, right, {.entries = 1});
    constexpr int draws = 4000;
    std::array<double, 3> shares{};  // column 0, the first middle's own, the second's
    for (int seed = 0; seed < draws; ++seed) {
        const Vertex column = row.compute(0, Random(seed)).at(0).first;
        shares[column == 0 ? 0 : 1 + column % 2] += 1.0 / draws;
    }
    CHECK_THAT(shares[0], near(1.0 / (others + 1), 0.025));
    CHECK_THAT(shares[2], near(0.75 * others / (others + 1), 0.025));
}

TEST_CASE("round trips are added only where the last order has none") {
    const HeteroGraph graph = awkward_graph();
    const auto names = [&](int order, bool round_trips) {
        return relation_paths(graph, {.order = order, .from = "author", .round_trips = round_trips})
            .names();
    };
    CHECK(names(1, true) == std::vector<std::string>{"writes", "writes/~writes"});
    CHECK(names(2, true) == names(2, false));
}

TEST_CASE("pruning extends only the heaviest relations") {
    const HeteroGraph graph = awkward_graph();
    std::vector<Index> weighed;
    const auto weigh = [&](const RelationPaths& paths) {
        weighed.push_back(paths.size());
        std::vector<double> weights;
        for (const std::string& name : paths.names()) {
            weights.push_back(name.find("appears") != std::string::npos ? 2 : 1);
        }
        return weights;
    };
    CHECK(pruned_paths(graph, {.order = 3, .from = "author"}, 2, weigh).names() ==
          std::vector<std::string>{"writes/appears", "writes/appears/~appears"});
    CHECK(weighed == std::vector<Index>{5, 3});
    CHECK(pruned_paths(graph, {.order = 3, .from = "author"}, 1000, weigh) ==
          relation_paths(graph, {.order = 3, .from = "author"}));
}

}  // namespace
}  // namespace testing
