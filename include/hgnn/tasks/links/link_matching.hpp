// Brings the graph of new data into the terms of a link model, and adds to it.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hgnn/models/link_model.hpp"
#include "hgnn/models/stored_rows.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/updated_data.hpp"
#include "hgnn/tasks/links/link_traits.hpp"

namespace hgnn::detail {

/// The vertices of a type keep their numbers. A type that the data lacks is empty, and features
/// that it lacks are zeros.
inline LinkGraph<float> in_terms_of(const LinkShape& shape, const LinkGraph<float>& given,
                                    bool drop_unknown, Notes& notes) {
    const Schema& schema = shape.schema();
    HeteroGraph graph = match_graph(
        given.graph(), schema, std::vector<bool>(schema.vertex_type_count()), drop_unknown, notes);
    Features<float> features(graph);
    for (Index type = 0; type < features.types(); ++type) {
        const std::string& name = schema.vertex_types()[type];
        const bool has_own =
            given.schema().has_vertex_type(name) && given.features()[name].cols() > 0;
        features.set(type, has_own ? given.features()[name]
                                   : Matrix<float>::Zero(graph.vertex_count(type),
                                                         shape.feature_widths[type]));
    }
    if (!shape.ids.empty()) {
        const std::vector<Vertex> rows = stored_rows(graph, shape.ids);
        const auto unknown = std::ranges::count(rows, -1);
        if (2 * unknown > std::ssize(rows)) {
            notes.remark("the model has learned a vector for each vertex, and training saw only ",
                         std::ssize(rows) - unknown, " of these ", rows.size(),
                         "; for other graphs, train `model` nbfnet or walks");
        }
    }
    return {std::move(graph), std::move(features), shape.steps};
}

/// Without the links of a type that the model does not predict.
inline std::vector<Link> in_terms_of(const LinkShape& shape, const Schema& given,
                                     std::span<const Link> links) {
    std::vector<Index> types;
    for (const EdgeType& type : given.edge_types()) {
        const Index own = same_edge_type(shape.schema(), given, type).value_or(-1);
        types.push_back(std::ranges::count(shape.steps, Step{own, false}) > 0 ? own : -1);
    }
    std::vector<Link> kept;
    for (const Link link : links) {
        if (types[link.edge_type] >= 0) {
            kept.push_back({types[link.edge_type], link.from, link.to});
        }
    }
    return kept;
}

/// Takes the marks of the removed edges with them.
inline void remove_marks(const HeteroGraph& graph, GraphUpdate& update) {
    const Schema& schema = graph.schema();
    for (Step step; step.edge_type < schema.edge_type_count(); ++step.edge_type) {
        const EdgeType& type = schema.type_of(step);
        for (std::size_t n = 0, count = is_mark(type) ? update.removed_edges.size() : 0; n < count;
             ++n) {
            const NewEdge edge = update.removed_edges[n];
            const auto from =
                graph.ids(type.from).find(known_spelling(graph.ids(type.from), edge.from));
            const auto to = graph.ids(type.to).find(known_spelling(graph.ids(type.to), edge.to));
            if (type.name.starts_with(edge.type + " [") && from && to &&
                graph.edges(step).at(*from, *to)) {
                update.removed_edges.push_back({type.name, edge.from, edge.to});
            }
        }
    }
}

/// The cells that are given take the place of a vertex's attributes from those columns.
inline void replace_attributes(const LinkGraph<float>& old, const FeatureEncoding& encoding,
                               const CellFormats& formats, GraphUpdate& update) {
    const HeteroGraph& graph = old.graph();
    for (const NewVertex& vertex : update.vertices) {
        const std::string name = attribute_edges(vertex.type);
        if (!graph.schema().has_edge_type(name) || !encoding.contains(vertex.type) ||
            vertex.columns.empty()) {
            continue;
        }
        const Step step{graph.schema().edge_type(name), false};
        const Index type = graph.schema().from(step);
        const auto known = graph.ids(type).find(known_spelling(graph.ids(type), vertex.id));
        for (const Vertex attribute :
             known ? graph.edges(step).row(*known) : std::span<const Vertex>()) {
            const std::string id(graph.ids(graph.schema().to(step))[attribute]);
            if (std::ranges::any_of(vertex.columns, [&](const auto& cell) {
                    return id.starts_with(cell.first + '=');
                })) {
                update.removed_edges.push_back({name, vertex.id, id});
            }
        }
        CategoryPairs pairs;
        Notes told_later;
        const Matrix<float> row =
            encode_vertex(vertex, encoding, formats, old.features().width(type), 0, pairs,
                          told_later, known ? row_data(old.features()[type], *known) : nullptr);
        for_each_attribute(
            encoding.at(vertex.type), row.data(),
            [&](const std::string& column) {
                std::vector<Vertex> own;
                std::ranges::transform(pairs[column], std::back_inserter(own),
                                       &Relation<>::Entry::column);
                return own;
            },
            [&](const std::string& column, const std::string& id) {
                if (vertex.columns.contains(column)) {
                    update.edges.push_back({name, vertex.id, id});
                }
            });
    }
}

inline LinkGraph<float> with_update(const LinkGraph<float>& old, const LinkShape& shape,
                                    GraphUpdate update, const FeatureEncoding& encoding,
                                    const CellFormats& formats, Notes& notes) {
    for (auto* edges : {&update.edges, &update.removed_edges}) {
        for (NewEdge& edge : *edges) {
            edge.type = edge_type_name(edge.type);
        }
    }
    remove_marks(old.graph(), update);
    replace_attributes(old, encoding, formats, update);
    UpdatedData data(old.graph(), old.features());
    data.apply(update, encoding, formats, notes);
    const VerticesByType present = data.edits().present();
    HeteroGraph graph = data.edits().graph_of(present, present);
    Features<float> features(graph);
    for (Index type = 0; type < features.types(); ++type) {
        Matrix<float> rows =
            Matrix<float>::Zero(graph.vertex_count(type), old.features().width(type));
        for (Index n = 0; n < rows.rows(); ++n) {
            if (const float* given = data.given_row({type, present[type][n]})) {
                std::copy_n(given, rows.cols(), row_data(rows, n));
            }
        }
        features.set(type, std::move(rows));
    }
    return {std::move(graph), std::move(features), shape.steps};
}

}  // namespace hgnn::detail
