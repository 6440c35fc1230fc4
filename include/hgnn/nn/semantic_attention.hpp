// Attention over relations (Wang et al., WWW 2019), which mixes one embedding per relation r:
//
//     w_r = mean_i q . tanh(z_ri F + b),   beta = softmax(w),   Z = sum_r beta_r Z_r
//
// A training pass computes beta from its rows. Inference uses the beta that was kept from training,
// so that a vertex's result does not depend on which others are computed with it.
//
// In a team, each member has the Z_r of its share, and the sums over r are taken across the team.
// Or each has some of the rows, and the sums over i are.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>
#include <string>
#include <vector>

#include "hgnn/core/division.hpp"
#include "hgnn/nn/parameter.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn {

/// embedding(r) is Z_r: rows x width, with the same shape for every r.
template <class F, class Scalar>
concept RelationEmbeddings = requires(const F& embedding, Index r) {
    { embedding(r) } -> std::convertible_to<ConstMatrixRef<Scalar>>;
};

template <Real Number>
class SemanticAttention {
public:
    using Scalar = Number;

    struct State {
        detail::Share share;
        Buffer<Scalar> output;  // Z: rows x width
        std::vector<double> beta;
        std::vector<double> score_gradient;  // dL/dw
        // The wide tanh activations are recomputed in backward, and never stored per relation.
        Buffer<Scalar> hidden;
        Buffer<Scalar> partial_sums;
        Buffer<Scalar> transposed_weight;
        Buffer<Scalar> embedding_gradient;
        detail::Division division;
    };

    SemanticAttention(const std::string& name, Index relations, Index width, Index hidden,
                      Random& random)
        : weight_(glorot<Scalar>(name + ".weight", width,
                                 detail::require_width(hidden, "the semantic attention's width"),
                                 random)),
          bias_(name + ".bias", 1, hidden),
          query_(glorot<Scalar>(name + ".query", 1, hidden, random)),
          beta_(name + ".beta", 1, relations) {
        detail::require(relations >= 1, "there is no relation to attend over");
        beta_.value.setConstant(1 / static_cast<Scalar>(relations));
        beta_.learned = false;
    }

    /// The beta that inference uses: 1 x relations. It is uniform until keep_beta is called.
    [[nodiscard]] const Matrix<Scalar>& beta() const { return beta_.value; }

    /// Keeps the beta of a training pass for inference.
    void keep_beta(const State& state) {
        detail::require(std::ssize(state.beta) == relations(), "there was no forward pass");
        std::ranges::transform(state.beta, beta_.value.data(),
                               [](double beta) { return static_cast<Scalar>(beta); });
    }

    template <RelationEmbeddings<Scalar> Embedding>
    void forward(const Embedding& embedding, const Pass& pass, State& state) const {
        const Index rows = embedding(state.share.first()).rows();
        for (Index r = 0; r < relations(); ++r) {
            if (state.share.has(r)) {
                detail::require_shape(embedding(r), rows, width(), "a relation's embedding");
            }
        }
        state.beta.assign(beta_.value.data(), beta_.value.data() + relations());
        if (pass.training && state.division.rows(rows) > 0) {
            compute_beta(embedding, rows, state);
        }
        auto output = state.output.resize(rows, width());
        detail::parallel_blocks(rows, 64, [&](Index first, Index count) {
            output.middleRows(first, count).setZero();
            for (Index r = 0; r < relations(); ++r) {
                if (!state.share.has(r)) {
                    continue;
                }
                const ConstMatrixRef<Scalar> z = embedding(r);
                detail::run_kernel(detail::RowTransfer<Scalar>{first,
                                                               first + count,
                                                               width(),
                                                               {detail::strided_rows(z)},
                                                               {detail::strided_rows(output)},
                                                               true,
                                                               static_cast<Scalar>(state.beta[r])});
            }
        });
        state.share.sum(output);
    }

