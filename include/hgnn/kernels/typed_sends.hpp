// Messages that depend on the type of their edge: an entry (i, j) of type s sends
// states[i] * weights[s], element by element, to j. No message is ever stored.
#pragma once

#include <array>
#include <cstdint>

#include "hgnn/kernels/strips.hpp"

namespace hgnn::detail {

struct TypedEntry {
    Vertex column;
    std::int32_t type;
};

/// Within a row, the entries of one type lie together.
template <Real Scalar>
struct TypedSenders {
    const Index* offsets;
    const TypedEntry* entries;
    Index rows;
    Index width;
    StridedRows<const Scalar> states;
    StridedRows<const Scalar> weights;
};

/// Adds to `out`.
template <Real Scalar>
struct TypedSends {
    TypedSenders<Scalar> senders;
    StridedRows<Scalar> out;
};

/// Adds to both gradients.
template <Real Scalar>
struct TypedSendsBackward {
    TypedSenders<Scalar> senders;
    StridedRows<const Scalar> of_out;
    StridedRows<Scalar> of_states;
    StridedRows<Scalar> of_weights;
};

inline namespace HGNN_REGISTERS {

template <Real Scalar>
void compute(const TypedSends<Scalar> task) {
    const TypedSenders<Scalar> own = task.senders;
    for_each_strip<Scalar>(own.width, [&]<class S>(const S strip) {
        for (Index i = 0; i < own.rows; ++i) {
            std::array<Pack<Scalar>, S::count> state;
            unroll<S::count>([&](int n) { state[n] = strip.load(own.states[i], n); });
            for (Index at = own.offsets[i], end = own.offsets[i + 1]; at < end; ++at) {
                const Scalar* weight = own.weights[own.entries[at].type];
                Scalar* sum = task.out[own.entries[at].column];
                unroll<S::count>([&](int n) {
                    strip.store(multiply_add(state[n], strip.load(weight, n), strip.load(sum, n)),
                                sum, n);
                });
            }
        }
    });
}

/// The entries of one type share their factor, so their columns' gradients are summed first.
template <Real Scalar>
void compute(const TypedSendsBackward<Scalar> task) {
    using P = Pack<Scalar>;
    const TypedSenders<Scalar> own = task.senders;
    for_each_strip<Scalar>(own.width, [&]<class S>(const S strip) {
        for (Index i = 0; i < own.rows; ++i) {
            std::array<P, S::count> total;
            unroll<S::count>([&](int n) { total[n] = strip.load(task.of_states[i], n); });
            for (Index at = own.offsets[i], end = own.offsets[i + 1]; at < end;) {
                const std::int32_t type = own.entries[at].type;
                std::array<P, S::count> sum;
                unroll<S::count>([&](int n) { sum[n] = P::all(0); });
                for (; at < end && own.entries[at].type == type; ++at) {
                    unroll<S::count>([&](int n) {
                        sum[n] = sum[n] + strip.load(task.of_out[own.entries[at].column], n);
                    });
                }
                Scalar* of_weight = task.of_weights[type];
                unroll<S::count>([&](int n) {
                    total[n] = multiply_add(sum[n], strip.load(own.weights[type], n), total[n]);
                    strip.store(multiply_add(sum[n], strip.load(own.states[i], n),
                                             strip.load(of_weight, n)),
                                of_weight, n);
                });
            }
            unroll<S::count>([&](int n) { strip.store(total[n], task.of_states[i], n); });
        }
    });
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
