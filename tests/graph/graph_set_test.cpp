#include "hgnn/graph/graph_batch.hpp"
#include "support/catch.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("edge lists become one relation, or two if they are directed") {
    const std::vector<EdgeList> lists = {
        {3, {{0, 1}, {1, 0}, {2, 2}}, {7, 8, 7}}, {0}, {2, {{1, 0}}}};
    const GraphSet graphs = make_graph_set(lists);
    CHECK(graphs.size() == 3);
    CHECK(graphs.labels() == std::vector<GraphSet::Label>{7, 8, 7, 0, 0});
    CHECK(degrees(graphs) == std::vector<GraphSet::Label>{1, 1, 1, 1, 1});
    CHECK(graphs.relations()[0].at(0, 1) == 1);
    const GraphSet directed = make_graph_set(lists, {.directed = true});
    CHECK(directed.relations()[0].at(4, 3) == 1);
    CHECK(directed.relations()[0].at(3, 4) == 0);
    CHECK(directed.relations()[1] == transpose(directed.relations()[0]));

    CHECK(graphs.select(std::vector{2, 0, 2}) == make_graph_set({lists[2], lists[0], lists[2]}));
    CHECK(graphs.followed_by(only(graphs, 0)) == graphs.select(std::vector{0, 1, 2, 0}));
    CHECK(GraphSet().followed_by(directed) == directed);
    CHECK_FAILS(ArgumentError, "cannot share a set", graphs.followed_by(directed));
    CHECK_FAILS(ArgumentError, "graph 3 is out of range", only(graphs, 3));
}

TEST_CASE("parallel edges of an edge list are reported as merged") {
    const std::vector<EdgeList> simple = {{3, {{0, 1}, {2, 2}}}, {2, {{1, 0}}}};
    const std::vector<EdgeList> parallel = {{3, {{0, 1}, {0, 1}, {1, 0}, {2, 2}, {2, 2}}},
                                            {2, {{1, 0}}}};
    std::vector<std::string> notes;
    CHECK(make_graph_set(simple, {}, notes) == make_graph_set(parallel));
    CHECK(notes.empty());
    CHECK(make_graph_set(parallel, {}, notes) == make_graph_set(simple));
    CHECK(make_graph_set(parallel, {.directed = true}, notes).relations()[0].entries() == 4);
    CHECK(notes ==
          std::vector<std::string>{"repeated edges, merged: 3", "repeated edges, merged: 2"});
}

TEST_CASE("a graph set refuses edges and labels that do not fit") {
    CHECK_FAILS(ArgumentError, "an edge from 0 to 2", make_graph_set({{2, {{0, 2}}}, {1}}));
    CHECK_FAILS(ArgumentError, "1 labels for 2 vertices", make_graph_set({{2, {}, {5}}}));
    CHECK_FAILS(ArgumentError, "leaves its graph",
                GraphSet({1, 1}, {GraphSet::Edges(2, 2, {{0, 1}})}));
}

TEST_CASE("one-hot features give an unknown label no column") {
    const std::vector<GraphSet::Label> labels = {4, -1, 4, 9};
    CHECK(one_hot<double>(labels) == Matrix<double>{{0, 1, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    CHECK(one_hot<double>(labels, distinct_labels({9, 0})) ==
          Matrix<double>{{0, 0}, {0, 0}, {0, 0}, {0, 1}});
}

}  // namespace
}  // namespace testing
