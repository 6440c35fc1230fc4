// Brings the graph of new data into the terms of a link model, and adds to it.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/models/link_model.hpp"
#include "hgnn/models/stored_rows.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/updated_data.hpp"
#include "hgnn/tasks/links/link_traits.hpp"
#include "hgnn/time/edge_moments.hpp"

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
    LinkRows<float> rows{renamed_tables(schema, given.schema(), given.rows().tables),
                         given.rows().dates};
    for (const auto& [name, width] : shape.edge_widths) {
        EdgeRows<float>& own = rows.tables[name];
        require(own.features.cols() == width || graph.edge_count(name) == 0,
                "the model was trained on ", width, " features of the '", name,
                "' edges, which the data does not have");
        own.features.conservativeResize(Eigen::NoChange, width);
    }
    return {std::move(graph), std::move(features), shape.steps, std::move(rows)};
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

/// The graph without the edges whose weight is 0 or less, and with the marks of these rows.
inline HeteroGraph marked_anew(const HeteroGraph& graph, const FeatureEncoding& encoding,
                               EdgeTables<float>& tables) {
    std::set<std::string> marks;
    for (const auto& table : tables) {
        for (const auto& mark :
             marks_of(table.first, columns_of(encoding, edge_encoding_key(table.first)))) {
            marks.insert(mark.first);
        }
    }
    GraphBuilder builder(graph.schema());
    for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
        for (Index vertex = 0; vertex < graph.vertex_count(type); ++vertex) {
            builder.add_vertex(type, graph.ids(type)[vertex]);
        }
    }
    for (Step step; step.edge_type < graph.schema().edge_type_count(); ++step.edge_type) {
        const EdgeType& type = graph.schema().type_of(step);
        for_each_edge(graph, step.edge_type, [&](Link link, Index at) {
            if (const double weight = graph.weight(step, at);
                weight > 0 && !marks.contains(type.name)) {
                builder.add_edge(step.edge_type, link.from, link.to,
                                 graph.has_weights(step) ? std::optional(weight) : std::nullopt);
            }
        });
        if (const auto table = tables.find(type.name); table != tables.end()) {
            EdgeRows<float>& rows = table->second;
            rows = some_rows(rows, [&](Index n) {
                return graph.weight(step, graph.position(step, rows.from[n], rows.to[n])) > 0;
            });
        }
    }
    add_marks(builder, encoding, tables);
    return std::move(builder).build();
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

/// With times, a row is left out if it is not before `at`, or if its weight is 0 or less.
inline LinkGraph<float> with_update(const LinkGraph<float>& old, const LinkShape& shape,
                                    GraphUpdate update, const FeatureEncoding& encoding,
                                    const CellFormats& formats, std::optional<Time> at,
                                    Notes& notes) {
    for (auto* edges : {&update.edges, &update.removed_edges}) {
        for (NewEdge& edge : *edges) {
            edge.type = edge_type_name(edge.type);
        }
    }
    const std::optional<bool> dates = old.rows().dates;
    std::erase_if(update.edges, [&](const NewEdge& edge) {
        return dates && (edge.weight.value_or(1) <= 0 ||
                         (at && !edge.time.empty() && time_of_row(edge.time, *dates) >= *at));
    });
    replace_attributes(old, encoding, formats, update);
    UpdatedData data(old.graph(), old.features());
    const EdgeLayout layout = layout_of(old.rows().tables, dates);
    data.apply(update, encoding, formats, layout, notes);
    const VerticesByType present = data.edits().present();
    HeteroGraph graph = data.edits().graph_of(present, present);
    LinkRows<float> rows{data.edge_tables(old.rows().tables, layout), dates};
    if (!rows.tables.empty() || std::ranges::any_of(update.edges, [](const NewEdge& edge) {
            return edge.weight.value_or(1) <= 0;
        })) {
        graph = marked_anew(graph, encoding, rows.tables);
    }
    Features<float> features = data.plain_features(graph);
    return {std::move(graph), std::move(features), shape.steps, std::move(rows)};
}

}  // namespace hgnn::detail
