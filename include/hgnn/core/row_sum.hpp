// The innermost loop of message passing on features: a weighted sum of scattered rows.
#pragma once

#include <array>
#include <concepts>

#include "hgnn/core/simd.hpp"

namespace hgnn::detail {

/// A short list of (row, weight), kept on the stack. Long rows of a relation pass through it in
/// pieces, which is why the kernels need no memory per entry.
template <Real Scalar>
class WeightedRows {
public:
    static constexpr Index capacity = 256;

    /// Appends if `wanted`. There is no branch, since attention's choices are unpredictable.
    void push_if(bool wanted, const Scalar* row, Scalar weight) {
        rows_[size_] = row;
        weights_[size_] = weight;
        size_ += static_cast<Index>(wanted);
    }

    /// out[0, width) += the weighted sum of the rows. Empties the list.
    void flush(Scalar* out, Index width) {
        if (size_ == 0) {
            return;
        }
        Index at = add_columns<8>(out, 0, width);
        at = add_columns<4>(out, at, width);
        at = add_columns<2>(out, at, width);
        at = add_columns<1>(out, at, width);
        for (; at < width; ++at) {
            Scalar sum = 0;
            for (Index n = 0; n < size_; ++n) {
                sum += weights_[n] * rows_[n][at];
            }
            out[at] += sum;
        }
        size_ = 0;
    }

private:
    using P = Pack<Scalar>;

    /// Sums blocks of `Packs` registers while they fit, and returns the first column left.
    template <int Packs>
    Index add_columns(Scalar* out, Index at, Index width) const {
        // A narrow block takes several rows at once, to hide the latency of the additions.
        constexpr int ways = Packs < 4 ? 4 / Packs : 1;
        for (; at + Packs * P::size <= width; at += Packs * P::size) {
            std::array<std::array<P, Packs>, ways> sums;
            unroll<ways * Packs>([&](int n) { sums[n / Packs][n % Packs] = P::all(0); });
            const auto add_row = [&](std::array<P, Packs>& sum, Index n) {
                const P weight = P::all(weights_[n]);
                const Scalar* row = rows_[n] + at;
                unroll<Packs>([&](int p) {
                    sum[p] = multiply_add(weight, P::load(row + p * P::size), sum[p]);
                });
            };
            Index n = 0;
            for (; n + ways <= size_; n += ways) {
                unroll<ways>([&](int way) { add_row(sums[way], n + way); });
            }
            for (; n < size_; ++n) {
                add_row(sums[0], n);
            }
            unroll<Packs>([&](int p) {
                P total = P::load(out + at + p * P::size);
                unroll<ways>([&](int way) { total = total + sums[way][p]; });
                total.store(out + at + p * P::size);
            });
        }
        return at;
    }

    std::array<const Scalar*, capacity> rows_;
    std::array<Scalar, capacity> weights_;
    Index size_ = 0;
};

}  // namespace hgnn::detail
