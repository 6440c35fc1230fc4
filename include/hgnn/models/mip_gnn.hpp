// MIP-GNN (Khalil, Morris and Lodi, AAAI 2022) predicts which binary variables are 1 in good
// solutions. After an MLP for each kind of vertex, each layer computes
//
//     a = sigmoid(MLP(v))                         a tentative assignment
//     r = m softmax(MLP(asinh(A a - b)))          over the m constraints: MWU's weights
//     c = EntryConv(c, Dense[v, a]),  v = EntryConv(v, Dense[c, r])
//
// and a head reads the variables' states of all layers. The factor m and the asinh keep r the same
// size on programs of any size.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/models/model.hpp"
#include "hgnn/nn/column_softmax.hpp"
#include "hgnn/nn/entry_conv.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/opt/biases.hpp"
#include "hgnn/opt/mip_features.hpp"

namespace hgnn {

struct MipGnnOptions {
    Index hidden = 64;
    Index layers = 4;
    Index error_width = 8;  ///< of r
    std::uint64_t seed = 0;
    bool relaxation = false;  ///< whether it also reads the solution of the linear relaxation

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("layers", self.layers);
        visit("error_width", self.error_width);
        visit("seed", self.seed);
        visit("relaxation", self.relaxation, self.relaxation);
    }
};

namespace detail {

template <Real Scalar>
class MipLayer {
public:
    using Ref = ConstMatrixRef<Scalar>;

    struct State {
        typename Mlp<Scalar>::State assign, error, from_variables, from_constraints;
        typename EntryConv<Scalar>::State to_constraints, to_variables;
        Buffer<Scalar> variables;    // [v, a]
        Buffer<Scalar> constraints;  // [c, r]
        Matrix<Scalar> residuals;
        Matrix<Scalar> squashed;
        Matrix<Scalar> weights;  // r / m
        Buffer<Scalar> gradient;
    };

    MipLayer(const std::string& name, const MipGnnOptions& options, Random& random)
        : width_(options.hidden),
          assign_(name + ".assign", {width_, width_, 1}, Activation::identity, random),
          error_(name + ".error", {1, options.error_width, options.error_width},
                 Activation::identity, random),
          from_variables_(name + ".from_variables", {width_ + 1, width_}, Activation::relu, random),
          from_constraints_(name + ".from_constraints", {width_ + options.error_width, width_},
                            Activation::relu, random),
          to_constraints_(name + ".to_constraints", {width_, false, true}, random),
          to_variables_(name + ".to_variables", {width_, false, true}, random) {}

    /// The new c and v are the outputs of state.to_constraints and state.to_variables. The old c
    /// may lie there too, since it is read before it is written.
    void forward(const MipFeatures<Scalar>& input, const Ref& v, const Ref& c, State& state) const {
        auto variables = state.variables.resize(v.rows(), width_ + 1);
        variables.leftCols(width_) = v;
        variables.rightCols(1) = (1 + (-assign_.forward(v, state.assign).array()).exp()).inverse();
        state.residuals.resize(c.rows(), 1);
        aggregate(input.entries, ScaledRows<Scalar>{variables.rightCols(1)},
                  RowSum<Scalar>(state.residuals));
        state.residuals -= input.b;
        state.squashed = state.residuals.array().asinh();
        column_softmax<Scalar>(state.weights = error_.forward(state.squashed, state.error));

        auto constraints = state.constraints.resize(c.rows(), width_ + state.weights.cols());
        constraints.leftCols(width_) = to_constraints_.forward(
            input.entries, c, from_variables_.forward(variables, state.from_variables),
            state.to_constraints);
        constraints.rightCols(state.weights.cols()) = static_cast<Scalar>(c.rows()) * state.weights;
        to_variables_.forward(input.transposed, v,
                              from_constraints_.forward(constraints, state.from_constraints),
                              state.to_variables);
    }

