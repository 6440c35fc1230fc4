// What the training loop asks of a model.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/fields.hpp"
#include "hgnn/graph/known_labels.hpp"
#include "hgnn/nn/gather.hpp"
#include "hgnn/nn/parameter.hpp"
#include "hgnn/relations/batch.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn {

/// A model holds parameters and a schema, never a graph. `forward` is const and fills a State that
/// the caller owns, so threads with a State each may share one model.
/// hooks.hpp lists what else it may offer.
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

/// What a vertex model is made for.
struct VertexShape {
    /// The graph's schema, and the relations that the model asked for, if it did.
    RelationPaths paths;
    std::vector<Index> feature_widths{};  ///< one per vertex type
    std::string type{};                   ///< of the vertices that it answers for
    Index outputs = 0;  ///< for each of them: the number of classes, or 1 for a number
    /// The columns of that type that Features::categories has. Empty when a run is loaded.
    std::vector<std::string> category_columns{};
    EdgeWidths edge_widths{};  ///< of what Features::of_edges has

    [[nodiscard]] const Schema& schema() const { return paths.schema(); }
};

/// A model that a run can train, save and load, for a task whose models are made for a `Shape`. Its
/// name and its options are saved, and with them and the shape it is made again before its
/// parameters are read.
template <class M, class Shape>
concept SavedModel = Model<M> && HasFields<typename M::Options> &&
                     std::constructible_from<M, const Shape&, const typename M::Options&> &&
                     requires(const M& model) {
                         { model.name } -> std::convertible_to<std::string_view>;
                         { model.options() } -> std::convertible_to<typename M::Options>;
                     };

/// A vertex model that a run can train, save, load and serve.
template <class M>
concept SavedVertexModel =
    VertexModel<M> && SavedModel<M, VertexShape> && requires(const M& model) {
        { model.schema() } -> std::same_as<const Schema&>;
        { model.feature_widths() } -> std::same_as<const std::vector<Index>&>;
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

/// Some neighbouring columns of what a model's propagate() returns.
struct InputSpan {
    enum class Holds : std::uint8_t {
        features,  ///< of `type`, or their mean at the end of `path`; projected if fewer than the
                   ///< type's
        labels,    ///< the mean of the known labels at the end of `path`
        category,  ///< their mean among those that share `column`, and then how far it can be
                   ///< trusted
        count      ///< log(1 + the number of paths)
    };

    Holds holds = Holds::features;
    std::string path{};  ///< empty for the vertex itself
    Index type = 0;      ///< at its end
    Index width = 0;
    std::string column{};
};

namespace detail {

template <class Options>
Options with_classes(Options options, Index classes) {
    options.classes = classes;
    return options;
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
