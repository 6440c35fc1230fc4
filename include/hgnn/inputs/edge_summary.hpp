// Brings the features of edges to models. For those that read only vertices, each end of an edge
// type gets the mean of its edges' features, and log(1 + their count).
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/features.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn::detail {

template <Real Scalar>
EdgeWidths edge_widths(const EdgeTables<Scalar>& tables) {
    EdgeWidths widths;
    for (const auto& [name, rows] : tables) {
        if (rows.features.cols() > 0) {
            widths[name] = rows.features.cols();
        }
    }
    return widths;
}

/// The ends that `type` is, in the order in which their columns are appended. Both ends of a
/// symmetric edge type are one, and a one-way type tells its `to` end nothing.
inline std::vector<Step> summarized_ends(const Schema& schema, const EdgeWidths& widths,
                                         Index type) {
    std::vector<Step> ends;
    for (const Step end : schema.steps()) {
        if (schema.from(end) == type && widths.contains(schema.type_of(end).name)) {
            ends.push_back(end);
        }
    }
    return ends;
}

/// How many columns `type` gains.
inline Index summary_width(const Schema& schema, const EdgeWidths& widths, Index type) {
    Index width = 0;
    for (const Step end : summarized_ends(schema, widths, type)) {
        width += widths.at(schema.type_of(end).name) + 1;
    }
    return width;
}

/// `out` is zero, and has a row for each vertex at that end.
template <Real Scalar>
void summarize_end(const EdgeRows<Scalar>& rows, bool reversed, bool symmetric,
                   MatrixRef<Scalar> out) {
    const Index width = out.cols() - 1;
    require_shape(rows.features, std::ssize(rows.from), width, "the matrix of edge features");
    require(rows.to.size() == rows.from.size(), "shape mismatch: the edges' ends differ in number");
    Matrix<double> sums = Matrix<double>::Zero(out.rows(), width + 1);
    const auto add = [&](Vertex vertex, Index edge) {
        require_in_range(vertex, out.rows(), "vertex");
        sums.row(vertex).head(width) += rows.features.row(edge).template cast<double>();
        ++sums(vertex, width);
    };
    for (Index edge = 0; edge < rows.features.rows(); ++edge) {
        add(reversed ? rows.to[edge] : rows.from[edge], edge);
        if (symmetric && rows.to[edge] != rows.from[edge]) {
            add(rows.to[edge], edge);
        }
    }
    for (Index vertex = 0; vertex < out.rows(); ++vertex) {
        if (const double count = sums(vertex, width); count > 0) {
            out.row(vertex) = (sums.row(vertex) / count).template cast<Scalar>();
            out(vertex, width) = static_cast<Scalar>(std::log1p(count));
        }
    }
}

/// An edge type that `tables` lacks counts as empty.
template <Real Scalar>
void append_edge_summaries(const Schema& schema, const EdgeWidths& widths,
                           const EdgeTables<Scalar>& tables, Features<Scalar>& features) {
    for (Index type = 0; type < features.types(); ++type) {
        const Index more = summary_width(schema, widths, type);
        if (more == 0) {
            continue;
        }
        Index at = features[type].cols();
        Matrix<Scalar> wider = Matrix<Scalar>::Zero(features[type].rows(), at + more);
        wider.leftCols(at) = features[type];
        for (const Step end : summarized_ends(schema, widths, type)) {
            const EdgeType& edges = schema.type_of(end);
            const Index width = widths.at(edges.name) + 1;
            if (const auto rows = tables.find(edges.name);
                rows != tables.end() && wider.rows() > 0) {
                summarize_end<Scalar>(rows->second, end.reversed, edges.symmetric,
                                      wider.middleCols(at, width));
            }
            at += width;
        }
        features.set(type, std::move(wider), features.derived(schema.vertex_types()[type]));
    }
}

/// Gives each edge the mean of its rows' features. With a `unit` of time, it also gets its age:
/// from its last row to the last row of any type.
template <Real Scalar>
void set_edge_features(const HeteroGraph& graph, const EdgeTables<Scalar>& tables,
                       Features<Scalar>& features, Time unit = 0) {
    Time now = always;
    for (const auto& table : tables) {
        for (const Time time : table.second.times) {
            now = std::isfinite(time) ? std::max(now, time) : now;
        }
    }
    for (const auto& [name, rows] : tables) {
        const Step step{graph.schema().edge_type(name), false};
        const bool aged = unit > 0 && !rows.times.empty();
        const Index edges = graph.edges(step).entries();
        EdgeFeatures own{Matrix<float>::Zero(edges, rows.features.cols()),
                         std::vector<float>(aged ? edges : 0)};
        std::vector<float> counts(edges);
        for (Index n = 0; n < std::ssize(rows.from); ++n) {
            const auto age = static_cast<float>(aged && std::isfinite(rows.times[n])
                                                    ? std::log1p((now - rows.times[n]) / unit)
                                                    : 0);
            const Index along = graph.position(step, rows.from[n], rows.to[n]);
            const Index back = graph.schema().type_of(step).symmetric
                                   ? graph.position(step, rows.to[n], rows.from[n])
                                   : -1;
            for (const Index at : {along, back != along ? back : -1}) {
                if (at >= 0) {
                    own.values.row(at) +=
                        (rows.features.row(n).template cast<float>() - own.values.row(at)) /
                        ++counts[at];
                }
                if (at >= 0 && aged) {
                    own.ages[at] = counts[at] > 1 ? std::min(own.ages[at], age) : age;
                }
            }
        }
        features.set_edges(step.edge_type, std::move(own));
    }
}

}  // namespace hgnn::detail
