// The report's sections on a model's answers, for any task whose labels are classes or numbers.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/report/detail/score_charts.hpp"
#include "hgnn/report/detail/sections.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn {

struct ResultOptions {
    std::string examples = "vertices";  ///< what they are called
    std::string set = "test";
    double model_threshold = 0.5;  ///< see Objective::threshold
    std::vector<double> times{};   ///< one for each row, or none
    std::function<std::string(double)> format_time{};
};

namespace detail {

/// The leading figure in up to 12 periods of about equally many examples. No time is in two.
template <Real Scalar>
Markup time_section(const Objective& objective, const Labels& labels, std::span<const Vertex> rows,
                    const Matrix<Scalar>& outputs, const ResultOptions& options) {
    const std::vector<double>& times = options.times;
    std::vector<Index> order(times.size());
    std::iota(order.begin(), order.end(), 0);
    sort_descending(order, [&](Index n) { return -times[n]; });
    const Index count = std::ssize(order);
    const Index size = std::max<Index>(divide_up(count, 12), 30);
    const Figure whole = leading_figure(
        objective.scores<Scalar>(labels, rows, outputs, options.model_threshold).figures());
    std::vector<SvgPoint> own;
    std::vector<SvgPoint> trivial;
    for (Index first = 0, last = 0; first < count; first = last) {
        last = count - first < size + size / 2 ? count : first + size;
        while (last < count && times[order[last]] == times[order[last - 1]]) {
            ++last;
        }
        std::vector<Vertex> period(last - first);
        Matrix<Scalar> part(last - first, outputs.cols());
        for (Index n = first; n < last; ++n) {
            period[n - first] = rows[order[n]];
            part.row(n - first) = outputs.row(order[n]);
        }
        const Scores scores =
            objective.scores<Scalar>(labels, period, part, options.model_threshold);
        const double time = times[order[(first + last) / 2]];
        for (const auto& [figures, line] :
             {std::pair(scores.figures(), &own), std::pair(scores.baseline, &trivial)}) {
            if (const auto value =
                    figures.empty() ? std::nullopt : leading_figure(figures, whole.key).value) {
                line->push_back({time, *value});
            }
        }
    }
    if (own.size() < 2) {
        return {};
    }
    std::vector<SvgPoint> all = own;
    all.insert(all.end(), trivial.begin(), trivial.end());
    Chart chart(all, "time", whole.name, options.format_time);
    chart.line(own, "curve c0", "model");
    chart.line(trivial, "best", "trivial predictor");
    return report_section(
        "Score over time",
        caption("The " + options.set + " set in periods of about equally many " + options.examples +
                ". A model that gets worse with time needs training again."),
        chart.markup("The score by period"));
}

}  // namespace detail

/// For Report::results. Row n of `output` answers rows[n] of the labels, which ids[n] names.
/// Classes get their confusions and scores; two classes also ROC, precision-recall and calibration;
/// and numbers their residuals. With times, the score over time follows.
template <Real Scalar>
html::Markup result_sections(const Objective& objective, const Labels& labels,
                             std::span<const Vertex> rows, const std::vector<std::string>& ids,
                             const Inference<Scalar>& output, const ResultOptions& options = {}) {
    const Index count = std::ssize(rows);
    detail::require(
        std::ssize(ids) == count && output.logits.rows() == count &&
            (options.times.empty() || std::ssize(options.times) == count),
        "shape mismatch: the rows, ids, outputs and times of a report differ in number");
    html::Markup sections;
    if (count == 0) {
        return sections;
    }
    if (objective.numbers) {
        std::vector<double> answers(count);
        for (Index n = 0; n < count; ++n) {
            answers[n] = objective.numbers->template answer<Scalar>(output.logits, n).expected;
        }
        sections += detail::residual_section(labels.values(rows), answers, ids);
    } else {
        const Relation<> truth = labels.targets(rows);
        if (labels.classes() == 2 && !objective.multi_label) {
            std::vector<std::pair<double, bool>> examples(count);
            for (Index n = 0; n < count; ++n) {
                examples[n] = {Objective::log_odds<Scalar>(output.logits, n), truth.at(n, 1)};
            }
            sections += detail::ranking_sections(examples, labels.class_names()[1]);
            sections += detail::calibration_section(std::move(examples), labels.class_names()[1]);
        }
        sections += detail::class_sections(
            {options.examples, options.set, labels.class_names(), objective.multi_label, truth,
             objective.chosen_classes<Scalar>(output.logits, options.model_threshold), ids,
             output.embeddings.template cast<float>()});
    }
    if (!options.times.empty()) {
        sections += detail::time_section(objective, labels, rows, output.logits, options);
    }
    return sections;
}

/// The examples that a report shows: the test set, or without one the validation set.
inline std::span<const Vertex> shown_examples(const Split& split) {
    return split.test.empty() ? split.validation : split.test;
}
inline std::string shown_set(const Split& split) {
    return split.test.empty() ? "validation" : "test";
}

}  // namespace hgnn
