// The part of attention.hpp's sums that a group of rows shares. With T the group's largest t,
//
//     exp(LeakyReLU(s_i + t_j)) = exp(c (s_i + T)) exp(c (t_j - T))
//
// where c is 1 if s_i + t_j > 0 and the slope otherwise. Among columns sorted by t, those with c =
// 1 come first, so a row's rising sum is a prefix of one running sum, and its falling sum a suffix
// of another. A group costs its rows plus its columns, and not their product. Backward does the
// same with the rows sorted by s. Nothing is subtracted, so nothing cancels.
//
// Dropout hides a column from a whole group at once. Each row loses what it would lose on its own.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hgnn/core/shared_rows.hpp"
#include "hgnn/core/strips.hpp"
#include "hgnn/kernels/attention_state.hpp"

namespace hgnn::detail {

inline std::uint32_t shared_place(Index group, Index column) {
    return DropoutMask::place(-1 - group, column);
}

/// out_of(q) = the sum of weights[n] row_of(n) for n below stops[q]. The stops ascend, and the bits
/// of one sum do not depend on the others.
template <Real Scalar>
void running_sums(Index width, std::span<const Scalar> weights, const auto& row_of,
                  std::span<const Index> stops, const auto& out_of) {
    using P = Pack<Scalar>;
    constexpr Index piece = 256;  // a long sum in one go would round its last terms away
    constexpr Index ahead = 8;
    for_each_strip<Scalar, 8>(width, [&]<class S>(const S strip) {
        std::array<P, S::count> done;
        std::array<P, S::count> recent;
        unroll<S::count>([&](int p) { done[p] = recent[p] = P::all(0); });
        for (Index q = 0, n = 0; q < std::ssize(stops); ++q) {
            while (n < stops[q]) {
                prefetch(S::count * P::size,
                         row_of(std::min(n + ahead, std::ssize(weights) - 1)) + strip.first);
                const Scalar* row = row_of(n);
                const P weight = P::all(weights[n]);
                unroll<S::count>([&](int p) {
                    recent[p] = multiply_add(weight, strip.load(row, p), recent[p]);
                });
                if (++n % piece == 0) {
                    unroll<S::count>(
                        [&](int p) { done[p] = done[p] + std::exchange(recent[p], P::all(0)); });
                }
            }
            Scalar* out = out_of(q);
            unroll<S::count>([&](int p) { strip.store(done[p] + recent[p], out, p); });
        }
    });
}

/// One group's part of a list that sorted_in_groups made, read from either end.
struct SortedGroup {
    SortedGroup(const RawVector<Vertex>& sorted, const Relation<>& by_group, Index group)
        : items(sorted.data() + by_group.offsets()[group], by_group.row(group).size()) {}

    [[nodiscard]] Index size() const { return std::ssize(items); }
    [[nodiscard]] Vertex at(Index n, bool from_top) const {
        return items[from_top ? n : size() - 1 - n];
    }

    std::span<const Vertex> items;
};

/// One head's columns of the matrices of an attention, and what else its sums need.
template <Real Scalar>
struct SharedHead {
    const SharedRows& shared;
    StridedRows<const Scalar> row_scores;
    StridedRows<const Scalar> column_scores;
    StridedRows<Scalar> tops;  ///< T, by group
    Index width;
    Scalar slope;
    DropoutMask mask;

