#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

std::string copy_of(const std::string& path) {
    return "cp -R '" HGNN_SOURCE "/" + path + "' . && ";
}

TEST_CASE("tables go to a saved run, predictions, explanations and a report") {
    const Shell shell;
    // Names that a spreadsheet would run, that need quotes, and that look like markup.
    const std::string rename =
        "sed -i -e 's/^c0,/\"=c,0\",/' -e 's/,home$/,<b>home/' shop/*.csv && ";
    CHECK(shell
              .run(copy_of("tests/fixtures/shop") + rename +
                   "hgnn train shop/shop.json --model regather --train-size 0.6 --out run --json")
              .json()["micro_f1"] > 80);
    const std::string csv = shell.run("hgnn predict run shop/shop.json --embeddings z.npy").out;
    CHECK(csv.starts_with("id,label,<b>home,office,outdoor\n\"'=c,0\",<b>home,"));
    CHECK(std::ranges::count(csv, '\n') == 37);
    const std::string one =
        shell.run("hgnn predict run shop/shop.json --vertex c7 | tail -n 1").out;
    CHECK_THAT(csv, has("\n" + one) && has("\nc7,outdoor,"));
    CHECK(shell
              .run("cp -R shop new && sed -i 's/,[^,]*$//' new/customers.csv && hgnn predict run "
                   "new/shop.json")
              .out == csv);
    CHECK(shell.run("hgnn predict run shop/shop.json --embeddings shop/orders.csv").exit_code == 2);
    CHECK(shell.read("z.ids.csv").ends_with("customer,c35\n"));

    const auto why =
        shell.run("hgnn explain run shop/shop.json --vertex '=c,0' --top 2 --json").json();
    CHECK(why["relations"].size() == 3);
    CHECK(why["neighbors"].size() == 6);
    CHECK(why["neighbors"][0]["relation"] == why["relations"][0]["name"]);
    CHECK_THAT(shell.read("run/report.html"), has("&#60;b&#62;home") && !has("<b>home"));
    CHECK(shell.run("hgnn explain run shop/shop.json --vertex nobody").exit_code == 2);
    CHECK_THAT(shell.run("hgnn predict run demo").err, has("but the model was trained on"));
}

TEST_CASE("every model trains, saves and predicts from the command line") {
    const Shell shell;
    const std::string model = GENERATE("gat", "han --meta-path buys --meta-path buys/~buys", "just",
                                       "just --walk-path buys/~buys", "paths",
                                       "regather --batch-size 8 --neighbors 3 --keep-relations 2");
    const std::string train =
        "hgnn train shop/shop.json --train-size 0.6 --out run --json --model " + model;
    CHECK(shell.run(copy_of("tests/fixtures/shop") + train).json()["micro_f1"] > 80);
    CHECK_THAT(shell.run("hgnn predict run shop/shop.json").out,
               has("\nc7,outdoor,") && has("\nc9,home,"));
    const Outcome why = shell.run("hgnn explain run shop/shop.json --vertex c7");
    CHECK_THAT(why.out + why.err,
               has(model.starts_with("just") ? "no attention to explain" : "  product p"));
}

TEST_CASE("an amount is predicted, evaluated, explained and exported from the command line") {
    const Shell shell;
    std::string rows = "id,x,shop,amount\n";
    for (int n = 0; n < 80; ++n) {
        rows += detail::concat('p', n, ',', n % 17, ",s", n % 5, ',',
                               10.5 + 3 * (n % 17) + n * 0.01, '\n');
    }
    shell.write("p.csv", rows);
    shell.write("m.json",
                R"({"vertices": {"person": {"file": "p.csv", "id": "id", "features": ["x"]}},
        "edges": {"visits": {"file": "p.csv", "from": {"type": "person", "column": "id"},
                             "to": {"type": "shop", "column": "shop"}}},
        "labels": {"type": "person", "file": "p.csv", "id": "id", "column": "amount"}})");
    const auto trained = shell
                             .run(
                                 "hgnn train m.json --dimension 4 --walks 2 --epochs 60 --metric "
                                 "mae --trials 2 --out run --json")
                             .json();
    CHECK(trained["task"] == "regression");
    CHECK(trained["mae"] < trained["baseline"]["mae"]);
    CHECK(trained["trials"].size() == 2);
    CHECK(shell.run("hgnn evaluate run m.json --json").json()["mae"] ==
          trained["trials"][0]["mae"]);
    CHECK(shell.run("hgnn predict run m.json").out.starts_with("id,value,p10,p50,p90\np0,"));
    const auto why = shell.run("hgnn explain run m.json --vertex p16 --json").json()["reasons"][0];
    CHECK(why["column"] == "x");
    CHECK_THAT(why["value"].get<double>(), near(16, 1e-3));
    CHECK(shell.run("hgnn features m.json --dimension 4 --walks 2 --out f.csv --json")
              .json()["rows"] == 80);
    CHECK(shell.read("f.csv").starts_with("id,part,label,x,"));
}

