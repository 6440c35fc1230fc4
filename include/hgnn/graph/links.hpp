// Which edges a data set asks to predict, and the questions that are asked about them.
#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "hgnn/graph/schema.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn {

/// An edge. Its ends are numbered within their types.
struct Link {
    Index edge_type = 0;
    Vertex from = 0;
    Vertex to = 0;

    auto operator<=>(const Link&) const = default;
};

struct LinkTargets {
    std::vector<Index> edge_types{};  ///< those to predict
    bool both_ways = false;           ///< also ask for `from`, given `to`
    /// Edges that are held out in tables of their own, and are not in the graph. A part that has no
    /// table is taken out of the graph.
    std::optional<std::vector<Link>> validation{};
    std::optional<std::vector<Link>> test{};
    /// If the data has a timeline, those parts are taken by time: validation starts at
    /// Timeline::fitted_before, and the test here.
    Time test_from = never;

    /// The directions in which questions are asked.
    [[nodiscard]] std::vector<Step> steps(const Schema& schema) const {
        std::vector<Step> all;
        for (const Index type : edge_types) {
            all.push_back({type, false});
            if (both_ways && !schema.type_of({type, false}).symmetric) {
                all.push_back({type, true});
            }
        }
        return all;
    }
};

/// Asks to which vertices `step` leads from `vertex`.
struct LinkQuery {
    Step step{};
    Vertex vertex = 0;
    /// In training, the answers that the loss asks for, ascending. Otherwise a model gets none.
    std::span<const Vertex> answers{};
};

namespace detail {

/// The vertex types at the ends of some steps, ascending.
inline std::vector<Index> end_types(const Schema& schema, std::span<const Step> steps) {
    std::set<Index> types;
    for (const Step step : steps) {
        types.insert({schema.from(step), schema.to(step)});
    }
    return {types.begin(), types.end()};
}

}  // namespace detail

}  // namespace hgnn
