#include "hgnn/live.hpp"

#include <atomic>
#include <fstream>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "hgnn/formats/file.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/shop.hpp"

namespace testing {
namespace {

using namespace hgnn;

LiveService live_visits(const std::filesystem::path& journal = {}) {
    return {
        fixture("v2/forecasts"), fixture("v2/data/forecasts.json").string(), {.journal = journal}};
}

/// Two new users, who do just the same.
NewRows twin_visits(std::int64_t n) {
    const auto visit = [&](const char* user) {
        return NewRow{{"user", user}, {"item", "i1"}, {"day", 50 + n % 7}, {"amount", n}};
    };
    return {"visits", {visit("twin a"), visit("twin b")}};
}

TEST_CASE("readers see all of a batch or none, while rows come and runs are replaced",
          "[threads]") {
    const TemporaryFolder folder;
    LiveService live = live_visits(folder.path() / "journal");
    live.append(twin_visits(0));
    std::atomic<bool> done = false;
    std::atomic<int> differences = 0;
    std::atomic<int> reads = 0;
    std::vector<std::thread> readers;
    readers.reserve(3);
    for (int n = 0; n < 3; ++n) {
        readers.emplace_back([&, n] {
            while (!done) {
                const auto service = n == 0 ? live.now() : live.at(tools::concat(60 + reads % 2));
                differences += service->predict("twin a").probabilities !=
                                       service->predict("twin b").probabilities
                                   ? 1
                                   : 0;
                differences += n == 1 && service->predict_all().empty() ? 1 : 0;
                ++reads;
            }
        });
    }
    std::thread replacer([&] {
        for (int n = 0; n < 3; ++n) {
            live.replace_run(Service(fixture("v2/forecasts")));
        }
    });
    const auto first = live.now()->predict("twin a").probabilities;
    for (int n = 1; n < 30; ++n) {
        for (const int seen = reads; reads == seen;) {
            std::this_thread::yield();
        }
        live.append(twin_visits(n));
    }
    replacer.join();
    done = true;
    std::ranges::for_each(readers, &std::thread::join);
    CHECK(differences == 0);
    CHECK(live.now()->predict("twin a").probabilities != first);
    CHECK((live.counts().rows == 60 && live.counts().runs == 4));
    CHECK(live.now()->table("visits").value().rows ==
          live_visits().now()->table("visits").value().rows + 60);
}

TEST_CASE("writers at once each get their own answer", "[threads]") {
    const TemporaryFolder folder;
    std::optional<LiveService> live = live_visits(folder.path() / "journal");
    std::atomic<int> added = 0;
    std::atomic<int> refused = 0;
    std::vector<std::thread> writers;
    writers.reserve(6);
    for (int writer = 0; writer < 6; ++writer) {
        writers.emplace_back([&, writer] {
            for (int n = 0; n < 10; ++n) {
                try {
                    const int own = 10 * (writer / 2) + n;  // so two send each
                    added += live->append(own == 15 ? NewRows{"nowhere"} : twin_visits(own),
                                          tools::concat(own))
                                 ? 1
                                 : 0;
                } catch (const ArgumentError&) {
                    ++refused;
                }
            }
        });
    }
    std::ranges::for_each(writers, &std::thread::join);
    CHECK((added == 29 && refused == 2 && live->counts().rows == 58));
    const auto answer = live->now()->predict("twin a").probabilities;
    live.reset();
    const LiveService again = live_visits(folder.path() / "journal");
    CHECK((again.counts().batches == 29 && again.now()->predict("twin a").probabilities == answer));
}

TEST_CASE("a journal that is cut anywhere gives its whole batches, each once") {
    const TemporaryFolder folder;
    const auto file = folder.path() / "journal";
    std::vector<std::size_t> ends;
    std::vector<std::vector<float>> answers;
    {
        LiveService live = live_visits(file);
        CHECK_FAILS(FileError, "in use by another service", live_visits(file));
        for (int n = 0; n < 2; ++n) {
            CHECK(live.append(twin_visits(n), tools::concat("key ", n)));
            ends.push_back(std::filesystem::file_size(file));
            answers.push_back(live.now()->predict("twin a").probabilities);
        }
        CHECK(!live.append(twin_visits(1), "key 1"));
        CHECK_FAILS(ArgumentError, "with other rows", live.append(twin_visits(2), "key 1"));
        CHECK_FAILS(DataError, "'never'",
                    live.append({"visits", {{{"user", "u1"}, {"item", "i1"}, {"day", "never"}}}}));
    }
    const std::string whole = tools::read_file(file);
    REQUIRE(whole.size() == ends[1]);
    for (const std::size_t size : {std::size_t{0}, std::size_t{7}, ends[0] - 1, ends[0],
                                   ends[0] + 9, ends[1] - 1, ends[1]}) {
        std::ofstream(file, std::ios::binary) << whole.substr(0, size);
        LiveService live = live_visits(file);
        const Index batches =
            std::ranges::count_if(ends, [&](std::size_t end) { return end <= size; });
        CHECK(live.counts().batches == batches);
        CHECK((tools::join(live.notes()).find("torn end") != std::string::npos) ==
              (size > 7 && std::ranges::count(ends, size) == 0));
        CHECK(live.append(twin_visits(0), "key 0") == (batches < 1));
        CHECK(live.append(twin_visits(1), "key 1") == (batches < 2));
        CHECK(live.now()->predict("twin a").probabilities == answers[1]);
        CHECK(tools::read_file(file) == whole);
    }
    for (const auto& [bytes, cause] :
         {std::pair(whole.substr(0, 40) + '!' + whole.substr(41), "the line is damaged"),
          {"user,age\n1,20\n2,30\n", "is no journal"}}) {
        std::ofstream(file, std::ios::binary) << bytes;
        CHECK_FAILS(DataError, cause, live_visits(file));
        CHECK(tools::read_file(file) == bytes);
    }
}

}  // namespace
}  // namespace testing
