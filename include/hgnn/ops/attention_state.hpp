// What the attention kernel is given, and what it saves between its passes; see attention.hpp.
#pragma once

#include <cstdint>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn {

struct AttentionOptions {
    double negative_slope = 0.2;  ///< of LeakyReLU, from 0 to 1
    double dropout = 0;           ///< the share of coefficients that is set to zero
    std::uint64_t seed = 0;       ///< of the dropout mask
};

/// Head h owns the h-th of `heads` equal blocks of the columns of `values`.
template <Real Scalar>
struct AttentionInput {
    ConstMatrixRef<Scalar> values;         ///< u: columns x width
    ConstMatrixRef<Scalar> row_scores;     ///< s: rows x heads
    ConstMatrixRef<Scalar> column_scores;  ///< t: columns x heads
};

/// Where attend_backward writes the gradient of each part of an AttentionInput.
template <Real Scalar>
struct AttentionGradient {
    MatrixRef<Scalar> values;
    MatrixRef<Scalar> row_scores;
    MatrixRef<Scalar> column_scores;
};

/// What attend saves for attend_backward. Its members are internal.
template <Real Scalar>
struct AttentionState {
    AttentionOptions options;
    std::vector<detail::DropoutMask> masks;  // one per head
    Buffer<Scalar> softmax;                  // rows x (4 x heads); see saved_softmax
    Buffer<Scalar> score_derivative;         // dy/ds: rows x width
    Buffer<Scalar> tops;                     // groups x heads
};

namespace detail {

/// Checks the shapes, and returns the width of one head.
template <Real Scalar>
Index head_width(const AttentionInput<Scalar>& input, Index rows, Index cols) {
    const Index heads = input.row_scores.cols();
    require(heads >= 1 && input.values.cols() % heads == 0, "shape mismatch: a width of ",
            input.values.cols(), " cannot be divided among ", heads, " heads");
    require_shape(input.values, cols, input.values.cols(), "the matrix of values");
    require_shape(input.row_scores, rows, heads, "the matrix of row scores");
    require_shape(input.column_scores, cols, heads, "the matrix of column scores");
    return input.values.cols() / heads;
}

inline DropoutMask attention_mask(const AttentionOptions& options, Index head) {
    return dropout_mask(options.dropout, derive_seed(options.seed, head));
}

}  // namespace detail
}  // namespace hgnn
