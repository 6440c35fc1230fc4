#include "hgnn/run/run_folder.hpp"

#include <atomic>
#include <thread>

#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

namespace fs = std::filesystem;

RunOptions brief_options(const fs::path& folder) {
    RunOptions options = shop_options(folder);
    options.just.walks = 2;
    options.fit.epochs = 2;
    return options;
}

TEST_CASE("a save that is killed at any step leaves one whole run") {
    const TemporaryFolder fresh;
    const Run<float> next = train_run(shop(), brief_options(fresh.path()));
    const TemporaryFolder folder;
    std::filesystem::copy(fixture("v1/regather"), folder.path());
    const Matrix<float> before = shop_probabilities(load_run(folder.path()));
    REQUIRE_FALSE(same_bits(before, shop_probabilities(next)));
    const std::string ending = GENERATE(".hgnn-new", ".new");
    for (const std::string name :
         {"model.safetensors", "embedding.safetensors", "seen.safetensors", "rows.safetensors"}) {
        folder.write(name + ending, detail::read_file(fresh / name));
        CHECK(same_bits(shop_probabilities(load_run(folder.path())), before));
    }
    nlohmann::ordered_json index = tools::read_json(fresh / "run.json");
    if (ending == ".new") {
        index["format_version"] = 1;
        index.erase("checksum");
        index["checksum"] = detail::checksum_of(index);
    }
    folder.write("run.json", index.dump());
    CHECK(same_bits(shop_probabilities(load_run(folder.path())), shop_probabilities(next)));
    save_run(folder.path(), load_run(fixture("v1/regather")));
    CHECK(same_bits(shop_probabilities(load_run(folder.path())), before));
    CHECK(files_in(folder.path()) == files_in(fixture("v1/regather")));
}

TEST_CASE("a run does not overwrite files that are not a run's") {
    const TemporaryFolder folder;
    const auto file =
        folder.write(GENERATE("run.json", "report.html", "model.safetensors"), "mine");
    CHECK_FAILS(FileError, "not part of an hgnn run",
                train_run(shop(), brief_options(folder.path())));
    CHECK(detail::read_file(file) == "mine");
}

TEST_CASE("a second training into one folder is refused, and the first is unharmed") {
    const TemporaryFolder folder;
    RunOptions options = brief_options(folder.path());
    options.just.progress = options.fit.progress = [&](const Progress& /*progress*/) {
        CHECK_FAILS(FileError, "is in use by another training",
                    train_run(shop(), brief_options(folder.path())));
        CHECK_FAILS(FileError, "is in use", save_run(folder.path(), load_run(fixture("v1/gat"))));
        return true;
    };
    const Run<float> trained = train_run(shop(), options);
    CHECK(same_bits(shop_probabilities(load_run(folder.path())), shop_probabilities(trained)));
    CHECK_NOTHROW(RunFolder(folder.path()));
}

TEST_CASE("a reader gets the old run or the new one while they are replaced", "[threads]") {
    const TemporaryFolder folder;
    const std::array runs = {read_run_content(fixture("v1/just")),
                             read_run_content(fixture("v1/paths"))};
    RunFolder(folder.path()).commit(runs[0]);
    std::atomic<bool> done = false;
    std::thread writer([&] {
        for (int n = 1; n <= 60; ++n) {
            RunFolder(folder.path()).commit(runs[n % 2]);
        }
        done = true;
    });
    std::vector<std::string> failures;
    do {
        try {
            const RunContent read = read_run_content(folder.path());
            if (read.files != runs[read.document["model"]["type"] == "paths" ? 1 : 0].files) {
                failures.emplace_back("a mixture");
            }
        } catch (const Error& error) {
            failures.emplace_back(error.what());
        }
    } while (!done);
    writer.join();
    INFO(tools::join(failures));
    CHECK(failures.empty());
}

TEST_CASE("a folder that cannot be written is refused before any work") {
    const TemporaryFolder folder;
    fs::create_directories(folder / "run/.hgnn-lock");  // permissions would not stop root
    for (const fs::path& place : {folder / "run", folder.write("file", "") / "run"}) {
        RunOptions options = brief_options(place);
        options.pruning.keep = 1;
        options.just.progress = options.fit.progress = [](const Progress&) { return false; };
        CHECK_FAILS(FileError, place.string(), train_run(shop(), options));
    }
    RunOptions refused = brief_options(folder / "new/deeper");
    refused.relations.order = 0;
    CHECK_FAILS(ArgumentError, "order", train_run(shop(), refused));
    CHECK_FALSE(fs::exists(folder / "new"));
}

