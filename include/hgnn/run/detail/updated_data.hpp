// What a series of updates has changed in a graph and its features.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/derive_features.hpp"
#include "hgnn/inputs/edge_summary.hpp"
#include "hgnn/run/detail/added_rows.hpp"
#include "hgnn/run/detail/evidence.hpp"
#include "hgnn/run/detail/graph_edits.hpp"
#include "hgnn/run/graph_update.hpp"

namespace hgnn::detail {

/// Refers to the graph and the features that it started from. Vertices go by GraphEdits' numbers.
class UpdatedData {
public:
    UpdatedData(const HeteroGraph& graph, const Features<float>& features)
        : edits_(graph), features_(&features) {}

    [[nodiscard]] const GraphEdits& edits() const { return edits_; }
    [[nodiscard]] Index size() const { return edits_.size() + std::ssize(changed_) + rows_.size(); }

    [[nodiscard]] EdgeTables<float> edge_tables(const EdgeTables<float>& old,
                                                const EdgeLayout& layout) const {
        return rows_.joined(old, layout, edits_);
    }

    void apply(const GraphUpdate& update, const FeatureEncoding& encoding,
               const CellFormats& formats, const EdgeLayout& layout, Notes& notes) {
        remove(update);
        rows_.drop_removed(edits_);
        const Schema& schema = edits_.schema();
        for (const NewVertex& vertex : update.vertices) {
            const Index type = schema.vertex_type(vertex.type);
            const TypedVertex one{type, edits_.add_vertex(type, vertex.id)};
            if (!vertex.columns.empty() || !vertex.vector.empty()) {
                set_features(one, vertex, encoding, formats, notes);
            }
        }
        for (const NewEdge& edge : update.edges) {
            const Step step{schema.edge_type(edge.type), false};
            const Vertex from = edits_.add_vertex(schema.from(step), edge.from);
            const Vertex to = edits_.add_vertex(schema.to(step), edge.to);
            rows_.add(edge, {step, from, to}, layout, encoding, notes);
            edits_.add_edge(step.edge_type, from, to, edge.weight);
        }
    }

    /// Its features, or null if it was given none, and so gets them from its neighbours.
    [[nodiscard]] const float* given_row(TypedVertex one) const {
        if (const auto own = changed_.find({one.type, one.vertex}); own != changed_.end()) {
            return own->second.row.data();
        }
        const auto& derived = features_->derived(edits_.schema().vertex_types()[one.type]);
        return edits_.is_old(one) && !std::ranges::binary_search(derived, one.vertex)
                   ? row_data((*features_)[one.type], one.vertex)
                   : nullptr;
    }

    /// Sets the features of a type in `graph`, which has its vertices `kept`. Only those that were
    /// given carry over. The others are derived anew, so that they follow the graph as it is, and
    /// not the order in which it grew.
    void store_features(const HeteroGraph& graph, Index type, const std::vector<Vertex>& kept,
                        Features<float>& features) const {
        Matrix<float> rows(std::ssize(kept), features_->width(type));
        std::vector<Vertex> given;
        for (Vertex n = 0; n < rows.rows(); ++n) {
            if (const float* row = given_row({type, kept[n]})) {
                std::copy_n(row, rows.cols(), row_data(rows, n));
                given.push_back(n);
            }
        }
        if (given.size() == kept.size()) {
            features.set(type, std::move(rows));
            return;
        }
        PartialFeatures<float> partial(graph, rows.cols());
        for (const Vertex n : given) {
            partial.set({type, n}, rows.row(n));
        }
        partial.store(type, features);
    }

