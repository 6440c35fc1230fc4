#include "hgnn/scip/files.hpp"
#include "hgnn/scip/solver.hpp"
#include "support/files.hpp"
#include "support/programs.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("SCIP's own readers find the optimum of a program that hgnn wrote") {
    const TemporaryFolder folder;
    ProgramTerms terms = small_lp().terms();
    terms.variable_names = {"a-b c", "end"};
    terms.row_names = {"Obj", "obj"};
    terms.integer = {true, false};
    for (const char* name : {"a.mps", "a.lp"}) {
        scip::write_program(folder / name, {small_lp().matrix(), terms});
        CHECK(scip::read_program(folder / name).program.terms().variable_names[0] == "a-b c");
        const detail::ScipHandle own = detail::make_scip();
        detail::check(SCIPreadProb(own.get(), (folder / name).c_str(), nullptr));
        detail::check(SCIPsolve(own.get()));
        CHECK_THAT(SCIPgetPrimalbound(own.get()), near(21, 1e-6));
    }
}

TEST_CASE("SCIP finds crossed bounds infeasible, and an integer without a whole value too") {
    for (const char* bounds : {"5 <= x <= 3", "0.2 <= x <= 0.8", "2.2 <= x <= 2.8"}) {
        const Program program =
            parse_program(detail::concat("min\nx\nbounds\n", bounds, "\ngenerals\nx\nend"),
                          ProgramFormat::lp)
                .program;
        CHECK(scip::Solver(program).solve().status == Status::infeasible);
    }
}

}  // namespace
}  // namespace testing
