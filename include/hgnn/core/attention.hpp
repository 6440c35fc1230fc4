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
#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/core/row_sum.hpp"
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

namespace detail {

/// What backward gathers about one row and head; alpha_ij = scale exp(LeakyReLU(s + t_j) - shift).
template <Real Scalar>
struct SoftmaxRow {
    Scalar score;
    Scalar shift;
    Scalar scale;
    Scalar delta;
};

}  // namespace detail

/// What attend saves for attend_backward. Its members are internal.
template <Real Scalar>
struct AttentionState {
    AttentionOptions options;
    detail::RawVector<detail::SoftmaxRow<Scalar>> softmax;  // rows x heads
    Buffer<Scalar> score_derivative;                        // dy/ds: rows x width
    Buffer<Scalar> scratch;                                 // one row per worker
};

namespace detail {

/// The sums over one row, or one column, of one head. "Rising" entries have a positive score.
template <Real Scalar>
class AttentionSums {
public:
    AttentionSums(Scalar* rising, Scalar* falling, Index width, Scalar slope)
        : rising_(rising), falling_(falling), width_(width), slope_(slope) {
        std::fill_n(rising, width, Scalar{0});
        std::fill_n(falling, width, Scalar{0});
    }

    /// For each neighbour n, describe(n) gives a SoftmaxRow whose score is the whole s + t, and so
    /// a weight w. Adds w * vector_of(n) to its side if keeps(n), and w * delta to the totals.
    template <std::signed_integral I, class Describe, class Keeps, class VectorOf>
    EIGEN_ALWAYS_INLINE void add(std::span<const I> neighbors, const Describe& describe,
                                 const Keeps& keeps, const VectorOf& vector_of) {
        constexpr Index piece = WeightedRows<Scalar>::capacity;
        alignas(64) std::array<Scalar, piece> score;
        alignas(64) std::array<Scalar, piece> shift;
        alignas(64) std::array<Scalar, piece> weight;
        alignas(64) std::array<Scalar, piece> delta;
        std::array<std::int32_t, piece> kept;
        WeightedRows<Scalar> rising;
        WeightedRows<Scalar> falling;
        for (Index first = 0; first < std::ssize(neighbors); first += piece) {
            const Index count = std::min(piece, std::ssize(neighbors) - first);
            const I* others = neighbors.data() + first;
            for (auto* padded : {&score, &shift, &weight, &delta}) {
                P::all(0).store(padded->data() + (count - 1) / P::size * P::size);
            }
            for (Index n = 0; n < count; ++n) {
                const SoftmaxRow<Scalar> entry = describe(others[n]);
                score[n] = entry.score;
                shift[n] = entry.shift;
                weight[n] = entry.scale;
                delta[n] = entry.delta;
            }
            for (Index n = 0; n < count; n += P::size) {
                const P x = P::load(&score[n]);
                // Where the product with the slope is fused, it may pass the shift by a rounding.
                const P exponent = max(x, P::all(slope_) * x) - P::load(&shift[n]);
                const P w = exp(min(exponent, P::all(0))) * P::load(&weight[n]);
                w.store(&weight[n]);
                const P term = w * P::load(&delta[n]);
                total_ = total_ + term;
                sloped_total_ =
                    multiply_add(if_positive(x, P::all(1), P::all(slope_)), term, sloped_total_);
            }
            for (Index n = 0; n < count; ++n) {
                kept[n] = keeps(others[n]);
            }
            for (Index n = 0; n < count; ++n) {
                const auto rises = static_cast<std::int32_t>(score[n] > 0);
                rising.push_if((kept[n] & rises) != 0, vector_of(others[n]), weight[n]);
                falling.push_if((kept[n] & ~rises) != 0, vector_of(others[n]), weight[n]);
            }
            rising.flush(rising_, width_);
            falling.flush(falling_, width_);
        }
    }

