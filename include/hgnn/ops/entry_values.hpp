// Message passing with a number for each entry of a relation and each head. It serves attention
// whose score is not a sum of a row's and a column's part, which attention.hpp would fuse.
//
// Such numbers are a matrix of entries x heads, in the order of the relation's entries. Head h owns
// the h-th of `heads` equal blocks of the columns of a matrix of vectors. No vector is ever held
// for an entry.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/traversal.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

/// The transpose of a relation, and where each of its entries lies in that relation.
struct EntriesByColumn {
    EntriesByColumn() = default;
    explicit EntriesByColumn(const Relation<>& by_row)
        : relation(transpose(by_row)), positions(by_row.entries()) {
        std::vector<Index> next(relation.offsets().begin(), relation.offsets().end());
        for (Index at = 0; const Vertex column : by_row.columns()) {
            positions[next[column]++] = at++;
        }
    }

    Relation<> relation;
    RawVector<Index> positions;
};

/// Checks the shapes, and returns the width of one head.
template <Real Scalar>
Index entry_head_width(const Relation<>& relation, const ConstMatrixRef<Scalar>& numbers,
                       const ConstMatrixRef<Scalar>& of_rows,
                       const ConstMatrixRef<Scalar>& of_columns) {
    const Index heads = numbers.cols();
    require(heads >= 1 && of_rows.cols() % heads == 0, "shape mismatch: a width of ",
            of_rows.cols(), " cannot be divided among ", heads, " heads");
    require_shape(numbers, relation.entries(), heads, "the entries' numbers");
    require_shape(of_rows, relation.rows(), of_rows.cols(), "the rows' vectors");
    require_shape(of_columns, relation.cols(), of_rows.cols(), "the columns' vectors");
    return of_rows.cols() / heads;
}

/// For each entry (i, j) and head, out = of_rows_i . of_columns_j.
template <Real Scalar>
void entry_dots(const Relation<>& relation, const ConstMatrixRef<Scalar>& of_rows,
                const ConstMatrixRef<Scalar>& of_columns, MatrixRef<Scalar> out) {
    const Index width = entry_head_width<Scalar>(relation, out, of_rows, of_columns);
    for_each_range(relation, [&](RowRange rows) {
        run_kernel(EntryDots<Scalar>{rows, out.cols(), width, strided_rows(of_rows),
                                     strided_rows(of_columns), strided_rows(out)});
    });
}

/// For each head, out_i = the sum over row i's entries (i, j) of their number times values_j. The
/// number of the entry at `at` is in row at, or with `positions` in row positions[at].
template <Real Scalar>
void entry_sums(const Relation<>& relation, const ConstMatrixRef<Scalar>& numbers,
                const ConstMatrixRef<Scalar>& values, MatrixRef<Scalar> out,
                std::span<const Index> positions = {}) {
    const Index width = entry_head_width<Scalar>(relation, numbers, out, values);
    const auto factors = strided_rows(numbers);
    for_each_range(relation, [&](RowRange rows) {
        const auto weights =
            positions.empty()
                ? rows_from(numbers, 0, rows.offsets[rows.first])
                : listed_weights<Scalar>(rows, numbers.cols(), [=](Index at, Index head) {
                      return factors[positions[at]][head];
                  });
        run_kernel(RowSums<Scalar>{
            rows, numbers.cols(), width, weights, strided_rows(values), {strided_rows(out)}});
    });
}

/// The same down the columns: out_j = the sum over the entries (i, j) of their number times
/// values_i.
template <Real Scalar>
void entry_sums(const EntriesByColumn& by_column, const ConstMatrixRef<Scalar>& numbers,
                const ConstMatrixRef<Scalar>& values, const MatrixRef<Scalar>& out) {
    entry_sums<Scalar>(by_column.relation, numbers, values, out, by_column.positions);
}

/// Turns scores into their softmax within each row and head.
template <Real Scalar>
void entry_softmax(const Relation<>& relation, Buffer<Scalar>& scores) {
    require_shape(scores, relation.entries(), scores.cols(), "the entries' scores");
    const Index heads = scores.cols();
    const auto start = [&](Index row) {
        return scores.view().data() + relation.offsets()[row] * heads;
    };
    // Folds each head's numbers in a row, and then changes them by the result.
    const auto update = [&](Index row, Scalar initial, const auto& fold, const auto& change) {
        Scalar* first = start(row);
        const Index size = start(row + 1) - first;
        for (Index head = 0; head < heads; ++head) {
            Scalar total = initial;
            for (Index at = head; at < size; at += heads) {
                total = fold(total, first[at]);
            }
            for (Index at = head; at < size; at += heads) {
                first[at] = change(first[at], total);
            }
        }
    };
    for_each_row_range(relation.offsets(), [&](Index first, Index last, int /*worker*/) {
        for (Index row = first; row < last; ++row) {
            update(row, std::numeric_limits<Scalar>::lowest(), std::ranges::max, std::minus());
        }
        run_kernel(
            Mapping<Scalar>{Formula::exp, start(last) - start(first), start(first), start(first)});
        for (Index row = first; row < last; ++row) {
            update(row, 0, std::plus(), std::divides());
        }
    });
}

/// Turns the gradient of that softmax into the gradient of its scores.
template <Real Scalar>
void entry_softmax_backward(const Relation<>& relation, const Buffer<Scalar>& softmax,
                            Buffer<Scalar>& gradient) {
    require_shape(softmax, relation.entries(), gradient.cols(), "the saved softmax");
    require_shape(gradient, relation.entries(), softmax.cols(), "the softmax's gradient");
    const Index heads = softmax.cols();
    const Scalar* alpha = softmax.view().data();
    Scalar* g = gradient.view().data();
    for_each_row(relation.offsets(), [&](Index i, int /*worker*/) {
        const Index end = relation.offsets()[i + 1] * heads;
        for (Index head = 0; head < heads; ++head) {
            const Index first = relation.offsets()[i] * heads + head;
            Scalar mean = 0;
            for (Index at = first; at < end; at += heads) {
                mean += alpha[at] * g[at];
            }
            for (Index at = first; at < end; at += heads) {
                g[at] = alpha[at] * (g[at] - mean);
            }
        }
    });
}

}  // namespace hgnn::detail
