// PackingMwu as a graph neural network. Each round has weights of its own, which are set from one
// step's price and length s:
//
//     r = relu(BipartiteConv(softmax(l)))    weights (0, -1 / price), bias 1
//     l = BipartiteConv(l, x r)              weights (1, s)
//     x = Linear(x, x r)                     weights (1, s)
#pragma once

#include <span>
#include <vector>

#include "hgnn/opt/mwu_network.hpp"
#include "hgnn/opt/packing_mwu.hpp"

namespace hgnn {

class PackingNetwork {
public:
    using Scalar = double;

    explicit PackingNetwork(std::span<const PackingMwu::Step> steps) {
        Random random(0);
        for (const auto [price, length] : steps) {
            const auto name = [&](const char* part) {
                return detail::concat("round.", rounds_.size(), '.', part);
            };
            rounds_.push_back({{name("share"), {.activation = Activation::relu}, random},
                               {name("load"), {}, random},
                               {name("point"), 2, 1, random}});
            detail::set_weights(rounds_.back().share, {0, -1 / price}, 1);
            detail::set_weights(rounds_.back().load, {1, length}, 0);
            detail::set_weights(rounds_.back().point, {1, length}, 0);
        }
    }

    /// The x after all rounds, from PackingMwu's first.
    [[nodiscard]] Vector forward(const PackingSystem& system) const {
        const Propagation<double> to_variables(system.transposed(), Purpose::inference);
        const Propagation<double> to_rows(system.matrix(), Purpose::inference);
        Matrix<double> x = PackingMwu(system).iterate();
        Matrix<double> loads = detail::times(system.matrix(), x);
        Matrix<double> both(x.rows(), 2);
        BipartiteConv<double>::State state;
        for (const Round& round : rounds_) {
            Matrix<double> weights = loads;
            detail::column_softmax<double>(weights);
            round.share.forward(to_variables, x, weights, state);
            both << x, x.cwiseProduct(state.output.view());
            round.load.forward(to_rows, loads, both.rightCols(1), state);
            loads = state.output.view();
            round.point.forward(both, x);
        }
        return x;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& round : self.rounds_) {
            BipartiteConv<double>::visit_parameters(round.share, visit);
            BipartiteConv<double>::visit_parameters(round.load, visit);
            Linear<double>::visit_parameters(round.point, visit);
        }
    }

private:
    struct Round {
        BipartiteConv<double> share;
        BipartiteConv<double> load;
        Linear<double> point;
    };

    std::vector<Round> rounds_;
};

}  // namespace hgnn
