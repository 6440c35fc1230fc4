// The arithmetic of skip-gram: one gradient step for all the contexts of a window against six
// targets. Because the contexts share their negative samples (Ji et al., 2016), the step is three
// small matrix products, which run from registers.
#pragma once

#include <algorithm>
#include <array>

#include "hgnn/kernels/functions.hpp"
#include "hgnn/kernels/strips.hpp"

namespace hgnn::detail {

/// With g = rate (label - sigmoid(x . y)) for each context x and target y: x += g y, y += g x.
/// A row may occur twice; its steps then add up.
template <Real Scalar>
struct WindowStep {
    static constexpr int targets = 6;
    static constexpr Index row_multiple = 16;  ///< of the width: whole packs on every processor

    static Index room(Index count) { return (count + 1) * targets + row_multiple; }

    Scalar* const* contexts;
    Index count;
    Index width;
    Scalar* gradients;  ///< room(count) finite numbers
    std::array<Scalar*, targets> rows{};
    std::array<Scalar, targets> labels{};  ///< 1 for the true target, 0 for a negative sample
    std::array<Scalar, targets> rates{};   ///< 0 leaves a target out
};

inline namespace HGNN_REGISTERS {

template <Real Scalar>
void compute(const WindowStep<Scalar>& task) {
    using P = Pack<Scalar>;
    constexpr int targets = WindowStep<Scalar>::targets;
    const Index count = task.count;
    const Index width = task.width;
    Scalar* g = task.gradients;
    for (Index c = 0; c < count; c += 2) {
        std::array<P, 2 * targets> sums;
        unroll<2 * targets>([&](int n) { sums[n] = P::all(0); });
        for (Index at = 0; at < width; at += P::size) {
            const P a = P::load(task.contexts[c] + at);
            const P b = P::load(task.contexts[std::min(c + 1, count - 1)] + at);
            unroll<targets>([&](int t) {
                const P y = P::load(task.rows[t] + at);
                sums[t] = multiply_add(a, y, sums[t]);
                sums[targets + t] = multiply_add(b, y, sums[targets + t]);
            });
        }
        unroll<2 * targets>([&](int n) { g[c * targets + n] = sums[n].sum(); });
    }
    const P one = P::all(1);
    map_packs(
        divide_up(count * targets, P::size) * P::size, g,
        [&](P x) { return one / (one + exp_up_to<Scalar>(P::all(0) - x, 30)); }, g);
    for (Index c = 0; c < count; ++c) {
        unroll<targets>([&](int t) {
            g[c * targets + t] = task.rates[t] * (task.labels[t] - g[c * targets + t]);
        });
    }
    for (Index at = 0; at < width; at += P::size) {
        std::array<P, targets> y;
        std::array<P, targets> y_step;
        unroll<targets>([&](int t) {
            y[t] = P::load(task.rows[t] + at);
            y_step[t] = P::all(0);
        });
        for (Index c = 0; c < count; ++c) {
            Scalar* context = task.contexts[c] + at;
            const P x = P::load(context);
            P moved = x;
            unroll<targets>([&](int t) {
                const P factor = P::all(g[c * targets + t]);
                moved = multiply_add(factor, y[t], moved);
                y_step[t] = multiply_add(factor, x, y_step[t]);
            });
            moved.store(context);
        }
        unroll<targets>(
            [&](int t) { (P::load(task.rows[t] + at) + y_step[t]).store(task.rows[t] + at); });
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
