#include "hgnn/tasks/vertices/predictor.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

detail::Json document_of(const Run<>& run) {
    return detail::describe_run<VertexLabeling>(run, *run.model, run.settings, run.result).document;
}

TEST_CASE("a loaded run predicts bit for bit what the trained model did") {
    const TemporaryFolder folder;
    const auto data = shop();
    const Run<float> trained = train_run(data, shop_options(folder.path()));
    CHECK(trained.result.test.micro_f1 == 100);
    CHECK(files_in(folder.path()) ==
          std::vector<std::string>{"embedding.safetensors", "model.safetensors", "report.html",
                                   "rows.safetensors", "run.json", "seen.safetensors"});

    Features<float> features = data.features;
    features.set("product", just_embedding(data.graph, shop_options().just)["product"]);
    const auto logits = infer(*trained.model->as<Regather<float>>(), data.graph, features,
                              {"customer", data.labels.labelled()})
                            .logits;
    const Run<float> loaded = load_run(folder.path());
    CHECK(same_bits(shop_probabilities(loaded), class_probabilities<float>(logits, false)));
    CHECK(loaded.result.history == trained.result.history);
    CHECK(document_of(loaded) == document_of(trained));
}

TEST_CASE("every kind of model is saved whole") {
    const TemporaryFolder folder;
    RunOptions options = shop_options(folder.path());
    options.model = GENERATE(
        ModelOptions(GatOptions{.layers = 3}), ModelOptions(HanOptions{.scope = Scope::target}),
        ModelOptions(HanOptions{.variant = HanVariant::projection_per_type}),
        ModelOptions(LogisticOptions()),
        ModelOptions(RegatherOptions{.neighbors = {2, RowChoice::most_paths, 5}}),
        ModelOptions(PathOptions{.hidden = 8, .max_width = 2}));
    options.meta_paths = {"buys", "buys/~buys"};
    options.fit.epochs = 3;
    const Run<float> trained = train_run(shop(), options);
    const Run<float> loaded = load_run(folder.path());
    CHECK(document_of(loaded) == document_of(trained));
    CHECK(same_bits(shop_probabilities(loaded), shop_probabilities(trained)));
}

TEST_CASE("a truncated, altered or newer run is refused by name") {
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("v1/regather"), folder.path());
    const auto edit = [&](const std::string& name, const std::string& old,
                          const std::string& replacement) {
        std::string bytes = detail::read_file(folder / name);
        folder.write(name, bytes.replace(bytes.find(old), old.size(), replacement));
    };
    SECTION("truncated") {
        const std::string name = GENERATE("run.json", "model.safetensors", "embedding.safetensors");
        std::filesystem::resize_file(folder / name, std::filesystem::file_size(folder / name) - 4);
        CHECK_FAILS(DataError, name + ": ", load_run(folder.path()));
    }
    SECTION("one bit of a weight") {
        std::string bytes = detail::read_file(folder / "model.safetensors");
        bytes[bytes.size() - 4] ^= 1;
        folder.write("model.safetensors", bytes);
        CHECK_FAILS(DataError, "model.safetensors: the file is truncated, altered",
                    load_run(folder.path()));
    }
    SECTION("a class name") {
        edit("run.json", "\"office\"", "\"garden\"");
        CHECK_FAILS(DataError, "run.json: the file was altered", load_run(folder.path()));
    }
    SECTION("newer") {
        edit("run.json", "\"format_version\": 1", "\"format_version\": 99");
        CHECK_FAILS(DataError, "format version 99 comes from a newer hgnn",
                    load_run(folder.path()));
    }
    SECTION("but indenting anew and sorting the keys alters nothing") {
        folder.write("run.json",
                     nlohmann::json(detail::read_json(folder / "run.json")).dump(1, '\t'));
        CHECK(load_run(folder.path()).class_names.size() == 3);
    }
}

