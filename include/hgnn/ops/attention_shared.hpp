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
#include "hgnn/core/traversal.hpp"
#include "hgnn/ops/attention_state.hpp"

namespace hgnn::detail {

/// One group's part of a list that sorted_in_groups made, read from either end.
struct SortedGroup {
    SortedGroup(const RawVector<Vertex>& sorted, const Relation<>& by_group, Index group)
        : items(sorted.data() + by_group.offsets()[group], by_group.row(group).size()) {}

    [[nodiscard]] Index size() const { return std::ssize(items); }
    [[nodiscard]] Vertex at(Index n, bool from_top) const {
        return items[from_top ? n : size() - 1 - n];
    }

    /// The rows of a matrix, in that order, for a RunningSums.
    template <class Scalar>
    [[nodiscard]] ChosenRows<Scalar> of(StridedRows<Scalar> all, bool from_top) const {
        return {all, items.data() + (from_top || items.empty() ? 0 : size() - 1)};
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
/// the sum of exp(c (t_j - T)) u_j after dropout, and totals[side][row] to that of the factors.
template <Real Scalar>
void sum_shared_columns(const SharedHead<Scalar>& head, StridedRows<const Scalar> values,
                        const std::array<StridedRows<Scalar>, 2>& sums,
                        const std::array<StridedRows<Scalar>, 2>& totals) {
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
        run_kernel(
            Mapping<Scalar>{Formula::exp, std::ssize(weights), weights.data(), weights.data()});
        double total = 0;
        for (Index q = 0, n = 0; q < members.size(); ++q) {
            for (; n < stops[q]; ++n) {
                total += weights[n];
                weights[n] *=
                    head.mask.keeps(shared_place(group, columns.at(n, rises))) ? Scalar{1} : 0;
            }
            *totals[task % 2][members.at(q, !rises)] = static_cast<Scalar>(total);
        }
        if (members.size() > 0) {
            run_kernel(RunningSums<Scalar>{head.width, weights.data(), stops.data(), members.size(),
                                           columns.of(values, rises), rises ? 1 : -1,
                                           members.of(sums[task % 2], !rises), rises ? -1 : 1});
        }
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
            {rows_from(totals, head), rows_from(totals, heads + head)});
    }
    return totals;
}

/// Space for the tables of GroupGradients.
template <Real Scalar>
struct SharedTables {
    Buffer<Scalar> vectors;
    Buffer<Scalar> numbers;
};

/// Adds what the groups' rows send back to their columns, for one head. The state must have its
/// deltas.
template <Real Scalar>
void add_group_gradients(const SharedRows& shared, const AttentionInput<Scalar>& input,
                         const ConstMatrixRef<Scalar>& of_out, AttentionState<Scalar>& state,
                         Index number, SharedTables<Scalar>& tables,
                         AttentionGradient<Scalar>& gradient) {
    const SharedHead<Scalar> head = shared_head(shared, input, state, number);
    const Index lines = shared.members.entries() + shared.groups();
    const auto vectors = strided_rows(tables.vectors.resize(lines, 2 * head.width));
    const auto numbers = strided_rows(tables.numbers.resize(lines, 3));
    const RawVector<Vertex> all_members = head.sorted_members();
    parallel_tasks(2 * shared.groups(), [&](Index task, int /*worker*/) {
        const Index group = task / 2;
        const Index side = task % 2;
        const bool rises = side == 0;
        const SortedGroup members(all_members, shared.members, group);
        const Index step = rises ? 1 : -1;
        const Index start = shared.members.offsets()[group] + group + side * members.size();
        const auto saved = [&](Index n) {
            return saved_softmax(state.softmax.view().data() + number, members.at(n, rises),
                                 input.row_scores.cols());
        };
        std::vector<Scalar> weights(members.size());
        for (Index n = 0; n < members.size(); ++n) {
            weights[n] =
                (rises ? 1 : head.slope) * (*saved(n).score + *head.tops[group]) - *saved(n).shift;
        }
        run_kernel(Mapping<Scalar>{Formula::exp, members.size(), weights.data(), weights.data()});
        std::vector<Index> stops(members.size() + 1);
        double deltas = numbers[start][side] = 0;
        for (Index n = 0; n < members.size(); ++n) {
            weights[n] *= *saved(n).scale;
            deltas += weights[n] * *saved(n).delta;
            numbers[start + step * (n + 1)][side] = static_cast<Scalar>(deltas);
            if (rises) {
                numbers[start + n][2] = *saved(n).score;
            }
            stops[n + 1] = n + 1;
        }
        run_kernel(RunningSums<Scalar>{head.width,
                                       weights.data(),
                                       stops.data(),
                                       std::ssize(stops),
                                       members.of(rows_from(of_out, number * head.width), rises),
                                       step,
                                       {{vectors[start] + side * head.width, vectors.stride}},
                                       step});
    });
    for_each_range(shared.groups_with, [&](RowRange columns) {
        run_kernel(GroupGradients<Scalar>{
            columns, shared.members.offsets().data(), head.width, head.slope, head.mask, head.tops,
            vectors, numbers, head.column_scores, rows_from(input.values, number * head.width),
            rows_if_any(gradient.values, number * head.width),
            rows_from(gradient.column_scores, number)});
    });
}

}  // namespace hgnn::detail
