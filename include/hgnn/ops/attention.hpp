// The fused attention kernel: the softmax-weighted sum of GAT, HAN and REGATHER. For each head,
//
//     alpha_ij = softmax_j LeakyReLU(s_i + t_j)        y_i = sum_j alpha_ij u_j
//
// With g_i = dL/dy_i, delta_i = g_i . y_i, and c_ij the slope of LeakyReLU at s_i + t_j:
//
//     dL/du_j = sum_i alpha_ij g_i
//     dL/ds_i = g_i . dy_i/ds_i,  dy_i/ds_i = sum_j c_ij alpha_ij u_j - y_i sum_j c_ij alpha_ij
//     dL/dt_j = u_j . (sum_i c_ij alpha_ij g_i) - sum_i c_ij alpha_ij delta_i
//
// c takes two values, so splitting a row's entries by the sign of their score gives both the plain
// and the c-weighted sum. Backward is the same pull over the
// transpose, and recomputes alpha from two numbers per row: nothing is stored per entry.
//
// Dropout multiplies the terms in u and g, but not the softmax's denominator or the sums of c
// alpha. Entries that many rows have in common take a shorter way, in attention_shared.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <type_traits>
#include <vector>

#include "hgnn/ops/attention_passes.hpp"
#include "hgnn/ops/attention_shared.hpp"

namespace hgnn {

namespace detail {

/// What hgnn's own layers can tell the kernel besides. Both passes must get the same.
template <Real Scalar>
struct AttentionExtras {
    const SharedRows* shared = nullptr;
    const Relation<>* by_row = nullptr;      ///< the relation, so that backward may read it again
    SharedTables<Scalar>* tables = nullptr;  ///< for backward, with `shared`
    bool skips_values = false;  ///< backward leaves out their gradient, which then has no row

    [[nodiscard]] const SharedRows& groups() const {
        static const SharedRows none;
        return shared != nullptr ? *shared : none;
    }

