// GraphConv (Morris et al., AAAI 2019), with a weight per relation. a_vw is the edge's value.
//
//     h'_v = activation(h_v W_0 + sum_r (sum_w a_vw h_w) W_r + b)
#pragma once

#include <optional>
#include <span>
#include <string>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/propagate.hpp"

namespace hgnn {

struct GraphConvOptions {
    Index out = 32;
    Index relations = 1;
    Activation activation = Activation::relu;
};

template <Real Number>
class GraphConv {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> output;  // h': vertices x out
        Buffer<Scalar> stack;   // [h, A_1 h, ...], which meets all the W in one product
        Buffer<Scalar> sum_gradient;
        Buffer<Scalar> stack_gradient;
        Buffer<Scalar> scratch;
    };

    GraphConv(const std::string& name, Index in, const GraphConvOptions& options, Random& random)
        : options_(checked(options)),
          linear_(name, (1 + options.relations) * in, options.out, random) {}

    [[nodiscard]] Index out() const { return options_.out; }

    /// Fills state.output.
    void forward(std::span<const Propagation<Scalar>> relations,
                 const ConstMatrixRef<Scalar>& input, const Pass& /*pass*/, State& state) const {
        detail::require_relations(std::ssize(relations), options_.relations);
        detail::stack_neighbor_sums<Scalar>(relations, input, state.stack);
        auto output = state.output.resize(input.rows(), out());
        linear_.forward(state.stack.view(), output);
        detail::activate(options_.activation, output.size(), output.data());
    }

    /// Adds to `input_gradient`, where it is given.
    void backward(std::span<const Propagation<Scalar>> relations,
                  const ConstMatrixRef<Scalar>& input, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient,
                  std::optional<MatrixRef<Scalar>> input_gradient = {}) {
        detail::require_relations(std::ssize(relations), options_.relations);
        auto gradient = state.sum_gradient.resize(input.rows(), out());
        detail::require_shape(output_gradient, input.rows(), out(), "the output's gradient");
        gradient = output_gradient;
        detail::scale_by_slope(options_.activation, state.output, state.sum_gradient);
        if (!input_gradient) {
            linear_.backward(state.stack.view(), gradient);
            return;
        }
        const Index width = input.cols();
        auto stack_gradient = state.stack_gradient.resize(input.rows(), linear_.in());
        linear_.backward(state.stack.view(), gradient, stack_gradient);
        detail::require_shape(*input_gradient, input.rows(), width, "the input's gradient");
        *input_gradient += stack_gradient.leftCols(width);
        for (Index r = 0; r < options_.relations; ++r) {
            detail::propagate_backward<Scalar>(relations[r],
                                               stack_gradient.middleCols((1 + r) * width, width),
                                               state.scratch, *input_gradient);
        }
    }

    /// The weight, with W_0 above W_1 and so on, and the bias.
    static void visit_parameters(auto& self, const auto& visit) {
        Linear<Scalar>::visit_parameters(self.linear_, visit);
    }

private:
    static GraphConvOptions checked(const GraphConvOptions& options) {
        detail::require_width(options.out, "the hidden width");
        detail::require_width(options.relations, "the number of relations");
        return options;
    }

    GraphConvOptions options_;
    Linear<Scalar> linear_;
};

}  // namespace hgnn
