// The task of forecasting on one data set: its history, its paths and its model.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/time.hpp"
#include "hgnn/graph/asked.hpp"
#include "hgnn/inputs/window_channels.hpp"
#include "hgnn/report/report.hpp"
#include "hgnn/report/result_sections.hpp"
#include "hgnn/tasks/forecasts/forecast_options.hpp"
#include "hgnn/tasks/forecasts/forecast_sections.hpp"
#include "hgnn/train/doubts.hpp"
#include "hgnn/train/refit.hpp"

namespace hgnn::detail {

/// For data that has only its examples: what their pasts have given.
struct PastElsewhere : Elsewhere {
    std::optional<HistoryShape> of_sample;  ///< which has the steps, the paths and the first time
    WindowOptions chosen;                   ///< its summaries
    std::shared_ptr<const Matrix<float>> summaries;
};

inline const PastElsewhere* past_elsewhere(const Dataset<float>& data) {
    return dynamic_cast<const PastElsewhere*>(data.elsewhere.get());
}

/// A TimedTask with the graph that names its examples.
struct NamedTimedTask : TimedTask<float> {
    const Dataset<float>* data;
    const ForecastOptions* options;
};

/// Refers to the data and the options.
class ForecastTraining {
public:
    static constexpr int usual_order = 2;
    static constexpr int order_of_windows = 3;

    ForecastTraining(const TimedDataset<float>& data, const ForecastOptions& options)
        : data_(data),
          timeline_(data.timeline.value()),
          options_(options),
          task_(make_task()),
          history_(data, make_schema(), task_.past_labels(timeline_), freeze()),
          examples_(history_, timeline_, options.task),
          shape_(make_shape()) {
        if (!data.earlier_rules && reads_other_examples()) {
            task_.needed_ids = sample_of_ids();
        }
    }
    ForecastTraining(const ForecastTraining&) = delete;
    ForecastTraining& operator=(const ForecastTraining&) = delete;
    ~ForecastTraining() = default;

    [[nodiscard]] ForecastTask& task() { return task_; }
    [[nodiscard]] const History<float>& history() const { return history_; }
    [[nodiscard]] const HistoryShape& shape() const { return shape_; }

    /// A number must shrink towards the usual as its evidence grows stale, which only training on
    /// stale data teaches. Which examples are the likelier ones is better learned from fresh data.
    [[nodiscard]] Freeze freeze() const {
        const Time lasting = std::max(timeline_.examples.back().time - options_.frozen_at, 0.0);
        return {options_.frozen_at, timeline_.labels.numeric() ? lasting : 0};
    }

    /// The bytes that the summaries of all examples take.
    [[nodiscard]] double summary_bytes(const HistoryShape& shape) const {
        return static_cast<double>(timeline_.examples.size() * sizeof(float)) *
               static_cast<double>(summary_count(shape));
    }

    [[nodiscard]] std::shared_ptr<TimedModule<float>> make(const TimedKind& kind,
                                                           const ModelOptions& options) const {
        const auto budget = static_cast<double>(options_.memory_budget);
        require<LimitError>(!kind.traits.summarises || summary_bytes(shape_) <= budget,
                            "the summaries of ", timeline_.examples.size(), " examples need ",
                            format_bytes(summary_bytes(shape_)),
                            ", which passes the memory budget of ", format_bytes(budget),
                            ". Raise `memory_budget`, or train with a lower `order`");
        return kind.make(shape_, options);
    }

    [[nodiscard]] NamedTimedTask prepared_for(const TimedModule<float>& model) const {
        report(options_.fit.progress,
               {"summarising", 0, 1, concat(shape_.paths.size(), " relations")});
        return {
            examples_.prepared_for(model, elsewhere_ != nullptr ? elsewhere_->summaries : nullptr),
            &data_, &options_};
    }

    [[nodiscard]] bool refits() const { return options_.refit && timeline_.asked; }

