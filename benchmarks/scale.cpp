// Time, memory and accuracy of training on a share of a graph of ogbn-mag's shape, with its split.
// Usage: hgnn_bench_scale paths|regather SHARE ORDER EPOCHS
#include <iostream>
#include <string>

#include "hgnn/models/path_model.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/run/train_run.hpp"
#include "hgnn/serve.hpp"
#include "mag_shape.hpp"
#include "measure.hpp"

int main(int argc, char** argv) try {
    const std::string model = argc == 5 ? argv[1] : "";
    const double share = argc == 5 ? std::stod(argv[2]) : 0;
    hgnn::detail::require((model == "paths" || model == "regather") && share > 0 && share <= 100,
                          "usage: hgnn_bench_scale paths|regather SHARE ORDER EPOCHS");
    const auto data = benchmarks::mag_shape(share);
    examples::ProgressDisplay display;
    hgnn::RunOptions options{
        .model = hgnn::PathOptions(),
        .relations = {.order = std::stoi(argv[3])},
        .task = {.train = 0.85, .validation = 0.09, .batch_size = 1024},
        .fit = {.epochs = std::stoi(argv[4]), .weight_decay = 0, .progress = display.callback()}};
    if (model == "regather") {
        options.model = hgnn::RegatherOptions{
            .dropout = 0, .attention_dropout = 0, .neighbors = {.entries = 8}};
    } else {  // so that the channels are equally wide at every share
        options.task.memory_budget = static_cast<std::size_t>(share * hgnn::default_memory_budget);
    }
    const examples::Stopwatch stopwatch;
    const auto run = hgnn::train_run(data, options);
    display.end_line();
    std::cout << nlohmann::ordered_json{{"vertices", data.graph.vertex_count()},
                                        {"edges", data.graph.edge_count()},
                                        {"seconds", stopwatch.seconds()},
                                        {"peak_mib", benchmarks::peak_mib()},
                                        {"micro_f1", run.result.test.micro_f1}}
              << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_scale: " << error.what() << '\n';
    return 2;
}
