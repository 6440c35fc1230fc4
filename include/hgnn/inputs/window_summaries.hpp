// The summaries that the window model may read along a path: what an analyst would compute, in
// units of the horizon.
//
// Counts and sums are over windows of time. Means are over the latest few *occasions*, which are
// the days with rows, so that they are never empty and a large basket does not crowd out the visits
// before it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "hgnn/time/row_stream.hpp"

namespace hgnn::detail {

/// One feature of a path's last edge, or of its end.
struct PathValue {
    enum class Kind : std::uint8_t { number, date, category };
    bool of_edge = false;
    Index feature = 0;
    Kind kind = Kind::category;
    bool wide = false;        ///< one of very many categories
    Index missing_mark = -1;  ///< its feature
    bool amount = false;      ///< these three undo its scaling, so that it can be summed
    double mean = 0;
    double deviation = 1;
    bool log = false;
};

struct WindowSummary {
    enum class Kind : std::uint8_t {
        value,      // without a fan
        any,        // 1 if the approach ends somewhere
        age,        // of that end
        staleness,  // of a frozen database
        count,  // these four are of a window, and past one unit per unit of the time that it has
                // seen
        occasions,
        distinct,
        sum,
        since,         // the n-th latest occasion, or with 0 the first
        since_linear,  // the latest, without a logarithm
        mean,          // of the latest n occasions, or with 0 of all
        deviation,
        minimum,
        maximum,
    };
    static constexpr double forever = std::numeric_limits<double>::infinity();
    /// Times and rates are multiplied by these before their logarithm is taken.
    static constexpr double steps_in_unit = 30;
    static constexpr double units_in_rate = 4;
    static constexpr double oldest = 128;  // the units since what never happened

    Kind kind = Kind::value;
    Index value = -1;
    double span = forever;  ///< the window starts so many units before the example,
    double gap = 0;         ///< and ends so many
    Index occasions = 0;
    bool core =
        false;  ///< it is read unless it repeats another. The others must show that they help
    bool past_answer = false;

    [[nodiscard]] bool is_rate() const {
        return kind != Kind::distinct && span - gap > 1.01 && span != forever;
    }
};

class WindowPath {
public:
    WindowPath(const HistoryShape& shape, const RelationPath& path) : stream(shape, path) {
        const Schema& schema = shape.schema();
        end_type = path.empty() ? schema.vertex_type(shape.type) : schema.to(path.back());
        if (!path.empty()) {
            add_values(shape.edge_features[path.back().edge_type], true, shape.dates);
        }
        add_values(shape.vertex_features[end_type], false, shape.dates);
        near_ = path.size() <= 1;
        if (!stream.fans_out()) {
            add_single();
        } else if (stream.usable()) {
            add_tallies(shape.scale);
            for (Index value = 0; value < std::ssize(values); ++value) {
                add_statistics(value);
            }
            if (near_ && schema.vertex_types()[end_type] == past_labels_name &&
                !shape.scale.asked_rows.empty() && values.size() == 1) {
                add_past_answers(shape);
            }
        }
    }

    RowStream stream;
    Index end_type = 0;
    std::vector<PathValue> values;
    std::vector<WindowSummary> summaries;

private:
    using Kind = WindowSummary::Kind;
    static constexpr double long_history = 16;

    void add_values(const FeatureLayout& layout, bool of_edge, bool dates) {
        constexpr Index many = 64;
        Index feature = 0;
        for (const ColumnEncoding& column : layout.columns) {
            const bool single = !column.categorical && column.means.empty();
            for (Index n = 0; n < column.width(); ++n, ++feature) {
                PathValue& value = values.emplace_back(
                    PathValue{of_edge, feature, PathValue::Kind::category, column.width() > many});
                if (single && n == 0) {
                    value = {of_edge,
                             feature,
                             column.date && dates ? PathValue::Kind::date : PathValue::Kind::number,
                             false,
                             column.marks_missing ? feature + 1 : -1,
                             !column.date,
                             column.mean,
                             column.deviation,
                             column.log};
                }
            }
        }
        for (const Index rest = layout.width - feature; feature < layout.width; ++feature) {
            values.push_back({of_edge, feature,
                              rest <= 2 ? PathValue::Kind::number : PathValue::Kind::category,
                              rest > many});
        }
    }

    void add_single() {
        const bool own = stream.path().empty();
        summaries.push_back({.kind = own ? Kind::staleness : Kind::any, .core = near_});
        if (own || stream.timed()) {
            summaries.push_back({.kind = Kind::age, .core = near_});
        }
        for (Index value = 0; value < std::ssize(values); ++value) {
            summaries.push_back(
                {.kind = Kind::value, .value = value, .core = near_ && !values[value].wide});
        }
    }

