#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("the reproduction writes its table, and goes on where it stopped") {
    const Shell shell;
    const std::string command =
        "hgnn_reproduce --datasets demo --sizes 40 --dimension 16 --epochs 60 --out ";
    REQUIRE(shell.run(command + "parts --trials 1").exit_code == 0);
    const Outcome resumed = shell.run(command + "parts --trials 2");
    CHECK_THAT(resumed.err, has("demo-40-han-batch, trial 2 of 2; about") && !has("trial 1 of"));
    CHECK_THAT(resumed.out, has("| demo | 40% | regather | batch | 2 | "));
    CHECK(shell.run(command + "whole --trials 2").out == shell.read("parts/table.md"));

    const auto cells = nlohmann::json::parse(shell.read("parts/table.json"))["cells"];
    REQUIRE(cells.back()["method"] == "best");
    for (const auto& other : cells) {
        CHECK(cells.back()["validation"]["macro_f1"]["mean"] >=
              other["validation"]["macro_f1"]["mean"]);
    }
    const auto& cell = cells[0];
    const auto trial = [&](int n) {
        return nlohmann::json::parse(shell.read(
            detail::concat("parts/trials/demo-40-just-", n, ".json")))["held_out"]["macro_f1"]
            .get<double>();
    };
    CHECK_THAT(cell["held_out"]["macro_f1"]["mean"].get<double>(), near((trial(0) + trial(1)) / 2));
    CHECK_THAT(cell["held_out"]["macro_f1"]["deviation"].get<double>(),
               near(std::abs(trial(0) - trial(1)) / std::sqrt(2)));
    CHECK(cell["resplit_all"]["macro_f1"]["mean"] > 50);  // chance is 25
    CHECK_THAT(shell.run(command + "parts --patience 5").err, has("other settings"));
}

}  // namespace
}  // namespace testing
