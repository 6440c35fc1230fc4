// The definitions of questions.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/question/parse_question.hpp"
#include "hgnn/data/load_dataset.hpp"
#include "hgnn/graph/asked.hpp"
#include "hgnn/run/run_report.hpp"
#include "hgnn/tables/rows.hpp"
#include "hgnn/tasks/forecasts/questions.hpp"
#include "hgnn/tasks/forecasts/train_forecasts.hpp"

namespace hgnn {

namespace detail {

inline const Timeline& timeline_of_question(const Dataset<float>& data) {
    require(data.timeline && data.timeline->asked,
            "this takes a question about rows with times; give `ask`");
    return data.timeline.value();
}

}  // namespace detail

HGNN_INLINE std::pair<std::string, std::string> entity_of(std::string_view question) {
    const detail::ColumnName entity = detail::parse_question(question).entity;
    return {entity.table.text, entity.column.text};
}

HGNN_INLINE ListedExamples list_examples(const std::string& source, LoadOptions options,
                                         const std::optional<std::string>& at) {
    options.labels = !at;
    options.encoding.reset();
    const Dataset<float> data = load_dataset(source, options);
    const Timeline& timeline = detail::timeline_of_question(data);
    const Asked& asked = *timeline.asked;
    const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(timeline.labels.type()));
    std::vector<Example> examples = timeline.examples;
    if (at) {
        const Time time = tools::time_named(*at, timeline.dates, "`at`");
        detail::require(!asked.own_times,
                        "`at` does not apply to a column, whose examples are at their own times");
        detail::require<DataError>(time <= asked.last_time, "the window from ", *at,
                                   " goes past the data's end, so its answers are open",
                                   asked.last_time != always
                                       ? "; the last whole one starts at " +
                                             tools::format_time(asked.last_time, timeline.dates)
                                       : "");
        for (Vertex vertex = 0; vertex < ids.size(); ++vertex) {
            examples.insert(examples.end(), asked.asks({vertex, time}) ? 1 : 0, {vertex, time});
        }
        std::ranges::sort(examples, {},
                          [&](const Example& example) { return ids[example.vertex]; });
    }
    ListedExamples listed{{}, asked.class_names.empty(), data.notes, timeline.labels.type()};
    for (const Example& example : examples) {
        if (const auto answer = asked.answer(example)) {
            listed.examples.push_back(
                {std::string(ids[example.vertex]), tools::format_time(example.time, timeline.dates),
                 listed.numeric ? detail::real_cell(*answer, 0)
                                : asked.class_names[static_cast<std::size_t>(*answer)]});
        }
    }
    return listed;
}

HGNN_INLINE std::vector<BacktestRow> backtest(const std::string& source, LoadOptions options,
                                              const RunRequest& request, int times,
                                              const Registry& models) {
    detail::require_between(times, 1, 1000, "`times`");
    std::vector<TimedScores> tests;
    std::vector<BacktestRow> rows;
    for (options.windows_back = times - 1; options.windows_back >= 0; --options.windows_back) {
        Dataset<float> loaded = load_dataset(source, options);
        detail::require(!detail::timeline_of_question(loaded).asked->own_times,
                        "a backtest takes a question with a window");
        const TimedDataset data(std::move(loaded));
        const Timeline& timeline = data.timeline.value();
        options.recipe = data.recipe;
        RunRequest own = request;
        own.folder = options.windows_back == 0 ? request.folder : "";
        auto plan = plan_run(data, own, models);
        plan.options.refit = plan.options.refit && !own.folder.empty();
        plan.options.backtest = tests;
        if (!timeline.split.test.empty()) {
            tests.push_back(
                {timeline.examples[timeline.split.test[0]].time,
                 score_sheet(train_planned(data, plan, models).result.test, ForecastTask::name)});
            rows.push_back(
                {tools::format_time(tests.back().time, timeline.dates), tests.back().scores});
        }
    }
    return rows;
}

}  // namespace hgnn
