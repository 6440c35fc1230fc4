// The few largest of many scores.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

/// The places of the `count` largest scores among those that are allowed(place), largest first, and
/// among equals the earliest. Most scores cost one comparison with the least that is still in.
template <Real Scalar, std::predicate<Vertex> Allowed>
std::vector<Vertex> top_places(std::span<const Scalar> scores, Index count,
                               const Allowed& allowed) {
    count = std::min(count, std::ssize(scores));
    std::vector<std::pair<Scalar, Vertex>> best;  // with the score negated
    Scalar least = -std::numeric_limits<Scalar>::infinity();
    for (Vertex place = 0; count > 0 && place < std::ssize(scores); ++place) {
        if (scores[place] > least && allowed(place)) {
            best.emplace_back(-scores[place], place);
            if (std::ssize(best) == 2 * count) {
                std::ranges::nth_element(best, best.begin() + count - 1);
                best.resize(count);
                least = -best.back().first;
            }
        }
    }
    std::ranges::sort(best);
    std::vector<Vertex> places(std::min(count, std::ssize(best)));
    std::ranges::transform(std::span(best).first(places.size()), places.begin(),
                           &std::pair<Scalar, Vertex>::second);
    return places;
}

}  // namespace hgnn::detail