    /// Trains `fresh` on all examples, for as many epochs as were best for `scored`, which the task
    /// keeps.
    std::shared_ptr<TimedModule<float>> refit(std::shared_ptr<TimedModule<float>> scored,
                                              std::shared_ptr<TimedModule<float>> fresh,
                                              const NamedTimedTask& examples, Index epochs) {
        Timeline all{.examples = timeline_.examples, .labels = timeline_.labels};

        all.split.train = first_vertices(std::ssize(all.examples));

        train_on_all(*fresh, examples.split_as(all), options_.fit, epochs);
        task_.scored = std::move(scored);
        task_.answers_until = all.examples.back().time + timeline_.horizon.value_or(0);
        return fresh;
    }

    [[nodiscard]] Json settings() const {
        const Split& split = timeline_.split;
        Json settings = {{"train_examples", split.train.size()},
                         {"validation_examples", split.validation.size()},
                         {"test_examples", split.test.size()},
                         {"balance_classes", options_.task.balance_classes}};
        if (options_.task.batch_size > 0) {
            settings["batch_size"] = options_.task.batch_size;
        }
        if (options_.frozen_at != never) {
            settings["frozen_at"] = format_time(options_.frozen_at, timeline_.dates);
        }
        std::vector<std::string> decisions = options_.decisions;
        if (const std::vector<std::string> unseen = unseen_steps(); !unseen.empty()) {
            decisions.push_back(concat("no training example sees an edge of ", join(unseen),
                                       ": none is strictly before the example's time. If they are "
                                       "known by then, give the labels a later \"time\""));
        }
        if (!decisions.empty()) {
            settings["decisions"] = decisions;
        }
        return settings;
    }

    void fingerprint(Digest& digest) const {
        const Schema& schema = history_.schema();
        const auto add_matrix = [&](const Matrix<float>& matrix) {
            digest.add(std::span(matrix.data(), matrix.size()));
        };
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            add_matrix(*history_.vertices(type).loaded().features);
            digest.add(history_.vertices(type).loaded().times);
        }
        for (const Step step : schema.steps()) {
            add_matrix(*history_.edges(step.edge_type).loaded().features);
            for (Vertex vertex = 0; vertex < history_.vertex_count(schema.from(step)); ++vertex) {
                for (const auto& entry : history_.before(step, vertex, never)) {
                    digest.add(vertex).add(entry.time).add(entry.end);
                }
            }
        }
        if (elsewhere_ != nullptr) {
            add_matrix(*elsewhere_->summaries);
        }
        for (const auto* part : {&timeline_.split.train, &timeline_.split.validation}) {
            const LabelTargets targets = task_.objective.targets(timeline_.labels, *part);
            digest.add(targets.classes.offsets())
                .add(targets.classes.columns())
                .add(targets.outputs);
            for (const Vertex example : *part) {
                digest.add(timeline_.examples[example].vertex)
                    .add(timeline_.examples[example].time);
            }
        }
    }

    static void add_sections(Report& page, const ForecastTask& task,
                             const TimedModule<float>& model, const NamedTimedTask& examples) {
        const HeteroGraph& graph = examples.data->graph;
        page.data = schema_section(*examples.data, model.shape().type);
        const auto shown = shown_examples(examples.split());
        ResultOptions options{
            .examples = "forecasts",
            .set = shown_set(examples.split()),
            .format_time = [&](Time time) { return format_time(time, model.shape().dates); }};
        std::vector<std::string> ids;
        for (const Vertex row : shown) {
            const Example& example = examples.inputs().examples[row];
            ids.emplace_back(
                graph.ids(graph.schema().vertex_type(model.shape().type))[example.vertex]);
            options.times.push_back(example.time);
        }
        page.results = result_sections(task.objective, examples.labels(), shown, ids,
                                       infer(model, examples.inputs(), shown), options);
        if (!examples.options->backtest.empty() && !examples.split().test.empty()) {
            std::vector<TimedScores> tests = examples.options->backtest;
            tests.push_back({options.times[0], score_sheet(examples.scores(model, shown))});
            page.results += backtest_section(tests, options.format_time);
        }
        if (model.traits.summarises) {
            page.results += importance_section(task, model, *examples.inputs().summaries, shown);
        }
    }

private:
    [[nodiscard]] Index summary_count(const HistoryShape& shape) const {
        const auto* windows = options_.model.get_if<WindowOptions>();
        return windows != nullptr ? WindowChannels(shape, windows->summaries).width()
                                  : PastChannels(shape).width();
    }

