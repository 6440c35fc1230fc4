// Where the answers of one process go.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "hgnn/run/answers.hpp"
#include "hgnn/service/service.hpp"

namespace hgnn {

/// `loaded` is called once. Then one of the other two is called for each few answers.
struct ShareAnswers {
    std::function<void(const RunSummary&, const DataSummary&)> loaded{};
    std::function<void(std::span<const Prediction<float>>)> predictions{};
    std::function<void(std::span<const Recommendation>)> lists{};
};

namespace detail {

/// Calls take(some of them), which bounds the memory of their answers.
template <class Item>
void in_batches(const std::vector<Item>& all, const auto& take) {
    constexpr std::size_t at_once = 8192;
    for (std::size_t first = 0; first < all.size(); first += at_once) {
        take(std::span(all).subspan(first, std::min(at_once, all.size() - first)));
    }
}

}  // namespace detail
}  // namespace hgnn
