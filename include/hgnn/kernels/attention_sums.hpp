// The sums of attention over one row, or one column, of a relation; ops/attention.hpp derives them.
//
// An entry's weight w times the other end's vector is added to the "rising" sum if the entry's
// score is positive, and to the "falling" sum if not, unless dropout hides it. w times the other
// end's delta is added to that side's total in any case.
//
// Narrow heads go through a relation together. Their vectors are interleaved, so that lane n of
// every register belongs to head n % heads, and one register of weights serves all of a vector.
#pragma once

#include <algorithm>
#include <array>

#include "hgnn/kernels/dropout.hpp"
#include "hgnn/kernels/functions.hpp"

namespace hgnn::detail {

/// What is saved of one row's softmax, and delta.
template <class Value>
struct SoftmaxTerm {
    Value score;
    Value shift;
    Value scale;
    Value delta;
};

/// Where the terms of one row lie, each with a number per head. Their score is s alone, so that
/// alpha_ij = scale exp(LeakyReLU(score + t_j) - shift).
template <class Number>
HGNN_ALWAYS_INLINE SoftmaxTerm<Number*> saved_softmax(Number* softmax, Index row, Index heads) {
    Number* first = softmax + 4 * heads * row;
    return {first, first + heads, first + 2 * heads, first + 3 * heads};
}

/// What both passes need, for some rows of the relation or of its transpose. All that goes by head
/// starts at the first of these heads.
template <Real Scalar>
struct AttentionPass {
    static constexpr Index band_size =
        (Index{256} << 10U) / sizeof(Scalar);  ///< what the second cache keeps
    static constexpr Index most_lanes = 16;

    /// A row's rising and falling sum, and a pack for each total.
    [[nodiscard]] HGNN_ALWAYS_INLINE Index padded() const {
        return divide_up(heads * width, most_lanes) * most_lanes;
    }
    [[nodiscard]] HGNN_ALWAYS_INLINE Index sums_size() const { return 2 * (padded() + most_lanes); }
    [[nodiscard]] HGNN_ALWAYS_INLINE Index height() const {
        return std::clamp<Index>(band_size / sums_size(), 1, 256);
    }

