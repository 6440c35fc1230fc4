// Message passing with a message that reads both ends of an entry, and the entry itself:
//
//     out_i = sum_j ReLU(own_i + sent_j + a_ij w)
//
// Nothing is stored per entry. With m_ij = 1 where the ReLU is open, and g the output's gradient,
// backward recomputes m and pulls
//
//     d own_i = g_i sum_j m_ij,   d sent_j = sum_i g_i m_ij,   d w = sum_i g_i sum_j a_ij m_ij
#pragma once

#include "hgnn/core/traversal.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn::detail {

template <Real Scalar>
class ReluSum {
public:
    using Entries = Relation<Weighted<Scalar>>;

    /// Refers to all four. `w` is one row.
    ReluSum(const Entries& relation, const Buffer<Scalar>& own, const Buffer<Scalar>& sent,
            const Matrix<Scalar>& w)
        : relation_(relation),
          own_(own.view().data()),
          sent_(sent.view().data()),
          w_(w.data()),
          width_(w.size()) {
        require_shape(own, relation.rows(), width_, "the receivers' term");
        require_shape(sent, relation.cols(), width_, "the senders' term");
    }

    void forward(const MatrixRef<Scalar>& out) const {
        require_shape(out, relation_.rows(), width_, "the output");
        sum(relation_, out, {});
    }

    /// Sets the gradients of `own` and `sent`, and adds to that of w.
    void backward(const Entries& transposed, const ConstMatrixRef<Scalar>& g,
                  Buffer<Scalar>& own_gradient, Buffer<Scalar>& sent_gradient,
                  Matrix<Scalar>& w_gradient) const {
        require_shape(transposed, relation_.cols(), relation_.rows(), "the transposed relation");
        require_shape(g, relation_.rows(), width_, "the output's gradient");
        require_shape(w_gradient, 1, width_, "the gradient of the entries' weight");
        auto by_row = own_gradient.resize(relation_.rows(), width_);
        sum(relation_, by_row, strided_rows(g), true);
        add_column_sums<Scalar>(w_gradient.data(), by_row);
        sum(relation_, by_row, strided_rows(g));
        sum(transposed, sent_gradient.resize(relation_.cols(), width_), strided_rows(g), false,
            true);
    }

private:
    void sum(const Entries& entries, MatrixRef<Scalar> out, StridedRows<const Scalar> gradient,
             bool weighted = false, bool transposed = false) const {
        for_each_range(entries, [&](RowRange rows) {
            run_kernel(ReluSums<Scalar>{rows,
                                        entries.values().data(),
                                        width_,
                                        {own_, width_},
                                        {sent_, width_},
                                        w_,
                                        strided_rows(out),
                                        gradient,
                                        weighted,
                                        transposed});
        });
    }

    const Entries& relation_;
    const Scalar* own_;
    const Scalar* sent_;
    const Scalar* w_;
    Index width_;
};

}  // namespace hgnn::detail
