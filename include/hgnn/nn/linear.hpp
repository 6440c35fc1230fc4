// A dense layer: y = x W + b.
#pragma once

#include <optional>
#include <string>

#include "hgnn/core/dense.hpp"
#include "hgnn/nn/parameter.hpp"

namespace hgnn {

template <Real Number>
class Linear {
public:
    using Scalar = Number;

    Linear(const std::string& name, Index in, Index out, Random& random)
        : weight_(glorot<Scalar>(name + ".weight", in, out, random)),
          bias_(name + ".bias", 1, out) {}

    [[nodiscard]] Index in() const { return weight_.value.rows(); }
    [[nodiscard]] Index out() const { return weight_.value.cols(); }

    /// input: n x in; output: n x out.
    void forward(const ConstMatrixRef<Scalar>& input, MatrixRef<Scalar> output) const {
        multiply<Scalar>(output, input, weight_.value);
        detail::parallel_rows(output.rows(), out(), [&](Index i) {
            detail::add_scaled(out(), detail::row_data(output, i), Scalar{1}, bias_.value.data());
        });
    }

    /// Overwrites `input_gradient`, where it is given.
    void backward(const ConstMatrixRef<Scalar>& input,
                  const ConstMatrixRef<Scalar>& output_gradient,
                  std::optional<MatrixRef<Scalar>> input_gradient = {}) {
        multiply<Scalar>(weight_.gradient, input, output_gradient,
                         {.transpose_left = true, .accumulate = true});
        detail::add_column_sums<Scalar>(bias_.gradient.data(), output_gradient);
        if (input_gradient) {
            multiply<Scalar>(*input_gradient, output_gradient, weight_.value,
                             {.transpose_right = true});
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.weight_);
        visit(self.bias_);
    }

private:
    Parameter<Scalar> weight_;
    Parameter<Scalar> bias_;
};

}  // namespace hgnn
