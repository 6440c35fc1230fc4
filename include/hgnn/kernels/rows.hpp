// The kernels that work on whole rows of dense matrices. Head h owns the h-th of `heads` blocks of
// `width` columns.
#pragma once

#include <algorithm>
#include <array>

#include "hgnn/kernels/functions.hpp"
#include "hgnn/kernels/strips.hpp"

namespace hgnn::detail {

/// For n from `first` to `last`, to[n] becomes factor * from[n], or with `onto` gains that.
template <Real Scalar>
struct RowTransfer {
    Index first;
    Index last;
    Index width;
    ChosenRows<const Scalar> from;
    ChosenRows<Scalar> to;
    bool onto = false;
    Scalar factor = 1;
};

/// Adds the rows to `sums`, one after another.
template <Real Scalar>
struct ColumnSums {
    Index rows;
    Index width;
    StridedRows<const Scalar> from;
    Scalar* sums;
};

/// out[n][head] = a[n] . b[n]
template <Real Scalar>
struct RowDots {
    Index first;
    Index last;
    Index heads;
    Index width;
    ChosenRows<const Scalar> a;
    ChosenRows<const Scalar> b;
    StridedRows<Scalar> out;
};

/// The backward of scores[n][head] = rows[n] . vector. It adds to both gradients, and that of the
/// rows may be left out.
template <Real Scalar>
struct ScoresBackward {
    Index first;
    Index last;
    Index heads;
    Index width;
    ChosenRows<const Scalar> rows;
    const Scalar* vector;
    StridedRows<const Scalar> of_scores;
    ChosenRows<Scalar> of_rows;
    Scalar* of_vector;
};

/// With a = tanh(rows), sets `sums` to the column sums of a. If there is a `query`, the rows become
/// share * query * (1 - a^2), and `slope_sums` their column sums.
template <Real Scalar>
struct TanhSums {
    Index count;
    Index width;
    StridedRows<Scalar> rows;
    Scalar* sums;
    const Scalar* query = nullptr;
    Scalar share = 1;
    Scalar* slope_sums = nullptr;
};

/// Layer normalisation (Ba, Kiros and Hinton, 2016): y = gain n + shift, with n = (x - mean) /
/// deviation over a row.
template <Real Scalar>
struct RowNorm {
    Index count;
    Index width;
    const Scalar* gain;
    const Scalar* shift;
    StridedRows<Scalar> normalized;
    Scalar* inverse_deviations;
};

/// With a `shortcut`, the output is that plus relu(y).
template <Real Scalar>
struct RowNormForward {
    RowNorm<Scalar> norm;
    StridedRows<const Scalar> in;
    StridedRows<Scalar> out;
    StridedRows<const Scalar> shortcut{};
};

/// With g = gain dL/dy, dL/dx = (g - mean(g) - n mean(g n)) / deviation. It adds to the gradients
/// of the gain and the shift.
template <Real Scalar>
struct RowNormBackward {
    RowNorm<Scalar> norm;
    StridedRows<const Scalar> of_out;
    StridedRows<Scalar> of_in;
    Scalar* of_gain;
    Scalar* of_shift;
    bool rectified = false;
};

inline namespace HGNN_REGISTERS {

template <Real Scalar>
void compute(const RowTransfer<Scalar> task) {
    using P = Pack<Scalar>;
    const P factor = P::all(task.factor);
    for (Index n = task.first; n < task.last; ++n) {
        if (task.from.chosen != nullptr || task.to.chosen != nullptr) {
            const Index soon = std::min(n + 4, task.last - 1);
            prefetch(std::min<Index>(task.width, 128),
                     task.from.chosen != nullptr ? task.from[soon] : task.to[soon]);
        }
        if (task.onto) {
            add_scaled(task.width, task.to[n], task.factor, task.from[n]);
        } else {
            map_packs(task.width, task.to[n], [&](P x) { return factor * x; }, task.from[n]);
        }
    }
}

template <Real Scalar>
void compute(const ColumnSums<Scalar> task) {
    for_each_strip<Scalar, 8>(task.width, [&]<class S>(const S strip) {
        std::array<Pack<Scalar>, S::count> sums;
        unroll<S::count>([&](int p) { sums[p] = strip.load(task.sums, p); });
        for (Index i = 0; i < task.rows; ++i) {
            unroll<S::count>([&](int p) { sums[p] = sums[p] + strip.load(task.from[i], p); });
        }
        unroll<S::count>([&](int p) { strip.store(sums[p], task.sums, p); });
    });
}

template <Real Scalar>
void compute(const RowDots<Scalar> task) {
    for (Index n = task.first; n < task.last; ++n) {
        if (task.a.chosen != nullptr) {
            prefetch(std::min<Index>(task.heads * task.width, 128),
                     task.a[std::min(n + 4, task.last - 1)]);
        }
        const Scalar* a = task.a[n];
        const Scalar* b = task.b[n];
        for (Index head = 0; head < task.heads; ++head) {
            task.out[n][head] = dot(task.width, a + head * task.width, b + head * task.width);
        }
    }
}

template <Real Scalar>
void compute(const ScoresBackward<Scalar> task) {
    using P = Pack<Scalar>;
    for (Index head = 0; head < task.heads; ++head) {
        for_each_strip<Scalar, 8>(task.width, [&]<class S>(S strip) {
            strip.first += head * task.width;
            std::array<P, S::count> sums;
            unroll<S::count>([&](int p) { sums[p] = strip.load(task.of_vector, p); });
            for (Index n = task.first; n < task.last; ++n) {
                const P g = P::all(task.of_scores[n][head]);
                const Scalar* row = task.rows[n];
                unroll<S::count>(
                    [&](int p) { sums[p] = multiply_add(g, strip.load(row, p), sums[p]); });
                if (task.of_rows.all.data != nullptr) {
                    Scalar* to = task.of_rows[n];
                    unroll<S::count>([&](int p) {
                        strip.store(multiply_add(g, strip.load(task.vector, p), strip.load(to, p)),
                                    to, p);
                    });
                }
            }
            unroll<S::count>([&](int p) { strip.store(sums[p], task.of_vector, p); });
        });
    }
}

template <Real Scalar>
void compute(const TanhSums<Scalar> task) {
    using P = Pack<Scalar>;
    map_packs(task.width, task.sums, [] { return P::all(0); });
    if (task.query != nullptr) {
        map_packs(task.width, task.slope_sums, [] { return P::all(0); });
    }
    for (Index i = 0; i < task.count; ++i) {
        Scalar* row = task.rows[i];
        for_each_strip<Scalar, 1>(task.width, [&](const auto strip) {
            const P a = tanh(strip.load(row, 0));
            strip.store(strip.load(task.sums, 0) + a, task.sums, 0);
            if (task.query != nullptr) {
                const P slope =
                    P::all(task.share) * strip.load(task.query, 0) * (P::all(1) - a * a);
                strip.store(slope, row, 0);
                strip.store(strip.load(task.slope_sums, 0) + slope, task.slope_sums, 0);
            }
        });
    }
}

template <Real Scalar>
void compute(const RowNormForward<Scalar> task) {
    using P = Pack<Scalar>;
    const RowNorm<Scalar> norm = task.norm;
    const Scalar share = 1 / static_cast<Scalar>(norm.width);
    Scalar* inverse = norm.inverse_deviations;
    // Two loops, so that the next row's sums need not wait for this row's square root.
    for (Index i = 0; i < norm.count; ++i) {
        Scalar* n = norm.normalized[i];
        const P mean = P::all(share * row_total(norm.width, task.in[i]));
        map_packs(norm.width, n, [&](P x) { return x - mean; }, task.in[i]);
        inverse[i] = share * dot(norm.width, n, n);
    }
    map_packs(
        norm.count, inverse,
        [](P x) { return P::all(1) / sqrt(x + P::all(static_cast<Scalar>(1e-5))); }, inverse);
    for (Index i = 0; i < norm.count; ++i) {
        const P scale = P::all(inverse[i]);
        for_each_strip<Scalar, 1>(norm.width, [&](const auto strip) {
            const P n = strip.load(norm.normalized[i], 0) * scale;
            const P y = multiply_add(n, strip.load(norm.gain, 0), strip.load(norm.shift, 0));
            strip.store(n, norm.normalized[i], 0);
            strip.store(task.shortcut.data != nullptr
                            ? strip.load(task.shortcut[i], 0) + max(y, P::all(0))
                            : y,
                        task.out[i], 0);
        });
    }
}

template <Real Scalar>
void compute(const RowNormBackward<Scalar> task) {
    using P = Pack<Scalar>;
    const RowNorm<Scalar> norm = task.norm;
    const Scalar share = 1 / static_cast<Scalar>(norm.width);
    for (Index i = 0; i < norm.count; ++i) {
        P sum = P::all(0);
        P products = P::all(0);
        for_each_strip<Scalar, 1>(norm.width, [&](const auto strip) {
            const P n = strip.load(norm.normalized[i], 0);
            const P gain = strip.load(norm.gain, 0);
            P g = strip.load(task.of_out[i], 0);
            if (task.rectified) {
                g = where_less(P::all(0), multiply_add(n, gain, strip.load(norm.shift, 0)), g);
            }
            strip.store(multiply_add(g, n, strip.load(task.of_gain, 0)), task.of_gain, 0);
            strip.store(g + strip.load(task.of_shift, 0), task.of_shift, 0);
            g = g * gain;
            strip.store(g, task.of_in[i], 0);
            sum = sum + g;
            products = multiply_add(g, n, products);
        });
        const P mean = P::all(share * sum.sum());
        const P along = P::all(share * products.sum());
        const P scale = P::all(norm.inverse_deviations[i]);
        map_packs(
            norm.width, task.of_in[i], [&](P g, P n) { return scale * (g - mean - along * n); },
            task.of_in[i], norm.normalized[i]);
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
