// Conversion between Relation and Eigen::SparseMatrix.
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <span>
#include <vector>

#include "hgnn/core/relation.hpp"

namespace hgnn {

/// A pattern's entries become ones. Eigen counts entries in the index type, so they must fit it.
template <Real Scalar, Semiring Ring, std::signed_integral I>
Eigen::SparseMatrix<Scalar, Eigen::RowMajor, I> to_eigen(const Relation<Ring, I>& relation) {
    detail::require_index_fit<I>(relation.entries(), "entries");
    Eigen::SparseMatrix<Scalar, Eigen::RowMajor, I> matrix(relation.rows(), relation.cols());
    matrix.resizeNonZeros(relation.entries());
    std::ranges::transform(relation.offsets(), matrix.outerIndexPtr(),
                           [](Index offset) { return static_cast<I>(offset); });
    std::ranges::copy(relation.columns(), matrix.innerIndexPtr());
    for (Index at = 0; at < relation.entries(); ++at) {
        matrix.valuePtr()[at] = static_cast<Scalar>(relation.value(at));
    }
    return matrix;
}

/// From either storage order. The semiring's zeros are left out, and path counts must be whole
/// numbers.
template <Semiring Ring, std::signed_integral I = Vertex, Real Scalar, int Order,
          std::signed_integral EigenIndex>
Relation<Ring, I> from_eigen(const Eigen::SparseMatrix<Scalar, Order, EigenIndex>& matrix) {
    using Value = typename Ring::Value;
    using Iterator = typename Eigen::SparseMatrix<Scalar, Order, EigenIndex>::InnerIterator;
    detail::require_index_fit<I>(matrix.rows(), "rows");
    detail::require_index_fit<I>(matrix.cols(), "columns");
    std::vector<typename Relation<Ring, I>::Entry> entries;
    entries.reserve(matrix.nonZeros());
    for (Index outer = 0; outer < matrix.outerSize(); ++outer) {
        for (Iterator entry(matrix, outer); entry; ++entry) {
            const double value = entry.value();
            if (value == static_cast<double>(Ring::zero())) {
                continue;
            }
            bool valid = std::isfinite(value);
            if constexpr (std::unsigned_integral<Value> && !std::same_as<Value, bool>) {
                valid = value >= 0 && value == std::floor(value) &&
                        value < std::ldexp(1.0, std::numeric_limits<Value>::digits);
            }
            detail::require(valid, "the entry at row ", entry.row(), ", column ", entry.col(),
                            " is ", value, ", which the relation's semiring cannot hold");
            entries.push_back({static_cast<I>(entry.row()), static_cast<I>(entry.col()),
                               static_cast<Value>(value)});
        }
    }
    return {matrix.rows(), matrix.cols(), entries};
}

/// Refers to a compressed matrix; see Relation::view.
template <Semiring Ring, Real Scalar, int Order, std::signed_integral I>
    requires std::same_as<Ring, Pattern> || std::same_as<typename Ring::Value, Scalar>
Relation<Ring, I> view_of(const Eigen::SparseMatrix<Scalar, Order, I>& matrix) {
    static_assert(Order == Eigen::RowMajor,
                  "a view needs Eigen::RowMajor; from_eigen copies any matrix");
    detail::require(matrix.isCompressed(),
                    "a view needs a compressed matrix; call makeCompressed()");
    const auto entries = static_cast<std::size_t>(matrix.nonZeros());
    std::span<const detail::Stored<Ring>> values;
    if constexpr (detail::stores_values<Ring>) {
        values = {matrix.valuePtr(), entries};
    }
    return Relation<Ring, I>::view(matrix.cols(),
                                   std::span(matrix.outerIndexPtr(), matrix.rows() + 1),
                                   {matrix.innerIndexPtr(), entries}, values);
}
template <Semiring Ring, Real Scalar, int Order, std::signed_integral I>
void view_of(const Eigen::SparseMatrix<Scalar, Order, I>&&) = delete;

}  // namespace hgnn
