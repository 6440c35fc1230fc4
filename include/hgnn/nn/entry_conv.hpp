// A convolution from one set of vertices to another whose messages read the entries:
//
//     s_v = sum_w ReLU(h_v U + x_w V + b + a_vw e),    h'_v = ReLU([h_v, s_v] W + c)
//
// A dense layer on each message would commute with the sum, and is a part of W.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/nn/mlp.hpp"
#include "hgnn/ops/relu_sum.hpp"

namespace hgnn {

struct EntryConvOptions {
    Index width = 64;            ///< of h, x, the messages and h'
    bool reads_receiver = true;  ///< whether there is a U
    bool mean = false;           ///< s_v is a mean, and not a sum that passes a fixed normalisation
};

template <Real Number>
class EntryConv {
public:
    using Scalar = Number;
    using Entries = Relation<Weighted<Scalar>>;

    struct State {
        [[nodiscard]] ConstMatrixRef<Scalar> output() const { return merge.output(); }

        Buffer<Scalar> own;    // h U
        Buffer<Scalar> sent;   // x V + b
        Buffer<Scalar> stack;  // [h, s]
        typename Mlp<Scalar>::State merge;
        Buffer<Scalar> own_gradient;
        Buffer<Scalar> sent_gradient;
        Buffer<Scalar> scratch;
    };

    EntryConv(const std::string& name, const EntryConvOptions& options, Random& random)
        : width_(detail::require_width(options.width, "the hidden width")),
          sender_(name + ".sender", width_, width_, random),
          entry_(glorot<Scalar>(name + ".entry", 1, width_, random)),
          merge_(name + ".merge", {2 * width_, width_}, Activation::relu, random) {
        if (options.reads_receiver) {
            receiver_ = glorot<Scalar>(name + ".receiver", width_, width_, random);
        }
        if (!options.mean) {
            norm_.emplace(name + ".norm", width_);
        }
    }

    /// relation: receivers x senders. The output lies in `state`.
    ConstMatrixRef<Scalar> forward(const Entries& relation, const ConstMatrixRef<Scalar>& h,
                                   const ConstMatrixRef<Scalar>& x, State& state) const {
        detail::require_shape(h, relation.rows(), width_, "the receivers' state");
        if (auto own = state.own.resize(h.rows(), width_); receiver_) {
            multiply<Scalar>(own, h, receiver_->value);
        } else {
            own.setZero();
        }
        sender_.forward(x, state.sent.resize(x.rows(), width_));
        auto stack = state.stack.resize(h.rows(), 2 * width_);
        stack.leftCols(width_) = h;
        messages(relation, state).forward(stack.rightCols(width_));
        if (norm_) {
            norm_->forward(stack.rightCols(width_));
        } else {
            divide_by_degree(relation, stack.rightCols(width_));
        }
        return merge_.forward(stack, state.merge);
    }

    /// Adds to the gradients of h and x.
    void backward(const Entries& relation, const Entries& transposed,
                  const ConstMatrixRef<Scalar>& x, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient, MatrixRef<Scalar> h_gradient,
                  MatrixRef<Scalar> x_gradient) {
        detail::require_shape(h_gradient, relation.rows(), width_, "the receivers' gradient");
        detail::require_shape(x_gradient, relation.cols(), width_, "the senders' gradient");
        const auto stack_gradient =
            merge_.backward(state.stack.view(), state.merge, output_gradient);
        h_gradient += stack_gradient.leftCols(width_);
        auto sum_gradient = state.scratch.resize(relation.rows(), width_);
        sum_gradient = stack_gradient.rightCols(width_);
        if (norm_) {
            norm_->backward(sum_gradient);
        } else {
            divide_by_degree(relation, sum_gradient);
        }
        messages(relation, state)
            .backward(transposed, sum_gradient, state.own_gradient, state.sent_gradient,
                      entry_.gradient);
        if (receiver_) {
            multiply<Scalar>(receiver_->gradient, state.stack.view().leftCols(width_),
                             state.own_gradient.view(),
                             {.transpose_left = true, .accumulate = true});
            multiply<Scalar>(h_gradient, state.own_gradient.view(), receiver_->value,
                             {.transpose_right = true, .accumulate = true});
        }
        sender_.backward(x, state.sent_gradient.view(), state.scratch.resize(x.rows(), width_));
        x_gradient += state.scratch.view();
    }

    /// The s of the last forward pass.
    [[nodiscard]] ConstMatrixRef<Scalar> sums(const State& state) const {
        return state.stack.view().rightCols(width_);
    }

    /// Fits the normalisation, once, to the moments of those. A channel whose ReLUs are nearly all
    /// shut may open in training, so none is scaled up far beyond the others.
    void calibrate(const detail::Moments& moments) { norm_.value().fit(moments, 0.1); }

    static void visit_parameters(auto& self, const auto& visit) {
        if (self.receiver_) {
            visit(*self.receiver_);
        }
        Linear<Scalar>::visit_parameters(self.sender_, visit);
        visit(self.entry_);
        if (self.norm_) {
            detail::FixedNorm<Scalar>::visit_parameters(*self.norm_, visit);
        }
        Mlp<Scalar>::visit_parameters(self.merge_, visit);
    }

private:
    [[nodiscard]] detail::ReluSum<Scalar> messages(const Entries& relation,
                                                   const State& state) const {
        return {relation, state.own, state.sent, entry_.value};
    }

    static void divide_by_degree(const Entries& relation, MatrixRef<Scalar> rows) {
        for (Index v = 0; v < rows.rows(); ++v) {
            rows.row(v) *= 1 / static_cast<Scalar>(std::max<Index>(1, std::ssize(relation.row(v))));
        }
    }

    Index width_;
    std::optional<Parameter<Scalar>> receiver_;
    Linear<Scalar> sender_;
    Parameter<Scalar> entry_;
    std::optional<detail::FixedNorm<Scalar>> norm_;
    Mlp<Scalar> merge_;
};

}  // namespace hgnn
