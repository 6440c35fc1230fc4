// A model of vertices whose type is erased.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/division.hpp"
#include "hgnn/models/adapter.hpp"

namespace hgnn {

namespace detail {

template <Real Scalar, VertexModel M>
class VertexAdapter;

}  // namespace detail

/// It is a VertexModel. Its traits say which of the hooks with results are there to be called.
template <Real Scalar>
class VertexModule : public Module<Scalar> {
public:
    using Shape = VertexShape;
    using Batch = detail::Opaque;
    using Vertices = std::span<const Vertex>;
    template <VertexModel M>
    using Adapter = detail::VertexAdapter<Scalar, M>;

    [[nodiscard]] virtual Batch batch(const HeteroGraph& graph, const Features<Scalar>& features,
                                      const BatchRequest& request) const = 0;
    [[nodiscard]] virtual Index classes() const = 0;
    /// What a SavedVertexModel was made for, but for the type and its categories.
    [[nodiscard]] virtual VertexShape shape() const = 0;
    /// Tells a model that shares its statistics which rows of a team's batch these are.
    virtual void divide(Batch& batch, const detail::Division& division) const = 0;
    [[nodiscard]] virtual std::optional<Index> reach() const = 0;
    [[nodiscard]] virtual std::vector<double> relation_weights() const = 0;
    [[nodiscard]] virtual std::vector<RelationAttention> attention(
        const HeteroGraph& graph, const Features<Scalar>& inputs, const KnownLabels& known,
        const BatchRequest& request) const = 0;

    [[nodiscard]] virtual bool reads_labels() const = 0;
    [[nodiscard]] virtual std::optional<std::uint64_t> propagation_key() const = 0;
    [[nodiscard]] virtual std::string propagation_note() const = 0;
    [[nodiscard]] virtual Features<Scalar> propagate(const HeteroGraph& graph,
                                                     const Features<Scalar>& features,
                                                     const KnownLabels& known,
                                                     std::size_t budget) const = 0;
    [[nodiscard]] virtual Matrix<Scalar> propagate_rows(const HeteroGraph& graph,
                                                        const Features<Scalar>& features,
                                                        const KnownLabels& known, Vertices vertices,
                                                        std::size_t budget) const = 0;
    [[nodiscard]] virtual Batch batch_of(const Matrix<Scalar>& matrix, Vertices rows) const = 0;
    [[nodiscard]] virtual std::vector<InputSpan> input_spans() const = 0;
    [[nodiscard]] virtual Matrix<Scalar> usual_input() const = 0;
    [[nodiscard]] virtual Matrix<Scalar> outputs_for(const Matrix<Scalar>& rows) const = 0;
};

/// A hook that the model lacks is null.
template <Real Scalar>
struct VertexKind : KindFor<VertexModule<Scalar>> {
    RelationSetOptions (*relation_set)(const ModelOptions&, RelationSetOptions) = nullptr;
    void (*fit_budget)(ModelOptions&, const VertexShape&, Index vertices,
                       std::size_t bytes) = nullptr;
    void (*drop_labels)(ModelOptions&) = nullptr;
    void (*drop_idle_inputs)(ModelOptions&, const VertexShape&, const HeteroGraph&,
                             std::span<const Vertex> training) = nullptr;
};

template <SavedVertexModel M, Real Scalar = float>
std::shared_ptr<const VertexKind<Scalar>> vertex_kind() {
    using Options = typename M::Options;
    auto kind = std::make_shared<VertexKind<Scalar>>();
    detail::describe_kind<VertexModule<Scalar>, M>(*kind);
    if constexpr (hooks::ReadsRelationSet<M>) {
        kind->relation_set = [](const ModelOptions& options, RelationSetOptions usual) {
            return M::relation_set(options.get<Options>(), std::move(usual));
        };
    }
    if constexpr (hooks::FitsBudget<M>) {
        kind->fit_budget = [](ModelOptions& options, const VertexShape& shape, Index vertices,
                              std::size_t bytes) {
            options.get<Options>() =
                M::within_budget(options.get<Options>(), shape, vertices, bytes);
        };
    }
    if constexpr (requires { M::without_labels(Options()); }) {
        kind->drop_labels = [](ModelOptions& options) {
            options.get<Options>() = M::without_labels(options.get<Options>());
        };
    }
    if constexpr (requires(VertexShape shape, HeteroGraph graph) {
                      M::without_idle_inputs(Options(), shape, graph, {});
                  }) {
        kind->drop_idle_inputs = [](ModelOptions& options, const VertexShape& shape,
                                    const HeteroGraph& graph, std::span<const Vertex> training) {
            options.get<Options>() =
                M::without_idle_inputs(options.get<Options>(), shape, graph, training);
        };
    }
    return kind;
}

namespace detail {

template <Real Scalar, VertexModel M>
class VertexAdapter final : public Adapter<VertexModule<Scalar>, M> {
    using Base = detail::Adapter<VertexModule<Scalar>, M>;
    using Base::converts;
    using Base::model;
    using Own = typename M::Scalar;
    using Vertices = std::span<const Vertex>;

    static constexpr bool by_rows = hooks::PropagatesRows<M> && !converts;
    static constexpr bool divides = requires(typename M::Batch batch) { batch.division; };

public:
    explicit VertexAdapter(std::shared_ptr<M> own) : Base(std::move(own), own_traits()) {}