    [[nodiscard]] Scalar s(Index row) const { return *row_scores[row]; }
    [[nodiscard]] Scalar t(Index column) const { return *column_scores[column]; }
    [[nodiscard]] RawVector<Vertex> sorted_members() const {
        return sorted_in_groups(shared.members, shared.group_of, [&](Index i) { return s(i); });
    }
};

template <Real Scalar>
SharedHead<Scalar> shared_head(const SharedRows& shared, const AttentionInput<Scalar>& input,
                               AttentionState<Scalar>& state, Index head) {
    return {shared,
            rows_from(input.row_scores, head),
            rows_from(input.column_scores, head),
            rows_from(state.tops.view(), head),
            input.values.cols() / input.row_scores.cols(),
            static_cast<Scalar>(state.options.negative_slope),
            state.masks[head]};
}

/// Sets the tops, and for each row of a group and each side (0 rises, 1 falls), sums[side][row] to
/// the sum of exp(c (t_j - T)) u_j after dropout, and totals[row][side] to that of the factors.
template <Real Scalar>
void sum_shared_columns(const SharedHead<Scalar>& head, StridedRows<const Scalar> values,
                        const std::array<StridedRows<Scalar>, 2>& sums,
                        StridedRows<Scalar> totals) {
    const SharedRows& shared = head.shared;
    const RawVector<Vertex> all_members = head.sorted_members();
    const RawVector<Vertex> all_columns =
        sorted_in_groups(shared.columns, shared.groups_with, [&](Index j) { return head.t(j); });
    parallel_tasks(2 * shared.groups(), [&](Index task, int /*worker*/) {
        const Index group = task / 2;
        const bool rises = task % 2 == 0;
        const SortedGroup columns(all_columns, shared.columns, group);
        const SortedGroup members(all_members, shared.members, group);
        const Scalar top = head.t(columns.items[0]);
        if (rises) {
            *head.tops[group] = top;
        }
        std::vector<Index> stops(members.size());
        RawVector<Scalar> weights;
        weights.reserve(columns.size());
        for (Index q = 0; q < members.size(); ++q) {
            const Scalar s = head.s(members.at(q, !rises));
            for (Index n = std::ssize(weights); n < columns.size(); ++n) {
                const Scalar t = head.t(columns.at(n, rises));
                if ((s + t > 0) != rises) {
                    break;
                }
                weights.push_back((rises ? 1 : head.slope) * (t - top));
            }
            stops[q] = std::ssize(weights);
        }
        map_packs(
            std::ssize(weights), weights.data(), [](Pack<Scalar> x) { return exp_up_to_zero(x); },
            weights.data());
        double total = 0;
        for (Index q = 0, n = 0; q < members.size(); ++q) {
            for (; n < stops[q]; ++n) {
                total += weights[n];
                weights[n] *=
                    head.mask.keeps(shared_place(group, columns.at(n, rises))) ? Scalar{1} : 0;
            }
            totals[members.at(q, !rises)][task % 2] = static_cast<Scalar>(total);
        }
        running_sums<Scalar>(
            head.width, weights, [&](Index n) { return values[columns.at(n, rises)]; }, stops,
            [&](Index q) { return sums[task % 2][members.at(q, !rises)]; });
    });
}

/// Leaves the groups' sums in `out` and in the state's score_derivative, and returns their totals.
template <Real Scalar>
Matrix<Scalar> sum_groups(const SharedRows& shared, const AttentionInput<Scalar>& input,
                          MatrixRef<Scalar>& out, AttentionState<Scalar>& state) {
    const Index heads = input.row_scores.cols();
    const Index width = out.cols() / heads;
    Matrix<Scalar> totals(shared.group_of.rows(), 2 * heads);
    state.tops.resize(shared.groups(), heads);
    for (Index head = 0; head < heads && shared.groups() > 0; ++head) {
        sum_shared_columns<Scalar>(
            shared_head(shared, input, state, head), rows_from(input.values, head * width),
            {rows_from(out, head * width), rows_from(state.score_derivative.view(), head * width)},
            rows_from(totals, 2 * head));
    }
    return totals;
}

/// For one head, what the groups' rows send back to a column. A group of m rows has m + 1 lines of
/// a table, of which line k is for a column at which the first k rows rise. It holds the rising and
/// the falling sum of the g_i, the same two of the delta_i, and the s of row k.
template <Real Scalar>
class SharedGradients {
public:
    /// saved(row) is its SoftmaxTerm. A line has 2 x width numbers in `vectors`, and 3 in
    /// `numbers`.
    SharedGradients(const SharedHead<Scalar>& head, StridedRows<const Scalar> out_gradient,
                    const auto& saved, StridedRows<Scalar> vectors, StridedRows<Scalar> numbers)
        : head_(head), vectors_(vectors), numbers_(numbers) {
        const RawVector<Vertex> all_members = head.sorted_members();
        parallel_tasks(2 * head.shared.groups(), [&](Index task, int /*worker*/) {
            const Index group = task / 2;
            const bool rises = task % 2 == 0;
            const SortedGroup members(all_members, head.shared.members, group);
            const auto line = [&](Index q) {
                return first_line(group) + (rises ? q : members.size() - q);
            };
            std::vector<Scalar> weights(members.size());
            std::vector<Index> stops(members.size() + 1);
            double deltas = numbers[line(0)][task % 2] = 0;
            for (Index n = 0; n < members.size(); ++n) {
                const auto own = saved(members.at(n, rises));
                const Scalar x = (rises ? 1 : head.slope) * (own.score + *head.tops[group]);
                weights[n] = own.scale * std::exp(x - own.shift);
                deltas += weights[n] * own.delta;
                numbers[line(n + 1)][task % 2] = static_cast<Scalar>(deltas);
                if (rises) {
                    numbers[line(n)][2] = own.score;
                }
                stops[n + 1] = n + 1;
            }
            running_sums<Scalar>(
                head.width, weights, [&](Index n) { return out_gradient[members.at(n, rises)]; },
                stops, [&](Index q) { return vectors[line(q)] + task % 2 * head.width; });
        });
    }

