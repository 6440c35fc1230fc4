// The history of a data set, as a run's model reads it at one time.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <mutex>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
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
#include "hgnn/tasks/forecasts/history_change.hpp"
#include "hgnn/tasks/forecasts/summary_columns.hpp"
#include "hgnn/time/last_row.hpp"
#include "hgnn/train/timed_task.hpp"

namespace hgnn::detail {

/// What a forecast is about.
struct Subject {
    std::string id{};
    Time time = 0;
    bool unknown = false;  ///< nothing speaks for any answer

    static auto members(auto& self) { return std::tie(self.id, self.time, self.unknown); }
};

inline std::vector<Prediction<float>> make_forecasts(
    const ForecastRun<>& run, Inference<float> output,
    const std::function<Subject(Index)>& subject_of) {
    const std::vector<Vertex> rows = first_vertices(output.logits.rows());
    std::vector<Subject> subjects(rows.size());
    std::ranges::transform(rows, subjects.begin(), subject_of);
    std::vector<Vertex> unknown;
    std::ranges::copy_if(rows, std::back_inserter(unknown),
                         [&](Vertex row) { return subjects[row].unknown; });
    run.objective.answer_trivially(rows, unknown, output.logits);
    auto predictions = make_predictions(run.objective, run.class_names, output,
                                        [&](Index row) { return std::move(subjects[row].id); });
    for (const Vertex row : rows) {
        predictions[row].evidence = !subjects[row].unknown;
        predictions[row].time = format_time(subjects[row].time, run.model->shape().dates);
    }
    return predictions;
}

/// The data has so many of ForecastTask::needed_ids.
inline void require_needed_ids(const ForecastRun<>& run, std::size_t present) {
    require<DataError>(2 * present >= run.needed_ids.size(), "the data lacks most of the ",
                       run.model->shape().type,
                       " ids of training. A forecast of this run also reads the rows of others, "
                       "through what they share; ",
                       "give it the whole tables, or train with `order` 1");
}

/// Its examples are the vertices of the run's type that exist by the time asked for.
class ForecastServing final : public Serving {
public:
    using Task = ForecastTask;

    ForecastServing(const std::shared_ptr<const ForecastRun<>>& run, TimedDataset<> data,
                    const PredictorOptions& options, const Freeze& freeze = {})
        : ForecastServing(run, std::make_shared<const LiveHistory>(*run, std::move(data), freeze),
                          options) {}

    ForecastServing(std::shared_ptr<const ForecastRun<>> run,
                    std::shared_ptr<const LiveHistory> live, const PredictorOptions& options)
        : ForecastServing(std::shared_ptr<const Fixed>(), std::move(live), options) {
        const auto fixed = std::make_shared<Fixed>(Fixed{std::move(run), Notes(options.strict)});
        fixed_ = fixed;
        require_training_rows();
        fixed->type = history().schema().vertex_type(type());
        check_types(*fixed->run, model().shape(), fixed->notes);
        fixed->blank =
            blank_row(loaded().encoding, type(), history().vertices(fixed->type).width());
        std::ranges::copy_if(
            history().schema().steps(), std::back_inserter(fixed->steps),
            [&](Step step) { return history().schema().from(step) == fixed->type; });
    }

    /// What stays the same at any time and after any rows.
    struct Fixed {
        std::shared_ptr<const ForecastRun<>> run;
        Notes notes;
        Index type = 0;  ///< of the examples
        Matrix<float> blank{};
        std::vector<Step> steps{};  ///< from that type
    };

    ForecastServing(std::shared_ptr<const Fixed> fixed, std::shared_ptr<const LiveHistory> live,
                    const PredictorOptions& options)
        : fixed_(std::move(fixed)), live_(std::move(live)), options_(options) {
        require(!options.at || std::isfinite(*options.at), "`at` must be a finite time");
    }

