#include "hgnn/models/variable_classes.hpp"
#include "hgnn/opt/certificate.hpp"
#include "hgnn/opt/set_cover.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a program evaluates points, from a dense or a sparse matrix") {
    const Program program = small_lp();
    CHECK(program.objective(vector_of({3, 1})) == 21);
    CHECK(program.violation(vector_of({3, 1})) == 0);
    CHECK(program.violation(vector_of({5, 0})) == 3);
    CHECK(program.violation(vector_of({0, -1.5})) == 0.5);
    CHECK(program.violation(vector_of({NAN, 0})) == infinity);
    const Eigen::SparseMatrix<double> sparse = dense(program.matrix()).sparseView();
    CHECK(Program(sparse, {}).matrix() == program.matrix());
    CHECK(program.with_row(vector_of({0, 2}), 7, 7).violation(vector_of({3, 1})) == 5);
}

TEST_CASE("a program names what is wrong with it") {
    const Matrix<double> a{{1, 2}};
    CHECK_FAILS(ArgumentError, "'objective' has 1", Program(a, {.objective = filled(1, 1)}));
    CHECK_FAILS(ArgumentError, "not finite", Program(a, {.objective = filled(2, NAN)}));
    CHECK_FAILS(ArgumentError, "variable 'x0' must lie", Program(a, {.upper = filled(2, -1)}));
    CHECK_FAILS(ArgumentError, "row 'r0'", Program(a, {.row_lower = filled(1, NAN)}));
    CHECK_FAILS(ArgumentError, "is inf", Program(Matrix<double>{{1, infinity}}, {}));
}

TEST_CASE("a program's graph has its entries, and keeps rows of one name apart") {
    const HeteroGraph graph =
        program_graph({Matrix<double>{{1, 0, -2}, {0, 0, 3}}, {.row_names = {"same", "same"}}});
    CHECK(graph.vertex_count("variable") == 3);
    CHECK(graph.vertex("constraint", "same#1") == 1);
    CHECK(dense(graph.relation<Weighted<double>>({0, false})) ==
          Matrix<double>{{1, 0, -2}, {0, 0, 3}});
}

TEST_CASE("1-WL cannot tell a covered hexagon's variables from those of two triangles") {
    Matrix<double> a = Matrix<double>::Zero(12, 12);
    for (int v = 0; v < 12; ++v) {
        a(v, v) = a(v, v < 6 ? (v + 1) % 6 : v / 3 * 3 + (v + 1) % 3) = 1;
    }
    ProgramTerms terms{.objective = filled(12, 1), .row_lower = filled(12, 1)};
    CHECK(variable_classes({a, terms}).count == 1);
    terms.objective[0] = 2;
    CHECK(variable_classes({a, terms}).colors ==
          std::vector<Vertex>{0, 1, 2, 3, 2, 1, 4, 4, 4, 4, 4, 4});
    a(0, 0) = 1.5;  // ends the mirror symmetry
    CHECK(variable_classes({a, terms}).count == 7);
}

TEST_CASE("certificates are checked against signs, bounds and rounding") {
    const Matrix<double> a{{1, 1}, {1, 1}};
    const auto between = [&](double low, double high) {
        return Program(a, {.row_lower = vector_of({low, -infinity}),
                           .row_upper = vector_of({infinity, high})});
    };
    CHECK(proves_infeasible(between(2, 1), vector_of({1, -1})));
    CHECK(proves_infeasible(between(2e-20, 1e-20), vector_of({1, -1})));
    CHECK_FALSE(proves_infeasible(between(0.1 + 0.2, 0.3), vector_of({1, -1})));
    for (const Vector& y :
         {vector_of({-1, 1}), vector_of({1, -0.9}), filled(2, 0), filled(2, NAN)}) {
        CHECK_FALSE(proves_infeasible(between(2, 1), y));
    }
    const Program open(Matrix<double>{{1, -1}},
                       {.objective = vector_of({-1, 0}), .row_upper = filled(1, 1)});
    CHECK(proves_unbounded(open, vector_of({1, 1})));
    for (const Vector& ray : {vector_of({1, 0.9}), vector_of({0, 1}), filled(2, -1)}) {
        CHECK_FALSE(proves_unbounded(open, ray));
    }
}

TEST_CASE("a set cover has its density, no empty row or column, and is fixed by its seed") {
    const SetCoverOptions options{.rows = 40, .columns = 60, .density = 0.1, .seed = 3};
    const Program cover = set_cover(options);
    CHECK(cover.matrix().entries() == 240);
    CHECK(dense(cover.matrix()).rowwise().sum().minCoeff() >= 2);
    CHECK(dense(cover.matrix()).colwise().sum().minCoeff() >= 1);
    CHECK(cover.matrix() == set_cover(options).matrix());
    CHECK(cover.matrix() != set_cover({.rows = 40, .columns = 60, .density = 0.1}).matrix());
    CHECK_FAILS(LimitError, "limit", set_cover({.rows = 1'000'000, .columns = 1'000'000}));
}

}  // namespace
}  // namespace testing
