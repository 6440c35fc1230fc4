#include "hgnn/formats/dimacs.hpp"
#include "hgnn/formats/sample_file.hpp"
#include "hgnn/opt/gisp.hpp"
#include "hgnn/scip/strong_branching.hpp"
#include "hgnn/tables/solution_files.hpp"
#include "hgnn/tasks/programs/solver_run.hpp"
#include "support/files.hpp"
#include "support/programs.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("DIMACS graphs are read under both headers, and refused with the line") {
    std::vector<std::string> notes;
    const auto parse = [&](const char* text) { return parse_dimacs(text, "graph", notes); };
    for (const char* text : {"c a path\np edge 3 2\ne 1 2\ne 3 2\n",
                             "\xEF\xBB\xBFp col  3 4\r\n\r\nn 1 5\r\ne\t1\t2\r\ne 3 2 9"}) {
        const EdgeList graph = parse(text);
        CHECK(graph.vertices == 3);
        CHECK(graph.edges == std::vector<std::pair<Vertex, Vertex>>{{0, 1}, {2, 1}});
    }
    CHECK_FAILS(DataError, ":2: expected a number from 1 to 3", parse("p edge 3 1\ne 0 1"));
    CHECK_FAILS(DataError, ":1: expected one line 'p", parse("e 1 2"));
    CHECK_FAILS(DataError, "cut short", parse("p edge 3 3\ne 1 2"));
    CHECK_FAILS(DataError, "no line", parse(""));
}

TEST_CASE("solutions and biases read back, whatever the variables are called") {
    const TemporaryFolder folder;
    const Program program(Matrix<double>(0, 3), {.upper = filled(3, 1),
                                                 .integer = {true, true, false},
                                                 .variable_names = {"=a", "b[1,2]", "c"}});
    const std::vector solutions{vector_of({1, 0, 0.1}), filled(3, 0), vector_of({0, 1, 0})};
    write_solutions(folder / "s.csv", program, solutions);
    CHECK(read_solutions(folder / "s.csv", program) == solutions);
    write_biases(folder / "b.csv", program, {0.25, 1, {}});
    CHECK(read_biases(folder / "b.csv", program) == Biases{0.25, 1, {}});

    const auto read = [&](const char* text) {
        return read_solutions(folder.write("s.csv", text), program);
    };
    CHECK(read("Value;Variable\n0,5;c\n") == std::vector{vector_of({0, 0, 0.5})});
    CHECK_FAILS(DataError, ":2: the program has no variable 'd'", read("variable,value\nd,1\n"));
    CHECK_FAILS(DataError, "listed twice", read("variable,value\nc,1\nc,0\n"));
    CHECK_FAILS(DataError, "the solution 'late' is not feasible: 'c' is 2, outside its bounds",
                read("solution,variable,value\nearly,c,1\nlate,c,2\n"));
    CHECK_FAILS(DataError, "not a number", read("variable,value\nc,one\n"));
    CHECK_FAILS(DataError, "'c' cannot have its bias",
                read_biases(folder.write("b.csv", "variable,bias\nc,1\n"), program));
}

TEST_CASE("samples and a calibrated model read back with the same scores") {
    const TemporaryFolder folder;
    const Program program = gisp(random_edge_list(30, 0.9));
    const auto samples = scip::branching_samples(
        program, {.samples = 3, .share = 1, .solver = {scip::Settings::lean}});
    save_samples(folder / "samples", samples);
    const auto loaded = load_samples(folder / "samples");
    REQUIRE(loaded.size() == 3);
    CHECK(loaded[2].scores == samples[2].scores);

    BranchingGnn<float> model({.hidden = 8, .seed = 5});
    model.calibrate(std::vector{samples[0].node});
    save_solver_model(folder / "run", model);
    BranchingGnn<float>::State state;
    const Matrix<float> expected = model.forward(samples[2].node, {}, state);
    CHECK(std::get<BranchingGnn<float>>(load_solver_model(folder / "run"))
              .forward(loaded[2].node, {}, state) == expected);
    CHECK_FAILS(DataError, "branching samples", load_samples(folder / "run/model.safetensors"));
    CHECK_FAILS(DataError, "guides no solver", load_solver_model(fixture("v1/regather")));
}

}  // namespace
}  // namespace testing
