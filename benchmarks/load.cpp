// How loading scales: the time and memory for a CSV file of 10 million edges against one of 1
// million. Each has a tenth as many customers and a hundredth as many products as edges, and is
// loaded by a process of its own, so that the peaks are separate.
// With manifests as arguments, it loads those in turns instead, and prints the median seconds of
// each.
#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/formats/file.hpp"
#include "measure.hpp"
#include "support/datasets.hpp"
#include "support/process.hpp"

namespace benchmarks {

void write_orders(const std::filesystem::path& folder, hgnn::Index edges) {
    hgnn::detail::write_file(folder / "orders.csv", [&](std::ostream& out) {
        hgnn::Random random(0);
        out << "customer,product\n";
        for (hgnn::Index n = 0; n < edges; ++n) {
            out << "c" << random.below(edges / 10) << ",p" << random.below(edges / 100) << '\n';
        }
    });
    std::ofstream(folder / "orders.json") << R"({"edges": {"buys": {"file": "orders.csv",
        "from": {"type": "customer", "column": "customer"}, "to": {"type": "product", "column": "product"}}}})";
}

void load_orders(const std::filesystem::path& folder) {
    const examples::Stopwatch stopwatch;
    const auto data = examples::load_dataset((folder / "orders.json").string());
    std::ofstream(folder / "result.json")
        << nlohmann::json{{"distinct_edges", data.graph.edge_count()},
                          {"seconds", stopwatch.seconds()},
                          {"peak_mib", peak_mib()}};
}

void compare_sources(const std::vector<std::string>& manifests) {
    constexpr int turns = 9;
    std::map<std::string, std::vector<double>> seconds;
    for (int turn = 0; turn < turns; ++turn) {
        for (const std::string& manifest : manifests) {
            const examples::Stopwatch stopwatch;
            const auto data = examples::load_dataset(manifest);
            seconds[manifest].push_back(stopwatch.seconds());
        }
    }
    for (auto& [manifest, all] : seconds) {
        std::ranges::sort(all);
        std::cout << manifest << ": " << all[turns / 2] << " s\n";
    }
}

}  // namespace benchmarks

int main(int argc, char** argv) try {
    if (argc == 3 && std::string_view(argv[1]) == "--one") {
        benchmarks::load_orders(argv[2]);
        return 0;
    }
    if (argc > 1) {
        benchmarks::compare_sources({argv + 1, argv + argc});
        return 0;
    }
    const auto folder =
        std::filesystem::temp_directory_path() / ("hgnn-load-" + std::to_string(getpid()));
    constexpr hgnn::Index most_edges = 10'000'000;
    const std::array<std::pair<const char*, hgnn::Index>, 2> sizes = {
        {{"small", most_edges / 10}, {"large", most_edges}}};
    nlohmann::ordered_json report;
    for (const auto& [name, edges] : sizes) {
        std::filesystem::create_directories(folder / name);
        benchmarks::write_orders(folder / name, edges);
    }
    // The sizes take turns and get equal work, so that a drift in the machine's speed hits both.
    constexpr int rounds = 5;
    std::map<std::string, double> mean_seconds;
    for (int round = 0; round < rounds; ++round) {
        for (const auto& [name, edges] : sizes) {
            const hgnn::Index loads = most_edges / edges;
            for (hgnn::Index n = 0; n < loads; ++n) {
                hgnn::detail::require(
                    examples::run_program({argv[0], "--one", (folder / name).string()}),
                    "loading failed");
                report[name] = nlohmann::ordered_json::parse(
                    hgnn::detail::read_file(folder / name / "result.json"));
                mean_seconds[name] +=
                    report[name]["seconds"].get<double>() / static_cast<double>(rounds * loads);
                report[name]["seconds"] = mean_seconds[name];
            }
        }
    }
    std::filesystem::remove_all(folder);
    for (const auto& [ratio, key] :
         {std::pair("time_ratio", "seconds"), std::pair("memory_ratio", "peak_mib")}) {
        report[ratio] = report["large"][key].get<double>() / report["small"][key].get<double>();
    }
    std::cout << report << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_load: " << error.what() << '\n';
    return 2;
}
