// The latency of one prediction, by id, over every vertex of the labelled type, on one thread.
// Usage: hgnn_bench_predict RUN DATASET
#include <iostream>

#include "hgnn/run/train_run.hpp"
#include "hgnn/serve.hpp"
#include "measure.hpp"
#include "support/download.hpp"

int main(int argc, char** argv) try {
    hgnn::detail::require(argc == 3, "usage: hgnn_bench_predict RUN DATASET");
    auto run = hgnn::load_run(argv[1]);
    auto data = hgnn::load_dataset(
        argv[2], {.data_dir = examples::data_folder(argv[2]), .encoding = run.encoding});
    const hgnn::Predictor predictor(std::move(run), std::move(data));
    const auto& ids =
        predictor.graph().ids(predictor.graph().schema().vertex_type(predictor.run().target_type));
    const hgnn::ScopedThreads one(1);
    std::vector<double> milliseconds;
    for (hgnn::Index vertex = 0; vertex < ids.size(); ++vertex) {
        const examples::Stopwatch stopwatch;
        static_cast<void>(predictor.predict(ids[vertex]));
        milliseconds.push_back(1000 * stopwatch.seconds());
    }
    std::cout << nlohmann::ordered_json{{"vertices", ids.size()},
                                        {"median_ms", benchmarks::quantile(milliseconds, 0.5)},
                                        {"p99_ms", benchmarks::quantile(milliseconds, 0.99)}}
              << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_predict: " << error.what() << '\n';
    return 2;
}
