// An operation of your own, for a composed model: a forward pass and a backward pass.
//
//     struct Square {
//         static constexpr const char* name = "square";
//         static void forward(auto& call) { call.output() = call.input(0).cwiseAbs2(); }
//         static void backward(auto& call) {
//             call.input_gradient(0) += 2 * call.input(0).cwiseProduct(call.gradient());
//         }
//     };
//     const nn::Tensor y = nn::apply(Square(), {x}, x.cols());
#pragma once

#include <concepts>
#include <initializer_list>

#include "hgnn/nn/tape/tape.hpp"

namespace hgnn::nn {

/// Both passes take a Call in float, and in double for check_gradient.
template <class T>
concept Operation = requires(const T& operation, Call<float>& narrow, Call<double>& wide) {
    { T::name } -> std::convertible_to<const char*>;
    operation.forward(narrow);
    operation.backward(narrow);
    operation.forward(wide);
    operation.backward(wide);
};

/// It runs after the forward function has returned, so it must not point to that function's
/// variables. The result has the rows of the first input, and `cols` columns.
template <Operation Own>
Tensor apply(const Own& operation, std::initializer_list<Tensor> inputs, Index cols) {
    detail::require(inputs.size() > 0 && cols >= 0, "`", Own::name,
                    "` needs an input, and a width of at least 0");
    return detail::record(operation, inputs, cols);
}

}  // namespace hgnn::nn
