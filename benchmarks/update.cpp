// The time from one more edge to the answer for its vertex, as the mean over a chain of updates. It
// uses only what the first release had, so that it can be built against that too.
// Usage: hgnn_bench_update RUN MANIFEST, with the workload `large` of workloads.py
#include <iostream>
#include <optional>
#include <string>

#include "hgnn/serve.hpp"
#include "measure.hpp"

int main(int argc, char** argv) try {
    if (argc != 3) {
        throw hgnn::ArgumentError("usage: hgnn_bench_update RUN MANIFEST");
    }
    auto run = hgnn::load_run(argv[1]);
    auto data = hgnn::load_dataset(argv[2], {.encoding = run.encoding});
    const hgnn::Predictor<float> first(std::move(run), std::move(data));
    constexpr int updates = 20;
    std::optional<hgnn::Predictor<float>> latest;
    std::vector<float> answer;
    const examples::Stopwatch stopwatch;
    for (int n = 0; n < updates; ++n) {
        const std::string item = std::to_string(1000 * n);
        latest = (latest ? *latest : first).updated({.edges = {{"has", item, std::to_string(n)}}});
        answer = latest->predict(item).probabilities;
    }
    std::cout << nlohmann::json{{"seconds", stopwatch.seconds() / updates}, {"answer", answer}}
              << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_update: " << error.what() << '\n';
    return 2;
}