    /// Adds to a column's two sums, and returns what is to be added to its sum of c alpha delta.
    Scalar add(Index column, Scalar* rising, Scalar* falling) const {
        using P = Pack<Scalar>;
        const Scalar t = head_.t(column);
        Scalar sloped = 0;
        for (const Vertex group : head_.shared.groups_with.row(column)) {
            Index line = first_line(group);
            for (Index left = first_line(group + 1) - line; left > 1; left -= left / 2) {
                line += numbers_[line + left / 2 - 1][2] + t > 0 ? left / 2 : 0;
            }
            const Scalar below = t - *head_.tops[group];
            const Scalar up = exp_up_to_zero(P::all(below)).first();
            const Scalar down = exp_up_to_zero(P::all(head_.slope * below)).first();
            sloped += up * numbers_[line][0] + head_.slope * down * numbers_[line][1];
            if (head_.mask.keeps(shared_place(group, column))) {
                add_scaled(head_.width, rising, up, vectors_[line]);
                add_scaled(head_.width, falling, down, vectors_[line] + head_.width);
            }
        }
        return sloped;
    }

private:
    [[nodiscard]] Index first_line(Index group) const {
        return head_.shared.members.offsets()[group] + group;
    }

    SharedHead<Scalar> head_;
    StridedRows<Scalar> vectors_;
    StridedRows<Scalar> numbers_;
};

/// Space for SharedGradients.
template <Real Scalar>
struct SharedTables {
    Buffer<Scalar> vectors;
    Buffer<Scalar> numbers;
};

/// One for each head, or none if there is no group. The state must have its deltas.
template <Real Scalar>
std::vector<SharedGradients<Scalar>> shared_gradients(const SharedRows& shared,
                                                      const AttentionInput<Scalar>& input,
                                                      const ConstMatrixRef<Scalar>& out_gradient,
                                                      AttentionState<Scalar>& state,
                                                      SharedTables<Scalar>* tables) {
    const Index heads = input.row_scores.cols();
    const Index width = input.values.cols() / heads;
    const Index lines = shared.members.entries() + shared.groups();
    std::vector<SharedGradients<Scalar>> all;
    for (Index head = 0; head < heads && shared.groups() > 0; ++head) {
        const auto saved = [&](Index i) {
            const auto own = saved_softmax(state.softmax.view().data() + head, i, heads);
            return SoftmaxTerm<Scalar>{*own.score, *own.shift, *own.scale, *own.delta};
        };
        all.emplace_back(
            shared_head(shared, input, state, head), rows_from(out_gradient, head * width), saved,
            rows_from(tables->vectors.resize(lines, 2 * heads * width), 2 * head * width),
            rows_from(tables->numbers.resize(lines, 3 * heads), 3 * head));
    }
    return all;
}

}  // namespace hgnn::detail
