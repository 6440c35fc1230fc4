// Dropout's mask, which is recomputed wherever it is needed and never stored.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "hgnn/kernels/strips.hpp"

namespace hgnn::detail {

/// Over (row, column). It is all 32-bit arithmetic, so that it vectorises.
struct DropoutMask {
    /// A row and a column as one number, which several masks can share.
    HGNN_ALWAYS_INLINE static std::uint32_t place(std::integral auto row,
                                                  std::integral auto column) {
        return static_cast<std::uint32_t>(row) * 0x9e3779b1U +
               static_cast<std::uint32_t>(column) * 0x632be5abU;
    }

    /// Of one word, or of a vector of them.
    HGNN_ALWAYS_INLINE static void hash(auto& bits) {
        bits = (bits ^ (bits >> 16U)) * 0x85ebca6bU;
        bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
    }

    [[nodiscard]] HGNN_ALWAYS_INLINE bool keeps(std::uint32_t place) const {
        place += key;
        hash(place);
        return place >= threshold;
    }
    [[nodiscard]] bool keeps(std::uint32_t row, std::uint32_t column) const {
        return keeps(place(row, column));
    }

    std::uint32_t key;
    std::uint32_t threshold;
    double scale;  ///< the factor on what is kept, which leaves the expectation unchanged
};

/// The rows from `first` to `last` of `out` become those of `in` after dropout. Row i gets the mask
/// of row places[i], if there are any. With a `shift` and a `scale`, an input counts as (x - shift)
/// scale.
template <Real Scalar>
struct DropRows {
    Index first;
    Index last;
    Index width;
    ChosenRows<const Scalar> in;
    StridedRows<Scalar> out;
    const Vertex* places;
    DropoutMask mask;
    const Scalar* shift = nullptr;
    const Scalar* scale = nullptr;
};

inline namespace HGNN_REGISTERS {

/// -1 in the lanes that are kept, and 0 in the others. `bits` are the sums of keys and places.
template <Real Scalar>
HGNN_ALWAYS_INLINE Pack<Scalar> kept_lanes(typename Pack<Scalar>::Words bits,
                                           std::uint32_t threshold) {
    DropoutMask::hash(bits);
    return {__builtin_convertvector(bits >= threshold, typename Pack<Scalar>::Register)};
}

template <Real Scalar>
void compute(const DropRows<Scalar> task) {
    using P = Pack<Scalar>;
    const P scale = P::all(static_cast<Scalar>(-task.mask.scale));
    typename P::Words columns{};
    unroll<P::size>([&](int n) { columns[n] = task.mask.key + DropoutMask::place(0, n); });
    for (Index i = task.first; i < task.last; ++i) {
        auto bits = columns + DropoutMask::place(task.places != nullptr ? task.places[i] : i, 0);
        const auto drop = [&](P x) {
            const P kept = kept_lanes<Scalar>(bits, task.mask.threshold);
            bits += DropoutMask::place(0, P::size);
            return x * (kept * scale);
        };
        if (task.in.chosen != nullptr) {
            prefetch(std::min<Index>(task.width, 256), task.in[std::min(i + 4, task.last - 1)]);
        }
        if (task.shift != nullptr) {
            map_packs(
                task.width, task.out[i],
                [&](P x, P less, P times) { return drop((x - less) * times); }, task.in[i],
                task.shift, task.scale);
        } else {
            map_packs(task.width, task.out[i], drop, task.in[i]);
        }
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
