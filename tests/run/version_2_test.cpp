#include "hgnn/opt/set_cover.hpp"
#include "hgnn/service.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "hgnn/tasks/programs/solver_run.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace hgnn;

const detail::Json& made_with() {
    static const detail::Json all = tools::read_json(fixture("v2/settings.json"));
    return all;
}

std::string data_of(const std::string& name) {
    const auto source = made_with()[name]["data"].get<std::string>();
    return source == "demo" ? source : fixture("v2/" + source).string();
}

/// The greatest distance between the service's answers and those that version 2 printed. With
/// `shifted`, a query's scores count from that of its first target.
double distance_from_version_2(const Service& service, const std::string& name,
                               bool shifted = false) {
    const detail::Json printed = tools::read_json(fixture("v2/" + name + "/answers.json"));
    double most = 0;
    Index compared = 0;
    const auto compare = [&](double found, const detail::Json& expected) {
        most = std::max(most, std::abs(found - expected.get<double>()));
        ++compared;
    };
    for (const detail::Json& one : printed.value("predictions", detail::Json::array())) {
        for (std::size_t n = 0; const float probability :
                                service.predict(one["id"].get<std::string>()).probabilities) {
            compare(probability, one["probabilities"][n++]);
        }
    }
    for (const detail::Json& one : printed.value("recommendations", detail::Json::array())) {
        const auto score = [&](const detail::Json& target) {
            return service
                .recommend(one["id"].get<std::string>(),
                           {.targets = {target["target"].get<std::string>()}})
                .targets[0]
                .score;
        };
        const detail::Json& first = one["targets"][0];
        const double shift = shifted ? score(first) - first["score"].get<double>() : 0;
        for (const detail::Json& target : one["targets"]) {
            compare(score(target) - shift, target["score"]);
        }
    }
    CHECK(compared >= 6);
    return most;
}

TEST_CASE("every task's run of format version 2 answers as it did, also when saved again") {
    const std::string name = GENERATE("vertices", "published", "forecasts", "timed-layers", "links",
                                      "decoded", "graphs");
    INFO(name);
    const Service service(fixture("v2/" + name), data_of(name));
    CHECK(distance_from_version_2(service, name) < 1e-4);
    const TemporaryFolder folder;
    service.save(folder.path());
    CHECK(tools::read_json(folder / "run.json")["format_version"] == run_format_version);
    CHECK(distance_from_version_2(Service(folder.path(), data_of(name)), name) < 1e-4);
}

TEST_CASE("every task's checkpoint of format version 2 is taken up, and ends as it would have") {
    const std::string name = GENERATE("vertices", "published", "forecasts", "timed-layers", "links",
                                      "decoded", "graphs");
    INFO(name);
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("v2/" + name + "-unfinished"), folder.path());
    bool resumed = false;
    train_any(load_any_data(data_of(name),
                            {.earlier_rules = Checkpoint::needs_earlier_rules(folder.path())}),
              {.settings = made_with()[name]["settings"],
               .folder = folder.path(),
               .progress = [&](const Progress& progress) {
                   resumed = resumed || progress.stage == "resuming";
                   return true;
               }});
    CHECK(resumed);
    // Another build rounds otherwise, and the remaining epochs magnify that. A softmax does not see
    // a shift of all scores, so there the gradient is nothing but rounding, which Adam follows at
    // full speed.
    CHECK(distance_from_version_2(Service(folder.path(), data_of(name)), name, true) < 2e-3);
}

TEST_CASE("a solver's model of format version 2 predicts as it did") {
    const auto model = std::get<MipGnn<float>>(load_solver_model(fixture("v2/programs")));
    MipGnn<float>::State state;
    const MipGnn<float>::Batch program(set_cover({.rows = 4, .columns = 6, .density = 0.6}));
    const Matrix<float> logits = model.forward(program, {}, state);
    const auto expected =
        tools::read_json(fixture("v2/programs/answers.json")).get<std::vector<double>>();
    REQUIRE(std::ssize(expected) == logits.size());
    for (Index n = 0; n < logits.size(); ++n) {
        CHECK_THAT(logits.data()[n], near(expected[n], 1e-5));
    }
}

}  // namespace
}  // namespace testing
