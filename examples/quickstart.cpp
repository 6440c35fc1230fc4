// The REGATHER paper's pipeline: graph, JUST features, relation set, training, test F1.
// Usage: hgnn_quickstart [demo|dblp|movie|foursquare]
#include <hgnn/hgnn.hpp>
#include <iostream>
#include <string>

#include "support/download.hpp"

int main(int argc, char** argv) try {
    const std::string name = argc > 1 ? argv[1] : "demo";
    const auto data = hgnn::load_dataset<float>(name, {.data_dir = examples::data_folder(name)});

    // Every vertex gets a vector from random walks, so the graph needs no features of its own.
    const auto features = hgnn::just_embedding(data.graph, {.dimension = 128});

    // Every relation of up to three steps from the labelled type; nobody picks meta-paths.
    const auto paths = hgnn::relation_paths(data.graph, {.order = 3, .from = data.labels.type()});

    hgnn::Regather<float> model(paths, features.widths(), {.classes = data.labels.classes()});
    const hgnn::VertexTask task(data.graph, features, data.labels, {.train = 0.2});
    const auto result = hgnn::fit(model, task);

    std::cout << paths.size() << " relations, best epoch " << result.best_epoch << '\n'
              << "test macro-F1 " << result.test.macro_f1 << ", micro-F1 " << result.test.micro_f1
              << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
