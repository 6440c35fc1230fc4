// Prepares the kernels of kernels/attention_passes.hpp, and shares their rows among threads.
#pragma once

#include <algorithm>
#include <cmath>

#include "hgnn/core/traversal.hpp"
#include "hgnn/ops/attention_state.hpp"

namespace hgnn::detail {

/// Some neighbouring heads, which go through a relation together.
template <Real Scalar>
class HeadGroup {
public:
    /// Narrow heads do too little arithmetic per entry to pay for visiting it once each.
    static Index size_for(Index heads, Index width) {
        Index size = 1;
        while (heads % (2 * size) == 0 && size < lanes() && size * width < 8 * lanes() &&
               width < 4 * lanes()) {
            size *= 2;
        }
        return size;
    }

    HeadGroup(const AttentionInput<Scalar>& input, AttentionState<Scalar>& state, Index first)
        : input_(input),
          state_(state),
          heads_(input.row_scores.cols()),
          width_(input.values.cols() / heads_),
          first_(first),
          size_(size_for(heads_, width_)),
          slope_(static_cast<Scalar>(state.options.negative_slope)) {}

    template <Semiring Ring>
    void forward(const Relation<Ring>& relation, AttendRows<Scalar> task) const {
        task.pass = pass(relation.cols(), input_.values);
        task.pass.column_factors = column_factors();
        task.pass.row_factors = factors(
            room().of_rows, relation.rows(), 2,
            [&](Index i, Index head, Scalar* to, Index step) {
                const Scalar s = input_.row_scores(i, head);
                to[0] = std::min((1 - slope_) * s, Scalar{0});
                to[step] = std::min((slope_ - 1) * s, Scalar{0});
            },
            [](auto... /*nothing*/) {});
        run(relation, task);
    }

    template <Semiring Ring>
    void backward(const Relation<Ring>& transposed, const ConstMatrixRef<Scalar>& of_out,
                  AttendColumns<Scalar> task) const {
        const auto saved = [softmax = state_.softmax.view().data(), heads = heads_](Index i,
                                                                                    Index head) {
            return saved_softmax(softmax + head, i, heads);
        };
        task.pass = pass(transposed.cols(), of_out);
        task.pass.row_factors = column_factors();
        // alpha_ij over e^t_j and over e^(c t_j). They stay in range for any row that has a
        // moderate column.
        task.pass.column_factors = factors(
            room().of_rows, transposed.cols(), 3,
            [&](Index i, Index head, Scalar* to, Index step) {
                const auto own = saved(i, head);
                to[0] = std::min(*own.score - *own.shift, Scalar{60});
                to[step] = std::min(slope_ * *own.score - *own.shift, Scalar{60});
                to[2 * step] = 0;
            },
            [&](Index i, Index head, Scalar* to, Index step) {
                const auto own = saved(i, head);
                to[0] *= *own.scale;
                to[step] *= *own.scale;
                to[2 * step] = *own.delta;
            });
        run(transposed, task);
    }

private:
    struct Room {
        Buffer<Scalar> of_rows;
        Buffer<Scalar> of_columns;
        Buffer<Scalar> vectors;
    };

    static Room& room() {
        thread_local Room own;
        return own;
    }
    static Index lanes() { return kernel_register_bytes() / Index{sizeof(Scalar)}; }

    [[nodiscard]] AttentionPass<Scalar> pass(Index cols,
                                             const ConstMatrixRef<Scalar>& plain) const {
        StridedRows<const Scalar> vectors = rows_from(plain, first_ * width_);
        if (size_ > 1) {
            const auto mixed = strided_rows(room().vectors.resize(cols, size_ * width_));
            parallel_rows(cols, size_ * width_, [=, size = size_, width = width_](Index j) {
                for (Index head = 0; head < size; ++head) {
                    for (Index d = 0; d < width; ++d) {
                        mixed[j][d * size + head] = vectors[j][head * width + d];
                    }
                }
            });
            vectors = mixed;
        }
        return {{},
                cols,
                size_,
                heads_,
                width_,
                slope_,
                &state_.masks[first_],
                vectors,
                {},
                {},
                rows_from(input_.column_scores, first_),
                rows_from(state_.softmax.view(), first_).data,
                nullptr};
    }

    /// A table of `parts` exponentials for each row. before(row, head, place, step) writes their
    /// arguments, and after() may change the results.
    StridedRows<const Scalar> factors(Buffer<Scalar>& table, Index rows, Index parts,
                                      const auto& before, const auto& after) const {
        const Index step = size_ > 1 ? lanes() : 1;
        const auto out = strided_rows(table.resize(rows, parts * step));
        parallel_blocks(rows, divide_up(2048, step), [&](Index first, Index count) {
            const auto for_each = [&](const auto& visit) {
                for (Index i = first; i < first + count; ++i) {
                    for (Index lane = 0; lane < step; ++lane) {
                        visit(i, first_ + (lane & (size_ - 1)), out[i] + lane, step);
                    }
                }
            };
            for_each(before);
            run_kernel(Mapping<Scalar>{Formula::exp, count * out.stride, out[first], out[first]});
            for_each(after);
        });
        return out;
    }

    /// e^t and e^(c t)
    [[nodiscard]] StridedRows<const Scalar> column_factors() const {
        return factors(
            room().of_columns, input_.column_scores.rows(), 2,
            [&](Index j, Index head, Scalar* to, Index step) {
                const Scalar t = input_.column_scores(j, head);
                const bool moderate = std::abs(t) < immoderate_score;
                to[0] = moderate ? t : 80;
                to[step] = moderate ? slope_ * t : 80;
            },
            [](auto... /*nothing*/) {});
    }

    static void run(const auto& relation, const auto& task) {
        const auto visit = [&](RowRange rows) {
            auto part = task;
            part.pass.rows = rows;
            part.pass.room = thread_room<Scalar>((part.pass.height() + 1) * part.pass.sums_size());
            run_kernel(part);
        };
        for_each_range(relation, visit, 6);
    }

    const AttentionInput<Scalar>& input_;
    AttentionState<Scalar>& state_;
    Index heads_;
    Index width_;
    Index first_;
    Index size_;
    Scalar slope_;
};

}  // namespace hgnn::detail
