// The two passes of attention.hpp: over the rows of a relation, and back over its columns.
//
// No exponential is taken for an entry, since with the slope c and any shift m of the row,
//
//     exp(LeakyReLU(s_i + t_j) - m) = max(e^(s_i - m) e^(t_j), e^(c s_i - m) e^(c t_j))
//
// With m = LeakyReLU(s_i), all of that stays in range while |t_j| is moderate. A row that meets any
// other column is done again, shifted by its largest score. Either way its bits depend on itself
// alone, and not on its batch.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "hgnn/core/traversal.hpp"
#include "hgnn/kernels/attention_shared.hpp"
#include "hgnn/kernels/attention_state.hpp"
#include "hgnn/kernels/attention_sums.hpp"

namespace hgnn::detail {

template <Real Scalar>
bool all_moderate(const Scalar* scores, Index count) {
    return std::all_of(scores, scores + count, [](Scalar t) { return std::abs(t) <= 50; });
}

/// For each column, e^t by head and then e^(c t). Both are `immoderate` where t is, which shows in
/// the total of any row that has the column.
template <Real Scalar>
struct ColumnFactors {
    static constexpr Scalar immoderate = 1e32F;

    ColumnFactors(const ConstMatrixRef<Scalar>& scores, Scalar slope) {
        using P = Pack<Scalar>;
        const Index heads = scores.cols();
        auto out = factors.resize(scores.rows(), 2 * heads);
        parallel_blocks(out.rows(), divide_up(2048, heads), [&](Index first, Index count) {
            for (Index j = first; j < first + count; ++j) {
                for (Index head = 0; head < heads; ++head) {
                    const bool moderate = all_moderate(row_data(scores, j) + head, 1);
                    out(j, head) = moderate ? scores(j, head) : 80;
                    out(j, heads + head) = moderate ? slope * scores(j, head) : 80;
                }
            }
            map_packs(
                count * 2 * heads, row_data(out, first),
                [](P x) { return min(exp(x), P::all(immoderate)); }, row_data(out, first));
        });
    }

    Buffer<Scalar> factors;
};

/// The weight of an entry with the score x, by an exponential of its own.
template <class Sums, class Value = typename Sums::Value>
EntryWeight<Value> exact_weight(Value x, Value slope, Value shift, Value scale, Value delta) {
    using std::max;
    const Value weight = Sums::exp(max(x, slope * x) - shift) * scale;
    return {Sums::where_positive(x, weight, Sums::all(0)),
            Sums::where_positive(x, Sums::all(0), weight), delta};
}

/// The forward pass, for Sums::heads heads at a time.
template <class Sums, Real Scalar>
class RowPass {
public:
    RowPass(const AttentionInput<Scalar>& input, MatrixRef<Scalar>& out,
            AttentionState<Scalar>& state, const SharedRows& shared)
        : input_(input),
          out_(out),
          state_(state),
          shared_(shared),
          heads_(input.row_scores.cols()),
          width_(out.cols() / heads_),
          slope_(static_cast<Scalar>(state.options.negative_slope)),
          columns_(input.column_scores, slope_),
          group_totals_(sum_groups(shared, input, out, state)) {}