    /// The features of the whole edited graph, where none come from neighbours. A vertex that was
    /// given none has blank cells, or with no `encoding` zeros.
    [[nodiscard]] Features<float> plain_features(const HeteroGraph& graph,
                                                 const FeatureEncoding& encoding = {}) const {
        const VerticesByType present = edits_.present();
        Features<float> features(graph);
        for (Index type = 0; type < features.types(); ++type) {
            const std::string& name = graph.schema().vertex_types()[type];
            const Matrix<float> blank = blank_row(encoding, name, features_->width(type));
            Matrix<float> rows(graph.vertex_count(type), blank.cols());
            for (Index n = 0; n < rows.rows(); ++n) {
                const float* given = given_row({type, present[type][n]});
                std::copy_n(given != nullptr ? given : blank.data(), rows.cols(),
                            row_data(rows, n));
            }
            features.set(type, std::move(rows));
            for (const auto& [column, pairs] : categories(type, present[type])) {
                features.set_categories(name, column,
                                        {graph.vertex_count(type),
                                         features_->categories(name).at(column).cols(), pairs});
            }
        }
        return features;
    }

    /// For the columns with codes, the categories of the vertices `kept`, by their places there.
    [[nodiscard]] CategoryPairs categories(Index type, const std::vector<Vertex>& kept) const {
        CategoryPairs pairs;
        for (const auto& [column, old] :
             features_->categories(edits_.schema().vertex_types()[type])) {
            auto& own = pairs[column];
            for (Vertex place = 0; place < std::ssize(kept); ++place) {
                std::span<const Vertex> has;
                if (const auto change = changed_.find({type, kept[place]});
                    change != changed_.end() && change->second.categories.contains(column)) {
                    has = change->second.categories.at(column);
                } else if (edits_.is_old({type, kept[place]})) {
                    has = old.row(kept[place]);
                }
                for (const Vertex category : has) {
                    own.push_back({place, category});
                }
            }
        }
        return pairs;
    }

private:
    struct Changed {
        Matrix<float> row;
        std::map<std::string, std::vector<Vertex>> categories;  // of the columns that were set
    };

    /// All is looked up first, so that an update may name an edge beside its end, or twice.
    void remove(const GraphUpdate& update) {
        const Schema& schema = edits_.schema();
        std::vector<GraphEdits::EdgeKey> edges;
        for (const NewEdge& edge : update.removed_edges) {
            const Step step{schema.edge_type(edge.type), false};
            const Vertex from = edits_.vertex(schema.from(step), edge.from);
            const Vertex to = edits_.vertex(schema.to(step), edge.to);
            require(edits_.has_edge(step.edge_type, from, to), "the graph has no '", edge.type,
                    "' edge from '", edge.from, "' to '", edge.to, "' to remove");
            edges.emplace_back(step, from, to);
        }
        std::vector<TypedVertex> vertices;
        for (const NamedVertex& vertex : update.removed_vertices) {
            const Index type = schema.vertex_type(vertex.type);
            vertices.push_back({type, edits_.vertex(type, vertex.id)});
        }
        for (const auto& [step, from, to] : edges) {
            edits_.remove_edge(step.edge_type, from, to);
        }
        for (const TypedVertex one : vertices) {
            edits_.remove_vertex(one);
            changed_.erase({one.type, one.vertex});
        }
    }

    void set_features(TypedVertex one, const NewVertex& vertex, const FeatureEncoding& encoding,
                      const CellFormats& formats, Notes& notes) {
        CategoryPairs pairs;
        Matrix<float> row = encode_vertex(vertex, encoding, formats, features_->width(one.type), 0,
                                          pairs, notes, given_row(one));
        Changed& own = changed_[{one.type, one.vertex}];
        own.row = std::move(row);
        for (const auto& [column, entries] : pairs) {
            std::vector<Vertex>& categories = own.categories[column];
            categories.resize(entries.size());
            std::ranges::transform(entries, categories.begin(), &Relation<>::Entry::column);
        }
    }

    GraphEdits edits_;
    AddedRows rows_;
    const Features<float>* features_;
    std::map<std::pair<Index, Vertex>, Changed> changed_;
};

}  // namespace hgnn::detail
