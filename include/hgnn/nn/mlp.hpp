// Dense layers with an activation between each two.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/linear.hpp"

namespace hgnn {

template <Real Number>
class Mlp {
public:
    using Scalar = Number;

    struct State {
        [[nodiscard]] ConstMatrixRef<Scalar> output() const { return outputs.back().view(); }

        std::vector<Buffer<Scalar>> outputs;
        std::array<Buffer<Scalar>, 2> gradients;
    };

    /// `widths` are the input's and then each layer's. `last` follows the last layer.
    Mlp(const std::string& name, const std::vector<Index>& widths, Activation last, Random& random,
        Activation between = Activation::relu)
        : last_(last), between_(between) {
        detail::require(widths.size() >= 2, "an MLP needs the widths of its input and its output");
        for (std::size_t n = 0; n + 1 < widths.size(); ++n) {
            layers_.emplace_back(detail::concat(name, '.', n),
                                 detail::require_width(widths[n], "a layer's width"),
                                 detail::require_width(widths[n + 1], "a layer's width"), random);
        }
    }

    /// The output, which lies in `state`.
    ConstMatrixRef<Scalar> forward(const ConstMatrixRef<Scalar>& input, State& state) const {
        state.outputs.resize(layers_.size());
        for (std::size_t n = 0; n < layers_.size(); ++n) {
            auto output = state.outputs[n].resize(input.rows(), layers_[n].out());
            layers_[n].forward(input_of(n, input, state), output);
            detail::activate(activation(n), output.size(), output.data());
        }
        return state.output();
    }

    /// The input's gradient, which lies in `state`.
    ConstMatrixRef<Scalar> backward(const ConstMatrixRef<Scalar>& input, State& state,
                                    const ConstMatrixRef<Scalar>& output_gradient) {
        detail::require(state.outputs.size() == layers_.size(), "backward needs a forward pass");
        detail::require_shape(output_gradient, input.rows(), layers_.back().out(),
                              "the output's gradient");
        auto& [gradient, next] = state.gradients;
        gradient.resize(input.rows(), output_gradient.cols()) = output_gradient;
        for (std::size_t n = layers_.size(); n-- > 0; std::swap(gradient, next)) {
            detail::scale_by_slope(activation(n), state.outputs[n], gradient);
            layers_[n].backward(input_of(n, input, state), gradient.view(),
                                next.resize(input.rows(), layers_[n].in()));
        }
        return gradient.view();
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& layer : self.layers_) {
            Linear<Scalar>::visit_parameters(layer, visit);
        }
    }

private:
    [[nodiscard]] Activation activation(std::size_t n) const {
        return n + 1 == layers_.size() ? last_ : between_;
    }

    static ConstMatrixRef<Scalar> input_of(std::size_t n, const ConstMatrixRef<Scalar>& input,
                                           const State& state) {
        return n == 0 ? input : ConstMatrixRef<Scalar>(state.outputs[n - 1].view());
    }

    Activation last_;
    Activation between_;
    std::vector<Linear<Scalar>> layers_;
};

}  // namespace hgnn
