#include "hgnn/ops/typed_messages.hpp"

#include "hgnn/core/top.hpp"
#include "hgnn/ops/subspace.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("typed messages and their gradients equal the plain sums, at any width") {
    Random random(1);
    detail::TypedRelation relation;
    for (int row = 0; row < 9; ++row) {
        for (std::int32_t type = 0; type < 4; ++type) {
            for (int n = random.below(3); n > 0; --n) {
                relation.entries.push_back({random.below(11), type});
            }
        }
        relation.end_row();
    }
    for (const Index width : {1, 3, 8, 32, 61}) {
        const Matrix<double> states = random_matrix(7, width, random);
        const Matrix<double> weights = random_matrix(4, width, random);
        const Matrix<double> of_out = random_matrix(11, width, random);
        std::array<Matrix<double>, 3> plain = {random_matrix(11, width, random),
                                               random_matrix(7, width, random),
                                               random_matrix(4, width, random)};
        std::array<Matrix<double>, 3> fused = plain;
        for (Index i = 0; i < states.rows(); ++i) {
            for (const auto [j, type] : relation.row(i)) {
                plain[0].row(j) += states.row(i).cwiseProduct(weights.row(type));
                plain[1].row(i) += of_out.row(j).cwiseProduct(weights.row(type));
                plain[2].row(type) += of_out.row(j).cwiseProduct(states.row(i));
            }
        }
        detail::send_typed<double>(relation, states, weights, fused[0]);
        detail::send_typed_backward<double>(relation, states, weights, of_out, fused[1], fused[2]);
        for (std::size_t n = 0; n < plain.size(); ++n) {
            CHECK((plain[n] - fused[n]).cwiseAbs().maxCoeff() < 1e-12);
        }
    }
}

TEST_CASE("the top places are those of a full sort") {
    Random random(2);
    std::vector<double> scores(200);
    std::ranges::generate(scores, [&] { return random.below(30); });
    const auto allowed = [](Vertex place) { return place % 3 != 0; };
    std::vector<Vertex> all = detail::first_vertices(200);
    std::erase_if(all, std::not_fn(allowed));
    std::ranges::sort(all, {}, [&](Vertex place) { return std::pair(-scores[place], place); });
    for (const Index count : {0, 1, 7, 100, 1000}) {
        CHECK(detail::top_places<double>(scores, count, allowed) ==
              std::vector(all.begin(), all.begin() + std::min(count, std::ssize(all))));
    }
}

TEST_CASE("orthogonal iteration finds the eigenvectors in order, and zeros past the rank") {
    const Eigen::Vector<double, 6> eigenvalues(0.25, 0, 1, 0, 0.5, 0);
    const Matrix<double> found = detail::leading_subspace<double>(
        6, 4, 12,
        [&](const Matrix<double>& x, Matrix<double>& out) { out = eigenvalues.asDiagonal() * x; });
    Matrix<double> expected = Matrix<double>::Zero(6, 4);
    expected(2, 0) = expected(4, 1) = expected(0, 2) = 1;
    CHECK((found.cwiseAbs() - expected).cwiseAbs().maxCoeff() < 1e-5);
}

}  // namespace
}  // namespace testing