TEST_CASE("after Ctrl-C and a kill, the same command ends with the same run") {
    const Shell shell;
    const std::string model = GENERATE("regather", "paths --batch-size 32");
    const std::string train =
        "hgnn train demo --epochs 20 --checkpoint-seconds 0 --model " + model + " --out ";
    // While the shell holds the checkpoint's draft, training waits at the end of its first epoch.
    const auto during_training = [&](const std::string& action) {
        return shell.run(
            "mkdir -p run; rm -f log; mkfifo log; exec 3>run/checkpoint.safetensors.hgnn-draft; "
            "flock 3\n" +
            train +
            "run 2>log 3>&- &\nexec 4<log; while read -r line <&4 && [[ $line != training* ]]; do "
            ":; done\n" +
            action + "; exec 3>&-; wait $!");
    };
    const Outcome stopped = during_training(train + "run 3>&-; echo $?; kill -INT $!");
    CHECK(stopped.exit_code == 130);
    CHECK(stopped.out == "2\n");
    CHECK_THAT(stopped.err, has("run is in use by another training"));
    CHECK(during_training("kill -KILL $!").exit_code == 137);
    CHECK_THAT(shell.run(train + "run").err, has("resuming"));
    CHECK(shell.run(train + "unbroken && diff -r run unbroken").exit_code == 0);
}

TEST_CASE("Ctrl-C stops any phase, and promises to resume only what was saved") {
    // Counting these walks would take minutes, with no report between.
    const Outcome stopped =
        Shell().run(copy_of("tests/fixtures/shop") +
                    "mkfifo log; hgnn train shop/shop.json --walks 10000 --walk-length 10000 "
                    "--no-cache --out run 2>log &\n"
                    "exec 4<log; while read -r line <&4 && [[ $line != walking* ]]; do :; done\n"
                    "kill -INT $!; cat <&4; wait $!");
    CHECK(stopped.exit_code == 130);
    CHECK_THAT(stopped.out, has("cancelled") && !has("resumes"));
}

TEST_CASE("ids cannot command the terminal, and output goes through links and open streams") {
    const Shell shell;
    shell.run(copy_of("tests/fixtures/shop") +
              "sed -i 's/,p1,/,\\x1b[2Jp1,/; s/,home$/,\\x1b[2Jhome/' shop/*.csv && " +
              "hgnn train shop/shop.json --out run");
    const Outcome why = shell.run(
        "hgnn explain run shop/shop.json --vertex c1 --top 99; hgnn explain run shop/shop.json "
        "--vertex $'\\e[2J'");
    CHECK_THAT(why.out, has("product \\u001b[2Jp1") && !has("\x1b"));
    CHECK_THAT(why.err, has("\\u001b[2Jhome") && has("the id '\\u001b[2J'") && !has("\x1b"));
    CHECK_THAT(shell.run("hgnn predict run shop/shop.json").out, has(",\x1b[2Jhome,"));

    const std::string predict = "hgnn predict run shop/shop.json --vertex c1 --embeddings ";
    CHECK(shell.run("ln -s real link && " + predict + "link && test -L link").exit_code == 0);
    CHECK(shell.run("echo first; " + predict + "/dev/fd/3 3>&1 >/dev/null").out ==
          "first\n" + shell.read("real"));
}

