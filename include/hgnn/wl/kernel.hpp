// The Weisfeiler-Leman subtree kernel (Shervashidze et al., JMLR 2011): the inner product of two
// graphs' colour histograms, summed over the rounds.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/wl/color_refinement.hpp"

namespace hgnn {

/// Graphs x colours: the histograms of rounds 0 to `rounds`, side by side. The columns belong to
/// this set, so put training and test graphs in one; no class is read, and the inner product of two
/// rows does not depend on the other graphs.
inline Relation<Weighted<double>> wl_features(const GraphSet& graphs, Index rounds) {
    std::vector<Relation<PathCount<>>> histograms;
    Index columns = 0;
    for (const Coloring& coloring : color_rounds(graphs, rounds)) {
        histograms.push_back(color_histograms(graphs, coloring));
        columns += coloring.count;
    }
    return detail::build_rows<Weighted<double>, Vertex>(
        graphs.size(), columns, [&](Index graph, auto emit) {
            for (Index first = 0; const auto& histogram : histograms) {
                histogram.for_each_in_row(graph, [&](Index color, std::uint64_t count) {
                    emit(first + color, static_cast<double>(count));
                });
                first += histogram.cols();
            }
        });
}

struct GramOptions {
    bool normalize = false;  ///< divide by sqrt(k(g, g) k(h, h)); a row without entries gives 0
};

namespace detail {

/// Reducer: adds up the rows of a sparse matrix that its messages name and weigh.
struct SparseRowSum {
    const Relation<Weighted<double>>* rows;
    Matrix<double>* out;
    double* sum = nullptr;

    void begin(Index row) { sum = row_data(*out, row); }
    void add(std::pair<Index, double> message) const {
        rows->for_each_in_row(message.first, [&](Index column, double value) {
            sum[column] += message.second * value;
        });
    }
    void end(Index /*row*/) const {}
};

}  // namespace detail

/// The inner products of all rows, for at most 32,768 of them (8 GiB).
inline Matrix<double> gram_matrix(const Relation<Weighted<double>>& features,
                                  const GramOptions& options = {}) {
    constexpr Index most = 32'768;
    detail::require<LimitError>(features.rows() <= most, "a Gram matrix may have ", most,
                                " rows, not ", features.rows(),
                                "; give the sparse features to a linear model");
    Matrix<double> gram = Matrix<double>::Zero(features.rows(), features.rows());
    const auto holders = transpose(features);
    aggregate(
        features,
        [](Index /*graph*/, Index color, double count) { return std::pair(color, count); },
        detail::SparseRowSum{&holders, &gram});
    if (options.normalize) {
        const Eigen::VectorXd squares = gram.diagonal();
        detail::parallel_rows(gram.rows(), gram.cols(), [&](Index g) {
            for (Index h = 0; h < gram.cols(); ++h) {
                gram(g, h) = gram(g, h) == 0 ? 0 : gram(g, h) / std::sqrt(squares[g] * squares[h]);
            }
        });
    }
    return gram;
}

}  // namespace hgnn
