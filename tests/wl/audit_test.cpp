#include "hgnn/wl/audit.hpp"

#include "support/catch.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

auto figures(const WlAudit& audit) {
    return std::tuple(audit.items, audit.colors, audit.conflicting,
                      std::lround(audit.best_accuracy));
}

TEST_CASE("the audit bounds the accuracy on vertices at each depth") {
    const auto audits =
        audit_vertices(make_graph_set({path_graph(6)}), std::vector{0, 1, 2, 0, 1, -1}, 2);
    CHECK(figures(audits.at(0)) == std::tuple(5, 1, 5, 40));
    CHECK(figures(audits.at(1)) == std::tuple(5, 2, 4, 60));
    CHECK(figures(audits.at(2)) == std::tuple(5, 3, 2, 80));
}

TEST_CASE("the audit bounds the accuracy on graphs") {
    const GraphSet graphs =
        make_graph_set({cycles({6}), cycles({3, 3}), cycles({6}), path_graph(6)});
    const auto audits = audit_graphs(graphs, std::vector{0, 1, 0, 1}, 1);
    CHECK(figures(audits.at(0)) == std::tuple(4, 1, 4, 50));
    CHECK(figures(audits.at(1)) == std::tuple(4, 2, 3, 75));
    CHECK_FAILS(ArgumentError, "1 classes for 4", audit_graphs(graphs, std::vector{0}, 1));
}

TEST_CASE("the audit reads the labelled type, and a set of classes as one") {
    const HeteroGraph graph = awkward_graph();
    const Labels labels(graph, "paper", {"x", "y"}, {{0, 0}, {1, 0}, {1, 1}, {2, 0}},
                        {.multi_label = true});
    const auto audits = audit_vertices(graph, labels, 1);
    CHECK(figures(audits.at(0)) == std::tuple(3, 1, 3, 67));
    CHECK(figures(audits.at(1)) == std::tuple(3, 3, 0, 100));
}

}  // namespace
}  // namespace testing
