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

TEST_CASE("after Ctrl-C or a kill, the same command ends with the same run") {
    const Shell shell;
    const std::string model = GENERATE("regather", "paths --batch-size 32");
    const std::string train =
        "hgnn train demo --epochs 150 --patience 150 --threads 1 --checkpoint-seconds 0.1 "
        "--model " +
        model + " --out ";
    const auto [signal, code] = GENERATE(table<std::string, int>({{"INT", 130}, {"KILL", 137}}));
    const Outcome stopped = shell.run(
        train +
        "run & until [ -e run/checkpoint.safetensors ] || ! kill -0 $!; do sleep 0.01; done; "
        "kill -" +
        signal + " $!; wait $!");
    CHECK(stopped.exit_code == code);
    CHECK_THAT(shell.run(train + "run").err, has("resuming"));
    CHECK(shell.run(train + "unbroken && diff -r run unbroken").exit_code == 0);
}

TEST_CASE("the tutorial goes from the untouched movie table to genres", "[data]") {
    SKIP_WITHOUT_DATA();
    const Shell shell;
    const Outcome trained = shell.run(
        copy_of("examples/movies.json") +
        "cp \"$HGNN_DATA_DIR/tables/movie_metadata.csv\" . && "
        "hgnn train movies.json --model regather --order 2 --walks 2 --epochs 30 --out run --json");
    CHECK(trained.json()["micro_f1"] > 55);
    CHECK_THAT(trained.err,
               has("rows that repeat a movie") && has("give no 'directed_by' edge: 104"));
    CHECK_THAT(shell.run("hgnn predict run movies.json --vertex Avatar").out,
               has("\nAvatar,Action"));
    CHECK_THAT(shell.read("run/report.html"), has("Thriller"));
}

}  // namespace
}  // namespace testing
