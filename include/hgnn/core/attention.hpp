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
// and the c-weighted sum for one multiply-add per entry. Backward is the same pull over the
// transpose, and recomputes alpha from two numbers per row: nothing is stored per entry.
//
// Each row is shifted by its own largest score. Factoring the exponential as e^s e^t would save a
// vectorised exp per entry, but needs a shift common to all rows, and a vertex's bits would then
// depend on its batch.
//
// Dropout multiplies the terms in u and g, but not the softmax's denominator or the sums of c
// alpha.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <vector>

#include "hgnn/core/attention_sums.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/core/traversal.hpp"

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
    Buffer<Scalar> scratch;                  // one row per worker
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
    return {options.dropout, derive_seed(options.seed, head)};
}

/// Where the terms of one row lie, each with a number per head. Their score is s alone, so that
/// alpha_ij = scale exp(LeakyReLU(score + t_j) - shift).
template <class Number>
SoftmaxTerm<Number*> saved_softmax(Number* softmax, Index row, Index heads) {
    Number* first = softmax + 4 * heads * row;
    return {first, first + heads, first + 2 * heads, first + 3 * heads};
}

/// The forward pass, for Sums::heads heads at a time.
template <class Sums, Real Scalar, Semiring Ring, std::signed_integral I>
void attend_rows(const Relation<Ring, I>& relation, const AttentionInput<Scalar>& input,
                 MatrixRef<Scalar>& out, AttentionState<Scalar>& state) {
    using P = Pack<Scalar>;
    using Value = typename Sums::Value;
    using std::max;
    const Index heads = input.row_scores.cols();
    const Index width = out.cols() / heads;
    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    const auto kept_scale = static_cast<Scalar>(state.masks[0].scale());
    const Index value_stride = input.values.outerStride();
    const Index score_stride = input.column_scores.outerStride();

    for_each_row(relation.offsets(), [&](Index i, int /*worker*/) {
        const auto neighbors = relation.row(i);
        const auto saved = saved_softmax(state.softmax.view().data(), i, heads);
        for (Index head = 0; head < heads; head += Sums::heads) {
            const Value s = Sums::load(row_data(input.row_scores, i) + head);
            const auto t = [&, scores = input.column_scores.data()](I j) {
                return Sums::load(scores + j * score_stride + head);
            };
            Value top = Sums::all(std::numeric_limits<Scalar>::lowest());
            for (const I j : neighbors) {
                top = max(top, t(j));
            }
            const Value shift = max(s + top, Sums::all(slope) * (s + top));
            Sums::store(s, saved.score + head);
            Sums::store(shift, saved.shift + head);
            Scalar* y = row_data(out, i) + head * width;
            Scalar* dy_ds = row_data(state.score_derivative.view(), i) + head * width;

            Sums sums(y, dy_ds, width, slope, &state.masks[head]);
            sums.add(
                neighbors,
                [&](I j) {
                    return SoftmaxTerm<Value>{s + t(j), shift, Sums::all(1), Sums::all(1)};
                },
                [&](I j) { return DropoutMask::place(i, j); },
                [&, u = input.values.data()](I j) { return u + j * value_stride + head * width; });

            // y and dy_ds hold the rising and the falling sums so far.
            const auto totals = sums.totals();
            const auto sloped_totals = sums.sloped_totals();
            for (Index n = 0; n < Sums::heads; ++n, y += width, dy_ds += width) {
                const Scalar scale = saved.scale[head + n] = neighbors.empty() ? 0 : 1 / totals[n];
                const P factor = P::all(scale * kept_scale);
                const P mean_slope = P::all(sloped_totals[n] * scale);
                map_packs(
                    width, y, [&](P rising, P falling) { return (rising + falling) * factor; }, y,
                    dy_ds);
                map_packs(
                    width, dy_ds,
                    [&](P whole, P falling) {
                        return whole * (P::all(1) - mean_slope) -
                               P::all(1 - slope) * factor * falling;
                    },
                    y, dy_ds);
            }
        }
    });
}

