// A kernel goes through a matrix in strips of columns, each narrow enough that a row's part of it
// stays in registers while the row's entries are visited.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <type_traits>

#include "hgnn/core/simd.hpp"

namespace hgnn::detail {

/// Some neighbouring columns of a row, in registers. Without whole packs, it is a partial one.
template <Real Scalar, int Packs>
struct Strip {
    using P = Pack<Scalar>;
    static constexpr int count = Packs > 0 ? Packs : 1;

    [[nodiscard]] EIGEN_ALWAYS_INLINE P load(const Scalar* row, int n) const {
        return Packs > 0 ? P::load(row + first + n * P::size) : P::load(row + first, partial);
    }
    EIGEN_ALWAYS_INLINE void store(P pack, Scalar* row, int n) const {
        Packs > 0 ? pack.store(row + first + n * P::size) : pack.store(row + first, partial);
    }

    Index first = 0;
    Index partial = 0;
};

/// Calls body(strip) for strips that cover `width` columns, each of at most `Most` packs.
template <Real Scalar, int Most = 4>
void for_each_strip(Index width, const auto& body) {
    constexpr Index lanes = Pack<Scalar>::size;
    Index at = 0;
    if constexpr (Most >= 8) {
        for (; at + 8 * lanes <= width; at += 8 * lanes) {
            body(Strip<Scalar, 8>{at});
        }
    }
    for (; at + 4 * lanes <= width; at += 4 * lanes) {
        body(Strip<Scalar, 4>{at});
    }
    for (; at + 2 * lanes <= width; at += 2 * lanes) {
        body(Strip<Scalar, 2>{at});
    }
    for (; at + lanes <= width; at += lanes) {
        body(Strip<Scalar, 1>{at});
    }
    if (at < width) {
        body(Strip<Scalar, 0>{at, width - at});
    }
}

/// A matrix as two numbers, which stay in registers where a store might alias a Ref's members.
template <class Scalar>
struct StridedRows {
    Scalar* operator[](Index row) const { return data + row * stride; }

    Scalar* data;
    Index stride;
};

template <class Dense>
auto strided_rows(Dense& matrix) {
    return StridedRows<std::remove_pointer_t<decltype(matrix.data())>>{matrix.data(),
                                                                       matrix.outerStride()};
}

/// The columns of a matrix from `first` on.
template <class Dense>
auto rows_from(Dense&& matrix, Index first) {
    auto rows = strided_rows(matrix);
    rows.data += first;
    return rows;
}

/// For the rows `first` to `last` of a relation, out_i = the sum over the row's entries of
/// weights(position)(n) * values_j, within one strip whose pack n it is. Each element is summed in
/// one order, so its bits do not depend on the width of the matrices. out[i] is a row's
/// first element, and with `onto` the sum is added to it.
template <Real Scalar, int Packs, std::signed_integral I, std::invocable<Index> Weights, class Rows>
[[gnu::flatten]] void sum_rows(const Strip<Scalar, Packs> strip, const Index* offsets,
                               const I* columns, Index first, Index last, const Weights weights,
                               const StridedRows<const Scalar> values, const Rows out,
                               const bool onto = false) {
    using P = Pack<Scalar>;
    constexpr int count = Strip<Scalar, Packs>::count;
    constexpr Index ahead = 8;
    constexpr Index piece = 256;  // a hub's sum in one go would round its last terms away
    const Index end = offsets[last];
    for (Index i = first, at = offsets[first]; i < last; i += at == offsets[i + 1] ? 1 : 0) {
        const bool begun = onto || at > offsets[i];
        std::array<P, count> sums;
        unroll<count>([&](int n) { sums[n] = P::all(0); });
        for (const Index stop = std::min(offsets[i + 1], at + piece); at < stop; ++at) {
            if (count >= 4 && at + ahead < end) {
                prefetch(count * P::size, values[columns[at + ahead]] + strip.first);
            }
            const Scalar* row = values[columns[at]];
            const auto weight = weights(at);
            unroll<count>([&](int n) {
                sums[n] = multiply_add(P::all(weight(n)), strip.load(row, n), sums[n]);
            });
        }
        if (begun) {
            unroll<count>([&](int n) { sums[n] = sums[n] + strip.load(out[i], n); });
        }
        unroll<count>([&](int n) { strip.store(sums[n], out[i], n); });
    }
}

}  // namespace hgnn::detail
