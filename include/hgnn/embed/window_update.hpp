// The arithmetic of skip-gram: one gradient step for all the contexts of a window against six
// targets. Because the contexts share their negative samples (Ji et al., 2016), the step is three
// small matrix products, which run from registers.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "hgnn/core/simd.hpp"

namespace hgnn::detail {

template <Real Scalar>
class WindowUpdate {
public:
    static constexpr int targets = 6;

    struct Targets {
        std::array<Scalar*, targets> rows;
        std::array<Scalar, targets> labels;  // 1 for the true target, 0 for a negative sample
        std::array<Scalar, targets> rates;   // 0 leaves a target out
    };

    /// With g = rate (label - sigmoid(x . y)) for each context x and target y: x += g y, y += g x.
    /// `width` is a whole number of packs. A row may occur twice; its steps then add up.
    void operator()(std::span<Scalar* const> contexts, const Targets& target, Index width) {
        const Index count = std::ssize(contexts);
        const Index padded = divide_up(count * targets, P::size) * P::size;
        gradients_.resize(padded + targets);
        for (Index c = 0; c < count; c += 2) {
            dot_products(contexts[c], contexts[std::min(c + 1, count - 1)], target, width,
                         &gradients_[c * targets]);
        }
        Scalar* g = gradients_.data();
        const P one = P::all(1);
        map_packs(
            padded, g, [&](P x) { return one / (one + exp(min(P::all(0) - x, P::all(30)))); }, g);
        for (Index c = 0; c < count; ++c) {
            unroll<targets>([&](int t) {
                g[c * targets + t] = target.rates[t] * (target.labels[t] - g[c * targets + t]);
            });
        }
        for (Index at = 0; at < width; at += P::size) {
            std::array<P, targets> y;
            std::array<P, targets> y_step;
            unroll<targets>([&](int t) {
                y[t] = P::load(target.rows[t] + at);
                y_step[t] = P::all(0);
            });
            for (Index c = 0; c < count; ++c) {
                const P x = P::load(contexts[c] + at);
                P moved = x;
                unroll<targets>([&](int t) {
                    const P factor = P::all(g[c * targets + t]);
                    moved = multiply_add(factor, y[t], moved);
                    y_step[t] = multiply_add(factor, x, y_step[t]);
                });
                moved.store(contexts[c] + at);
            }
            unroll<targets>([&](int t) {
                (P::load(target.rows[t] + at) + y_step[t]).store(target.rows[t] + at);
            });
        }
    }

private:
    using P = Pack<Scalar>;

    static void dot_products(const Scalar* first, const Scalar* second, const Targets& target,
                             Index width, Scalar* out) {
        std::array<P, 2 * targets> sums;
        unroll<2 * targets>([&](int n) { sums[n] = P::all(0); });
        for (Index at = 0; at < width; at += P::size) {
            const P a = P::load(first + at);
            const P b = P::load(second + at);
            unroll<targets>([&](int t) {
                const P y = P::load(target.rows[t] + at);
                sums[t] = multiply_add(a, y, sums[t]);
                sums[targets + t] = multiply_add(b, y, sums[targets + t]);
            });
        }
        unroll<2 * targets>([&](int n) { out[n] = sums[n].sum(); });
    }

    std::vector<Scalar> gradients_;  // contexts x targets
};

}  // namespace hgnn::detail