TEST_CASE("a replaced run leaves no stale file or draft, and the user's files stay") {
    const TemporaryFolder folder;
    RunOptions options = brief_options(folder.path());
    options.model = PathOptions{.hidden = 2};
    const Run<float> run = train_run(shop(), options);
    save_run(folder.path(), run);
    CHECK(fs::exists(folder / "report.html"));  // it is about the same weights
    for (const char* name :
         {"model.safetensors.hgnn-new", "run.json.hgnn-draft", "report.html.hgnn-new.hgnn-draft",
          "checkpoint.safetensors.123.tmp", "labels.safetensors.new.4.tmp", ".hgnn-lock",
          "notes.1.tmp", "run.json.mine.tmp"}) {
        folder.write(name, "left");
    }
    save_run(folder.path(), load_run(fixture("v1/gat")));
    CHECK(files_in(folder.path()) == std::vector<std::string>{"embedding.safetensors",
                                                              "model.safetensors", "notes.1.tmp",
                                                              "run.json", "run.json.mine.tmp"});
}

TEST_CASE("a save removes no file whose bytes are not the old run's") {
    const TemporaryFolder folder;
    const Run<float> run = load_run(fixture("v1/gat"));
    folder.write("data.csv", "mine");
    folder.write("run.json",
                 R"({"format_version": "1.0", "files": {"data.csv": "training data"}})");
    CHECK_FAILS(FileError, "not part of an hgnn run", save_run(folder.path(), run));

    fs::remove(folder / "run.json");
    folder.write("report.html.new", "mine");
    save_run(folder.path(), load_run(fixture("v1/just")));
    folder.write("labels.safetensors", "mine");
    folder.write("report.html", "mine");
    save_run(folder.path(), run);
    for (const char* name : {"data.csv", "report.html.new", "labels.safetensors", "report.html"}) {
        CHECK(detail::read_file(folder / name) == "mine");
    }
}

TEST_CASE("a full disk leaves the old run with its report") {
    const TemporaryFolder folder;
    RunOptions options = brief_options(folder.path());
    const Matrix<float> before = shop_probabilities(train_run(shop(), options));
    const auto files = files_in(folder.path());
    const std::string name = "report.html";  // the last to be written
    fs::rename(folder / name, folder / "kept");
    fs::create_symlink("/dev/full", folder / name);
    options.fit.seed = 1;
    CHECK_FAILS(FileError, "cannot write", train_run(shop(), options));
    fs::rename(folder / "kept", folder / name);
    CHECK(same_bits(shop_probabilities(load_run(folder.path())), before));
    CHECK(files_in(folder.path()) == files);
    CHECK_THAT(detail::read_file(folder / "report.html"),
               has(tools::checksum_of_bytes(detail::read_file(folder / "model.safetensors"))));
}

TEST_CASE("a run is written through symbolic links") {
    const TemporaryFolder folder;
    fs::create_directory(folder / "real");
    fs::create_symlink("real", folder / "run");
    fs::create_symlink("../page.html", folder / "real/report.html");
    fs::create_symlink("../weights", folder / "real/model.safetensors");
    RunOptions options = brief_options(folder / "run");
    for (options.fit.seed = 0; options.fit.seed < 2; ++options.fit.seed) {
        const Run<float> trained = train_run(shop(), options);
        CHECK(same_bits(shop_probabilities(load_run(folder / "run")), shop_probabilities(trained)));
        CHECK_THAT(detail::read_file(folder / "page.html"),
                   has(tools::checksum_of_bytes(detail::read_file(folder / "weights"))));
    }
    CHECK(files_in(folder.path()) ==
          std::vector<std::string>{"page.html", "real", "run", "weights"});

    fs::create_symlink("not yet", folder / "dangling");
    save_run(folder / "dangling", load_run(folder / "run"));
    CHECK(fs::exists(folder / "not yet/run.json"));
    fs::remove(folder / "not yet/model.safetensors");
    fs::create_symlink("/dev/null", folder / "not yet/model.safetensors");
    CHECK_FAILS(FileError, "is a device", RunFolder(folder / "dangling"));
}

}  // namespace
}  // namespace testing
