// The innermost loop of attention: a weighted sum of the rows that were chosen for it.
#pragma once

#include <array>
#include <utility>

#include "hgnn/core/strips.hpp"

namespace hgnn::detail {

/// A short list of (row, weight), kept on the stack. Long rows of a relation pass through it in
/// pieces, which is why the kernels need no memory per entry.
template <Real Scalar>
class WeightedRows {
public:
    static constexpr Index capacity = 128;

    /// Appends if `wanted`. There is no branch, since attention's choices are unpredictable.
    void push_if(bool wanted, const Scalar* row, Scalar weight) {
        rows_[size_] = row;
        weights_[size_] = weight;
        size_ += static_cast<Index>(wanted);
    }

    /// Adds the weighted rows to out[0, width) one after another, and empties the list. So the bits
    /// of a sum do not depend on where it was cut into pieces.
    EIGEN_ALWAYS_INLINE void flush(Scalar* out, Index width) {
        using P = Pack<Scalar>;
        const Index size = std::exchange(size_, 0);
        for_each_strip<Scalar, 8>(size > 0 ? width : 0, [&]<class S>(const S strip) {
            std::array<P, S::count> sums;
            unroll<S::count>([&](int p) { sums[p] = strip.load(out, p); });
            for (Index n = 0; n < size; ++n) {
                const P weight = P::all(weights_[n]);
                unroll<S::count>([&](int p) {
                    sums[p] = multiply_add(weight, strip.load(rows_[n], p), sums[p]);
                });
            }
            unroll<S::count>([&](int p) { strip.store(sums[p], out, p); });
        });
    }

private:
    std::array<const Scalar*, capacity> rows_;
    std::array<Scalar, capacity> weights_;
    Index size_ = 0;
};

}  // namespace hgnn::detail
