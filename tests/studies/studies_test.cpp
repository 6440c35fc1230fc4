#include <regex>

#include "support/command.hpp"

namespace testing {
namespace {

TEST_CASE("the molecules defeat 1-WL and GIN, but not 2-FWL or a 2-GNN") {
    const Shell shell;
    const std::string said = shell.run("hgnn_molecules").out;
    CHECK(std::regex_search(
        said,
        std::regex(R"(GIN, trained: P\(decalin\) is (0\.\d+) for bicyclopentyl and \1 for)")));
    CHECK_THAT(said, has("1-WL cannot tell them apart") && has("2-FWL separates them") &&
                         has("2-GNN, trained: P(decalin) is 0.00 for bicyclopentyl and 1.00"));
    CHECK(shell.read("molecules.svg").starts_with("<svg xmlns="));
}

TEST_CASE("the kernel and GIN classify MUTAG", "[data]") {
    SKIP_WITHOUT_DATA();
    const std::string program = GENERATE("hgnn_gin", "hgnn_wl_kernel");

    const std::string out =
        Shell().run("OMP_NUM_THREADS=1 " + program + " \"$HGNN_DATA_DIR\"/tu/MUTAG").out;
    const std::string start = "test accuracy ";
    REQUIRE_THAT(out, has(start));
    CHECK(std::stod(out.substr(out.find(start) + start.size())) > 78);  // the larger class is 66%
}

TEST_CASE("the step benchmark does its peer's work", "[data]") {
    SKIP_WITHOUT_DATA();
    const auto report =
        Shell().run("hgnn_bench_step dblp --scope target --hidden 8 --steps 1").json();
    CHECK(report["relations"] == 19);
    CHECK(report["entries"] == 7'670'942);  // as regather_step.py counts them, self-loops included
}

}  // namespace
}  // namespace testing
