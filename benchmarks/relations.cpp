// Times building a data set's whole relation set of order 3: finding the paths and expanding them.
// Usage: hgnn_bench_relations DATASET
#include <iostream>
#include <nlohmann/json.hpp>

#include "hgnn/relations/relation_set.hpp"
#include "measure.hpp"
#include "support/datasets.hpp"

int main(int argc, char** argv) try {
    hgnn::detail::require(argc == 2, "usage: hgnn_bench_relations DATASET");
    const auto data = examples::load_dataset(argv[1]);
    hgnn::Index entries = 0;
    const double seconds = benchmarks::median_seconds(5, [&] {
        entries = 0;
        for (const auto& relation : hgnn::expand(data.graph, hgnn::relation_paths(data.graph))) {
            entries += relation.entries();
        }
    });
    std::cout << nlohmann::ordered_json{{"entries", entries},
                                        {"threads", hgnn::thread_count()},
                                        {"seconds", seconds}}
              << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_relations: " << error.what() << '\n';
    return 2;
}
