// The fused kernel for messages that depend on the type of their edge: an entry (i, j) of type s
// sends states[i] * weights[s], element by element, to j. No message is ever stored.
//
// It pushes from rows to columns, so that it costs only as much as the rows that have a state. It
// runs on one thread, since its relations are small and its callers have many of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "hgnn/core/strips.hpp"

namespace hgnn::detail {

struct TypedEntry {
    Vertex column;
    std::int32_t type;
};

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
EIGEN_ALWAYS_INLINE void for_each_run(std::span<const TypedEntry> row, const auto& visit) {
    for (auto first = row.begin(), end = first; first != row.end(); first = end) {
        end = std::find_if(first, row.end(), [&](TypedEntry e) { return e.type != first->type; });
        visit(first->type, std::span(first, end));
    }
}

/// out[j] += states[i] * weights[s] for the entries (i, j, s) of the first states.rows() rows.
template <Real Scalar>
void send_typed(const TypedRelation& relation, const ConstMatrixRef<Scalar>& states,
                const ConstMatrixRef<Scalar>& weights, MatrixRef<Scalar> out) {
    for_each_strip<Scalar>(states.cols(), [&]<class S>(const S strip) {
        const auto weight = strided_rows(weights);
        const auto sums = strided_rows(out);
        for (Index i = 0; i < states.rows(); ++i) {
            std::array<Pack<Scalar>, S::count> state;
            unroll<S::count>([&](int n) { state[n] = strip.load(row_data(states, i), n); });
            for (const TypedEntry entry : relation.row(i)) {
                Scalar* sum = sums[entry.column];
                unroll<S::count>([&](int n) {
                    strip.store(multiply_add(state[n], strip.load(weight[entry.type], n),
                                             strip.load(sum, n)),
                                sum, n);
                });
            }
        }
    });
}

/// Adds to both gradients. The entries of a run share their factor, so their columns' gradients are
/// summed first.
template <Real Scalar>
void send_typed_backward(const TypedRelation& relation, const ConstMatrixRef<Scalar>& states,
                         const ConstMatrixRef<Scalar>& weights,
                         const ConstMatrixRef<Scalar>& out_gradient,
                         MatrixRef<Scalar> state_gradient, MatrixRef<Scalar> weight_gradient) {
    using P = Pack<Scalar>;
    for_each_strip<Scalar>(states.cols(), [&]<class S>(const S strip) {
        const auto weight = strided_rows(weights);
        const auto received = strided_rows(out_gradient);
        const auto by_type = strided_rows(weight_gradient);
        for (Index i = 0; i < states.rows(); ++i) {
            const Scalar* state = row_data(states, i);
            const auto row = relation.row(i);
            std::array<P, S::count> total;
            unroll<S::count>([&](int n) { total[n] = strip.load(row_data(state_gradient, i), n); });
            for (std::size_t at = 0; at < row.size();) {
                const std::int32_t type = row[at].type;
                std::array<P, S::count> sum;
                unroll<S::count>([&](int n) { sum[n] = P::all(0); });
                for (; at < row.size() && row[at].type == type; ++at) {
                    unroll<S::count>(
                        [&](int n) { sum[n] = sum[n] + strip.load(received[row[at].column], n); });
                }
                unroll<S::count>([&](int n) {
                    total[n] = multiply_add(sum[n], strip.load(weight[type], n), total[n]);
                    strip.store(
                        multiply_add(sum[n], strip.load(state, n), strip.load(by_type[type], n)),
                        by_type[type], n);
                });
            }
            unroll<S::count>([&](int n) { strip.store(total[n], row_data(state_gradient, i), n); });
        }
    });
}

}  // namespace hgnn::detail
