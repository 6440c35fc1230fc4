// The operations that pass messages along a block of edges. Backward is a pull over the transpose,
// so no two threads write one row.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <utility>

#include "hgnn/kernels/attention.hpp"
#include "hgnn/nn/tape/edge_block.hpp"
#include "hgnn/nn/tape/tape.hpp"

namespace hgnn::detail::operations {

/// Where the messages of a block's edges lie in a tensor.
struct Route {
    const Relation<>* relation;
    const Vertex* columns;  ///< for each edge, the tensor's row
    const EntriesByColumn* back;
    const Vertex* targets;  ///< for each row of `back`, the tensor's row; null if they are the same
};

/// The factor on each edge's message, within one head.
template <Real Scalar>
struct Factors {
    const float* shares = nullptr;
    const Scalar* weights = nullptr;
    Index stride = 0;

    [[nodiscard]] Scalar of(Index edge) const {
        return (shares != nullptr ? shares[edge] : 1) *
               (weights != nullptr ? weights[edge * stride] : 1);
    }
};

template <Real Scalar>
struct ChosenRows {
    StridedRows<Scalar> all;
    const Vertex* chosen;

    Scalar* operator[](Index row) const { return all[chosen != nullptr ? chosen[row] : row]; }
};

/// Calls visit(first column, width, factors) for each head. A second input has the weights.
template <Real Scalar>
void for_each_head(const nn::Call<Scalar>& call, const float* shares, const auto& visit) {
    const Index heads = call.inputs() > 1 ? call.input(1).cols() : 1;
    const Index width = call.input(0).cols() / heads;
    for (Index head = 0; head < heads; ++head) {
        visit(head * width, width,
              Factors<Scalar>{shares, call.inputs() > 1 ? call.input(1).data() + head : nullptr,
                              heads});
    }
}

/// A number for each edge that tells it from the others of its row, and that a float holds.
template <Real Scalar>
Scalar edge_mark(Index edge) {
    return static_cast<Scalar>(edge & ((Index{1} << 23U) - 1));
}

/// With `winners`, only the columns in which an edge won count for it.
template <Real Scalar>
void add_weight_gradient(nn::Call<Scalar>& call, const Route& route, const float* shares,
                         const Scalar* winners) {
    if (call.inputs() < 2 || !call.learns(1)) {
        return;
    }
    auto to = call.input_gradient(1);
    const auto x = call.input(0);
    const auto gradient = call.gradient();
    const Index width = x.cols() / to.cols();
    const auto offsets = route.relation->offsets();
    for_each_row(offsets, [&](Index i, int /*worker*/) {
        for (Index at = offsets[i]; at < offsets[i + 1]; ++at) {
            for (Index head = 0; head < to.cols(); ++head) {
                const Scalar* g = row_data(gradient, i) + head * width;
                const Scalar* own = row_data(x, route.columns[at]) + head * width;
                Scalar sum = winners == nullptr ? dot(width, g, own) : 0;
                for (Index c = 0; winners != nullptr && c < width; ++c) {
                    sum += winners[i * x.cols() + head * width + c] == edge_mark<Scalar>(at)
                               ? g[c] * own[c]
                               : 0;
                }
                to(at, head) += Factors<Scalar>{shares}.of(at) * sum;
            }
        }
    });
}

struct SumOfEdges {
    static constexpr const char* name = "sum";
    Route route;
    const float* shares;  ///< for a mean

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        for_each_head(call, shares, [&](Index first, Index width, Factors<Scalar> factors) {
            sum<Scalar>(route.relation->offsets(), route.columns, nullptr, factors, width,
                        rows_from(call.input(0), first), {rows_from(call.output(), first), nullptr},
                        false);
        });
    }

    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        add_weight_gradient<Scalar>(call, route, shares, nullptr);
        if (!call.learns(0)) {
            return;
        }
        auto to = route.targets != nullptr ? std::pair(call.input_gradient(0), false)
                                           : call.raw_gradient(0);
        const Relation<>& back = route.back->relation;
        for_each_head(call, shares, [&](Index first, Index width, Factors<Scalar> factors) {
            sum<Scalar>(back.offsets(), back.columns().data(), route.back->positions.data(),
                        factors, width, rows_from(call.gradient(), first),
                        {rows_from(to.first, first), route.targets}, !to.second);
        });
    }

    /// With `edges`, that has each entry's edge.
    template <Real Scalar>
    static void sum(std::span<const Index> offsets, const Vertex* columns, const Index* edges,
                    Factors<Scalar> factors, Index width, StridedRows<const Scalar> values,
                    ChosenRows<Scalar> out, bool onto) {
        const auto factor = [=](Index at) {
            return
                [own = factors.of(edges != nullptr ? edges[at] : at)](int /*pack*/) { return own; };
        };
        for_each_row_range(offsets, [&](Index first, Index last, int /*worker*/) {
            for_each_strip<Scalar, 8>(width, [&](auto strip) {
                sum_rows(strip, offsets.data(), columns, first, last, factor, values, out, onto);
            });
        });
    }
};

