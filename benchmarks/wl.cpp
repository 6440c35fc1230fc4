// Times 1-WL, with the graphs already in memory.
// Usage: hgnn_bench_wl TU_FOLDER    five rounds, and the number of colours after each
//        hgnn_bench_wl              the stable partition of a short and a long path
#include <iostream>
#include <nlohmann/json.hpp>

#include "hgnn/data/tu.hpp"
#include "hgnn/wl/color_refinement.hpp"
#include "hgnn/wl/stable_partition.hpp"
#include "measure.hpp"

namespace wl_benchmark {

nlohmann::ordered_json five_rounds(const char* folder) {
    const hgnn::GraphSet graphs = hgnn::read_tu(folder).graphs;
    std::vector<hgnn::Index> colors;
    const double seconds = benchmarks::median_seconds(9, [&] {
        colors.clear();
        hgnn::ColorRefinement refinement(graphs);
        while (colors.size() < 5) {  // as the peer does, even once the partition is stable
            refinement.refine();
            colors.push_back(refinement.coloring().count);
        }
    });
    return {{"colors", colors}, {"seconds", seconds}};
}

hgnn::GraphSet path(hgnn::Vertex vertices) {
    hgnn::EdgeList list{vertices};
    for (hgnn::Vertex vertex = 1; vertex < vertices; ++vertex) {
        list.edges.emplace_back(vertex - 1, vertex);
    }
    return hgnn::make_graph_set({list});
}

/// The two sizes take turns, which evens out a machine's drift.
nlohmann::ordered_json paths() {
    const std::array graphs = {path(100'000), path(1'000'000)};
    std::array<std::vector<double>, 2> seconds;
    for (int turn = 0; turn < 2 * 21; ++turn) {
        const hgnn::GraphSet& graph = graphs[turn % 2];
        const examples::Stopwatch stopwatch;
        const hgnn::Index colors = hgnn::stable_partition(graph).count;
        seconds[turn % 2].push_back(stopwatch.seconds());
        hgnn::detail::require(2 * colors == graph.vertex_count(), "the partition is wrong");
    }
    return {{"short_seconds", benchmarks::quantile(seconds[0], 0.5)},
            {"long_seconds", benchmarks::quantile(seconds[1], 0.5)}};
}

}  // namespace wl_benchmark

int main(int argc, char** argv) try {
    std::cout << (argc > 1 ? wl_benchmark::five_rounds(argv[1]) : wl_benchmark::paths()) << '\n';
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_wl: " << error.what() << '\n';
    return 2;
}