TEST_CASE("whole graphs go from a TU folder to a saved run and predictions") {
    const Shell shell;
    std::string edges;
    std::string graph_of;
    std::string kinds;
    std::string classes;
    for (int graph = 1; graph <= 40; ++graph) {  // only the label of its one edge tells a class
        edges += detail::concat(2 * graph - 1, ", ", 2 * graph, '\n');
        graph_of += detail::concat(graph, '\n', graph, '\n');
        kinds += graph % 2 == 0 ? "1\n" : "0\n";
        classes += graph % 2 == 0 ? "5\n" : "-1\n";
    }
    shell.write("tu/T_A.txt", edges);
    shell.write("tu/T_graph_indicator.txt", graph_of);
    shell.write("tu/T_edge_labels.txt", kinds);
    shell.write("tu/T_graph_labels.txt", classes);
    const std::string model = GENERATE("gin", "k-gnn");
    CHECK(shell
              .run("hgnn train tu --edge-labels --learning-rate 0.02 --out run --json --model " +
                   model)
              .json()["micro_f1"] == 100);
    CHECK_THAT(shell.run("hgnn predict run tu").out, has("id,label,-1,5\n1,-1,") && has("\n40,5,"));

    const auto scored = shell.run("hgnn evaluate run tu --json").json();
    CHECK(scored["examples"] == 4);
    CHECK(scored["auc"] == 100);
    CHECK(scored["baseline"]["auc"] == 50);

    shell.write("new/N_A.txt", "1, 2\n");
    shell.write("new/N_graph_indicator.txt", "1\n1\n");
    shell.write("new/N_edge_labels.txt", "2\n");
    CHECK_THAT(shell.run("hgnn predict run new").err, has("the label 2, which training never saw"));
    shell.write("new/N_edge_labels.txt", "0\n");
    CHECK_THAT(shell.run("hgnn train new").err, has("no classes to train on"));
    shell.write("new/N_graph_labels.txt", "?\n");
    CHECK(shell.run("hgnn predict run new --embeddings z.npy").out ==
          shell.run("hgnn predict run tu --graph 1").out);
    CHECK(shell.read("z.ids.csv") == "type,id\ngraph,1\n");
    CHECK_THAT(shell.run("hgnn predict run demo").err, has("needs a TU folder"));
    CHECK_THAT(shell.run("hgnn train tu --order 2").err,
               has("--order does not apply to --model gin"));
    CHECK_THAT(shell.run("hgnn train tu --model gat").err, has("--model gat is not for graphs"));
}

TEST_CASE("the examples train and serve a model and a task of their own") {
    const Shell shell;
    const auto number_after = [](const std::string& text, const std::string& words) {
        REQUIRE_THAT(text, has(words));
        return std::stod(text.substr(text.find(words) + words.size()));
    };
    const Outcome model = shell.run("hgnn_own_model run");
    CHECK(model.exit_code == 0);
    CHECK(number_after(model.out, "macro-F1 ") > 85);
    CHECK_THAT(shell.read("run/report.html"), has("gated-means"));
    CHECK_THAT(shell.run("hgnn predict run demo").err, has("load_run<YourModel>"));

    const Outcome composed = shell.run("hgnn_composed_model run");
    CHECK(composed.exit_code == 0);
    CHECK(number_after(composed.out, "macro-F1 ") > 85);

    const Outcome task = shell.run("hgnn_own_task run");
    CHECK(number_after(task.out, "MAE ") < 0.5);
    CHECK_THAT(number_after(task.out, "leaves: "), near(number_after(task.out, "tree with "), 0.9));

    const std::string fixtures = "'" HGNN_SOURCE "/tests/fixtures/";
    CHECK(shell
              .run("printf 'c7\\nbuys\\tnew\\tp1\\n' | hgnn_serve " + fixtures + "v1/regather' " +
                   fixtures + "shop/shop.json'")
              .out == "c7\toutdoor\nnew\toutdoor\n");
}