    [[nodiscard]] Scalar total() const { return total_.sum(); }
    [[nodiscard]] Scalar sloped_total() const { return sloped_total_.sum(); }

private:
    using P = Pack<Scalar>;

    Scalar* rising_;
    Scalar* falling_;
    Index width_;
    Scalar slope_;
    P total_ = P::all(0);
    P sloped_total_ = P::all(0);
};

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

}  // namespace detail

/// out = y, rows x width. A row without entries gives zeros. The relation's values are not read.
template <Real Scalar, Semiring Ring, std::signed_integral I>
void attend(const Relation<Ring, I>& relation, const AttentionInput<Scalar>& input,
            const AttentionOptions& options, std::type_identity_t<MatrixRef<Scalar>> out,
            AttentionState<Scalar>& state) {
    using P = detail::Pack<Scalar>;
    const Index width = detail::head_width(input, relation.rows(), relation.cols());
    const Index heads = input.row_scores.cols();
    detail::require_shape(out, relation.rows(), input.values.cols(), "the attention's output");
    detail::require_dropout_rate(options.dropout);
    detail::require(options.negative_slope >= 0 && options.negative_slope <= 1,
                    "the negative slope must be from 0 to 1, got ", options.negative_slope);
    state.options = options;
    state.softmax.resize(relation.rows() * heads);
    auto derivative = state.score_derivative.resize(out.rows(), out.cols());
    const auto slope = static_cast<Scalar>(options.negative_slope);
    const Index value_stride = input.values.outerStride();
    const Index score_stride = input.column_scores.outerStride();

    detail::for_each_row(relation.offsets(), [&](Index i, int /*worker*/) {
        const auto neighbors = relation.row(i);
        for (Index head = 0; head < heads; ++head) {
            const Scalar s = input.row_scores(i, head);
            const auto t = [&, scores = input.column_scores.data()](I j) {
                return scores[j * score_stride + head];
            };
            Scalar top = std::numeric_limits<Scalar>::lowest();
            for (const I j : neighbors) {
                top = std::max(top, t(j));
            }
            const Scalar shift = std::max(s + top, slope * (s + top));
            const detail::DropoutMask mask = detail::attention_mask(options, head);
            Scalar* y = detail::row_data(out, i) + head * width;
            Scalar* dy_ds = detail::row_data(derivative, i) + head * width;

            detail::AttentionSums<Scalar> sums(y, dy_ds, width, slope);
            sums.add(
                neighbors, [&](I j) { return detail::SoftmaxRow<Scalar>{s + t(j), shift, 1, 1}; },
                [&](I j) {
                    return mask.keeps(static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(j));
                },
                [&, u = input.values.data()](I j) { return u + j * value_stride + head * width; });

            // y and dy_ds hold the rising and the falling sum so far.
            const Scalar scale = neighbors.empty() ? 0 : 1 / sums.total();
            const P factor = P::all(scale * static_cast<Scalar>(mask.scale()));
            const P mean_slope = P::all(sums.sloped_total() * scale);
            detail::map_packs(
                width, y, [&](P rising, P falling) { return (rising + falling) * factor; }, y,
                dy_ds);
            detail::map_packs(
                width, dy_ds,
                [&](P whole, P falling) {
                    return whole * (P::all(1) - mean_slope) - P::all(1 - slope) * factor * falling;
                },
                y, dy_ds);
            state.softmax[i * heads + head] = {s, shift, scale, 0};
        }
    });
}

