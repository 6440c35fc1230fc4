// The k-tuples of each graph's vertices, which higher-order refinement and k-GNNs work on.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_set.hpp"
#include "hgnn/relations/expand.hpp"

namespace hgnn::detail {

/// Numbers the tuples graph by graph, and within a graph in lexicographic order.
class Tuples {
public:
    static constexpr int longest = 3;
    using Tuple = std::array<Index, longest>;  // of the set's vertices

    Tuples(const GraphSet& graphs, int k) : graphs_(graphs), k_(k) {
        require_between(k, 1, longest, "k");
        require<LimitError>(count(graphs, k) < 0x1p31, "the graphs have more than 2^31 ", k,
                            "-tuples");
        for (Index graph = 0; graph < graphs.size(); ++graph) {
            first_.push_back(first_.back() + stride(graph, -1));
        }
    }

    /// The sum of n^k over the graphs.
    static double count(const GraphSet& graphs, int k) {
        double total = 0;
        for (Index graph = 0; graph < graphs.size(); ++graph) {
            total += std::pow(static_cast<double>(graphs.vertex_count(graph)), k);
        }
        return total;
    }

    /// The entries of all the relations of local_graphs().
    static double local_entries(const GraphSet& graphs, int k) {
        double total = 0;
        for (const GraphSet::Edges& edges : graphs.relations()) {
            for (Index graph = 0; graph < graphs.size(); ++graph) {
                const Index entries = edges.offsets()[graphs.offsets()[graph + 1]] -
                                      edges.offsets()[graphs.offsets()[graph]];
                total += k * static_cast<double>(entries) *
                         std::pow(static_cast<double>(graphs.vertex_count(graph)), k - 1);
            }
        }
        return total;
    }

    static void require_budget(const GraphSet& graphs, int k, double bytes, std::size_t budget) {
        Index largest = 0;
        for (Index graph = 0; graph < graphs.size(); ++graph) {
            largest = std::max(largest, graphs.vertex_count(graph));
        }
        require<LimitError>(bytes <= static_cast<double>(budget), "the ", k, "-tuples of ",
                            graphs.size(), " graphs with up to ", largest, " vertices may need ",
                            format_bytes(bytes), ", which passes the memory budget of ",
                            format_bytes(static_cast<double>(budget)),
                            ". Lower `k`, or raise `memory_budget`");
    }

    [[nodiscard]] const GraphSet& graphs() const { return graphs_; }
    [[nodiscard]] int k() const { return k_; }
    [[nodiscard]] Index size() const { return first_.back(); }
    [[nodiscard]] std::span<const Index> offsets() const { return first_; }

    [[nodiscard]] Index graph_of(Index tuple) const {
        return std::ranges::upper_bound(first_, tuple) - first_.begin() - 1;
    }

    /// How far a tuple's number moves when the vertex at `position` goes up by one.
    [[nodiscard]] Index stride(Index graph, int position) const {
        Index step = 1;
        for (int later = position + 1; later < k_; ++later) {
            step *= graphs_.vertex_count(graph);
        }
        return step;
    }

    [[nodiscard]] Tuple operator[](Index tuple) const {
        const Index graph = graph_of(tuple);
        const Index vertices = graphs_.vertex_count(graph);
        Tuple members{};
        Index rest = tuple - first_[graph];
        for (int position = k_ - 1; position >= 0; --position, rest /= vertices) {
            members[position] = graphs_.offsets()[graph] + rest % vertices;
        }
        return members;
    }

    /// With the labels, this is the tuple's isomorphism type. Calls same(bool) for each two of its
    /// positions, and edge(r, optional value) for each relation and each ordered pair of them.
    void describe(const Tuple& members, const auto& same, const auto& edge) const {
        for (int p = 0; p < k_; ++p) {
            for (int q = 0; q < k_; ++q) {
                if (p < q) {
                    same(members[p] == members[q]);
                }
                for (Index r = 0; const GraphSet::Edges& edges : graphs_.relations()) {
                    edge(r++, std::ranges::binary_search(edges.row(members[p]), members[q])
                                  ? std::optional(edges.at(members[p], members[q]))
                                  : std::nullopt);
                }
            }
        }
    }

    /// The graphs whose vertices are the tuples (Morris, Rattan and Mutzel, NeurIPS 2020). For each
    /// position and relation, a tuple reads those that have a neighbour in that position instead.
    [[nodiscard]] GraphSet local_graphs(std::vector<GraphSet::Label> labels = {}) const {
        std::vector<GraphSet::Edges> relations;
        for (int position = 0; position < k_; ++position) {
            for (const GraphSet::Edges& edges : graphs_.relations()) {
                const auto list_row = [&](Index tuple, auto emit) {
                    const Index vertex = (*this)[tuple][position];
                    const Index step = stride(graph_of(tuple), position);
                    edges.for_each_in_row(vertex, [&](Index neighbor, double value) {
                        emit(tuple + (neighbor - vertex) * step, value);
                    });
                };
                relations.push_back(build_rows<Weighted<double>, Vertex>(size(), size(), list_row));
            }
        }
        std::vector<Index> sizes(graphs_.size());
        for (Index graph = 0; graph < graphs_.size(); ++graph) {
            sizes[graph] = first_[graph + 1] - first_[graph];
        }
        return {sizes, std::move(relations), std::move(labels)};
    }

private:
    const GraphSet& graphs_;
    int k_;
    std::vector<Index> first_{0};
};

}  // namespace hgnn::detail
