#include "hgnn/opt/packing_network.hpp"
#include "hgnn/opt/set_cover.hpp"
#include "hgnn/opt/solve_mwu.hpp"
#include "hgnn/opt/solve_pdhg.hpp"
#include "support/catch.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Some costs and sides are 0, some rows are negated, and the entries span `decades`.
Program random_packing(bool covers, double decades, Random& random) {
    constexpr Index rows = 6;
    constexpr Index columns = 9;
    const auto size = [&] { return std::pow(10, decades * random.uniform()); };
    Matrix<double> a = Matrix<double>::Zero(rows, columns);
    ProgramTerms terms{random.below(2) == 0 ? Sense::minimize : Sense::maximize,
                       Vector(columns),
                       3,
                       Vector::Constant(rows, -infinity),
                       Vector::Constant(rows, infinity),
                       Vector(columns),
                       Vector(columns)};
    for (Index j = 0; j < columns; ++j) {
        a(j % rows, j) = size();
        a(random.below(rows), j) = size();
        terms.objective[j] =
            random.below(6) * (covers == (terms.sense == Sense::minimize) ? 1 : -1);
        terms.lower[j] = -random.below(2);
        terms.upper[j] = covers || j % 2 == 0 ? infinity : 0.5;
    }
    for (Index i = 0; i < rows; ++i) {
        const double sign = i % 2 == 0 ? 1 : -1;
        const double side = a.row(i).dot(terms.lower) + random.below(5) * size();
        (covers == (sign > 0) ? terms.row_lower : terms.row_upper)[i] = sign * side;
        a.row(i) *= sign;
    }
    return {a, terms};
}

TEST_CASE("packing and covering programs get a feasible point, and a bound around PDHG's optimum") {
    Random random(1);
    for (int n = 0; n < 20; ++n) {
        const Program program = random_packing(n % 2 == 0, 2, random);
        REQUIRE(PackingSystem::of(program));
        const LpResult result = solve_mwu(program, {.epsilon = 0.02});
        const double optimum = solve_pdhg(program).objective.value();
        REQUIRE(result.status == Status::optimal);
        CHECK(result.violation < 1e-9);
        CHECK(program.direction() * (optimum - *result.bound) > -1e-4);
        CHECK(std::abs(*result.objective - *result.bound) <=
              0.02 * std::max(1.0, std::abs(*result.objective)) + 1e-9);
    }
}

TEST_CASE("the steps for packing and covering do not grow with the width") {
    Random random(2);
    for (int n = 0; n < 6; ++n) {
        const Program program = random_packing(n % 2 == 0, 6, random);
        CHECK(solve_mwu(program, {.epsilon = 0.05, .limits = {.iterations = 1000}}).status ==
              Status::optimal);
    }
}

TEST_CASE("other programs are not taken for packing or covering") {
    const Matrix<double> a{{1, 1}};
    const Vector ones = Vector::Ones(2);
    const Vector side = Vector::Constant(1, 1.5);
    CHECK(PackingSystem::of({a, {.objective = ones, .row_lower = side}}));
    CHECK_FALSE(
        PackingSystem::of({a, {.objective = ones, .row_lower = side, .lower = -1e17 * ones}}));
    CHECK_FALSE(PackingSystem::of({a, {.objective = ones, .row_lower = side, .upper = ones}}));
    CHECK_FALSE(PackingSystem::of({a, {.objective = ones, .row_lower = side, .row_upper = side}}));
    CHECK_FALSE(PackingSystem::of({a, {.objective = -ones, .row_lower = side}}));
    CHECK_FALSE(PackingSystem::of({a, {.objective = -ones, .row_upper = -side}}));
    CHECK_FALSE(
        PackingSystem::of({Matrix<double>{{1, 0}}, {.objective = -ones, .row_upper = side}}));
}

TEST_CASE("the network follows the packing method") {
    const PackingSystem system =
        PackingSystem::of(set_cover({.rows = 12, .columns = 20, .density = 0.2})).value();
    PackingMwu mwu(system);
    std::vector<PackingMwu::Step> steps(15);
    std::ranges::generate(steps, [&] { return mwu.step(); });
    CHECK((PackingNetwork(steps).forward(system) - mwu.iterate()).norm() <
          1e-10 * mwu.iterate().norm());
    CHECK(mwu.packed().sum() <= mwu.covered().sum());
}

}  // namespace
}  // namespace testing