TEST_CASE("a drafted manifest trains unedited, and is never overwritten") {
    const Shell shell;
    const std::string init = "hgnn init tables --target customers.segment";
    const Outcome drafted = shell.run("cp -R '" HGNN_SOURCE "/tests/fixtures/shop' tables && " +
                                      init + " --out m.json");
    CHECK_THAT(drafted.err, has("orders.customer refers to customers: its name says so"));
    CHECK_THAT(shell.read("m.json"), has(R"("file": "tables/customers.csv")"));
    CHECK(shell.run("hgnn train m.json --train-size 0.6 --json").json()["micro_f1"] > 80);
    CHECK(shell.run(init).json()["labels"]["column"] == "segment");
    CHECK_THAT(shell.run(init + " --out m.json").err, has("will not replace m.json"));

    shell.write("tables/customers.csv", shell.read("tables/customers.csv") + "c0,99,Lyon,home\n");
    const Outcome strict = shell.run("hgnn train m.json --strict");
    CHECK(strict.exit_code == 2);
    CHECK_THAT(strict.err, has("--strict refuses that"));
}

TEST_CASE("the second tutorial goes from the Formula 1 tables and a question to a forecast",
          "[data]") {
    SKIP_WITHOUT_DATA();
    const Shell shell;
    const auto trained =
        shell
            .run(
                R"(mkdir f1 && cp "$HGNN_DATA_DIR"/f1/[c-r]*.csv f1 && hgnn train f1 --out run --json \
        --ask "PREDICT AVG(results.positionOrder, 0, 60, days) FOR EACH drivers.driverId
               WHERE COUNT(results.*, -365, 0, days) > 0")")
            .json();
    CHECK(trained["r2"] > trained["baseline"]["r2"]);
    CHECK(shell.run("hgnn explain run f1 --at 2025-10-06 --vertex 830 --json").json()["value"] < 7);
}

TEST_CASE(
    "a manifest goes from the Formula 1 tables and past answers to a forecast and its reasons",
    "[data]") {
    SKIP_WITHOUT_DATA();
    const Shell shell;
    const auto trained =
        shell
            .run(
                copy_of("examples/f1.json") +
                "cp \"$HGNN_DATA_DIR\"/f1/*.csv . && hgnn train f1.json --order 1 --out run --json")
            .json();
    CHECK(trained["task"] == "regression");
    CHECK(trained["mae"] < 0.7 * trained["baseline"]["mae"].get<double>());
    CHECK(shell.run("hgnn evaluate run f1.json --json").json()["mae"] == trained["mae"]);
    const auto explained =
        shell.run("hgnn explain run f1.json --vertex 1 --at 2015-06-01 --json").json();
    CHECK(explained["time"] == "2015-06-01");
    CHECK(explained["value"] < 7);
    CHECK(explained["reasons"][0]["path"] == "drove");
    CHECK_THAT(shell.run("hgnn predict run f1.json --at 2015-06-01").out,
               Catch::StartsWith("id,value,p10,p50,p90\n1,"));
    CHECK_THAT(shell.run("hgnn predict run f1.json --at June").err, has("--at must be a date"));
    CHECK_THAT(shell.run("hgnn features f1.json --order 1 --out f.csv && head -1 f.csv").out,
               has("id,time,part,label,days since dob,"));
}

TEST_CASE("the tutorial goes from the untouched movie table to genres", "[data]") {
    SKIP_WITHOUT_DATA();
    const Shell shell;
    const Outcome trained = shell.run(copy_of("examples/movies.json") +
                                      "cp \"$HGNN_DATA_DIR/tables/movie_metadata.csv\" . && "
                                      "hgnn train movies.json --order 2 --out run --json");
    CHECK(trained.json()["micro_f1"] > 65);
    CHECK_THAT(trained.err,
               has("rows that repeat a movie") && has("give no 'directed_by' edge: 104"));
    CHECK_THAT(shell.run("hgnn predict run movies.json --vertex Avatar").out,
               has("\nAvatar,Action"));
    CHECK_THAT(shell.read("run/report.html"), has("Thriller"));
}

}  // namespace
}  // namespace testing
