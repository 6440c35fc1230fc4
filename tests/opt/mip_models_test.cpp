#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/models/mip_gnn.hpp"
#include "hgnn/opt/auction.hpp"
#include "hgnn/opt/fixings.hpp"
#include "hgnn/opt/gisp.hpp"
#include "hgnn/opt/mip_result.hpp"
#include "hgnn/opt/network_design.hpp"
#include "hgnn/opt/set_cover.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"
#include "support/programs.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Two binary variables, an integer and a continuous one.
Program mixed_program(double row_scale = 1, double cost_scale = 1) {
    return {Matrix<double>{{1, 1, 0, 0}, {2, 0, -1, 0.5}, {0, 1, 1, 1}} * row_scale,
            {.objective = cost_scale * vector_of({10, 10.5, 0, 1}),
             .row_lower = row_scale * vector_of({1, -3, -infinity}),
             .row_upper = row_scale * vector_of({infinity, 4, 6}),
             .upper = vector_of({1, 1, 3, 1}),
             .integer = {true, true, true, false}}};
}

TEST_CASE("GISP has a row for each edge, and a variable for each removable one") {
    const EdgeList triangle{3, {{0, 1}, {1, 0}, {1, 2}, {2, 0}, {2, 2}}};
    const Program open = gisp(triangle, {.removable = 1});
    CHECK(open.rows() == 3);
    CHECK(open.objective(filled(6, 1)) == 297);
    CHECK(open.violation(filled(6, 1)) == 0);
    CHECK(open.violation(vector_of({1, 1, 1, 1, 0, 1})) == 1);
    CHECK(gisp(triangle, {.removable = 0}).variables() == 3);
    const Program large = gisp(random_edge_list(100, 0.5));
    CHECK_THAT(static_cast<double>(large.rows()), near(2475, 150));
    CHECK_THAT(static_cast<double>(large.variables() - 100) / static_cast<double>(large.rows()),
               near(0.75, 0.04));
    CHECK(large.matrix() == gisp(random_edge_list(100, 0.5)).matrix());
}

TEST_CASE("a network has a solution with every arc built, and none without arcs") {
    const Program network = network_design({.nodes = 6, .arcs_per_node = 3, .commodities = 4});
    CHECK((network.integers() == 18 && network.variables() == 90 && network.rows() == 18 + 24));
    for (const double built : {0.0, 1.0}) {
        ProgramTerms terms = network.terms();
        terms.lower.head(18).setConstant(built);
        terms.upper.head(18).setConstant(built);
        CHECK(solve_pdhg({network.matrix(), terms}).status ==
              (built > 0 ? Status::optimal : Status::infeasible));
    }
    CHECK_FAILS(ArgumentError, "nodes", network_design({.nodes = 1}));
}

TEST_CASE("an auction sells an item once, and a bidder's bids exclude each other") {
    const Program sale = auction({.items = 20, .bids = 30});
    CHECK((sale.rows() == 20 && sale.integers() == 30 && sale.terms().objective.minCoeff() > 0));
    CHECK(sale.violation(Vector::Unit(30, 0)) == 0);
    CHECK(sale.violation(Vector::Unit(30, 0) + Vector::Unit(30, 1)) == 1);
    CHECK(auction({.items = 1, .bids = 3}).matrix().entries() == 3);
}

TEST_CASE("the relaxation of a triangle takes half of each vertex") {
    for (const auto& bias :
         relaxation_biases(gisp({3, {{0, 1}, {1, 2}, {2, 0}}}, {.removable = 0}))) {
        CHECK_THAT(bias.value(), near(0.5, 1e-3));
    }
}

TEST_CASE("biases are means over the distinct solutions near the best") {
    const Program program = mixed_program();
    const std::vector pool{vector_of({1, 1, 0, 0}), vector_of({1, 0, 0, 0}),
                           vector_of({1, 0, 1, 0}), vector_of({0, 1, 0, 0})};
    CHECK(variable_biases(program, pool) == Biases{0.5, 0.5, {}, {}});
    CHECK(variable_biases(program, pool, {.size = 1}) == Biases{1, 0, {}, {}});
    CHECK(variable_biases(program, pool, {.gap = 2})[0] == 2.0 / 3);
    // The second best is 5% behind.
    CHECK_THAT(variable_biases(program, pool, {.temperature = 0.05})[0].value(),
               near(1 / (1 + std::exp(-1))));
    for (const Vector& wrong :
         {filled(4, 0), vector_of({0.5, 0.5, 0, 0}), vector_of({1, 0, 0, 2})}) {
        CHECK_FAILS(ArgumentError, "solution 2 is not",
                    variable_biases(program, std::vector{pool[0], wrong}));
    }
}