    template <Semiring Ring, std::signed_integral I>
    void run(const Relation<Ring, I>& relation) const {
        const Index size = SideSums<Scalar>::size(Sums::heads, width_);
        for (Index head = 0; head < heads_; head += Sums::heads) {
            // After its sums, a row keeps e^(s - m) and e^(c s - m), one of which is 1.
            const auto begin = [&](Index i, Scalar* own) {
                using std::max;
                const Value s = Sums::load(row_data(input_.row_scores, i) + head);
                const Value other = Sums::exp(Sums::all(slope_ - 1) * max(s, Sums::all(0) - s));
                Sums::store(Sums::where_positive(s, Sums::all(1), other), own + size);
                Sums::store(Sums::where_positive(s, other, Sums::all(1)), own + size + Sums::heads);
            };
            const auto add = [&](Index i, std::span<const I> part, Scalar* own) {
                add_entries(
                    i, head, part, own,
                    [up = Sums::load(own + size), down = Sums::load(own + size + Sums::heads),
                     factors = rows_from(columns_.factors.view(), head), heads = heads_](I j) {
                        return EntryWeight<Value>{up * Sums::load(factors[j]),
                                                  down * Sums::load(factors[j] + heads),
                                                  Sums::all(1)};
                    });
            };
            for_each_row_in_bands<Scalar>(
                relation, size * Index{sizeof(Scalar)} / 2, size + 2 * Sums::heads, begin, add,
                [&](Index i, Scalar* own) { end_row(i, head, relation.row(i), own); });
        }
    }

private:
    using P = Pack<Scalar>;
    using Value = typename Sums::Value;

    template <std::signed_integral I>
    [[gnu::flatten, gnu::noinline]] void add_entries(Index i, Index head,
                                                     std::span<const I> columns, Scalar* own,
                                                     const auto weigh) const {
        Sums::add(
            columns, weigh, [i](I j) { return DropoutMask::place(i, j); },
            [u = rows_from(input_.values, head * width_)](I j) { return u[j]; },
            &state_.masks[head], width_, {own, Sums::heads, width_});
    }

    template <std::signed_integral I>
    void end_row(Index i, Index head, std::span<const I> neighbors, Scalar* own) const {
        using std::max;
        const SideSums<Scalar> sums(own, Sums::heads, width_);
        const Scalar* tops = shared_.groups() > 0 && !shared_.group_of.row(i).empty()
                                 ? row_data(state_.tops.view(), shared_.group_of.row(i)[0]) + head
                                 : nullptr;
        const Value s = Sums::load(row_data(input_.row_scores, i) + head);
        const Value slope = Sums::all(slope_);
        Value shift = max(s, slope * s);
        bool in_range = tops == nullptr || all_moderate(tops, Sums::heads);
        for (Index n = 0; n < Sums::heads; ++n) {
            in_range &= sums.rising_totals[n] + sums.falling_totals[n] < columns_.immoderate / 2;
        }
        if (!in_range) {
            const auto t = rows_from(input_.column_scores, head);
            Value top = tops != nullptr ? Sums::load(tops)
                                        : Sums::all(std::numeric_limits<Scalar>::lowest());
            for (const I j : neighbors) {
                top = max(top, Sums::load(t[j]));
            }
            shift = max(s + top, slope * (s + top));
            std::fill_n(own, SideSums<Scalar>::size(Sums::heads, width_), Scalar{0});
            add_entries(i, head, neighbors, own, [&, one = Sums::all(1)](I j) {
                return exact_weight<Sums>(s + Sums::load(t[j]), slope, shift, one, one);
            });
        }
        const auto saved = saved_softmax(state_.softmax.view().data() + head, i, heads_);
        Sums::store(s, saved.score);
        Sums::store(shift, saved.shift);
        for (Index n = 0; n < Sums::heads; ++n) {
            finish(i, head + n, {sums.rising + n * width_, sums.falling + n * width_},
                   {sums.rising_totals[n], sums.falling_totals[n]},
                   tops != nullptr ? tops + n : nullptr);
        }
    }