    /// After a training pass. Calls take(r, dL/dZ_r) for one relation after another, in one buffer.
    template <RelationEmbeddings<Scalar> Embedding,
              std::invocable<Index, ConstMatrixRef<Scalar>> Take>
    void backward(const Embedding& embedding, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient, const Take& take) {
        begin_backward(embedding, state, output_gradient);
        const Index tiles = detail::divide_up(output_gradient.rows(), tile_rows);
        auto z_gradient = state.embedding_gradient.resize(output_gradient.rows(), width());
        auto partial = state.partial_sums.resize(tiles, (2 + width()) * hidden());
        for (Index r = 0; r < relations(); ++r) {
            if (state.share.has(r)) {
                detail::parallel_tasks(tiles, [&](Index tile, int worker) {
                    tile_backward(r, tile, embedding(r), output_gradient, state, worker, z_gradient,
                                  detail::row_data(partial, tile));
                });
                add_gradients(partial);
                take(r, state.embedding_gradient.view());
            }
        }
    }

    /// The same for few rows, which leave the threads too little to share. Each takes whole
    /// relations: it writes dL/dZ_r to place(r), and calls then(r).
    template <RelationEmbeddings<Scalar> Embedding, std::invocable<Index> Place,
              std::invocable<Index> Then>
    void backward_by_relation(const Embedding& embedding, State& state,
                              const ConstMatrixRef<Scalar>& output_gradient, const Place& place,
                              const Then& then) {
        begin_backward(embedding, state, output_gradient);
        const Index tiles = detail::divide_up(output_gradient.rows(), tile_rows);
        auto partial = state.partial_sums.resize(relations() * tiles, (2 + width()) * hidden());
        detail::parallel_tasks(relations(), [&](Index r, int worker) {
            const MatrixRef<Scalar> gradient = place(r);  // also for a batch without rows
            for (Index tile = 0; tile < tiles; ++tile) {
                tile_backward(r, tile, embedding(r), output_gradient, state, worker, gradient,
                              detail::row_data(partial, r * tiles + tile));
            }
            then(r);
        });
        add_gradients(partial);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.weight_);
        visit(self.bias_);
        visit(self.query_);
        visit(self.beta_);
    }

