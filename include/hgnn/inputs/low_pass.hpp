// How alike two candidates are in the leading singular vectors of the predicted relation. Walks see
// a query's surroundings; these see the coarse shape of the whole graph (GF-CF: Shen et al., 2021).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/ops/subspace.hpp"

namespace hgnn::detail {

template <Real Scalar>
class LowPass {
public:
    static constexpr Index bands = 3;
    static constexpr Index channels = 4 * bands;

    LowPass() = default;

    /// `along` is the normalised relation, and `against` its transpose.
    LowPass(const Relation<Weighted<Scalar>>& along, const Relation<Weighted<Scalar>>& against,
            Index rank) {
        constexpr int rounds = 6;
        // Near the full rank the filter would pass everything, and so say nothing new.
        rank = std::min(rank, divide_up(std::min(along.rows(), along.cols()), 4));
        ends_ = {divide_up(rank, 16), divide_up(rank, 4), rank};
        Matrix<Scalar> middle(along.rows(), rank);
        vectors_ = leading_subspace<Scalar>(
            along.cols(), rank, rounds, [&](const Matrix<Scalar>& x, Matrix<Scalar>& out) {
                aggregate(along, ScaledRows<Scalar>{x}, RowSum<Scalar>(middle));
                aggregate(against, ScaledRows<Scalar>{middle}, RowSum<Scalar>(out));
            });
        inverse_norms_.resize(vectors_.rows(), bands);
        for (Index v = 0; v < vectors_.rows(); ++v) {
            for (Index band = 0; band < bands; ++band) {
                const Scalar* row = row_data(vectors_, v);
                inverse_norms_(v, band) =
                    1 / std::sqrt(dot(ends_[band], row, row) + static_cast<Scalar>(1e-20));
            }
        }
    }

    /// Adds candidates x channels to `out`. Over the answers that `vertex` has in `along`, each
    /// band gives: the filtered first step; and of the cosines their sum, their largest, and the
    /// sum of their fourth powers.
    void describe(const Relation<Weighted<Scalar>>& along, Vertex vertex,
                  std::span<const Vertex> candidates, MatrixRef<Scalar> out) const {
        const auto known = along.row(vertex);
        if (vectors_.size() == 0 || known.empty()) {
            return;
        }
        using Row = Eigen::Array<Scalar, 1, Eigen::Dynamic>;
        Matrix<Scalar> own(vectors_.cols(), std::ssize(known));
        Row weights(own.cols());
        Row scales(own.cols());
        for (Index n = 0; n < own.cols(); ++n) {
            own.col(n) = vectors_.row(known[n]).transpose();
            weights[n] = along.value(along.offsets()[vertex] + n);
        }
        Matrix<Scalar> products = Matrix<Scalar>::Zero(std::ssize(candidates), own.cols());
        Row cosines;
        for (Index band = 0, first = 0; band < bands; first = ends_[band++]) {
            multiply<Scalar>(products, vectors_.middleCols(first, ends_[band] - first),
                             own.middleRows(first, ends_[band] - first),
                             {.accumulate = true, .left_rows = candidates});
            for (Index n = 0; n < own.cols(); ++n) {
                scales[n] = inverse_norms_(known[n], band);
            }
            for (Index c = 0; c < products.rows(); ++c) {
                cosines = products.row(c).array() * scales * inverse_norms_(candidates[c], band);
                Scalar* to = row_data(out, c) + 4 * band;
                to[0] = dot(own.cols(), row_data(products, c), weights.data());
                to[1] = cosines.sum();
                to[2] = cosines.maxCoeff();
                to[3] = cosines.max(static_cast<Scalar>(1e-4)).square().square().sum();
            }
        }
    }

private:
    Matrix<Scalar> vectors_;           // candidates x rank
    std::array<Index, bands> ends_{};  // a band is the first so many columns
    Matrix<Scalar> inverse_norms_;
};

}  // namespace hgnn::detail
