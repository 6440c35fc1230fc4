// GAT on Cora, with the standard split and the GAT paper's settings.
// Usage: hgnn_cora FOLDER [SEEDS], where FOLDER is data/cora of github.com/DeepGraphLearning/GMNN
#include <iostream>
#include <sstream>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/models/gat.hpp"
#include "hgnn/run/train_run.hpp"

namespace cora {

constexpr int papers = 2708;
constexpr int words = 1433;

/// Calls take(paper, rest) for each line, which starts with a paper's number.
void for_each_line(const std::filesystem::path& file, const auto& take) {
    std::istringstream lines(hgnn::tools::read_file(file));
    for (std::string rest; !(lines >> std::ws).eof();) {
        int paper = -1;
        std::getline(lines >> paper, rest);
        hgnn::tools::require_in_range(paper, papers, "paper");
        take(paper, rest);
    }
}

hgnn::Dataset<float> load(const std::filesystem::path& folder) {
    hgnn::GraphBuilder builder;
    const auto cites = builder.add_edge_type("cites", "paper", "paper", {.symmetric = true});
    for (int paper = 0; paper < papers; ++paper) {
        builder.add_vertex("paper", std::to_string(paper));
    }
    for_each_line(folder / "net.txt", [&](int paper, const std::string& other) {
        builder.add_edge(cites, paper, std::stoi(other));
    });
    const hgnn::HeteroGraph graph = std::move(builder).build();

    // A line lists "word:1.0" for each word of the paper. Each row is scaled to sum to 1.
    hgnn::Matrix<float> bags = hgnn::Matrix<float>::Zero(papers, words);
    for_each_line(folder / "feature.txt", [&](int paper, const std::string& list) {
        std::istringstream items(list);
        for (std::string item; items >> item;) {
            hgnn::tools::require_in_range(std::stoi(item), words, "word");
            bags(paper, std::stoi(item)) = 1;
        }
        bags.row(paper) /= std::max(bags.row(paper).sum(), 1.0F);
    });
    hgnn::Features<float> features(graph);
    features.set("paper", std::move(bags));

    std::vector<hgnn::Relation<>::Entry> pairs;
    for_each_line(folder / "label.txt", [&](int paper, const std::string& label) {
        pairs.push_back({paper, std::stoi(label)});
    });
    hgnn::Split split;
    for (const auto& [file, part] :
         {std::pair("train.txt", &split.train), std::pair("dev.txt", &split.validation),
          std::pair("test.txt", &split.test)}) {
        for_each_line(folder / file,
                      [into = part](int paper, const std::string&) { into->push_back(paper); });
    }
    return {graph,
            std::move(features),
            {graph, "paper", {"0", "1", "2", "3", "4", "5", "6"}, pairs},
            split};
}

}  // namespace cora

int main(int argc, char** argv) try {
    hgnn::tools::require(argc == 2 || argc == 3, "usage: hgnn_cora FOLDER [SEEDS]");
    const auto data = cora::load(argv[1]);
    const std::uint64_t seeds = std::max(argc == 3 ? std::stoi(argv[2]) : 5, 1);
    double sum = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        const auto run =
            hgnn::train_run(data, {.model = hgnn::GatOptions{.seed = seed},
                                   .fit = {.epochs = 1000, .weight_decay = 5e-4, .seed = seed}});
        std::cout << "seed " << seed << ": test accuracy " << run.result.test.micro_f1 << '\n'
                  << std::flush;
        sum += run.result.test.micro_f1;
    }
    std::cout << "mean " << sum / static_cast<double>(seeds) << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
