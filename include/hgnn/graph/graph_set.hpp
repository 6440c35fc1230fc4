// One graph or many, kept as their disjoint union: the input of Weisfeiler-Leman refinement and of
// the networks that classify graphs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/relation.hpp"

namespace hgnn {

/// Immutable. Vertices are numbered through all the graphs, and each relation is square over them:
/// row i lists the vertices that i reads, with the edges' values. A directed edge type is two
/// relations, one the transpose of the other. See make_graph_set.hpp for ways to make one.
class GraphSet {
public:
    using Edges = Relation<Weighted<double>>;
    using Label = std::int64_t;

    /// No graphs.
    GraphSet() = default;

    /// `sizes` has each graph's number of vertices. Without labels, every vertex has the label 0.
    GraphSet(const std::vector<Index>& sizes, std::vector<Edges> relations,
             std::vector<Label> labels = {})
        : relations_(std::move(relations)), labels_(std::move(labels)) {
        for (const Index vertices : sizes) {
            detail::require_index_fit<Vertex>(vertices, "vertices");
            first_.push_back(first_.back() + vertices);
        }
        detail::require_index_fit<Vertex>(vertex_count(), "vertices");
        detail::require(labels_.empty() || std::ssize(labels_) == vertex_count(),
                        "shape mismatch: ", labels_.size(), " labels for ", vertex_count(),
                        " vertices");
        labels_.resize(vertex_count());
        for (const Edges& edges : relations_) {
            check(edges);
        }
    }

    /// The number of graphs.
    [[nodiscard]] Index size() const { return std::ssize(first_) - 1; }

    [[nodiscard]] Index vertex_count() const { return first_.back(); }
    [[nodiscard]] Index vertex_count(Index graph) const {
        detail::require_in_range(graph, size(), "graph");
        return first_[graph + 1] - first_[graph];
    }

    /// Graph g has the vertices from offsets()[g] up to offsets()[g + 1].
    [[nodiscard]] std::span<const Index> offsets() const { return first_; }

    [[nodiscard]] const std::vector<Edges>& relations() const { return relations_; }
    [[nodiscard]] const std::vector<Label>& labels() const { return labels_; }

    /// The chosen graphs, in the order given.
    [[nodiscard]] GraphSet select(std::span<const Vertex> graphs) const {
        std::vector<std::pair<const GraphSet*, Index>> parts;
        parts.reserve(graphs.size());
        for (const Vertex graph : graphs) {
            parts.emplace_back(this, graph);
        }
        return gather(parts, relations_.size());
    }

    /// These graphs and then the others, whose relations and labels must mean the same.
    [[nodiscard]] GraphSet followed_by(const GraphSet& others) const {
        if (size() == 0 || others.size() == 0) {
            return size() == 0 ? others : *this;
        }
        detail::require(others.relations_.size() == relations_.size(), "graphs with ",
                        relations_.size(), " and with ", others.relations_.size(),
                        " relations cannot share a set");
        std::vector<std::pair<const GraphSet*, Index>> parts;
        for (const GraphSet* set : {this, &others}) {
            for (Index graph = 0; graph < set->size(); ++graph) {
                parts.emplace_back(set, graph);
            }
        }
        return gather(parts, relations_.size());
    }

    bool operator==(const GraphSet&) const = default;

private:
    void check(const Edges& edges) const {
        detail::require_shape(edges, vertex_count(), vertex_count(), "a relation of a graph set");
        for (Index graph = 0; graph < size(); ++graph) {
            for (Index vertex = first_[graph]; vertex < first_[graph + 1]; ++vertex) {
                const auto row = edges.row(vertex);
                detail::require(
                    row.empty() || (row.front() >= first_[graph] && row.back() < first_[graph + 1]),
                    "an edge of vertex ", vertex, " leaves its graph, number ", graph);
            }
        }
    }

    static GraphSet gather(const std::vector<std::pair<const GraphSet*, Index>>& parts,
                           std::size_t relation_count) {
        std::vector<Index> sizes;
        std::vector<Label> labels;
        for (const auto& [set, graph] : parts) {
            sizes.push_back(set->vertex_count(graph));
            const auto own = std::span(set->labels_).subspan(set->first_[graph], sizes.back());
            labels.insert(labels.end(), own.begin(), own.end());
        }
        std::vector<Edges> relations;
        for (std::size_t r = 0; r < relation_count; ++r) {
            detail::Csr<Weighted<double>, Vertex> csr(std::ssize(labels), std::ssize(labels));
            for (Index row = 0; const auto& [set, graph] : parts) {
                const Index shift = row - set->first_[graph];
                for (; row - shift < set->first_[graph + 1]; ++row) {
                    set->relations_[r].for_each_in_row(
                        row - shift, [&](Index column, double value) {
                            csr.columns.push_back(static_cast<Vertex>(column + shift));
                            csr.values.push_back(value);
                        });
                    csr.offsets[row + 1] = std::ssize(csr.columns);
                }
            }
            relations.emplace_back(std::move(csr));
        }
        return {sizes, std::move(relations), std::move(labels)};
    }

    std::vector<Index> first_{0};
    std::vector<Edges> relations_;
    std::vector<Label> labels_;
};

/// Graphs together with what is known about them.
struct GraphDataset {
    GraphSet graphs{};
    std::vector<Vertex> classes{};  ///< one per graph, counted from 0; or none
    std::vector<std::string> class_names{};
    Matrix<double> attributes{};       ///< a row per vertex; no columns where the data has none
    std::vector<std::string> notes{};  ///< for people: what was merged or filled in while loading
    bool edge_labels = false;          ///< each edge label is a relation of its own
    bool directed = false;  ///< each edge type is two relations, along and against its edges
    bool lacks_vertex_labels = false;  ///< the source has none, so that all are 0
    /// What the source calls each graph, ascending. Empty means 1, 2, 3 and so on.
    std::vector<std::int64_t> numbers{};
    /// The edge label that each edge type stands for, ascending. Empty means 0, 1, 2 and so on.
    std::vector<GraphSet::Label> edge_label_values{};

    /// The number by which people know the graph at this place of `graphs`.
    [[nodiscard]] std::int64_t number(Index graph) const {
        detail::require_in_range(graph, numbers.empty() ? graphs.size() : std::ssize(numbers),
                                 "graph");
        return numbers.empty() ? graph + 1 : numbers[graph];
    }
};

}  // namespace hgnn
