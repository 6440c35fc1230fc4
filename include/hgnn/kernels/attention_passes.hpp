// The two passes of attention: over the rows of a relation, and back over its columns.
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
#include <limits>

#include "hgnn/kernels/attention_sums.hpp"

namespace hgnn::detail {

/// |t| from here on is not moderate. Both factors of such a column are e^80, which shows in the
/// total of any row that has it.
inline constexpr int immoderate_score = 50;

/// Writes y, dy/ds where that has a place, and the softmax but for its delta. For a row in a group,
/// those two places first hold the group's rising and falling sums.
template <Real Scalar>
struct AttendRows {
    AttentionPass<Scalar> pass;
    StridedRows<const Scalar> s;
    StridedRows<Scalar> out;
    StridedRows<Scalar> derivative;
    RowRange group_of;  ///< without offsets if there is no group
    StridedRows<const Scalar> tops;
    std::array<StridedRows<const Scalar>, 2> group_totals;
};

/// Writes dL/dt, and dL/du where that has a place, apart from what groups add.
template <Real Scalar>
struct AttendColumns {
    AttentionPass<Scalar> pass;
    StridedRows<const Scalar> values;
    StridedRows<Scalar> of_values;
    StridedRows<Scalar> of_t;
};

/// dL/ds from the entries of short rows, for all heads. The sum of alpha_ij (g . u_j - delta) is 0,
/// so weighing the falling entries by c takes (1 - c) times their part away.
template <Real Scalar>
struct RowScoreGradients {
    RowRange rows;
    Index heads;
    Index width;
    Scalar slope;
    const DropoutMask* masks;
    const Scalar* softmax;
    StridedRows<const Scalar> t;
    StridedRows<const Scalar> values;
    StridedRows<const Scalar> of_out;
    StridedRows<Scalar> of_s;
};

inline namespace HGNN_REGISTERS {

template <bool Single, Real Scalar>
void end_attention_row(const AttendRows<Scalar>& task,
                       const AttentionSums<Scalar, Single, false>& own, Index i, const auto& sums) {
    using P = Pack<Scalar>;
    const AttentionPass<Scalar>& pass = own.pass;
    const Index* groups = task.group_of.offsets;
    const bool grouped = groups != nullptr && groups[i] < groups[i + 1];
    const P top = grouped ? own.spread(task.tops[task.group_of.columns[groups[i]]]) : P::all(0);
    const P s = own.spread(task.s[i]);
    const P slope = P::all(pass.slope);
    const P one = P::all(1);
    P shift = max(s, slope * s);
    if (!own.all_below(P::load(sums.totals) + P::load(sums.totals + P::size), 1e32F) ||
        (grouped && !own.all_below(magnitude(top), immoderate_score))) [[unlikely]] {
        const Vertex* from = pass.rows.columns + pass.rows.offsets[i];
        const Vertex* to = pass.rows.columns + pass.rows.offsets[i + 1];
        P largest = grouped ? top : P::all(std::numeric_limits<Scalar>::lowest());
        std::for_each(from, to, [&](Index j) { largest = max(largest, own.spread(pass.t[j])); });
        shift = max(s + largest, slope * (s + largest));
        own.add(i, from, to, sums, true, [&](Index j) {
            return own.exact_weight(s + own.spread(pass.t[j]), shift, one, one);
        });
    }
    std::array totals = {P::load(sums.totals), P::load(sums.totals + P::size)};
    for (int side = 0; grouped && side < 2; ++side) {
        const P factor = exp((side == 0 ? one : slope) * (s + top) - shift);
        Scalar* sum = side == 0 ? sums.rising : sums.falling;
        map_packs(
            pass.heads * pass.width, sum, [&](P old, P x) { return multiply_add(factor, x, old); },
            sum, own.interleaved(side == 0 ? task.out[i] : task.derivative[i]));
        totals[side] = multiply_add(factor, own.spread(task.group_totals[side][i]), totals[side]);
    }
    const P total = totals[0] + totals[1];
    const P scale =
        if_less(total, P::all(std::numeric_limits<Scalar>::min()), P::all(0), one / total);
    const auto saved = saved_softmax(pass.softmax, i, pass.all_heads);
    own.collect(s, saved.score);
    own.collect(shift, saved.shift);
    own.collect(scale, saved.scale);
    const P factor = scale * P::all(static_cast<Scalar>(pass.masks->scale));
    own.write(task.out[i], sums, [&](P up, P down) { return (up + down) * factor; });
    if (task.derivative.data != nullptr) {
        // dy/ds = (1 - c) (the falling share of the weight times the rising part of y, less the
        // reverse), so it is exactly 0 where all of a row's scores have one sign.
        const P of_rising = (one - slope) * totals[1] * scale * factor;
        const P of_falling = (one - slope) * totals[0] * scale * factor;
        own.write(task.derivative[i], sums,
                  [&](P up, P down) { return up * of_rising - down * of_falling; });
    }
}

template <bool Single, Real Scalar>
void attend_rows(const AttendRows<Scalar>& task) {
    const AttentionSums<Scalar, Single, false> own(task.pass);
    own.for_each_row(
        [&](const auto&... part) { own.add(part...); },
        [&](Index i, const auto& sums) { end_attention_row<Single>(task, own, i, sums); });
}

template <Real Scalar>
void compute(const AttendRows<Scalar> task) {
    task.pass.heads == 1 ? attend_rows<true>(task) : attend_rows<false>(task);
}

template <bool Single, Real Scalar>
void attend_columns(const AttendColumns<Scalar>& task) {
    using P = Pack<Scalar>;
    const AttentionSums<Scalar, Single, true> own(task.pass);
    const AttentionPass<Scalar>& pass = own.pass;
    const P slope = P::all(pass.slope);
    const P kept = P::all(static_cast<Scalar>(pass.masks->scale));
    const auto part = [&](Index j, const auto&... rest) {
        const P t = own.spread(pass.t[j]);
        if (own.all_below(magnitude(t), immoderate_score)) [[likely]] {
            return own.add(j, rest...);
        }
        own.add(j, rest..., [&](Index i) {
            const auto saved = saved_softmax(pass.softmax, i, pass.all_heads);
            return own.exact_weight(own.spread(saved.score) + t, own.spread(saved.shift),
                                    own.spread(saved.scale), own.spread(saved.delta));
        });
    };
    own.for_each_row(part, [&](Index j, const auto& sums) {
        const auto along = [&](P sum, P u, P up, P down) {
            return multiply_add(u, multiply_add(slope, down, up), sum);
        };
        const P dots =
            kept * fold_packs(pass.heads * pass.width, along, own.interleaved(task.values[j]),
                              sums.rising, sums.falling);
        for (Index head = 0; head < (Single ? 1 : pass.heads); ++head) {
            Scalar sum = Single ? dots.sum() : 0;
            for (Index lane = head; !Single && lane < P::size; lane += pass.heads) {
                sum += dots.lanes[lane];
            }
            task.of_t[j][head] =
                sum - (sums.totals[head] + pass.slope * sums.totals[P::size + head]);
        }
        if (task.of_values.data != nullptr) {
            own.write(task.of_values[j], sums, [&](P up, P down) { return (up + down) * kept; });
        }
    });
}

template <Real Scalar>
void compute(const AttendColumns<Scalar> task) {
    task.pass.heads == 1 ? attend_columns<true>(task) : attend_columns<false>(task);
}

template <Real Scalar>
void compute(const RowScoreGradients<Scalar> task) {
    for (Index i = task.rows.first; i < task.rows.last; ++i) {
        const Vertex* from = task.rows.columns + task.rows.offsets[i];
        const Vertex* to = task.rows.columns + task.rows.offsets[i + 1];
        for (Index head = 0; head < task.heads; ++head) {
            const auto saved = saved_softmax(task.softmax + head, i, task.heads);
            const DropoutMask mask = task.masks[head];
            const auto score = [&](Index j) { return *saved.score + task.t[j][head]; };
            const bool rises = std::any_of(from, to, [&](Index j) { return score(j) > 0; });
            Scalar sum = 0;
            for (const Vertex* j = from; rises && j < to; ++j) {
                if (score(*j) <= 0) {
                    const Scalar along = mask.keeps(DropoutMask::place(i, *j))
                                             ? dot(task.width, task.of_out[i] + head * task.width,
                                                   task.values[*j] + head * task.width)
                                             : 0;
                    sum += exp(Pack<Scalar>::all(task.slope * score(*j) - *saved.shift)).first() *
                           (static_cast<Scalar>(mask.scale) * along - *saved.delta);
                }
            }
            task.of_s[i][head] = (task.slope - 1) * *saved.scale * sum;
        }
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
