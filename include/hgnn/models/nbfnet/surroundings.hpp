// What lies around each vertex, which tells apart the candidates that a query does not reach: log(1
// + its distinct neighbours), and log(1 + their mean degree). One-way edges make no neighbours.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/graph/link_graph.hpp"

namespace hgnn::detail {

template <Real Scalar>
class Surroundings {
public:
    static constexpr Index trait_count = 2;

    /// What hiding some edges adds to the traits of a vertex.
    struct Change {
        Vertex vertex;
        std::array<Scalar, trait_count> by;
    };

    explicit Surroundings(const LinkGraph<Scalar>& graph)
        : graph_(&graph), traits_(trait_count, graph.edges().rows()) {
        std::vector<Relation<>::Entry> entries;
        for (Vertex vertex = 0; vertex < traits_.cols(); ++vertex) {
            for (const TypedEntry entry : graph.edges().row(vertex)) {
                if (!one_way(entry)) {
                    entries.push_back({vertex, entry.column});
                }
            }
        }
        neighbors_ = {traits_.cols(), traits_.cols(), entries};
        for (Vertex vertex = 0; vertex < traits_.cols(); ++vertex) {
            Index& sum = degree_sums_.emplace_back();
            std::ranges::for_each(neighbors_.row(vertex),
                                  [&](Vertex v) { sum += graph.degree(v); });
            std::ranges::copy(traits_of(vertex, 0, 0), traits_.col(vertex).begin());
        }
    }

    /// One trait of all the vertices.
    [[nodiscard]] const Scalar* trait(Index number) const { return row_data(traits_, number); }

    /// Without some of the edges between two ends: each end's degree falls by `lost`, and the first
    /// end has `edges_left`.
    [[nodiscard]] std::vector<Change> changes(std::array<Vertex, 2> ends, std::array<Index, 2> lost,
                                              std::span<const TypedEntry> edges_left) const {
        const bool parted = std::ranges::none_of(edges_left, [&](TypedEntry entry) {
            return entry.column == ends[1] && !one_way(entry);
        });
        std::vector<Vertex> touched;
        std::ranges::set_union(neighbors_.row(ends[0]), neighbors_.row(ends[1]),
                               std::back_inserter(touched));
        std::array rest = {neighbors_.row(ends[0]), neighbors_.row(ends[1])};
        std::vector<Change> all;
        for (const Vertex vertex : touched) {
            Index neighbors = 0;
            Index degrees = 0;
            for (std::size_t end = 0; end < (ends[0] == ends[1] ? 1U : 2U); ++end) {
                if (!rest[end].empty() && rest[end][0] == vertex) {
                    rest[end] = rest[end].subspan(1);
                    const bool gone = parted && vertex == ends[1 - end];
                    neighbors += gone ? 1 : 0;
                    degrees += gone ? graph_->degree(ends[end]) : lost[end];
                }
            }
            const auto now = traits_of(vertex, neighbors, degrees);
            all.push_back({vertex, {now[0] - traits_(0, vertex), now[1] - traits_(1, vertex)}});
        }
        return all;
    }

private:
    [[nodiscard]] bool one_way(TypedEntry entry) const {
        return graph_->schema().type_of(numbered_step(entry.type)).one_way;
    }

    [[nodiscard]] std::array<Scalar, trait_count> traits_of(Vertex vertex, Index neighbors_lost,
                                                            Index degrees_lost) const {
        const auto count = static_cast<Scalar>(std::ssize(neighbors_.row(vertex)) - neighbors_lost);
        const auto degrees = static_cast<Scalar>(degree_sums_[vertex] - degrees_lost);
        return {std::log(1 + count), std::log(1 + degrees / std::max<Scalar>(count, 1))};
    }

    const LinkGraph<Scalar>* graph_;
    Relation<> neighbors_;
    std::vector<Index> degree_sums_;
    Matrix<Scalar> traits_;  // traits x vertices
};

}  // namespace hgnn::detail
