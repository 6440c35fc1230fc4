#include "hgnn/opt/set_cover.hpp"
#include "hgnn/run.hpp"
#include "hgnn/tables/table.hpp"
#include "hgnn/tasks/programs/solver_run.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// The columns of the fixture's predictions.csv from `first` on.
Matrix<double> predicted_by_version_1(const std::string& name, const char* column, Index first) {
    std::vector<double> numbers;
    detail::Table table(fixture("v1/" + name + "/predictions.csv"), {column});
    while (table.next()) {
        for (std::size_t c = first; c < table.width(); ++c) {
            numbers.push_back(tools::parse<double>(table[c]).value());
        }
    }
    const Index width = std::ssize(table.header()) - first;
    return Eigen::Map<Matrix<double>>(numbers.data(), std::ssize(numbers) / width, width);
}

TEST_CASE("every model's run of format version 1 predicts as it did, also when saved again") {
    const std::string name = GENERATE("regather", "sampled", "gat", "han", "just", "paths");
    INFO(name);
    const Run<float> run = load_run(fixture("v1/" + name));
    const Matrix<float> found = shop_probabilities(run);
    CHECK(distance(found.cast<double>(), predicted_by_version_1(name, "id", 2)) < 1e-5);

    const TemporaryFolder folder;
    save_run(folder.path(), run);
    CHECK(same_bits(shop_probabilities(load_run(folder.path())), found));
    const nlohmann::json before = tools::read_json(fixture("v1/" + name + "/run.json"));
    const nlohmann::json after = tools::read_json(folder / "run.json");
    for (const char* key : {"model", "schema", "class_names", "settings", "metrics", "files"}) {
        CHECK(before[key] == after[key]);
    }
}

TEST_CASE("a checkpoint of format version 1 is taken up, with the same settings only") {
    const bool paths = GENERATE(true, false);
    const std::string name = paths ? "paths" : "sampled";
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("v1/" + name + "-unfinished"), folder.path());
    bool resumed = false;
    RunRequest request{.settings = {{"dimension", 4},
                                    {"walks", 5},
                                    {"walk_length", 10},
                                    {"train_size", 0.6},
                                    {"epochs", 9},
                                    {"learning_rate", 0.05},
                                    {"order", 2},
                                    {"hidden", paths ? 4 : 2}},
                       .folder = folder.path(),
                       .progress = [&](const Progress& progress) {
                           resumed = resumed || progress.stage == "resuming";
                           return true;
                       }};
    if (!paths) {
        request.settings.update({{"neighbors", 2}, {"batch_size", 8}});
    }
    const auto data = shop();
    CHECK_FAILS(DataError, "other data or settings",
                train_run(data, plan_run(data, request).options));
    request.settings["epochs"] = 8;
    RunRequest interrupted = request;
    interrupted.progress = [](const Progress& progress) { return progress.stage != "training"; };
    CHECK_THROWS_AS(train_run(data, plan_run(data, interrupted).options), Cancelled);
    const Run<float> run = train_run(data, plan_run(data, request).options);
    CHECK(resumed);
    CHECK(distance(shop_probabilities(run).cast<double>(), predicted_by_version_1(name, "id", 2)) <
          1e-3);
}

TEST_CASE("the solver models of format version 1 predict as they did") {
    const auto mip = std::get<MipGnn<float>>(load_solver_model(fixture("v1/mip")));
    MipGnn<float>::State mip_state;
    const MipGnn<float>::Batch program(set_cover({.rows = 4, .columns = 6, .density = 0.6}));
    CHECK(distance(mip.forward(program, {}, mip_state).cast<double>(),
                   predicted_by_version_1("mip", "logit", 0)) < 1e-5);

    const auto steps = [](Index rows, Index cols) {
        Matrix<float> matrix(rows, cols);
        for (Index at = 0; at < matrix.size(); ++at) {
            matrix.data()[at] = static_cast<float>(at % 7) / 7;
        }
        return matrix;
    };
    using Entries = Relation<Weighted<float>>;
    const BranchingNode node{
        steps(3, 19),
        steps(2, 5),
        std::make_shared<Entries>(Entries(2, 3, {{0, 0, 0.5F}, {0, 1, -0.5F}, {1, 2, 1}})),
        {0, 1, 2}};
    const auto branching =
        std::get<BranchingGnn<float>>(load_solver_model(fixture("v1/branching")));
    BranchingGnn<float>::State state;
    CHECK(distance(branching.forward(node, {}, state).cast<double>(),
                   predicted_by_version_1("branching", "logit", 0)) < 1e-4);
}

}  // namespace
}  // namespace testing