    /// Adds the part of the row's group, if it has one and so a `top`, and writes y and dy/ds.
    void finish(Index i, Index head, std::array<Scalar*, 2> sums, std::array<Scalar, 2> totals,
                const Scalar* top) const {
        const auto saved = saved_softmax(state_.softmax.view().data() + head, i, heads_);
        Scalar* y = row_data(out_, i) + head * width_;
        Scalar* dy_ds = state_.score_derivative.rows() > 0
                            ? row_data(state_.score_derivative.view(), i) + head * width_
                            : nullptr;
        for (Index side = 0; side < 2 && top != nullptr; ++side) {
            const Scalar factor =
                std::exp((side == 0 ? 1 : slope_) * (*saved.score + *top) - *saved.shift);
            add_scaled(width_, sums[side], factor, side == 0 ? y : dy_ds);
            totals[side] += factor * group_totals_(i, 2 * head + side);
        }
        const Scalar total = totals[0] + totals[1];
        *saved.scale = total == 0 ? 0 : 1 / total;
        const P factor = P::all(*saved.scale * static_cast<Scalar>(state_.masks[0].scale()));
        map_packs(width_, y, [&](P up, P down) { return (up + down) * factor; }, sums[0], sums[1]);
        if (dy_ds == nullptr) {
            return;
        }
        // dy/ds = (1 - c) (the falling share of the weight times the rising part of y, less the
        // reverse), so it is exactly 0 where all of a row's scores have one sign.
        const P of_rising = P::all((1 - slope_) * totals[1] * *saved.scale) * factor;
        const P of_falling = P::all((1 - slope_) * totals[0] * *saved.scale) * factor;
        map_packs(
            width_, dy_ds, [&](P up, P down) { return up * of_rising - down * of_falling; },
            sums[0], sums[1]);
    }

