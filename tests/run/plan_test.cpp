#include "hgnn/run.hpp"
#include "hgnn/tasks/vertices/plan_resources.hpp"
#include "support/catch.hpp"
#include "support/memory_data.hpp"
#include "support/planted.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a schema with too many paths to list is screened, without reading a test label") {
    auto data = planted_path(60);
    data.split = stratified_split(data.labels, {.train = 0.6});
    const RunRequest request{.settings = {{"epochs", 30}, {"hidden", 16}, {"batch_size", 30}}};
    const Run<float> run = train_planned(data, plan_run(data, request));
    const auto names = run.model->as<PathModel<float>>()->paths().names();
    CHECK(std::ranges::count(names, "e3/e7") == 1);
    CHECK(names.size() <= 64);
    CHECK(run.result.test.micro_f1 > 80);

    auto flipped = with_two_classes(data.graph, data.features, [&](Vertex vertex) {
        return data.labels.of(vertex)[0] ^
               static_cast<Vertex>(std::ranges::count(data.split->test, vertex));
    });
    flipped.split = data.split;
    const ScopedThreads other_threads(3);
    CHECK(train_planned(flipped, plan_run(flipped, request)).result.history == run.result.history);
}

TEST_CASE("the evidence of a path is far above chance only where it tells the labels") {
    const auto data = planted_path(10);
    const KnownLabels known(data.graph, data.labels, detail::first_vertices(400));
    const detail::PathEvidence evidence(data.graph, data.features, 0, known, 0);
    const auto of = [&](const std::string& name) {
        const auto rows =
            expand_rows(data.graph, named_paths(data.graph.schema(), {name}), evidence.starts());
        detail::PathEnds ends;
        for (Vertex n = 0; n < rows[0].rows(); ++n) {
            rows[0].for_each_in_row(
                n, [&](Index end, bool) { ends.emplace_back(n, static_cast<Vertex>(end)); });
        }
        return evidence.of(ends, 0);
    };
    CHECK(of("e3/e7") > 30);
    CHECK(std::abs(of("e7/e3")) < 4);
    CHECK(std::abs(of("e3")) < 4);
    CHECK(of("e3/~e3") == 0);  // which would bring a vertex its own label
}

TEST_CASE("features come from quick walks, unless JUST itself is asked for") {
    const auto data = Visits().load();
    const auto steps = [&](const detail::Json& settings) {
        const JustOptions just = plan_run(data, {.settings = settings}).options.just;
        return just.walks * just.length;
    };
    CHECK(steps({{"dimension", 8}}) == 32 * 30);
    CHECK(steps({{"model", "just"}}) == 1000);
    CHECK(steps({{"model", "gat"}, {"paper", true}}) == 1000);
    CHECK(steps({{"walks", 3}}) == 300);
}

TEST_CASE("hubs make REGATHER's batches large, since small ones would cost as much") {
    const auto size = [](const Dataset<float>& data, detail::Json settings = {}) {
        settings.update({{"model", "regather"}, {"train_size", 0.8}});
        return plan_run(data, {.settings = settings}).options.task.batch_size;
    };
    auto data = items_with_hubs(4000);
    CHECK(size(data, detail::Json::object()) == 1601);
    CHECK(size(data, {{"batch_size", 512}}) == 512);
    CHECK(size(data, {{"order", 1}}) == 512);
}

TEST_CASE("a run is fitted to the machine's memory, or refused with its largest part") {
    auto data = items_with_hubs(3000);
    data.features.set("tag", Matrix<float>(data.graph.vertex_count("tag"), 0));
    const detail::Json none = detail::Json::object();
    std::vector<std::string> notes;
    const auto planned = [&](double mebibytes, const detail::Json& settings) {
        RunOptions options;
        detail::fit_machine(data, settings, mebibytes * 0x1p20, options, notes);
        options = choose_model(data, options).options;
        detail::check_memory(data, settings, mebibytes * 0x1p20, options, notes);
        return options;
    };
    CHECK(planned(1e5, none).task.memory_budget == default_memory_budget);
    CHECK(notes.empty());
    const RunOptions tight = planned(8, none);
    CHECK(tight.just.dimension == 32);
    CHECK(tight.task.memory_budget < std::size_t{4} << 20U);
    CHECK_THAT(detail::join(notes), has("`dimension` is 32, to fit the 8.0 MiB"));

    data.features.set("item", Matrix<float>::Ones(3000, 2000));
    data.encoding["item"] = {{.name = "age"}, {.name = "text", .means = std::vector<double>(1999)}};
    const auto refusal = message_of<LimitError>(
        [&] { detail::check_memory(data, none, 0x1p24, {.model = LogisticOptions()}, notes); });
    CHECK_THAT(refusal,
               has("22.9 MiB, is the 2000 features of 'item', of which the column 'text' is 1999"));
    CHECK_FAILS(LimitError, "the channels. The widest, 'self', has 2000 numbers",
                planned(16, none));
    CHECK_NOTHROW(planned(16, {{"memory_budget", 1}}));
}

}  // namespace
}  // namespace testing
