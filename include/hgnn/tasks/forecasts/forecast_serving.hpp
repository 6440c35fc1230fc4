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

#include "hgnn/core/notes.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/graph/asked.hpp"
#include "hgnn/run/detail/evidence.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/predictions.hpp"
#include "hgnn/run/detail/timed_update.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/tasks/forecasts/forecast_reasons.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"
#include "hgnn/tasks/forecasts/summary_columns.hpp"
#include "hgnn/time/last_row.hpp"
#include "hgnn/train/timed_task.hpp"

namespace hgnn::detail {

/// Its examples are the vertices of the run's type that exist by the time asked for.
class ForecastServing final : public Serving {
public:
    using Task = ForecastTask;

    ForecastServing(std::shared_ptr<const ForecastRun<>> run, TimedDataset<> data,
                    const PredictorOptions& options, const Freeze& freeze = {})
        : run_(std::move(run)),
          data_(std::make_shared<const Dataset<float>>(std::move(data))),
          type_(model().shape().type),
          options_(options),
          notes_(options.strict),
          history_(*data_, model().shape().schema(), run_->past_labels(timeline()), freeze) {
        require_training_rows();
        check_types(*run_, model().shape());
        data_notes_ = notes_.all();
        list_examples(*run_, options.at);
    }

    [[nodiscard]] const std::vector<std::string>& notes() const override { return notes_.all(); }
    /// Those that do not depend on the time asked for.
    [[nodiscard]] const std::vector<std::string>& data_notes() const { return data_notes_; }
    [[nodiscard]] std::string type() const override { return type_; }
    [[nodiscard]] const Timeline& timeline() const { return data_->timeline.value(); }
    [[nodiscard]] Index size() const override { return std::ssize(examples_); }

    [[nodiscard]] Vertex example(std::string_view id) const override {
        const Vertex vertex = data_->graph.vertex(type_, known_spelling(ids(), id));
        const auto found = std::ranges::lower_bound(examples_, vertex, {}, &Example::vertex);
        require(found != examples_.end() && found->vertex == vertex, "the ", type_, " '", id,
                "' does not exist yet at that time",
                timeline().asked ? ", or does not meet the question's condition" : "");
        return static_cast<Vertex>(found - examples_.begin());
    }

    [[nodiscard]] std::shared_ptr<const Serving> updated(const GraphUpdate& update) const override {
        Notes notes;
        const auto next = std::make_shared<ForecastServing>(
            run_, TimedDataset<>(with_rows(*data_, update, notes)), options_);
        std::ranges::for_each(notes.all(),
                              [&](const std::string& note) { next->notes_.remark(note); });
        return next;
    }

    /// The model's output for any examples of this data.
    [[nodiscard]] Inference<float> outputs(std::span<const Example> examples) const {
        Inference<float> all{Matrix<float>(std::ssize(examples), model().shape().outputs)};
        for (Index first = 0; first < all.logits.rows(); first += at_once) {
            const auto part = examples.subspan(first, std::min(at_once, all.logits.rows() - first));
            const Matrix<float> summaries = model().summarise(history_, part);
            const Inference<float> output =
                infer(model(), {&history_, part, &summaries}, first_vertices(std::ssize(part)));
            all.embeddings.resize(all.logits.rows(), output.embeddings.cols());
            all.logits.middleRows(first, output.logits.rows()) = output.logits;
            all.embeddings.middleRows(first, output.embeddings.rows()) = output.embeddings;
        }
        return all;
    }

    [[nodiscard]] std::vector<Prediction<float>> predict(
        std::span<const Vertex> numbers) const override {
        return predictions_of(numbers, outputs(examples_of(numbers)));
    }

    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const override {
        const Vertex number = example(id);
        return explained({&number, 1}, std::numeric_limits<Index>::max())[0].reasons;
    }

    [[nodiscard]] std::vector<Explanation> explain_all(Index top) const override {
        return explained(first_vertices(size()), top);
    }

    [[nodiscard]] std::string_view id_of(Vertex vertex) const { return ids()[vertex]; }

private:
    static constexpr Index at_once = 16'384;  // which bounds the memory of the summaries

    [[nodiscard]] const TimedModule<float>& model() const { return *run_->model; }

    [[nodiscard]] std::vector<Explanation> explained(std::span<const Vertex> numbers,
                                                     Index top) const {
        const ForecastReasons finder(*run_, model());
        std::vector<Explanation> all(numbers.size());
        for (std::size_t first = 0; first < numbers.size(); first += at_once) {
            const auto part =
                numbers.subspan(first, std::min<std::size_t>(at_once, numbers.size() - first));
            const std::vector<Example> chosen = examples_of(part);
            const Matrix<float> summaries = model().summarise(history_, chosen);
            auto predictions = predictions_of(part, infer(model(), {&history_, chosen, &summaries},
                                                          first_vertices(summaries.rows())));
            parallel_tasks(summaries.rows(), [&](Index n, int /*worker*/) {
                if (predictions[n].evidence) {
                    all[first + n].reasons = finder.of(
                        summaries.row(n), explained_class(run_->class_names, predictions[n]), top);
                }
                all[first + n].prediction = std::move(predictions[n]);
            });
        }
        return all;
    }