    /// A short row's dL/ds costs less from its entries than from a saved dy/ds.
    [[nodiscard]] bool saves_derivative() const {
        return by_row == nullptr || groups().groups() > 0 || by_row->entries() > 6 * by_row->rows();
    }
};

}  // namespace detail

/// out = y, rows x width. A row without entries gives zeros. The relation's values are not read.
template <Real Scalar, Semiring Ring>
void attend(const Relation<Ring>& relation, const AttentionInput<Scalar>& input,
            const AttentionOptions& options, std::type_identity_t<MatrixRef<Scalar>> out,
            AttentionState<Scalar>& state, const detail::AttentionExtras<Scalar>& extras = {}) {
    const Index width = detail::head_width(input, relation.rows(), relation.cols());
    const Index heads = input.row_scores.cols();
    detail::require_shape(out, relation.rows(), input.values.cols(), "the attention's output");
    detail::require_dropout_rate(options.dropout);
    detail::require(options.negative_slope >= 0 && options.negative_slope <= 1,
                    "the negative slope must be from 0 to 1, got ", options.negative_slope);
    if (detail::may_overlap(out, input.values)) {
        const Matrix<Scalar> copy = input.values;
        attend(relation,
               AttentionInput<Scalar>{.values = copy,
                                      .row_scores = input.row_scores,
                                      .column_scores = input.column_scores},
               options, out, state, extras);
        return;
    }
    state.options = options;
    state.masks.clear();
    for (Index head = 0; head < heads; ++head) {
        state.masks.push_back(detail::attention_mask(options, head));
    }
    state.softmax.resize(out.rows(), 4 * heads);
    state.score_derivative.resize(extras.saves_derivative() ? out.rows() : 0, out.cols());
    const detail::SharedRows& shared = extras.groups();
    const Matrix<Scalar> totals = detail::sum_groups(shared, input, out, state);
    for (Index head = 0; head < heads; head += detail::HeadGroup<Scalar>::size_for(heads, width)) {
        detail::AttendRows<Scalar> task{};
        task.s = detail::rows_from(input.row_scores, head);
        task.out = detail::rows_from(out, head * width);
        task.derivative = detail::rows_if_any(state.score_derivative.view(), head * width);
        if (shared.groups() > 0) {
            task.group_of = {shared.group_of.offsets().data(), shared.group_of.columns().data(), 0,
                             0};
            task.tops = detail::rows_from(state.tops.view(), head);
            task.group_totals = {detail::rows_from(totals, head),
                                 detail::rows_from(totals, heads + head)};
        }
        detail::HeadGroup<Scalar>(input, state, head).forward(relation, task);
    }
}

/// Overwrites `gradient`, given the transpose of the relation, the input, output and state of
/// attend, and dL/dy.
template <Real Scalar, Semiring Ring>
void attend_backward(const Relation<Ring>& transposed, const AttentionInput<Scalar>& input,
                     const std::type_identity_t<ConstMatrixRef<Scalar>>& out,
                     const std::type_identity_t<ConstMatrixRef<Scalar>>& out_gradient,
                     AttentionState<Scalar>& state, AttentionGradient<Scalar> gradient,
                     const detail::AttentionExtras<Scalar>& extras = {}) {
    using detail::rows_from;
    using detail::strided_rows;
    const Index rows = transposed.cols();
    const Index cols = transposed.rows();
    const Index width = detail::head_width(input, rows, cols);
    const Index heads = input.row_scores.cols();
    detail::require_shape(state.score_derivative, extras.saves_derivative() ? rows : 0,
                          heads * width, "the saved attention state");
    detail::require(std::ssize(state.masks) == heads,
                    "shape mismatch: the saved attention state has another number of heads");
    detail::require_shape(out, rows, heads * width, "the attention's output");
    detail::require_shape(out_gradient, rows, heads * width, "the output's gradient");
    detail::require_shape(gradient.values, extras.skips_values ? 0 : cols, heads * width,
                          "the gradient of the values");
    detail::require_shape(gradient.row_scores, rows, heads, "the gradient of the row scores");
    detail::require_shape(gradient.column_scores, cols, heads, "the gradient of the column scores");

    Scalar* softmax = state.softmax.view().data();
    detail::parallel_blocks(
        rows, detail::divide_up(4096, heads * width + 1), [&](Index first, Index count) {
            const auto dots = [&](detail::StridedRows<const Scalar> other,
                                  detail::StridedRows<Scalar> to) {
                detail::run_kernel(detail::RowDots<Scalar>{
                    first, first + count, heads, width, {strided_rows(out_gradient)}, {other}, to});
            };
            dots(strided_rows(out), {detail::saved_softmax(softmax, 0, heads).delta, 4 * heads});
            if (extras.saves_derivative()) {
                dots(strided_rows(state.score_derivative.view()),
                     strided_rows(gradient.row_scores));
                return;
            }
            detail::run_kernel(detail::RowScoreGradients<Scalar>{
                {extras.by_row->offsets().data(), extras.by_row->columns().data(), first,
                 first + count},
                heads,
                width,
                static_cast<Scalar>(state.options.negative_slope),
                state.masks.data(),
                softmax,
                strided_rows(input.column_scores),
                strided_rows(input.values),
                strided_rows(out_gradient),
                strided_rows(gradient.row_scores)});
        });
    for (Index head = 0; head < heads; head += detail::HeadGroup<Scalar>::size_for(heads, width)) {
        detail::HeadGroup<Scalar>(input, state, head)
            .backward(transposed, out_gradient,
                      {{},
                       rows_from(input.values, head * width),
                       detail::rows_if_any(gradient.values, head * width),
                       rows_from(gradient.column_scores, head)});
    }
    for (Index head = 0; head < heads && extras.groups().groups() > 0; ++head) {
        detail::add_group_gradients(extras.groups(), input, out_gradient, state, head,
                                    *extras.tables, gradient);
    }
}

/// The coefficients alpha of one row, neighbours x heads, before dropout. They are not stored, so
/// this recomputes them from the input and state of attend.
template <Real Scalar, Semiring Ring>
Matrix<Scalar> attention_coefficients(const Relation<Ring>& relation,
                                      const AttentionInput<Scalar>& input,
                                      const AttentionState<Scalar>& state, Index row) {
    detail::head_width(input, relation.rows(), relation.cols());
    const Index heads = input.row_scores.cols();
    detail::require(state.softmax.rows() == relation.rows() && std::ssize(state.masks) == heads,
                    "shape mismatch: the saved attention state belongs to another relation");
    const auto neighbors = relation.row(row);
    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    const auto saved = detail::saved_softmax(state.softmax.view().data(), row, heads);
    Matrix<Scalar> alpha(std::ssize(neighbors), heads);
    for (Index n = 0; n < alpha.rows(); ++n) {
        for (Index head = 0; head < heads; ++head) {
            const Scalar x = saved.score[head] + input.column_scores(neighbors[n], head);
            alpha(n, head) =
                saved.scale[head] * std::exp(std::max(x, slope * x) - saved.shift[head]);
        }
    }
    return alpha;
}

}  // namespace hgnn
