// A dense layer: y = x W + b.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/nn/parameter.hpp"
#include "hgnn/ops/dense.hpp"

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
        detail::multiply_with_bias<Scalar>(output, input, weight_.value, bias_.value.data());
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
        detail::require_shape(input, input.rows(), in(), "the layer's input");
        detail::require_shape(output_gradient, input.rows(), out(), "the output's gradient");
        // Each task owns some rows of the weights, and adds to them in the order of the input's
        // rows.
        const Index tasks = std::clamp<Index>(input.entries() / 2048, 1, thread_count());
        detail::parallel_tasks(tasks, [&](Index task, int /*worker*/) {
            detail::run_kernel(detail::ColumnAdditions<Scalar>{
                {input.offsets().data(), input.columns().data(), 0, input.rows()},
                in() * task / tasks,
                in() * (task + 1) / tasks,
                out(),
                input.values().data(),
                detail::strided_rows(output_gradient),
                detail::strided_rows(weight_.gradient)});
        });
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
