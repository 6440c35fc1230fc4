#include "hgnn/formats/npy.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/examples.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("hgnn relations lists the set as JSON") {
    const Shell shell;
    const auto all = shell.run("hgnn relations demo --order 2 --json").json();
    CHECK(all["count"] == 8 + 28);
    const auto target =
        shell.run("hgnn relations demo --order 2 --scope target --symmetric cites --json").json();
    CHECK(target["count"] == 5);
    CHECK(target["relations"][1]["name"] == "writes/~writes");
    Index entries = 0;
    for (const auto& relation : target["relations"]) {
        entries += relation["entries"].get<Index>();
    }
    CHECK(target["entries"] == entries);
}

TEST_CASE("hgnn train learns the demo, alike on any number of threads") {
    const Shell shell;
    const std::string train =
        "hgnn train demo --model regather --epochs 30 --seed 3 --json --threads ";
    const Outcome outcome = shell.run(train + "1");
    CHECK(outcome.json()["macro_f1"] > 90);
    CHECK(outcome.json()["macro_f1"] == shell.run(train + "2").json()["macro_f1"]);
    CHECK_THAT(outcome.err, has("training 30/30"));
}

TEST_CASE("hgnn train learns the demo in the wider scopes") {
    const std::string scope = GENERATE("all", "target");
    const std::string train =
        "hgnn train demo --order 2 --hidden 8 --epochs 50 --learning-rate 0.05 --json --scope ";
    CHECK(Shell().run(train + scope).json()["macro_f1"] > 90);
}

TEST_CASE("without a model, hgnn train chooses one and says so") {
    const auto [flags, said] = GENERATE(table<std::string, std::string>({
        {"", "chose --model paths: its channels fit"},
        {"--memory-budget 150KB --order 2", "chose --model regather: the path model does not fit"},
        {"--meta-path writes/published_in", "chose --model han"},
    }));
    const Outcome outcome = Shell().run("hgnn train demo --epochs 50 --json " + flags);
    CHECK(outcome.json()["macro_f1"] > 85);
    CHECK_THAT(outcome.err, has(said));
}

TEST_CASE("hgnn embed writes both formats, the second from the cache") {
    const Shell shell;
    const std::string embed = "hgnn embed demo --dimension 8 --walks 1 --out ";
    CHECK_THAT(shell.run(embed + "v.txt").err, has("embedding"));
    CHECK_THAT(shell.run(embed + "v.npy").err, !has("embedding"));
    const auto vectors = read_npy<float>(shell / "v.npy");
    CHECK(shell.read("v.txt").starts_with("2532 8\na0 " + detail::shortest(vectors(0, 0)) + " "));
}

TEST_CASE("bad input exits with 2 and names the cause") {
    const auto [command, cause] = GENERATE(table<std::string, std::string>({
        {"hgnn", "subcommand"},
        {"hgnn train dlbp", "unknown data set 'dlbp'"},
        {"hgnn train demo --model gcn", "gcn"},
        {"hgnn train demo --train-size 20", "training share"},
        {"hgnn predict nowhere demo", "nowhere/run.json"},
        {"hgnn train demo --dropout 1", "dropout"},
        {"hgnn train demo --multi-label", "no vertex of demo has several classes"},
        {"touch t.csv && hgnn train t.csv", "name a manifest"},
        {"hgnn train demo --model paths --neighbors 3",
         "--neighbors does not apply to --model paths"},
        {"hgnn train demo --model gat --keep-relations 3", "can be pruned"},
        {"hgnn train demo --batch-size -1", "batch size"},
        {"hgnn train demo --model regather --layers 3",
         "--layers does not apply to --model regather"},
        {"hgnn train demo --model han --meta-path cites", "does not start at the labelled type"},
        {"hgnn train demo --threads 0", "threads"},
        {"hgnn train demo --seed -1", "--seed"},
        {"hgnn relations demo --memory-budget 100KB", "memory budget of 100.0 KiB"},
        {"hgnn relations demo --order 12", "more than 10000 relations"},
        {"hgnn embed demo --out absent/v.txt", "cannot write absent/v.txt"},
        {"HGNN_DATA_DIR=. hgnn relations dblp", "dblp.edgelist"},
    }));
    const Outcome outcome = Shell().run(command);
    INFO(command);
    CHECK(outcome.exit_code == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, has(cause));
}

TEST_CASE("the quick start runs") {
    const std::string out = Shell().run("hgnn_quickstart").out;
    CHECK(std::stod(out.substr(out.rfind(' '))) > 90);  // the micro-F1
}

TEST_CASE("data sets are downloaded once, and only with the right SHA-256", "[data]") {
    SKIP_WITHOUT_DATA();
    const Shell shell;
    const std::string name = GENERATE("dblp", "movie", "foursquare");
    const std::string relations =
        "HGNN_DATA_DIR= HGNN_DATA_URL=\"file://$PWD/mirror\" hgnn relations " + name + " --order 1";
    CHECK_THAT(shell.run(relations).err, has("cannot download"));
    shell.run("cp -R \"$HGNN_DATA_DIR/just\" mirror && chmod -R u+w mirror");
    CHECK_THAT(shell.run(relations).err, has("downloading") && has("vertices"));
    shell.run("for file in mirror/*/*; do echo >>\"$file\"; done");
    CHECK(shell.run(relations).exit_code == 0);
    const Outcome altered = shell.run("rm -r cache && " + relations);
    CHECK(altered.exit_code == 2);
    CHECK_THAT(altered.err, has("does not have the expected SHA-256"));
    CHECK(shell.run("find cache -type f").out.empty());
}

}  // namespace
}  // namespace testing
