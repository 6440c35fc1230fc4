// Forecasts from tables in blocks. Training needs only the examples and their summaries, which are
// few whatever the data, so those go to the first member and it trains as it would alone.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/gathered_examples.hpp"
#include "hgnn/service/summarise_run.hpp"
#include "hgnn/shares/block_walks.hpp"
#include "hgnn/shares/share_answers.hpp"
#include "hgnn/tasks/forecasts/choose_summaries.hpp"
#include "hgnn/tasks/forecasts/forecast_serving.hpp"
#include "hgnn/tasks/forecasts/train_forecasts.hpp"

namespace hgnn::detail {

/// A data set with the types of the sample, and only the examples' vertices.
inline TimedDataset<> examples_alone(TeamTables& tables, GatheredExamples& examples) {
    const Dataset<float>& sample = tables.sample();
    const Timeline& whole = sample.timeline.value();
    const std::string& type = whole.labels.type();
    GraphBuilder builder(sample.graph.schema());
    std::vector<Time> times;
    for (const GatheredExamples::Item& item : examples.gather()) {
        times.insert(times.end(), builder.add_vertex(type, item.id) == std::ssize(times) ? 1 : 0,
                     item.own_time);
    }
    HeteroGraph graph = std::move(builder).build();
    Features<float> features(graph);
    for (Index own = 0; own < features.types(); ++own) {
        features.set(own, Matrix<float>::Zero(graph.vertex_count(own), sample.features.width(own)));
    }
    Dataset<float> data{.graph = std::move(graph),
                        .features = std::move(features),
                        .labels = Labels::of_classes(type, std::ssize(times), {}, {}),
                        .encoding = sample.encoding,
                        .timeline = Timeline{whole.dates},
                        .recipe = tables.recipe()};
    for (const auto& [name, rows] : sample.edge_tables) {
        data.edge_tables[name].features.resize(0, rows.features.cols());
    }
    if (whole.vertex_times.contains(type)) {
        data.timeline.value().vertex_times[type] = std::move(times);
    }
    examples.fill(data);
    return TimedDataset<>(std::move(data));
}

inline ForecastOptions window_options(const TimedDataset<>& data, const RunRequest& request,
                                      const Registry& models) {
    const RunPlan<ForecastOptions> plan = plan_run(data, request, models);
    ForecastOptions options = plan.options;
    require<NotShared>(options.model.get_if<WindowOptions>() != nullptr, "`model` ", plan.model,
                       " reads more than summaries");
    options.order = options.order.value_or(ForecastTraining::order_of_windows);
    return options;
}

/// What the sample decides before any block is loaded.
struct SampleVerdict {
    ForecastTask task;
    HistoryShape shape;
};

inline SampleVerdict plan_on_sample(TeamTables& tables, const RunRequest& request,
                                    const Registry& models) {
    const TimedDataset<> sample(tables.sample());
    const ForecastOptions options = window_options(sample, request, models);
    ForecastTraining training(sample, options);
    HistoryShape shape = training.shape();
    shape.paths = HubSizes(tables, training.history(), shape, {shape, {}}).paths_that_fit();
    HubSizes(tables, training.history(), shape, {shape, {}}).plan_blocks();
    return {training.task(), std::move(shape)};
}

/// Only the first member's has the summaries.
inline TimedDataset<> forecasts_in_blocks(TeamTables& tables, const RunRequest& request,
                                          const Registry& models) {
    const Team& team = tables.team();
    const SampleVerdict first = plan_on_sample(tables, request, models);
    const HistoryShape& paths = first.shape;
    BlockWalks walks(tables, paths, {paths, {}});
    std::optional<GatheredExamples> examples(tables);
    std::optional<RoutedRows> rows(tables.route(tables.manifest(), walks.entity_plan()));
    const auto store = [&](const ForecastTask& task, Index block, const Dataset<float>& data) {
        walks.store(block, {data, paths.schema(), task.past_labels(data.timeline.value())},
                    data.graph);
    };
    // Past labels, and a question's classes, are encoded by what all examples show.
    const auto& asked = tables.sample().timeline.value().asked;
    const bool twice = first.task.horizon && (!asked || asked->past_classes);
    tables.for_each_block(*rows, {.complete = true}, paths.type,
                          [&](Index block, const Dataset<float>& data) {
                              examples->add(block, data);
                              if (!twice) {
                                  store(first.task, block, data);
                              }
                          });
    TimedDataset<> data = examples_alone(tables, *examples);
    examples.reset();
    const auto past = std::make_shared<PastElsewhere>();
    past->of_sample = paths;
    data.elsewhere = past;
    const ForecastOptions options = window_options(data, request, models);
    const ForecastTask task = ForecastTraining(data, options).task();
    if (twice) {
        tables.for_each_block(*rows, {}, paths.type, [&](Index block, const Dataset<float>& own) {
            store(task, block, own);
        });
    }
    rows.reset();
    walks.store_others(task);
    past->of_sample.value().scale.start = walks.start();
    ForecastTraining training(data, options);

    report(request.progress, {"summarising", 0, 1, "in blocks"});
    const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(paths.type));
    const Summarise summarise = [&](const WindowChannels& channels, std::span<const Example> some) {
        require<LimitError>(some.size() * channels.width() * sizeof(float) <=
                                std::max(options.memory_budget, default_memory_budget),
                            "the summaries of ", some.size(),
                            " examples pass the memory budget; raise `memory_budget`");
        for (Vertex row = team.rank(); row < std::ssize(some); row += team.size()) {
            walks.ask(ids[some[row].vertex], some[row].time, 0, row);
        }
        const Mailboxes results = walks.summarise(channels, training.freeze());
        return BlockWalks::rows_in(results, 0, team.rank() == 0 ? std::ssize(some) : 0,
                                   channels.width());
    };
    const Timeline& timeline = data.timeline.value();
    choose_summaries(training, timeline, summarise, past->chosen);
    const WindowChannels chosen(training.shape(), from_member(team, 0, past->chosen.summaries));
    past->summaries = std::make_shared<const Matrix<float>>(summarise(chosen, timeline.examples));
    tables.count_into(*past);
    data.notes = tables.all_notes();
    return data;
}

