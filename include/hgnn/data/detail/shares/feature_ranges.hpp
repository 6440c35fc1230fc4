// An encoding holds numbers within the range of the training rows. A sample has too narrow a one,
// so blocks are loaded without any, and are bounded once all of them have been seen.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/packing.hpp"
#include "hgnn/data/detail/edge_values.hpp"

namespace hgnn::detail {

/// Calls visit(column, its first feature) for those that have a range.
inline void for_each_bounded(auto&& columns, const auto& visit) {
    for (Index first = 0; auto& column : columns) {
        if (column.least && column.most) {
            visit(column, first);
        }
        first += column.width();
    }
}

inline FeatureEncoding without_ranges(FeatureEncoding encoding) {
    for (auto& type : encoding) {
        for_each_bounded(type.second, [](ColumnEncoding& column, Index /*first*/) {
            column.least = column.most = std::nullopt;
        });
    }
    return encoding;
}

/// Gives the features that a load with these columns would have.
inline void hold_within_ranges(const std::vector<ColumnEncoding>& columns,
                               Matrix<float>& features) {
    for_each_bounded(columns, [&](const ColumnEncoding& column, Index first) {
        if (features.rows() > 0) {
            auto own = features.middleCols(first, static_cast<Index>(column.numbers()));
            own = own.cwiseMax(static_cast<float>(column.bounded(always)))
                      .cwiseMin(static_cast<float>(column.bounded(never)));
        }
    });
}

/// Takes in the rows that were known before `until`.
inline void widen_ranges(FeatureEncoding& encoding, const Dataset<float>& data, Time until) {
    const Timeline timeless;
    const Timeline& timeline = data.timeline ? *data.timeline : timeless;
    const auto widen = [&](const std::string& key, const Matrix<float>& features,
                           std::span<const Time> times) {
        const auto columns = encoding.find(key);
        const auto late = timeline.late_columns.find(key);
        for_each_bounded(
            columns != encoding.end() ? columns->second : std::span<ColumnEncoding>(),
            [&](ColumnEncoding& column, Index first) {
                std::span<const Time> known;
                for (const LateColumn& own : late != timeline.late_columns.end()
                                                 ? late->second
                                                 : std::span<const LateColumn>()) {
                    known = own.first == first ? own.times : known;
                }
                double least = column.least.value_or(0);
                double most = column.most.value_or(0);
                for (Index row = 0; row < features.rows(); ++row) {
                    if ((times.empty() || times[row] < until) &&
                        (known.empty() || known[row] < until)) {
                        for (const float value :
                             std::span(row_data(features, row) + first, column.numbers())) {
                            least = std::min<double>(
                                least,
                                std::nextafter(value, -INFINITY));  // of before it was rounded
                            most = std::max<double>(most, std::nextafter(value, INFINITY));
                        }
                    }
                }
                column.least = least;
                column.most = most;
            });
    };
    const Schema& schema = data.graph.schema();
    for (const std::string& type : schema.vertex_types()) {
        const auto times = timeline.vertex_times.find(type);
        widen(type, data.features[type],
              times != timeline.vertex_times.end() ? times->second : std::span<const Time>());
    }
    for (const auto& [name, rows] : data.edge_tables) {
        widen(edge_encoding_key(name), rows.features,
              edge_times(rows, schema, schema.edge_type(name), timeline));
    }
}

/// Each range becomes the widest that any member has.
inline void share_ranges(const Team& team, FeatureEncoding& encoding) {
    for (auto& type : encoding) {
        for_each_bounded(type.second, [&](ColumnEncoding& column, Index /*first*/) {
            for (const auto& [least, most] : from_all(team, std::pair(column.least, column.most))) {
                column.least = std::min(column.least, least);
                column.most = std::max(column.most, most);
            }
        });
    }
}

}  // namespace hgnn::detail
