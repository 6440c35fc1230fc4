// The inner loops of the attention kernel: the sums over one row, or one column, of a relation.
//
// For each neighbour n, describe(n) gives a SoftmaxTerm and so a weight w. Where the dropout mask
// keeps place_of(n), w * vector_of(n) is added to the "rising" sum if the score is positive, and to
// the "falling" sum if not. w * delta is added to the totals in any case.
//
// A vector register holds neighbours in OneHeadSums, and heads in HeadLaneSums.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <span>

#include "hgnn/core/random.hpp"
#include "hgnn/core/row_sum.hpp"

namespace hgnn::detail {

/// w = scale exp(LeakyReLU(score) - shift), for one head or for a pack of them.
template <class Value>
struct SoftmaxTerm {
    Value score;
    Value shift;
    Value scale;
    Value delta;
};

/// The sums of w delta, and of w delta times the slope of LeakyReLU at the score, lane by lane.
template <Real Scalar>
struct SoftmaxTotals {
    using P = Pack<Scalar>;

    P plain = P::all(0);
    P sloped = P::all(0);

    /// Returns w.
    EIGEN_ALWAYS_INLINE P add(const SoftmaxTerm<P>& term, P slope) {
        // Where the product with the slope is fused, it may pass the shift by a rounding.
        const P exponent = max(term.score, slope * term.score) - term.shift;
        const P weight = exp(min(exponent, P::all(0))) * term.scale;
        plain = plain + weight * term.delta;
        sloped =
            multiply_add(if_positive(term.score, P::all(1), slope), weight * term.delta, sloped);
        return weight;
    }
};

template <Real Scalar>
class OneHeadSums {
public:
    using Value = Scalar;
    static constexpr Index heads = 1;

    static Value load(const Scalar* from) { return *from; }
    static Value all(Scalar value) { return value; }
    static void store(Value value, Scalar* to) { *to = value; }

    OneHeadSums(Scalar* rising, Scalar* falling, Index width, Scalar slope, const DropoutMask* mask)
        : rising_(rising), falling_(falling), width_(width), slope_(slope), mask_(*mask) {
        std::fill_n(rising, width, Scalar{0});
        std::fill_n(falling, width, Scalar{0});
    }

    template <std::signed_integral I, class Describe, class PlaceOf, class VectorOf>
    EIGEN_ALWAYS_INLINE void add(std::span<const I> neighbors, const Describe& describe,
                                 const PlaceOf& place_of, const VectorOf& vector_of) {
        constexpr Index piece = WeightedRows<Scalar>::capacity;
        alignas(64) std::array<Scalar, piece> score;
        alignas(64) std::array<Scalar, piece> shift;
        alignas(64) std::array<Scalar, piece> weight;
        alignas(64) std::array<Scalar, piece> delta;
        std::array<std::int32_t, piece> kept;
        WeightedRows<Scalar> rising;
        WeightedRows<Scalar> falling;
        for (Index first = 0; first < std::ssize(neighbors); first += piece) {
            const Index count = std::min(piece, std::ssize(neighbors) - first);
            const I* others = neighbors.data() + first;
            for (auto* padded : {&score, &shift, &weight, &delta}) {
                P::all(0).store(padded->data() + (count - 1) / P::size * P::size);
            }
            for (Index n = 0; n < count; ++n) {
                const SoftmaxTerm<Scalar> term = describe(others[n]);
                score[n] = term.score;
                shift[n] = term.shift;
                weight[n] = term.scale;
                delta[n] = term.delta;
            }
            for (Index n = 0; n < count; n += P::size) {
                const SoftmaxTerm<P> terms{P::load(&score[n]), P::load(&shift[n]),
                                           P::load(&weight[n]), P::load(&delta[n])};
                totals_.add(terms, P::all(slope_)).store(&weight[n]);
            }
            for (Index n = 0; n < count; ++n) {
                kept[n] = mask_.keeps(place_of(others[n]));
            }
            for (Index n = 0; n < count; ++n) {
                const auto rises = static_cast<std::int32_t>(score[n] > 0);
                rising.push_if((kept[n] & rises) != 0, vector_of(others[n]), weight[n]);
                falling.push_if((kept[n] & ~rises) != 0, vector_of(others[n]), weight[n]);
            }
            rising.flush(rising_, width_);
            falling.flush(falling_, width_);
        }
    }