    [[nodiscard]] const std::vector<std::string>& notes() const override {
        return listing().notes.all();
    }
    /// Those that do not depend on the time asked for.
    [[nodiscard]] const std::vector<std::string>& data_notes() const { return fixed_->notes.all(); }
    [[nodiscard]] std::string type() const override { return model().shape().type; }
    [[nodiscard]] const Timeline& timeline() const { return loaded().timeline.value(); }
    [[nodiscard]] Index size() const override { return std::ssize(listing().examples); }

    [[nodiscard]] Vertex example(std::string_view id) const override {
        const std::vector<Example>& all = listing().examples;
        return static_cast<Vertex>(
            std::ranges::lower_bound(all, named(id).vertex, {}, &Example::vertex) - all.begin());
    }

    [[nodiscard]] std::shared_ptr<const Serving> at(const std::string& time) const override {
        PredictorOptions options = options_;
        options.at = time_named(time, timeline().dates, "`at`");
        return std::make_shared<const ForecastServing>(fixed_, live_, options);
    }

    [[nodiscard]] std::shared_ptr<const Serving> after_rows(
        const LiveTables& before, const LiveTables& after) const override {
        auto live = HistoryChange::apply(run(), *live_, before, after);
        return live ? std::make_shared<const ForecastServing>(fixed_, std::move(live), options_)
                    : nullptr;
    }

    [[nodiscard]] std::shared_ptr<const Serving> updated(const GraphUpdate& update) const override {
        Notes notes;
        const ForecastServing next(fixed_->run, TimedDataset<>(with_rows(loaded(), update, notes)),
                                   options_);
        const auto fixed = std::make_shared<Fixed>(*next.fixed_);
        std::ranges::for_each(notes.all(),
                              [&](const std::string& note) { fixed->notes.remark(note); });
        return std::make_shared<const ForecastServing>(fixed, next.live_, options_);
    }

    /// The model's output for any examples of this data.
    [[nodiscard]] Inference<float> outputs(std::span<const Example> examples) const {
        Inference<float> all{Matrix<float>(std::ssize(examples), model().shape().outputs)};
        for (Index first = 0; first < all.logits.rows(); first += at_once) {
            const auto part = examples.subspan(first, std::min(at_once, all.logits.rows() - first));
            const Matrix<float> summaries = model().summarise(history(), part);
            const Inference<float> output =
                infer(model(), {&history(), part, &summaries}, first_vertices(std::ssize(part)));
            all.embeddings.resize(all.logits.rows(), output.embeddings.cols());
            all.logits.middleRows(first, output.logits.rows()) = output.logits;
            all.embeddings.middleRows(first, output.embeddings.rows()) = output.embeddings;
        }
        return all;
    }

    [[nodiscard]] std::vector<Prediction<float>> predict(
        std::span<const Vertex> numbers) const override {
        const std::vector<Example> examples = examples_of(numbers);
        return predictions_of(examples, outputs(examples));
    }

    [[nodiscard]] std::vector<Prediction<float>> predict_ids(Ids ids) const override {
        std::vector<Example> examples(ids.size());
        std::ranges::transform(ids, examples.begin(),
                               [&](const std::string& id) { return named(id); });
        return predictions_of(examples, outputs(examples));
    }

    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const override {
        const Example one = named(id);
        return explained({&one, 1}, std::numeric_limits<Index>::max())[0].reasons;
    }

    [[nodiscard]] std::vector<Explanation> explain_all(Index top) const override {
        return explained(listing().examples, top);
    }

    /// All that there are at the time asked for.
    [[nodiscard]] const std::vector<Example>& examples() const { return listing().examples; }

    /// Whether nothing speaks for any answer. A question is also asked of those who have done
    /// nothing yet, and its model has learned from such.
    [[nodiscard]] bool is_unknown(const Example& example) const {
        const float* features = history().vertices(fixed_->type).features(example.vertex);
        return !live_->population &&
               std::equal(features, features + fixed_->blank.size(), fixed_->blank.data()) &&
               !has_edge_before(example.vertex, example.time);
    }

