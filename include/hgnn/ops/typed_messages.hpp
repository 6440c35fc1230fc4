// The fused kernel for messages that depend on the type of their edge: an entry (i, j) of type s
// sends states[i] * weights[s], element by element, to j. No message is ever stored.
//
// It pushes from rows to columns, so that it costs only as much as the rows that have a state. It
// runs on one thread, since its relations are small and its callers have many of them.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

/// Compressed rows whose entries have a type. Within a row, those of one type lie together.
struct TypedRelation {
    [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }
    [[nodiscard]] std::span<const TypedEntry> row(Index i) const {
        return {entries.data() + offsets[i], entries.data() + offsets[i + 1]};
    }
    void end_row() { offsets.push_back(std::ssize(entries)); }

    std::vector<Index> offsets{0};
    RawVector<TypedEntry> entries{};
};

/// Calls visit(type, entries) for each run of entries of one type.
HGNN_ALWAYS_INLINE void for_each_run(std::span<const TypedEntry> row, const auto& visit) {
    for (auto first = row.begin(), end = first; first != row.end(); first = end) {
        end = std::find_if(first, row.end(), [&](TypedEntry e) { return e.type != first->type; });
        visit(first->type, std::span(first, end));
    }
}

template <Real Scalar>
TypedSenders<Scalar> typed_senders(const TypedRelation& relation,
                                   const ConstMatrixRef<Scalar>& states,
                                   const ConstMatrixRef<Scalar>& weights) {
    return {relation.offsets.data(), relation.entries.data(), states.rows(),
            states.cols(),           strided_rows(states),    strided_rows(weights)};
}

/// out[j] += states[i] * weights[s] for the entries (i, j, s) of the first states.rows() rows.
template <Real Scalar>
void send_typed(const TypedRelation& relation, const ConstMatrixRef<Scalar>& states,
                const ConstMatrixRef<Scalar>& weights, MatrixRef<Scalar> out) {
    run_kernel(
        TypedSends<Scalar>{typed_senders<Scalar>(relation, states, weights), strided_rows(out)});
}

/// Adds to both gradients.
template <Real Scalar>
void send_typed_backward(const TypedRelation& relation, const ConstMatrixRef<Scalar>& states,
                         const ConstMatrixRef<Scalar>& weights,
                         const ConstMatrixRef<Scalar>& out_gradient,
                         MatrixRef<Scalar> state_gradient, MatrixRef<Scalar> weight_gradient) {
    run_kernel(TypedSendsBackward<Scalar>{typed_senders<Scalar>(relation, states, weights),
                                          strided_rows(out_gradient), strided_rows(state_gradient),
                                          strided_rows(weight_gradient)});
}

}  // namespace hgnn::detail
