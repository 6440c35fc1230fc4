// Sums over neighbours, forward and backward, for the layers that work on whole graphs.
#pragma once

#include <span>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/graph/graph_batch.hpp"

namespace hgnn::detail {

/// out = A input
template <Real Scalar>
void propagate(const Propagation<Scalar>& relation, const ConstMatrixRef<Scalar>& input,
               const MatrixRef<Scalar>& out) {
    aggregate(relation.forward, ScaledRows<Scalar>{input}, RowSum<Scalar>(out));
}

/// input_gradient += A^T out_gradient
template <Real Scalar>
void propagate_backward(const Propagation<Scalar>& relation,
                        const ConstMatrixRef<Scalar>& out_gradient, Buffer<Scalar>& scratch,
                        MatrixRef<Scalar> input_gradient) {
    require(relation.backward.rows() == relation.forward.cols(),
            "backward needs a batch that was made for training");
    require_shape(input_gradient, relation.forward.cols(), out_gradient.cols(),
                  "the input's gradient");
    aggregate(relation.backward, ScaledRows<Scalar>{out_gradient},
              RowSum<Scalar>(scratch.resize(input_gradient.rows(), input_gradient.cols())));
    input_gradient += scratch.view();
}

/// out = [h, A_1 h, ..., A_R h]
template <Real Scalar>
void stack_neighbor_sums(std::span<const Propagation<Scalar>> relations,
                         const ConstMatrixRef<Scalar>& input, Buffer<Scalar>& out) {
    const Index width = input.cols();
    auto stack = out.resize(input.rows(), (1 + std::ssize(relations)) * width);
    stack.leftCols(width) = input;
    for (Index r = 0; r < std::ssize(relations); ++r) {
        propagate<Scalar>(relations[r], input, stack.middleCols((1 + r) * width, width));
    }
}

inline void require_relations(Index given, Index expected) {
    require(given == expected, "shape mismatch: the graphs have ", given,
            " relations and the layer expects ", expected);
}

}  // namespace hgnn::detail
