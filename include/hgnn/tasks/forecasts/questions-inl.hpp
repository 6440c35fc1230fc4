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
#include "hgnn/formats/time.hpp"
#include "hgnn/graph/asked.hpp"
#include "hgnn/run/run_report.hpp"
#include "hgnn/tables/rows.hpp"
#include "hgnn/tasks/forecasts/questions.hpp"
#include "hgnn/tasks/forecasts/train_forecasts.hpp"
#include "hgnn/tasks/lists/listing.hpp"

namespace hgnn {

namespace detail {

inline const Timeline& timeline_of_question(const Dataset<float>& data) {
    require(data.timeline && data.timeline->asked,
            "this takes a question about rows with times; give `ask`");
    return data.timeline.value();
}

/// In the order of the ids, with | between them and a backslash before their own.
inline std::string list_text(const Dataset<float>& data, const Asked& asked,
                             const Example& example) {
    const AskedList& list = asked.list.value();
    const IdTable& ids =
        list.values ? *list.values : data.graph.ids(data.graph.schema().vertex_type(list.to));
    std::vector<Vertex> targets = asked.targets(example);
    std::ranges::sort(targets, {}, [&](Vertex target) { return ids[target]; });
    std::string text;
    for (const Vertex target : targets) {
        text += text.empty() ? "" : "|";
        for (const char letter : ids[target]) {
            text.append(letter == '|' || letter == '\\' ? "\\" : "") += letter;
        }
    }
    return text;
}

}  // namespace detail

HGNN_INLINE std::vector<std::pair<std::string, std::string>> id_columns(std::string_view question) {
    const detail::Question parsed = detail::parse_question(question);
    std::vector all = {std::pair(parsed.entity.table.text, parsed.entity.column.text)};
    if (parsed.top > 0) {
        all.emplace_back(parsed.columns[0].table.text, parsed.columns[0].column.text);
    }
    return all;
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
    ListedExamples listed{
        {}, asked.class_names.empty() && !asked.list, data.notes, timeline.labels.type()};
    for (const Example& example : examples) {
        if (asked.list) {
            if (std::string targets = detail::list_text(data, asked, example); !targets.empty()) {
                listed.examples.push_back({std::string(ids[example.vertex]),
                                           tools::format_time(example.time, timeline.dates),
                                           std::move(targets)});
            }
        } else if (const auto answer = asked.answer(example)) {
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
        options.recipe = loaded.recipe;
        const auto test = [&](const auto& data) {
            const Timeline& timeline = data.timeline.value();
            RunRequest own = request;
            own.folder = options.windows_back == 0 ? request.folder : "";
            auto plan = plan_run(data, own, models);
            plan.options.refit = plan.options.refit && !own.folder.empty();
            plan.options.backtest = tests;
            if (!timeline.split.test.empty()) {
                tests.push_back({timeline.examples[timeline.split.test[0]].time,
                                 score_sheet(train_planned(data, plan, models).result.test,
                                             ForecastTask::name)});
                rows.push_back(
                    {tools::format_time(tests.back().time, timeline.dates), tests.back().scores});
            }
        };
        detail::timeline_of_question(loaded).asked->list ? test(ListDataset(std::move(loaded)))
                                                         : test(TimedDataset(std::move(loaded)));
    }
    return rows;
}

}  // namespace hgnn
