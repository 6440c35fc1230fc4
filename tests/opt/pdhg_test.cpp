#include "hgnn/opt/set_cover.hpp"
#include "hgnn/opt/solve_pdhg.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("the fused layers follow dense PDHG with Halpern's anchor") {
    Random random(1);
    const Program system = random_system(7, 5, 0, random);
    ProgramTerms terms = system.terms();
    terms.objective = random_matrix(5, 1, random);
    const Program program(system.matrix(), terms);
    const detail::ScaledLp lp(program);
    const Matrix<double> a =
        lp.row_scale.asDiagonal() * dense(program.matrix()) * lp.column_scale.asDiagonal();
    CHECK(distance(dense(lp.matrix), a) < 1e-14);
    Vector probe = filled(5, 1);
    for (int n = 0; n < 100; ++n) {
        probe = (a.transpose() * (a * probe)).normalized();
    }
    CHECK((a * probe).norm() <= 1);

    const double weight = lp.costs.norm() / lp.row_lower.norm();
    Vector x = filled(5, 0);
    Vector y = filled(7, 0);
    Pdhg pdhg(program);
    for (int k = 0; k < Pdhg::steps_between_checks; ++k) {
        const Vector next_x =
            (x - 0.998 / weight * (lp.costs - a.transpose() * y)).cwiseMax(0).cwiseMin(lp.upper);
        const Vector next_y =
            (y + 0.998 * weight * (lp.row_lower - a * (2 * next_x - x))).cwiseMax(0);
        x = (2 * next_x - x) * (k + 1) / (k + 2);
        y = (2 * next_y - y) * (k + 1) / (k + 2);
        pdhg.step();
        CHECK(distance(pdhg.x(), next_x.cwiseProduct(lp.column_scale)) < 1e-10);
        CHECK(distance(pdhg.y(), next_y.cwiseProduct(lp.row_scale)) < 1e-10);
    }
}

TEST_CASE("PDHG maximises over ranges, and gives the duals") {
    const LpResult result = solve_pdhg(small_lp());
    REQUIRE(result.status == Status::optimal);
    CHECK_THAT(*result.objective, near(21, 1e-5));
    CHECK(distance(result.x, vector_of({3, 1})) < 1e-5);
    CHECK(distance(result.duals, vector_of({2.5, 0.5})) < 1e-5);
}

TEST_CASE("PDHG finds planted optima with free variables and badly scaled rows") {
    Random random(2);
    for (int n = 0; n < 10; ++n) {
        Matrix<double> a = random_matrix(8, 4, random);
        const Vector x = random_matrix(4, 1, random);
        Vector y = random_matrix(8, 1, random).cwiseMax(0);
        const Vector costs = a.transpose() * y;
        Vector b = a * x - (y.array() == 0).cast<double>().matrix();
        a.row(0) *= 1e3;
        b[0] *= 1e3;
        const LpResult result =
            solve_pdhg({a, {.objective = costs, .row_lower = b, .lower = filled(4, -infinity)}});
        REQUIRE(result.status == Status::optimal);
        CHECK_THAT(*result.objective, near(costs.dot(x), 1e-3));
    }
}

TEST_CASE("PDHG proves infeasibility and unboundedness, and tells them apart") {
    ProgramTerms terms{.objective = vector_of({-1, -1}), .row_upper = vector_of({1, 1})};
    const Matrix<double> a{{1, -1}, {-1, 1}};
    const LpResult open = solve_pdhg({a, terms});
    REQUIRE(open.status == Status::unbounded);
    CHECK(proves_unbounded({a, terms}, open.certificate));
    CHECK(open.violation < 1e-6);

    terms.row_upper = vector_of({1, -2});  // the ray remains, but no point does
    const LpResult empty = solve_pdhg({a, terms});
    REQUIRE(empty.status == Status::infeasible);
    CHECK(proves_infeasible({a, terms}, empty.certificate));
    CHECK_FALSE(empty.objective);

    CHECK(solve_pdhg({Matrix<double>(0, 1), {.objective = filled(1, -1)}}).status ==
          Status::unbounded);
    CHECK(solve_pdhg({Matrix<double>{{0}}, {.row_lower = filled(1, 1)}}).status ==
          Status::infeasible);
}

TEST_CASE("a huge side does not excuse the violation of a small row") {
    const Program program(Matrix<double>{{1, 0}, {1, 0}, {0, 1}},
                          {.row_lower = vector_of({2, -infinity, -infinity}),
                           .row_upper = vector_of({infinity, 1, 1e12})});
    CHECK(solve_pdhg(program).status == Status::infeasible);
}

TEST_CASE("a proof goes before a point that is optimal within the tolerance") {
    CHECK(solve_pdhg({Matrix<double>{{1, 0}},
                      {.objective = vector_of({1000, -1e-6}), .row_lower = filled(1, 1)}})
              .status == Status::unbounded);
}

TEST_CASE("a constant that cancels the objective tightens the gap") {
    ProgramTerms terms = small_lp().terms();
    terms.objective *= 1e6;
    terms.constant = 1 - 11e6;
    CHECK_THAT(solve_pdhg({small_lp().matrix(), terms}).objective.value(), near(1, 1e-3));
}

TEST_CASE("longer steps where few variables move reach the same optimum", "[slow]") {
    const Program cover = set_cover({.rows = 300, .columns = 600, .density = 0.1});
    const LpResult result = solve_pdhg(cover);
    REQUIRE(result.status == Status::optimal);
    const Vector reduced =
        cover.terms().objective - dense(cover.matrix()).transpose() * result.duals;
    CHECK(result.violation < 1e-5);
    CHECK_THAT(result.duals.sum() + reduced.cwiseMin(0).sum(), near(*result.objective, 1e-4));
}

TEST_CASE("PDHG stops at its limit, with the same bits on any number of threads") {
    const Program cover = set_cover({.rows = 200, .columns = 400});
    const auto solve = [&](int threads) {
        const ScopedThreads scope(threads);
        return solve_pdhg(cover, {.limits = {.iterations = 90}});
    };
    const LpResult result = solve(1);
    CHECK(result.status == Status::limit);
    CHECK(result.iterations == 90);
    CHECK(result.x == solve(3).x);
    CHECK_FAILS(ArgumentError, "tolerance", solve_pdhg(cover, {.tolerance = 0}));
}

}  // namespace
}  // namespace testing