TEST_CASE("a solution may be rounded in its continuous values, but whole numbers are exact") {
    const auto cause = [](bool integer, const Vector& x) {
        const Program program(Matrix<double>{{500'000, 500'005}},
                              {.row_upper = filled(1, 1e6), .integer = {true, integer}});
        return detail::infeasibility(program, x);
    };
    CHECK(cause(true, filled(2, 1)) == "it breaks the row 'r0'");
    CHECK(cause(true, vector_of({0, 0.5})) == "the integer 'x1' is 0.5");
    CHECK_FALSE(cause(false, vector_of({1, 0.999995})));
    CHECK(cause(false, vector_of({1, 1.0001})));
}

TEST_CASE("the degree rule prefers the leaves of a star to its centre") {
    CHECK(degree_biases(gisp({4, {{0, 1}, {0, 2}, {0, 3}}}, {.removable = 0})) ==
          Biases{0.125, 0.625, 0.625, 0.625});
}

TEST_CASE("a fixing that would break a row is left out, and so are rows that always hold") {
    const Program program = mixed_program();
    detail::Fixings fixings(program);
    fixings.fix_if_possible(0, 0);
    fixings.fix_if_possible(1, 0);
    CHECK(fixings.program().terms().upper == vector_of({0, 1, 3, 1}));
    CHECK(dense(fixings.program().matrix()) == Matrix<double>{{1, 1, 0, 0}});
    const Program triangle = gisp({3, {{0, 1}, {1, 2}, {2, 0}}}, {.removable = 1});
    CHECK(detail::decisive_variables(triangle, Biases(6, 0.5)) == std::vector<Index>{0, 1, 2});
}

TEST_CASE("the primal integral and the shifted geometric mean have their known values") {
    const std::vector<Incumbent> found{{2, 50}, {6, 90}, {30, 100}};
    CHECK_THAT(primal_integral(found, 100, 10), near(2 + 4 * 0.5 + 4 * 0.1));
    CHECK(primal_integral({}, 100, 10) == 10);
    CHECK(relative_gap(-1, 1) == 1);
    CHECK(relative_gap(0, -1e-12) == 0);
    CHECK_THAT(shifted_geometric_mean(std::vector{0.0, 8.0}), near(2));
}

TEST_CASE("a paired change ends where the t-test on its ratio is at its limit") {
    const std::vector ours{1.0, 2.2, 2.9, 4.1, 2.0, 3.3};
    const std::vector theirs{2.0, 3.0, 4.5, 5.0, 2.5, 4.0};
    const auto [change, low, high] = paired_change(ours, theirs);
    CHECK_THAT(change, near(15.5 / 21 - 1));
    for (const double end : {low, high}) {
        const Eigen::ArrayXd differences =
            Vector::Map(ours.data(), 6) - (1 + end) * Vector::Map(theirs.data(), 6);
        const double variance = (differences - differences.mean()).square().sum() / 5;
        CHECK_THAT(std::abs(differences.mean()) / std::sqrt(variance / 6), near(2.5706, 2e-3));
    }
    CHECK(low < high);
    for (std::size_t shift = 1; shift < 8; ++shift) {  // the bits do not depend on the address
        std::vector<double> moved(shift);
        moved.insert(moved.end(), ours.begin(), ours.end());
        const PairedChange same = paired_change(std::span(moved).subspan(shift), theirs);
        CHECK(same.change == change);
        CHECK(same.high == high);
    }
    CHECK(paired_change(std::vector{1.0}, std::vector{2.0}).high == infinity);
}

TEST_CASE("MIP-GNN's gradients, and those of its loss, match central differences") {
    MipGnn<double> model(
        {.hidden = 3, .layers = 2, .error_width = 2, .relaxation = GENERATE(false, true)});
    CHECK(check_gradient(model, model.features(mixed_program())).error < gradient_tolerance);

    Matrix<double> logits{{0.3}, {-1}, {2}};
    Matrix<double> gradient(3, 1);
    Matrix<double> unused(3, 1);
    const Biases biases{0.05, {}, 0.5};
    const BiasLoss<double> loss{0.1};
    CHECK_THAT(loss(logits, biases, gradient),
               near((std::log1p(std::exp(0.3)) + std::log1p(std::exp(-2))) / 2));
    CHECK(central_difference_error(logits, gradient, [&] { return loss(logits, biases, unused); }) <
          gradient_tolerance);
    const BiasLoss<double> soft{.soft = true};
    CHECK_THAT(soft(logits, biases, gradient),
               near((std::log1p(std::exp(0.3)) - 0.05 * 0.3 + std::log1p(std::exp(2)) - 1) / 2));
    CHECK(central_difference_error(logits, gradient, [&] { return soft(logits, biases, unused); }) <
          gradient_tolerance);
}

