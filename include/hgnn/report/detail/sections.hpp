// The sections that the built-in tasks add to a report.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/report/detail/classes.hpp"
#include "hgnn/report/detail/embeddings.hpp"
#include "hgnn/report/detail/schema.hpp"

namespace hgnn::detail {

/// The counts are one per type.
inline Markup schema_section(const Schema& schema, const std::vector<Index>& vertex_counts,
                             const std::vector<Index>& edge_counts,
                             const std::string& target_type) {
    return report_section(
        "Schema",
        caption("The type that is labelled is highlighted. An arrow with two heads is a "
                "symmetric edge type."),
        SchemaDrawing(schema, vertex_counts, edge_counts, target_type).markup(),
        edge_type_table(schema, edge_counts));
}

inline Markup schema_section(const HeteroGraph& graph, const std::string& target_type) {
    const Schema& schema = graph.schema();
    std::vector<Index> vertex_counts(schema.vertex_type_count());
    std::ranges::generate(vertex_counts,
                          [&, type = Index{0}]() mutable { return graph.vertex_count(type++); });
    std::vector<Index> edge_counts(schema.edge_type_count());
    std::ranges::transform(schema.edge_types(), edge_counts.begin(),
                           [&](const EdgeType& type) { return graph.edge_count(type.name); });
    return schema_section(schema, vertex_counts, edge_counts, target_type);
}

inline Markup schema_section(const Dataset<float>& data, const std::string& target_type) {
    return data.elsewhere ? schema_section(data.graph.schema(), data.elsewhere->vertex_counts,
                                           data.elsewhere->edge_counts, target_type)
                          : schema_section(data.graph, target_type);
}

/// The true and the predicted classes of the examples of one set.
struct ClassResults {
    std::string examples = "vertices";  ///< what they are called
    std::string set = "test";
    std::vector<std::string> class_names{};
    bool multi_label = false;
    Relation<> truth{};  ///< examples x classes
    Relation<> predicted{};
    std::vector<std::string> ids{};
    Matrix<float> embeddings{};  ///< examples x width; no columns leave their section out
};

inline Markup class_sections(const ClassResults& results) {
    const Index count = results.truth.rows();
    if (count == 0) {
        return {};
    }
    const auto& names = results.class_names;
    const std::string of_set = results.examples + " of the " + results.set + " set";
    const auto cells = confusion_cells(results.truth, results.predicted);
    Markup sections = report_section(
        results.multi_label ? "Co-occurrence of true and predicted classes" : "Confusion matrix",
        caption("A cell counts the " + of_set +
                " that have its row's class and were given its column's. The shade is their "
                "share of the true class." +
                (results.multi_label ? " A vertex can have several classes, so a cell off the "
                                       "diagonal need not be a mistake."
                                     : "")),
        confusion_drawing(cells, names),
        names.size() > 10 ? largest_confusions(cells, names) : Markup());
    sections += report_section(
        "Scores by class",
        caption("In percent, on the " + grouped(count) + " " + of_set + ". The bar is F1."),
        class_score_table(score(results.truth, results.predicted), names));
    if (results.embeddings.cols() > 0) {
        sections += report_section(
            "Embeddings",
            caption("The " + of_set + " on two principal components, coloured by " +
                    (results.multi_label ? "the rarest of their true classes in the legend"
                                         : "true class") +
                    ". Point at one for its id."),
            embedding_view(results.embeddings, results.truth, results.ids, names));
    }
    return sections;
}

}  // namespace hgnn::detail
