// What a model of timed examples is made for: the paths from an example into the past, and what is
// known of their steps and of the values at their ends.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/relations/relation_paths.hpp"
#include "hgnn/time/history.hpp"

namespace hgnn {

/// How a first-order relation behaved before validation.
struct StepProfile {
    std::string name{};
    bool many = false;  ///< some vertex has several edges
    double pace = 0;  ///< the median time between two edges of one vertex; 0 if they have no times

    static void visit_fields(auto& self, const auto& visit) {
        visit("name", self.name);
        visit("many", self.many);
        visit("pace", self.pace);
    }
};

/// The features of a vertex type or an edge type. The first come from `columns`.
struct FeatureLayout {
    Index width = 0;
    std::vector<ColumnEncoding> columns{};
};

/// What windows of time are measured by.
struct HistoryScale {
    Time unit = 1;   ///< the horizon, or without one a usual gap between rows, four times over
    Time start = 0;  ///< of the rows
    double units_seen = 0;     ///< from then until validation starts
    std::string asked_rows{};  ///< for a question: what its past labels are, which are the rows of
                               ///< its window
    bool adds_up = false;      ///< the answer grows with the sum of those, and is never negative

    static void visit_fields(auto& self, const auto& visit) {
        visit("unit", self.unit);
        visit("start", self.start);
        visit("units_seen", self.units_seen);
        visit("asked_rows", self.asked_rows);
        visit("adds_up", self.adds_up);
    }
};

struct HistoryShape {
    RelationPaths paths;  ///< by rising order; all start at `type`
    std::string type{};   ///< of the examples' vertices
    Index outputs = 0;
    std::vector<StepProfile> steps{};              ///< those that have edges
    std::vector<FeatureLayout> vertex_features{};  ///< by vertex type
    std::vector<FeatureLayout> edge_features{};    ///< by edge type
    bool dates = true;                             ///< if not, the times are plain numbers
    HistoryScale scale{};

    [[nodiscard]] const Schema& schema() const { return paths.schema(); }

    [[nodiscard]] const StepProfile& profile(Step step) const {
        const auto found = std::ranges::find(steps, schema().name(step), &StepProfile::name);
        detail::require(found != steps.end(), "the relation '", schema().name(step),
                        "' has no profile");
        return *found;
    }

    /// 0 unless the step leads to several edges with times.
    [[nodiscard]] double pace_of_rows(Step step) const {
        const auto own = std::ranges::find(steps, schema().name(step), &StepProfile::name);
        return own != steps.end() && own->many ? own->pace : 0;
    }

    /// The steps of a path, without a last one to past labels.
    [[nodiscard]] int order(const RelationPath& path) const {
        return static_cast<int>(path.size()) -
               (schema().type_of(path.back()).name == past_labels_name ? 1 : 0);
    }

    /// The same with only the paths up to an order.
    [[nodiscard]] HistoryShape up_to(int most) const {
        std::vector<RelationPath> kept;
        for (Index n = 0; n < paths.size() && order(paths[n]) <= most; ++n) {
            kept.push_back(paths[n]);
        }
        HistoryShape shape = *this;
        shape.paths = {schema(), std::move(kept)};
        return shape;
    }
};

namespace detail {

/// Of a step's edges before `until`, or else that.
template <Real Scalar>
Time first_time(const History<Scalar>& history, Step step, Time until) {
    Time first = until;
    for (Vertex vertex = 0; vertex < history.vertex_count(history.schema().from(step)); ++vertex) {
        const auto rows = history.before(step, vertex, until);
        first =
            rows.empty() || rows[0].time == always ? first : std::min(first, dated(rows[0].time));
    }
    return first;
}

/// Profiles the steps that have an edge before `time`. Where no vertex has two times, the pace is
/// a hundredth of the time that the edges span.
template <Real Scalar>
std::vector<StepProfile> profile_steps(const History<Scalar>& history, Time time) {
    std::vector<StepProfile> profiles;
    for (const Step step : history.schema().steps()) {
        const Index type = history.schema().from(step);
        const std::span<const Time> starts = history.vertices(type).loaded().times;
        std::size_t most = 0;
        std::vector<double> gaps;
        Time first = never;
        Time last = always;
        for (Vertex vertex = 0; vertex < history.vertex_count(type); ++vertex) {
            if (!starts.empty() && starts[vertex] >= time) {
                continue;
            }
            const auto entries = history.before(step, vertex, time);
            most = std::max(most, entries.size());
            for (Time previous = always; const auto& entry : entries) {
                if (previous != always && entry.time > previous) {
                    gaps.push_back(entry.time - previous);
                }
                first = entry.time != always ? std::min(first, entry.time) : first;
                last = std::max(last, previous = entry.time);
            }
        }
        if (gaps.empty() && last != always) {
            gaps.push_back(last > first ? (last - first) / 100 : 1);
        }
        if (most > 0) {
            const auto middle = gaps.begin() + std::ssize(gaps) / 2;
            std::ranges::nth_element(gaps, middle);
            profiles.push_back({history.schema().name(step), most > 1, gaps.empty() ? 0 : *middle});
        }
    }
    return profiles;
}

/// The paths from `shape.type` of up to `order` steps, and from each to the past labels at its end.
/// None steps straight back where that can only return to where it was. The orders that would pass
/// `most` paths are left out, apart from the first.
inline RelationPaths paths_into_past(const HistoryShape& shape, int order, Index most) {
    const Schema& schema = shape.schema();
    std::vector<RelationPath> all;
    std::vector<RelationPath> last(1);
    const auto extend = [&](bool to_labels) {
        std::vector<RelationPath> longer;
        for (const RelationPath& path : last) {
            const Index end =
                path.empty() ? schema.vertex_type(shape.type) : schema.to(path.back());
            for (const Step step : schema.steps()) {
                const auto profile =
                    std::ranges::find(shape.steps, schema.name(step), &StepProfile::name);
                const bool back =
                    !path.empty() && path.back().edge_type == step.edge_type &&
                    (path.back().reversed != step.reversed || schema.type_of(step).symmetric);
                if (schema.from(step) == end && profile != shape.steps.end() &&
                    (profile->many || !back) &&
                    (schema.type_of(step).name == past_labels_name) == to_labels) {
                    longer.push_back(path);
                    longer.back().push_back(step);
                }
            }
        }
        return longer;
    };
    for (int steps = 0; steps <= order; ++steps) {
        if (steps > 0) {
            last = extend(false);
            if (steps > 1 && std::ssize(all) + std::ssize(last) > most) {
                break;
            }
            all.insert(all.end(), last.begin(), last.end());
        }
        std::ranges::copy(extend(true), std::back_inserter(all));
    }
    return {schema, std::move(all)};
}

}  // namespace detail
}  // namespace hgnn