    [[nodiscard]] ForecastTask make_task() const {
        const Labels& labels = timeline_.labels;
        const Split& split = timeline_.split;
        require(!timeline_.examples.empty(), "the data set has no labels to train on");
        require(!split.train.empty(), "the split leaves no training example of the ",
                timeline_.examples.size());
        require(labels.numeric() || labels.classes() >= 2, "the labels have only one class");
        const auto times = timeline_.vertex_times.find(labels.type());
        constexpr Index most_label_features = 32;
        const bool at_once = timeline_.examples.front().time == timeline_.examples.back().time;
        const Vertex last =
            !at_once && !split.test.empty() && !data_.earlier_rules
                ? split.test[0] - 1
                : (split.validation.empty() ? split.train : split.validation).back();
        ForecastTask task{labels.class_names(),
                          Objective::fit(labels, split.train, options_.task.threshold),
                          data_.encoding,
                          options_.labels && !(timeline_.asked && timeline_.asked->rows.empty())
                              ? timeline_.horizon
                              : std::nullopt,
                          timeline_.examples[last].time,
                          times != timeline_.vertex_times.end() &&
                              std::ranges::all_of(timeline_.examples,
                                                  [&](const Example& example) {
                                                      return example.time ==
                                                             dated(times->second[example.vertex]);
                                                  }),
                          data_.earlier_rules,
                          data_.earlier_rules ? 0 : most_label_features};
        for (const auto* part : {&split.train, &split.validation}) {
            for (std::size_t n = 0; at_once && n < part->size(); ++n) {
                task.learned_at_once.emplace_back(id_of((*part)[n]));
            }
        }
        return task;
    }

    [[nodiscard]] std::string_view id_of(Vertex example) const {
        return data_.graph.ids(data_.graph.schema().vertex_type(
            timeline_.labels.type()))[timeline_.examples[example].vertex];
    }

    /// Whether some path comes to a vertex that several others share, and fans out from there.
    [[nodiscard]] bool reads_other_examples() const {
        const Schema& schema = shape_.schema();
        const auto many = [&](Step step) {
            const auto found =
                std::ranges::find(shape_.steps, schema.name(step), &StepProfile::name);
            return found != shape_.steps.end() && found->many;
        };
        for (Index n = 0; n < shape_.paths.size(); ++n) {
            const RelationPath& path = shape_.paths[n];
            const auto shared = std::ranges::find_if(path, [&](Step step) {
                return many({step.edge_type, !step.reversed && !schema.type_of(step).symmetric});
            });
            if (shared != path.end() && std::any_of(shared + 1, path.end(), many)) {
                return true;
            }
        }
        return false;
    }

    /// The least digests, which are a sample that does not depend on the order of the rows.
    [[nodiscard]] std::vector<std::uint64_t> sample_of_ids() const {
        constexpr std::size_t most = 64;
        std::set<std::uint64_t> least;
        for (const Vertex example : timeline_.split.train) {
            least.insert(id_digest(id_of(example)));
            if (least.size() > most) {
                least.erase(std::prev(least.end()));
            }
        }
        return {least.begin(), least.end()};
    }

    /// The relations from the examples' vertices that have edges, but none that training sees.
    [[nodiscard]] std::vector<std::string> unseen_steps() const {
        const Schema& schema = history_.schema();
        std::vector<std::string> names;
        for (const Step step : schema.steps()) {
            const auto any_before = [&](bool own_time) {
                return std::ranges::any_of(timeline_.split.train, [&](Vertex row) {
                    const Example& example = timeline_.examples[row];
                    return !history_
                                .before(step, example.vertex,
                                        own_time ? example.time : timeline_.fitted_before)
                                .empty();
                });
            };
            if (schema.from(step) == schema.vertex_type(shape_.type) && !any_before(true) &&
                any_before(false)) {
                names.push_back(schema.name(step));
            }
        }
        return names;
    }