    /// Takes the gradients of the new v and c, and adds to `v_gradient` that of the old v.
    /// `c_gradient` becomes that of the old c.
    void backward(const MipFeatures<Scalar>& input, State& state, const Ref& new_v_gradient,
                  MatrixRef<Scalar> v_gradient, Matrix<Scalar>& c_gradient) {
        const Index rows = c_gradient.rows();
        const auto zero = [&](Index count) {
            return state.gradient.resize(count, width_).setZero();
        };
        to_variables_.backward(input.transposed, input.entries, state.from_constraints.output(),
                               state.to_variables, new_v_gradient, v_gradient, zero(rows));
        const Ref constraints = from_constraints_.backward(
            state.constraints.view(), state.from_constraints, state.gradient.view());
        const Matrix<Scalar> new_c_gradient = c_gradient + constraints.leftCols(width_);
        to_constraints_.backward(input.entries, input.transposed, state.from_variables.output(),
                                 state.to_constraints, new_c_gradient, c_gradient.setZero(),
                                 zero(v_gradient.rows()));
        const Ref variables = from_variables_.backward(state.variables.view(), state.from_variables,
                                                       state.gradient.view());

        Matrix<Scalar> weights =
            static_cast<Scalar>(rows) * constraints.rightCols(state.weights.cols());
        column_softmax_backward<Scalar>(state.weights, weights);
        const Matrix<Scalar> residuals =
            error_.backward(state.squashed, state.error, weights).array() /
            (1 + state.residuals.array().square()).sqrt();
        Matrix<Scalar> assignment(v_gradient.rows(), 1);
        aggregate(input.transposed, ScaledRows<Scalar>{residuals}, RowSum<Scalar>(assignment));
        const auto saved = state.variables.view();
        assignment = (assignment + variables.rightCols(1)).array() * saved.rightCols(1).array() *
                     (1 - saved.rightCols(1).array());
        v_gradient += variables.leftCols(width_) +
                      assign_.backward(saved.leftCols(width_), state.assign, assignment);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto* mlp :
             {&self.assign_, &self.error_, &self.from_variables_, &self.from_constraints_}) {
            Mlp<Scalar>::visit_parameters(*mlp, visit);
        }
        EntryConv<Scalar>::visit_parameters(self.to_constraints_, visit);
        EntryConv<Scalar>::visit_parameters(self.to_variables_, visit);
    }

private:
    Index width_;
    Mlp<Scalar> assign_;
    Mlp<Scalar> error_;
    Mlp<Scalar> from_variables_;
    Mlp<Scalar> from_constraints_;
    EntryConv<Scalar> to_constraints_;
    EntryConv<Scalar> to_variables_;
};

}  // namespace detail

template <Real Number>
class MipGnn {
public:
    using Scalar = Number;
    using Batch = MipFeatures<Scalar>;

    struct State {
        typename Mlp<Scalar>::State variable_encoder, constraint_encoder, head;
        std::vector<typename detail::MipLayer<Scalar>::State> layers;
        Buffer<Scalar> states;  // [v_0, ..., v_L]
        Buffer<Scalar> state_gradient;
    };

    using Options = MipGnnOptions;

    static constexpr std::string_view name = "mip_gnn";

    explicit MipGnn(const MipGnnOptions& options = {}) : MipGnn(options, Random(options.seed)) {}

    [[nodiscard]] const MipGnnOptions& options() const { return options_; }

    [[nodiscard]] Batch features(const Program& program) const {
        return Batch(program, options_.relaxation);
    }

    /// A logit for each variable.
    ConstMatrixRef<Scalar> forward(const Batch& input, const Pass& /*pass*/, State& state) const {
        state.layers.resize(layers_.size());
        return logits_of(input, state);
    }

    void backward(const Batch& input, State& state, const ConstMatrixRef<Scalar>& logit_gradient) {
        auto states = state.state_gradient.resize(state.states.rows(), state.states.cols());
        states = head_.backward(state.states.view(), state.head, logit_gradient);
        Matrix<Scalar> c = Matrix<Scalar>::Zero(input.constraints.rows(), options_.hidden);
        for (Index n = options_.layers - 1; n >= 0; --n) {
            layers_[n].backward(input, state.layers[n], part(states, n + 1), part(states, n), c);
        }
        variable_encoder_.backward(input.variables, state.variable_encoder, part(states, 0));
        constraint_encoder_.backward(input.constraints, state.constraint_encoder, c);
    }

