#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/graph/labels.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("each vertex type has its own ids, and repeated edges merge") {
    GraphBuilder builder;
    const Index rates = builder.add_edge_type("rates", "user", "shop");
    builder.add_edge(rates, "1", "2", 4);
    builder.add_edge(rates, "2", "2");
    builder.add_edge(rates, "1", "2", 0.5);
    const HeteroGraph graph = builder.build();
    CHECK(graph.vertex_count("user") == 2);
    CHECK(graph.vertex_count("shop") == 1);
    CHECK(graph.vertex("user", "2") == 1);
    CHECK(graph.vertex("shop", "2") == 0);
    CHECK(graph.locate(2) == TypedVertex{1, 0});
    CHECK(graph.edge_count("rates") == 2);
    CHECK(graph.relation<Weighted<double>>({rates, true}) ==
          Relation<Weighted<double>>(1, 2, {{0, 0, 4.5}, {0, 1, 1}}));
    CHECK(graph.relation<PathCount<>>({rates, false}).at(0, 0) == 1);
}

TEST_CASE("an id table keeps its numbers as it grows") {
    IdTable ids;
    for (int n = 0; n < 3000; ++n) {
        ids.add(std::to_string(n % 1000));
    }
    CHECK(ids.size() == 1000);
    CHECK(ids.find("777") == 777);
    CHECK(ids[31] == "31");
    CHECK_FALSE(ids.find("031"));
    for (const std::string_view id :
         {"1234567", "12345678", "a much longer id", "a much longer ID"}) {
        const Vertex fresh = ids.add(id);
        CHECK(fresh == ids.size() - 1);
        ids.prefetch(std::vector<std::string_view>{id, "an id that is absent"});
        CHECK(ids.find(id) == fresh);
    }
}

TEST_CASE("a graph can be extended, and its vertices keep their numbers") {
    const HeteroGraph graph = awkward_graph();
    GraphBuilder builder(graph);
    builder.add_edge("writes", "newcomer", "p3");
    const HeteroGraph larger = builder.build();
    CHECK(larger.schema() == graph.schema());
    CHECK(larger.vertex("author", "newcomer") == 7);
    CHECK(larger.edge_count() == graph.edge_count() + 1);
    CHECK(distance(dense(larger.edges({0, false})).topRows(7), dense(graph.edges({0, false}))) ==
          0);
}

TEST_CASE("a symmetric edge type holds both ways and has no reverse") {
    GraphBuilder builder;
    builder.add_edge_type("knows", "user", "user");
    builder.add_edge("knows", "a", "b", 2);
    builder.add_edge("knows", "b", "a", 2);
    builder.add_edge("knows", "b", "c", 5);
    const HeteroGraph graph = with_symmetric(builder.build(), {"knows"});
    CHECK(graph.schema().steps().size() == 1);
    CHECK(graph.relation<Weighted<double>>({}) ==
          Relation<Weighted<double>>(3, 3, {{0, 1, 2}, {1, 0, 2}, {1, 2, 5}, {2, 1, 5}}));
}

TEST_CASE("mistakes in a graph, its features or its labels are named") {
    const HeteroGraph graph = awkward_graph();
    GraphBuilder builder(graph);
    CHECK_FAILS(ArgumentError, "no author with the id 'p0'", graph.vertex("author", "p0"));
    CHECK_FAILS(ArgumentError, "the types are author, paper, venue", graph.vertex_count("editor"));
    CHECK_FAILS(ArgumentError, "unknown edge type 'reads'", builder.add_edge("reads", "a", "b"));
    CHECK_FAILS(ArgumentError, "vertex 9 is out of range", builder.add_edge(0, 9, 0));
    CHECK_FAILS(ArgumentError, "not finite", builder.add_edge(0, 0, 0, std::nan("")));
    CHECK_FAILS(ArgumentError, "contain '/'", builder.add_edge_type("a/b", "author", "paper"));
    CHECK_FAILS(ArgumentError, "declared twice", builder.add_edge_type("writes", "paper", "paper"));
    CHECK_FAILS(ArgumentError, "cannot be symmetric", with_symmetric(graph, {"writes"}));

    Features<float> features(graph);
    Matrix<float> values = Matrix<float>::Zero(2, 3);
    CHECK_FAILS(ArgumentError, "'paper' have 2 rows for 6 vertices", features.set("paper", values));
    values(1, 2) = GENERATE(std::numeric_limits<float>::infinity(), std::nanf(""));
    CHECK_FAILS(ArgumentError, "'venue' are not finite (NaN or infinity) in row 1",
                features.set("venue", values));

    CHECK_FAILS(ArgumentError, "class 2 is out of range",
                Labels(graph, "author", {"x", "y"}, {{0, 2}}));
    CHECK_FAILS(ArgumentError, "vertex 7 is out of range",
                Labels(graph, "author", {"x"}, {{7, 0}}));
    CHECK_FAILS(ArgumentError, "'a0' has several classes",
                Labels(graph, "author", {"x", "y"}, {{0, 0}, {0, 1}}));
}

TEST_CASE("features given as entries read as their matrix, and a copy keeps its own") {
    const HeteroGraph graph = awkward_graph();
    Features<double> features(graph);
    const Matrix<double>& reference = features[2];
    const Index width = GENERATE(3, 300);
    const Relation<Weighted<double>> entries(2, width, {{0, 1, 2.5}, {1, 2, -1}});
    features.set_nonzeros(2, entries);
    CHECK((features.nonzeros(2) != nullptr) == (width == 300));
    CHECK(&features[2] == &reference);
    const Features<double> copy = features;
    features.set(2, Matrix<double>::Ones(2, 1));
    CHECK(copy[2] == dense(entries));
    CHECK(features.width(2) == 1);
    CHECK_FAILS(ArgumentError, "2 rows for 7 vertices", features.set_nonzeros(0, entries));
}

}  // namespace
}  // namespace testing
