// The times and features of edges, from the rows of their table to Dataset::edge_tables.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/feature_table.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

/// Of one entry of a manifest: the rows that gave an edge.
struct EdgeValues {
    const EdgeSource* source = nullptr;
    FeatureTable table;
    FeatureRows cells{};  ///< empty if the entry has no features
    std::vector<Time> times{};
    Vertex rows = 0;
    /// By edge type, the row of each edge, ascending.
    std::map<Index, std::vector<Vertex>> rows_of_edges{};
};

/// The ends and the times of an entry's edges, which must be taken before the graph is built.
inline void add_edge_rows(EdgeValues& values, const GraphBuilder& builder,
                          EdgeTables<float>& tables) {
    const std::vector<Time> times = std::move(values.times);
    for (const auto& [type, rows] : values.rows_of_edges) {
        const std::string& name = builder.schema().edge_types()[type].name;
        require<DataError>(builder.edges_added(type) == std::ssize(rows), values.table.name(),
                           ": the edge type '", name,
                           R"(' has a time or features, and another entry under "edges"; )"
                           "give one entry a list of files");
        EdgeRows<float>& edges = tables[name];
        edges.from.resize(rows.size());
        edges.to.resize(rows.size());
        edges.times.resize(times.empty() ? 0 : rows.size());
        edges.features.resize(std::ssize(rows), 0);
        for (const double weight : builder.added_weights(type)) {
            edges.weights.push_back(static_cast<float>(std::clamp(weight, -1e30, 1e30)));
        }
        edges.weights.resize(edges.weights.empty() ? 0 : rows.size(), 1);
        const auto ends = builder.added_edges(type);
        for (std::size_t n = 0; n < rows.size(); ++n) {
            edges.from[n] = ends[n].first;
            edges.to[n] = ends[n].second;
            if (!times.empty()) {
                edges.times[n] = times[rows[n]];
            }
        }
    }
}

/// An edge without a time of its own has the later time of its ends.
inline std::vector<Time> edge_times(const EdgeRows<float>& edges, const Schema& schema, Index type,
                                    const Timeline& timeline) {
    if (!edges.times.empty()) {
        return edges.times;
    }
    std::vector<Time> times(edges.from.size(), always);
    for (const bool reversed : {false, true}) {
        const auto own =
            timeline.vertex_times.find(schema.vertex_types()[schema.from({type, reversed})]);
        for (std::size_t n = 0; own != timeline.vertex_times.end() && n < times.size(); ++n) {
            times[n] = std::max(times[n], own->second[(reversed ? edges.to : edges.from)[n]]);
        }
    }
    return times;
}

inline FeatureRows select_cells(const FeatureRows& all, const std::vector<Vertex>& rows) {
    FeatureRows chosen{std::vector<TextColumn>(all.columns.size())};
    for (const Vertex row : rows) {
        chosen.places.push_back(all.places[row]);
        for (std::size_t n = 0; n < all.columns.size(); ++n) {
            chosen.columns[n].push_back(all.columns[n][row]);
        }
    }
    return chosen;
}

/// A row that gives several edges is encoded, and counts in the fitting, once.
inline void add_edge_features(EdgeValues values, const std::optional<FeatureEncoding>& trained,
                              Loading& loading, Dataset<float>& data) {
    if (values.source->features.empty()) {
        return;
    }
    const Schema& schema = data.graph.schema();
    for (const auto& [type, rows] : values.rows_of_edges) {
        const std::string& name = schema.edge_types()[type].name;
        EdgeRows<float>& edges = data.edge_tables.at(name);
        RowsToEncode what{name, edge_encoding_key(name),
                          values.source->has_type_columns() || values.rows_of_edges.size() > 1};
        std::vector<Time> times;
        if (data.timeline) {
            times = edge_times(edges, schema, type, *data.timeline);
            what.fitted_before = data.timeline->fitted_before;
            what.timed = true;
        }
        std::vector<Vertex> distinct;
        for (std::size_t n = 0; n < rows.size(); ++n) {
            const bool fresh = n == 0 || rows[n] != rows[n - 1];
            if (fresh) {
                distinct.push_back(rows[n]);
            }
            if (!times.empty()) {
                Time& own = times[distinct.size() - 1];
                own = fresh ? times[n] : std::min(own, times[n]);
            }
        }
        times.resize(std::min(times.size(), distinct.size()));
        what.times = times;
        const auto encode = [&](const FeatureRows& cells) {
            return values.table.encode(cells, what, trained, loading);
        };
        EncodedRows encoded = std::ssize(distinct) == values.rows
                                  ? encode(values.cells)
                                  : encode(select_cells(values.cells, distinct));
        if (distinct.size() == rows.size()) {
            edges.features = std::move(encoded.features);
        } else {
            edges.features.resize(std::ssize(rows), encoded.features.cols());
            for (Index n = 0, row = 0; n < std::ssize(rows); ++n) {
                row += rows[n] == distinct[row] ? 0 : 1;
                edges.features.row(n) = encoded.features.row(row);
            }
        }
        for (LateColumn& column : encoded.late) {
            const std::vector<Time> by_row = std::exchange(column.times, {});
            for (Index n = 0, row = 0; n < std::ssize(rows); ++n) {
                row += rows[n] == distinct[row] ? 0 : 1;
                column.times.push_back(by_row[row]);
            }
            data.timeline.value().late_columns[what.key].push_back(std::move(column));
        }
        data.encoding[what.key] = std::move(encoded.encoding);
    }
}

}  // namespace hgnn::detail
