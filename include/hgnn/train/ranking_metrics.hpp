// How well scores put the examples of one class before all others. Ties are treated as scikit-learn
// treats them.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn {

/// What is called positive if the threshold is at one of the scores.
struct RankingPoint {
    double true_positives = 0;
    double false_positives = 0;
};

/// A point for each distinct score, from the highest down. Each example is (score, is positive).
inline std::vector<RankingPoint> ranking_curve(std::vector<std::pair<double, bool>> examples) {
    std::ranges::sort(examples, std::greater());
    std::vector<RankingPoint> curve;
    RankingPoint point;
    for (std::size_t n = 0; n < examples.size(); ++n) {
        ++(examples[n].second ? point.true_positives : point.false_positives);
        if (n + 1 == examples.size() || examples[n + 1].first != examples[n].first) {
            curve.push_back(point);
        }
    }
    return curve;
}

/// The chance, in percent, that a positive example scores above a negative one. None unless there
/// are both.
inline std::optional<double> area_under_roc(const std::vector<RankingPoint>& curve) {
    double area = 0;
    RankingPoint last;
    for (const RankingPoint& point : curve) {
        area += (point.false_positives - last.false_positives) *
                (point.true_positives + last.true_positives) / 2;
        last = point;
    }
    const double pairs = last.true_positives * last.false_positives;
    return pairs > 0 ? std::optional(100 * area / pairs) : std::nullopt;
}

/// The mean, in percent and over the positive examples, of the precision down to each.
inline std::optional<double> average_precision(const std::vector<RankingPoint>& curve) {
    double sum = 0;
    double found = 0;
    for (const auto& [positives, negatives] : curve) {
        sum += (positives - std::exchange(found, positives)) * positives / (positives + negatives);
    }
    return found > 0 ? std::optional(100 * sum / found) : std::nullopt;
}

}  // namespace hgnn
