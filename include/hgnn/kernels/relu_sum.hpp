// Message passing with a message that reads both ends of an entry, and the entry itself:
//
//     out_i = sum_j ReLU(own_i + sent_j + a_ij w)
//
// Nothing is stored per entry. With m_ij = 1 where the ReLU is open, and g the output's gradient,
// backward recomputes m and pulls
//
//     d own_i = g_i sum_j m_ij,   d sent_j = sum_i g_i m_ij,   d w = sum_i g_i sum_j a_ij m_ij
#pragma once

#include <array>

#include "hgnn/core/traversal.hpp"
#include "hgnn/kernels/dense.hpp"

namespace hgnn::detail {

/// out_i = sum_j term(i, j, a_ij, load), kept in registers. load(row) is the current pack of a row.
template <Real Scalar, class Term>
void sum_packs(const Relation<Weighted<Scalar>>& relation, MatrixRef<Scalar> out,
               const Term& term) {
    using P = Pack<Scalar>;
    const Index width = out.cols();
    for_each_row(relation.offsets(), [&](Index i, int /*worker*/) {
        const auto sum = [&]<int Packs>(const auto& load) __attribute__((flatten)) {
            std::array<P, Packs> sums;
            unroll<Packs>([&](int p) { sums[p] = P::all(0); });
            relation.for_each_in_row(i, [&](Index j, Scalar entry) {
                unroll<Packs>([&](int p) {
                    sums[p] = sums[p] + term(i, j, P::all(entry), [&](const Scalar* row) {
                                  return load(row + p * P::size);
                              });
                });
            });
            return sums;
        };
        Index at = 0;
        const auto whole = [&](const Scalar* row) { return P::load(row + at); };
        for (; at + 4 * P::size <= width; at += 4 * P::size) {
            const auto sums = sum.template operator()<4>(whole);
            unroll<4>([&](int p) { sums[p].store(row_data(out, i) + at + p * P::size); });
        }
        for (; at + P::size <= width; at += P::size) {
            sum.template operator()<1>(whole)[0].store(row_data(out, i) + at);
        }
        if (at < width) {
            const auto part = [&](const Scalar* row) { return P::load(row + at, width - at); };
            sum.template operator()<1>(part)[0].store(row_data(out, i) + at, width - at);
        }
    });
}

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
        sum_packs<Scalar>(relation_, out, [*this](Index i, Index j, P entry, const auto& load) {
            return max(this->input(i, j, entry, load), P::all(0));
        });
    }

    /// Sets the gradients of `own` and `sent`, and adds to that of w.
    void backward(const Entries& transposed, const ConstMatrixRef<Scalar>& g,
                  Buffer<Scalar>& own_gradient, Buffer<Scalar>& sent_gradient,
                  Matrix<Scalar>& w_gradient) const {
        require_shape(transposed, relation_.cols(), relation_.rows(), "the transposed relation");
        require_shape(g, relation_.rows(), width_, "the output's gradient");
        require_shape(w_gradient, 1, width_, "the gradient of the entries' weight");
        const auto passed = [*this, &g](Index i, Index j, P entry, const auto& load) {
            return if_positive(this->input(i, j, entry, load), load(row_data(g, i)), P::all(0));
        };
        auto by_row = own_gradient.resize(relation_.rows(), width_);
        sum_packs<Scalar>(relation_, by_row, [&](Index i, Index j, P entry, const auto& load) {
            return entry * passed(i, j, entry, load);
        });
        add_column_sums<Scalar>(w_gradient.data(), by_row);
        sum_packs<Scalar>(relation_, by_row, passed);
        sum_packs<Scalar>(
            transposed, sent_gradient.resize(relation_.cols(), width_),
            [&](Index j, Index i, P entry, const auto& load) { return passed(i, j, entry, load); });
    }

private:
    using P = Pack<Scalar>;

    [[nodiscard]] P input(Index i, Index j, P entry, const auto& load) const {
        return multiply_add(entry, load(w_), load(own_ + i * width_) + load(sent_ + j * width_));
    }

    const Entries& relation_;
    const Scalar* own_;
    const Scalar* sent_;
    const Scalar* w_;
    Index width_;
};

}  // namespace hgnn::detail
