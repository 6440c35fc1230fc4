// The data of training, as a run keeps it. An answer reads the rows of others through what they
// share, such as products. So where new data lacks the rows of training, the run puts them back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/stored_schema.hpp"
#include "hgnn/tasks/vertices/label_file.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"

namespace hgnn::detail {

/// Larger data is not kept.
inline constexpr std::size_t most_kept_bytes = std::size_t{64} << 20U;

/// "ids.N" and "features.N" by the number of the vertex type. By that of the edge type, "from.N",
/// "to.N" and any "weights.N", and for edges with features "row_from.N", "row_to.N" and
/// "row_features.N". It is empty if that would be too large.
inline std::string encode_rows(const Dataset<float>& data, const std::vector<Index>& widths,
                               const EdgeWidths& edge_widths) {
    const HeteroGraph& graph = data.graph;
    const Schema& schema = graph.schema();
    constexpr Index bytes_of_an_id = 16;
    Index bytes = 12 * graph.edge_count();
    for (Index type = 0; type < schema.vertex_type_count(); ++type) {
        bytes += graph.vertex_count(type) * (bytes_of_an_id + 4 * widths[type]);
    }
    for (const auto& [name, width] : edge_widths) {
        bytes += std::ssize(data.edge_tables.at(name).from) * (8 + 4 * width);
    }
    if (std::cmp_greater(bytes, most_kept_bytes)) {
        return {};
    }
    TensorWriter writer;
    for (Index type = 0; type < schema.vertex_type_count(); ++type) {
        writer.add_text(concat("ids.", type), encode_ids(graph.ids(type)));
        if (widths[type] > 0) {
            writer.add(concat("features.", type), data.features[type]);
        }
    }
    for (Step step; step.edge_type < schema.edge_type_count(); ++step.edge_type) {
        const Index type = step.edge_type;
        add_pairs(writer, concat("from.", type), concat("to.", type), graph.edges(step));
        if (graph.has_weights(step)) {
            Matrix<double> weights(graph.edges(step).entries(), 1);
            for (Index at = 0; at < weights.rows(); ++at) {
                weights(at, 0) = graph.weight(step, at);
            }
            writer.add(concat("weights.", type), weights);
        }
        if (edge_widths.contains(schema.type_of(step).name)) {
            const EdgeRows<float>& rows = data.edge_tables.at(schema.type_of(step).name);
            writer.add_integers(concat("row_from.", type), rows.from);
            writer.add_integers(concat("row_to.", type), rows.to);
            writer.add(concat("row_features.", type), rows.features);
        }
    }
    return writer.bytes();
}

inline Dataset<float> decode_rows(const std::string& bytes, const Schema& schema) {
    const TensorFile file(bytes, rows_file);
    GraphBuilder builder(schema);
    for (Index type = 0; type < schema.vertex_type_count(); ++type) {
        const IdTable ids = decode_ids(file, concat("ids.", type));
        for (Index vertex = 0; vertex < ids.size(); ++vertex) {
            builder.add_vertex(type, ids[vertex]);
        }
    }
    EdgeTables<float> tables;
    for (Index type = 0; type < schema.edge_type_count(); ++type) {
        const auto pairs = read_pairs(file, concat("from.", type), concat("to.", type));
        Matrix<double> weights(std::ssize(pairs), file.has(concat("weights.", type)) ? 1 : 0);
        if (weights.cols() > 0) {
            file.read(concat("weights.", type), weights);
        }
        for (Index at = 0; const auto& pair : pairs) {
            builder.add_edge(type, pair.row, pair.column,
                             weights.cols() > 0 ? std::optional(weights(at++, 0)) : std::nullopt);
        }
        if (file.has(concat("row_from.", type))) {
            tables[schema.edge_types()[type].name] = {
                file.integers(concat("row_from.", type)),
                file.integers(concat("row_to.", type)),
                {},
                file.matrix<float>(concat("row_features.", type))};
        }
    }
    HeteroGraph graph = std::move(builder).build();
    Features<float> features(graph);
    for (Index type = 0; type < features.types(); ++type) {
        if (file.has(concat("features.", type))) {
            features.set(type, file.matrix<float>(concat("features.", type)));
        }
    }
    return {.graph = std::move(graph),
            .features = std::move(features),
            .labels = {},
            .edge_tables = std::move(tables)};
}

/// Stands for a row that has no id: its features, and the ids that it leads to. The numbers of rows
/// are no ids, so the types with `other_rows` are left out.
inline std::uint64_t row_key(const HeteroGraph& graph, const Matrix<float>& features,
                             TypedVertex one, const std::vector<bool>& other_rows) {
    const Schema& schema = graph.schema();
    std::uint64_t key =
        Digest().add(std::span(row_data(features, one.vertex), features.cols())).value();
    for (const Step step : schema.steps()) {
        if (schema.from(step) == one.type && !other_rows[schema.to(step)]) {
            for (const Vertex end : graph.edges(step).row(one.vertex)) {
                key += Digest().add(step.edge_type).add(graph.ids(schema.to(step))[end]).value();
            }
        }
    }
    return key;
}

/// Compares new data, which is in the terms of the run, with the rows that the run has kept.
class TrainingRows {
public:
    TrainingRows(const std::string& bytes, const HeteroGraph& graph,
                 const Features<float>& features, std::vector<bool> other_rows)
        : kept_(decode_rows(bytes, graph.schema())),
          other_rows_(std::move(other_rows)),
          places_(other_rows_.size()) {
        for (Index type = 0; type < std::ssize(places_); ++type) {
            const std::string& name = graph.schema().vertex_types()[type];
            const IdTable& ids = kept_.graph.ids(type);
            std::unordered_multimap<std::uint64_t, Vertex> by_key;
            for (Vertex vertex = 0; other_rows_[type] && vertex < graph.vertex_count(type);
                 ++vertex) {
                by_key.emplace(row_key(graph, features[name], {type, vertex}, other_rows_), vertex);
            }
            for (Vertex vertex = 0; vertex < ids.size(); ++vertex) {
                if (!other_rows_[type]) {
                    places_[type].push_back(graph.ids(type).find(ids[vertex]).value_or(-1));
                } else if (const auto same = by_key.find(row_key(kept_.graph, kept_.features[type],
                                                                 {type, vertex}, other_rows_));
                           same != by_key.end()) {
                    places_[type].push_back(same->second);
                    by_key.erase(same);
                } else {
                    places_[type].push_back(-1);
                }
            }
        }
    }

