// How a kernel sees a matrix, and goes through its rows: pack by pack, or in strips of columns that
// stay in registers while a row's entries are visited.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <type_traits>

#include "hgnn/kernels/pack.hpp"

namespace hgnn::detail {

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

/// A matrix as two numbers. With a stride of 0, all its rows are one.
template <class Scalar>
struct StridedRows {
    HGNN_ALWAYS_INLINE Scalar* operator[](Index row) const { return data + row * stride; }
    operator StridedRows<const Scalar>() const
        requires(!std::is_const_v<Scalar>)
    {
        return {data, stride};
    }

    Scalar* data = nullptr;
    Index stride = 0;
};

/// The same with a list of the rows that are meant, or else with all of them.
template <class Scalar>
struct ChosenRows {
    HGNN_ALWAYS_INLINE Scalar* operator[](Index row) const {
        return all[chosen != nullptr ? chosen[row] : row];
    }

    StridedRows<Scalar> all;
    const Vertex* chosen = nullptr;
};

/// The rows from `first` to `last` of a relation.
struct RowRange {
    const Index* offsets;
    const Vertex* columns;
    Index first;
    Index last;
};

template <class Dense>
auto strided_rows(Dense&& matrix) {
    return StridedRows<std::remove_pointer_t<decltype(matrix.data())>>{matrix.data(),
                                                                       matrix.outerStride()};
}

/// The columns of a matrix from `first` on, and its rows from `first_row` on.
template <class Dense>
auto rows_from(Dense&& matrix, Index first, Index first_row = 0) {
    auto rows = strided_rows(matrix);
    rows.data = rows.data != nullptr ? rows[first_row] + first : nullptr;
    return rows;
}

/// The same, and without data if there is no row.
template <class Dense>
auto rows_if_any(Dense&& matrix, Index first) {
    return matrix.rows() > 0 ? rows_from(matrix, first) : decltype(strided_rows(matrix))();
}

inline namespace HGNN_REGISTERS {

/// out[i] = function(in[i]...), pack by pack; out may be one of the inputs. The last, partial pack
/// goes through the same vector code, so an element's result does not depend on where it lies.
template <Real Scalar, class Function, std::same_as<Scalar>... In>
[[gnu::flatten]] HGNN_ALWAYS_INLINE void map_packs(Index size, Scalar* out,
                                                   const Function& function, const In*... in) {
    using P = Pack<Scalar>;
    Index at = 0;
    for (; at + P::size <= size; at += P::size) {
        function(P::load(in + at)...).store(out + at);
    }
    if (at < size) {
        function(P::load(in + at, size - at)...).store(out + at, size - at);
    }
}

/// sum = function(sum, in[i]...) from zero, where what lies past the end reads as zero.
template <Real Scalar, class Function, std::same_as<Scalar>... In>
[[gnu::flatten]] HGNN_ALWAYS_INLINE Pack<Scalar> fold_packs(Index size, const Function& function,
                                                            const Scalar* first, const In*... in) {
    using P = Pack<Scalar>;
    P sum = P::all(0);
    Index at = 0;
    for (; at + P::size <= size; at += P::size) {
        sum = function(sum, P::load(first + at), P::load(in + at)...);
    }
    if (at < size) {
        sum = function(sum, P::load(first + at, size - at), P::load(in + at, size - at)...);
    }
    return sum;
}

/// The order of these sums depends on the size alone, not on alignment as in Eigen.
template <Real Scalar>
HGNN_ALWAYS_INLINE Scalar dot(Index size, const Scalar* a, const Scalar* b) {
    using P = Pack<Scalar>;
    return fold_packs(size, [](P sum, P x, P y) { return multiply_add(x, y, sum); }, a, b).sum();
}
template <Real Scalar>
HGNN_ALWAYS_INLINE Scalar row_total(Index size, const Scalar* row) {
    using P = Pack<Scalar>;
    return fold_packs(size, [](P sum, P x) { return sum + x; }, row).sum();
}

/// out += factor * in
template <Real Scalar>
HGNN_ALWAYS_INLINE void add_scaled(Index size, Scalar* out, Scalar factor, const Scalar* in) {
    using P = Pack<Scalar>;
    map_packs(size, out, [&](P old, P x) { return multiply_add(P::all(factor), x, old); }, out, in);
}

/// Some neighbouring columns of a row, in registers. Without whole packs, it is a partial one.
template <Real Scalar, int Packs>
struct Strip {
    using P = Pack<Scalar>;
    static constexpr int count = Packs > 0 ? Packs : 1;

    [[nodiscard]] HGNN_ALWAYS_INLINE P load(const Scalar* row, int n) const {
        return Packs > 0 ? P::load(row + first + n * P::size) : P::load(row + first, partial);
    }
    HGNN_ALWAYS_INLINE void store(P pack, Scalar* row, int n) const {
        Packs > 0 ? pack.store(row + first + n * P::size) : pack.store(row + first, partial);
    }

    Index first = 0;
    Index partial = 0;
};

/// Calls body(strip) for strips that cover `width` columns, each of at most `Most` packs.
template <Real Scalar, int Most = 4>
HGNN_ALWAYS_INLINE void for_each_strip(Index width, const auto& body, Index at = 0) {
    constexpr Index step = Most * Pack<Scalar>::size;
    if constexpr (Most > 0) {
        for (; at + step <= width; at += step) {
            body(Strip<Scalar, Most>{at});
        }
        for_each_strip<Scalar, Most / 2>(width, body, at);
    } else if (at < width) {
        body(Strip<Scalar, 0>{at, width - at});
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
