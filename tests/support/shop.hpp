// The generated shop in fixtures/: customers with features, and products without.
#pragma once

#include <filesystem>

#include "hgnn/models/regather.hpp"
#include "hgnn/run/train_run.hpp"
#include "hgnn/serve.hpp"

namespace testing {

inline std::filesystem::path fixture(const std::string& name) {
    return std::filesystem::path(HGNN_SOURCE) / "tests/fixtures" / name;
}

inline hgnn::Dataset<float> shop() {
    return hgnn::load_dataset(fixture("shop/shop.json").string());
}

inline std::vector<std::string> files_in(const std::filesystem::path& folder) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        names.push_back(entry.path().filename().string());
    }
    std::ranges::sort(names);
    return names;
}

/// Customers x classes.
inline hgnn::Matrix<float> shop_probabilities(const hgnn::Run<float>& run) {
    const hgnn::Predictor predictor(
        run, hgnn::load_dataset(fixture("shop/shop.json").string(), {.encoding = run.encoding}));
    hgnn::Matrix<float> all(36, 3);
    for (hgnn::Index n = 0; const auto& prediction : predictor.predict_all()) {
        std::ranges::copy(prediction.probabilities, all.row(n++).begin());
    }
    return all;
}

inline hgnn::RunOptions shop_options(const std::filesystem::path& folder = {}) {
    return {.model = hgnn::RegatherOptions{.hidden = 6,
                                           .semantic_width = 4,
                                           .projection = 8,
                                           .dropout = 0.1,
                                           .attention_dropout = 0.1},
            .just = {.dimension = 8, .walks = 100, .length = 20, .window = 3},
            .task = {.train = 0.6, .validation = 0.2},
            .fit = {.epochs = 40, .learning_rate = 0.03},
            .folder = folder};
}

}  // namespace testing
