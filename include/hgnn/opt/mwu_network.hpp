// MWU as a graph neural network. One round of three layers, whose weights are set and not learned,
// is one step of Mwu:
//
//     z = step(BipartiteConv(p))             weights (0, 1)
//     f = log(BipartiteConv(b, z))           weights (eta / rho, -eta / rho), bias 1
//     l = Linear(l, f), p = softmax(l)       weights (1, 1)
#pragma once

#include <initializer_list>

#include "hgnn/nn/bipartite_conv.hpp"
#include "hgnn/nn/column_softmax.hpp"
#include "hgnn/opt/mwu.hpp"

namespace hgnn {
namespace detail {

/// For a layer that has one output.
template <HasParameters Layer>
void set_weights(Layer& layer, std::initializer_list<double> weights, double bias) {
    using Scalar = typename Layer::Scalar;
    parameters(layer)[0]->value = Vector::Map(weights.begin(), std::ssize(weights)).cast<Scalar>();
    parameters(layer)[1]->value.setConstant(static_cast<Scalar>(bias));
}

}  // namespace detail

/// Holds no graph: it follows MWU on any system whose width it was made for.
class MwuNetwork {
public:
    using Scalar = double;

    struct Batch {
        explicit Batch(const UnitSystem& system)
            : to_variables(system.transposed(), Purpose::inference),
              to_constraints(system.matrix(), Purpose::inference),
              b(system.b()) {}

        Propagation<double> to_variables;
        Propagation<double> to_constraints;
        Matrix<double> b;
    };

    /// Row t of each is round t's.
    struct Output {
        Matrix<double> weights;   ///< p
        Matrix<double> iterates;  ///< z; the answer is their mean
    };

    MwuNetwork(double width, double rate) : MwuNetwork(Random(0)) {
        const double gain = detail::mwu_gain(width, rate);
        detail::set_weights(oracle_, {0, 1}, 0);
        detail::set_weights(factor_, {gain, -gain}, 1);
        detail::set_weights(memory_, {1, 1}, 0);
    }

    [[nodiscard]] Output forward(const Batch& batch, Index rounds) const {
        detail::require_width(rounds, "the number of rounds");
        const Index rows = batch.b.rows();
        Matrix<double> z = Matrix<double>::Zero(batch.to_variables.forward.rows(), 1);
        Matrix<double> logits = Matrix<double>::Zero(rows, 1);
        Buffer<double> storage;
        auto both = storage.resize(rows, 2);
        Output output{Matrix<double>(rounds, rows), Matrix<double>(rounds, z.rows())};
        BipartiteConv<double>::State state;
        for (Index t = 0; t < rounds; ++t) {
            Matrix<double> p = logits;
            detail::column_softmax<double>(p);
            oracle_.forward(batch.to_variables, z, p, state);
            z = (state.output.view().array() > 0).cast<double>();
            factor_.forward(batch.to_constraints, batch.b, z, state);
            both.col(0) = logits;
            both.col(1) = state.output.view().array().log();
            memory_.forward(both, logits);
            output.weights.row(t) = p.transpose();
            output.iterates.row(t) = z.transpose();
        }
        return output;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        BipartiteConv<double>::visit_parameters(self.oracle_, visit);
        BipartiteConv<double>::visit_parameters(self.factor_, visit);
        Linear<double>::visit_parameters(self.memory_, visit);
    }

private:
    explicit MwuNetwork(Random random)
        : oracle_("oracle", {}, random),
          factor_("factor", {}, random),
          memory_("memory", 2, 1, random) {}

    BipartiteConv<double> oracle_;
    BipartiteConv<double> factor_;
    Linear<double> memory_;
};

}  // namespace hgnn
