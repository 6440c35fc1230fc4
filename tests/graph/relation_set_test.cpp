#include "hgnn/relations/relation_set.hpp"

#include <map>

#include "hgnn/relations/batch.hpp"
#include "hgnn/relations/relation_blocks.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Every non-zero product up to an order, by name, from dense matrices.
std::map<std::string, Matrix<double>> dense_relation_set(const HeteroGraph& graph, int order) {
    const Schema& schema = graph.schema();
    std::map<std::string, Matrix<double>> found;
    const std::function<void(std::string, Matrix<double>, Step, int)> visit =
        [&](const std::string& name, const Matrix<double>& matrix, Step last, int length) {
            if (matrix.isZero(0)) {
                return;
            }
            found[name] = matrix;
            for (const Step step : schema.steps()) {
                if (length < order && schema.from(step) == schema.to(last)) {
                    visit(name + "/" + schema.name(step), times(matrix, dense(graph.edges(step))),
                          step, length + 1);
                }
            }
        };
    for (const Step step : schema.steps()) {
        visit(schema.name(step), dense(graph.edges(step)), step, 1);
    }
    return found;
}

TEST_CASE("a relation set is every product that is not zero") {
    GraphBuilder builder(awkward_graph());
    builder.add_edge_type("mentors", "author", "author");
    builder.add_edge("mentors", "a6", "a1");  // has edges, but its square is zero
    const HeteroGraph graph = builder.build();
    const int order = GENERATE(1, 2, 4);
    const auto expected = dense_relation_set(graph, order);
    const RelationPaths paths = relation_paths(graph, {.order = order});
    REQUIRE(paths.size() == std::ssize(expected));
    CHECK_FALSE(expected.contains("mentors/mentors"));
    const auto counts = expand<PathCount<>>(graph, paths);
    const auto patterns = expand(graph, paths);
    for (Index n = 0; n < paths.size(); ++n) {
        CHECK(distance(dense(counts[n]), expected.at(paths.name(n))) == 0);
        CHECK(patterns[n] == pattern_of(counts[n]));
    }
    CHECK(named_paths(graph.schema(), paths.names()) == paths);
}

TEST_CASE("chosen rows are those rows of the whole matrix") {
    const HeteroGraph graph = awkward_graph();
    const RelationPaths paths = relation_paths(graph, {.from = "author"});
    const std::vector<Vertex> rows = {6, 2, 0, 2};
    const auto whole = expand<Weighted<double>>(graph, paths);
    const auto chosen = expand_rows<Weighted<double>>(graph, paths, rows);
    for (Index n = 0; n < paths.size(); ++n) {
        CHECK(chosen[n] == select_rows(whole[n], rows));
    }
    CHECK_FAILS(ArgumentError, "row 7 is out of range", expand_rows(graph, paths, std::vector{7}));
    CHECK_FAILS(ArgumentError, "one vertex type", expand_rows(graph, relation_paths(graph), rows));
}

TEST_CASE("symmetry and merging shrink a relation set") {
    GraphBuilder builder;
    builder.add_edge_type("knows", "user", "user");
    builder.add_edge("knows", "a", "b");
    builder.add_edge("knows", "b", "a");
    const HeteroGraph graph = builder.build();
    using Names = std::vector<std::string>;
    CHECK(relation_paths(graph).size() == 2 + 4 + 8);
    CHECK(relation_paths(with_symmetric(graph, {"knows"})).names() ==
          Names{"knows", "knows/knows", "knows/knows/knows"});
    CHECK(relation_paths(graph, {.merge_identical = true}).names() ==
          Names{"knows", "knows/knows"});
}

TEST_CASE("a relation past the memory budget is refused before it is allocated") {
    GraphBuilder builder;
    const Index lives = builder.add_edge_type("lives", "person", "city");
    const int people = GENERATE(40'000, 200'000);
    for (int n = 0; n < people; ++n) {
        builder.add_edge(lives, std::to_string(n), "one city");
    }
    const HeteroGraph graph = std::move(builder).build();
    const auto paths = relation_paths(graph, {.order = 2});
    const std::string message = message_of<LimitError>([&] { expand(graph, paths); });
    CHECK_THAT(message, has(people == 40'000
                                ? "relation 'lives/~lives' has 1600000000 entries and needs 6.0 GiB"
                                : "relation 'lives/~lives' has at least "));
    CHECK_THAT(message, has("budget of 4.0 GiB. Lower `order`"));
}

TEST_CASE("the budget and the number of relations can be set") {
    const HeteroGraph graph = awkward_graph();
    const auto paths = named_paths(graph.schema(), {"writes/~writes"});
    // 11 and 36 entries of 4 bytes, and twice 7 rows of 8 bytes.
    CHECK(expand(graph, paths, {.memory_budget = 300})[0].entries() == 36);
    CHECK_FAILS(LimitError, "'writes/~writes' has 36 entries",
                expand(graph, paths, {.memory_budget = 299}));
    CHECK_FAILS(LimitError, "more than 10000 relations", relation_paths(graph, {.order = 30}));
    CHECK_FAILS(LimitError, "more than 5 relations", relation_paths(graph, {.max_relations = 5}));
}

TEST_CASE("paths that cannot be are named") {
    const HeteroGraph graph = awkward_graph();
    CHECK_FAILS(ArgumentError, "order must be from 1", relation_paths(graph, {.order = 0}));
    CHECK_FAILS(ArgumentError, "unknown vertex type 'x'", relation_paths(graph, {.from = "x"}));
    CHECK_FAILS(ArgumentError, "'writes' does not start at 'paper'",
                named_paths(graph.schema(), {"writes/writes"}));
    CHECK_FAILS(ArgumentError, "unknown edge type ''", named_paths(graph.schema(), {"writes/"}));
    CHECK_FAILS(ArgumentError, "listed twice", named_paths(graph.schema(), {"cites", "cites"}));
    CHECK_FAILS(ArgumentError, "not those",
                expand(with_symmetric(graph, {"cites"}), relation_paths(graph)));
}

TEST_CASE("a block's self-loop is the vertex itself, and counts once") {
    const HeteroGraph graph = awkward_graph();
    const auto paths = named_paths(graph.schema(), {"writes", "writes/~writes"});
    const std::vector<Vertex> rows = {1, 6, 9};  // a1, a6, and p2
    const auto blocks =
        detail::relation_blocks(graph, paths, rows, {{}, {}, default_memory_budget, ""}, {});
    const auto reads = [&](Index n, Index row) {
        std::vector<Vertex> globals;
        for (const Vertex column : blocks[n].relation.row(row)) {
            globals.push_back(blocks[n].sources[column]);
        }
        return globals;
    };
    CHECK(reads(0, 0) == std::vector{1, 7, 8});
    CHECK(reads(0, 1) == std::vector{6});
    CHECK(reads(0, 2) == std::vector{9});
    CHECK(reads(1, 0) == std::vector{0, 1, 2, 3, 4, 5});
    CHECK(blocks[0].sources == std::vector{1, 6, 7, 8, 9});
}

}  // namespace
}  // namespace testing
