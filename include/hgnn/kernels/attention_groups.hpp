// The kernels of the attention that a group of rows shares; ops/attention_shared.hpp derives them.
#pragma once

#include <algorithm>
#include <array>

#include "hgnn/kernels/dropout.hpp"
#include "hgnn/kernels/functions.hpp"

namespace hgnn::detail {

HGNN_ALWAYS_INLINE std::uint32_t shared_place(Index group, Index column) {
    return DropoutMask::place(-1 - group, column);
}

/// out[q] = the sum of weights[n] rows[n] for n below stops[q]. The stops ascend, and the bits of
/// one sum do not depend on the others. With a step of -1, `rows` or `out` is read backwards.
template <Real Scalar>
struct RunningSums {
    Index width;
    const Scalar* weights;
    const Index* stops;
    Index count;  ///< of the stops, at least one
    ChosenRows<const Scalar> rows;
    Index row_step;
    ChosenRows<Scalar> out;
    Index out_step;
};

/// Adds to dL/du and dL/dt of some columns what their groups send back, for one head. A group of m
/// rows has m + 1 lines of a table, of which line k is for a column at which the first k rows rise.
template <Real Scalar>
struct GroupGradients {
    RowRange groups_with;
    const Index* member_offsets;
    Index width;
    Scalar slope;
    DropoutMask mask;
    StridedRows<const Scalar> tops;
    StridedRows<const Scalar> vectors;  ///< by line: the rising and the falling sum of the g_i
    StridedRows<const Scalar>
        numbers;  ///< by line: the same two of the delta_i, and the s of row k
    StridedRows<const Scalar> t;
    StridedRows<const Scalar> values;
    StridedRows<Scalar> of_values;
    StridedRows<Scalar> of_t;
};

inline namespace HGNN_REGISTERS {

template <Real Scalar>
void compute(const RunningSums<Scalar> task) {
    using P = Pack<Scalar>;
    constexpr Index piece = 256;  // a long sum in one go would round its last terms away
    constexpr Index ahead = 8;
    const Index last = task.stops[task.count - 1] - 1;
    for_each_strip<Scalar, 8>(task.width, [&]<class S>(const S strip) {
        std::array<P, S::count> done;
        std::array<P, S::count> recent;
        unroll<S::count>([&](int p) { done[p] = recent[p] = P::all(0); });
        for (Index q = 0, n = 0; q < task.count; ++q) {
            while (n < task.stops[q]) {
                prefetch(S::count * P::size,
                         task.rows[task.row_step * std::min(n + ahead, last)] + strip.first);
                const Scalar* row = task.rows[task.row_step * n];
                const P weight = P::all(task.weights[n]);
                unroll<S::count>([&](int p) {
                    recent[p] = multiply_add(weight, strip.load(row, p), recent[p]);
                });
                if (++n % piece == 0) {
                    unroll<S::count>([&](int p) {
                        done[p] = done[p] + recent[p];
                        recent[p] = P::all(0);
                    });
                }
            }
            Scalar* out = task.out[task.out_step * q];
            unroll<S::count>([&](int p) { strip.store(done[p] + recent[p], out, p); });
        }
    });
}

template <Real Scalar>
void compute(const GroupGradients<Scalar> task) {
    using P = Pack<Scalar>;
    const P slope = P::all(task.slope);
    const P scale = P::all(static_cast<Scalar>(task.mask.scale));
    for (Index j = task.groups_with.first; j < task.groups_with.last; ++j) {
        const Scalar t = *task.t[j];
        P dots = P::all(0);
        Scalar sloped = 0;
        for (Index at = task.groups_with.offsets[j]; at < task.groups_with.offsets[j + 1]; ++at) {
            const Index group = task.groups_with.columns[at];
            Index line = task.member_offsets[group] + group;
            for (Index left = task.member_offsets[group + 1] + group + 1 - line; left > 1;
                 left -= left / 2) {
                line += task.numbers[line + left / 2 - 1][2] + t > 0 ? left / 2 : 0;
            }
            const P below = P::all(t - *task.tops[group]);
            const P up = exp_up_to_zero(below);
            const P down = exp_up_to_zero(slope * below);
            sloped += up.first() * task.numbers[line][0] +
                      task.slope * down.first() * task.numbers[line][1];
            for_each_strip<Scalar, 1>(
                task.mask.keeps(shared_place(group, j)) ? task.width : 0, [&](const auto strip) {
                    const P rising = scale * up * strip.load(task.vectors[line], 0);
                    const P falling = scale * down * strip.load(task.vectors[line] + task.width, 0);
                    dots = multiply_add(strip.load(task.values[j], 0),
                                        multiply_add(slope, falling, rising), dots);
                    if (task.of_values.data != nullptr) {
                        strip.store(strip.load(task.of_values[j], 0) + (rising + falling),
                                    task.of_values[j], 0);
                    }
                });
        }
        *task.of_t[j] += dots.sum() - sloped;
    }
}

}  // namespace HGNN_REGISTERS
}  // namespace hgnn::detail
