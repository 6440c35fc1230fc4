#include "support/bookshop.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

namespace testing {
namespace {

TEST_CASE("the command trains on links, recommends, explains and evaluates") {
    const Shell shell;
    bookshop().save(shell / "shop.json");
    const Outcome trained = shell.run("hgnn train shop.json --out run --json");
    CHECK_THAT(trained.err, has("chose --model walks: "));
    const auto scores = trained.json();
    CHECK(scores["task"] == "links");
    const auto again = shell.run("hgnn evaluate run shop.json --json").json();
    for (const char* key : {"mrr", "hits_1", "hits_10", "recall_20", "ndcg_20"}) {
        CHECK(scores[key] > scores["baseline"][key]);
        CHECK(again[key] == scores[key]);
    }

    const Outcome all = shell.run("hgnn recommend run shop.json --top 2");
    CHECK(all.out.starts_with("id,rank,target,score\nr0,1,b"));
    CHECK(std::ranges::count(all.out, '\n') == 1 + 60 * 2);
    const Outcome cold = shell.run("hgnn recommend run shop.json --vertex =nobody --top 1");
    CHECK_THAT(cold.out, has("\n'=nobody,1,b"));
    CHECK_THAT(cold.err, has("get the popular targets"));
    const auto pair =
        shell.run("hgnn recommend run shop.json --vertex r0 --target b1 --json").json();
    CHECK(pair["recommendations"][0]["targets"][0]["rank"] > 3);
    CHECK_THAT(shell.run("hgnn explain run shop.json --vertex r0").out,
               has("reader r0 -bought-> book b"));

    CHECK_THAT(shell.run("hgnn predict run shop.json").err, has("use 'hgnn recommend'"));
    CHECK_THAT(shell.run("hgnn recommend run shop.json --edge genre").err,
               has("it predicts bought"));
    CHECK_THAT(shell.run("hgnn train shop.json --folds 3").err,
               has("--folds does not apply to links"));
    CHECK_THAT(shell.run("hgnn train demo --model walks").err,
               has("--model walks is not for vertices"));
}

}  // namespace
}  // namespace testing
