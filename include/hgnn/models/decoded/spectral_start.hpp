// Vectors for the vertices of any graph, from the leading eigenvectors of its adjacency matrix.
// Vertices that many short walks join get similar ones.
#pragma once

#include <cmath>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/ops/subspace.hpp"

namespace hgnn::detail {

/// All edges, in both directions, between global numbers.
inline Relation<> undirected_edges(const HeteroGraph& graph) {
    std::vector<Relation<>::Entry> entries;
    for (Step step; step.edge_type < graph.schema().edge_type_count(); ++step.edge_type) {
        const Vertex from = graph.first_global(graph.schema().from(step));
        const Vertex to = graph.first_global(graph.schema().to(step));
        for (Vertex row = 0; row < graph.edges(step).rows(); ++row) {
            for (const Vertex column : graph.edges(step).row(row)) {
                entries.push_back({from + row, to + column});
                entries.push_back({to + column, from + row});
            }
        }
    }
    return {graph.vertex_count(), graph.vertex_count(), entries};
}

/// Gives the rows the length sqrt(columns), so that their numbers are about 1. Zeros stay.
template <Real Scalar>
void equalise_rows(Matrix<Scalar>& rows) {
    for (Index row = 0; row < rows.rows(); ++row) {
        const Scalar squares = dot(rows.cols(), row_data(rows, row), row_data(rows, row));
        rows.row(row) *= squares > 0 ? std::sqrt(static_cast<Scalar>(rows.cols()) / squares) : 0;
    }
}

/// A row for each global number, which is zero for a vertex without edges. The operator is
/// (I + A) / 2 for the normalised adjacency A, whose negative eigenvalues it thus puts last.
template <Real Scalar>
Matrix<Scalar> spectral_start(const HeteroGraph& graph, Index dimension) {
    constexpr int rounds = 10;
    const auto edges = normalize<Scalar>(undirected_edges(graph), Normalization::symmetric);
    Matrix<Scalar> vectors = leading_subspace<Scalar>(
        edges.rows(), dimension, rounds, [&](const Matrix<Scalar>& x, Matrix<Scalar>& out) {
            aggregate(edges, ScaledRows<Scalar>{x}, RowSum<Scalar>(out));
            out = (out + x) / 2;
        });
    for (Index row = 0; row < edges.rows(); ++row) {
        if (edges.row(row).empty()) {
            vectors.row(row).setZero();
        }
    }
    equalise_rows(vectors);
    return vectors;
}

}  // namespace hgnn::detail