    [[nodiscard]] std::vector<Example> examples_of(std::span<const Vertex> numbers) const {
        std::vector<Example> chosen;
        for (const Vertex number : numbers) {
            require_in_range(number, size(), "example");
            chosen.push_back(examples_[number]);
        }
        return chosen;
    }

    [[nodiscard]] std::vector<Prediction<float>> predictions_of(std::span<const Vertex> numbers,
                                                                Inference<float> output) const {
        run_->objective.answer_trivially(numbers, unknown_, output.logits);
        auto predictions = make_predictions(
            run_->objective, run_->class_names, output,
            [&](Index row) { return std::string(ids()[examples_[numbers[row]].vertex]); });
        for (std::size_t row = 0; row < numbers.size(); ++row) {
            predictions[row].evidence = !std::ranges::binary_search(unknown_, numbers[row]);
            predictions[row].time = format_time(examples_[numbers[row]].time, timeline().dates);
        }
        return predictions;
    }

    /// The run holds no rows, so it cannot stand in for those that its answers read.
    void require_training_rows() const {
        const std::vector<std::uint64_t>& needed = run_->needed_ids;
        if (needed.empty() || !data_->graph.schema().has_vertex_type(type_)) {
            return;
        }
        std::size_t present = 0;
        for (Index vertex = 0; vertex < ids().size(); ++vertex) {
            present += std::ranges::binary_search(needed, id_digest(ids()[vertex])) ? 1 : 0;
        }
        require<DataError>(2 * present >= needed.size(), "the data lacks most of the ", type_,
                           " ids of training. A forecast of this run also reads the rows of "
                           "others, through what they share; ",
                           "give it the whole tables, or train with `order` 1");
    }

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
                               const FeatureLayout& trained, const Matrix<float>& features) {
            require_trained_features(name, features.cols(), data_->encoding, key, trained.width,
                                     trained.columns);
        };
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            if (const std::string& name = schema.vertex_types()[type];
                history_.vertex_count(type) > 0) {
                check(name, name, shape.vertex_features[type], history_.features(type));
            }
        }
        std::vector<bool> present(schema.edge_type_count());
        for (Index n = 0; const auto own :
                          match_edge_types(data_->graph, schema, true, notes_, past_labels_name)) {
            if (const std::string& name = given.edge_types()[n++].name; own) {
                present[*own] = true;
                check(name, edge_encoding_key(name), shape.edge_features[*own],
                      history_.edge_features(*own));
            }
        }
        for (const Step step : schema.steps()) {
            const auto profile =
                std::ranges::find(shape.steps, schema.name(step), &StepProfile::name);
            require(profile == shape.steps.end() || profile->pace == 0 ||
                        !present[step.edge_type] || history_.has_times(step),
                    "the '", schema.type_of(step).name,
                    "' edges had times in training, and have none here, so a forecast would see "
                    "the future");
        }
        if (task.horizon && timeline().examples.empty() && !timeline().asked) {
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
        const Matrix<float>& features = history_.features(type);
        const Matrix<float> blank = blank_row(data_->encoding, type_, features.cols());
        for (Vertex vertex = 0; vertex < features.rows(); ++vertex) {
            const Example example{
                vertex, own_times && std::isfinite(times[vertex]) ? dated(times[vertex]) : time};
            // A question is also asked of those who have done nothing yet, and its model has
            // learned from such.
            const bool unknown = !timeline().asked && features.row(vertex) == blank &&
                                 !has_edge_before(type, vertex, example.time);
            // A vertex of which only later edges tell is itself the future.
            if (timeline().asked ? timeline().asked->asks(example)
                                 : history_.sees_own_vertex(type, example) &&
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
        const Time until =
            task.answers_until.value_or(task.learned_until + task.horizon.value_or(0));
        if (!own_times && (task.answers_until ? time < until : time <= until)) {
            notes_.remark("the run has learned from labels known up to ",
                          format_time(until, timeline().dates),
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

    std::shared_ptr<const ForecastRun<>> run_;
    std::shared_ptr<const Dataset<float>> data_;  // which history_ refers to, also in a copy
    std::string type_;
    PredictorOptions options_;
    Notes notes_;
    std::vector<std::string> data_notes_;
    History<float> history_;
    std::vector<Step> steps_ = history_.schema().steps();
    std::vector<Example> examples_;  // by vertex
    std::vector<Vertex> unknown_;    // the examples without evidence
};

}  // namespace hgnn::detail
