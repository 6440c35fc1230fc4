// When vertices, edges and labels came to be, and the edges that have values of their own.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "hgnn/graph/labels.hpp"

namespace hgnn {

inline constexpr Time always = -std::numeric_limits<Time>::infinity();  ///< of what has no time
/// Of a row whose time is blank. It might be the future, so no example sees it.
inline constexpr Time never = std::numeric_limits<Time>::infinity();

/// The edges of a type that has a time or features, in the order of their rows. Repeats stay apart
/// here, though the graph has each pair once.
template <Real Scalar>
struct EdgeRows {
    std::vector<Vertex> from{};
    std::vector<Vertex> to{};
    std::vector<Time> times{};     ///< empty if the type has none
    Matrix<Scalar> features{};     ///< edges x width, which may be 0
    std::vector<float> weights{};  ///< empty if the type has none
};

/// By edge type.
template <Real Scalar>
using EdgeTables = std::map<std::string, EdgeRows<Scalar>, std::less<>>;

/// An example is a question about a vertex at a time. One vertex may have many.
struct Example {
    Vertex vertex = 0;
    Time time = 0;

    bool operator==(const Example&) const = default;
};

/// When the cells of a column became known, where that may be after their rows.
struct LateColumn {
    Index first = 0;  ///< among the features
    Index width = 0;
    bool marks_missing = false;  ///< by its last feature
    std::vector<Time> times{};   ///< by row. Until then, an example finds the cell blank

    static auto members(auto& self) {
        return std::tie(self.first, self.width, self.marks_missing, self.times);
    }

    template <Real Scalar>
    void blank(Scalar* features) const {
        if (width > 0) {
            std::fill_n(features + first, width, Scalar{0});
            features[first + width - 1] = marks_missing ? 1 : 0;
        }
    }
};

class Asked;

struct Timeline {
    bool dates = true;  ///< if not, the times are plain numbers
    /// By vertex type, for those that have times. One that only other tables name is `always`.
    /// A row that is dated by day has the last moment of that day, here and in EdgeRows.
    std::map<std::string, std::vector<Time>, std::less<>> vertex_times{};

    std::vector<Example> examples{};  ///< by time, and then by the vertex's id
    Labels labels{};                  ///< with a row for each example; its type is their vertices'
    /// How long after its time a label is known. Without it, no label is ever an input.
    std::optional<Time> horizon{};

    Split split{};  ///< of the examples
    /// The scaling of features, and all else that is fitted, reads only what is before this time,
    /// at which validation starts.
    Time fitted_before = never;
    /// When each example's label was known, if they differ in their horizons. `horizon` is the
    /// longest.
    std::vector<Time> answered{};
    std::map<std::string, std::vector<LateColumn>, std::less<>>
        late_columns{};  ///< by the keys of FeatureEncoding

    std::shared_ptr<const Asked> asked{};  ///< set if the examples come from a question

    [[nodiscard]] Time answered_at(Index example, Time usual_horizon) const {
        return answered.empty() ? examples[example].time + usual_horizon : answered[example];
    }
};

namespace detail {

inline constexpr Time seconds_in_day = 86'400;

/// A row that is dated by day may be of any time of that day. So an example at the next midnight
/// sees it, and none before.
inline Time end_of_day(Time midnight) { return std::nextafter(midnight + seconds_in_day, always); }

/// The reverse, and any other time as it is: the time that the table gave.
inline Time dated(Time time) {
    if (time == std::floor(time)) {
        return time;
    }
    const Time next = std::nextafter(time, never);
    return next == std::floor(next) ? next - seconds_in_day : time;
}

/// Blanks those of a row's features that were not known before `time`.
template <Real Scalar>
void hide_late_cells(std::span<const LateColumn> columns, Index row, Time time, Scalar* features) {
    for (const LateColumn& column : columns) {
        if (column.times[row] >= time) {
            column.blank(features);
        }
    }
}

/// The time, other than their first, before which the number of items is closest to `wanted`. They
/// are in the order of time. It is `never` if they all have one time.
template <class Item, std::invocable<const Item&> TimeOf = std::identity>
Time dividing_time(std::span<const Item> items, double wanted, const TimeOf& time_of = {}) {
    Time best = never;
    double least = never;
    for (std::size_t n = 1; n < items.size(); ++n) {
        const double gap = std::abs(static_cast<double>(n) - wanted);
        const Time time = dated(std::invoke(time_of, items[n]));
        if (time > std::invoke(time_of, items[n - 1]) && gap < least) {
            least = gap;
            best = time;
        }
    }
    return best;
}

}  // namespace detail
}  // namespace hgnn
