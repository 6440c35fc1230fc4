// What the training loop asks of a model.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/batch.hpp"
#include "hgnn/graph/known_labels.hpp"
#include "hgnn/nn/gather.hpp"
#include "hgnn/nn/parameter.hpp"

namespace hgnn {

/// A model holds parameters and a schema, never a graph. `forward` is const and fills a State that
/// the caller owns, so threads with a State each may share one model.
///
/// A model may also have after_step(state), which the loop calls after each optimiser step so that
/// it can keep statistics of the training pass for inference.
template <class M>
concept Model =
    HasParameters<M> && std::default_initializable<typename M::State> &&
    requires(M& model, const M& fixed, const typename M::Batch& batch, typename M::State& state,
             const ConstMatrixRef<typename M::Scalar>& logit_gradient) {
        {
            fixed.forward(batch, Pass{}, state)
        } -> std::convertible_to<ConstMatrixRef<typename M::Scalar>>;
        model.backward(batch, state, logit_gradient);
    };

/// A model that classifies vertices, and so can make a batch for any vertices of any graph that
/// has its schema.
template <class M>
concept VertexModel = Model<M> && requires(const M& model, const HeteroGraph& graph,
                                           const Features<typename M::Scalar>& features) {
    { model.batch(graph, features, BatchRequest{}) } -> std::same_as<typename M::Batch>;
    { model.classes() } -> std::convertible_to<Index>;
};

/// A model whose batches are made from what it has propagated over the whole graph beforehand.
template <class M>
concept PropagatingModel =
    VertexModel<M> && requires(const M& model, const HeteroGraph& graph,
                               const Features<typename M::Scalar>& features) {
        {
            model.propagate(graph, features, KnownLabels(), default_memory_budget)
        } -> std::same_as<Features<typename M::Scalar>>;
    };

/// Where one vertex's attention went within one relation.
struct RelationAttention {
    std::string relation{};
    double weight = 0;                                        ///< beta
    std::vector<std::pair<TypedVertex, double>> neighbors{};  ///< with alpha, averaged over heads
};

namespace detail {

/// The probability above which a model predicts a multi-label class.
template <VertexModel M>
double threshold_of([[maybe_unused]] const M& model) {
    if constexpr (requires { model.threshold(); }) {
        return model.threshold();
    } else {
        return 0.5;
    }
}

/// Pairs the entries of a block's row with their coefficients, entries x heads.
template <Real Scalar>
std::vector<std::pair<TypedVertex, double>> weighted_neighbors(const Block& block, Index row,
                                                               std::span<const TypedVertex> inputs,
                                                               const Matrix<Scalar>& alpha) {
    std::vector<std::pair<TypedVertex, double>> neighbors;
    for (const Vertex column : block.relation.row(row)) {
        neighbors.emplace_back(inputs[block.sources[column]],
                               alpha.row(std::ssize(neighbors)).mean());
    }
    return neighbors;
}

}  // namespace detail
}  // namespace hgnn
