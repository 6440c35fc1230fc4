// What training and serving ask of a model of whole graphs.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

#include "hgnn/graph/graph_set.hpp"
#include "hgnn/models/adapter.hpp"

namespace hgnn {

/// A model that classifies whole graphs, and so can make a batch of any that have its relations.
template <class M>
concept GraphModel = Model<M> && requires(const M& model, const GraphSet& graphs,
                                          const Matrix<typename M::Scalar>& features) {
    { model.batch(graphs, features, Purpose::training) } -> std::same_as<typename M::Batch>;
    { model.classes() } -> std::convertible_to<Index>;
};

/// What a graph model is made for.
struct GraphShape {
    Index feature_width = 0;  ///< of a vertex
    Index relations = 1;      ///< of the graph sets that it reads
    Index outputs = 0;        ///< for each graph: the number of classes
};

/// A graph model that a run can train, save, load and serve.
template <class M>
concept SavedGraphModel = GraphModel<M> && SavedModel<M, GraphShape>;

namespace detail {

template <GraphModel M>
class GraphAdapter;

template <Real Scalar>
void require_features(const GraphSet& graphs, const Matrix<Scalar>& features, Index width) {
    require_shape(features, graphs.vertex_count(), width, "the feature matrix");
    require(features.allFinite(), "the features are not finite (NaN or infinity)");
}

}  // namespace detail

/// A GraphModel whose type is erased.
class GraphModule : public Module<float> {
public:
    using Shape = GraphShape;
    template <GraphModel M>
    using Adapter = detail::GraphAdapter<M>;

    [[nodiscard]] virtual Batch batch(const GraphSet& graphs, Matrix<float> features,
                                      Purpose purpose) const = 0;
    [[nodiscard]] virtual Index classes() const = 0;
    /// A copy that keeps to this memory budget, or null if the model takes none.
    [[nodiscard]] virtual std::shared_ptr<const GraphModule> with_budget(
        std::size_t bytes) const = 0;
};

using GraphKind = KindFor<GraphModule>;

template <SavedGraphModel M>
std::shared_ptr<const GraphKind> graph_kind() {
    auto kind = std::make_shared<GraphKind>();
    detail::describe_kind<GraphModule, M>(*kind);
    return kind;
}

namespace detail {

template <GraphModel M>
class GraphAdapter final : public Adapter<GraphModule, M> {
public:
    explicit GraphAdapter(std::shared_ptr<M> own)
        : detail::Adapter<GraphModule, M>(std::move(own), own_traits()) {}

    static ModelTraits own_traits() { return common_traits<M>(); }

    [[nodiscard]] Opaque batch(const GraphSet& graphs, Matrix<float> features,
                               Purpose purpose) const override {
        return Opaque::of(
            this->model().batch(graphs, features.cast<typename M::Scalar>(), purpose));
    }

    [[nodiscard]] Index classes() const override { return this->model().classes(); }

    [[nodiscard]] std::shared_ptr<const GraphModule> with_budget(
        [[maybe_unused]] std::size_t bytes) const override {
        if constexpr (requires(M copy) { copy.set_memory_budget(bytes); }) {
            M copy = this->model();
            copy.set_memory_budget(bytes);
            return erase_type<GraphModule>(std::move(copy));
        }
        return nullptr;
    }
};

}  // namespace detail

}  // namespace hgnn