TEST_CASE("training resumes from a checkpoint to the same files") {
    const auto data = shop();
    const TemporaryFolder unbroken;
    train_run(data, shop_options(unbroken.path()));

    const TemporaryFolder folder;
    RunOptions options = shop_options(folder.path());
    options.fit.progress = [](const Progress& progress) { return progress.done < 7; };
    CHECK_THROWS_AS(train_run(data, options), Cancelled);
    CHECK_FAILS(FileError, "holds an unfinished run", load_run(folder.path()));

    RunOptions other = shop_options(folder.path());
    other.task.seed = 1;
    CHECK_FAILS(DataError, "other data or settings", train_run(data, other));
    const TemporaryFolder renamed;
    for (const std::string name : {"shop.json", "customers.csv", "orders.csv"}) {
        renamed.write(name,
                      replaced(detail::read_file(fixture("shop/" + name)), "\nc1,", "\nother,"));
    }
    CHECK_FAILS(DataError, "other data or settings",
                train_run(load_dataset((renamed / "shop.json").string()), options));
    const std::string checkpoint = detail::read_file(folder / "checkpoint.safetensors");
    folder.write("checkpoint.safetensors", checkpoint.substr(0, checkpoint.size() / 2));
    CHECK_FAILS(DataError, "truncated or altered", train_run(data, options));
    folder.write("checkpoint.safetensors", checkpoint);

    Index epochs_run = 0;
    options.fit.progress = [&](const Progress& progress) {
        epochs_run += progress.stage == "training" ? 1 : 0;
        return true;
    };
    train_run(data, options);
    CHECK(epochs_run == 40 - 7);
    REQUIRE(files_in(folder.path()) == files_in(unbroken.path()));
    for (const std::string& name : files_in(folder.path())) {
        CHECK(detail::read_file(folder / name) == detail::read_file(unbroken / name));
    }
}

TEST_CASE("a model that was trained with fit serves a table's columns") {
    const TemporaryFolder folder;
    const auto data = shop();
    const VertexTask task(data.graph, data.features, data.labels, {.train = 0.6});
    Logistic<float> model(data.graph.schema(), data.features.widths(), {3, "customer"});
    fit(model, task, {.epochs = 3});
    const auto logits =
        infer(model, data.graph, data.features, {"customer", data.labels.labelled()}).logits;

    save_run(folder.path(), Run(model, data));
    CHECK(same_bits(shop_probabilities(load_run(folder.path())),
                    class_probabilities<float>(logits, false)));
    save_run(folder.path(), Run(model, data.labels));
    CHECK_FAILS(ArgumentError, "save it as Run(model, data)",
                shop_probabilities(load_run(folder.path())));
}

TEST_CASE("a damaged safetensors file is refused with the cause") {
    const auto open = [](const std::string& entry) {
        const std::string header = "{\"w\":" + entry + "}";
        const std::uint64_t length = header.size();
        const float one = 1;
        const std::string bytes =
            detail::concat(detail::bytes_of(&length, 1), header, detail::bytes_of(&one, 1));
        return detail::TensorFile(bytes, "f").matrix<double>("w");
    };
    CHECK(open(R"({"dtype":"F32","shape":[1,1,1],"data_offsets":[0,4]})")(0, 0) == 1);
    CHECK(open(R"({"dtype":"BF16","shape":[2],"data_offsets":[0,4]})")(0, 1) == 1);
    CHECK_FAILS(DataError, "outside the file",
                open(R"({"dtype":"F32","shape":[2],"data_offsets":[0,8]})"));
    CHECK_FAILS(DataError, "do not make 1 x 2",
                open(R"({"dtype":"F32","shape":[2],"data_offsets":[0,4]})"));
    CHECK_FAILS(DataError, "valid shape",
                open(R"({"dtype":"F32","shape":[-1],"data_offsets":[0,4]})"));
    CHECK_FAILS(DataError, "floating-point",
                open(R"({"dtype":"I32","shape":[1],"data_offsets":[0,4]})"));
    CHECK_FAILS(DataError, "not a safetensors file", detail::TensorFile("PK\3\4 a zip file", "f"));
}

}  // namespace
}  // namespace testing