/// Overwrites `gradient`, given the transpose of the relation, the input, output and state of
/// attend, and dL/dy.
template <Real Scalar, Semiring Ring, std::signed_integral I>
void attend_backward(const Relation<Ring, I>& transposed, const AttentionInput<Scalar>& input,
                     const std::type_identity_t<ConstMatrixRef<Scalar>>& out,
                     const std::type_identity_t<ConstMatrixRef<Scalar>>& out_gradient,
                     AttentionState<Scalar>& state, AttentionGradient<Scalar> gradient) {
    using P = detail::Pack<Scalar>;
    using detail::row_data;
    const Index rows = transposed.cols();
    const Index cols = transposed.rows();
    const Index width = detail::head_width(input, rows, cols);
    const Index heads = input.row_scores.cols();
    detail::require_shape(state.score_derivative, rows, heads * width, "the saved attention state");
    detail::require(std::ssize(state.softmax) == rows * heads,
                    "shape mismatch: the saved attention state has another number of heads");
    detail::require_shape(out, rows, heads * width, "the attention's output");
    detail::require_shape(out_gradient, rows, heads * width, "the output's gradient");
    detail::require_shape(gradient.values, cols, heads * width, "the gradient of the values");
    detail::require_shape(gradient.row_scores, rows, heads, "the gradient of the row scores");
    detail::require_shape(gradient.column_scores, cols, heads, "the gradient of the column scores");

    detail::parallel_rows(rows, heads * width, [&](Index i) {
        for (Index head = 0; head < heads; ++head) {
            const Scalar* g = row_data(out_gradient, i) + head * width;
            state.softmax[i * heads + head].delta =
                detail::dot(width, g, row_data(out, i) + head * width);
            gradient.row_scores(i, head) =
                detail::dot(width, g, row_data(state.score_derivative.view(), i) + head * width);
        }
    });

    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    const Index gradient_stride = out_gradient.outerStride();
    constexpr Index padding = 32;  // keeps the workers' rows on separate cache lines
    auto scratch = state.scratch.resize(thread_count(), width + padding);
    detail::for_each_row(transposed.offsets(), [&](Index j, int worker) {
        for (Index head = 0; head < heads; ++head) {
            const Scalar t = input.column_scores(j, head);
            const detail::DropoutMask mask = detail::attention_mask(state.options, head);
            Scalar* du = row_data(gradient.values, j) + head * width;
            Scalar* falling = row_data(scratch, worker);

            detail::AttentionSums<Scalar> sums(du, falling, width, slope);
            sums.add(
                transposed.row(j),
                [&, saved = state.softmax.data()](I i) {
                    detail::SoftmaxRow<Scalar> entry = saved[i * heads + head];
                    entry.score += t;
                    return entry;
                },
                [&](I i) {
                    return mask.keeps(static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(j));
                },
                [&, g = out_gradient.data()](I i) {
                    return g + i * gradient_stride + head * width;
                });

            const Scalar* u = row_data(input.values, j) + head * width;
            const auto factor = static_cast<Scalar>(mask.scale());
            gradient.column_scores(j, head) =
                factor * (detail::dot(width, u, du) + slope * detail::dot(width, u, falling)) -
                sums.sloped_total();
            detail::map_packs(
                width, du, [&](P rising, P rest) { return (rising + rest) * P::all(factor); }, du,
                falling);
        }
    });
}

/// The coefficients alpha of one row, neighbours x heads, before dropout. They are not stored, so
/// this recomputes them from the input and state of attend.
template <Real Scalar, Semiring Ring, std::signed_integral I>
Matrix<Scalar> attention_coefficients(const Relation<Ring, I>& relation,
                                      const AttentionInput<Scalar>& input,
                                      const AttentionState<Scalar>& state, Index row) {
    detail::head_width(input, relation.rows(), relation.cols());
    const Index heads = input.row_scores.cols();
    detail::require(std::ssize(state.softmax) == relation.rows() * heads,
                    "shape mismatch: the saved attention state belongs to another relation");
    const auto neighbors = relation.row(row);
    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    Matrix<Scalar> alpha(std::ssize(neighbors), heads);
    for (Index n = 0; n < alpha.rows(); ++n) {
        for (Index head = 0; head < heads; ++head) {
            const auto& saved = state.softmax[row * heads + head];
            const Scalar x = saved.score + input.column_scores(neighbors[n], head);
            alpha(n, head) = saved.scale * std::exp(std::max(x, slope * x) - saved.shift);
        }
    }
    return alpha;
}

}  // namespace hgnn
