// Message passing: for each row i of a relation, reduce message(i, j, entry) over its columns j.
//
//     // y = A x
//     aggregate(a, [&](Index, Index j, double entry) { return entry * x[j]; }, Sum<double>(y));
//
// Softmax-weighted sums have their own fused kernel on the same traversal, in attention.hpp.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/relation.hpp"
#include "hgnn/core/traversal.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn {

/// message(row, column, entry) is what a column sends to a row. Several threads call it at once.
template <class M, class Ring>
concept Message = std::invocable<const M&, Index, Index, typename Ring::Value>;

/// Folds the messages of one row at a time: begin(row), add(message) by ascending column, end(row).
/// Each task works on its own copy, so a reducer may keep scratch space in its members.
template <class R, class Sent>
concept Reducer = std::copy_constructible<R> && requires(R reducer, Index row, Sent message) {
    reducer.begin(row);
    reducer.add(std::forward<Sent>(message));
    reducer.end(row);
};

/// Reducer: out[i] is the sum of row i's messages.
template <class Number>
    requires std::is_arithmetic_v<Number>
class Sum {
public:
    explicit Sum(std::span<Number> out) : out_(out) {}

    void check(Index rows, Index /*cols*/) const {
        detail::require(std::ssize(out_) == rows, "shape mismatch: the output has ", out_.size(),
                        " elements and the relation has ", rows, " rows");
    }
    void begin(Index /*row*/) { sum_ = 0; }
    void add(Number message) { sum_ += message; }
    void end(Index row) { out_[row] = sum_; }

private:
    std::span<Number> out_;
    Number sum_ = 0;
};

/// Reducer: calls take(i, messages) with row i's messages sorted, repeats included. Several threads
/// call it at once, for different rows. Make one with multiset<Item>(take).
template <std::totally_ordered Item, std::invocable<Index, std::span<const Item>> Take>
class Multiset {
public:
    explicit Multiset(Take take) : take_(std::move(take)) {}

    void begin(Index /*row*/) { items_.clear(); }
    void add(Item message) { items_.push_back(std::move(message)); }
    void end(Index row) {
        std::ranges::sort(items_);
        take_(row, std::span<const Item>(items_));
    }

private:
    Take take_;
    std::vector<Item> items_;
};

template <std::totally_ordered Item, std::invocable<Index, std::span<const Item>> Take>
Multiset<Item, Take> multiset(Take take) {
    return Multiset<Item, Take>(std::move(take));
}

/// Message: the column's row of `features`, times the entry.
template <Real Scalar>
struct ScaledRows {
    ConstMatrixRef<Scalar> features;

    void check(Index /*rows*/, Index cols) const {
        detail::require_shape(features, cols, features.cols(), "the feature matrix");
    }
    template <std::convertible_to<Scalar> Value>
    auto operator()(Index /*row*/, Index column, Value entry) const {
        return static_cast<Scalar>(entry) * features.row(column);
    }
};

/// Reducer: row i of `out` is the sum of row i's messages, which are row vectors.
template <Real Scalar>
class RowSum {
public:
    explicit RowSum(const MatrixRef<Scalar>& out) : out_(out) {}

    void check(Index rows, Index /*cols*/) const {
        detail::require_shape(out_, rows, out_.cols(), "the output");
    }
    void begin(Index row) { out_.row(row_ = row).setZero(); }
    template <class Row>
    void add(const Eigen::MatrixBase<Row>& message) {
        detail::require_shape(message, 1, out_.cols(), "a message");
        out_.row(row_) += message;
    }
    void end(Index /*row*/) {}

    [[nodiscard]] MatrixRef<Scalar> out() const { return out_; }

private:
    MatrixRef<Scalar> out_;
    Index row_ = 0;
};

/// Passes messages along `relation`, threaded over rows, with the same result on any number of
/// threads. A message or reducer that has check(rows, cols) is first asked to check its shapes. A
/// message must not read what the reducer writes, which only ScaledRows into RowSum can notice.
template <Semiring Ring, std::signed_integral I, Message<Ring> M,
          Reducer<std::invoke_result_t<const M&, Index, Index, typename Ring::Value>> R>
void aggregate(const Relation<Ring, I>& relation, const M& message, const R& reducer) {
    const auto check = [&](const auto& part) {
        if constexpr (requires { part.check(Index{}, Index{}); }) {
            part.check(relation.rows(), relation.cols());
        }
    };
    check(message);
    check(reducer);
    detail::for_each_row_range(relation.offsets(), [&](Index first, Index last, int /*worker*/) {
        R own = reducer;
        for (Index i = first; i < last; ++i) {
            own.begin(i);
            relation.for_each_in_row(i,
                                     [&](Index j, auto entry) { own.add(message(i, j, entry)); });
            own.end(i);
        }
    });
}

/// The fast path for out = relation * features, which keeps each sum in registers. The output may
/// be the features themselves, at the price of a copy.
template <Semiring Ring, std::signed_integral I, Real Scalar>
void aggregate(const Relation<Ring, I>& relation, const ScaledRows<Scalar>& message,
               const RowSum<Scalar>& reducer) {
    message.check(relation.rows(), relation.cols());
    MatrixRef<Scalar> out = reducer.out();
    detail::require_shape(out, relation.rows(), message.features.cols(), "the output");
    if (detail::may_overlap(out, message.features)) {
        const Matrix<Scalar> copy = message.features;
        aggregate(relation, ScaledRows<Scalar>{copy}, reducer);
        return;
    }
    if constexpr (std::same_as<I, Vertex>) {
        detail::for_each_range(relation, [&](detail::RowRange rows) {
            auto weights = detail::unit_weights<Scalar>();
            if constexpr (std::same_as<typename Ring::Value, Scalar>) {
                weights = {relation.values().data() + rows.offsets[rows.first], 1};
            } else if constexpr (detail::stores_values<Ring>) {
                weights = detail::listed_weights<Scalar>(
                    rows, 1, [&](Index at, Index /*head*/) { return relation.value(at); });
            }
            detail::run_kernel(detail::RowSums<Scalar>{rows,
                                                       1,
                                                       out.cols(),
                                                       weights,
                                                       detail::strided_rows(message.features),
                                                       {detail::strided_rows(out)}});
        });
    } else {
        aggregate(
            relation,
            [&](Index i, Index j, typename Ring::Value entry) { return message(i, j, entry); },
            reducer);
    }
}

}  // namespace hgnn
