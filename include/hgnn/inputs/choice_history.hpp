// All that a model of lists may read of a data set, in an order from which the view as of any time
// is one pass.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/inputs/find_list_shape.hpp"

namespace hgnn::detail {

/// It refers to the data, whose timeline must ask for a list. Vertices go by their places in
/// IdOrder.
class ChoiceHistory {
public:
    /// An occasion is a day on which a vertex chose, or for a short window a single time.
    struct Visit {
        Time time = 0;
        Vertex to = 0;
        Vertex occasion = 0;  ///< how many of its vertex's came before
        Vertex row = -1;
        float weight = 1;
    };

    /// Without `trained`, it finds the shape.
    ChoiceHistory(const Dataset<float>& data, const std::optional<ListShape>& trained,
                  bool new_only = false)
        : history_(data, data.graph.schema()),
          dataset(data),
          asked(*data.timeline.value().asked),
          shape(trained ? *trained : ListShapeFinder(data, history_).shape()),
          from(data, history_, shape.from, std::nullopt),
          to(data, history_, shape.to, asked.list.value().values),
          rows(data, asked.list.value().features),
          visits(by_target(asked.list.value().past)) {
        for (const std::vector<std::string>& names : shape.paths) {
            RelationPath path;
            for (const std::string& name : names) {
                if (const auto step = step_named(history_.schema(), name)) {
                    path.push_back(*step);
                }
            }
            paths.push_back(path.size() == names.size() ? by_target(choices_along(history_, path))
                                                        : Lists<Visit>());
        }
        if (!trained) {
            shape.repeats = !new_only && has_repeats(data.timeline.value().fitted_before);
        }
    }
    ChoiceHistory(const ChoiceHistory&) = delete;
    ChoiceHistory& operator=(const ChoiceHistory&) = delete;
    ~ChoiceHistory() = default;

    /// The targets in the example's window, ascending.
    [[nodiscard]] std::vector<Vertex> answers(const Example& example) const {
        std::vector<Vertex> all = asked.targets(example);
        for (Vertex& target : all) {
            target = to.order.places[target];
        }
        std::ranges::sort(all);
        return all;
    }

private:
    History<float> history_;

public:
    const Dataset<float>& dataset;
    const Asked& asked;
    ListShape shape;
    ChoiceEnd from;
    ChoiceEnd to;
    TimedCells rows;
    Lists<Visit> visits;              ///< of each vertex, by target and then by time
    std::vector<Lists<Visit>> paths;  ///< the same along each of the shape's

private:
    [[nodiscard]] Lists<Visit> by_target(std::span<const Choice> choices) const {
        const auto unsorted = Lists<Visit>::gathered(from.order.size(), [&](const auto& emit) {
            for (const Choice& choice : choices) {
                emit(from.order.places[choice.from],
                     {choice.time, to.order.places[choice.to], 0, choice.row, choice.weight});
            }
        });
        const bool by_day = shape.dates && shape.unit >= 4 * seconds_in_day;
        Lists<Visit> all;
        std::vector<Visit> own;
        for (Index place = 0; place < unsorted.size(); ++place) {
            own.assign(unsorted[place].begin(), unsorted[place].end());
            std::ranges::sort(own, {}, &Visit::time);
            Time last = always;
            for (Vertex occasion = 0; Visit & visit : own) {
                const Time now = by_day ? std::floor(visit.time / seconds_in_day) : visit.time;
                visit.occasion = occasion += std::exchange(last, now) != now ? 1 : 0;
            }
            std::ranges::sort(own, {}, [](const Visit& visit) {
                return std::tuple(visit.to, visit.time, visit.row);
            });
            all.add_list(own);
        }
        return all;
    }

    [[nodiscard]] bool has_repeats(Time before) const {
        for (Index place = 0; place < visits.size(); ++place) {
            const auto own = visits[place];
            if (std::ranges::adjacent_find(own, [&](const Visit& one, const Visit& next) {
                    return one.to == next.to && one.occasion != next.occasion && next.time < before;
                }) != own.end()) {
                return true;
            }
        }
        return false;
    }
};

}  // namespace hgnn::detail
