#include "cli/solve/verdict.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

namespace testing {
namespace {

TEST_CASE("trials are measured against the best objective known") {
    std::vector<solve::Trial> trials{{"feasible", 80, 160, 5, 10, {{2, 80}}},
                                     {"limit", {}, {}, 1, 10, {}},
                                     {"feasible", 90, {}, 9, 10, {{5, 90}}}};
    solve::measure(trials, -1, 100, 10);
    CHECK_THAT(trials[0].primal_integral, near(3.6));
    CHECK_THAT(trials[0].gap, near(20));
    CHECK_THAT(trials[0].dual_gap, near(50));
    CHECK(trials[1].primal_integral == 10);
    CHECK((trials[0].wins == 1 && trials[1].wins == 0 && trials[2].wins == 0));

    std::vector<solve::Trial> proved{{"optimal", 0, 5e-17, 1, 1, {{0.5, 0}}}};
    solve::measure(proved, 1, -1e-5, 10);
    CHECK((proved[0].gap == 0 && proved[0].dual_gap == 0 && proved[0].primal_integral == 0.5));
}

TEST_CASE("a model counts as better only beyond chance, and beside every control") {
    const auto said = [](const std::vector<std::vector<double>>& integrals) {
        solve::Comparison comparison{.methods = {"model", "weak", "strong"}};
        for (const auto& program : integrals) {
            comparison.programs.emplace_back("p");
            auto& trials = comparison.trials.emplace_back(3);
            for (std::size_t m = 0; m < 3; ++m) {
                trials[m].primal_integral = program[m];
            }
        }
        return solve::verdict(comparison, solve::Measure::of(false));
    };
    CHECK_THAT(said({{1, 4, 2}, {1.1, 4, 2.1}, {0.9, 4, 1.9}}),
               has("better than every control") && has("-50%") && has("best control, strong"));
    CHECK_THAT(said({{1, 4, 2}, {3, 4, 2.1}, {1, 4, 1.9}}), has("chance may explain"));
    CHECK_THAT(said({{3, 4, 2}, {3, 4, 2}}), has("no better than a rule") && has("+50%"));
}

TEST_CASE("hgnn mip learns on networks and auctions, and ends beside the controls") {
    const Shell shell;
    const std::string family =
        GENERATE("network --nodes 6 --commodities 3", "auction --items 12 --bids 25");
    shell.run("hgnn mip generate " + family + " --count 5 --out p; hgnn mip label p --pool-size 2");
    const auto result =
        shell.run("hgnn mip train p --epochs 2 --validation-size 0.4 --out run --json").json();
    for (const auto& method : result["controls"]["methods"]) {
        CHECK((method["solved"] == 2 && method["gap"] == 0));
    }
    CHECK(result["controls"]["changes"][0]["beside"] == "lean+start+improve+lp");
    CHECK_THAT(shell.run("hgnn mip train p --epochs 2 --validation-size 0.2 --out other").out,
               has("The model is ") && has("On 1 validation program,"));
}

TEST_CASE("a program that needs no branching says so") {
    const Shell shell;
    shell.write("p/easy.lp", "Maximize\n5 a + b\nSubject To\nr: a + b <= 1\nBinaries\na b\nEnd\n");
    CHECK_THAT(shell.run("hgnn mip label p --task branching").err,
               has("solves it at the root") && has("--task bias"));
}

TEST_CASE("hgnn mip goes from generated programs to an evaluation, and resumes") {
    const Shell shell;
    const std::string generate = "hgnn mip generate gisp --vertices 24 --count 4 --out 'my <p>'";
    shell.run(generate + "; cp -r 'my <p>' searched");
    CHECK(shell.run(generate).exit_code == 0);
    CHECK_THAT(shell.run(generate + " --seed 1").err, has("holds another program"));
    CHECK(shell.run("hgnn mip label 'my <p>' --pool-size 3 --json").json()["labelled"] == 4);
    CHECK(shell.run("hgnn mip label searched --pool-size 3 --json").json()["labelled"] == 4);

    const std::string train =
        "hgnn mip train searched --test 'my <p>' --hidden 8 --validation-size 0.25 --epochs 40 "
        "--seconds 0 ";
    CHECK(shell.run(train + "--out run --threads 1 --json").json()["examples"] == 3);
    // The closed pipe ends it at its first line of training, before or after a checkpoint.
    shell.run(train + "--out again 2>&1 | grep -q training");
    CHECK(shell.run(train + "--out again --threads 3").exit_code == 0);
    CHECK(shell.read("again/model.safetensors") == shell.read("run/model.safetensors"));

    const std::string solve = "hgnn mip solve searched/gisp-00000.mps --json ";
    const auto plain = shell.run(solve + "--method lean").json();
    const auto guided = shell.run(solve + "--model run --out x.csv").json();
    CHECK(guided["status"] == "optimal");
    CHECK_THAT(guided["objective"].get<double>(), near(plain["objective"], 1e-6));
    CHECK_THAT(shell.read("x.csv"), has("variable,value\nx1,"));

    const std::string evaluate =
        "hgnn mip evaluate searched --model run --method lean --method lean+nodes --json --out ";
    const auto summary = shell.run(evaluate + "results").json();
    CHECK(summary["methods"][1]["solved"] == 4);
    CHECK(summary["methods"][1]["gap"] == 0);
    CHECK(shell.run(evaluate + "results").json() == summary);
    CHECK_THAT(shell.read("results/results.csv"), has("gisp-00003.mps,lean+nodes,optimal,"));
    CHECK_THAT(shell.read("results/report.html"), has("Primal integral"));
    shell.write("mine/results.csv", "mine");
    CHECK_THAT(shell.run(evaluate + "mine").err, has("would be overwritten"));
    CHECK_THAT(shell.run("hgnn predict run demo").err, has("guides a solver"));
}

TEST_CASE("labels are not used once their program has changed") {
    const Shell shell;
    const auto write = [&](const char* name, const std::string& objective, const char* kind) {
        shell.write(name,
                    "Maximize\n" + objective + "\nSubject To\nr: a + b <= 1\n" + kind + "End\n");
    };
    write("p/one.lp", "5 a + b", "Binaries\na b\n");
    write("p/two.lp", "5 a + b", "Binaries\na b\n");
    write("p/continuous.lp", "a + b", "");
    const Outcome labelled = shell.run("gzip -S .GZ p/two.lp; hgnn mip label p --json");
    CHECK(labelled.json()["labelled"] == 2);
    CHECK_THAT(labelled.err, has("continuous.lp has no binary variable"));
    const std::string train = "rm -rf run; hgnn mip train p --epochs 1 --out run --json";
    CHECK(shell.run(train).json()["examples"] == 2);

    write("p/one.lp", "a + 5 b", "Binaries\na b\n");
    const Outcome changed = shell.run(train);
    CHECK(changed.json()["examples"] == 1);
    CHECK_THAT(changed.err, has("one.lp has changed since") && has("too few programs"));
    CHECK_THAT(shell.run("hgnn mip label p").err, has("one.lp has changed; delete"));
    shell.run("rm p/one.lp.solutions.csv; hgnn mip label p");
    CHECK(shell.read("p/one.lp.biases.csv") == "variable,bias\na,0\nb,1\n");
    CHECK(shell.run(train).json()["examples"] == 2);
}

TEST_CASE("after Ctrl-C, hgnn mip solve gives the best solution so far") {
    const Shell shell;
    const Outcome stopped = shell.run(
        "hgnn mip generate gisp --count 1 --out p >&2; "
        "mkfifo log; hgnn mip solve p/*.mps --method lean+start+improve+degree --out x.csv 2>log & "
        "exec 4<log; while read -r line <&4 && [[ $line != found* ]]; do :; done; "
        "kill -INT $!; wait $!");
    CHECK(stopped.exit_code == 130);
    CHECK_THAT(stopped.out, has("status: feasible\nobjective: "));
    CHECK_THAT(shell.read("x.csv"), has("variable,value\nx1,"));
}

TEST_CASE("hgnn mip takes up the labels and a checkpoint of format version 1") {
    const Shell shell;
    const Outcome resumed = shell.run(
        "cp -R '" HGNN_SOURCE
        "/tests/fixtures/v1'/{programs,mip-unfinished} . && "
        "hgnn mip train programs --hidden 4 --layers 1 --epochs 8 --out mip-unfinished --json");
    CHECK(resumed.json()["examples"] == 2);
    CHECK_THAT(resumed.err, has("resuming"));
}

TEST_CASE("hgnn mip refuses an option that it would ignore") {
    const auto [command, error] = GENERATE(table<std::string, std::string>(
        {{"generate gisp --rows 5 --out p", "--rows is for setcover, not gisp"},
         {"generate setcover --graph g.clq --out p", "--graph is for gisp"},
         {"generate auction --density 0.1 --out p", "--density is for setcover and gisp"},
         {"label p --samples 5", "--samples is for branching, not bias"},
         {"train p --task branching --layers 2 --out run", "--layers is for bias"},
         {"solve p.lp --flips 2", "are for a method with 'search'"}}));
    CHECK_THAT(Shell().run("hgnn mip " + command).err, has(error));
}

TEST_CASE("hgnn mip learns to branch") {
    const Shell shell;
    shell.run("hgnn mip generate setcover --rows 200 --columns 60 --density 0.1 --count 6 --out p");
    const std::string train = "hgnn mip train p --task branching --out run --test p --json";
    CHECK_THAT(shell.run(train).err, has("run hgnn mip label --task branching"));
    shell.run("hgnn mip generate gisp --vertices 35 --count 2 --out p");
    shell.run("hgnn mip label p --task branching --samples 4");
    CHECK(shell.run(train).json()["test"]["accuracy_at_5"] > 50);
    const auto result = shell.run("hgnn mip solve p/setcover-00000.mps --model run --json").json();
    CHECK(result["method"] == "root-cuts+branching");
    CHECK(result["status"] == "optimal");

    const std::string samples = "p/setcover-00000.mps.samples.safetensors";
    const std::string before = shell.read(samples);
    shell.run("cp p/gisp-00001.mps p/setcover-00000.mps");
    CHECK_THAT(shell.run("rm -r run; " + train).err, has("has changed since it was labelled"));
    shell.run("hgnn mip label p --task branching --samples 4");
    CHECK((shell.read(samples) != before));
}

}  // namespace
}  // namespace testing