    RowRange rows;
    Index cols;
    Index heads;  ///< a power of two, at most a pack's lanes
    Index all_heads;
    Index width;  ///< of one head
    Scalar slope;
    const DropoutMask* masks;
    StridedRows<const Scalar> vectors;  ///< of the columns, interleaved
    /// An entry's weight is the larger of the products of its ends' first and second factors, and
    /// it rises where that is the first. Backward, the columns' delta follows. Each is one number
    /// for a single head, and otherwise a whole pack.
    StridedRows<const Scalar> row_factors;
    StridedRows<const Scalar> column_factors;
    StridedRows<const Scalar> t;
    Scalar* softmax;
    Scalar* room;  ///< for height() + 1 rows' sums
};

inline namespace HGNN_REGISTERS {

template <Real Scalar>
struct EntryWeight {
    Pack<Scalar> risen;  ///< one of these two is 0
    Pack<Scalar> fallen;
    Pack<Scalar> delta;
};

/// Entries that wait for their vectors to be added. Long rows pass through it in pieces.
template <Real Scalar>
struct WeighedEntries {
    using P = Pack<Scalar>;
    static constexpr Index capacity = 48;  // so that its vectors stay in the first cache

    /// One after another, so the bits of a sum do not depend on where it was cut into pieces.
    [[gnu::noinline, gnu::flatten]] void add_to(Scalar* rising, Scalar* falling, Index size,
                                                Index width, bool fresh) const {
        for_each_strip<Scalar, P::size * sizeof(Scalar) == 64 ? 8 : 4>(
            width, [&]<class S>(const S strip) {
                std::array<P, S::count> up;
                std::array<P, S::count> down;
                unroll<S::count>([&](int p) {
                    up[p] = fresh ? P::all(0) : P::load(rising + strip.first + p * P::size);
                    down[p] = fresh ? P::all(0) : P::load(falling + strip.first + p * P::size);
                });
                for (Index n = 0; n < size; ++n) {
                    unroll<S::count>([&](int p) {
                        P x = strip.load(vectors[n], p);
                        keep_in_register(x);
                        up[p] = multiply_add(risen[n], x, up[p]);
                        down[p] = multiply_add(fallen[n], x, down[p]);
                    });
                }
                unroll<S::count>([&](int p) {
                    up[p].store(rising + strip.first + p * P::size);
                    down[p].store(falling + strip.first + p * P::size);
                });
            });
    }

    std::array<P, capacity> risen;
    std::array<P, capacity> fallen;
    std::array<const Scalar*, capacity> vectors;
};

template <Real Scalar, bool Single, bool Backward>
class AttentionSums {
public:
    using P = Pack<Scalar>;

    /// Where one row's sums lie.
    struct Sums {
        Scalar* rising;
        Scalar* falling;
        Scalar* totals;
    };

    explicit AttentionSums(const AttentionPass<Scalar>& own) : pass(own) {
        unroll<P::size>([&](int n) { keys_[n] = pass.masks[n & (pass.heads - 1)].key; });
    }

    /// A number for each head, as a pack, and the reverse.
    [[nodiscard]] P spread(const Scalar* numbers) const {
        if (Single || pass.heads == P::size) {
            return factor(numbers, 0);
        }
        std::array<Scalar, P::size> lanes;
        unroll<P::size>([&](int n) { lanes[n] = numbers[n & (pass.heads - 1)]; });
        return P::load(lanes.data());
    }
    void collect(P pack, Scalar* numbers) const {
        !Single&& pass.heads == P::size ? pack.store(numbers)
                                        : pack.store(numbers, Single ? 1 : pass.heads);
    }

    [[nodiscard]] bool all_below(P x, Scalar limit) const {
        return Single ? x.first() < limit
                      : where_less(x, P::all(limit), P::all(1)).sum() == P::size;
    }

    /// A row whose heads lie side by side, as the sums have it. It lasts until the next such call.
    [[nodiscard]] const Scalar* interleaved(const Scalar* plain) const {
        for (Index head = 0; !Single && head < pass.heads; ++head) {
            for (Index d = 0; d < pass.width; ++d) {
                pass.room[d * pass.heads + head] = plain[head * pass.width + d];
            }
        }
        return Single ? plain : pass.room;
    }

    /// Writes function(rising, falling) to a row whose heads lie side by side.
    void write(Scalar* plain, const Sums& sums, const auto& function) const {
        map_packs(pass.heads * pass.width, Single ? plain : pass.room, function, sums.rising,
                  sums.falling);
        for (Index head = 0; !Single && head < pass.heads; ++head) {
            for (Index d = 0; d < pass.width; ++d) {
                plain[head * pass.width + d] = pass.room[d * pass.heads + head];
            }
        }
    }

    /// The weight of an entry with the score x, by an exponential of its own.
    [[nodiscard]] EntryWeight<Scalar> exact_weight(P x, P shift, P scale, P delta) const {
        const P weight = exp_up_to<Scalar>(max(x, P::all(pass.slope) * x) - shift, 60) * scale;
        return {where_less(P::all(0), x, weight), if_positive(x, P::all(0), weight), delta};
    }

    /// Adds some entries of a row, with weights from the factors.
    void add(Index row, const Vertex* from, const Vertex* to, const Sums& sums, bool fresh) const {
        const P first = factor(pass.row_factors[row], 0);
        const P second = factor(pass.row_factors[row], 1);
        add(row, from, to, sums, fresh, [&, factors = pass.column_factors](Index other) {
            const P up = first * factor(factors[other], 0);
            const P down = second * factor(factors[other], 1);
            const P risen = where_less(down, up, up);
            return EntryWeight<Scalar>{risen, max(up, down) - risen,
                                       Backward ? factor(factors[other], 2) : up};
        });
    }

    void add(Index row, const Vertex* from, const Vertex* to, const Sums& sums, bool fresh,
             const std::invocable<Index> auto& weigh) const {
        const DropoutMask mask = *pass.masks;
        const auto vectors = pass.vectors;
        P up = fresh ? P::all(0) : P::load(sums.totals);
        P down = fresh ? P::all(0) : P::load(sums.totals + P::size);
        WeighedEntries<Scalar> piece;
        for (; from < to || fresh; fresh = false) {
            Index size = 0;
            for (const Vertex* end = from + std::min<Index>(piece.capacity, to - from); from < end;
                 ++from) {
                auto [risen, fallen, delta] = weigh(*from);
                up = Backward ? multiply_add(risen, delta, up) : up + risen;
                down = Backward ? multiply_add(fallen, delta, down) : down + fallen;
                bool kept = true;
                if (mask.threshold > 0) {
                    const auto place =
                        Backward ? DropoutMask::place(*from, row) : DropoutMask::place(row, *from);
                    if constexpr (Single) {
                        kept = mask.keeps(place);
                    } else {
                        const P sign = kept_lanes<Scalar>(keys_ + place, mask.threshold);
                        risen = where_less(sign, P::all(0), risen);
                        fallen = where_less(sign, P::all(0), fallen);
                    }
                }
                piece.risen[size] = risen;
                piece.fallen[size] = fallen;
                piece.vectors[size] = vectors[*from];
                prefetch(vectors[*from]);
                size += kept ? 1 : 0;
            }
            piece.add_to(sums.rising, sums.falling, size, pass.heads * pass.width, fresh);
        }
        up.store(sums.totals);
        down.store(sums.totals + P::size);
    }

    /// Calls part(row, from, to, sums, whether it is the first) for consecutive parts of each row,
    /// and then end(row, sums). Where rows are long, many go through one band of the columns
    /// together, which then stays in the second cache.
    void for_each_row(const auto& part, const auto& end) const {
        constexpr Index least_part = 16;  // entries, below which a part costs more than it saves
        const Index needed = divide_up(
            pass.cols * (pass.heads * pass.width + pass.column_factors.stride), pass.band_size);
        const Index* offsets = pass.rows.offsets;
        const Vertex* columns = pass.rows.columns;
        const Index last = pass.rows.last;
        std::array<Index, 256> next;
        for (Index first = pass.rows.first, count = 0; first < last; first += count) {
            count = divide_up(last - first, divide_up(last - first, pass.height()));
            const Index most = (offsets[first + count] - offsets[first]) / count / least_part;
            const Index bands = 3 * most < needed ? 1 : std::clamp<Index>(most, 1, needed + 1);
            std::copy_n(offsets + first, count, next.begin());
            for (Index band = 1; band <= bands; ++band) {
                const auto limit = static_cast<Vertex>(pass.cols * band / bands);
                for (Index n = 0, i = first; n < count; ++n, ++i) {
                    Scalar* own = pass.room + (bands > 1 ? n + 1 : 1) * pass.sums_size();
                    const Sums sums{own, own + pass.padded(), own + 2 * pass.padded()};
                    const Vertex* from = columns + next[n];
                    const Vertex* to = band < bands
                                           ? end_of_band(from, columns + offsets[i + 1], limit)
                                           : columns + offsets[i + 1];
                    if (bands == 1) {
                        fetch_ahead(to, columns + offsets[last], to - from);
                    } else if (n + 2 < count) {
                        unroll<4>([&](int line) {
                            prefetch(columns + std::min(next[n + 2] + 16 * line, offsets[last]));
                        });
                    }
                    part(i, from, to, sums, band == 1);
                    next[n] = to - columns;
                    if (band == bands) {
                        end(i, sums);
                    }
                }
            }
        }
    }

    const AttentionPass<Scalar> pass;

private:
    static P factor(const Scalar* factors, Index n) {
        return Single ? P::all(factors[n]) : P::load(factors + n * P::size);
    }

    /// A short row ends before the processor has looked ahead to the next one's vectors.
    void fetch_ahead(const Vertex* next, const Vertex* end, Index count) const {
        constexpr Index ahead = 8;
        for (Index n = ahead - std::min(count, ahead); n < std::min(ahead, end - next); ++n) {
            prefetch(std::min<Index>(pass.heads * pass.width, 64), pass.vectors[next[n]]);
        }
    }

    /// lower_bound for an answer that is near. Counting vectorises, and mispredicts no branch.
    static const Vertex* end_of_band(const Vertex* from, const Vertex* to, Vertex limit) {
        constexpr Index window = 64;
        while (to - from > window && from[window] < limit) {
            from += window;
        }
        Vertex below = 0;
        const Index count = std::min(window, to - from);
#pragma GCC unroll 1
        for (Index n = 0; n < count; ++n) {
            below += from[n] < limit ? 1 : 0;
        }
        return from + below;
    }

    typename P::Words keys_{};
};

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