private:
    static constexpr Index tile_rows = 192;  // so that a tile's activations stay in cache

    [[nodiscard]] Index relations() const { return beta_.value.cols(); }
    [[nodiscard]] Index width() const { return weight_.value.rows(); }
    [[nodiscard]] Index hidden() const { return weight_.value.cols(); }

    /// Each worker has room for a tile's activations, and a row for their sums.
    auto tile_of(State& state, int worker, Index rows) const {
        return Eigen::Map<Matrix<Scalar>>(
            detail::row_data(state.hidden.view(), worker * (tile_rows + 1)), rows, hidden());
    }

    template <class Embedding>
    void compute_beta(const Embedding& embedding, Index rows, State& state) const {
        const Index tiles = detail::divide_up(rows, tile_rows);
        state.hidden.resize(thread_count() * (tile_rows + 1), hidden());
        auto sums = state.partial_sums.resize(relations(), tiles);
        detail::parallel_tasks(relations() * tiles, [&](Index task, int worker) {
            if (!state.share.has(task / tiles)) {
                sums.data()[task] = 0;
                return;
            }
            const Index first = task % tiles * tile_rows;
            auto tile = tile_of(state, worker, std::min(tile_rows, rows - first));
            Scalar* totals = detail::row_data(tile, tile_rows);
            detail::multiply_with_bias<Scalar>(
                tile, embedding(task / tiles).middleRows(first, tile.rows()), weight_.value,
                bias_.value.data());
            detail::run_kernel(detail::TanhSums<Scalar>{tile.rows(), hidden(),
                                                        detail::strided_rows(tile), totals});
            sums.data()[task] = detail::dot(hidden(), totals, query_.value.data());
        });
        for (Index r = 0; r < relations(); ++r) {
            const Scalar* row = detail::row_data(sums, r);
            state.beta[r] = std::accumulate(row, row + tiles, 0.0) /
                            static_cast<double>(state.division.rows(rows));
        }
        state.share.sum(state.beta);
        state.division.sum(state.beta);
        const double top = std::ranges::max(state.beta);
        double total = 0;
        for (double& beta : state.beta) {
            total += beta = std::exp(beta - top);
        }
        for (double& beta : state.beta) {
            beta /= total;
        }
    }

    /// Sets dL/dw.
    template <class Embedding>
    void begin_backward(const Embedding& embedding, State& state,
                        const ConstMatrixRef<Scalar>& output_gradient) const {
        detail::require(std::ssize(state.beta) == relations(), "there was no forward pass");
        detail::require_shape(output_gradient, state.output.rows(), width(),
                              "the output's gradient");
        // dL/dbeta_r = sum_i g_i . z_ri, and then back through the softmax.
        std::vector<double>& gradient = state.score_gradient;
        gradient.assign(relations(), 0);
        detail::parallel_tasks(relations(), [&](Index r, int /*worker*/) {
            if (!state.share.has(r)) {
                return;
            }
            const ConstMatrixRef<Scalar> z = embedding(r);
            auto* dots = detail::thread_room<Scalar>(z.rows());
            detail::run_kernel(detail::RowDots<Scalar>{0,
                                                       z.rows(),
                                                       1,
                                                       width(),
                                                       {detail::strided_rows(output_gradient)},
                                                       {detail::strided_rows(z)},
                                                       {dots, 1}});
            gradient[r] = std::accumulate(dots, dots + z.rows(), 0.0);
        });
        state.share.sum(gradient);
        state.division.sum(gradient);
        const double mean =
            std::inner_product(gradient.begin(), gradient.end(), state.beta.begin(), 0.0);
        state.transposed_weight.resize(hidden(), width()) = weight_.value.transpose();
        for (Index r = 0; r < relations(); ++r) {
            gradient[r] = state.beta[r] * (gradient[r] - mean);
        }
        state.hidden.resize(thread_count() * (tile_rows + 1), hidden());
    }

    /// Writes one tile of dL/dZ_r, and to `sums` its part of the gradients of q, b and F, which are
    /// taken while its activations are in cache.
    void tile_backward(Index r, Index number, const ConstMatrixRef<Scalar>& z,
                       const ConstMatrixRef<Scalar>& output_gradient, State& state, int worker,
                       MatrixRef<Scalar> z_gradient, Scalar* sums) const {
        const auto share = static_cast<Scalar>(state.score_gradient[r] /
                                               static_cast<double>(state.division.rows(z.rows())));
        const Index first = number * tile_rows;
        const Index count = std::min(tile_rows, z.rows() - first);
        auto tile = tile_of(state, worker, count);
        detail::multiply_with_bias<Scalar>(tile, z.middleRows(first, count), weight_.value,
                                           bias_.value.data());
        detail::run_kernel(detail::TanhSums<Scalar>{count, hidden(), detail::strided_rows(tile),
                                                    sums, query_.value.data(), share,
                                                    sums + hidden()});
        detail::run_kernel(
            detail::Mapping<Scalar>{detail::Formula::affine, hidden(), sums, sums, share});
        multiply<Scalar>(Eigen::Map<Matrix<Scalar>>(sums + 2 * hidden(), width(), hidden()),
                         z.middleRows(first, count), tile, {.transpose_left = true});
        multiply<Scalar>(z_gradient.middleRows(first, count), tile, state.transposed_weight.view());
        detail::run_kernel(detail::RowTransfer<Scalar>{first,
                                                       first + count,
                                                       width(),
                                                       {detail::strided_rows(output_gradient)},
                                                       {detail::strided_rows(z_gradient)},
                                                       true,
                                                       static_cast<Scalar>(state.beta[r])});
    }

    void add_gradients(const ConstMatrixRef<Scalar>& partial) {
        detail::add_column_sums<Scalar>(query_.gradient.data(), partial.leftCols(hidden()));
        detail::add_column_sums<Scalar>(bias_.gradient.data(),
                                        partial.middleCols(hidden(), hidden()));
        detail::add_column_sums<Scalar>(weight_.gradient.data(),
                                        partial.rightCols(width() * hidden()));
    }

    Parameter<Scalar> weight_;  // F: width x hidden
    Parameter<Scalar> bias_;
    Parameter<Scalar> query_;
    Parameter<Scalar> beta_;
};

}  // namespace hgnn