    [[nodiscard]] std::string_view id_of(Vertex vertex) const {
        return live_->id(fixed_->type, vertex);
    }

private:
    struct Listing {
        std::vector<Example> examples;  // by vertex
        Notes notes;
    };

    static constexpr Index at_once = 16'384;  // which bounds the memory of the summaries

    [[nodiscard]] const ForecastRun<>& run() const { return *fixed_->run; }
    [[nodiscard]] const TimedModule<float>& model() const { return *run().model; }
    [[nodiscard]] const History<float>& history() const { return live_->history; }
    [[nodiscard]] const Dataset<float>& loaded() const { return *live_->data; }

    [[nodiscard]] std::vector<Explanation> explained(std::span<const Example> examples,
                                                     Index top) const {
        const ForecastReasons finder(run(), model());
        std::vector<Explanation> all(examples.size());
        for (std::size_t first = 0; first < examples.size(); first += at_once) {
            const auto part =
                examples.subspan(first, std::min<std::size_t>(at_once, examples.size() - first));
            const Matrix<float> summaries = model().summarise(history(), part);
            auto predictions = predictions_of(part, infer(model(), {&history(), part, &summaries},
                                                          first_vertices(summaries.rows())));
            parallel_tasks(summaries.rows(), [&](Index n, int /*worker*/) {
                if (predictions[n].evidence) {
                    all[first + n].reasons = finder.of(
                        summaries.row(n), explained_class(run().class_names, predictions[n]), top);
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
            chosen.push_back(listing().examples[number]);
        }
        return chosen;
    }

    [[nodiscard]] std::vector<Prediction<float>> predictions_of(std::span<const Example> examples,
                                                                Inference<float> output) const {
        return make_forecasts(run(), std::move(output), [&](Index row) {
            return Subject{std::string(id_of(examples[row].vertex)), examples[row].time,
                           is_unknown(examples[row])};
        });
    }

    /// The run holds no rows, so it cannot stand in for those that its answers read.
    void require_training_rows() const {
        const std::vector<std::uint64_t>& needed = run().needed_ids;
        if (needed.empty() || !loaded().graph.schema().has_vertex_type(type())) {
            return;
        }
        std::size_t present = 0;
        for (Index vertex = 0; vertex < ids().size(); ++vertex) {
            present += std::ranges::binary_search(needed, id_digest(ids()[vertex])) ? 1 : 0;
        }
        require_needed_ids(run(), present);
    }

    [[nodiscard]] const IdTable& ids() const {
        return loaded().graph.ids(loaded().graph.schema().vertex_type(type()));
    }

    /// The model reads what it was trained on, so the data must have it in the same form, or not at
    /// all.
    void check_types(const Task& task, const HistoryShape& shape, Notes& notes) const {
        const Schema& schema = shape.schema();
        const Schema& given = loaded().graph.schema();
        require(given.has_vertex_type(type()), "the data has no '", type(),
                "', the type that the run is about");
        require(timeline().dates == shape.dates, "the run was trained on times that are ",
                shape.dates ? "dates" : "plain numbers", ", and these are not");
        const auto check = [&](const std::string& name, const std::string& key,
                               const FeatureLayout& trained, const RowValues<float>& rows) {
            require_trained_features(name, rows.width(), loaded().encoding, key, trained.width,
                                     trained.columns);
        };
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            if (const std::string& name = schema.vertex_types()[type];
                history().vertex_count(type) > 0) {
                check(name, name, shape.vertex_features[type], history().vertices(type));
            }
        }
        std::vector<bool> present(schema.edge_type_count());
        for (Index n = 0; const auto own :
                          match_edge_types(loaded().graph, schema, true, notes, past_labels_name)) {
            if (const std::string& name = given.edge_types()[n++].name; own) {
                present[*own] = true;
                check(name, edge_encoding_key(name), shape.edge_features[*own],
                      history().edges(*own));
            }
        }
        for (const Step step : schema.steps()) {
            const auto profile =
                std::ranges::find(shape.steps, schema.name(step), &StepProfile::name);
            require(profile == shape.steps.end() || profile->pace == 0 ||
                        !present[step.edge_type] || history().has_times(step),
                    "the '", schema.type_of(step).name,
                    "' edges had times in training, and have none here, so a forecast would see "
                    "the future");
        }
        if (task.horizon && timeline().examples.empty() && !timeline().asked) {
            notes.add("the run reads past labels, and the data has none");
        }
    }

    [[nodiscard]] bool has_edge_before(Vertex vertex, Time time) const {
        return std::ranges::any_of(fixed_->steps, [&](Step step) {
            return !history().before(step, vertex, time).empty();
        });
    }

    [[nodiscard]] bool at_own_times() const {
        return run().at_own_times && !options_.at &&
               history().vertices(fixed_->type).loaded().timed;
    }

    [[nodiscard]] Time time() const {
        return options_.at ? *options_.at : live_->last_row.next(loaded(), run().learned_until);
    }

    /// None if the vertex is no example at the time asked for.
    [[nodiscard]] std::optional<Example> example_of(Vertex vertex) const {
        const Time own = at_own_times() ? history().vertices(fixed_->type).time(vertex) : never;
        const Example example{vertex, std::isfinite(own) ? dated(own) : time()};
        // A vertex of which only later edges tell is itself the future.
        const bool exists = live_->population
                                ? live_->population->asks(example)
                                : history().sees_own_vertex(fixed_->type, example) &&
                                      !(is_unknown(example) && has_edge_before(vertex, never));
        return exists ? std::optional(example) : std::nullopt;
    }

    [[nodiscard]] Example named(std::string_view id) const {
        auto vertex = live_->find(fixed_->type, id);
        if (const auto other = vertex ? std::nullopt : other_spelling(id);
            other && live_->find(fixed_->type, *other) && !has_fractions(ids())) {
            vertex = live_->find(fixed_->type, *other);
        }
        if (!vertex) {
            fail("the graph has no ", type(), " with the id '", id, "'");
        }
        const auto example = example_of(*vertex);
        if (!example) {
            fail("the ", type(), " '", id, "' does not exist yet at that time",
                 live_->population ? ", or does not meet the question's condition" : "");
        }
        return *example;
    }

    /// It takes a pass over all vertices, so it waits for a call that needs it.
    [[nodiscard]] const Listing& listing() const {
        std::call_once(listed_, [&] { listing_ = list_examples(); });
        return listing_;
    }

    [[nodiscard]] Listing list_examples() const {
        Listing own{{}, fixed_->notes};
        std::vector<Vertex> unknown;
        for (Vertex vertex = 0; vertex < history().vertex_count(fixed_->type); ++vertex) {
            if (const auto example = example_of(vertex)) {
                own.examples.push_back(*example);
                unknown.insert(unknown.end(), is_unknown(*example) ? 1 : 0, vertex);
            }
        }
        if (!options_.at) {
            own.notes.remark(
                at_own_times()
                    ? concat("each ", type(), " is forecast as of its own time, as in training")
                    : concat("forecasts are as of ", format_time(time(), timeline().dates)));
        }
        const Time until =
            run().answers_until.value_or(run().learned_until + run().horizon.value_or(0));
        if (!at_own_times() && (run().answers_until ? time() < until : time() <= until)) {
            own.notes.remark("the run has learned from labels known up to ",
                             format_time(until, timeline().dates),
                             ", so forecasts for that time are better than any could have been");
        }
        if (!unknown.empty()) {
            own.notes.remark(type(),
                             " ids with no evidence (no earlier edge and no feature), given the "
                             "trivial answer: ",
                             unknown.size(), " (first ", excerpt(id_of(unknown[0])), ")");
        }
        return own;
    }

    std::shared_ptr<const Fixed> fixed_;
    std::shared_ptr<const LiveHistory> live_;
    PredictorOptions options_;
    mutable std::once_flag listed_;
    mutable Listing listing_;
};

}  // namespace hgnn::detail
