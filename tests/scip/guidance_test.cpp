#include "hgnn/opt/gisp.hpp"
#include "hgnn/opt/set_cover.hpp"
#include "hgnn/scip/files.hpp"
#include "hgnn/scip/method.hpp"
#include "hgnn/scip/solution_pool.hpp"
#include "hgnn/scip/strong_branching.hpp"
#include "support/optima.hpp"
#include "support/programs.hpp"

namespace testing {
namespace {

using namespace hgnn;

Program small_gisp() { return gisp(random_edge_list(30, 0.9), {.removable = 0.7}); }

constexpr auto lean = scip::Settings::lean;

/// Leaves the search to find solutions by branching.
void without_heuristics(scip::Solver& solver) {
    detail::check(SCIPsetHeuristics(solver.get(), SCIP_PARAMSETTING_OFF, TRUE));
}

Biases biases_of_solution(const Vector& x, bool inverted = false) {
    Biases biases;
    for (const double value : x) {
        biases.emplace_back((value > 0.5) != inverted ? 0.995 : 0.005);
    }
    return biases;
}

TEST_CASE("SCIP solves a program with its constant, its sense and its integers") {
    ProgramTerms terms = small_lp().terms();
    terms.row_upper[0] = 4.5;
    terms.integer = {true, true};
    const Program program(small_lp().matrix(), terms);
    const MipResult result = scip::Solver(program).solve();
    CHECK(result.status == Status::optimal);
    CHECK(result.objective == 21);
    CHECK(result.bound == 21);
    CHECK(result.incumbents.back().objective == 21);
    const Program none = program.with_row(vector_of({2, 0}), 1, 1);
    CHECK(scip::Solver(none).solve().status == Status::infeasible);
}

TEST_CASE("a program with a ray is unbounded only if it has a point") {
    for (const double side : {30, 29}) {  // 6 x + 10 y + 15 z cannot be 29
        const Program program(Matrix<double>{{6, 10, 15, 0}},
                              {.objective = vector_of({0, 0, 0, -1}),
                               .row_lower = filled(1, side),
                               .row_upper = filled(1, side),
                               .integer = std::vector(4, true)});
        CHECK(scip::Solver(program).solve().status ==
              (side == 30 ? Status::unbounded : Status::infeasible));
    }
}

TEST_CASE("true biases lead node selection to the optimum, and false ones do not change it") {
    const Program program = small_gisp();
    const MipResult best = scip::Solver(program, {lean}).solve();
    const auto score = GENERATE(scip::NodeScore::agreement, scip::NodeScore::discrepancy);
    const auto first_found = [&](const Biases& biases) {
        scip::Solver solver(program, {lean});
        without_heuristics(solver);
        scip::select_nodes(solver, biases, score);
        const MipResult result = solver.solve();
        CHECK(result.status == Status::optimal);
        CHECK_THAT(*result.objective, near(*best.objective, 1e-6));
        return result.incumbents.at(0).objective;
    };
    CHECK_THAT(first_found(biases_of_solution(best.x)), near(*best.objective, 1e-6));
    CHECK(first_found(biases_of_solution(best.x, true)) < *best.objective - 0.5);
}

TEST_CASE("a warm start rounds what it can, and a search around it improves it") {
    const Program program = small_gisp();
    const MipResult best = scip::Solver(program, {lean}).solve();
    scip::Solver informed(program, {lean});
    scip::warm_start(informed, biases_of_solution(best.x));
    CHECK_THAT(informed.best_objective().value(), near(*best.objective, 1e-6));
    CHECK(SCIPgetNSols(informed.get()) == 1);

    scip::Solver misled(program, {lean});  // all these ones together would be infeasible
    scip::warm_start(misled, biases_of_solution(best.x, true));
    const double start = misled.best_objective().value();
    CHECK(start < *best.objective - 0.5);
    scip::improve(misled, Biases(program.variables(), 0.5));
    CHECK(detail::is_solution(program, misled.adopted()));
    CHECK(program.objective(misled.adopted()) > start + 0.5);
}

TEST_CASE("priorities make SCIP branch on the most confident variable") {
    const Program program = small_gisp();
    for (const Index favourite : {3, 17}) {
        Biases biases(program.variables());
        biases[favourite] = 0.1;
        biases[5] = 0.6;
        scip::Solver solver(program, {lean});
        without_heuristics(solver);
        detail::check(SCIPsetPresolving(solver.get(), SCIP_PARAMSETTING_OFF, TRUE));
        scip::prioritize(solver, biases);
        std::vector<SCIP_VAR*> offered;
        solver.branch_with([&]() -> SCIP_VAR* {
            const auto candidates = detail::branching_candidates(solver.get());
            offered.assign(candidates.begin(), candidates.end());
            detail::check(SCIPinterruptSolve(solver.get()));
            return nullptr;
        });
        solver.solve();
        CHECK(offered == std::vector{SCIPvarGetTransVar(solver.variables()[favourite])});
    }
}

TEST_CASE("priorities put a slack after every other variable, however confident it is") {
    const Program program = small_gisp();
    const Index slack = program.variables() - 1;
    Biases biases(program.variables(), 0.5);
    biases[slack] = 0;
    scip::Solver solver(program, {lean});
    scip::prioritize(solver, biases);
    CHECK(SCIPvarGetBranchPriority(solver.variables()[slack]) == 0);
    CHECK(SCIPvarGetBranchPriority(solver.variables()[0]) == 1);
}

TEST_CASE("biases follow their variables through presolve") {
    const Program base = small_gisp();
    Vector row = Vector::Zero(base.variables());
    row[0] = row[1] = 1;
    const Program program = base.with_row(row, 1, 1);  // so one of the two replaces the other
    Biases biases(program.variables());
    biases[0] = 0.9;
    biases[1] = 0.3;
    biases[7] = 0.25;
    scip::Solver solver(program, {lean});
    detail::check(SCIPpresolve(solver.get()));
    const auto presolved = detail::presolved_biases(solver, biases);
    const auto of = [&](Index i) { return SCIPvarGetTransVar(solver.variables()[i]); };
    REQUIRE(presolved.contains(of(0)) != presolved.contains(of(1)));
    CHECK_THAT(presolved.contains(of(0)) ? presolved.at(of(0)) : 1 - presolved.at(of(1)),
               near(0.8));
    CHECK(presolved.at(of(7)) == 0.25);
}

TEST_CASE("predict-and-search claims nothing about the whole program") {
    const Program program = small_gisp();
    const MipResult best = scip::Solver(program, {lean}).solve();
    const auto search = [&](bool inverted, const scip::SearchOptions& options, bool started) {
        scip::Solver solver(program, {lean});
        if (started) {
            solver.adopt(best);
        }
        scip::predict_and_search(solver, biases_of_solution(best.x, inverted), options);
        const MipResult result = solver.solve();
        CHECK_FALSE(result.bound);
        return result;
    };
    const MipResult near_best = search(false, {.zeros = 0.5, .ones = 0.1, .flips = 0}, false);
    CHECK(near_best.status == Status::feasible);
    CHECK_THAT(*near_best.objective, near(*best.objective, 1e-6));
    const scip::SearchOptions all_ones{.zeros = 0, .ones = 1, .flips = 0};
    CHECK(search(true, all_ones, false).status == Status::limit);
    const MipResult kept = search(true, all_ones, true);
    CHECK(kept.status == Status::feasible);
    CHECK_THAT(*kept.objective, near(*best.objective, 1e-6));
}

TEST_CASE("an exception in a callback stops SCIP and comes out of solve") {
    const Program program = small_gisp();
    scip::Solver solver(program, {lean});
    int calls = 0;
    solver.branch_with([&]() -> SCIP_VAR* { throw std::out_of_range(std::to_string(++calls)); });
    CHECK_FAILS(std::out_of_range, "1", solver.solve());
    CHECK(calls == 1);
    CHECK(SCIPgetStatus(solver.get()) == SCIP_STATUS_USERINTERRUPT);
    CHECK_FAILS(ArgumentError, "2 biases", scip::select_nodes(solver, Biases(2)));
}

TEST_CASE("a request to stop ends a solve and its guidance, and keeps the best solution") {
    const Program program = small_gisp();
    std::atomic<bool> stop = false;
    scip::Solver solver(program, {.settings = lean, .stop = &stop});
    solver.branch_with([&]() -> SCIP_VAR* {
        stop = true;
        return nullptr;
    });
    const MipResult result = solver.solve();
    CHECK(result.status == Status::feasible);
    CHECK(result.nodes <= 2);
    CHECK(detail::is_solution(program, result.x));
    CHECK(result.x.array().round().matrix() == result.x);
    CHECK(scip::Method("start+improve+degree").solve(program, {.stop = &stop}).nodes == 0);
}

TEST_CASE("a pool holds every solution within its gap, if time allows") {
    const Program choice(Matrix<double>::Ones(1, 4), {.objective = vector_of({100, 105, 109, 120}),
                                                      .row_lower = filled(1, 1),
                                                      .upper = filled(4, 1),
                                                      .integer = std::vector(4, true)});
    CHECK(variable_biases(choice, scip::solution_pool(choice, {})) ==
          Biases{1.0 / 3, 1.0 / 3, 1.0 / 3, 0});
}

TEST_CASE("branching samples describe the LP of their node") {
    const Program program = small_gisp();
    const auto samples =
        scip::branching_samples(program, {.samples = 3, .share = 1, .solver = {lean}});
    REQUIRE(samples.size() == 3);
    for (const auto& [node, scores] : samples) {
        CHECK(scores.size() == node.candidates.size());
        CHECK(std::ranges::max(scores) > std::ranges::min(scores));
        constexpr Index fraction = 9;
        constexpr Index value = 16;
        CHECK(node.variables(node.candidates, fraction).minCoeff() > 0);
        const Matrix<double> a = dense(*node.entries);
        CHECK(distance(a.rowwise().norm(), Matrix<double>::Ones(a.rows(), 1)) < 1e-5);
        const Vector slack =
            node.constraints.col(1).cast<double>() - a * node.variables.col(value).cast<double>();
        CHECK(slack.minCoeff() > -1e-5);
        CHECK((slack.array() < 1e-5).cast<float>().matrix() == node.constraints.col(2));
    }
}

TEST_CASE("a method is refused with the cause") {
    const SolverModel biases = MipGnn<float>({.hidden = 4});
    CHECK_FAILS(ArgumentError, "'fast' is no part", scip::Method("lean+fast"));
    CHECK_FAILS(ArgumentError, "exclude each other", scip::Method("lean+default"));
    CHECK_FAILS(ArgumentError, "trained on biases", scip::Method("nodes"));
    CHECK_FAILS(ArgumentError, "trained on branching", scip::Method("branching", &biases));
    CHECK_FAILS(ArgumentError, "has a predictor", scip::Method("degree"));
}

TEST_CASE("guidance leaves the optima of MIPLIB as they are", "[data]") {
    SKIP_WITHOUT_DATA();
    const SolverModel biases = MipGnn<float>({.hidden = 8, .layers = 1});
    const SolverModel branching = BranchingGnn<float>({.hidden = 8});
    for (const std::string name : {"egout", "enigma", "flugpl", "gt2", "lseu", "misc03", "p0033",
                                   "p0201", "rgn", "stein27"}) {
        Known known = known_programs("miplib3/" + name).at(0);
        const Program program = scip::read_program(known["path"]).program;
        const double optimum = std::stod(known["highs_objective"]);
        for (const auto& method :
             {scip::Method("nodes", &biases), scip::Method("start+improve+priorities+dives+degree"),
              scip::Method("root-cuts+branching", &branching), scip::Method("search", &biases)}) {
            INFO(name << ' ' << method.name());
            const MipResult result = method.solve(program);
            if (method.name() == "search") {
                CHECK((result.status == Status::feasible || result.status == Status::limit));
                CHECK(result.objective.value_or(infinity) >= optimum - 1e-6 * (1 + optimum));
            } else {
                REQUIRE(result.status == Status::optimal);
                CHECK_THAT(*result.objective, near(optimum, 1e-6 * (1 + optimum)));
                CHECK(detail::is_solution(program, result.x));
            }
        }
    }
}

}  // namespace
}  // namespace testing
