// The generated shop in fixtures/: customers with features, and products without.
#pragma once

#include <filesystem>

#include "support/instances.hpp"

namespace testing {

inline std::filesystem::path fixture(const std::string& name) {
    return std::filesystem::path(HGNN_SOURCE) / "tests/fixtures" / name;
}

inline hgnn::Dataset<float> shop() {
    return hgnn::load_dataset(fixture("shop/shop.json").string());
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
