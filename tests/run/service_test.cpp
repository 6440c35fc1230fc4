#include "hgnn/service.hpp"

#include "hgnn/tasks/settings.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

std::string shop_source() { return fixture("shop/shop.json").string(); }

RunFiles bytes_of(const std::filesystem::path& folder) {
    RunFiles files;
    for (const std::string& name : files_in(folder)) {
        files[name] = tools::read_file(folder / name);
    }
    return files;
}

TEST_CASE("a run is read from bytes as from its folder, with the same checks") {
    const auto folder = fixture(GENERATE("v1/paths", "v2/vertices"));
    RunFiles files = bytes_of(folder);
    CHECK(Service(files).with_data(shop_source()).predict("c7").probabilities ==
          Service(folder, shop_source()).predict("c7").probabilities);
    files["model.safetensors"].back() ^= 1;
    CHECK_FAILS(DataError, "model.safetensors: the file is truncated, altered", Service(files));
    files.erase("model.safetensors");
    CHECK_FAILS(DataError, "the run lacks model.safetensors", Service(files));
    CHECK_FAILS(DataError, "the run lacks run.json", Service(RunFiles()));
}

TEST_CASE("a service answers, explains, evaluates and updates as the typed classes do") {
    const Run<> run = load_run(fixture("v2/vertices"));
    const Predictor predictor(run, load_data_for(run, shop_source()));
    const Service service(fixture("v2/vertices"), shop_source());
    CHECK((service.run().task == "vertices" && service.run().model == "paths"));
    CHECK(service.run().classes == run.class_names);
    CHECK(service.predict("c7").probabilities == predictor.predict("c7").probabilities);
    CHECK(service.explain("c7").reasons.at(0).text == predictor.reasons("c7").at(0).text);
    CHECK(service.evaluate(shop_source()).scores.figures.at(0).value == run.result.test.macro_f1);
    const GraphUpdate update{.edges = {{"buys", "new", "p4"}}};
    CHECK(service.updated(update).predict("new").probabilities ==
          predictor.updated(update).predict("new").probabilities);
    CHECK_FAILS(ArgumentError, "'new'", service.predict("new"));
}

TEST_CASE("a service says what its run cannot do") {
    const Service vertices(fixture("v2/vertices"));
    CHECK_FAILS(ArgumentError, "no data yet", vertices.predict("c7"));
    CHECK_FAILS(ArgumentError, "does not predict links",
                vertices.with_data(shop_source()).recommend("c7"));
    CHECK_FAILS(ArgumentError, "`at` is for a run", vertices.with_data(shop_source(), {.at = "3"}));
    CHECK_FAILS(ArgumentError, "is a TU folder",
                vertices.with_data(fixture("v2/data/shapes").string()));
    const Service links(fixture("v2/links"), fixture("v2/data/links.json").string());
    CHECK_FAILS(ArgumentError, "the run predicts links", links.predict_all());
    CHECK(links.explain("u1").link.value().link.targets.at(0).id ==
          links.recommend("u1").targets.at(0).id);
}

TEST_CASE("labels may be absent from data to predict on, but not broken") {
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("v2/data"), folder.path(),
                          std::filesystem::copy_options::recursive);
    const auto serve = [&] {
        return Service(fixture("v2/forecasts"), (folder / "forecasts.json").string());
    };
    folder.write("labels.csv", "user,day\nu1,3\n");
    CHECK_THAT(tools::join(serve().data().notes),
               has("without the labels") && has("column 'active'"));
    std::filesystem::remove(folder / "labels.csv");
    CHECK(serve().predict("u1").probabilities.size() == 2);
    folder.write("labels.csv", "user,day,active\nu1,soon,yes\n");
    CHECK_FAILS(DataError, "soon", serve());
}

TEST_CASE("the help of a setting has each model's own default") {
    const std::vector<Setting> all = all_settings();
    const auto hidden = std::ranges::find(all, "--hidden", &Setting::flag);
    REQUIRE(hidden != all.end());
    CHECK_THAT(hidden->usual, has("8 for gat, han;"));
}

}  // namespace
}  // namespace testing
