// Weights with which a GNN is exactly as strong as 1-WL (Morris et al., AAAI 2019).
//
// A vertex's state is its colour, one-hot. So x = [own state, sum of the neighbours' states for
// each relation] is a vector of counts, and 1-WL's next colour is x itself. For integers x, s >= 0,
//
//     |x - s|_1 = sum_k x_k - sum_k s_k + 2 sum_k ReLU(s_k - x_k)
//
// and ReLU(1 - |x - s|_1) is 1 if x = s and else 0. A round is therefore a GraphConv, with a unit
// for sum_k x_k and one for each ReLU(s_k - x_k) that is needed, and a dense layer with a unit for
// each s that occurs. All weights are integers, so the arithmetic is exact.
#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "hgnn/nn/graph_conv.hpp"
#include "hgnn/relations/expand.hpp"
#include "hgnn/wl/color_refinement.hpp"

namespace hgnn {

/// Its width is the number of colours, so make one per graph or pair, not for a whole data set.
template <Real Number = double>
class WlNetwork {
public:
    using Scalar = Number;

    static constexpr Index most_vertices = 4096;

    /// Every edge must have the value 1, since a sum of products cannot count edges by value.
    /// Throws LimitError before the weights pass the memory budget.
    WlNetwork(const GraphSet& graphs, Index rounds,
              std::size_t memory_budget = default_memory_budget)
        : labels_(distinct_labels(graphs.labels())), memory_budget_(memory_budget) {
        detail::require_rounds(rounds);
        detail::require_between(graphs.vertex_count(), 1, most_vertices,
                                "the number of vertices of a WlNetwork");
        for (const GraphSet::Edges& edges : graphs.relations()) {
            for (Index at = 0; at < edges.entries(); ++at) {
                detail::require(edges.value(at) == 1, "a WlNetwork needs edges of value 1, not ",
                                edges.value(at), "; give each value a relation of its own");
            }
        }
        const auto relations = propagations<Scalar>(graphs, Purpose::inference);
        Matrix<Scalar> states = one_hot<Scalar>(graphs.labels(), labels_);
        for (Index round = 0; round < rounds; ++round) {
            Buffer<Scalar> counts;
            detail::stack_neighbor_sums<Scalar>(relations, states, counts);
            rounds_.push_back(construct(counts.view(), states.cols(), std::ssize(relations)));
            states = rounds_.back().forward(relations, states);
        }
    }

    /// The states after 0, 1, ... rounds: vertices x colours. On other graphs than those it was
    /// made for, a vertex whose colour they lack has a row of zeros.
    [[nodiscard]] std::vector<Matrix<Scalar>> forward(const GraphSet& graphs) const {
        const auto relations = propagations<Scalar>(graphs, Purpose::inference);
        std::vector<Matrix<Scalar>> states{one_hot<Scalar>(graphs.labels(), labels_)};
        for (const Round& round : rounds_) {
            states.push_back(round.forward(relations, states.back()));
        }
        return states;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& round : self.rounds_) {
            GraphConv<Scalar>::visit_parameters(round.shortfalls, visit);
            Linear<Scalar>::visit_parameters(round.matches, visit);
        }
    }

private:
    struct Round {
        GraphConv<Scalar> shortfalls;
        Linear<Scalar> matches;

        [[nodiscard]] Matrix<Scalar> forward(const std::vector<Propagation<Scalar>>& relations,
                                             const Matrix<Scalar>& states) const {
            typename GraphConv<Scalar>::State saved;
            shortfalls.forward(relations, states, {}, saved);
            Matrix<Scalar> next(states.rows(), matches.out());
            matches.forward(saved.output.view(), next);
            detail::activate(Activation::relu, next.size(), next.data());
            return next;
        }
    };

    [[nodiscard]] Round construct(const ConstMatrixRef<Scalar>& counts, Index width,
                                  Index relations) {
        using Term = std::pair<Index, Scalar>;  // (k, s_k), for s_k > 0
        std::map<Term, Index> unit_of;          // unit 0 is the sum of x
        std::map<std::vector<Term>, Index> color_of;
        for (Index vertex = 0; vertex < counts.rows(); ++vertex) {
            std::vector<Term> terms;
            for (Index k = 0; k < counts.cols(); ++k) {
                if (counts(vertex, k) > 0) {
                    terms.emplace_back(k, counts(vertex, k));
                    unit_of.emplace(terms.back(), 1 + unit_of.size());
                }
            }
            color_of.emplace(terms, color_of.size());
        }
        const Index units = 1 + std::ssize(unit_of);
        // Every weight has a gradient beside it.
        bytes_ += 2 * sizeof(Scalar) * units * (counts.cols() + color_of.size());
        detail::require<LimitError>(
            bytes_ <= memory_budget_, "a WlNetwork of ", rounds_.size() + 1, " rounds needs ",
            detail::format_bytes(static_cast<double>(bytes_)), ", which passes its memory budget");
        const std::string name = detail::concat("round.", rounds_.size());
        Random unused(0);
        Round round{{name + ".shortfalls", width, {.out = units, .relations = relations}, unused},
                    {name + ".matches", units, std::ssize(color_of), unused}};

        const auto first = parameters(round.shortfalls);  // the weight, and the bias
        first[0]->value.setZero().col(0).setOnes();
        for (const auto& [term, unit] : unit_of) {
            first[0]->value(term.first, unit) = -1;
            first[1]->value(0, unit) = term.second;
        }
        const auto second = parameters(round.matches);
        second[0]->value.setZero().row(0).setConstant(-1);
        second[1]->value.setOnes();
        for (const auto& [terms, color] : color_of) {
            for (const Term& term : terms) {
                second[0]->value(unit_of.at(term), color) = -2;
                second[1]->value(0, color) += term.second;
            }
        }
        return round;
    }

    std::vector<GraphSet::Label> labels_;
    std::size_t memory_budget_;
    std::size_t bytes_ = 0;
    std::vector<Round> rounds_;
};

}  // namespace hgnn
