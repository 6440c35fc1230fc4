// How the vertices of whole graphs get features. A saved run keeps this, so that later graphs are
// encoded as the training graphs were.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/graph_batch.hpp"

namespace hgnn {

/// A vertex's features are a 0 or 1 for each known label, and then its standardised attributes.
/// Where the training graphs have neither, a vertex's degree is its label.
struct GraphEncoding {
    std::vector<GraphSet::Label> labels{};  ///< ascending
    bool degrees = false;
    std::vector<ColumnEncoding> attributes{};
    Index relations = 1;
    std::vector<Index> empty_relations{};  ///< those that no training graph has an edge in
    bool edge_labels = false;              ///< as in GraphDataset
    bool directed = false;
    std::vector<GraphSet::Label> edge_label_values{};  ///< as in GraphDataset

    static void visit_fields(auto& self, const auto& visit) {
        visit("labels", self.labels);
        visit("degrees", self.degrees);
        visit("attributes", self.attributes);
        visit("relations", self.relations);
        visit("empty_relations", self.empty_relations);
        visit("edge_labels", self.edge_labels);
        visit("directed", self.directed);
        visit("edge_label_values", self.edge_label_values, !self.edge_label_values.empty());
    }

    [[nodiscard]] Index width() const { return std::ssize(labels) + std::ssize(attributes); }
};

/// Fits an encoding to the vertices. It reads no graph's class.
inline GraphEncoding graph_encoding(const GraphDataset& data) {
    GraphEncoding encoding{.labels = distinct_labels(data.graphs.labels()),
                           .relations = std::ssize(data.graphs.relations()),
                           .edge_labels = data.edge_labels,
                           .directed = data.directed,
                           .edge_label_values = data.edge_label_values};
    for (Index r = 0; r < encoding.relations; ++r) {
        if (data.graphs.relations()[r].entries() == 0) {
            encoding.empty_relations.push_back(r);
        }
    }
    for (Index column = 0; column < data.attributes.cols(); ++column) {
        const auto count = static_cast<double>(data.attributes.rows());
        double mean = 0;
        double squares = 0;
        for (Index row = 0; row < data.attributes.rows(); ++row) {  // Welford's update
            const double gap = data.attributes(row, column) - mean;
            mean += gap / static_cast<double>(row + 1);
            squares += gap * (data.attributes(row, column) - mean);
        }
        detail::require(std::isfinite(squares), "attribute ", column + 1,
                        " of the vertices is too large");
        encoding.attributes.push_back({.name = detail::concat(column + 1),
                                       .mean = mean,
                                       .deviation = squares > 0 ? std::sqrt(squares / count) : 1});
    }
    if (encoding.labels.size() < 2 && encoding.attributes.empty()) {
        encoding.degrees = true;
        encoding.labels = distinct_labels(degrees(data.graphs));
    }
    return encoding;
}

/// A row per vertex. A label that the encoding lacks sets nothing, and such a degree counts as the
/// nearest lower one. `notes` is told of both.
template <Real Scalar = float>
Matrix<Scalar> graph_features(const GraphDataset& data, const GraphEncoding& encoding,
                              std::vector<std::string>& notes) {
    const std::vector<GraphSet::Label>& known = encoding.labels;
    detail::require(encoding.degrees || known.size() < 2 || !data.lacks_vertex_labels,
                    "the model was trained on the vertices' labels, and these graphs have none");
    const Index attributes = std::ssize(encoding.attributes);
    if (attributes > 0) {
        detail::require(data.attributes.cols() == attributes, "the model was trained on ",
                        attributes, " attributes of a vertex, and these graphs have ",
                        data.attributes.cols());
        detail::require_shape(data.attributes, data.graphs.vertex_count(), attributes,
                              "the matrix of attributes");
    }
    std::vector<GraphSet::Label> labels =
        encoding.degrees ? degrees(data.graphs) : data.graphs.labels();
    Index unseen = 0;
    for (GraphSet::Label& label : labels) {
        if (!known.empty() && !std::ranges::binary_search(known, label)) {
            ++unseen;
            label = encoding.degrees
                        ? *std::prev(std::upper_bound(known.begin() + 1, known.end(), label))
                        : label;
        }
    }
    if (unseen > 0) {
        notes.push_back(detail::concat(
            encoding.degrees
                ? "vertices with a degree that training never saw, which counts as the nearest "
                  "lower one: "
                : "vertices with a label that training never saw, which counts as blank: ",
            unseen));
    }
    Matrix<Scalar> features = one_hot<Scalar>(labels, known);
    features.conservativeResize(Eigen::NoChange, encoding.width());
    for (Index row = 0; row < features.rows(); ++row) {
        for (Index n = 0; n < attributes; ++n) {
            encoding.attributes[n].encode_number(data.attributes(row, n),
                                                 &features(row, std::ssize(known) + n));
        }
    }
    return features;
}

}  // namespace hgnn
