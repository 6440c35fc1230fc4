// A small dense network for columns of unlike kinds, many of which say nothing.
#pragma once

#include <string>

#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/mlp.hpp"

namespace hgnn::detail {

struct TableNetworkOptions {
    Index hidden;
    double dropout;  // on the columns
    double hidden_dropout;
};

/// output = MLP(ELU(x W + b)), with dropout on x and on the hidden layer.
template <Real Number>
class TableNetwork {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> input;  // which the caller sets before forward
        Buffer<Scalar> hidden;
        Buffer<Scalar> kept;  // the same after dropout
        Buffer<Scalar> gradient;
        typename Mlp<Scalar>::State head;
    };

    TableNetwork(const std::string& name, Index in, Index out, const TableNetworkOptions& options, Random& random)
        : options_(options),
          first_(name + ".first", in, require_width(options.hidden, "the hidden width"), random),
          head_(name + ".head", {options.hidden, options.hidden, out}, Activation::identity, random, Activation::elu) {
        require_dropout_rate(options.dropout);
        require_dropout_rate(options.hidden_dropout);
        // Random weights on thousands of columns are noise that few examples could never train away.
        Linear<Scalar>::visit_parameters(first_, [](auto& parameter) { parameter.value *= Scalar(INIT); });
    }

    ConstMatrixRef<Scalar> forward(const Pass& pass, State& state) const {
        dropout<Scalar>(state.input.view(), options_.dropout, pass.part(0));
        auto hidden = state.hidden.resize(state.input.rows(), options_.hidden);
        first_.forward(state.input.view(), hidden);
        activate(ACT, hidden.size(), hidden.data());
        state.kept.resize(hidden.rows(), hidden.cols()) = hidden;
        dropout<Scalar>(state.kept.view(), options_.hidden_dropout, pass.part(1));
        return head_.forward(state.kept.view(), state.head);
    }

    void backward(const Pass& pass, State& state, const ConstMatrixRef<Scalar>& output_gradient) {
        state.gradient.resize(state.kept.rows(), state.kept.cols()) = head_.backward(state.kept.view(), state.head, output_gradient);
        dropout<Scalar>(state.gradient.view(), options_.hidden_dropout, pass.part(1));
        scale_by_slope(ACT, state.hidden, state.gradient);
        first_.backward(state.input.view(), state.gradient.view());
    }

    static void visit_parameters(auto& self, const auto& visit) {
        Linear<Scalar>::visit_parameters(self.first_, visit);
        Mlp<Scalar>::visit_parameters(self.head_, visit);
    }

private:
    TableNetworkOptions options_;
    Linear<Scalar> first_;
    Mlp<Scalar> head_;
};

}  // namespace hgnn::detail
