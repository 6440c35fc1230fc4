// The leading eigenvectors of a large symmetric operator, by orthogonal iteration.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>

#include "hgnn/core/random.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn::detail {

/// Gram-Schmidt on the columns, done on their small Gram matrix: with G = R'R, x becomes x / R. A
/// column that adds nothing to those before it becomes zero.
template <Real Scalar>
void orthonormalise(Matrix<Scalar>& x) {
    const Index count = x.cols();
    Matrix<Scalar> own(count, count);
    multiply<Scalar>(own, x, x, {.transpose_left = true});
    // Row j of `mix` makes the j-th result from the columns, and that of `overlaps` is mix G.
    const Matrix<double> gram = own.template cast<double>();
    Matrix<double> mix = Matrix<double>::Identity(count, count);
    Matrix<double> overlaps = gram;
    for (Index j = 0; j < count; ++j) {
        const double left = overlaps(j, j);
        const double scale = left > 1e-4 * gram(j, j) && left > 1e-30 ? 1 / std::sqrt(left) : 0;
        mix.row(j) *= scale;
        overlaps.row(j) *= scale;
        for (Index k = j + 1; k < count; ++k) {
            add_scaled(j + 1, row_data(mix, k), -overlaps(j, k), row_data(mix, j));
            add_scaled(count - k, row_data(overlaps, k) + k, -overlaps(j, k),
                       row_data(overlaps, j) + k);
        }
    }
    multiply<Scalar>(x, x, Matrix<Scalar>(mix.transpose().template cast<Scalar>()));
}

/// A size x rank matrix whose first k columns, for every k, roughly span the eigenvectors with the
/// k largest eigenvalues. apply(x, out) is out = A x, for a symmetric A with eigenvalues in [0, 1].
/// Where those lie close together, the result is a soft filter, which serves as well.
template <Real Scalar, std::invocable<const Matrix<Scalar>&, Matrix<Scalar>&> Apply>
Matrix<Scalar> leading_subspace(Index size, Index rank, int rounds, const Apply& apply) {
    Matrix<Scalar> x(size, rank);
    parallel_rows(size, rank, [&](Index row) {
        Random random(derive_seed(0, row));
        std::generate_n(row_data(x, row), rank,
                        [&] { return static_cast<Scalar>(random.uniform() - 0.5); });
    });
    Matrix<Scalar> next(size, rank);
    for (int round = 0; round < rounds; ++round) {
        apply(x, next);
        apply(next, x);
        orthonormalise(x);
    }
    return x;
}

}  // namespace hgnn::detail
