// Times the branching model on nodes of a 500 x 1,000 set cover, and saves the model, the nodes and
// the scores for a peer.
// Usage: hgnn_bench_branching FOLDER
#include <iostream>

#include "hgnn/formats/parameter_file.hpp"
#include "hgnn/formats/sample_file.hpp"
#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/opt/set_cover.hpp"
#include "hgnn/scip/strong_branching.hpp"
#include "measure.hpp"
#include "support/json_output.hpp"

int main(int argc, char** argv) try {
    using namespace hgnn;
    detail::require(argc == 2, "Usage: hgnn_bench_branching FOLDER");
    const std::filesystem::path folder = argv[1];
    if (!exists(folder / "nodes.safetensors")) {
        save_samples(
            folder / "nodes.safetensors",
            scip::branching_samples(set_cover({.seed = derive_seed(0, 0)}), {.samples = 8}));
    }
    std::vector<BranchingNode> nodes;
    for (const BranchingSample& sample : load_samples(folder / "nodes.safetensors")) {
        nodes.push_back(sample.node);
    }
    BranchingGnn<float> model;
    model.calibrate(nodes);
    save_parameters(folder / "model.safetensors", model);

    BranchingGnn<float>::State state;
    detail::TensorWriter scores;
    Index entries = 0;
    for (Index n = 0; const BranchingNode& node : nodes) {
        scores.add<float>(detail::concat(n++), model.forward(node, {}, state));
        entries += node.entries->entries();
    }
    detail::write_bytes(folder / "scores.safetensors", scores.bytes());
    const double seconds = benchmarks::median_seconds(25, [&] {
        for (const BranchingNode& node : nodes) {
            model.forward(node, {}, state);
        }
    });
    examples::print(
        {{"entries", entries}, {"seconds", seconds / static_cast<double>(nodes.size())}});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
