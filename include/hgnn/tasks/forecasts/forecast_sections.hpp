// The sections of a report that only forecasts have.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iomanip>
#include <span>
#include <string>
#include <vector>

#include "hgnn/report/detail/chart.hpp"
#include "hgnn/tasks/forecasts/forecast_options.hpp"
#include "hgnn/tasks/forecasts/forecast_reasons.hpp"

namespace hgnn::detail {

inline Markup backtest_section(const std::vector<TimedScores>& tests,
                               const std::function<std::string(double)>& format_time) {
    const Figure lead = leading_figure(tests.back().scores.figures);
    std::array<std::vector<SvgPoint>, 3> lines;  // the model's, the rule's, and both
    for (const auto& [time, scores] : tests) {
        for (const std::size_t line : {0, 1}) {
            if (const auto value =
                    leading_figure(line == 0 ? scores.figures : scores.baseline, lead.key).value) {
                lines[line].push_back({time, *value});
                lines[2].push_back({time, *value});
            }
        }
    }
    if (lines[0].size() < 2) {
        return {};
    }
    Chart chart(lines[2], "time of the test", lead.name, format_time);
    chart.line(lines[0], "curve c0", "model");
    chart.line(lines[1], "best", tests.back().scores.trivial);
    return report_section("Backtest",
                          caption("At each time, a model was trained on what was known before, and "
                                  "scored on the window after."),
                          chart.markup("The score at each time"));
}

/// The mean size of each reason's effect, over some of these rows of `summaries`.
inline Markup importance_section(const ForecastTask& task, const TimedModule<float>& model,
                                 const Matrix<float>& summaries, std::span<const Vertex> rows) {
    constexpr Index most_examples = 128;
    const ForecastReasons reasons(task, model);
    const Index count = std::min(std::ssize(rows), most_examples);
    std::vector<double> sizes(reasons.groups().size());
    for (Index n = 0; n < count; ++n) {
        const Vertex row = rows[n * std::ssize(rows) / count];
        Index chosen = 0;
        infer(model, {nullptr, {}, &summaries}, {&row, 1}).logits.row(0).maxCoeff(&chosen);
        for (std::size_t group = 0;
             const double effect : reasons.effects(summaries.row(row), chosen, reasons.groups())) {
            sizes[group++] += std::abs(effect) / static_cast<double>(count);
        }
    }
    std::vector<Vertex> order = first_vertices(std::ssize(sizes));
    std::erase_if(order, [&](Vertex group) { return sizes[group] == 0; });
    sort_descending(order, [&](Vertex group) { return sizes[group]; });
    std::vector<Markup> lines;
    for (const Vertex group : order) {
        const ChannelColumn& first = reasons.column(reasons.groups()[group][0]);
        lines.push_back(table_row(
            text_cell(first.subject.empty() ? ChannelColumn{first.path, first.column}.name()
                                            : first.subject),
            number_cell(concat(std::setprecision(3), sizes[group])),
            text_cell(share_bar(sizes[group] / sizes[order[0]]))));
    }
    return lines.empty()
               ? Markup()
               : report_section(
                     "What the forecasts go by",
                     caption(
                         concat("How far the ", task.objective.numbers ? "value" : "probability",
                                " moves, on average, when this is replaced by its usual value.")),
                     folding_table(table_row(text_heading("Reason"), number_heading("Effect"),
                                             text_heading("")),
                                   lines, 10));
}

}  // namespace hgnn::detail
