// A small prediction service: it loads a run and its data once, and then answers for each id that
// it reads. A line "EDGE_TYPE<tab>FROM<tab>TO" adds that edge first, and answers for FROM.
// Usage: hgnn_serve RUN DATASET
#include <hgnn/formats/text.hpp>
#include <hgnn/service.hpp>
#include <iostream>
#include <sstream>
#include <string>
#include <utility>

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: hgnn_serve RUN DATASET\n";
        return 2;
    }
    hgnn::Service service(argv[1], argv[2]);

    for (std::string line; std::getline(std::cin, line);) {
        try {
            std::istringstream cells(line);
            if (hgnn::NewEdge edge; std::getline(cells, edge.type, '\t') &&
                                    std::getline(cells, edge.from, '\t') &&
                                    std::getline(cells, edge.to)) {
                service = service.updated({.edges = {edge}});
                line = edge.from;
            }
            const auto prediction = service.predict(line);
            std::cout << prediction.id << '\t'
                      << (prediction.value ? hgnn::tools::shortest(*prediction.value)
                                           : hgnn::tools::join(prediction.labels, "|"))
                      << '\n'
                      << std::flush;
        } catch (const hgnn::ArgumentError& error) {
            std::cerr << error.what() << '\n';
        }
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