    /// A count of all time only grows while the history is short, which says nothing of later
    /// examples.
    void add_tallies(const HistoryScale& scale) {
        if (!stream.timed() || scale.units_seen >= long_history) {
            summaries.push_back({.kind = Kind::count, .core = near_});
        }
        if (!stream.timed()) {
            return;
        }
        for (const double span : {0.25, 1.0, 2.0, 4.0, 16.0}) {
            if (span == 1 || span == 4 || span == 16 || near_) {
                summaries.push_back({.kind = Kind::count, .span = span, .core = near_});
            }
            if ((span == 1 || span == 4 || span == 16) && near_) {
                summaries.push_back({.kind = Kind::occasions, .span = span, .core = true});
            }
            if ((span == 1 || span == 4) && stream.fan() == 0 && stream.repeats_ends()) {
                summaries.push_back({.kind = Kind::distinct, .span = span, .core = near_});
            }
        }
        summaries.push_back({.kind = Kind::since, .occasions = 1, .core = near_});
        if (near_) {
            summaries.push_back({.kind = Kind::since_linear, .occasions = 1, .core = true});
            for (const Index occasion : {2, 3, 0}) {
                summaries.push_back({.kind = Kind::since, .occasions = occasion, .core = true});
            }
        }
    }

    void add_statistics(Index value) {
        const PathValue& own = values[value];
        const bool number = own.kind != PathValue::Kind::category;
        const bool core = near_ && !own.wide;
        if (!stream.timed() || (near_ && number)) {
            summaries.push_back(
                {.kind = Kind::mean, .value = value, .core = core && !stream.timed()});
        }
        for (const Index occasions : {1, 3, 12}) {
            if (stream.timed() &&
                (occasions == 12 || (occasions == 1 ? !own.wide || near_ : number || core))) {
                summaries.push_back({.kind = Kind::mean,
                                     .value = value,
                                     .occasions = occasions,
                                     .core = core && (number || occasions == 1)});
            }
        }

        for (const Kind kind : {Kind::maximum, Kind::minimum, Kind::deviation}) {
            if (number && (near_ || kind == Kind::maximum)) {
                summaries.push_back({.kind = kind, .value = value});
            }
        }
        for (const double span : {1.0, 4.0, 16.0}) {
            if (own.amount && stream.timed() && (near_ || span == 4)) {
                summaries.push_back(
                    {.kind = Kind::sum, .value = value, .span = span, .core = near_ && span <= 4});
            }
        }
    }

    /// The target's own last windows, and the one of a year ago.
    void add_past_answers(const HistoryShape& shape) {
        std::erase_if(summaries,
                      [](const WindowSummary& summary) { return summary.kind == Kind::sum; });
        std::vector<std::pair<double, double>> windows = {{0.25, 0}, {1, 0}, {2, 0}, {4, 0},
                                                          {16, 0},   {2, 1}, {3, 2}};
        const double year = 364 * seconds_in_day / shape.scale.unit;
        if (shape.dates && year > 1 && shape.scale.units_seen > 1.5 * year) {
            windows.emplace_back(year, year - 1);
        }
        std::vector<WindowSummary> first;
        first.reserve(windows.size());
        for (const auto& [span, gap] : windows) {
            first.push_back({.kind = Kind::sum,
                             .value = 0,
                             .span = span,
                             .gap = gap,
                             .core = true,
                             .past_answer = true});
        }
        summaries.insert(summaries.begin(), first.begin(), first.end());
    }

    bool near_ = false;
};

/// The example's own vertex, and then the shape's paths. With `chosen`, only the summaries with
/// these numbers among all of them.
inline std::vector<WindowPath> window_paths(const HistoryShape& shape,
                                            const std::vector<Index>& chosen = {}) {
    std::vector<WindowPath> paths;
    Index number = 0;
    for (Index n = -1; n < shape.paths.size(); ++n) {
        WindowPath path(shape, n < 0 ? RelationPath() : shape.paths[n]);
        for (const WindowSummary& summary : std::exchange(path.summaries, {})) {
            if (chosen.empty() || std::ranges::binary_search(chosen, number)) {
                path.summaries.push_back(summary);
            }
            ++number;
        }
        if (!path.summaries.empty()) {
            paths.push_back(std::move(path));
        }
    }
    return paths;
}

}  // namespace hgnn::detail
