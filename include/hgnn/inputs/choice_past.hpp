// What one vertex had chosen before a time, and the sums of that for a vertex at either end.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>

#include "hgnn/inputs/choice_history.hpp"

namespace hgnn::detail {

/// Counts in which an event of age a weighs exp(-a / s), for s of 1/4, 1, 4 and 16 windows.
struct FadingCounts : std::array<float, 4> {
    static FadingCounts of_age(float age) {
        FadingCounts own{};
        float weight = std::exp(-std::min(age, 256.0F) / 16);
        for (std::size_t n = own.size(); n-- > 0 && weight > 1e-8F;) {
            own[n] = weight;
            weight = (weight * weight) * (weight * weight);
        }
        return own;
    }

    void add(const FadingCounts& other) {
        for (std::size_t n = 0; n < size(); ++n) {
            (*this)[n] += other[n];
        }
    }
};

/// Of a pair, or of all the pairs of a vertex. It counts occasions, and its ages are in windows.
struct ChoicePast {
    float times = 0;
    float first_age = 0;
    float last_age = 0;
    FadingCounts fading{};
    Vertex row = -1;  ///< the latest

    void add(const ChoicePast& other) {
        if (times == 0 || other.last_age < last_age) {
            last_age = other.last_age;
            row = other.row;
        }
        first_age = std::max(first_age, other.first_age);
        times += other.times;
        fading.add(other.fading);
    }
};

struct PairPast : ChoicePast {
    Vertex to = 0;
    float weight = 0;  ///< the sum of its rows'
    float rows = 0;
    float since_first = 0;  ///< the vertex's occasions after that one
    float since_last = 0;
    std::array<float, 2> by_occasion{};  ///< counts that fade with each later occasion

    /// How much it says of the vertex's taste now.
    [[nodiscard]] float strength() const {
        return std::sqrt(fading[2] + fading[3] / 16 + 1e-6F) * std::log2(1 + weight / rows);
    }
};

struct VertexPast : ChoicePast {
    float others = 0;     ///< the pairs that it is in
    float repeated = 0;   ///< those with several occasions
    float occasions = 0;  ///< of a vertex that chooses
    float year_ago = 0;   ///< of a target: its count in the same window then
};

/// Calls visit(past) for each target that these visits, of one vertex, reach before `time`. Returns
/// its occasions.
inline Vertex for_each_pair(std::span<const ChoiceHistory::Visit> visits, Time time, Time unit,
                            const auto& visit) {
    Vertex latest = 0;
    for (const auto& own : visits) {
        latest = own.time < time ? std::max(latest, own.occasion) : latest;
    }
    PairPast pair;
    for (std::size_t n = 0; n < visits.size(); ++n) {
        const auto& own = visits[n];
        if (own.time < time) {
            const auto since = static_cast<float>(latest - own.occasion);
            const auto age = static_cast<float>(std::min((time - dated(own.time)) / unit, 1e6));
            if (pair.times == 0 || since != pair.since_last) {
                pair.add({1, age, age, FadingCounts::of_age(age)});
                const float slow = std::exp(-std::min(since, 100.0F) / 8);
                pair.by_occasion[0] += slow;
                pair.by_occasion[1] += since < 16 ? slow * slow * slow * slow * slow * slow : 0;
            }
            pair.to = own.to;
            pair.row = own.row;
            pair.weight += own.weight;
            pair.rows += 1;
            pair.since_first = std::max(pair.since_first, since);
            pair.since_last = since;
        }
        if (pair.times > 0 && (n + 1 == visits.size() || visits[n + 1].to != own.to)) {
            visit(std::exchange(pair, {}));
        }
    }
    return latest;
}

}  // namespace hgnn::detail
