#include <map>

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
    CHECK(distance(lp.times(terms.objective), a * terms.objective) < 1e-14);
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

TEST_CASE("sliced rows give the plain product, for every width of column and entry") {
    Random random(3);
    const Index columns = GENERATE(9, 70'000);
    for (const int kind : {0, 1, 2}) {  // all the same, whole numbers, any
        std::vector<Coefficients::Entry> entries;
        for (Vertex n = 0; n < 40; ++n) {
            const double value = kind == 2 ? random.normal() : n + 1;
            entries.push_back({n * n % 11, static_cast<Vertex>(columns - 1 - n / 11), value});
        }
        const auto a = map_values<Weighted<double>>(
            Coefficients(11, columns, entries),
            [&](Index, Index, double value) { return kind == 0 ? -2.5 : value; });
        Vector x = Vector::Zero(columns + 1);
        x.segment(columns - 9, 9) = random_matrix(9, 1, random);
        Vector sums(11);
        detail::SlicedRows(a).multiply(detail::elements(x), detail::elements(sums));
        CHECK(distance(sums, detail::times(a, x.head(columns))) < 1e-12);
    }
}

/// Sparse and of whole numbers, so that every step of presolve finds work.
Program reducible_program(Random& random) {
    const auto whole = [&] { return static_cast<double>(random.below(7) - 3); };
    const auto intervals = [&](const Vector& inside, Vector& lower, Vector& upper) {
        const auto room = [&] { return std::array{0.0, 1.0, 2.0, infinity}[random.below(4)]; };
        lower = inside - Vector::NullaryExpr(inside.size(), room);
        upper = inside + Vector::NullaryExpr(inside.size(), room);
    };
    const Matrix<double> a =
        Matrix<double>::NullaryExpr(6, 7, [&] { return random.below(5) < 2 ? whole() : 0; });
    const Vector x = Vector::NullaryExpr(7, whole);
    ProgramTerms terms{.sense = random.below(2) == 0 ? Sense::minimize : Sense::maximize,
                       .objective = Vector::NullaryExpr(7, whole)};
    intervals(x, terms.lower, terms.upper);
    intervals(a * x + Vector::Unit(6, 0) * (random.below(3) == 0 ? 6 : 0), terms.row_lower,
              terms.row_upper);
    return {a, terms};
}

TEST_CASE("answers and proofs come back through presolve", "[slow]") {
    Random random(4);
    std::map<Status, int> counts;
    Index removed = 0;
    for (int n = 0; n < 100; ++n) {
        const Program program = reducible_program(random);
        removed += program.rows() - detail::Presolve(program).rest().rows();
        const LpResult result = solve_pdhg(program, {.limits = {.iterations = 20'000}});
        ++counts[result.status];
        if (result.status == Status::optimal) {  // PDHG on the program as given is the twin
            Pdhg plain(program);
            while (!detail::is_optimal(
                       program, plain.x(), [&] { return plain.y(); }, 1e-7) &&
                   plain.steps() < 20'000) {
                plain.step();
            }
            CHECK_THAT(*result.objective, near(program.objective(plain.x()), 1e-3));
        }
    }
    CHECK(removed > 200);
    CHECK(counts[Status::limit] == 0);
    CHECK(std::min({counts[Status::optimal], counts[Status::infeasible],
                    counts[Status::unbounded]}) >= 5);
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
