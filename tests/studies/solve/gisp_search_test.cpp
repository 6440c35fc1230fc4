#include "support/command.hpp"

namespace testing {
namespace {

TEST_CASE("the solutions of a local search become labels") {
    const Shell shell;
    shell.run("hgnn mip generate gisp --vertices 24 --count 4 --out p");
    CHECK(shell.run("hgnn_gisp_search p").exit_code == 0);
    CHECK(shell.run("hgnn mip label p --json").json()["labelled"] == 4);
}

}  // namespace
}  // namespace testing
