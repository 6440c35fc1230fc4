// The inner loops of the attention kernel: the sums over one row, or one column, of a relation.
//
// For each neighbour n, weigh(n) gives an EntryWeight, and so a weight w. Where the dropout mask
// keeps place_of(n), w * vector_of(n) is added to the "rising" sum if the entry's score is
// positive, and to the "falling" sum if not. w * delta is added to that side's total in any case.
//
// A vector register holds a part of one head's vector in OneHeadSums, and heads in HeadLaneSums.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

#include "hgnn/core/random.hpp"
#include "hgnn/kernels/row_sum.hpp"

namespace hgnn::detail {

/// For one head or for a pack of them. The weight is the larger of the two, and the score is
/// positive where that is `up`.
template <class Value>
struct EntryWeight {
    Value up;
    Value down;
    Value delta;
};

/// Where one row's sums for some heads lie, in size(heads, width) numbers. They grow entry by
/// entry.
template <Real Scalar>
struct SideSums {
    SideSums(Scalar* place, Index heads, Index width)
        : rising(place),
          falling(rising + heads * width),
          rising_totals(falling + heads * width),
          falling_totals(rising_totals + heads) {}

    static Index size(Index heads, Index width) { return 2 * heads * (width + 1); }

    Scalar* rising;
    Scalar* falling;
    Scalar* rising_totals;
    Scalar* falling_totals;
};

template <Real Scalar>
class OneHeadSums {
public:
    using Value = Scalar;
    static constexpr Index heads = 1;

    static Value load(const Scalar* from) { return *from; }
    static Value all(Scalar value) { return value; }
    static void store(Value value, Scalar* to) { *to = value; }
    static Value exp(Value x) { return exp_up_to_zero(Pack<Scalar>::all(x)).first(); }
    static Value where_positive(Value x, Value yes, Value no) { return x > 0 ? yes : no; }

    template <std::signed_integral I>
    EIGEN_ALWAYS_INLINE static void add(std::span<const I> neighbors, const auto& weigh,
                                        const auto& place_of, const auto& vector_of,
                                        const DropoutMask* mask, Index width,
                                        const SideSums<Scalar> sums) {
        constexpr Index piece = WeightedRows<Scalar>::capacity;
        const DropoutMask own = *mask;
        const bool drops = own.scale() > 1;
        Scalar up = *sums.rising_totals;
        Scalar down = *sums.falling_totals;
        WeightedRows<Scalar> risen;
        WeightedRows<Scalar> fallen;
        for (Index first = 0; first < std::ssize(neighbors); first += piece) {
            for (const I other :
                 neighbors.subspan(first, std::min(piece, std::ssize(neighbors) - first))) {
                const Scalar* vector = vector_of(other);
                const EntryWeight<Scalar> entry = weigh(other);
                // In numbers, not branches, which the processor could not foresee.
                const auto rises = static_cast<unsigned>(entry.up > entry.down);
                const auto kept = static_cast<unsigned>(!drops || own.keeps(place_of(other)));
                static constexpr std::array<Scalar, 3> sides{1, 0, 1};
                up += entry.up * entry.delta * sides[rises + 1];
                down += entry.down * entry.delta * sides[rises];
                risen.push_if((kept & rises) != 0, vector, entry.up);
                fallen.push_if((kept & ~rises) != 0, vector, entry.down);
            }
            risen.flush(sums.rising, width);
            fallen.flush(sums.falling, width);
        }
        *sums.rising_totals = up;
        *sums.falling_totals = down;
    }
};

/// A pack of heads at once. Narrow heads do too little arithmetic per entry to pay for visiting
/// it once each.
template <Real Scalar>
class HeadLaneSums {
public:
    using Value = Pack<Scalar>;
    static constexpr Index heads = Value::size;

    static bool suits(Index head_count, Index width) {
        return heads > 1 && head_count % heads == 0 && width % heads == 0;
    }

    static Value load(const Scalar* from) { return Value::load(from); }
    static Value all(Scalar value) { return Value::all(value); }
    static void store(Value value, Scalar* to) { value.store(to); }
    static Value exp(Value x) { return exp_up_to_zero(x); }
    static Value where_positive(Value x, Value yes, Value no) { return if_positive(x, yes, no); }

    template <std::signed_integral I>
    EIGEN_ALWAYS_INLINE static void add(std::span<const I> neighbors, const auto& weigh,
                                        const auto& place_of, const auto& vector_of,
                                        const DropoutMask* mask, Index width,
                                        const SideSums<Scalar> sums) {
        const DropoutMasks<heads> masks(mask);
        const bool drops = mask->scale() > 1;
        const Index count = std::ssize(neighbors);
        P up = load(sums.rising_totals);
        P down = load(sums.falling_totals);
        Piece piece;
        for (Index first = 0; first < count; first += Piece::capacity) {
            piece.size = std::min(Piece::capacity, count - first);
            for (Index n = 0; drops && n < piece.size; ++n) {
                masks.fill(place_of(neighbors[first + n]), &piece.rising[n * heads]);
            }
            for (Index n = 0; n < piece.size; ++n) {
                piece.vectors[n] = vector_of(neighbors[first + n]);
                const EntryWeight<P> entry = weigh(neighbors[first + n]);
                const P risen = where_less(entry.down, entry.up, entry.up);
                const P fallen = max(entry.up, entry.down) - risen;
                up = multiply_add(risen, entry.delta, up);
                down = multiply_add(fallen, entry.delta, down);
                Scalar* kept = &piece.rising[n * heads];
                (drops ? fallen * load(kept) : fallen).store(&piece.falling[n * heads]);
                (drops ? risen * load(kept) : risen).store(kept);
            }
            width == P::size ? add_vectors(piece, std::integral_constant<Index, P::size>(),
                                           sums.rising, sums.falling)
                             : add_vectors(piece, width, sums.rising, sums.falling);
        }
        up.store(sums.rising_totals);
        down.store(sums.falling_totals);
    }

private:
    using P = Value;

    struct Piece {
        static constexpr Index capacity = 64;  // so that its vectors stay in the first cache

        alignas(64) std::array<Scalar, capacity * heads> rising;  // weights: neighbours x heads
        alignas(64) std::array<Scalar, capacity * heads> falling;
        std::array<const Scalar*, capacity> vectors;
        Index size;
    };

    EIGEN_ALWAYS_INLINE static void add_vectors(const Piece& piece, auto width, Scalar* rising,
                                                Scalar* falling) {
        // Several heads at once hide the latency of the additions.
        constexpr int ways = std::min<int>(heads, 4);
        for (Index head = 0; head < heads; head += ways) {
            for (Index at = head * width; at < (head + 1) * width; at += P::size) {
                std::array<P, ways> risen;
                std::array<P, ways> fallen;
                unroll<ways>([&](int way) {
                    risen[way] = load(rising + at + way * width);
                    fallen[way] = load(falling + at + way * width);
                });
                for (Index n = 0; n < piece.size; ++n) {
                    unroll<ways>([&](int way) {
                        const P x = load(piece.vectors[n] + at + way * width);
                        const Index lane = n * heads + head + way;
                        risen[way] = multiply_add(all(piece.rising[lane]), x, risen[way]);
                        fallen[way] = multiply_add(all(piece.falling[lane]), x, fallen[way]);
                    });
                }
                unroll<ways>([&](int way) {
                    risen[way].store(rising + at + way * width);
                    fallen[way].store(falling + at + way * width);
                });
            }
        }
    }
};

}  // namespace hgnn::detail