/// The largest of sign times the messages, times sign. It keeps which edge won in each column, the
/// first among equals, and that edge gets the gradient.
struct ExtremeOfEdges {
    static constexpr const char* name = "max";
    Route route;
    int sign;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        auto out = call.output();
        auto winners = call.template kept<Buffer<Scalar>>().resize(out.rows(), out.cols());
        for_each_head(call, nullptr, [&](Index column, Index width, Factors<Scalar> factors) {
            for_each_row_range(
                route.relation->offsets(), [&](Index first, Index last, int /*worker*/) {
                    for_each_strip<Scalar>(width, [&](auto strip) {
                        choose(strip, first, last, factors, rows_from(call.input(0), column),
                               rows_from(out, column), rows_from(winners, column));
                    });
                });
        });
    }

    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        const auto winners = std::as_const(call.template kept<Buffer<Scalar>>()).view();
        add_weight_gradient(call, route, nullptr, winners.data());
        if (!call.learns(0)) {
            return;
        }
        auto to = call.input_gradient(0);
        for_each_head(call, nullptr, [&](Index column, Index width, Factors<Scalar> factors) {
            for_each_row_range(route.back->relation.offsets(), [&](Index first, Index last,
                                                                   int /*worker*/) {
                for_each_strip<Scalar>(width, [&](auto strip) {
                    give_back(strip, first, last, factors, rows_from(call.gradient(), column),
                              rows_from(winners, column), {rows_from(to, column), route.targets});
                });
            });
        });
    }

private:
    template <Real Scalar, int Packs>
    [[gnu::flatten]] void choose(const Strip<Scalar, Packs> strip, Index first, Index last,
                                 const Factors<Scalar> factors, const StridedRows<const Scalar> x,
                                 const StridedRows<Scalar> out,
                                 const StridedRows<Scalar> winners) const {
        using P = Pack<Scalar>;
        constexpr int count = Strip<Scalar, Packs>::count;
        const Index* offsets = route.relation->offsets().data();
        const Vertex* columns = route.columns;
        const auto direction = static_cast<Scalar>(sign);
        for (Index i = first; i < last; ++i) {
            std::array<P, count> best;
            std::array<P, count> winner;
            best.fill(
                P::all(offsets[i] < offsets[i + 1] ? -std::numeric_limits<Scalar>::infinity() : 0));
            winner.fill(P::all(-1));
            for (Index at = offsets[i]; at < offsets[i + 1]; ++at) {
                const P factor = P::all(direction * factors.of(at));
                const P mark = P::all(edge_mark<Scalar>(at));
                unroll<count>([&](int n) {
                    const P message = factor * strip.load(x[columns[at]], n);
                    const P better = max(best[n], message);
                    winner[n] = if_positive(better - best[n], mark, winner[n]);
                    best[n] = better;
                });
            }
            unroll<count>([&](int n) {
                strip.store(best[n] * P::all(direction), out[i], n);
                strip.store(winner[n], winners[i], n);
            });
        }
    }

    template <Real Scalar, int Packs>
    [[gnu::flatten]] void give_back(const Strip<Scalar, Packs> strip, Index first, Index last,
                                    const Factors<Scalar> factors,
                                    const StridedRows<const Scalar> gradient,
                                    const StridedRows<const Scalar> winners,
                                    const ChosenRows<Scalar> to) const {
        using P = Pack<Scalar>;
        constexpr int count = Strip<Scalar, Packs>::count;
        const Index* offsets = route.back->relation.offsets().data();
        const Vertex* rows = route.back->relation.columns().data();
        const Index* edges = route.back->positions.data();
        for (Index j = first; j < last; ++j) {
            std::array<P, count> sums;
            unroll<count>([&](int n) { sums[n] = strip.load(to[j], n); });
            for (Index at = offsets[j]; at < offsets[j + 1]; ++at) {
                const P factor = P::all(factors.of(edges[at]));
                const P mark = P::all(edge_mark<Scalar>(edges[at]));
                unroll<count>([&](int n) {
                    const P gap = strip.load(winners[rows[at]], n) - mark;
                    sums[n] = multiply_add(
                        factor, where_less(gap * gap, P::all(1), strip.load(gradient[rows[at]], n)),
                        sums[n]);
                });
            }
            unroll<count>([&](int n) { strip.store(sums[n], to[j], n); });
        }
    }
};

struct EdgeDots {
    static constexpr const char* name = "dot";
    const EdgeBlock* block;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        entry_dots<Scalar>(block->relation, call.input(0), call.input(1), call.output());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        call.add_gradient(0, [&](auto to) {
            entry_sums<Scalar>(block->relation, call.gradient(), call.input(1), to);
        });
        call.add_gradient(1, [&](auto to) {
            entry_sums<Scalar>(block->by_source, call.gradient(), call.input(0), to);
        });
    }
};

struct EdgeSoftmax {
    static constexpr const char* name = "softmax";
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
