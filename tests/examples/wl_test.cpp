#include <regex>

#include "support/catch.hpp"
#include "support/command.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("hgnn wl compares pairs, and names a witness") {
    const Shell shell;
    shell.write("g.g6", "EhEG\nEwCW\nBw\nBg\n");  // a 6-cycle, two triangles; a triangle, a path
    const auto first = shell.run("hgnn wl g.g6 --pairs --hashes --json").json();
    CHECK(first["graphs"] == 4);
    CHECK(first["class_of"] == std::vector{0, 0, 1, 2});
    CHECK(first["separated"] == 1);
    CHECK(first["hashes"][0] == first["hashes"][1]);
    CHECK_THAT(shell.run("hgnn wl g.g6 --pairs").out,
               has("graphs 3 and 4 differ after round 1: the colour of [0] in graph 4 occurs 0 and "
                   "2 times"));
    const auto second = shell.run("hgnn wl g.g6 --method 2-fwl --pairs --json").json();
    CHECK(second["classes"] == 4);
    CHECK(second["separated"] == 2);

    // Each pair fits this budget, and all that 1-WL leaves together do not.
    const auto many = shell
                          .run(
                              "for n in {1..20}; do head -2 g.g6; done | hgnn wl - --method 2-fwl "
                              "--pairs --memory-budget 20KB --json")
                          .json();
    CHECK(many["separated"] == 20);
    CHECK(many["classes"].is_null());
    CHECK(shell.run("head -1 g.g6 | hgnn wl - --method 2-fwl --json").json()["tuple_colors"] == 4);

    shell.write("t/T_A.txt", "");
    shell.write("t/T_graph_indicator.txt", "1\n2\n");
    shell.write("t/T_graph_labels.txt", "7\n-1\n");
    shell.run("hgnn wl t --rounds 0 --features t.svm");
    CHECK(shell.read("t.svm") == "7 1:1\n-1 1:1\n");
    shell.run("hgnn wl g.g6 --rounds 1 --features f.svm --gram k.svm");
    CHECK(shell.read("f.svm") == "0 1:6 2:6\n0 1:6 2:6\n0 1:3 2:3\n0 1:3 2:1 3:2\n");
    CHECK(shell.read("k.svm").starts_with("0 0:1 1:1 2:1 3:1 4:0.75"));
    CHECK_THAT(shell.run("hgnn wl demo --rounds 2").out,
               has("600 labelled vertices") && has("25.00%"));
}

TEST_CASE("hgnn wl decides every pair with auto, and answers the pairs that fit a budget") {
    const Shell shell;
    // A 6-cycle and two triangles; a triangle and a path; two paths.
    shell.write("g.g6", "EhEG\nEwCW\nBw\nBg\nBg\nBo\n");
    const auto exact = shell.run("hgnn wl g.g6 --method auto --pairs --colors --json").json();
    CHECK(exact["class_of"] == std::vector{0, 1, 2, 3, 3, 3});
    CHECK(exact["witnesses"][0]["depth"] == 4);
    CHECK(exact["witnesses"][1]["round"] == 1);
    CHECK(exact["isomorphic"][0]["mapping"][1] == 0);
    CHECK(exact["vertex_colors"] == 5);
    for (const std::string tight : {"auto --search-work 1", "3-fwl --memory-budget 10KB"}) {
        CHECK_THAT(shell.run("hgnn wl g.g6 --pairs --method " + tight).out,
                   has("graphs 1 and 2 are undecided") && has("graphs 3 and 4 differ") &&
                       has("1 undecided"));
    }
}

TEST_CASE("hgnn wl shows a TU folder's own numbers, and notes parallel edges") {
    const Shell shell;
    shell.write("t/T_A.txt", "1, 2\n2, 1\n1, 2\n2, 1\n");
    shell.write("t/T_graph_indicator.txt", "3\n3\n8\n");
    const Outcome outcome = shell.run("hgnn wl t --pairs --hashes");
    CHECK_THAT(outcome.out, has("graphs 3 and 8 differ") && has("\ngraph 8: "));
    CHECK_THAT(outcome.err, has("left out: 6") && has("2 repeated edges were merged"));
    CHECK(shell.run("hgnn wl t --json").json()["numbers"].dump() == "[3,8]");
}

TEST_CASE("hgnn wl exits with 2 on bad input") {
    const auto [options, cause] = GENERATE(table<std::string, std::string>({
        {"bad.g6", "bad.g6:2: "},
        {"none.g6", "cannot read none.g6"},
        {"g.g6 --pairs", "even number"},
        {"g.g6 --method 2-wl", "unknown method"},
        {"g.g6 --rounds -1", "rounds"},
        {"g.g6 --method 3-fwl --memory-budget 1KB", "memory budget"},
        {"g.g6 --features g.g6", "will not replace g.g6"},
    }));
    const Shell shell;
    shell.write("g.g6", "Bw\nBw\nBg\n");
    shell.write("bad.g6", "Bw\nB\n");
    const Outcome outcome = shell.run("hgnn wl " + options);
    CHECK(outcome.exit_code == 2);
    CHECK_THAT(outcome.err, has(cause));
}

TEST_CASE("hgnn wl gives the known answers", "[data]") {
    SKIP_WITHOUT_DATA();
    const auto wl = [](const std::string& options) {
        return Shell().run("hgnn wl --json \"$HGNN_DATA_DIR\"/wl/" + options).json();
    };
    CHECK(wl("brec.g6 --pairs")["separated"] == 0);
    const auto brec = wl("brec.g6 --pairs --method 2-fwl");
    CHECK(brec["separated"] == 270);
    const auto separated_among = [&](int first, int last) {
        return std::ranges::count_if(brec["witnesses"], [&](const nlohmann::json& witness) {
            const int pair = witness["graphs"][0].get<int>() / 2;
            return pair >= first && pair <= last;
        });
    };
    CHECK(separated_among(0, 109) == 110);
    CHECK(separated_among(160, 259) == 100);
    CHECK(separated_among(260, 359) == 60);

    CHECK(wl("brec.g6 --pairs --method auto")["separated"] == 400);
    CHECK(wl("graph8c.g6 --method auto")["classes"] == 11'117);
    CHECK(wl("sr251256.g6 --method auto")["classes"] == 15);

    const auto small = wl("graph8c.g6");
    CHECK(small["graphs"] == 11'117);
    CHECK(small["classes"] == 10'897);
    std::vector<int> seen(10'897);
    int together = 0;
    for (const int number : small["class_of"]) {
        together += seen.at(number)++;
    }
    CHECK(together == 312);
    CHECK(wl("csl41.g6")["classes"] == 1);
    CHECK(wl("sr16622.g6 --method 2-fwl")["classes"] == 1);
    CHECK(wl("sr251256.g6 --method 2-fwl")["classes"] == 1);
    CHECK(wl("sr16622.g6 --method 3-fwl")["classes"] == 2);
}

}  // namespace
}  // namespace testing
