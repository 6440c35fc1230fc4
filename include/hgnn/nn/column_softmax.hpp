// The softmax over the vertices of a graph, for each feature: p_vc = exp(x_vc) / sum_w exp(x_wc).
#pragma once

#include "hgnn/core/matrix.hpp"

namespace hgnn::detail {

/// In place.
template <Real Scalar>
void column_softmax(MatrixRef<Scalar> x) {
    if (x.rows() > 0) {
        x.rowwise() -= x.colwise().maxCoeff().eval();
        x = x.array().exp();
        x.array().rowwise() /= x.colwise().sum().eval().array();
    }
}

/// Turns the gradient of p into that of x: p_vc (g_vc - sum_w p_wc g_wc).
template <Real Scalar>
void column_softmax_backward(const ConstMatrixRef<Scalar>& p, MatrixRef<Scalar> gradient) {
    require_shape(gradient, p.rows(), p.cols(), "the gradient of a softmax");
    gradient.rowwise() -= p.cwiseProduct(gradient).colwise().sum().eval();
    gradient.array() *= p.array();
}

}  // namespace hgnn::detail
