// Times a JUST embedding, walks included, and leaves what a peer needs to do the same work:
// walks.txt, vectors.npy, and labels.txt with a vertex and its class on each line.
// Usage: hgnn_bench_just DATASET FOLDER
#include "hgnn/embed/just.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

#include "hgnn/formats/npy.hpp"
#include "measure.hpp"
#include "support/datasets.hpp"

int main(int argc, char** argv) try {
    hgnn::detail::require(argc == 3, "usage: hgnn_bench_just DATASET FOLDER");
    const auto data = examples::load_dataset(argv[1]);
    const std::filesystem::path folder = argv[2];
    const examples::Stopwatch stopwatch;
    const hgnn::JustWalks walks(data.graph);
    const auto vectors = hgnn::skip_gram(walks);
    const double seconds = stopwatch.seconds();

    hgnn::write_npy(folder / "vectors.npy", vectors);
    hgnn::detail::write_file(folder / "walks.txt", [&](std::ostream& out) {
        std::vector<hgnn::Vertex> walk;
        for (hgnn::Index n = 0; n < walks.size(); ++n) {
            walks.walk(n, walk);
            std::ranges::copy(walk, std::ostream_iterator<hgnn::Vertex>(out, " "));
            out << '\n';
        }
    });
    hgnn::detail::write_file(folder / "labels.txt", [&](std::ostream& out) {
        const hgnn::Vertex first =
            data.graph.first_global(data.graph.schema().vertex_type(data.labels.type()));
        for (const hgnn::Vertex vertex : data.labels.labelled()) {
            out << first + vertex << ' ' << data.labels.of(vertex)[0] << '\n';
        }
    });
    std::cout << nlohmann::ordered_json{{"threads", hgnn::thread_count()}, {"seconds", seconds}}
              << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_just: " << error.what() << '\n';
    return 2;
}
