// The MWU network made smooth, with weights of its own in each round, so that it can be trained on
// a family of programs. The step becomes a sigmoid, and log(1 - eta e) its slope, -eta e:
//
//     u_t = BipartiteConv(u_{t-1}, p),  z_t = sigmoid(u_t)
//     l_t = BipartiteConv([l_{t-1}, b], z_t),  p = softmax(l_t)
//
// The answer is a learned mean of the z_t, so it lies in the box.
#pragma once

#include <cmath>
#include <vector>

#include "hgnn/models/model.hpp"
#include "hgnn/opt/mwu_network.hpp"

namespace hgnn {

struct SmoothMwuOptions {
    Index rounds = 16;
};

template <Real Number>
class SmoothMwu {
public:
    using Scalar = Number;
    using Conv = BipartiteConv<Scalar>;

    /// One system.
    struct Batch {
        /// A variable's messages are scaled by m / sum_j |a_ji|. That keeps the sign, which is all
        /// that MWU reads, and makes their size independent of the size of the system.
        Batch(const UnitSystem& system, Purpose purpose)
            : to_variables(scaled(normalize<double>(system.transposed()), system.rows()), purpose),
              to_constraints(scaled(system.matrix(), 1), purpose),
              b(system.b().cast<Scalar>()) {}

        [[nodiscard]] Index outputs() const { return to_variables.forward.rows(); }

        Propagation<Scalar> to_variables;
        Propagation<Scalar> to_constraints;
        Matrix<Scalar> b;
    };

    struct State {
        struct Round {
            typename Conv::State oracle;
            typename Conv::State update;
            Matrix<Scalar> p;
            Matrix<Scalar> z;
        };
        std::vector<Round> rounds;
        Matrix<Scalar> shares;  // rounds x 1
        Matrix<Scalar> answer;
    };

    /// Untrained, it is an MWU whose variables start near 0 and remember their messages.
    explicit SmoothMwu(const SmoothMwuOptions& options = {})
        : shares_("shares", detail::require_width(options.rounds, "the number of rounds"), 1) {
        Random random(0);
        for (Index t = 0; t < options.rounds; ++t) {
            oracles_.push_back({detail::concat("oracle.", t), {}, random});
            updates_.push_back({detail::concat("update.", t), {.own = 2}, random});
            detail::set_weights(oracles_.back(), {1, 1}, t == 0 ? -4 : 0);
            detail::set_weights(updates_.back(), {1, 1, -1}, 0);
        }
    }

    /// The answer z, variables x 1; UnitSystem::point() turns it into the program's.
    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& /*pass*/, State& state) const {
        state.rounds.resize(oracles_.size());
        detail::column_softmax<Scalar>(state.shares = shares_.value);
        Matrix<Scalar> u = state.answer.setZero(batch.outputs(), 1);
        Buffer<Scalar> storage;
        auto own = storage.resize(batch.b.rows(), 2).setZero();
        own.col(1) = batch.b;
        for (Index t = 0; auto& round : state.rounds) {
            detail::column_softmax<Scalar>(round.p = own.col(0));
            oracles_[t].forward(batch.to_variables, u, round.p, round.oracle);
            u = round.oracle.output.view();
            round.z = (1 + (-u.array()).exp()).inverse();
            updates_[t].forward(batch.to_constraints, own, round.z, round.update);
            own.col(0) = round.update.output.view();
            state.answer += state.shares(t++, 0) * round.z;
        }
        return state.answer;
    }

    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& answer_gradient) {
        detail::require_shape(answer_gradient, batch.outputs(), 1, "the answer's gradient");
        using M = Matrix<Scalar>;
        const Index rows = batch.b.rows();
        M share_gradient(state.shares.rows(), 1);
        M u_gradient = M::Zero(batch.outputs(), 1);
        M logit_gradient = M::Zero(rows, 1);
        for (Index t = std::ssize(state.rounds) - 1; t >= 0; --t) {
            auto& round = state.rounds[t];
            share_gradient(t, 0) = answer_gradient.cwiseProduct(round.z).sum();
            M z_gradient = state.shares(t, 0) * answer_gradient;
            M own_gradient = M::Zero(rows, 2);
            updates_[t].backward(batch.to_constraints, round.update, logit_gradient, own_gradient,
                                 z_gradient);
            const M sum_gradient =
                u_gradient.array() + z_gradient.array() * round.z.array() * (1 - round.z.array());
            oracles_[t].backward(batch.to_variables, round.oracle, sum_gradient,
                                 u_gradient.setZero(), logit_gradient.setZero());
            detail::column_softmax_backward<Scalar>(round.p, logit_gradient);
            logit_gradient += own_gradient.col(0);
        }
        detail::column_softmax_backward<Scalar>(state.shares, share_gradient);
        shares_.gradient += share_gradient;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (std::size_t t = 0; t < self.oracles_.size(); ++t) {
            Conv::visit_parameters(self.oracles_[t], visit);
            Conv::visit_parameters(self.updates_[t], visit);
        }
        visit(self.shares_);
    }

private:
    static Relation<Weighted<Scalar>> scaled(const Coefficients& matrix, Index factor) {
        return map_values<Weighted<Scalar>>(matrix, [&](Index, Index, double entry) {
            return static_cast<Scalar>(entry * static_cast<double>(factor));
        });
    }

    std::vector<Conv> oracles_;
    std::vector<Conv> updates_;
    Parameter<Scalar> shares_;
};

/// A smooth largest violation, which needs no labels: log(1 + sum_j exp(k (b_j - A_j z))) / k.
template <Real Scalar>
class ViolationLoss {
public:
    explicit ViolationLoss(double sharpness = 30) : sharpness_(sharpness) {
        detail::require(sharpness > 0, "the sharpness must be positive, got ", sharpness);
    }

    double operator()(const ConstMatrixRef<Scalar>& z, const UnitSystem& system,
                      MatrixRef<Scalar> gradient) const {
        detail::require_shape(z, system.variables(), 1, "the point");
        detail::require_shape(gradient, system.variables(), 1, "the point's gradient");
        const Vector scores =
            sharpness_ * (system.b() - detail::times(system.matrix(), z.template cast<double>()));
        const double top = detail::largest(scores);
        const Vector terms = (scores.array() - top).exp();
        const double sum = std::exp(-top) + terms.sum();
        gradient = detail::times(system.transposed(), -terms / sum).template cast<Scalar>();
        return (top + std::log(sum)) / sharpness_;
    }

private:
    double sharpness_;
};

}  // namespace hgnn
