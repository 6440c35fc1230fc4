// Decides what a model of lists reads, from the rows before validation.
#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/asked.hpp"
#include "hgnn/inputs/choice_ends.hpp"
#include "hgnn/time/history_shape.hpp"

namespace hgnn::detail {

/// Each walk along the path, known when its last edge is.
inline std::vector<Choice> choices_along(const History<float>& history, const RelationPath& path) {
    std::vector<Choice> all(history.vertex_count(history.schema().from(path[0])));
    for (Vertex from = 0; from < std::ssize(all); ++from) {
        all[from] = {from, from, always};
    }
    for (const Step step : path) {
        for (const Choice& start : std::exchange(all, {})) {
            for (const auto& edge : history.before(step, start.to, never)) {
                all.push_back({start.from, edge.end, std::max(start.time, edge.time)});
            }
        }
    }
    return all;
}

class ListShapeFinder {
public:
    ListShapeFinder(const Dataset<float>& data, const History<float>& history)
        : data_(data),
          history_(history),
          timeline_(data.timeline.value()),
          list_(timeline_.asked->list.value()),
          steps_(profile_steps(history, timeline_.fitted_before)) {}

    [[nodiscard]] ListShape shape() const {
        const std::string& from = timeline_.labels.type();
        ListShape shape{end(from, list_.to),
                        list_.values ? ListEnd{list_.to} : end(list_.to, from),
                        list_.edge,
                        list_.name,
                        timeline_.horizon.value(),
                        timeline_.dates,
                        list_.top};
        std::vector<Vertex> rows;
        shape.loops = list_.values || from != list_.to;
        for (const Choice& choice : list_.past) {
            if (choice.time < timeline_.fitted_before) {
                rows.push_back(choice.row);
                shape.loops = shape.loops || choice.from == choice.to;
            }
        }
        shape.row_features = row_features(rows);
        shape.paths = list_.values ? shape.paths : other_paths(from);
        return shape;
    }

private:
    static constexpr std::size_t most_traits = 8;  // of each kind
    static constexpr std::size_t most_features = 16;
    static constexpr std::size_t most_row_features = 6;
    static constexpr std::size_t most_paths = 6;

    [[nodiscard]] const Schema& schema() const { return data_.graph.schema(); }

    [[nodiscard]] const StepProfile* profile(Step step) const {
        const auto found = std::ranges::find(steps_, schema().name(step), &StepProfile::name);
        return found != steps_.end() ? &*found : nullptr;
    }

    /// Whether several vertices come to one by this step.
    [[nodiscard]] bool is_shared(Step step) const {
        const StepProfile* back =
            profile({step.edge_type, !step.reversed && !schema().type_of(step).symmetric});
        return back == nullptr || back->many;
    }

    [[nodiscard]] ListEnd end(const std::string& type, const std::string& other) const {
        ListEnd own{type};
        for (Index first = 0; const ColumnEncoding& column : TimedCells(data_, type).columns) {
            if (column.categorical && own.columns.size() < most_traits) {
                own.columns.push_back(column.name);
            }
            for (Index n = 0;
                 !column.categorical && n < column.width() && own.features.size() < most_features;
                 ++n) {
                own.features.push_back({column.name, first + n});
            }
            first += column.width();
        }
        for (const Step step : schema().steps()) {
            const std::string& to = schema().vertex_types()[schema().to(step)];
            if (schema().vertex_types()[schema().from(step)] == type && profile(step) != nullptr &&
                (to == type || (to != other && is_shared(step))) &&
                own.steps.size() < most_traits) {
                own.steps.push_back(schema().name(step));
            }
        }
        return own;
    }

    /// Those that vary most, which are the numbers and the commonest categories. A date would only
    /// tell the time, and one number of a code tells nothing.
    [[nodiscard]] std::vector<ReadFeature> row_features(std::span<const Vertex> rows) const {
        const TimedCells cells(data_, list_.features);
        std::vector<ReadFeature> all;
        std::vector<Weighed> variances;
        const Index stride = std::ssize(rows) / 10'000 + 1;
        for (const ColumnEncoding& column : cells.columns) {
            for (Index n = 0; n < column.width(); ++n) {
                const auto at = static_cast<Vertex>(all.size());
                all.push_back({column.name, at});
                double sum = 0;
                double squares = 0;
                double count = 0;
                for (Index row = 0; row < std::ssize(rows); row += stride, ++count) {
                    const double value = cells(rows[row], at, timeline_.fitted_before);
                    sum += value;
                    squares += value * value;
                }
                if (const double spread = squares * count - sum * sum;
                    spread > 0 && !column.date && column.code_width == 0) {
                    variances.push_back({at, static_cast<float>(spread)});
                }
            }
        }
        keep_heaviest(variances, most_row_features);
        std::vector<ReadFeature> kept(variances.size());
        std::ranges::transform(variances, kept.begin(),
                               [&](Weighed one) { return all[one.vertex]; });
        return kept;
    }

    /// It is the same for the same pairs in any order.
    [[nodiscard]] std::uint64_t digest(std::span<const Choice> choices) const {
        std::uint64_t sum = 0;
        for (const Choice& choice : choices) {
            sum += choice.time < timeline_.fitted_before ? derive_seed(choice.from, choice.to) : 0;
        }
        return sum;
    }

    /// Each goes through rows that belong to one vertex, such as its orders and their lines. One
    /// that only repeats the list's rows, or another path, is left out.
    [[nodiscard]] std::vector<std::vector<std::string>> other_paths(const std::string& from) const {
        constexpr int longest = 3;
        std::vector<std::vector<std::string>> found;
        std::set<std::uint64_t> seen = {0, digest(list_.past)};
        std::vector<RelationPath> open(1);
        for (int length = 1; length <= longest; ++length) {
            for (const RelationPath& start : std::exchange(open, {})) {
                for (const Step step : schema().steps()) {
                    if (profile(step) == nullptr ||
                        schema().from(step) != (start.empty() ? schema().vertex_type(from)
                                                              : schema().to(start.back()))) {
                        continue;
                    }
                    RelationPath path = start;
                    path.push_back(step);
                    if (schema().to(step) != schema().vertex_type(list_.to)) {
                        open.insert(open.end(), is_shared(step) ? 0 : 1, path);
                    } else if (found.size() < most_paths &&
                               seen.insert(digest(choices_along(history_, path))).second) {
                        std::ranges::transform(path, std::back_inserter(found.emplace_back()),
                                               [&](Step own) { return schema().name(own); });
                    }
                }
            }
        }
        return found;
    }

    const Dataset<float>& data_;
    const History<float>& history_;
    const Timeline& timeline_;
    const AskedList& list_;
    std::vector<StepProfile> steps_;
};

}  // namespace hgnn::detail
