// The path model's mean scores with its defaults. A trial's number seeds the split, the weights and
// dropout, and one JUST embedding serves all trials, as in hgnn_reproduce.
// Usage: hgnn_path_accuracy DATASET TRIALS [TRAIN_SIZE]
#include <iomanip>
#include <iostream>
#include <string>

#include "hgnn/models/path_model.hpp"
#include "hgnn/run/train_run.hpp"
#include "hgnn/serve.hpp"
#include "support/download.hpp"

int main(int argc, char** argv) try {
    hgnn::tools::require(argc == 3 || argc == 4,
                         "usage: hgnn_path_accuracy DATASET TRIALS [TRAIN_SIZE]");
    const int trials = std::stoi(argv[2]);
    hgnn::tools::require_between(trials, 1, 1000, "the number of trials");
    Eigen::ArrayX4d scores(trials, 4);
    for (int trial = 0; trial < trials; ++trial) {
        const std::uint64_t seed = trial;
        auto data =
            hgnn::load_dataset(argv[1], {.data_dir = examples::data_folder(argv[1]), .seed = seed});
        hgnn::RunOptions options{.model = hgnn::PathOptions{.seed = seed},
                                 .task = {.seed = seed},
                                 .fit = {.patience = hgnn::path_model_patience, .seed = seed},
                                 .cache_folder = examples::cache_folder() / "embeddings"};
        if (argc == 4) {
            data.split.reset();
            options.task.train = std::stod(argv[3]);
        }
        const hgnn::FitResult result = hgnn::train_run(data, options).result;
        scores.row(trial) << result.validation.macro_f1, result.validation.micro_f1,
            result.test.macro_f1, result.test.micro_f1;
        std::cerr << "trial " << trial + 1 << " of " << trials << '\n';
    }
    for (int n = 0; const char* name :
                    {"validation macro-F1", "validation micro-F1", "macro-F1", "micro-F1"}) {
        const auto column = scores.col(n++);
        std::cout << std::fixed << std::setprecision(2) << name << ": " << column.mean() << " ± "
                  << std::sqrt((column - column.mean()).square().sum() / std::max(trials - 1, 1))
                  << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << "hgnn_path_accuracy: " << error.what() << '\n';
    return 2;
}
