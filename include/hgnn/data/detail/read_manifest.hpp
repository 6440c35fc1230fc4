// From a manifest to a data set.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/label_tables.hpp"
#include "hgnn/data/detail/vertex_table.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/derive_features.hpp"

namespace hgnn::detail {

/// Vertices that no edge touches usually mean that two tables spell ids differently, or that a row
/// such as a total is no vertex at all. `what` says which vertices these are.
inline void note_isolated(const HeteroGraph& graph, Index type, std::vector<Vertex> vertices,
                          const std::string& what, std::vector<std::string>& notes) {
    const std::size_t all = vertices.size();
    for (const Step step : graph.schema().steps()) {
        if (graph.schema().from(step) == type) {
            std::erase_if(vertices,
                          [&](Vertex vertex) { return !graph.edges(step).row(vertex).empty(); });
        }
    }
    if (!vertices.empty()) {
        notes.push_back(concat(what, " that have no edge, kept: ", vertices.size(), " of ", all,
                               " (first ", excerpt(graph.ids(type)[vertices[0]]), ")"));
    }
}

inline void note_isolated_labels(const HeteroGraph& graph, const Labels& labels,
                                 std::vector<std::string>& notes) {
    note_isolated(graph, graph.schema().vertex_type(labels.type()), labels.labelled(),
                  "labelled vertices", notes);
}

/// "NA" may be Namibia, so it stays an id; but as a marker of missing values it would be a hub.
inline void note_suspect_ids(const HeteroGraph& graph, std::vector<std::string>& notes) {
    for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
        for (const char* id : {"NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N"}) {
            if (graph.ids(type).find(id)) {
                notes.push_back(concat(
                    "'", id, "' is read as the id of a ", graph.schema().vertex_types()[type],
                    R"(; if it means no value, list it under "missing" in the manifest)"));
            }
        }
    }
}

inline void note_edge_counts(const HeteroGraph& graph, const Manifest& manifest,
                             const std::vector<Index>& listed, std::vector<std::string>& notes) {
    for (Index n = 0; n < std::ssize(listed); ++n) {
        const EdgeType& type = graph.schema().edge_types()[n];
        const Relation<>& edges = graph.edges({n, false});
        Index distinct = edges.entries();
        if (type.symmetric) {
            for (Index i = 0; i < edges.rows(); ++i) {
                distinct += edges.at(i, i) ? 1 : 0;
            }
            distinct /= 2;
        }
        const std::string file = manifest.edges[n].table.file.string();
        if (listed[n] == 0) {
            notes.push_back(concat(file, ": there is no '", type.name, "' edge"));
        } else if (listed[n] > distinct) {
            notes.push_back(
                concat(file, ": repeated '", type.name, "' edges, merged: ", listed[n] - distinct));
        }
    }
}

/// Without `trained_encoding`, the encoding of the features is fitted to these tables.
template <Real Scalar>
Dataset<Scalar> read_manifest(const Manifest& manifest,
                              const std::optional<FeatureEncoding>& trained_encoding) {
    std::vector<std::string> notes;
    GraphBuilder builder(manifest.schema);
    FeatureEncoding encoding = trained_encoding.value_or(FeatureEncoding());
    CellFormats formats;
    std::vector<Matrix<Scalar>> given;
    given.reserve(manifest.vertices.size());
    for (const VertexSource& source : manifest.vertices) {
        given.push_back(read_vertex_table<Scalar>(source, builder, !trained_encoding,
                                                  encoding[source.type], formats[source.type],
                                                  notes));
    }
    std::vector<Index> listed;
    for (Index type = 0; type < std::ssize(manifest.edges); ++type) {
        read_edge_table(manifest.edges[type], type, builder, notes);
        listed.push_back(builder.edges_added(type));
    }
    const LabelRows rows =
        manifest.labels ? read_label_table(*manifest.labels, builder, notes) : LabelRows();
    HeteroGraph graph = std::move(builder).build();
    note_edge_counts(graph, manifest, listed, notes);
    note_suspect_ids(graph, notes);

    Features<Scalar> features(graph);
    for (Index type = 0; type < std::ssize(given); ++type) {  // the types with a table come first
        if (const Index count = given[type].rows(); count < graph.vertex_count(type)) {
            notes.push_back(
                concat(manifest.vertices[type].table.file.string(), ": ",
                       manifest.vertices[type].type, " ids that only other tables have",
                       given[type].cols() > 0 ? ", given their neighbours' features: " : ": ",
                       graph.vertex_count(type) - count, " (first ",
                       excerpt(graph.ids(type)[count]), ")"));
        }
        std::vector<Vertex> listed_vertices(given[type].rows());
        std::iota(listed_vertices.begin(), listed_vertices.end(), 0);
        note_isolated(graph, type, listed_vertices,
                      manifest.vertices[type].table.file.string() + ": vertices", notes);
        extend_features(graph, type, std::move(given[type]), features);
    }
    Labels labels;
    if (manifest.labels) {
        labels = Labels(graph, manifest.labels->type, rows.classes, rows.pairs,
                        {.multi_label = rows.multi_label});
        note_isolated_labels(graph, labels, notes);
    }
    std::optional<Split> split;
    if (manifest.split) {
        split = read_split_table(*manifest.split, graph, labels, notes);
    }
    return {std::move(graph),
            std::move(features),
            std::move(labels),
            std::move(split),
            std::move(notes),
            std::move(encoding),
            {},
            std::move(formats)};
}

}  // namespace hgnn::detail
