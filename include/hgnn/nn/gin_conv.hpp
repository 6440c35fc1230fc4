// The layer of the graph isomorphism network (Xu et al., ICLR 2019). a_vw is the edge's value.
//
//     h'_v = MLP((1 + epsilon) h_v + sum_w a_vw h_w)
//
// The MLP is twice a dense layer, batch normalisation and ReLU. With several relations, it reads
// their sums side by side.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/batch_norm.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/propagate.hpp"

namespace hgnn {

struct GinConvOptions {
    Index out = 32;
    Index relations = 1;
    bool learn_epsilon = false;  ///< if not, it stays 0
};

template <Real Number>
class GinConv {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> output;  // h': vertices x out
        Buffer<Scalar> sums;    // vertices x (relations x in)
        Buffer<Scalar> hidden;
        std::array<typename BatchNorm<Scalar>::State, 2> norms;
        Buffer<Scalar> output_gradient;
        Buffer<Scalar> hidden_gradient;
        Buffer<Scalar> sum_gradient;
        Buffer<Scalar> scratch;
    };

    GinConv(const std::string& name, Index in, const GinConvOptions& options, Random& random)
        : relations_(detail::require_width(options.relations, "the number of relations")),
          epsilon_(name + ".epsilon", 1, 1),
          linears_{{{name + ".dense.0", relations_ * in,
                     detail::require_width(options.out, "the hidden width"), random},
                    {name + ".dense.1", options.out, options.out, random}}},
          norms_{{{name + ".norm.0", options.out}, {name + ".norm.1", options.out}}} {
        epsilon_.learned = options.learn_epsilon;
    }

    [[nodiscard]] Index out() const { return linears_[1].out(); }

    /// Fills state.output.
    void forward(std::span<const Propagation<Scalar>> relations,
                 const ConstMatrixRef<Scalar>& input, const Pass& pass, State& state) const {
        detail::require_relations(std::ssize(relations), relations_);
        auto sums = state.sums.resize(input.rows(), relations_ * input.cols());
        for (Index r = 0; r < relations_; ++r) {
            auto sum = sums.middleCols(r * input.cols(), input.cols());
            detail::propagate<Scalar>(relations[r], input, sum);
            add_own(sum, input);
        }
        const auto dense = [&](int n, const Buffer<Scalar>& from, Buffer<Scalar>& to) {
            auto values = to.resize(input.rows(), out());
            linears_[n].forward(from.view(), values);
            norms_[n].forward(values, pass, state.norms[n]);
            detail::activate(Activation::relu, values.size(), values.data());
        };
        dense(0, state.sums, state.hidden);
        dense(1, state.hidden, state.output);
    }

    /// After a training pass. Adds to `input_gradient`, where it is given.
    void backward(std::span<const Propagation<Scalar>> relations,
                  const ConstMatrixRef<Scalar>& input, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient,
                  std::optional<MatrixRef<Scalar>> input_gradient = {}) {
        detail::require_relations(std::ssize(relations), relations_);
        detail::require_shape(output_gradient, input.rows(), out(), "the output's gradient");
        const auto dense = [&](int n, const Buffer<Scalar>& from, const Buffer<Scalar>& to,
                               Buffer<Scalar>& gradient,
                               std::optional<MatrixRef<Scalar>> from_gradient) {
            detail::scale_by_slope(Activation::relu, to, gradient);
            norms_[n].backward(state.norms[n], gradient.view());
            linears_[n].backward(from.view(), gradient.view(), std::move(from_gradient));
        };
        state.output_gradient.resize(input.rows(), out()) = output_gradient;
        dense(1, state.hidden, state.output, state.output_gradient,
              state.hidden_gradient.resize(input.rows(), out()));
        if (!input_gradient && !epsilon_.learned) {
            dense(0, state.sums, state.hidden, state.hidden_gradient, {});
            return;
        }
        auto sum_gradient = state.sum_gradient.resize(input.rows(), relations_ * input.cols());
        dense(0, state.sums, state.hidden, state.hidden_gradient, sum_gradient);
        for (Index r = 0; r < relations_; ++r) {
            const auto gradient = sum_gradient.middleCols(r * input.cols(), input.cols());
            for (Index i = 0; epsilon_.learned && i < input.rows(); ++i) {
                epsilon_.gradient(0, 0) += detail::dot(input.cols(), detail::row_data(gradient, i),
                                                       detail::row_data(input, i));
            }
            if (input_gradient) {
                detail::propagate_backward<Scalar>(relations[r], gradient, state.scratch,
                                                   *input_gradient);
                add_own(*input_gradient, gradient);
            }
        }
    }

    void after_step(const State& state) {
        norms_[0].after_step(state.norms[0]);
        norms_[1].after_step(state.norms[1]);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.epsilon_);
        for (const int n : {0, 1}) {
            Linear<Scalar>::visit_parameters(self.linears_[n], visit);
            BatchNorm<Scalar>::visit_parameters(self.norms_[n], visit);
        }
    }

private:
    /// to += (1 + epsilon) from
    void add_own(MatrixRef<Scalar> to, const ConstMatrixRef<Scalar>& from) const {
        detail::parallel_rows(to.rows(), to.cols(), [&](Index i) {
            detail::add_scaled(to.cols(), detail::row_data(to, i), 1 + epsilon_.value(0, 0),
                               detail::row_data(from, i));
        });
    }

    Index relations_;
    Parameter<Scalar> epsilon_;
    std::array<Linear<Scalar>, 2> linears_;
    std::array<BatchNorm<Scalar>, 2> norms_;
};

}  // namespace hgnn