inline void forecast_in_blocks(TeamTables& tables, const ForecastRun<>& run,
                               PredictorOptions options, const ShareAnswers& answers) {
    const HistoryShape& shape = run.model->shape();
    const WindowChannels channels(shape, run.model->options().get<WindowOptions>().summaries);
    const auto of_block = std::make_shared<ForecastRun<>>(run);
    of_block->needed_ids.clear();
    {
        const auto sample = std::make_shared<const LiveHistory>(run, tables.sample(), Freeze());
        const ForecastServing serving(of_block, sample, options);
        std::ranges::for_each(serving.data_notes(),
                              [&](const std::string& note) { tables.notes().remark(note); });
        HubSizes(tables, sample->history, shape, channels).plan_blocks();
    }
    options.strict = false;  // a block may lack what the whole has
    BlockWalks walks(tables, shape, channels);
    Index present = 0;
    Mailboxes subjects(tables.team(), tables.blocks());
    tables.for_each_block(
        walks.entity_plan(), {.complete = true}, shape.type, [&](Index block, Dataset<float> data) {
            const auto live = std::make_shared<LiveHistory>(run, std::move(data), Freeze());
            live->last_row = tables.last_row;
            const ForecastServing serving(of_block, live, options);
            Vertex row = 0;
            for (const Example& example : serving.examples()) {
                if (const std::string_view id = serving.id_of(example.vertex);
                    tables.block_of(id) == block) {
                    subjects.send(
                        block, Subject{std::string(id), example.time, serving.is_unknown(example)});
                    walks.ask(id, example.time, block, row++);
                }
            }
            for (Vertex vertex = 0;
                 vertex < live->history.vertex_count(shape.schema().vertex_type(shape.type));
                 ++vertex) {
                const std::string_view id = serving.id_of(vertex);
                present += tables.block_of(id) == block &&
                                   std::ranges::binary_search(run.needed_ids, id_digest(id))
                               ? 1
                               : 0;
            }
            std::ranges::for_each(std::span(serving.notes()).subspan(serving.data_notes().size()),
                                  [&](const std::string& note) { tables.tell(note); });
            walks.store(block, live->history, live->data->graph);
        });
    require_needed_ids(run, total_of(tables.team(), present));
    walks.store_others(run);
    subjects.deliver();
    const Mailboxes results = walks.summarise(channels, {});
    Elsewhere whole;
    tables.count_into(whole);
    answers.loaded(summary_of(run), {whole.described(), tables.all_notes()});
    for (const Index block : own_boxes(tables.team(), tables.blocks())) {
        std::vector<Subject> own;
        subjects.read(block, [&](std::string_view& rest) { unpack(rest, own.emplace_back()); });
        const Matrix<float> summaries =
            BlockWalks::rows_in(results, block, std::ssize(own), channels.width());
        in_batches(first_vertices(summaries.rows()), [&](std::span<const Vertex> rows) {
            answers.predictions(make_forecasts(run,
                                               infer(*run.model, {.summaries = &summaries}, rows),
                                               [&](Index n) { return own[rows[n]]; }));
        });
    }
}

}  // namespace hgnn::detail
