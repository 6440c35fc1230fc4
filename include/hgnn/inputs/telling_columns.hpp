// Finds the columns of a matrix from which something could be learned.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

/// For each column, whether in these rows it varies, and differs from every earlier column.
template <Real Scalar>
std::vector<bool> telling_columns(const ConstMatrixRef<Scalar>& matrix,
                                  std::span<const Vertex> rows) {
    constexpr double resolution = 1e4;  // so that a mean of equal values is that value
    std::vector<Digest> digests(matrix.cols());
    std::vector<bool> telling(matrix.cols());
    const auto rounded = [&](Index row, Index column) {
        return std::llround(resolution * matrix(row, column));
    };
    for (const Vertex row : rows) {
        for (Index column = 0; column < matrix.cols(); ++column) {
            digests[column].add(rounded(row, column));
            telling[column] = telling[column] || rounded(row, column) != rounded(rows[0], column);
        }
    }
    std::set<std::uint64_t> seen;
    for (Index column = 0; column < matrix.cols(); ++column) {
        telling[column] = telling[column] && seen.insert(digests[column].value()).second;
    }
    return telling;
}

}  // namespace hgnn::detail