/// dL/du and dL/dt, for Sums::heads heads at a time.
template <class Sums, Real Scalar, Semiring Ring, std::signed_integral I>
void attend_columns(const Relation<Ring, I>& transposed, const AttentionInput<Scalar>& input,
                    const ConstMatrixRef<Scalar>& out_gradient, AttentionState<Scalar>& state,
                    AttentionGradient<Scalar>& gradient) {
    using P = Pack<Scalar>;
    using Value = typename Sums::Value;
    const Index heads = input.row_scores.cols();
    const Index width = out_gradient.cols() / heads;
    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    const auto kept_scale = static_cast<Scalar>(state.masks[0].scale());
    const Index gradient_stride = out_gradient.outerStride();
    constexpr Index padding = 32;  // keeps the workers' rows on separate cache lines
    auto scratch = state.scratch.resize(thread_count(), Sums::heads * width + padding);

    for_each_row(transposed.offsets(), [&](Index j, int worker) {
        for (Index head = 0; head < heads; head += Sums::heads) {
            const Value t = Sums::load(row_data(input.column_scores, j) + head);
            const Scalar* u = row_data(input.values, j) + head * width;
            Scalar* du = row_data(gradient.values, j) + head * width;
            Scalar* falling = row_data(scratch, worker);

            Sums sums(du, falling, width, slope, &state.masks[head]);
            sums.add(
                transposed.row(j),
                [&, softmax = state.softmax.view().data() + head](I i) {
                    const auto saved = saved_softmax(softmax, i, heads);
                    return SoftmaxTerm<Value>{Sums::load(saved.score) + t, Sums::load(saved.shift),
                                              Sums::load(saved.scale), Sums::load(saved.delta)};
                },
                [&](I i) { return DropoutMask::place(i, j); },
                [&, g = out_gradient.data()](I i) {
                    return g + i * gradient_stride + head * width;
                });

            const auto sloped_totals = sums.sloped_totals();
            for (Index n = 0; n < Sums::heads; ++n, u += width, du += width, falling += width) {
                gradient.column_scores(j, head + n) =
                    kept_scale * (dot(width, u, du) + slope * dot(width, u, falling)) -
                    sloped_totals[n];
                map_packs(
                    width, du,
                    [&](P rising, P rest) { return (rising + rest) * P::all(kept_scale); }, du,
                    falling);
            }
        }
    });
}

}  // namespace detail

/// out = y, rows x width. A row without entries gives zeros. The relation's values are not read.
template <Real Scalar, Semiring Ring, std::signed_integral I>
void attend(const Relation<Ring, I>& relation, const AttentionInput<Scalar>& input,
            const AttentionOptions& options, std::type_identity_t<MatrixRef<Scalar>> out,
            AttentionState<Scalar>& state) {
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
               options, out, state);
        return;
    }
    state.options = options;
    state.masks.clear();
    for (Index head = 0; head < heads; ++head) {
        state.masks.push_back(detail::attention_mask(options, head));
    }
    state.softmax.resize(out.rows(), 4 * heads);
    state.score_derivative.resize(out.rows(), out.cols());
    if (detail::HeadLaneSums<Scalar>::suits(heads, width)) {
        detail::attend_rows<detail::HeadLaneSums<Scalar>>(relation, input, out, state);
    } else {
        detail::attend_rows<detail::OneHeadSums<Scalar>>(relation, input, out, state);
    }
}

/// Overwrites `gradient`, given the transpose of the relation, the input, output and state of
/// attend, and dL/dy.
template <Real Scalar, Semiring Ring, std::signed_integral I>
void attend_backward(const Relation<Ring, I>& transposed, const AttentionInput<Scalar>& input,
                     const std::type_identity_t<ConstMatrixRef<Scalar>>& out,
                     const std::type_identity_t<ConstMatrixRef<Scalar>>& out_gradient,
                     AttentionState<Scalar>& state, AttentionGradient<Scalar> gradient) {
    using detail::row_data;
    const Index rows = transposed.cols();
    const Index cols = transposed.rows();
    const Index width = detail::head_width(input, rows, cols);
    const Index heads = input.row_scores.cols();
    detail::require_shape(state.score_derivative, rows, heads * width, "the saved attention state");
    detail::require(std::ssize(state.masks) == heads,
                    "shape mismatch: the saved attention state has another number of heads");
    detail::require_shape(out, rows, heads * width, "the attention's output");
    detail::require_shape(out_gradient, rows, heads * width, "the output's gradient");
    detail::require_shape(gradient.values, cols, heads * width, "the gradient of the values");
    detail::require_shape(gradient.row_scores, rows, heads, "the gradient of the row scores");
    detail::require_shape(gradient.column_scores, cols, heads, "the gradient of the column scores");

    detail::parallel_rows(rows, heads * width, [&](Index i) {
        const auto saved = detail::saved_softmax(state.softmax.view().data(), i, heads);
        for (Index head = 0; head < heads; ++head) {
            const Scalar* g = row_data(out_gradient, i) + head * width;
            saved.delta[head] = detail::dot(width, g, row_data(out, i) + head * width);
            gradient.row_scores(i, head) =
                detail::dot(width, g, row_data(state.score_derivative.view(), i) + head * width);
        }
    });

    if (detail::HeadLaneSums<Scalar>::suits(heads, width)) {
        detail::attend_columns<detail::HeadLaneSums<Scalar>>(transposed, input, out_gradient, state,
                                                             gradient);
    } else {
        detail::attend_columns<detail::OneHeadSums<Scalar>>(transposed, input, out_gradient, state,
                                                            gradient);
    }
}

/// The coefficients alpha of one row, neighbours x heads, before dropout. They are not stored, so
/// this recomputes them from the input and state of attend.
template <Real Scalar, Semiring Ring, std::signed_integral I>
Matrix<Scalar> attention_coefficients(const Relation<Ring, I>& relation,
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
