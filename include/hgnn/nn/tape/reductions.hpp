// The operations that pass messages along a block of edges. Backward is a pull over the transpose,
// so no two threads write one row.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "hgnn/nn/tape/edge_block.hpp"
#include "hgnn/nn/tape/tape.hpp"
#include "hgnn/ops/attention.hpp"

namespace hgnn::detail::operations {

/// Where the messages of a block's edges lie in a tensor.
struct Route {
    const Relation<>* relation;
    const Vertex* columns;  ///< for each edge, the tensor's row
    const EntriesByColumn* back;
    const Vertex* targets;  ///< for each row of `back`, the tensor's row; null if they are the same
};

/// A second input has the weights, with a column for each head.
template <Real Scalar>
Index heads_of(const nn::Call<Scalar>& call) {
    return call.inputs() > 1 ? call.input(1).cols() : 1;
}
template <Real Scalar>
StridedRows<const Scalar> weights_of(const nn::Call<Scalar>& call) {
    return call.inputs() > 1 ? strided_rows(call.input(1)) : unit_weights<Scalar>();
}

struct SumOfEdges {
    static constexpr const char* name = "sum";
    static constexpr Reads reads = Reads::other_input;
    Route route;
    const float* shares;  ///< for a mean

    /// Keeps each edge's factor, so that backward has one place to look it up in.
    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        const Index heads = heads_of(call);
        const auto weights = weights_of(call);
        auto out = call.output();
        auto factors =
            call.template kept<Buffer<Scalar>>().resize(route.relation->entries(), heads);
        for_each_range(*route.relation, [&](RowRange rows) {
            for (Index head = 0; head < heads; ++head) {
                for (Index at = rows.offsets[rows.first]; at < rows.offsets[rows.last]; ++at) {
                    factors(at, head) = (shares != nullptr ? shares[at] : 1) * weights[at][head];
                }
            }
            rows.columns = route.columns;
            run_kernel(RowSums<Scalar>{rows,
                                       heads,
                                       out.cols() / heads,
                                       rows_from(factors, 0, rows.offsets[rows.first]),
                                       strided_rows(call.input(0)),
                                       {strided_rows(out)}});
        });
    }

    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        const Index heads = heads_of(call);
        const Index width = call.gradient().cols() / heads;
        if (call.inputs() > 1) {
            call.add_gradient(1, [&](auto to) {
                for_each_range(*route.relation, [&](RowRange rows) {
                    rows.columns = route.columns;
                    run_kernel(EntryDots<Scalar>{rows, heads, width, strided_rows(call.gradient()),
                                                 strided_rows(call.input(0)), strided_rows(to)});
                    for (Index at = rows.offsets[rows.first];
                         shares != nullptr && at < rows.offsets[rows.last]; ++at) {
                        to.row(at) *= shares[at];
                    }
                });
            });
        }
        if (!call.learns(0)) {
            return;
        }
        const bool whole =
            route.targets == nullptr && route.back->relation.rows() == call.input(0).rows();
        auto to = whole ? call.raw_gradient(0) : std::pair(call.input_gradient(0), false);
        const auto factor = [factors = strided_rows(call.template kept<Buffer<Scalar>>().view()),
                             edges = route.back->positions.data()](Index at, Index head) {
            return factors[edges[at]][head];
        };
        for_each_range(route.back->relation, [&](RowRange rows) {
            run_kernel(RowSums<Scalar>{rows,
                                       heads,
                                       width,
                                       listed_weights<Scalar>(rows, heads, factor),
                                       strided_rows(call.gradient()),
                                       {strided_rows(to.first), route.targets},
                                       !to.second});
        });
    }
};

