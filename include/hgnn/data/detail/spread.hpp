// The scale of a column's numbers, from how they are spread.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "hgnn/graph/feature_encoding.hpp"

namespace hgnn::detail {

struct Spread {
    double count = 0;
    double mean = 0;
    double squares = 0;  ///< of the distances from the mean
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();

    /// Welford's update, which stays accurate where the mean dwarfs the spread.
    void add(double x) {
        const double gap = x - mean;
        mean += gap / ++count;
        squares += gap * (x - mean);
        least = std::min(least, x);
        most = std::max(most, x);
    }
};

/// There is a spread for each of a cell's numbers, or none.
inline void set_scale(std::vector<Spread> spreads, ColumnEncoding& encoding) {
    const bool vector = !encoding.means.empty();
    spreads.resize(encoding.numbers());
    encoding.deviations.resize(encoding.means.size());
    encoding.least = encoding.most = std::nullopt;
    for (std::size_t at = 0; at < spreads.size(); ++at) {
        const auto& [count, mean, squares, least, most] = spreads[at];
        const double deviation = squares > 0 ? std::sqrt(squares) / std::sqrt(count) : 1;
        (vector ? encoding.means[at] : encoding.mean) = mean;
        (vector ? encoding.deviations[at] : encoding.deviation) = deviation;
        if (count > 0 && !encoding.date) {  // later dates are beyond the range by nature
            encoding.least = std::min(encoding.least.value_or(0), (least - mean) / deviation);
            encoding.most = std::max(encoding.most.value_or(0), (most - mean) / deviation);
        }
    }
}

}  // namespace hgnn::detail
