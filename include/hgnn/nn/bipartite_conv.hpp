// GraphConv from one set of vertices to another, each with its own width:
//
//     h'_v = activation([h_v, sum_w a_vw s_w] W + b)
#pragma once

#include <string>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/propagate.hpp"

namespace hgnn {

struct BipartiteConvOptions {
    Index own = 1;   ///< the width of h
    Index sent = 1;  ///< the width of s
    Index out = 1;
    Activation activation = Activation::identity;
};

template <Real Number>
class BipartiteConv {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> output;  // h': receivers x out
        Buffer<Scalar> stack;   // [h, A s]
        Buffer<Scalar> sum_gradient;
        Buffer<Scalar> stack_gradient;
        Buffer<Scalar> scratch;
    };

    BipartiteConv(const std::string& name, const BipartiteConvOptions& options, Random& random)
        : options_(options),
          linear_(name,
                  detail::require_width(options.own, "the receivers' width") +
                      detail::require_width(options.sent, "the senders' width"),
                  detail::require_width(options.out, "the output's width"), random) {}

    /// relation: receivers x senders. Fills state.output.
    void forward(const Propagation<Scalar>& relation, const ConstMatrixRef<Scalar>& own,
                 const ConstMatrixRef<Scalar>& sent, State& state) const {
        detail::require_shape(own, relation.forward.rows(), options_.own, "the receivers' state");
        auto stack = state.stack.resize(own.rows(), linear_.in());
        stack.leftCols(options_.own) = own;
        detail::propagate<Scalar>(relation, sent, stack.rightCols(options_.sent));
        auto output = state.output.resize(own.rows(), options_.out);
        linear_.forward(stack, output);
        detail::activate(options_.activation, output.size(), output.data());
    }

    /// Adds to the gradients of both inputs.
    void backward(const Propagation<Scalar>& relation, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient, MatrixRef<Scalar> own_gradient,
                  const MatrixRef<Scalar>& sent_gradient) {
        const Index rows = state.output.rows();
        detail::require_shape(output_gradient, rows, options_.out, "the output's gradient");
        detail::require_shape(own_gradient, rows, options_.own, "the receivers' gradient");
        state.sum_gradient.resize(rows, options_.out) = output_gradient;
        detail::scale_by_slope(options_.activation, state.output, state.sum_gradient);
        auto stack_gradient = state.stack_gradient.resize(rows, linear_.in());
        linear_.backward(state.stack.view(), state.sum_gradient.view(), stack_gradient);
        own_gradient += stack_gradient.leftCols(options_.own);
        detail::propagate_backward<Scalar>(relation, stack_gradient.rightCols(options_.sent),
                                           state.scratch, sent_gradient);
    }

    /// The weight, with the rows for h above those for the sum, and the bias.
    static void visit_parameters(auto& self, const auto& visit) {
        Linear<Scalar>::visit_parameters(self.linear_, visit);
    }

private:
    BipartiteConvOptions options_;
    Linear<Scalar> linear_;
};

}  // namespace hgnn
