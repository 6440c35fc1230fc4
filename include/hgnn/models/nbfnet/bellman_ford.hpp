// The layers of NBFNet, for one query with the vector q, on the vertices that it reaches.
//
// A vertex starts from the mean vector of the types of edges that it has, and the source adds q.
// With t its traits and w_s the layer's vector for the type s, a layer is
//
//     m_v = (sum over edges u -s-> v of h_u * w_s, plus q at the source) / sqrt(1 + degree of v)
//     h_v += relu(layer_norm([t_v, h_v, m_v] W))
//
// and the score is relu([t_v, h_v] U + b) a, where the caller makes b and the w_s from q.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "hgnn/models/nbfnet/reach.hpp"
#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/parameter.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn::detail {

/// Queries run side by side, so backward is const: each has gradients of its own, which
/// add_gradients then sums in a fixed order.
template <Real Number>
class BellmanFord {
public:
    using Scalar = Number;

    /// What depends on the query's type, or with Value = Scalar its gradient.
    template <class Value>
    struct Conditions {
        Value* query;                 ///< width
        Value* bias;                  ///< readout_width()
        std::vector<Value*> weights;  ///< steps x width, for each layer and then for the start
    };

    struct State {
        std::vector<Buffer<Scalar>> inputs;  ///< [t, h, m] of each layer, and [t, h] of the readout
        std::vector<Buffer<Scalar>> normalised;
        std::vector<Buffer<Scalar>> inverse_deviations;
        std::vector<Scalar> scales;             ///< of m
        Buffer<Scalar> hidden;                  ///< of the readout
        std::vector<Matrix<Scalar>> gradients;  ///< in the order of the parameters
    };

    struct Scratch {
        Buffer<Scalar> of_states;
        Buffer<Scalar> of_outputs;
        Buffer<Scalar> of_inputs;
    };

    BellmanFord(Index layers, Index width, Index steps, Random& random)
        : layers_(layers), width_(width), steps_(steps) {
        for (Index layer = 0; layer < layers; ++layer) {
            parameters_.push_back(glorot<Scalar>(concat("layer.", layer, ".weight"),
                                                 traits + 2 * width, width, random));
            parameters_.emplace_back(concat("layer.", layer, ".norm"), 2, width);
            parameters_.back().value.row(0).setOnes();  // the gain; the shift is below it
        }
        parameters_.push_back(glorot<Scalar>("readout.0", traits + width, readout_width(), random));
        parameters_.push_back(glorot<Scalar>("readout.1", 1, readout_width(), random));
    }

    [[nodiscard]] Index readout_width() const { return 2 * width_; }

    /// Writes a score for each vertex of `reach`.
    void forward(const Reach<Scalar>& reach, const Conditions<const Scalar>& given, State& state,
                 std::span<Scalar> scores) const {
        state.inputs.resize(layers_ + 1);
        state.normalised.resize(layers_);
        state.inverse_deviations.resize(layers_);
        state.scales.resize(reach.vertices.size());
        for (Index v = 0; v < reach.traits.rows(); ++v) {
            state.scales[v] = std::exp(-reach.traits(v, 0) / 2);
        }
        for (Index layer = 0; layer <= layers_; ++layer) {
            const Index rows = reach.sizes[std::min(layer + 1, layers_)];
            auto input =
                state.inputs[layer].resize(rows, traits + (layer < layers_ ? 2 : 1) * width_);
            input.template leftCols<traits>() = reach.traits.topRows(rows);
            for (Index v = layer == 0 ? 0 : reach.sizes[layer]; v < rows; ++v) {
                start(reach.kinds.row(v), given.weights[layers_], row_data(input, v) + traits);
            }
        }
        add_scaled(width_, state.inputs[0].view().data() + traits, Scalar{1}, given.query);
        for (Index layer = 0; layer < layers_; ++layer) {
            auto input = state.inputs[layer].view();
            auto messages = input.rightCols(width_);
            messages.setZero();
            std::copy_n(given.query, width_, messages.data());
            send_typed<Scalar>(reach.edges, input.block(0, traits, reach.sizes[layer], width_),
                               table(given.weights[layer]), messages);
            scale_rows(messages, state.scales);
            multiply<Scalar>(state.normalised[layer].resize(input.rows(), width_), input,
                             parameters_[2 * layer].value);
            update(layer, state);
        }
        auto hidden = state.hidden.resize(std::ssize(scores), readout_width());
        multiply_with_bias<Scalar>(hidden, state.inputs[layers_].view(),
                                   parameters_[2 * layers_].value, given.bias);
        activate(Activation::relu, hidden.size(), hidden.data());
        run_kernel(RowDots<Scalar>{0,
                                   hidden.rows(),
                                   1,
                                   hidden.cols(),
                                   {strided_rows(hidden)},
                                   {{parameters_.back().value.data()}},
                                   {scores.data(), 1}});
    }

