// What the two graph classifiers' examples share: their data, their folds and their report.
#pragma once

#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "hgnn/data/tu.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/train/split.hpp"

namespace examples {

struct CrossValidation {
    hgnn::GraphDataset data;
    std::vector<hgnn::Split> folds;
};

/// For the arguments TU_FOLDER [SEED]. The seed draws the 10 folds.
inline CrossValidation cross_validation(int argc, char** argv) {
    const auto seed = hgnn::tools::parse<std::uint64_t>(argc == 3 ? argv[2] : "0");
    hgnn::tools::require((argc == 2 || argc == 3) && seed, "usage: ", argv[0], " TU_FOLDER [SEED]");
    hgnn::GraphDataset data = hgnn::read_tu(argv[1]);
    hgnn::tools::require(data.class_names.size() >= 2, argv[1], " has no two classes of graphs");
    auto folds = hgnn::stratified_folds(data.classes, {.seed = *seed});
    return {std::move(data), std::move(folds)};
}

/// Prints the mean and the standard deviation over the folds.
inline void print_accuracy(const char* what, const std::vector<double>& percents) {
    const Eigen::ArrayXd values = Eigen::ArrayXd::Map(percents.data(), std::ssize(percents));
    std::cout << what << " accuracy " << std::fixed << std::setprecision(1) << values.mean()
              << " ± " << std::sqrt((values - values.mean()).square().mean()) << '\n';
}

}  // namespace examples
