// The kernels that pass vectors along the entries of a relation. Head h owns the h-th of `heads`
// blocks of `width` columns.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "hgnn/kernels/strips.hpp"

namespace hgnn::detail {

/// out_i becomes the sum over row i's entries (i, j) of their weight times values_j, or with `onto`
/// gains that. Each element is summed in one order, so its bits do not depend on the width.
template <Real Scalar>
struct RowSums {
    RowRange rows;
    Index heads;
    Index width;
    StridedRows<const Scalar> weights;  ///< entries x heads, from the first entry of these rows on
    StridedRows<const Scalar> values;
    ChosenRows<Scalar> out;
    bool onto = false;
};

/// The reverse, for the columns from `first_col` to `last_col`: out_j gains the weight times
/// values_i.
template <Real Scalar>
struct ColumnAdditions {
    RowRange rows;
    Index first_col;
    Index last_col;
    Index width;
    const Scalar* weights;
    StridedRows<const Scalar> values;
    StridedRows<Scalar> out;
};

/// For each entry (i, j) and head, out = of_rows_i . of_columns_j.
template <Real Scalar>
struct EntryDots {
    RowRange rows;
    Index heads;
    Index width;
    StridedRows<const Scalar> of_rows;
    StridedRows<const Scalar> of_columns;
    StridedRows<Scalar> out;
};

/// An entry's place in its row, in the bits of a Scalar.
template <Real Scalar>
using Winner = std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>;

/// out_i = sign times the largest of sign * weight * values_j, and 0 for an empty row. The winner
/// is the first among equals.
template <Real Scalar>
struct RowExtremes {
    RowRange rows;
    Index width;
    Scalar sign;
    StridedRows<const Scalar> weights;  ///< a row for each entry of the relation
    StridedRows<const Scalar> values;
    StridedRows<Scalar> out;
    StridedRows<Scalar> winners;
};

/// With x = own_i + sent_j + a_ij w for the entry a_ij, out_i is the sum of relu(x). With a
/// gradient g, it is the sum of g_i where x is positive, and with `weighted` of a_ij g_i. If
/// `transposed`, the rows are the j.
template <Real Scalar>
struct ReluSums {
    RowRange rows;
    const Scalar* entries;
    Index width;
    StridedRows<const Scalar> own;
    StridedRows<const Scalar> sent;
    const Scalar* w;
    StridedRows<Scalar> out;
    StridedRows<const Scalar> gradient{};
    bool weighted = false;
    bool transposed = false;
};

inline namespace HGNN_REGISTERS {

/// place(n) is where the weight of the strip's n-th pack lies in an entry's row.
template <Real Scalar, int Packs>
[[gnu::noinline, gnu::flatten]] void sum_rows(const RowSums<Scalar> task,
                                              const Strip<Scalar, Packs> strip,
                                              const std::invocable<int> auto place) {
    using P = Pack<Scalar>;
    constexpr int count = Strip<Scalar, Packs>::count;
    constexpr Index ahead = 8;
    constexpr Index piece = 256;  // a hub's sum in one go would round its last terms away
    const Index* offsets = task.rows.offsets;
    const Vertex* columns = task.rows.columns;
    const Index first = task.rows.first;
    const Index last = task.rows.last;
    const Index end = offsets[last];
    const Scalar* weights = task.weights.data;
    for (Index i = first, at = offsets[first]; i < last; i += at == offsets[i + 1] ? 1 : 0) {
        const bool begun = task.onto || at > offsets[i];
        std::array<P, count> sums;
        unroll<count>([&](int n) { sums[n] = P::all(0); });
        for (const Index stop = std::min(offsets[i + 1], at + piece); at < stop;
             ++at, weights += task.weights.stride) {
            if (count >= 4 && at + ahead < end) {
                prefetch(count * P::size, task.values[columns[at + ahead]] + strip.first);
            }
            const Scalar* row = task.values[columns[at]];
            unroll<count>([&](int n) {
                sums[n] = multiply_add(P::all(weights[place(n)]), strip.load(row, n), sums[n]);
            });
        }
        Scalar* out = task.out[i];
        if (begun) {
            unroll<count>([&](int n) { sums[n] = sums[n] + strip.load(out, n); });
        }
        unroll<count>([&](int n) { strip.store(sums[n], out, n); });
    }
}

template <Real Scalar>
void compute(const RowSums<Scalar>& task) {
    using P = Pack<Scalar>;
    // A pack must lie within one head, so heads that end inside one are taken one at a time.
    if (task.heads > 1 && task.width % P::size == 0) {
        for_each_strip<Scalar, 8>(task.heads * task.width, [&]<class S>(const S strip) {
            std::array<Index, S::count> heads;
            unroll<S::count>([&](int n) { heads[n] = (strip.first + n * P::size) / task.width; });
            sum_rows(task, strip, [heads](int n) { return heads[n]; });
        });
        return;
    }
    for (Index head = 0; head < task.heads; ++head) {
        for_each_strip<Scalar, 8>(task.width, [&](auto strip) {
            strip.first += head * task.width;
            sum_rows(task, strip, [head](int /*pack*/) { return head; });
        });
    }
}

template <Real Scalar>
void compute(const ColumnAdditions<Scalar> task) {
    const Vertex* columns = task.rows.columns;
    for (Index i = task.rows.first; i < task.rows.last; ++i) {
        for (Index at = task.rows.offsets[i];
             at < task.rows.offsets[i + 1] && columns[at] < task.last_col; ++at) {
            if (columns[at] >= task.first_col) {
                add_scaled(task.width, task.out[columns[at]], task.weights[at], task.values[i]);
            }
        }
    }
}

template <Real Scalar>
void compute(const EntryDots<Scalar> task) {
    constexpr Index ahead = 8;
    const Index* offsets = task.rows.offsets;
    const Vertex* columns = task.rows.columns;
    const Index end = offsets[task.rows.last];
    const auto each = [&](const auto width) {
        for (Index i = task.rows.first; i < task.rows.last; ++i) {
            for (Index at = offsets[i]; at < offsets[i + 1]; ++at) {
                prefetch(task.heads * width,
                         task.of_columns[columns[std::min(at + ahead, end - 1)]]);
                const Scalar* other = task.of_columns[columns[at]];
                for (Index head = 0; head < task.heads; ++head) {
                    task.out[at][head] =
                        dot<Scalar>(width, task.of_rows[i] + head * width, other + head * width);
                }
            }
        }
    };
    // The usual width is so short that its loop would cost more than its arithmetic.
    task.width == 16 ? each(std::integral_constant<Index, 16>()) : each(task.width);
}

template <Real Scalar>
void compute(const RowExtremes<Scalar> task) {
    using P = Pack<Scalar>;
    const Index* offsets = task.rows.offsets;
    const Index end = offsets[task.rows.last];
    for (Index i = task.rows.first; i < task.rows.last; ++i) {
        for_each_strip<Scalar>(task.width, [&]<class S>(const S strip) {
            std::array<P, S::count> best;
            std::array<P, S::count> winner;
            unroll<S::count>([&](int n) {
                best[n] = P::all(
                    offsets[i] < offsets[i + 1] ? -std::numeric_limits<Scalar>::infinity() : 0);
                winner[n] = P::all(0);
            });
            typename Lanes<Winner<Scalar>, P::size>::Vector place{};
            for (Index at = offsets[i]; at < offsets[i + 1]; ++at, place += 1) {
                if (strip.first == 0 && at + 8 < end) {
                    prefetch(task.width, task.values[task.rows.columns[at + 8]]);
                }
                const P factor = P::all(task.sign * *task.weights[at]);
                const Scalar* row = task.values[task.rows.columns[at]];
                unroll<S::count>([&](int n) {
                    const P message = factor * strip.load(row, n);
                    winner[n] =
                        if_less(best[n], message, P{reinterpret_cast<typename P::Register>(place)},
                                winner[n]);
                    best[n] = multiply_add(message, P::all(0),
                                           max(best[n], message));  // which keeps a NaN
                });
            }
            unroll<S::count>([&](int n) {
                strip.store(best[n] * P::all(task.sign), task.out[i], n);
                strip.store(winner[n], task.winners[i], n);
            });
        });
    }
}

template <Real Scalar>
void compute(const ReluSums<Scalar> task) {
    using P = Pack<Scalar>;
    const auto each = [&](const auto& term) {
        for (Index row = task.rows.first; row < task.rows.last; ++row) {
            for_each_strip<Scalar>(task.width, [&]<class S>(const S strip) {
                std::array<P, S::count> sums;
                unroll<S::count>([&](int n) { sums[n] = P::all(0); });
                for (Index at = task.rows.offsets[row]; at < task.rows.offsets[row + 1]; ++at) {
                    const Index i = task.transposed ? task.rows.columns[at] : row;
                    const Index j = task.transposed ? row : task.rows.columns[at];
                    const P entry = P::all(task.entries[at]);
                    unroll<S::count>([&](int n) {
                        const P x =
                            multiply_add(entry, strip.load(task.w, n),
                                         strip.load(task.own[i], n) + strip.load(task.sent[j], n));
                        sums[n] = sums[n] +
                                  term(x, entry, [&] { return strip.load(task.gradient[i], n); });
                    });
                }
                unroll<S::count>([&](int n) { strip.store(sums[n], task.out[row], n); });
            });
        }
    };
    if (task.gradient.data == nullptr) {
        each([](P x, P /*entry*/, const auto& /*g*/) { return max(x, P::all(0)); });
    } else {
        each([&](P x, P entry, const auto& g) {
            return where_less(P::all(0), x, task.weighted ? entry * g() : g());
        });
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
