// The report's charts of probabilities and of numbers against the truth.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/ordering.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/report/detail/chart.hpp"
#include "hgnn/train/ranking_metrics.hpp"

namespace hgnn::detail {

/// Each example is (log odds, is positive).
inline Markup ranking_sections(const std::vector<std::pair<double, bool>>& examples,
                               const std::string& positive) {
    const std::vector<RankingPoint> curve = ranking_curve(examples);
    if (!area_under_roc(curve)) {
        return {};
    }
    const auto [positives, negatives] = curve.back();
    const std::vector<SvgPoint> diagonal = {{0, 0}, {1, 1}};
    std::vector<SvgPoint> roc = {{0, 0}};
    std::vector<SvgPoint> precision;
    for (const auto& [right, wrong] : curve) {
        precision.push_back({roc.back().y, right / (right + wrong)});
        roc.push_back({wrong / negatives, right / positives});
        precision.push_back({roc.back().y, right / (right + wrong)});
    }
    Chart first(diagonal, "false positive rate", "true positive rate");
    first.line(roc, "curve c0", "model");
    first.line(diagonal, "best", "trivial predictor");
    Chart second(diagonal, "recall", "precision");
    second.line(precision, "curve c0", "model");
    second.line({{0, precision.back().y}, precision.back()}, "best", "trivial predictor");
    Markup sections = report_section("ROC curve",
                                     caption("As the threshold falls: the share of '" + positive +
                                             "' that is found, against the share of the others "
                                             "that is taken for it. The area below is the AUC."),
                                     first.markup("The ROC curve"));
    sections +=
        report_section("Precision and recall",
                       caption("As the threshold falls: how many of those called '" + positive +
                               "' are, against how many of that class are found."),
                       second.markup("Precision against recall"));
    return sections;
}

inline Markup calibration_section(std::vector<std::pair<double, bool>> examples,
                                  const std::string& positive) {
    // Ties keep their order, since sorting them by their class would invent a slope.
    sort_descending(examples, [](const auto& example) { return -example.first; });
    const Index count = std::ssize(examples);
    const Index groups = std::clamp<Index>(count / 10, 1, 10);
    const std::vector<SvgPoint> diagonal = {{0, 0}, {1, 1}};
    Chart chart(diagonal, "predicted probability", "observed share");
    std::vector<SvgPoint> points;
    for (Index group = 0; group < groups; ++group) {
        const auto members =
            std::span(examples).first(count * (group + 1) / groups).subspan(count * group / groups);
        SvgPoint sum;
        for (const auto& [odds, is_positive] : members) {
            sum = sum + SvgPoint{sigmoid(odds), is_positive ? 1.0 : 0.0};
        }
        points.push_back(sum * (1 / static_cast<double>(members.size())));
        chart.dot(points.back(), grouped(std::ssize(members)) + " examples");
    }
    chart.line(points, "curve c0", "model");
    chart.line(diagonal, "best", "perfect");
    return report_section("Calibration",
                          caption("Examples in equal groups by their probability of '" + positive +
                                  "'. On the diagonal, a probability can be taken at its word."),
                          chart.markup("Observed shares against predicted probabilities"));
}

inline Markup residual_section(const std::vector<double>& truth, const std::vector<double>& answers,
                               std::span<const std::string> ids) {
    constexpr Index most_points = 2000;
    const Index step = divide_up(std::ssize(truth), most_points);
    std::vector<SvgPoint> points;
    for (Index n = 0; n < std::ssize(truth); n += step) {
        points.push_back({answers[n], truth[n] - answers[n]});
    }
    const auto [least, most] = std::ranges::minmax(answers);
    const std::vector<SvgPoint> zero = {{least, 0}, {most, 0}};
    points.insert(points.end(), zero.begin(), zero.end());
    Chart chart(points, "predicted", "true minus predicted");
    for (Index n = 0; n < std::ssize(truth); n += step) {
        chart.dot(points[n / step], concat(ids[n], ": ", truth[n], ", predicted ", answers[n]));
    }
    chart.line(zero, "best", "no error");
    return report_section(
        "Residuals",
        caption(concat("Dots above the line were predicted too low. Point at one for its id.",
                       step > 1 ? concat(" One in ", step, " is drawn.") : "")),
        chart.markup("Errors against predictions"));
}

}  // namespace hgnn::detail
