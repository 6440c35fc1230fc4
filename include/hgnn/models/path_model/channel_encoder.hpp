// A dense layer on some columns of a wide, fixed matrix: h = ReLU(scale (x - shift) W + b).
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/nn/linear.hpp"

namespace hgnn::detail {

struct ChannelDropout {
    double input = 0;
    double output = 0;
};

template <Real Number>
class ChannelEncoder {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> input;
        Buffer<Scalar> output;
        Buffer<Scalar> gradient;  // of the output, which the caller sets before backward
    };

    ChannelEncoder(const std::string& name, Index in, Index out, const ChannelDropout& rates,
                   Random& random)
        : norm_(name, in), linear_(name, in, out, random), rates_(rates) {
        require_dropout_rate(rates.input);
        require_dropout_rate(rates.output);
        // A few columns cannot stand in for one another as thousands can.
        constexpr double half_rate_width = 4;
        rates_.input *= static_cast<double>(in) / (static_cast<double>(in) + half_rate_width);
    }

    /// Centres the columns, and gives the rows a fixed mean length. A mean over many neighbours
    /// hardly varies, and would otherwise count for nothing. One scale serves all columns, since
    /// their own would blow up rare words.
    void calibrate(const Moments& moments) {
        constexpr double length = 16;
        const double spread = (moments.mean_square() - moments.mean().square()).sum();
        const bool varies = spread > 1e-9 * moments.mean_square().sum() + 1e-30;
        norm_.shift.value = moments.mean().template cast<Scalar>();
        norm_.scale.value.setConstant(static_cast<Scalar>(varies ? length / std::sqrt(spread) : 0));
    }

    /// The mean of the rows that it was calibrated on.
    [[nodiscard]] const Matrix<Scalar>& centre() const { return norm_.shift.value; }

    /// `places` are as dropout takes them.
    void forward(const ConstMatrixRef<Scalar>& all, std::span<const Vertex> rows, const Pass& pass,
                 State& state, std::span<const Vertex> places = {}) const {
        auto input = state.input.resize(std::ssize(rows), all.cols());
        run_kernel(
            DropRows<Scalar>{0,
                             input.rows(),
                             all.cols(),
                             {strided_rows(all), rows.data()},
                             strided_rows(input),
                             places.empty() ? nullptr : places.data(),
                             dropout_mask(pass.training ? rates_.input : 0, pass.part(0).seed),
                             norm_.shift.value.data(),
                             norm_.scale.value.data()});
        auto output = state.output.resize(input.rows(), linear_.out());
        linear_.forward(input, output);
        activate(Activation::relu, output.size(), output.data());
        dropout<Scalar>(output, rates_.output, pass.part(1), places);
    }

    /// The output is positive just where ReLU and dropout both let it through.
    void backward(const Pass& pass, State& state) {
        require_shape(state.gradient, state.output.rows(), state.output.cols(), "the gradient");
        const auto scale = static_cast<Scalar>(pass.training ? 1 / (1 - rates_.output) : 1);
        auto gradient = state.gradient.view();
        run_kernel(Slopes<Scalar>{Formula::relu, gradient.size(), state.output.view().data(),
                                  gradient.data(), gradient.data(), scale});
        linear_.backward(state.input.view(), state.gradient.view());
    }

    static void visit_parameters(auto& self, const auto& visit) {
        FixedNorm<Scalar>::visit_parameters(self.norm_, visit);
        Linear<Scalar>::visit_parameters(self.linear_, visit);
    }

private:
    FixedNorm<Scalar> norm_;
    Linear<Scalar> linear_;
    ChannelDropout rates_;
};

}  // namespace hgnn::detail
