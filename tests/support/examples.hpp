// Seeded random inputs, and dense views of them to compare against.
#pragma once

#include <cstring>
#include <limits>
#include <string>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/graph/features.hpp"
#include "hgnn/graph/graph_builder.hpp"

namespace testing {

using hgnn::Index;
using hgnn::Matrix;
using hgnn::Vertex;

template <hgnn::Real Scalar = double>
Matrix<Scalar> random_matrix(Index rows, Index cols, hgnn::Random& random) {
    Matrix<Scalar> matrix(rows, cols);
    for (Index at = 0; at < matrix.size(); ++at) {
        matrix.data()[at] = static_cast<Scalar>(random.normal());
    }
    return matrix;
}

/// Row 0 and column 0 are hubs, and row 1 and column 1 are empty. Values are 1, 2 or 3.
template <hgnn::Semiring Ring = hgnn::Pattern, std::signed_integral I = Vertex>
hgnn::Relation<Ring, I> random_relation(Index rows, Index cols, double density,
                                        hgnn::Random& random) {
    std::vector<typename hgnn::Relation<Ring, I>::Entry> entries;
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < cols; ++j) {
            if (i != 1 && j != 1 && (i == 0 || j == 0 || random.uniform() < density)) {
                entries.push_back({static_cast<I>(i), static_cast<I>(j),
                                   static_cast<typename Ring::Value>(1 + random.below(3))});
            }
        }
    }
    random.shuffle(entries);
    return {rows, cols, entries};
}

template <hgnn::Semiring Ring, std::signed_integral I>
Matrix<double> dense(const hgnn::Relation<Ring, I>& relation) {
    Matrix<double> matrix = Matrix<double>::Zero(relation.rows(), relation.cols());
    for (Index i = 0; i < relation.rows(); ++i) {
        relation.for_each_in_row(
            i, [&](Index j, auto value) { matrix(i, j) = static_cast<double>(value); });
    }
    return matrix;
}

/// The product by its definition.
inline Matrix<double> times(const Matrix<double>& a, const Matrix<double>& b) {
    Matrix<double> product = Matrix<double>::Zero(a.rows(), b.cols());
    for (Index i = 0; i < a.rows(); ++i) {
        for (Index k = 0; k < a.cols(); ++k) {
            for (Index j = 0; a(i, k) != 0 && j < b.cols(); ++j) {
                product(i, j) += a(i, k) * b(k, j);
            }
        }
    }
    return product;
}

inline Matrix<double> ones_where_nonzero(const Matrix<double>& matrix) {
    return (matrix.array() != 0).cast<double>();
}

/// The largest absolute difference. It is infinite for different shapes or a NaN.
inline double distance(const Matrix<double>& a, const Matrix<double>& b) {
    if (a.rows() != b.rows() || a.cols() != b.cols() || !a.allFinite() || !b.allFinite()) {
        return std::numeric_limits<double>::infinity();
    }
    return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

template <hgnn::Real Scalar>
bool same_bits(const Matrix<Scalar>& a, const Matrix<Scalar>& b) {
    return a.rows() == b.rows() && a.cols() == b.cols() &&
           (a.size() == 0 || std::memcmp(a.data(), b.data(), a.size() * sizeof(Scalar)) == 0);
}

/// Seven authors, six papers and two venues, with what trips code up: an author without a paper,
/// a paper by all the others, a self-citation, and an edge type without edges.
inline hgnn::HeteroGraph awkward_graph() {
    hgnn::GraphBuilder builder;
    builder.add_edge_type("writes", "author", "paper");
    builder.add_edge_type("cites", "paper", "paper");
    builder.add_edge_type("appears", "paper", "venue");
    builder.add_edge_type("chairs", "author", "venue");
    const auto name = [](char letter, int n) { return hgnn::detail::concat(letter, n); };
    for (int n = 0; n < 6; ++n) {
        builder.add_edge("writes", name('a', n), "p0");
        builder.add_edge("writes", name('a', n), name('p', n));
        builder.add_edge("appears", name('p', n), name('v', n % 2));
    }
    builder.add_vertex("author", "a6");
    builder.add_edge("cites", "p1", "p2");
    builder.add_edge("cites", "p2", "p3");
    builder.add_edge("cites", "p4", "p4");
    return std::move(builder).build();
}

template <hgnn::Real Scalar = double>
hgnn::Features<Scalar> random_features(const hgnn::HeteroGraph& graph,
                                       const std::vector<Index>& widths) {
    hgnn::Random random(11);
    hgnn::Features<Scalar> features(graph);
    for (Index type = 0; type < features.types(); ++type) {
        features.set(type, random_matrix<Scalar>(graph.vertex_count(type), widths[type], random));
    }
    return features;
}

}  // namespace testing