    [[nodiscard]] Schema make_schema() const {
        Schema schema = data_.graph.schema();
        require(
            !schema.has_vertex_type(past_labels_name) && !schema.has_edge_type(past_labels_name),
            "no type may be named ", past_labels_name);
        if (task_.horizon) {
            schema.add_edge_type({.name = std::string(past_labels_name),
                                  .from = schema.vertex_type(timeline_.labels.type()),
                                  .to = schema.add_vertex_type(past_labels_name),
                                  .one_way = true});
        }
        return schema;
    }

    [[nodiscard]] HistoryScale make_scale(const HistoryShape& shape) const {
        const Time until =
            std::min({timeline_.fitted_before, options_.frozen_at, timeline_.examples.back().time});
        HistoryScale scale{timeline_.horizon.value_or(0),
                           elsewhere_ != nullptr
                               ? std::min(until, elsewhere_->of_sample.value().scale.start)
                               : until};
        double pace = 0;
        for (const Step step : history_.schema().steps()) {
            if (const double own = shape.pace_of_rows(step); own > 0) {
                pace = std::max(pace, own);
                scale.start = std::min(scale.start, first_time(history_, step, until));
            }
        }
        scale.unit = scale.unit > 0
                         ? scale.unit
                         : (pace > 0 ? 4 * pace : (shape.dates ? 30 * seconds_in_day : 1));
        scale.units_seen = (until - scale.start) / scale.unit;
        if (const auto& asked = timeline_.asked; asked && task_.horizon) {
            scale.asked_rows = asked->rows;
            scale.adds_up =
                asked->adds_up && task_.objective.numbers && task_.objective.numbers->by_ratio();
        }
        return scale;
    }

    [[nodiscard]] HistoryShape make_shape() const {
        const Schema& schema = history_.schema();
        HistoryShape shape{
            {schema, {}},
            timeline_.labels.type(),
            timeline_.labels.outputs(),
            elsewhere_ != nullptr
                ? elsewhere_->of_sample.value().steps
                : profile_steps(history_, std::min(timeline_.fitted_before, options_.frozen_at))};
        shape.dates = timeline_.dates;
        const auto layout = [&](const std::string& key, const Matrix<float>& features) {
            const auto columns = data_.encoding.find(key);
            return FeatureLayout{features.cols(), columns != data_.encoding.end()
                                                      ? columns->second
                                                      : std::vector<ColumnEncoding>()};
        };
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            shape.vertex_features.push_back(
                layout(schema.vertex_types()[type], *history_.vertices(type).loaded().features));
        }
        for (Index type = 0; type < schema.edge_type_count(); ++type) {
            shape.edge_features.push_back(layout(edge_encoding_key(schema.edge_types()[type].name),
                                                 *history_.edges(type).loaded().features));
        }
        shape.scale = make_scale(shape);
        if (const auto& asked = timeline_.asked; task_.horizon && asked && !asked->past_classes) {
            shape.vertex_features.back().columns = {{.name = asked->column, .log = true}};
        }
        const int order = options_.order.value_or(usual_order);
        require_between(order, 1, 8, "`order`");
        shape.paths = elsewhere_ != nullptr ? elsewhere_->of_sample.value().paths
                                            : paths_into_past(shape, order, options_.max_relations);
        return shape;
    }

    const Dataset<float>& data_;
    const Timeline& timeline_;
    const ForecastOptions& options_;
    const PastElsewhere* elsewhere_ = past_elsewhere(data_);
    ForecastTask task_;
    History<float> history_;
    TimedTask<float> examples_;
    HistoryShape shape_;
};

}  // namespace hgnn::detail
