#include "support/command.hpp"

namespace testing {
namespace {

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
