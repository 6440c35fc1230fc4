// The time of an answer that is asked for none.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

/// The next step of the data's resolution after its last vertex or edge.
inline Time after_last_row(const Dataset<float>& data, Time otherwise) {
    Time last = always;
    std::vector<Time> steps = {1, 60, 3600};  // those of which all times of day are multiples
    const auto include = [&](const std::vector<Time>& times) {
        for (const Time time : times) {
            if (std::isfinite(time)) {
                last = std::max(last, time);
                while (steps.size() > 1 && std::fmod(dated(time), steps.back()) != 0) {
                    steps.pop_back();
                }
            }
        }
    };
    const Timeline& timeline = data.timeline.value();
    for (const auto& type : timeline.vertex_times) {
        include(type.second);
    }
    for (const auto& type : data.edge_tables) {
        include(type.second.times);
    }
    if (last == always) {
        return otherwise;
    }
    if (timeline.dates && !data.earlier_rules) {
        return dated(last) != last ? std::nextafter(last, never) : std::floor(last) + steps.back();
    }
    return timeline.dates || last == std::floor(last) ? last + 1 : std::nextafter(last, never);
}

}  // namespace hgnn::detail