    /// The probability of a positive label for each binary variable.
    [[nodiscard]] Biases predict(const Program& program) const {
        State state;
        state.layers.resize(1);  // no backward pass follows
        const auto logits = logits_of(features(program), state);
        detail::require<NumericError>(logits.allFinite(), "the model's prediction is not finite");
        Biases biases(program.variables());
        for (Index i = 0; i < program.variables(); ++i) {
            if (program.is_binary(i)) {
                biases[i] = detail::sigmoid(logits(i, 0));
            }
        }
        return biases;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto* mlp : {&self.variable_encoder_, &self.constraint_encoder_, &self.head_}) {
            Mlp<Scalar>::visit_parameters(*mlp, visit);
        }
        for (auto& layer : self.layers_) {
            detail::MipLayer<Scalar>::visit_parameters(layer, visit);
        }
    }

private:
    MipGnn(const MipGnnOptions& options, Random random)
        : options_(checked(options)),
          variable_encoder_(
              "variables",
              {options.relaxation ? Batch::relaxed_variable_width : Batch::variable_width,
               options.hidden, options.hidden},
              Activation::identity, random),
          constraint_encoder_(
              "constraints",
              {options.relaxation ? Batch::relaxed_constraint_width : Batch::constraint_width,
               options.hidden, options.hidden},
              Activation::identity, random),
          head_("head", {(1 + options.layers) * options.hidden, options.hidden, 1},
                Activation::identity, random) {
        for (Index n = 0; n < options.layers; ++n) {
            layers_.emplace_back(detail::concat("layer.", n), options, random);
        }
    }

    static MipGnnOptions checked(const MipGnnOptions& options) {
        detail::require_between(options.layers, 1, 64, "the number of layers");
        detail::require_between(options.hidden, 1, 4096, "the hidden width");
        return options;
    }

    /// `state.layers` has a state for each layer, or one that all use in turn.
    ConstMatrixRef<Scalar> logits_of(const Batch& input, State& state) const {
        const auto layer = [&](Index n) -> auto& { return state.layers[n % state.layers.size()]; };
        auto states = state.states.resize(input.outputs(), (1 + options_.layers) * options_.hidden);
        part(states, 0) = variable_encoder_.forward(input.variables, state.variable_encoder);
        const auto first = constraint_encoder_.forward(input.constraints, state.constraint_encoder);
        for (Index n = 0; n < options_.layers; ++n) {
            layers_[n].forward(input, part(states, n),
                               n == 0 ? first : layer(n - 1).to_constraints.output(), layer(n));
            part(states, n + 1) = layer(n).to_variables.output();
        }
        return head_.forward(states, state.head);
    }

    [[nodiscard]] auto part(Eigen::Map<Matrix<Scalar>>& states, Index n) const {
        return states.middleCols(n * options_.hidden, options_.hidden);
    }

    MipGnnOptions options_;
    Mlp<Scalar> variable_encoder_;
    Mlp<Scalar> constraint_encoder_;
    Mlp<Scalar> head_;
    std::vector<detail::MipLayer<Scalar>> layers_;
};

/// Binary cross-entropy over the variables that have a bias, against the labels bias > threshold
/// or, as in predict-and-search, against the biases themselves.
template <Real Scalar>
struct BiasLoss {
    double threshold = 0;  ///< tau
    bool soft = false;     ///< the biases themselves

    double operator()(const ConstMatrixRef<Scalar>& logits, const Biases& biases,
                      MatrixRef<Scalar> gradient) const {
        detail::require_shape(logits, std::ssize(biases), 1, "the column of logits");
        detail::require_shape(gradient, logits.rows(), 1, "the gradient of the logits");
        const double share =
            1 / static_cast<double>(logits.rows() -
                                    std::ranges::count(biases, std::optional<double>()));
        double loss = 0;
        gradient.setZero();
        for (Index i = 0; i < logits.rows(); ++i) {
            if (biases[i]) {
                const double label = soft ? *biases[i] : *biases[i] > threshold ? 1 : 0;
                const double logit = logits(i, 0);
                loss += share *
                        (label * detail::softplus(-logit) + (1 - label) * detail::softplus(logit));
                gradient(i, 0) = static_cast<Scalar>(share * ((1 - label) * detail::sigmoid(logit) -
                                                              label * detail::sigmoid(-logit)));
            }
        }
        return loss;
    }
};

}  // namespace hgnn
