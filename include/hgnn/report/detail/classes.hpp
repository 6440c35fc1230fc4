// The report's views of the classes: the confusion matrix and the scores of each.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/ordering.hpp"
#include "hgnn/core/product.hpp"
#include "hgnn/report/svg.hpp"
#include "hgnn/train/metrics.hpp"

namespace hgnn::detail {

struct ConfusionCell {
    Vertex truth = 0;
    Vertex predicted = 0;
    Index count = 0;   ///< the vertices that have the one class and were given the other
    double share = 0;  ///< of the vertices that have the true class
};

/// The entries of transpose(truth) * predicted, by descending count and then share. With one
/// class per vertex, this is the confusion matrix.
inline std::vector<ConfusionCell> confusion_cells(const Relation<>& truth,
                                                  const Relation<>& predicted) {
    const auto counts =
        product(transpose(pattern_of<PathCount<>>(truth)), pattern_of<PathCount<>>(predicted));
    const Scores scores = score(truth, predicted);
    std::vector<ConfusionCell> cells;
    for (Vertex row = 0; row < counts.rows(); ++row) {
        const auto support = static_cast<double>(scores.classes[row].support);
        counts.for_each_in_row(row, [&](Index column, auto count) {
            cells.push_back({row, static_cast<Vertex>(column), static_cast<Index>(count),
                             static_cast<double>(count) / support});
        });
    }
    sort_descending(cells,
                    [](const ConfusionCell& cell) { return std::pair(cell.count, cell.share); });
    return cells;
}

/// Beyond this many classes the cells are too small for names and counts.
inline constexpr Index most_named_classes = 40;

/// `cells` is as confusion_cells() returns it.
inline Markup confusion_drawing(std::span<const ConfusionCell> cells,
                                std::span<const std::string> names) {
    constexpr std::size_t most_cells = 5000;
    const auto classes = static_cast<double>(names.size());
    const bool named = std::ssize(names) <= most_named_classes;
    const double widest_count = cells.empty() ? 0 : text_width(concat(cells[0].count));
    const double side =
        named ? std::max(std::clamp(280 / classes, 20., 64.), widest_count + 4) : 420 / classes;
    const double extent = side * classes;
    Markup content = svg_box({{0, 0}, {extent, extent}}, "frame");
    double margin = 0;
    for (std::size_t n = 0; named && n < names.size(); ++n) {
        const std::string name = fitted(names[n], 120);
        const double middle = side * (static_cast<double>(n) + 0.5);
        margin = std::max(margin, text_width(name) + 6);
        content += element("g", {}, tooltip(names[n]), svg_text({-6, middle}, name, "end"),
                           upright_text({middle, -6}, name, "start"));
    }
    content += svg_text({extent / 2, -margin - 14}, "predicted class", "muted");
    content += upright_text({-margin - 14, extent / 2}, "true class", "muted");
    for (const ConfusionCell& cell : cells.first(std::min(cells.size(), most_cells))) {
        const SvgPoint centre = SvgPoint{cell.predicted + 0.5, cell.truth + 0.5} * side;
        const std::string title =
            concat("true ", names[cell.truth], ", predicted ", names[cell.predicted], ": ",
                   grouped(cell.count), " (", with_decimals(100 * cell.share, 1), "%)");
        const Markup shade =
            element("g", {{"opacity", with_decimals(0.12 + 0.88 * cell.share, 2)}},
                    svg_box(SvgBox::around(centre, {side, side}), named ? "cell" : "c0"));
        content += element("g", {}, tooltip(title), shade,
                           named ? svg_text(centre, concat(cell.count)) : Markup());
    }
    Markup figure = drawing({{-margin - 26, -margin - 26}, {extent + 2, extent + 2}},
                            "True class against predicted class", content);
    if (cells.size() > most_cells) {
        figure += caption("The " + grouped(most_cells) + " largest of " +
                          grouped(std::ssize(cells)) + " filled cells are drawn.");
    }
    return figure;
}

/// The largest cells off the diagonal, which are hard to find in a large matrix.
inline Markup largest_confusions(std::span<const ConfusionCell> cells,
                                 std::span<const std::string> names) {
    std::vector<Markup> rows;
    for (const ConfusionCell& cell : cells) {
        if (cell.truth != cell.predicted && rows.size() < 10) {
            rows.push_back(table_row(text_cell(names[cell.truth]), text_cell(names[cell.predicted]),
                                     number_cell(grouped(cell.count))));
        }
    }
    if (rows.empty()) {
        return {};
    }
    return element("div", {}, element("h3", {}, "Largest cells off the diagonal"),
                   folding_table(table_row(text_heading("True"), text_heading("Predicted"),
                                           number_heading("Count")),
                                 rows));
}

inline Markup class_score_table(const Scores& scores, std::span<const std::string> names) {
    std::vector<Markup> rows;
    for (const ClassScores& one : scores.classes) {
        const auto percent = [](double value, Index denominator) {
            return number_cell(denominator > 0 ? with_decimals(value, 1) : "\u2013");
        };
        rows.push_back(table_row(
            element("td", {}, names[rows.size()], share_bar(one.f1 / 100)),
            number_cell(grouped(one.support)), percent(one.precision, one.predicted),
            percent(one.recall, one.support), percent(one.f1, one.support + one.predicted)));
    }
    return folding_table(
        table_row(text_heading("Class"), number_heading("Count"), number_heading("Precision"),
                  number_heading("Recall"), number_heading("F1")),
        rows);
}

}  // namespace hgnn::detail