    const AttentionInput<Scalar>& input_;
    MatrixRef<Scalar>& out_;
    AttentionState<Scalar>& state_;
    const SharedRows& shared_;
    Index heads_;
    Index width_;
    Scalar slope_;
    ColumnFactors<Scalar> columns_;
    Matrix<Scalar> group_totals_;
};

/// dL/ds of one row and head from the row's entries. The sum of alpha_ij (g . u_j - delta) is 0, so
/// weighing the falling entries by c takes (1 - c) times their part away.
template <Real Scalar>
Scalar row_score_gradient(std::span<const Vertex> neighbors, Index i, Index head, const Scalar* g,
                          const AttentionInput<Scalar>& input,
                          const AttentionState<Scalar>& state) {
    const Index heads = input.row_scores.cols();
    const Index width = input.values.cols() / heads;
    const auto saved = saved_softmax(state.softmax.view().data() + head, i, heads);
    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    const auto falls = [&](Vertex j) { return *saved.score + input.column_scores(j, head) <= 0; };
    if (std::ranges::all_of(neighbors, falls)) {
        return 0;
    }
    const DropoutMask& mask = state.masks[head];
    Scalar sum = 0;
    for (const Vertex j : neighbors) {
        if (falls(j)) {
            const Scalar x = slope * (*saved.score + input.column_scores(j, head));
            const Scalar along = mask.keeps(DropoutMask::place(i, j))
                                     ? dot(width, g, row_data(input.values, j) + head * width)
                                     : 0;
            sum += std::exp(x - *saved.shift) * *saved.scale *
                   (static_cast<Scalar>(mask.scale()) * along - *saved.delta);
        }
    }
    return (slope - 1) * sum;
}

/// For each row, by head: alpha_ij / e^t_j for a rising entry, then alpha_ij / e^(c t_j) for a
/// falling one, then delta. They stay in range for any row that has a moderate column.
template <Real Scalar>
Buffer<Scalar> row_factors(const AttentionState<Scalar>& state, Index heads) {
    using P = Pack<Scalar>;
    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    Buffer<Scalar> factors;
    auto out = factors.resize(state.softmax.rows(), 3 * heads);
    parallel_blocks(out.rows(), divide_up(2048, heads), [&](Index first, Index count) {
        const auto for_each_term = [&](const auto& visit) {
            for (Index i = first; i < first + count; ++i) {
                for (Index head = 0; head < heads; ++head) {
                    visit(saved_softmax(state.softmax.view().data() + head, i, heads),
                          row_data(out, i) + head);
                }
            }
        };
        for_each_term([&](auto saved, Scalar* to) {
            to[0] = *saved.score - *saved.shift;
            to[heads] = slope * *saved.score - *saved.shift;
            to[2 * heads] = 0;
        });
        map_packs(
            count * 3 * heads, row_data(out, first), [](P x) { return exp(min(x, P::all(60))); },
            row_data(out, first));
        for_each_term([&](auto saved, Scalar* to) {
            to[0] *= *saved.scale;
            to[heads] *= *saved.scale;
            to[2 * heads] = *saved.delta;
        });
    });
    return factors;
}

/// dL/du and dL/dt, for Sums::heads heads at a time.
template <class Sums, Real Scalar, Semiring Ring, std::signed_integral I>
void attend_columns(const Relation<Ring, I>& transposed, const AttentionInput<Scalar>& input,
                    const ConstMatrixRef<Scalar>& out_gradient, AttentionState<Scalar>& state,
                    AttentionGradient<Scalar>& gradient,
                    const std::vector<SharedGradients<Scalar>>& shared) {
    using P = Pack<Scalar>;
    using Value = typename Sums::Value;
    const Index heads = input.row_scores.cols();
    const Index width = out_gradient.cols() / heads;
    const auto slope = static_cast<Scalar>(state.options.negative_slope);
    const auto kept_scale = static_cast<Scalar>(state.masks[0].scale());
    const ColumnFactors<Scalar> columns(input.column_scores, slope);
    const Buffer<Scalar> rows = row_factors(state, heads);
    const Index size = SideSums<Scalar>::size(Sums::heads, width);

    for (Index head = 0; head < heads; head += Sums::heads) {
        const auto add = [&](Index j, std::span<const I> part, Scalar* own) {
            const auto add_with = [&](const auto& weigh) {
                Sums::add(
                    part, weigh, [j](I i) { return DropoutMask::place(i, j); },
                    [g = rows_from(out_gradient, head * width)](I i) { return g[i]; },
                    &state.masks[head], width, {own, Sums::heads, width});
            };
            const Scalar* t = row_data(input.column_scores, j) + head;
            const Scalar* of_t = row_data(columns.factors.view(), j) + head;
            const auto factored = [heads, up = Sums::load(of_t), down = Sums::load(of_t + heads),
                                   factors = rows_from(rows.view(), head)](I i) {
                return EntryWeight<Value>{up * Sums::load(factors[i]),
                                          down * Sums::load(factors[i] + heads),
                                          Sums::load(factors[i] + 2 * heads)};
            };
            const auto exact = [&](I i) {
                const auto saved = saved_softmax(state.softmax.view().data() + head, i, heads);
                return exact_weight<Sums>(Sums::load(saved.score) + Sums::load(t), Sums::all(slope),
                                          Sums::load(saved.shift), Sums::load(saved.scale),
                                          Sums::load(saved.delta));
            };
            all_moderate(t, Sums::heads) ? add_with(factored) : add_with(exact);
        };
        const auto end = [&](Index j, Scalar* own) {
            const SideSums<Scalar> sums(own, Sums::heads, width);
            for (Index n = 0; n < Sums::heads; ++n) {
                const Scalar* u = row_data(input.values, j) + (head + n) * width;
                Scalar* rising = sums.rising + n * width;
                Scalar* falling = sums.falling + n * width;
                const Scalar of_groups =
                    shared.empty() ? 0 : shared[head + n].add(j, rising, falling);
                gradient.column_scores(j, head + n) =
                    kept_scale * (dot(width, u, rising) + slope * dot(width, u, falling)) -
                    (sums.rising_totals[n] + slope * sums.falling_totals[n] + of_groups);
                map_packs(
                    width, row_data(gradient.values, j) + (head + n) * width,
                    [&](P up, P down) { return (up + down) * P::all(kept_scale); }, rising,
                    falling);
            }
        };
        for_each_row_in_bands<Scalar>(
            transposed, size * Index{sizeof(Scalar)} / 2, size, [](Index, Scalar*) {}, add, end);
    }
}

}  // namespace hgnn::detail