/// The largest of sign times the messages, times sign. It keeps which edge won in each column, the
/// first among equals, and that edge gets the gradient.
struct ExtremeOfEdges {
    static constexpr const char* name = "max";
    static constexpr Reads reads = Reads::other_input;
    Route route;
    int sign;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        auto out = call.output();
        auto winners = call.template kept<Buffer<Scalar>>().resize(out.rows(), out.cols());
        const Index width = out.cols() / heads_of(call);
        const auto weights = weights_of(call);
        for_each_range(*route.relation, [&](RowRange rows) {
            rows.columns = route.columns;
            for (Index head = 0; head < heads_of(call); ++head) {
                run_kernel(RowExtremes<Scalar>{rows,
                                               width,
                                               static_cast<Scalar>(sign),
                                               {weights.data + head, weights.stride},
                                               rows_from(call.input(0), head * width),
                                               rows_from(out, head * width),
                                               rows_from(winners, head * width)});
            }
        });
    }

    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        const auto winners = strided_rows(call.template kept<Buffer<Scalar>>().view());
        const auto gradient = strided_rows(call.gradient());
        const Index cols = call.gradient().cols();
        const Index width = cols / heads_of(call);
        const Index* offsets = route.relation->offsets().data();
        // Calls visit(edge, column, head, the output's gradient) for the winners of some columns of
        // a row.
        const auto for_each_winner = [=](Index i, Index first, Index last, const auto& visit) {
            for (Index head = first / width; offsets[i] < offsets[i + 1] && head * width < last;
                 ++head) {
                for (Index c = std::max(first, head * width);
                     c < std::min(last, (head + 1) * width); ++c) {
                    visit(offsets[i] + std::bit_cast<Winner<Scalar>>(winners[i][c]), c, head,
                          gradient[i][c]);
                }
            }
        };
        if (cols > 0 && call.inputs() > 1 && call.learns(1)) {
            const auto to = strided_rows(call.input_gradient(1));
            const auto x = strided_rows(call.input(0));
            for_each_row(route.relation->offsets(), [&](Index i, int /*worker*/) {
                for_each_winner(i, 0, cols, [&](Index at, Index c, Index head, Scalar g) {
                    to[at][head] += g * x[route.columns[at]][c];
                });
            });
        }
        if (call.learns(0)) {
            const auto push = [to = strided_rows(call.input_gradient(0)),
                               weights = weights_of(call),
                               columns = route.columns](Index at, Index c, Index head, Scalar g) {
                to[columns[at]][c] += weights[at][head] * g;
            };
            // A task owns whole cache lines of each row, so this may push.
            parallel_blocks(cols, 16 * divide_up(cols + 1, 16 * thread_count() + 1),
                            [&](Index first, Index count) {
                                for (Index i = 0; i < route.relation->rows(); ++i) {
                                    for_each_winner(i, first, first + count, push);
                                }
                            });
        }
    }
};

struct EdgeDots {
    static constexpr const char* name = "dot";
    static constexpr Reads reads = Reads::other_input;
    const EdgeBlock* block;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        entry_dots<Scalar>(block->relation, call.input(0), call.input(1), call.output());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        call.add_gradient(0, [&](const auto& to) {
            entry_sums<Scalar>(block->relation, call.gradient(), call.input(1), to);
        });
        call.add_gradient(1, [&](const auto& to) {
            entry_sums<Scalar>(block->by_source, call.gradient(), call.input(0), to);
        });
    }
};

struct EdgeSoftmax {
    static constexpr const char* name = "softmax";
    static constexpr Reads reads = Reads::nothing;
    const EdgeBlock* block;

    template <Real Scalar>
    using Kept = std::array<Buffer<Scalar>, 2>;  // the softmax, and its gradient

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        Buffer<Scalar>& softmax = call.template kept<Kept<Scalar>>()[0];
        softmax.resize(call.input(0).rows(), call.input(0).cols()) = call.input(0);
        entry_softmax(block->relation, softmax);
        call.refer_to(softmax.view().data());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        auto& [softmax, gradient] = call.template kept<Kept<Scalar>>();
        gradient.resize(softmax.rows(), softmax.cols()) = call.gradient();
        entry_softmax_backward(block->relation, softmax, gradient);
        call.input_gradient(0) += gradient.view();
    }
};

struct Attend {
    static constexpr const char* name = "attend";
    const EdgeBlock* block;
    double dropout;
    Index mask;

    template <Real Scalar>
    struct Kept {
        AttentionState<Scalar> state;
        std::array<Buffer<Scalar>, 3> gradients;
    };

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        attend(block->relation, AttentionInput<Scalar>{call.input(0), call.input(1), call.input(2)},
               {.dropout = dropout, .seed = call.tape.pass.part(mask).seed}, call.output(),
               call.template kept<Kept<Scalar>>().state);
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        auto& kept = call.template kept<Kept<Scalar>>();
        const auto space = [&](int n) {
            return kept.gradients[n].resize(call.input(n).rows(), call.input(n).cols());
        };
        attend_backward(block->by_source.relation,
                        AttentionInput<Scalar>{call.input(0), call.input(1), call.input(2)},
                        call.output(), call.gradient(), kept.state, {space(0), space(1), space(2)});
        for (const int n : {0, 1, 2}) {
            call.input_gradient(n) += space(n);
        }
    }
};

}  // namespace hgnn::detail::operations
