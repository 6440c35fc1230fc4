#include "support/catch.hpp"
#include "support/command.hpp"

namespace testing {
namespace {

constexpr const char* plan =
    "Maximize\n obj: 3 x + 2 y\nSubject To\n wood: x + y <= 4\n steel: x - y <= 2\n"
    "Bounds\n x <= 5\n y <= 5\nGenerals\n x\nEnd\n";

TEST_CASE("hgnn lp solves by both methods, and saves the point") {
    const Shell shell;
    shell.write("plan.lp", plan);
    const Outcome outcome = shell.run("hgnn lp plan.lp --classes --out x.csv --json");
    CHECK(outcome.json()["status"] == "optimal");
    CHECK_THAT(outcome.json()["objective"].get<double>(), near(11, 1e-4));
    CHECK(outcome.json()["classes"] == 2);
    CHECK_THAT(outcome.err, has("linear relaxation"));
    CHECK(shell.run("cp \"$(command -v hgnn)\" alone; ./alone lp plan.lp").exit_code == 0);
    CHECK_THAT(shell.read("x.csv"), has("variable,value\nx,"));
    const auto mwu = shell.run("gzip plan.lp; hgnn lp plan.lp.gz --method mwu --json").json();
    CHECK_THAT(mwu["objective"].get<double>(), near(11, 0.12));
    CHECK_THAT(shell.run("hgnn lp plan.lp.gz --iterations 1").out, has("status: limit\nviolation"));
}

TEST_CASE("hgnn lp saves a certificate, and exits with 2 on bad input") {
    const Shell shell;
    shell.write("none.lp", "Minimize\n x\nSubject To\n low: x >= 2\n high: x <= 1\nEnd\n");
    const auto result = shell.run("hgnn lp none.lp --out y.csv --json").json();
    CHECK(result["status"] == "infeasible");
    CHECK(result["objective"].is_null());
    CHECK_THAT(shell.read("y.csv"), has("row,multiplier\nlow,"));
    for (const auto& [command, cause] :
         {std::pair("hgnn lp none.lp --method mwu", "'x' has no upper bound"),
          std::pair("hgnn lp none.lp --out none.lp", "named like a program"),
          std::pair("hgnn lp none.lp --seconds 0", "time limit"),
          std::pair("gzip <none.lp | head -c 60 >cut.lp.gz; hgnn lp cut.lp.gz", "cut short"),
          std::pair("hgnn lp absent.lp", "cannot read"),
          std::pair("cp \"$(command -v hgnn)\" alone; ./alone mip solve none.lp",
                    "install_scip.sh")}) {
        const Outcome outcome = shell.run(command);
        CHECK(outcome.exit_code == 2);
        CHECK_THAT(outcome.err, has(cause));
    }
}

}  // namespace
}  // namespace testing
