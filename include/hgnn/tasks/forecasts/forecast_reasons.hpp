// Why a model that summarises gave its forecasts.
//
// A column's summaries stand in for one another, so a reason is all of them along one path. Its
// effect is how far the answer moves when they are put at their mean in training. The one that has
// the most effect alone, in that direction, is shown.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/models/window_options.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"
#include "hgnn/tasks/forecasts/window_columns.hpp"
#include "hgnn/train/timed_task.hpp"

namespace hgnn::detail {

/// It refers to the task and the model.
class ForecastReasons {
public:
    ForecastReasons(const ForecastTask& task, const TimedModule<float>& model)
        : task_(task), model_(model), usual_(model.usual_summaries()) {
        require(model.traits.summarises, "`model` ", model.name,
                " gives no reasons for forecasts; windows and paths do");
        const ModelOptions options = model.options();
        const auto* windows = options.get_if<WindowOptions>();
        columns_ = windows != nullptr
                       ? window_columns(model.shape(), windows->summaries, task.class_names,
                                        task.objective)
                       : summary_columns(model.shape(), task.class_names, task.objective);
        require_shape(usual_, 1, std::ssize(columns_), "the usual row");
        std::map<std::pair<std::string, std::string>, std::size_t> places;
        for (Index n = 0; const ChannelColumn& column : columns_) {
            const std::size_t place =
                places.try_emplace({column.path, column.column}, places.size()).first->second;
            groups_.resize(places.size());
            groups_[place].push_back(n++);
        }
    }

    [[nodiscard]] const std::vector<std::vector<Index>>& groups() const { return groups_; }
    [[nodiscard]] const ChannelColumn& column(Index n) const { return columns_[n]; }

    /// `row` is 1 x the summaries. An effect is on the number, or on the probability of the class
    /// `chosen`.
    [[nodiscard]] std::vector<double> effects(const Matrix<float>& row, Index chosen,
                                              const std::vector<std::vector<Index>>& groups) const {
        Matrix<float> rows = row.replicate(std::ssize(groups) + 1, 1);
        for (Index n = 0; n < std::ssize(groups); ++n) {
            for (const Index input : groups[n]) {
                rows(n, input) = usual_(0, input);
            }
        }
        std::vector<double> answers = explained_answers(
            task_.objective,
            infer(model_, {nullptr, {}, &rows}, first_vertices(rows.rows())).logits, chosen);
        const double whole = answers.back();
        answers.pop_back();
        for (double& answer : answers) {
            answer = whole - answer;
        }
        return answers;
    }

    /// The `top` strongest.
    [[nodiscard]] std::vector<Reason> of(const Matrix<float>& row, Index chosen, Index top) const {
        const std::vector<double> joint = effects(row, chosen, groups_);
        std::vector<Vertex> order = first_vertices(std::ssize(groups_));
        std::erase_if(order, [&](Vertex group) { return joint[group] == 0; });
        sort_descending(order, [&](Vertex group) { return std::abs(joint[group]); });
        order.resize(std::min(std::ssize(order), top));
        std::vector<std::vector<Index>> singles;
        for (const Vertex group : order) {
            for (const Index input : groups_[group]) {
                singles.push_back({input});
            }
        }
        const std::vector<double> alone = effects(row, chosen, singles);
        std::vector<Reason> reasons;
        for (auto own = alone.begin(); const Vertex group : order) {
            const std::vector<Index>& inputs = groups_[group];
            // A category is a better reason where the example has it.
            const auto weight = [&](Vertex n) {
                const bool absent = columns_[inputs[n]].kind != ChannelColumn::Kind::number &&
                                    row(0, inputs[n]) == 0;
                return std::pair(!absent, own[n] * joint[group]);
            };
            const Index lead =
                inputs[std::ranges::max(first_vertices(std::ssize(inputs)), {}, weight)];
            own += std::ssize(inputs);
            const ChannelColumn& shown = columns_[lead];
            Reason& reason = reasons.emplace_back(Reason{.path = shown.path,
                                                         .column = shown.column,
                                                         .statistic = shown.statistic,
                                                         .effect = joint[group],
                                                         .inputs = {lead}});
            const bool empty = shown.words.empty() && !shown.path.empty() &&
                               !shown.column.empty() &&
                               std::ranges::all_of(inputs, [&](Index n) { return row(0, n) == 0; });
            describe_reason(row, usual_, columns_, empty, reason);
            reason.inputs = inputs;
        }
        return reasons;
    }

private:
    const ForecastTask& task_;
    const TimedModule<float>& model_;
    Matrix<float> usual_;
    std::vector<ChannelColumn> columns_;
    std::vector<std::vector<Index>> groups_;
};

}  // namespace hgnn::detail
