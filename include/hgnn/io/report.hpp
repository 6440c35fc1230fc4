// The report of a run: one HTML page with inline drawings, which runs no script and loads nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/io/ranking.hpp"
#include "hgnn/io/report_classes.hpp"
#include "hgnn/io/report_curves.hpp"
#include "hgnn/io/report_embeddings.hpp"
#include "hgnn/io/report_schema.hpp"
#include "hgnn/io/report_style.hpp"
#include "hgnn/train/vertex_task.hpp"

namespace hgnn::detail {

/// All text is UTF-8. A part that is empty leaves its section out.
struct ReportData {
    std::string title{};
    std::vector<std::pair<std::string, std::string>> settings{};
    std::vector<std::string> notes{};  ///< what loading merged or skipped
    Schema schema{};
    std::vector<Index> vertex_counts{};  ///< one per type
    std::vector<Index> edge_counts{};
    std::string target_type{};
    std::vector<std::string> class_names{};
    bool multi_label = false;
    FitResult result{};
    std::vector<std::pair<std::string, double>> relation_weights{};
    std::string scored_set = "test";  ///< or "validation": the vertices of the next four
    Relation<> truth{};               ///< vertices x classes
    Relation<> predicted{};
    std::vector<std::string> ids{};
    Matrix<float> embeddings{};  ///< vertices x width

    [[nodiscard]] const Scores& scores() const {
        return scored_set == "test" ? result.test : result.validation;
    }
};

inline void check_report(const ReportData& data) {
    const auto require_count = [](const auto& items, Index count, const char* what) {
        require(std::ssize(items) == count, "shape mismatch: the report has ", items.size(), ' ',
                what, ", expected ", count);
    };
    const Index classes = std::ssize(data.class_names);
    require(data.scored_set == "test" || data.scored_set == "validation", "unknown scored set '",
            data.scored_set, "'; the sets are test, validation");
    require_count(data.vertex_counts, data.schema.vertex_type_count(), "vertex counts");
    require_count(data.edge_counts, data.schema.edge_type_count(), "edge counts");
    require_in_range(data.result.best_epoch, std::ssize(data.result.history) + 1, "the best epoch");
    if (data.scores().vertices > 0) {
        require_count(data.scores().classes, classes, "class scores");
    }
    if (const Index vertices = data.truth.rows(); vertices > 0) {
        require_shape(data.truth, vertices, classes, "the truth");
        require_shape(data.predicted, vertices, classes, "the prediction");
        if (data.embeddings.cols() > 0) {
            require_count(data.ids, vertices, "ids");
            require_shape(data.embeddings, vertices, data.embeddings.cols(), "the embeddings");
        }
    }
    for (const auto& [name, weight] : data.relation_weights) {
        require<NumericError>(std::isfinite(weight), "the weight of '", name, "' is not finite");
    }
}

template <std::same_as<Markup>... Parts>
Markup report_section(std::string_view heading, const Parts&... parts) {
    return element("section", {}, element("h2", {}, heading), parts...);
}

inline Markup score_tiles(const FitResult& result) {
    Markup tiles;
    const auto add = [&](std::string_view set, const Scores& scores) {
        for (const auto& [name, value] :
             {std::pair{" macro-F1", scores.macro_f1}, {" micro-F1", scores.micro_f1}}) {
            if (scores.vertices > 0) {
                tiles += element("div", {{"class", "tile"}},
                                 element("strong", {}, with_decimals(value, 2), "%"), set, name);
            }
        }
    };
    add("test", result.test);
    add("validation", result.validation);
    return element("div", {{"class", "tiles"}}, tiles);
}

inline Markup relation_weight_table(std::vector<std::pair<std::string, double>> weights) {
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
inline Markup setup_sections(const ReportData& data) {
    Markup sections;
    Markup settings;
    for (const auto& [name, value] : data.settings) {
        settings += table_row(text_heading(name), text_cell(value));
    }
    if (!settings.empty()) {
        sections += report_section("Settings", element("table", {}, settings));
    }
    Markup notes;
    for (const std::string& note : data.notes) {
        notes += element("li", {}, note);
    }
    if (!notes.empty()) {
        sections += report_section("Notes on the data", element("ul", {{"class", "notes"}}, notes));
    }
    if (data.schema.vertex_type_count() > 0) {
        sections += report_section(
            "Schema",
            caption("The type that is classified is highlighted. An arrow with two heads is a "
                    "symmetric edge type."),
            SchemaDrawing(data.schema, data.vertex_counts, data.edge_counts, data.target_type)
                .markup(),
            edge_type_table(data.schema, data.edge_counts));
    }
    return sections;
}

inline Markup training_sections(const ReportData& data) {
    Markup sections;
    if (!data.result.history.empty()) {
        sections += report_section("Learning curves",
                                   learning_curves(data.result.history, data.result.best_epoch));
    }
    if (!data.relation_weights.empty()) {
        sections += report_section(
            "Relation weights",
            caption("The model's attention to each relation. In a name, / joins the steps of a "
                    "path and ~ follows an edge type backwards."),
            relation_weight_table(data.relation_weights));
    }
    return sections;
}

inline Markup prediction_sections(const ReportData& data) {
    const auto& names = data.class_names;
    const std::string of_set = " of the " + data.scored_set + " set";
    Markup sections;
    if (data.truth.rows() > 0) {
        const auto cells = confusion_cells(data.truth, data.predicted);
        sections += report_section(
            data.multi_label ? "Co-occurrence of true and predicted classes" : "Confusion matrix",
            caption("A cell counts the vertices" + of_set +
                    " that have its row's class and were given its column's. The shade is their "
                    "share of the true class." +
                    (data.multi_label ? " A vertex can have several classes, so a cell off the "
                                        "diagonal need not be a mistake."
                                      : "")),
            confusion_drawing(cells, names),
            names.size() > 10 ? largest_confusions(cells, names) : Markup());
    }
    if (data.scores().vertices > 0) {
        sections += report_section("Scores by class",
                                   caption("In percent, on the " + grouped(data.scores().vertices) +
                                           " vertices" + of_set + ". The bar is F1."),
                                   class_score_table(data.scores(), names));
    }
    if (data.truth.rows() > 0 && data.embeddings.cols() > 0) {
        sections += report_section(
            "Embeddings",
            caption("The vertices" + of_set + " on two principal components, coloured by " +
                    (data.multi_label ? "the rarest of their true classes in the legend"
                                      : "true class") +
                    ". Point at one for its id."),
            embedding_view(data.embeddings, data.truth, data.ids, names));
    }
    return sections;
}

/// The same data give the same bytes, in any locale and on any number of threads.
inline std::string render_report(const ReportData& data) {
    check_report(data);
    return html_page(data.title, score_tiles(data.result),
                     element("main", {}, setup_sections(data), training_sections(data),
                             prediction_sections(data)));
}

}  // namespace hgnn::detail