    static ModelTraits own_traits() {
        ModelTraits own = common_traits<M>();
        own.shares_statistics = divides;
        own.trains_in_teams = requires { requires M::trains_in_teams; };
        own.keeps_paths = hooks::KeepsPaths<M>;
        own.reads_meta_paths = requires { requires M::reads_meta_paths; };
        own.weighs_relations = hooks::WeighsRelations<M>;
        own.propagates = PropagatingModel<M>;
        own.propagates_rows = by_rows;
        own.names_inputs = hooks::NamesInputs<M>;
        own.explains_vertices = hooks::ExplainsVertex<M> || hooks::ExplainsBatch<M>;
        return own;
    }

    [[nodiscard]] Opaque batch(const HeteroGraph& graph, const Features<Scalar>& features,
                               const BatchRequest& request) const override {
        const auto inputs = converted(features);
        return Opaque::of(model().batch(graph, *inputs, request), inputs);
    }

    [[nodiscard]] Index classes() const override { return model().classes(); }

    [[nodiscard]] VertexShape shape() const override {
        if constexpr (SavedVertexModel<M> && hooks::KeepsPaths<M>) {
            return {model().paths(), model().feature_widths(), {}, classes()};
        } else if constexpr (SavedVertexModel<M>) {
            return {{model().schema(), {}}, model().feature_widths(), {}, classes()};
        }
        lacks("schema");
    }

    void divide([[maybe_unused]] Opaque& batch,
                [[maybe_unused]] const Division& division) const override {
        if constexpr (divides) {
            Base::own(batch).division = division;
        }
    }

    [[nodiscard]] std::optional<Index> reach() const override {
        if constexpr (hooks::Local<M>) {
            return model().reach();
        }
        return std::nullopt;
    }

    [[nodiscard]] std::vector<double> relation_weights() const override {
        if constexpr (hooks::WeighsRelations<M>) {
            return model().relation_weights();
        }
        return {};
    }

    [[nodiscard]] std::vector<RelationAttention> attention(
        [[maybe_unused]] const HeteroGraph& graph, [[maybe_unused]] const Features<Scalar>& inputs,
        [[maybe_unused]] const KnownLabels& known,
        [[maybe_unused]] const BatchRequest& request) const override {
        if constexpr (hooks::ExplainsVertex<M>) {
            return model().attention(graph, known, request.vertices[0]);
        } else if constexpr (hooks::ExplainsBatch<M>) {
            const Opaque one = batch(graph, inputs, request);
            typename M::State state;
            model().forward(Base::own(one), Pass{}, state);
            return model().attention(Base::own(one), state, 0);
        }
        lacks("attention to explain");
    }

    [[nodiscard]] bool reads_labels() const override {
        if constexpr (requires { model().reads_labels(); }) {
            return model().reads_labels();
        }
        return PropagatingModel<M>;
    }

    [[nodiscard]] std::optional<std::uint64_t> propagation_key() const override {
        if constexpr (requires { model().propagation_key(); }) {
            return model().propagation_key();
        }
        return std::nullopt;
    }

    [[nodiscard]] std::string propagation_note() const override {
        if constexpr (requires { model().propagation_note(); }) {
            return model().propagation_note();
        }
        return {};
    }

    [[nodiscard]] Features<Scalar> propagate([[maybe_unused]] const HeteroGraph& graph,
                                             const Features<Scalar>& features,
                                             [[maybe_unused]] const KnownLabels& known,
                                             [[maybe_unused]] std::size_t budget) const override {
        if constexpr (PropagatingModel<M>) {
            return Features<Scalar>(model().propagate(graph, *converted(features), known, budget));
        }
        return features;
    }

    [[nodiscard]] Matrix<Scalar> propagate_rows(
        [[maybe_unused]] const HeteroGraph& graph,
        [[maybe_unused]] const Features<Scalar>& features,
        [[maybe_unused]] const KnownLabels& known, [[maybe_unused]] Vertices vertices,
        [[maybe_unused]] std::size_t budget) const override {
        if constexpr (by_rows) {
            return model().propagate_rows(graph, features, known, vertices, budget);
        }
        lacks("propagate_rows");
    }

    [[nodiscard]] Opaque batch_of([[maybe_unused]] const Matrix<Scalar>& matrix,
                                  [[maybe_unused]] Vertices rows) const override {
        if constexpr (by_rows) {
            return Opaque::of(model().batch_of(matrix, rows));
        }
        lacks("batch_of");
    }

    [[nodiscard]] std::vector<InputSpan> input_spans() const override {
        if constexpr (hooks::NamesInputs<M>) {
            return model().input_spans();
        }
        return {};
    }

    [[nodiscard]] Matrix<Scalar> usual_input() const override {
        if constexpr (hooks::NamesInputs<M>) {
            return model().usual_input().template cast<Scalar>();
        }
        return {};
    }

    [[nodiscard]] Matrix<Scalar> outputs_for(
        [[maybe_unused]] const Matrix<Scalar>& rows) const override {
        if constexpr (hooks::NamesInputs<M>) {
            return model().outputs_for(rows.template cast<Own>()).template cast<Scalar>();
        }
        return {};
    }

private:
    [[noreturn]] static void lacks(const char* what) { fail("this model has no ", what); }

    /// In the model's precision. The last ones are kept, since all batches read the same.
    [[nodiscard]] std::shared_ptr<const Features<Own>> converted(
        const Features<Scalar>& features) const {
        if constexpr (converts) {
            const std::scoped_lock lock(converting_);
            if (!given_ || !given_->shares_matrices(features)) {
                given_ = std::make_shared<const Features<Scalar>>(features);
                converted_ = std::make_shared<const Features<Own>>(features);
            }
            return converted_;
        } else {
            return {std::shared_ptr<void>(), &features};
        }
    }

    mutable std::mutex converting_;
    mutable std::shared_ptr<const Features<Scalar>> given_;
    mutable std::shared_ptr<const Features<Own>> converted_;
};

}  // namespace detail

}  // namespace hgnn