TEST_CASE("the relaxation's features do not depend on a program's units") {
    const MipFeatures<double> usual(mixed_program(), true);
    const MipFeatures<double> scaled(mixed_program(1e4, 1e3), true);
    CHECK(distance(usual.variables.row(1), scaled.variables.row(1)) < 1e-2);
    CHECK(distance(usual.constraints.row(0), scaled.constraints.row(0)) < 1e-2);
    CHECK_THAT(usual.variables(0, 4), near(2, 1e-2));  // the cheaper of the two is 1
}

TEST_CASE("MIP-GNN predicts the same with one layer's memory as in training") {
    const MipGnn<double> model({.hidden = 8, .layers = 3});
    const Program program = gisp(random_edge_list(12, 0.5));
    MipGnn<double>::State state;
    const auto logits = model.forward(MipFeatures<double>(program), {}, state);
    for (Index i = 0; const auto& bias : model.predict(program)) {
        CHECK(bias == detail::sigmoid(logits(i++, 0)));
    }
}

TEST_CASE("MIP-GNN does not see a program's units or size, and predicts only for binaries") {
    const MipGnn<double> model({.hidden = 8, .layers = 2});
    const Program program = mixed_program();
    const Biases biases = model.predict(program);
    CHECK((biases[0] != biases[1] && !biases[2] && !biases[3]));
    CHECK_THAT(model.predict(mixed_program(1e4, 1e-3))[1].value(), near(biases[1].value()));

    Matrix<double> twice = Matrix<double>::Zero(6, 8);
    twice.topLeftCorner(3, 4) = twice.bottomRightCorner(3, 4) = dense(program.matrix());
    const ProgramTerms& terms = program.terms();
    const Program doubled(twice, {.objective = terms.objective.replicate(2, 1),
                                  .row_lower = terms.row_lower.replicate(2, 1),
                                  .row_upper = terms.row_upper.replicate(2, 1),
                                  .upper = terms.upper.replicate(2, 1),
                                  .integer = {true, true, true, false, true, true, true, false}});
    CHECK_THAT(model.predict(doubled)[5].value(), near(biases[1].value()));
    CHECK(model.predict({Matrix<double>(0, 1), {.upper = filled(1, 1), .integer = {true}}})[0]);
}

BranchingNode random_node(Random& random) {
    return {random_matrix<float>(7, BranchingNode::variable_width, random),
            random_matrix<float>(5, BranchingNode::constraint_width, random),
            std::make_shared<Relation<Weighted<float>>>(
                random_relation<Weighted<float>>(5, 7, 0.4, random)),
            {4, 0, 1}};
}

TEST_CASE("the branching model's gradients match central differences") {
    Random random(3);
    const std::vector nodes{random_node(random), random_node(random)};
    BranchingGnn<double> model({.hidden = 4});
    model.calibrate(nodes);
    CHECK(check_gradient(model, nodes[0]).error < gradient_tolerance);
}

TEST_CASE("the branching model scores a candidate as it would among all variables") {
    Random random(4);
    std::vector nodes{random_node(random), random_node(random)};
    nodes[1].variables.col(3).setConstant(0.1F);
    BranchingGnn<float> model({.hidden = 16});
    model.calibrate(std::span(nodes).last(1));
    BranchingGnn<float>::State state;
    model.forward(nodes[1], {}, state);
    CHECK(state.variables.view().colwise().mean().cwiseAbs().maxCoeff() < 1e-5);
    const Matrix<float> sums = state.to_constraints.stack.view().rightCols(16);
    CHECK(sums.colwise().mean().cwiseAbs().maxCoeff() < 1e-4);
    CHECK_THAT(sums.array().square().mean(), near(0.7, 0.3));

    const Matrix<float> some = model.forward(nodes[0], {}, state);
    nodes[0].candidates = {0, 1, 2, 3, 4, 5, 6};
    BranchingGnn<float>::State fresh;
    CHECK(some == model.forward(nodes[0], {}, fresh)(std::vector{4, 0, 1}, Eigen::indexing::all));
    nodes[0].candidates = {7};
    CHECK_FAILS(ArgumentError, "candidate 7", model.forward(nodes[0], {}, state));
}

}  // namespace
}  // namespace testing