    /// The vertex of the new data that had this id in training, or -1.
    [[nodiscard]] Vertex place_of(Index type, std::string_view id) const {
        const auto vertex = kept_.graph.ids(type).find(id);
        return vertex ? places_[type][*vertex] : -1;
    }

    /// Adds the vertices that the data lacks, after its own, and their edges. The number of a row
    /// gets a minus sign, since it may now be another's. Returns the graph.
    HeteroGraph restore(const HeteroGraph& graph, Dataset<float>& data) {
        const Schema& schema = graph.schema();
        GraphBuilder builder(graph);
        std::vector<std::vector<Vertex>> absent(places_.size());
        for (Index type = 0; type < std::ssize(places_); ++type) {
            for (Vertex vertex = 0; Vertex & place : places_[type]) {
                if (place < 0) {
                    place = builder.add_vertex(
                        type, concat(other_rows_[type] ? "-" : "", kept_.graph.ids(type)[vertex]));
                    absent[type].push_back(vertex);
                }
                ++vertex;
            }
        }
        for (Step step; step.edge_type < schema.edge_type_count(); ++step.edge_type) {
            restore_edges(graph, step, builder, data.edge_tables);
        }
        HeteroGraph whole = std::move(builder).build();
        Features<float> features(whole);
        for (Index type = 0; type < features.types(); ++type) {
            const std::string& name = schema.vertex_types()[type];
            const Index own = graph.vertex_count(type);
            Matrix<float> rows =
                own > 0 ? data.features[name] : Matrix<float>(0, kept_.features.width(type));
            rows.conservativeResize(whole.vertex_count(type), Eigen::NoChange);
            rows.bottomRows(rows.rows() - own).setZero();
            if (rows.cols() == kept_.features.width(type) &&
                rows.cols() > 0) {  // or the caller refuses them
                for (const Vertex vertex : absent[type]) {
                    rows.row(places_[type][vertex]) = kept_.features[type].row(vertex);
                }
            }
            features.set(type, std::move(rows),
                         own > 0 ? data.features.derived(name) : std::vector<Vertex>());
            for (const auto& [column, members] :
                 own > 0 ? data.features.categories(name) : CategoryColumns()) {
                std::vector<Relation<>::Entry> pairs;
                for (Vertex row = 0; row < own; ++row) {
                    std::ranges::transform(
                        members.row(row), std::back_inserter(pairs),
                        [&](Vertex category) { return Relation<>::Entry{row, category}; });
                }
                features.set_categories(
                    name, column, Relation<>(whole.vertex_count(type), members.cols(), pairs));
            }
        }
        data.features = std::move(features);
        return whole;
    }

private:
    void restore_edges(const HeteroGraph& graph, Step step, GraphBuilder& builder,
                       EdgeTables<float>& tables) const {
        const EdgeType& type = graph.schema().type_of(step);
        const auto lacks = [&](Vertex from, Vertex to) {
            return places_[type.from][from] >= graph.vertex_count(type.from) ||
                   places_[type.to][to] >= graph.vertex_count(type.to);
        };
        Index at = 0;
        for (Vertex from = 0; from < kept_.graph.vertex_count(type.from); ++from) {
            for (const Vertex to : kept_.graph.edges(step).row(from)) {
                if (const double weight = kept_.graph.weight(step, at++); lacks(from, to)) {
                    builder.add_edge(
                        step.edge_type, places_[type.from][from], places_[type.to][to],
                        kept_.graph.has_weights(step) ? std::optional(weight) : std::nullopt);
                }
            }
        }
        const auto old = kept_.edge_tables.find(type.name);
        if (old == kept_.edge_tables.end()) {
            return;
        }
        EdgeRows<float>& rows = tables[type.name];
        const Index width = old->second.features.cols();
        if (!rows.from.empty() && rows.features.cols() != width) {
            return;  // the caller refuses them
        }
        rows.features.conservativeResize(std::ssize(rows.from) + std::ssize(old->second.from),
                                         width);
        for (Index n = 0; n < std::ssize(old->second.from); ++n) {
            if (lacks(old->second.from[n], old->second.to[n])) {
                rows.features.row(std::ssize(rows.from)) = old->second.features.row(n);
                rows.from.push_back(places_[type.from][old->second.from[n]]);
                rows.to.push_back(places_[type.to][old->second.to[n]]);
            }
        }
        rows.features.conservativeResize(std::ssize(rows.from), width);
        rows.times.clear();
    }

    Dataset<float> kept_;
    std::vector<bool> other_rows_;
    std::vector<std::vector<Vertex>> places_;  // by type and vertex of training: the one now, or -1
};

}  // namespace hgnn::detail
