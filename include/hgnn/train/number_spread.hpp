// What lies around a model's answer for a number. A model learns the median, which a heavy tail
// cannot pull away. The expected value and the outer quantiles come from the errors that it makes
// on held-out examples, in groups of like outputs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/fields.hpp"
#include "hgnn/core/types.hpp"

namespace hgnn::detail {

/// How the answers fell around the outputs of one group.
struct SpreadPoint {
    double output = 0;  ///< the group's mean
    double excess = 0;  ///< of the mean answer over the mean of the medians
    double low = 0;     ///< the errors, as outputs, that a tenth are below
    double high = 0;    ///< and that a tenth are above
    double tied = 0;    ///< the share of the answers that equal the median of training, such as 0

    static void visit_fields(auto& self, const auto& visit) {
        visit("output", self.output);
        visit("excess", self.excess);
        visit("low", self.low);
        visit("high", self.high);
        visit("tied", self.tied);
    }
};

/// One example, as the groups need it.
struct SpreadSample {
    double output = 0;
    double excess = 0;
    double error = 0;
    bool tied = false;
    std::size_t place = 0;  ///< among the examples, which orders those with one output
};

inline SpreadPoint spread_of(std::span<const SpreadSample> group) {
    const auto count = static_cast<double>(group.size());
    SpreadPoint point;
    std::vector<double> errors;
    for (const SpreadSample& one : group) {
        point.output += one.output / count;
        point.excess += one.excess / count;
        point.tied += one.tied ? 1 / count : 0;
        errors.push_back(one.error);
    }
    std::ranges::sort(errors);
    // A new error is equally likely to fall in each of the n + 1 gaps between these.
    const auto quantile = [&](double share) {
        const double place = std::clamp(share * (count + 1) - 1, 0.0, count - 1);
        const auto below = static_cast<std::size_t>(place);
        return std::lerp(errors[below], errors[std::min(below + 1, errors.size() - 1)],
                         place - std::floor(place));
    };
    point.low = quantile(0.1);
    point.high = quantile(0.9);
    return point;
}

/// About sqrt(n) / 5 groups of one size, by rising output.
inline std::vector<SpreadPoint> spread_points(std::vector<SpreadSample> all) {
    for (std::size_t n = 0; n < all.size(); ++n) {
        all[n].place = n;
    }

    std::ranges::sort(all, {},
                      [](const SpreadSample& one) { return std::pair(one.output, one.place); });
    const auto groups =
        std::max<std::size_t>(static_cast<std::size_t>(std::sqrt(all.size()) / 5), 1);
    std::vector<SpreadPoint> points;
    for (std::size_t n = 0; n < groups && !all.empty(); ++n) {
        const std::size_t first = n * all.size() / groups;
        points.push_back(
            spread_of(std::span(all).subspan(first, (n + 1) * all.size() / groups - first)));
    }
    return points;
}

/// Between two points it is linear, and beyond the ends it stays. There must be one.
inline SpreadPoint spread_at(const std::vector<SpreadPoint>& points, double output) {
    const auto above = std::ranges::upper_bound(points, output, {}, &SpreadPoint::output);
    if (above == points.begin() || above == points.end()) {
        return above == points.end() ? points.back() : points.front();
    }
    const SpreadPoint& below = above[-1];
    const double share = (output - below.output) / (above->output - below.output);
    return {output, std::lerp(below.excess, above->excess, share),
            std::lerp(below.low, above->low, share), std::lerp(below.high, above->high, share),
            std::lerp(below.tied, above->tied, share)};
}

}  // namespace hgnn::detail
