// The task of listing on one data set.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/time.hpp"
#include "hgnn/report/detail/sections.hpp"
#include "hgnn/tasks/forecasts/forecast_sections.hpp"
#include "hgnn/tasks/lists/list_examples.hpp"
#include "hgnn/tasks/lists/list_reasons.hpp"
#include "hgnn/tasks/lists/listing.hpp"
#include "hgnn/train/refit.hpp"

namespace hgnn::detail {

/// With what the report shows beside them.
struct NamedListExamples : ListExamples {
    const Dataset<float>* data;
    const ListOptions* options;
};

/// Refers to the data and the options.
class ListTraining {
public:
    ListTraining(const ListDataset<>& data, const ListOptions& options)
        : data_(data),
          timeline_(data.timeline.value()),
          options_(options),
          history_(data,
                   crowds_elsewhere(data) != nullptr ? std::optional(crowds_elsewhere(data)->shape)
                                                     : std::nullopt,
                   options.new_only),
          task_{history_.shape, data.graph.schema(), data.features.widths(), data.encoding} {
        require<DataError>(
            !timeline_.split.train.empty(),
            "there is nothing to learn from: the rows before validation span too little time");
        const std::vector<Vertex>& test = timeline_.split.test;
        task_.test_from = task_.answers_until =
            test.empty() ? timeline_.examples.back().time + history_.shape.unit
                         : timeline_.examples[test[0]].time;
    }

    [[nodiscard]] ListTask& task() { return task_; }

    [[nodiscard]] std::shared_ptr<ListModule> make(const ListKind& kind,
                                                   const ModelOptions& options) const {
        return kind.make(history_.shape, options);
    }

    [[nodiscard]] NamedListExamples prepared_for(const ListModule& /*model*/) const {
        report(options_.fit.progress, {"finding candidates", 0, 1});
        return {{history_, timeline_, options_.task.batch_size, refits()}, &data_, &options_};
    }

    [[nodiscard]] bool refits() const { return options_.refit && !data_.links; }

    /// Trains `fresh` on all examples, for as many epochs as were best for `scored`, which the task
    /// keeps.
    std::shared_ptr<ListModule> refit(std::shared_ptr<ListModule> scored,
                                      std::shared_ptr<ListModule> fresh,
                                      const NamedListExamples& examples, Index epochs) {
        examples.use_all_rows();
        train_on_all(*fresh, examples, options_.fit, epochs);
        task_.scored = std::move(scored);
        task_.answers_until = timeline_.examples.back().time + history_.shape.unit;
        return fresh;
    }

    [[nodiscard]] Json settings() const {
        const Split& split = timeline_.split;
        Json settings = {{"train_examples", split.train.size()},
                         {"validation_examples", split.validation.size()},
                         {"test_examples", split.test.size()},
                         {"batch_size", options_.task.batch_size},
                         {"new_only", options_.new_only}};
        if (data_.links) {
            settings["decisions"].push_back("a score is the probability of the link within " +
                                            age_text(history_.shape.unit, timeline_.dates));
        }
        if (!history_.shape.repeats && !options_.new_only) {
            settings["decisions"].push_back(
                "no pair repeats before validation, so only new ones are listed");
        }
        return settings;
    }

    void fingerprint(Digest& digest) const {
        const auto add_matrix = [&](const Matrix<float>& matrix) {
            digest.add(std::span(matrix.data(), matrix.size()));
        };
        for (Index type = 0; type < data_.features.types(); ++type) {
            add_matrix(data_.features[type]);
        }
        for (const auto& table : data_.edge_tables) {
            add_matrix(table.second.features);
            digest.add(std::span(table.second.times));
        }
        for (const Step step : data_.graph.schema().steps()) {
            digest.add(data_.graph.edges(step).offsets()).add(data_.graph.edges(step).columns());
        }
        for (const Choice& choice : history_.asked.list.value().past) {
            digest.add(choice.from).add(choice.to).add(choice.time).add(choice.weight);
        }
        for (const Example& example : timeline_.examples) {
            digest.add(example.vertex)
                .add(example.time)
                .add(history_.asked.answer(example).value_or(0));
        }
    }

    static void add_sections(Report& page, const ListTask& task, const ListModule& model,
                             const NamedListExamples& examples) {
        page.data = schema_section(*examples.data, task.shape.from.type);
        page.results = some_lists(model, examples);
        if (std::vector<TimedScores> tests = examples.options->backtest; !tests.empty()) {
            tests.push_back(
                {task.test_from, score_sheet(examples.scores(model, examples.split().test))});
            page.results += backtest_section(
                tests, [&](Time time) { return format_time(time, task.shape.dates); });
        }
    }

private:
    static Markup some_lists(const ListModule& model, const ListExamples& examples) {
        constexpr Index most_targets = 5;
        const std::vector<Example> shown = examples.evenly(examples.split().validation, 20);
        std::vector<Markup> lines(shown.size());
        examples.exam().for_each(
            shown, [&](Index n, ListScorer& scorer, const std::vector<Vertex>& answers) {
                const ChoiceHistory& history = scorer.inputs.view().history;
                scorer.inputs.ask(scorer.inputs.from());
                const std::vector<Vertex> targets = scorer.candidates(history.shape.repeats, 0);
                const std::vector<Weighed> list =
                    in_order(targets, scorer.chances(model, scorer.rows(targets)));
                std::vector<std::string> first;
                for (const auto [to, chance] : first_few<Weighed>(list, most_targets)) {
                    first.push_back(
                        concat(history.to.order.id(to), " (", with_decimals(100 * chance, 0), "%)",
                               std::ranges::binary_search(answers, to) ? " \u2713" : ""));
                }
                lines[n] = table_row(element("td", {}, history.from.order.id(scorer.inputs.from())),
                                     element("td", {}, join(first)),
                                     number_cell(grouped(std::ssize(answers))));
            });
        return lines.empty()
                   ? Markup()
                   : report_section(
                         "Some validation lists",
                         caption(
                             "The first targets, with their probabilities. A tick marks a hit."),
                         folding_table(table_row(text_heading("Vertex"), text_heading("Listed"),
                                                 number_heading("Answers")),
                                       lines));
    }

    const Dataset<float>& data_;
    const Timeline& timeline_;
    const ListOptions& options_;
    ChoiceHistory history_;
    ListTask task_;
};

}  // namespace hgnn::detail
