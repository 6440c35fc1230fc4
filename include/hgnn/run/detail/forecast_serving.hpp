// The history of a data set, as a run's model reads it at one time.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/notes.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/graph/evidence.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/summary_columns.hpp"
#include "hgnn/run/forecasting.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/train/timed_task.hpp"

namespace hgnn::detail {

/// Just after the last vertex or edge.
template <Real Scalar>
Time after_last_row(const Dataset<Scalar>& data, Time otherwise) {
    Time last = always;
    const auto include = [&](const std::vector<Time>& times) {
        for (const Time time : times) {
            last = time != never ? std::max(last, time) : last;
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
    return timeline.dates || last == std::floor(last) ? last + 1 : std::nextafter(last, never);
}

/// Its examples are the vertices of the run's type that exist by the time asked for.
template <Real Scalar>
class ForecastServing {
public:
    using Task = Forecasting<Scalar>;

    ForecastServing(const Task& task, const SavedTimedModel auto& model, TimedDataset<Scalar> data,
                    const PredictorOptions& options)
        : data_(std::make_shared<const Dataset<Scalar>>(std::move(data))),
          type_(model.shape().type),
          notes_(options.strict),
          history_(*data_, model.shape().schema(), task.past_labels(timeline())) {
        check_types(task, model.shape());
        data_notes_ = notes_.all();
        list_examples(task, options.at);
    }

    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_.all(); }
    /// Those that do not depend on the time asked for.
    [[nodiscard]] const std::vector<std::string>& data_notes() const { return data_notes_; }
    [[nodiscard]] const std::string& type() const { return type_; }
    [[nodiscard]] const Timeline& timeline() const { return data_->timeline.value(); }
    [[nodiscard]] Index size() const { return std::ssize(examples_); }

    [[nodiscard]] Vertex example(std::string_view id) const {
        const Vertex vertex = data_->graph.vertex(type_, known_spelling(ids(), id));
        const auto found = std::ranges::lower_bound(examples_, vertex, {}, &Example::vertex);
        require(found != examples_.end() && found->vertex == vertex, "the ", type_, " '", id,
                "' does not exist yet at that time");
        return static_cast<Vertex>(found - examples_.begin());
    }

    /// The model's output for any examples of this data.
    template <SavedTimedModel M>
    [[nodiscard]] Inference<Scalar> outputs(const M& model,
                                            std::span<const Example> examples) const {
        constexpr Index at_once = 4096;  // which bounds the memory of the summaries
        Inference<Scalar> all{Matrix<Scalar>(std::ssize(examples), model.shape().outputs)};
        for (Index first = 0; first < all.logits.rows(); first += at_once) {
            const auto part = examples.subspan(first, std::min(at_once, all.logits.rows() - first));
            Matrix<Scalar> summaries;
            if constexpr (hooks::Summarises<M>) {
                summaries = model.summarise(history_, part);
            }
            const Inference<Scalar> output =
                infer(model, {&history_, part, &summaries}, first_vertices(std::ssize(part)));
            all.embeddings.resize(all.logits.rows(), output.embeddings.cols());
            all.logits.middleRows(first, output.logits.rows()) = output.logits;
            all.embeddings.middleRows(first, output.embeddings.rows()) = output.embeddings;
        }
        return all;
    }

    template <SavedTimedModel M>
    [[nodiscard]] std::vector<Prediction<Scalar>> answers(const Task& task, const M& model,
                                                          std::span<const Vertex> numbers) const {
        std::vector<Example> chosen;
        for (const Vertex number : numbers) {
            require_in_range(number, size(), "example");
            chosen.push_back(examples_[number]);
        }
        Inference<Scalar> output = outputs(model, chosen);
        task.objective.answer_trivially(numbers, unknown_, output.logits);
        auto predictions =
            make_predictions(task.objective, task.class_names, output,
                             [&](Index row) { return std::string(ids()[chosen[row].vertex]); });
        for (std::size_t row = 0; row < chosen.size(); ++row) {
            predictions[row].evidence = !std::ranges::binary_search(unknown_, numbers[row]);
            predictions[row].time = format_time(chosen[row].time, timeline().dates);
        }
        return predictions;
    }

    /// A column's summaries stand in for one another, so its effect is that of all of them along
    /// one path. The one that has the most effect alone, in that direction, gives the value shown.
    template <SavedTimedModel M>
    [[nodiscard]] std::vector<Reason> reasons([[maybe_unused]] const Task& task,
                                              [[maybe_unused]] const M& model,
                                              [[maybe_unused]] Vertex number) const {
        if constexpr (hooks::Summarises<M>) {
            if (std::ranges::binary_search(unknown_, number)) {
                return {};
            }
            const Matrix<Scalar> row = model.summarise(history_, {&examples_.at(number), 1});
            const auto logits_of = [&](const Matrix<Scalar>& rows) {
                return infer(model, {&history_, {}, &rows}, first_vertices(rows.rows())).logits;
            };
            const auto labels = answers(task, model, {&number, 1})[0].labels;
            const Index chosen = labels.empty() ? 0
                                                : std::ranges::find(task.class_names, labels[0]) -
                                                      task.class_names.begin();
            const auto answer = [&](const Matrix<Scalar>& rows) {
                return explained_answers(task.objective, logits_of(rows), chosen);
            };
            std::vector<ChannelColumn> columns =
                summary_columns(model.shape(), task.class_names, task.objective);
            const std::vector<Reason> single =
                find_reasons<Scalar>(row, model.usual_summaries(), columns, answer);
            for (ChannelColumn& column : columns) {
                column.statistic.clear();
            }
            std::vector<Reason> joint =
                find_reasons<Scalar>(row, model.usual_summaries(), columns, answer);
            for (Reason& reason : joint) {
                const auto lead = std::ranges::find_if(single, [&](const Reason& one) {
                    return one.path == reason.path && one.column == reason.column &&
                           one.effect * reason.effect > 0;
                });
                if (lead != single.end()) {
                    reason = {lead->path,      lead->column, lead->category,
                              lead->statistic, lead->value,  lead->usual,
                              reason.effect,   lead->text,   reason.inputs};
                }
            }
            return joint;
        } else {
            fail("`model` ", M::name, " gives no reasons for forecasts; paths does");
        }
    }

private:
    [[nodiscard]] const IdTable& ids() const {
        return data_->graph.ids(data_->graph.schema().vertex_type(type_));
    }

    /// The model reads what it was trained on, so the data must have it in the same form, or not at
    /// all.
    void check_types(const Task& task, const HistoryShape& shape) {
        const Schema& schema = shape.schema();
        const Schema& given = data_->graph.schema();
        require(given.has_vertex_type(type_), "the data has no '", type_,
                "', the type that the run is about");
        require(timeline().dates == shape.dates, "the run was trained on times that are ",
                shape.dates ? "dates" : "plain numbers", ", and these are not");
        const auto check = [&](const std::string& name, const std::string& key,
                               const FeatureLayout& trained, const Matrix<Scalar>& features) {
            const auto columns = data_->encoding.find(key);
            require(features.cols() == trained.width &&
                        (columns == data_->encoding.end() || columns->second == trained.columns),
                    "the features of '", name,
                    "' are not those of training; load the data with load_data_for");
        };
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            if (const std::string& name = schema.vertex_types()[type];
                history_.vertex_count(type) > 0) {
                check(name, name, shape.vertex_features[type], history_.features(type));
            }
        }
        std::vector<bool> present(schema.edge_type_count());
        for (const EdgeType& type : given.edge_types()) {
            if (const auto own = same_edge_type(schema, given, type)) {
                present[*own] = true;
                check(type.name, edge_encoding_key(type.name), shape.edge_features[*own],
                      history_.edge_features(*own));
            } else {
                notes_.add("the edges of the type '", type.name,
                           "', which training never saw, are left out");
            }
        }
        std::vector<bool> expected = present;
        for (Index type = 0; type < schema.edge_type_count(); ++type) {
            expected[type] = present[type] || schema.edge_types()[type].name == past_labels_name;
        }
        note_absent_edge_types(schema, expected, notes_);
        for (const Step step : schema.steps()) {
            const auto profile =
                std::ranges::find(shape.steps, schema.name(step), &StepProfile::name);
            require(profile == shape.steps.end() || profile->pace == 0 ||
                        !present[step.edge_type] || history_.has_times(step),
                    "the '", schema.type_of(step).name,
                    "' edges had times in training, and have none here, so a forecast would see "
                    "the future");
        }
        if (task.horizon && timeline().examples.empty()) {
            notes_.add("the run reads past labels, and the data has none");
        }
    }

    [[nodiscard]] bool has_edge_before(Index type, Vertex vertex, Time time) const {
        return std::ranges::any_of(steps_, [&](Step step) {
            return history_.schema().from(step) == type &&
                   !history_.before(step, vertex, time).empty();
        });
    }

    void list_examples(const Task& task, std::optional<Time> at) {
        const Index type = history_.schema().vertex_type(type_);
        const std::span<const Time> times = history_.times(type);
        const bool own_times = task.at_own_times && !at && !times.empty();
        const Time time = at ? *at : after_last_row(*data_, task.learned_until);
        require(std::isfinite(time), "`at` must be a finite time");
        const Matrix<Scalar>& features = history_.features(type);
        const Matrix<Scalar> blank = blank_row<Scalar>(data_->encoding, type_, features.cols());
        for (Vertex vertex = 0; vertex < features.rows(); ++vertex) {
            const Example example{vertex,
                                  own_times && std::isfinite(times[vertex]) ? times[vertex] : time};
            const bool unknown =
                features.row(vertex) == blank && !has_edge_before(type, vertex, example.time);
            // A vertex of which only later edges tell is itself the future.
            if (history_.sees_own_vertex(type, example) &&
                !(unknown && has_edge_before(type, vertex, never))) {
                unknown_.insert(unknown_.end(), unknown ? 1 : 0, static_cast<Vertex>(size()));
                examples_.push_back(example);
            }
        }
        if (!at) {
            notes_.remark(
                own_times
                    ? concat("each ", type_, " is forecast as of its own time, as in training")
                    : concat("forecasts are as of ", format_time(time, timeline().dates)));
        }
        if (!own_times && time <= task.learned_until + task.horizon.value_or(0)) {
            notes_.remark(
                "the run has learned from labels known up to ",
                format_time(task.learned_until + task.horizon.value_or(0), timeline().dates),
                ", so forecasts for that time are better than any could have been");
        }
        if (!unknown_.empty()) {
            notes_.remark(type_,
                          " ids with no evidence (no earlier edge and no feature), given the "
                          "trivial answer: ",
                          unknown_.size(), " (first ",
                          excerpt(ids()[examples_[unknown_[0]].vertex]), ")");
        }
    }

    std::shared_ptr<const Dataset<Scalar>> data_;  // which history_ refers to, also in a copy
    std::string type_;
    Notes notes_;
    std::vector<std::string> data_notes_;
    History<Scalar> history_;
    std::vector<Step> steps_ = history_.schema().steps();
    std::vector<Example> examples_;  // by vertex
    std::vector<Vertex> unknown_;    // the examples without evidence
};

}  // namespace hgnn::detail