    /// Adds to `conditions`. With `importances`, it also adds there, for each edge, how the scores
    /// would change with a factor on its messages.
    void backward(const Reach<Scalar>& reach, const Conditions<const Scalar>& given, State& state,
                  std::span<const Scalar> score_gradient, const Conditions<Scalar>& conditions,
                  Scratch& scratch, std::span<Scalar> importances = {}) const {
        state.gradients.resize(parameters_.size());
        for (std::size_t n = 0; n < parameters_.size(); ++n) {
            state.gradients[n].setZero(parameters_[n].value.rows(), parameters_[n].value.cols());
        }
        readout_backward(state, score_gradient, conditions.bias, scratch);
        auto of_states = scratch.of_states.view();
        for (Index layer = layers_; layer-- > 0;) {
            const auto input = state.inputs[layer].view();
            update_backward(layer, state, scratch);
            multiply<Scalar>(state.gradients[2 * layer], input, scratch.of_outputs.view(),
                             {.transpose_left = true});
            const Matrix<Scalar>& weight = parameters_[2 * layer].value;
            multiply<Scalar>(of_states.topRows(input.rows()), scratch.of_outputs.view(),
                             weight.middleRows(traits, width_),
                             {.transpose_right = true, .accumulate = true});
            auto of_messages = scratch.of_inputs.resize(input.rows(), width_);
            multiply<Scalar>(of_messages, scratch.of_outputs.view(), weight.bottomRows(width_),
                             {.transpose_right = true});
            scale_rows(of_messages, state.scales);
            add_scaled(width_, conditions.query, Scalar{1}, of_messages.data());
            const auto senders = input.block(0, traits, reach.sizes[layer], width_);
            const auto weights = table(given.weights[layer]);
            send_typed_backward<Scalar>(
                reach.edges, senders, weights, of_messages, of_states,
                Eigen::Map<Matrix<Scalar>>(conditions.weights[layer], steps_, width_));
            for (Index v = 0, at = 0; !importances.empty() && v < senders.rows(); ++v) {
                for (const auto [column, type] : reach.edges.row(v)) {
                    importances[at++] +=
                        senders.row(v).cwiseProduct(weights.row(type)).dot(of_messages.row(column));
                }
            }
        }
        add_scaled(width_, conditions.query, Scalar{1}, of_states.data());
        for (Index v = 0; v < of_states.rows(); ++v) {
            const auto kinds = reach.kinds.row(v);
            for (const TypedEntry kind : kinds) {
                add_scaled(width_, conditions.weights[layers_] + kind.type * width_,
                           1 / static_cast<Scalar>(kinds.size()), row_data(of_states, v));
            }
        }
    }

    void add_gradients(const State& state) {
        for (std::size_t n = 0; n < parameters_.size(); ++n) {
            parameters_[n].gradient += state.gradients[n];
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& parameter : self.parameters_) {
            visit(parameter);
        }
    }

private:
    using P = Pack<Scalar>;
    static constexpr Index traits = Reach<Scalar>::trait_count;

    [[nodiscard]] Eigen::Map<const Matrix<Scalar>> table(const Scalar* weights) const {
        return {weights, steps_, width_};
    }

    void start(std::span<const TypedEntry> kinds, const Scalar* vectors, Scalar* state) const {
        map_packs(width_, state, [] { return P::all(0); });
        for (const TypedEntry kind : kinds) {
            add_scaled(width_, state, 1 / static_cast<Scalar>(kinds.size()),
                       vectors + kind.type * width_);
        }
    }

    void scale_rows(MatrixRef<Scalar> rows, const std::vector<Scalar>& scales) const {
        for (Index v = 0; v < rows.rows(); ++v) {
            const P scale = P::all(scales[v]);
            map_packs(width_, row_data(rows, v), [&](P x) { return x * scale; }, row_data(rows, v));
        }
    }

    [[nodiscard]] RowNorm<Scalar> norm(Index layer, State& state) const {
        const Index rows = state.normalised[layer].rows();
        const Scalar* gain = parameters_[2 * layer + 1].value.data();
        return {rows,
                width_,
                gain,
                gain + width_,
                strided_rows(state.normalised[layer].view()),
                state.inverse_deviations[layer].resize(rows, 1).data()};
    }

    /// Normalises the layer's product in place, and writes h into the next input.
    void update(Index layer, State& state) const {
        run_kernel(RowNormForward<Scalar>{norm(layer, state),
                                          strided_rows(state.normalised[layer].view()),
                                          rows_from(state.inputs[layer + 1].view(), traits),
                                          rows_from(state.inputs[layer].view(), traits)});
    }

    /// From the gradient of h to that of the layer's product. The shortcut leaves the former as it
    /// is.
    void update_backward(Index layer, State& state, Scratch& scratch) const {
        Scalar* of_gain = state.gradients[2 * layer + 1].data();
        run_kernel(RowNormBackward<Scalar>{
            norm(layer, state), strided_rows(scratch.of_states.view()),
            strided_rows(scratch.of_outputs.resize(state.normalised[layer].rows(), width_)),
            of_gain, of_gain + width_, true});
    }

    /// Starts Scratch::of_states.
    void readout_backward(State& state, std::span<const Scalar> score_gradient, Scalar* of_bias,
                          Scratch& scratch) const {
        const auto hidden = state.hidden.view();
        auto of_hidden = scratch.of_outputs.resize(hidden.rows(), hidden.cols());
        of_hidden.setZero();
        run_kernel(ScoresBackward<Scalar>{0,
                                          hidden.rows(),
                                          1,
                                          hidden.cols(),
                                          {strided_rows(hidden)},
                                          parameters_.back().value.data(),
                                          {score_gradient.data(), 1},
                                          {strided_rows(of_hidden)},
                                          state.gradients.back().data()});
        scale_by_slope(Activation::relu, hidden.size(), hidden.data(), of_hidden.data(),
                       of_hidden.data());
        run_kernel(
            ColumnSums<Scalar>{hidden.rows(), hidden.cols(), strided_rows(of_hidden), of_bias});
        multiply<Scalar>(state.gradients[2 * layers_], state.inputs[layers_].view(), of_hidden,
                         {.transpose_left = true});
        multiply<Scalar>(scratch.of_states.resize(hidden.rows(), width_), of_hidden,
                         parameters_[2 * layers_].value.bottomRows(width_),
                         {.transpose_right = true});
    }

    Index layers_;
    Index width_;
    Index steps_;

    std::vector<Parameter<Scalar>> parameters_;  // each layer's W and norm, and then U and a
};

}  // namespace hgnn::detail
