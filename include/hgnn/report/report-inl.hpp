// The definitions of report.hpp.
#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/ordering.hpp"
#include "hgnn/report/detail/curves.hpp"
#include "hgnn/report/page.hpp"
#include "hgnn/report/report.hpp"

namespace hgnn {

namespace detail {

inline std::string figure_text(const Figure& figure) {
    const double value = figure.value.value_or(0);
    return with_decimals(value, figure.unit.empty() && std::abs(value) < 1 ? 4 : 2) + figure.unit;
}

inline Markup score_tiles(const Report& page) {
    Markup tiles;
    for (const auto& [set, figures] :
         {std::pair("test ", &page.test), std::pair("validation ", &page.validation)}) {
        for (const Figure& figure : *figures) {
            if (figure.value) {
                tiles += element("div", {{"class", "tile"}},
                                 element("strong", {}, figure_text(figure)), set, figure.name);
            }
        }
    }
    return element("div", {{"class", "tiles"}}, tiles);
}

inline Markup trust_sections(const Report& page) {
    std::vector<std::string> figures;
    for (const Figure& figure : page.baseline) {
        if (figure.value) {
            figures.push_back(figure.name + ' ' + figure_text(figure));
        }
    }
    Markup sections =
        figures.empty()
            ? Markup()
            : caption("The trivial predictor, which gives all examples one answer, has " +
                      join(figures) + '.');
    Markup warnings;
    for (const std::string& doubt : page.doubts) {
        warnings += element("li", {}, doubt);
    }
    if (!warnings.empty()) {
        sections += report_section("Warnings", element("ul", {{"class", "notes"}}, warnings));
    }
    return sections;
}

inline Markup relation_weight_table(std::vector<std::pair<std::string, double>> weights) {
    for (const auto& [name, weight] : weights) {
        require<NumericError>(std::isfinite(weight), "the weight of '", name, "' is not finite");
    }
    sort_descending(weights, &std::pair<std::string, double>::second);
    const double largest = weights.front().second;
    std::vector<Markup> rows;
    rows.reserve(weights.size());
    for (const auto& [name, weight] : weights) {
        rows.push_back(
            table_row(element("td", {}, name, share_bar(weight > 0 ? weight / largest : 0)),
                      number_cell(with_decimals(weight, 4))));
    }
    return folding_table(table_row(text_heading("Relation"), number_heading("\u03B2")), rows);
}

/// What was trained, and on what.
inline Markup setup_sections(const Report& page) {
    Markup sections;
    Markup notes;
    for (const std::string& note : page.notes) {
        notes += element("li", {}, note);
    }
    if (!notes.empty()) {
        sections += report_section("Notes on the data", element("ul", {{"class", "notes"}}, notes));
    }
    Markup settings;
    for (const auto& [name, value] : page.settings) {
        settings += table_row(text_heading(name), text_cell(value));
    }
    if (!settings.empty()) {
        sections += report_section("Settings", element("table", {}, settings));
    }
    return sections;
}

inline Markup training_sections(const Report& page) {
    Markup sections;
    if (!page.history.empty()) {
        sections +=
            report_section("Learning curves", learning_curves(page.history, page.best_epoch));
    }
    if (!page.relation_weights.empty()) {
        sections += report_section(
            "Relation weights",
            caption("The model's attention to each relation. In a name, / joins the steps of a "
                    "path and ~ follows an edge type backwards."),
            relation_weight_table(page.relation_weights));
    }
    return sections;
}

}  // namespace detail

HGNN_INLINE std::string render_report(const Report& report) {
    detail::require_in_range(report.best_epoch, std::ssize(report.history) + 1, "the best epoch");
    return html::html_page(
        report.title, detail::score_tiles(report),
        html::element("main", {}, detail::trust_sections(report), report.results, report.data,
                      detail::training_sections(report), detail::setup_sections(report)));
}

}  // namespace hgnn
