#include "hgnn/wl/kernel.hpp"

#include "support/catch.hpp"
#include "support/graph_sets.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("the subtree kernel counts the colours that graphs share") {
    const GraphSet graphs = make_graph_set({path_graph(3), cycles({3}), path_graph(4), {0}});
    // Round 0 has one colour. Round 1 has ends and inner vertices.
    const auto features = wl_features(graphs, 1);
    CHECK(dense(features) == Matrix<double>{{3, 2, 1}, {3, 0, 3}, {4, 2, 2}, {0, 0, 0}});
    CHECK(gram_matrix(features) == times(dense(features), dense(features).transpose()));
    const Matrix<double> cosines = gram_matrix(features, {.normalize = true});
    CHECK_THAT(cosines(0, 1), near(12 / std::sqrt(14.0 * 18)));
    CHECK(cosines.diagonal() == Eigen::Vector4d(1, 1, 1, 0));
}

TEST_CASE("a kernel value does not depend on the other graphs of the set") {
    Random random(4);
    const GraphSet graphs =
        random_twins(9, 4, 1, random).followed_by(random_twins(12, 5, 1, random));
    const Matrix<double> all = gram_matrix(wl_features(graphs, 4));
    CHECK(all(1, 2) == gram_matrix(wl_features(graphs.select(std::vector{2, 0}), 4))(0, 1));
    CHECK(all(0, 1) == all(0, 0));
}

}  // namespace
}  // namespace testing