    [[nodiscard]] std::array<Scalar, heads> totals() const { return {totals_.plain.sum()}; }
    [[nodiscard]] std::array<Scalar, heads> sloped_totals() const { return {totals_.sloped.sum()}; }

private:
    using P = Pack<Scalar>;

    Scalar* rising_;
    Scalar* falling_;
    Index width_;
    Scalar slope_;
    DropoutMask mask_;
    SoftmaxTotals<Scalar> totals_;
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

    HeadLaneSums(Scalar* rising, Scalar* falling, Index width, Scalar slope,
                 const DropoutMask* masks)
        : rising_(rising), falling_(falling), width_(width), slope_(slope), masks_(masks) {
        std::fill_n(rising, heads * width, Scalar{0});
        std::fill_n(falling, heads * width, Scalar{0});
    }

    template <std::signed_integral I, class Describe, class PlaceOf, class VectorOf>
    EIGEN_ALWAYS_INLINE void add(std::span<const I> neighbors, const Describe& describe,
                                 const PlaceOf& place_of, const VectorOf& vector_of) {
        Piece piece;
        for (Index first = 0; first < std::ssize(neighbors); first += Piece::capacity) {
            piece.size = std::min(Piece::capacity, std::ssize(neighbors) - first);
            const I* others = neighbors.data() + first;
            for (Index n = 0; n < piece.size; ++n) {
                masks_.fill(place_of(others[n]), &piece.rising[n * heads]);
                piece.vectors[n] = vector_of(others[n]);
                prefetch(heads * width_, piece.vectors[n]);
            }
            for (Index n = 0; n < piece.size; ++n) {
                const SoftmaxTerm<P> term = describe(others[n]);
                const P kept = totals_.add(term, all(slope_)) * load(&piece.rising[n * heads]);
                if_positive(term.score, kept, all(0)).store(&piece.rising[n * heads]);
                if_positive(term.score, all(0), kept).store(&piece.falling[n * heads]);
            }
            add_vectors(piece);
        }
    }

    [[nodiscard]] std::array<Scalar, heads> totals() const { return lanes_of(totals_.plain); }
    [[nodiscard]] std::array<Scalar, heads> sloped_totals() const {
        return lanes_of(totals_.sloped);
    }

private:
    using P = Value;

    struct Piece {
        static constexpr Index capacity = 32;  // so that its vectors stay in the first cache

        alignas(64) std::array<Scalar, capacity * heads> rising;  // weights: neighbours x heads
        alignas(64) std::array<Scalar, capacity * heads> falling;
        std::array<const Scalar*, capacity> vectors;
        Index size;
    };

    static std::array<Scalar, heads> lanes_of(P pack) {
        std::array<Scalar, heads> lanes{};
        pack.store(lanes.data());
        return lanes;
    }

    void add_vectors(const Piece& piece) const {
        // Several heads at once hide the latency of the additions.
        constexpr int ways = std::min<int>(heads, 4);
        for (Index head = 0; head < heads; head += ways) {
            for (Index at = head * width_; at < (head + 1) * width_; at += P::size) {
                std::array<P, ways> rising;
                std::array<P, ways> falling;
                unroll<ways>([&](int way) {
                    rising[way] = load(rising_ + at + way * width_);
                    falling[way] = load(falling_ + at + way * width_);
                });
                for (Index n = 0; n < piece.size; ++n) {
                    unroll<ways>([&](int way) {
                        const P x = load(piece.vectors[n] + at + way * width_);
                        const Index lane = n * heads + head + way;
                        rising[way] = multiply_add(all(piece.rising[lane]), x, rising[way]);
                        falling[way] = multiply_add(all(piece.falling[lane]), x, falling[way]);
                    });
                }
                unroll<ways>([&](int way) {
                    rising[way].store(rising_ + at + way * width_);
                    falling[way].store(falling_ + at + way * width_);
                });
            }
        }
    }

    Scalar* rising_;
    Scalar* falling_;
    Index width_;
    Scalar slope_;
    DropoutMasks<heads> masks_;
    SoftmaxTotals<Scalar> totals_;
};

}  // namespace hgnn::detail
