// A convolution from one set of vertices to another whose messages read the entries:
//
//     s_v = scale sum_w ReLU(h_v U + x_w V + b + a_vw e),    h'_v = ReLU([h_v, s_v] W + c)
//
// A dense layer on each message would commute with the sum, and is a part of W.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "hgnn/core/relu_sum.hpp"
#include "hgnn/nn/mlp.hpp"

namespace hgnn {

struct EntryConvOptions {
    Index width = 64;            ///< of h, x, the messages and h'
    bool reads_receiver = true;  ///< whether there is a U
    bool mean = false;           ///< also divide s_v by the number of its messages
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
          mean_(options.mean),
          sender_(name + ".sender", width_, width_, random),
          entry_(glorot<Scalar>(name + ".entry", 1, width_, random)),
          scale_(name + ".scale", 1, 1),
          merge_(name + ".merge", {2 * width_, width_}, Activation::relu, random) {
        if (options.reads_receiver) {
            receiver_ = glorot<Scalar>(name + ".receiver", width_, width_, random);
        }
        scale_.value.setOnes();
        scale_.learned = false;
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
        scale_rows(relation, stack.rightCols(width_));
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
        scale_rows(relation, sum_gradient);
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

    /// The s of the last forward pass, and the way to bring it to a size that trains well.
    [[nodiscard]] ConstMatrixRef<Scalar> sums(const State& state) const {
        return state.stack.view().rightCols(width_);
    }
    void rescale(double factor) { scale_.value *= static_cast<Scalar>(factor); }

    static void visit_parameters(auto& self, const auto& visit) {
        if (self.receiver_) {
            visit(*self.receiver_);
        }
        Linear<Scalar>::visit_parameters(self.sender_, visit);
        visit(self.entry_);
        visit(self.scale_);
        Mlp<Scalar>::visit_parameters(self.merge_, visit);
    }

private:
    [[nodiscard]] detail::ReluSum<Scalar> messages(const Entries& relation,
                                                   const State& state) const {
        return {relation, state.own, state.sent, entry_.value};
    }

    void scale_rows(const Entries& relation, MatrixRef<Scalar> rows) const {
        for (Index v = 0; v < rows.rows(); ++v) {
            const Index count = mean_ ? std::max<Index>(1, std::ssize(relation.row(v))) : 1;
            rows.row(v) *= scale_.value(0, 0) / static_cast<Scalar>(count);
        }
    }

    Index width_;
    bool mean_;
    std::optional<Parameter<Scalar>> receiver_;
    Linear<Scalar> sender_;
    Parameter<Scalar> entry_;
    Parameter<Scalar> scale_;
    Mlp<Scalar> merge_;
};

}  // namespace hgnn
