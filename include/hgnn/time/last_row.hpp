// The time of an answer that is asked for none.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

struct LastRow {
    Time time = always;  ///< of the last vertex or edge
    Time step = 3600;    ///< the hour, minute or second of which all times of day are multiples

    LastRow() = default;
    explicit LastRow(const Dataset<float>& data) {
        for (const auto& type : data.timeline.value().vertex_times) {
            include(type.second);
        }
        for (const auto& type : data.edge_tables) {
            include(type.second.times);
        }
    }

    void include(const std::vector<Time>& times) {
        for (const Time own : times) {
            if (std::isfinite(own)) {
                time = std::max(time, own);
                while (step > 1 && std::fmod(dated(own), step) != 0) {
                    step /= 60;
                }
            }
        }
    }

    void include(const LastRow& other) {
        time = std::max(time, other.time);
        step = std::min(step, other.step);
    }

    /// The next step of the data's resolution.
    [[nodiscard]] Time next(const Dataset<float>& data, Time otherwise) const {
        const bool dates = data.timeline.value().dates;
        if (time == always) {
            return otherwise;
        }
        if (dates && !data.earlier_rules) {
            return dated(time) != time ? std::nextafter(time, never) : std::floor(time) + step;
        }
        return dates || time == std::floor(time) ? time + 1 : std::nextafter(time, never);
    }
};

inline Time after_last_row(const Dataset<float>& data, Time otherwise) {
    return LastRow(data).next(data, otherwise);
}

}  // namespace hgnn::detail
