// A dense layer: y = x W + b.
#pragma once

#include <optional>
#include <string>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/core/algebra.hpp"
#include "hgnn/kernels/dense.hpp"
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
    void forward(const ConstMatrixRef<Scalar>& input, const MatrixRef<Scalar>& output) const {
        multiply<Scalar>(output, input, weight_.value);
        detail::add_to_each_row<Scalar>(output, bias_.value.data());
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

    /// The same, turning the gradient of the output into that of the input.
    void backward(const ConstMatrixRef<Scalar>& input, Buffer<Scalar>& gradient) {
        const Matrix<Scalar> of_output = gradient.view();
        backward(input, of_output, gradient.resize(input.rows(), in()));
    }

    /// As forward, for an input of which most is zero.
    void forward(const Relation<Weighted<Scalar>>& input, const MatrixRef<Scalar>& output) const {
        aggregate(input, ScaledRows<Scalar>{weight_.value}, RowSum<Scalar>(output));
        detail::add_to_each_row<Scalar>(output, bias_.value.data());
    }
    void backward(const Relation<Weighted<Scalar>>& input,
                  const ConstMatrixRef<Scalar>& output_gradient) {
        Matrix<Scalar> of_weight(in(), out());
        aggregate(transpose(input), ScaledRows<Scalar>{output_gradient}, RowSum<Scalar>(of_weight));
        weight_.gradient += of_weight;
        detail::add_column_sums<Scalar>(bias_.gradient.data(), output_gradient);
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
