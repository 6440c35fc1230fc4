// A model of your own from its forward pass, which is in gated_network.hpp: check its gradient,
// train it for whichever task the data asks, and serve the saved run.
// Usage: hgnn_composed_model RUN [DATASET]
#include <hgnn/service.hpp>
#include <hgnn/tasks/any_data.hpp>
#include <iostream>

#include "gated_network.hpp"

int main(int argc, char** argv) try {
    hgnn::tools::require(argc == 2 || argc == 3, "usage: hgnn_composed_model RUN [DATASET]");
    const std::string source = argc == 3 ? argv[2] : "demo";

    const auto check = hgnn::nn::check_gradient(gated_network);
    std::cout << "gradient error " << check.error << '\n';
    hgnn::tools::require(check.error < 1e-6, "the backward pass of ", check.operation, " is wrong");

    const hgnn::Registry models = hgnn::nn::compose("gated", gated_network);
    hgnn::train_any(hgnn::load_any_data(source), {.folder = argv[1]}, {}, models);

    const hgnn::Service service(argv[1], source, {}, models);
    for (const hgnn::Figure& figure : service.run().test.figures) {
        std::cout << "test " << figure.name << ' ' << figure.value.value_or(0) << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
