// A link model whose type is erased, and such a model at work on a graph.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/models/adapter.hpp"
#include "hgnn/models/link_model.hpp"

namespace hgnn {

namespace detail {

template <LinkModel M>
class LinkAdapter;

}  // namespace detail

template <Real Scalar>
class LinkModule : public Module<Scalar> {
public:
    using Shape = LinkShape;
    using View = detail::Opaque;
    using Batch = detail::Opaque;
    template <LinkModel M>
    using Adapter = detail::LinkAdapter<M>;

    LinkLesson lesson{};

    [[nodiscard]] virtual const LinkShape& shape() const = 0;
    virtual void study(const LinkGraph<Scalar>& graph) = 0;
    [[nodiscard]] virtual View view(const LinkGraph<Scalar>& graph) const = 0;
    [[nodiscard]] virtual Batch batch(const View& view, const LinkRequest& request) const = 0;
    /// Of the n-th query of a batch, for a model with shortlists.
    [[nodiscard]] virtual std::span<const Vertex> shortlist(const Batch& batch,
                                                            std::size_t n) const = 0;
    [[nodiscard]] virtual Matrix<Scalar> all_scores(const View& view,
                                                    std::span<const LinkQuery> queries,
                                                    std::size_t memory_budget) const = 0;
    /// Empty for each query if the model has none.
    [[nodiscard]] virtual std::vector<Leaders<Scalar>> leaders(
        const View& view, std::span<const LinkQuery> queries) const = 0;
    /// None if the model does not say.
    [[nodiscard]] virtual std::optional<bool> knows(const View& view,
                                                    const LinkQuery& query) const = 0;
    [[nodiscard]] virtual std::vector<LinkPath> paths_behind(const View& view,
                                                             const LinkQuery& query, Vertex answer,
                                                             Index count) const = 0;
};

/// A hook that the model lacks is null.
template <Real Scalar>
struct LinkKind : KindFor<LinkModule<Scalar>> {
    RelationPaths (*paths_for)(const ModelOptions&, const HeteroGraph&,
                               std::span<const Step>) = nullptr;
    Index (*usual_epochs)(Index queries) = nullptr;
};

template <SavedLinkModel M>
std::shared_ptr<LinkKind<typename M::Scalar>> link_kind() {
    using Options = typename M::Options;
    auto kind = std::make_shared<LinkKind<typename M::Scalar>>();
    detail::describe_kind<LinkModule<typename M::Scalar>, M>(*kind);
    if constexpr (requires(HeteroGraph graph) { M::paths_for(Options(), graph, {}); }) {
        kind->paths_for = [](const ModelOptions& options, const HeteroGraph& graph,
                             std::span<const Step> steps) {
            return M::paths_for(options.get<Options>(), graph, steps);
        };
    }
    if constexpr (requires { M::usual_epochs(Index()); }) {
        kind->usual_epochs = [](Index queries) -> Index { return M::usual_epochs(queries); };
    }
    return kind;
}

/// A model at work on one graph.
template <Real Scalar>
struct LinkRanker {
    /// The scores of all LinkGraph::candidates(), for queries without answers. A query's row has
    /// the same bits whichever others are asked.
    std::function<Matrix<Scalar>(std::span<const LinkQuery>)> scores{};
    /// The same of the first few, at a cost that does not grow with the candidates. It may give
    /// none.
    std::function<std::vector<Leaders<Scalar>>(std::span<const LinkQuery>)> leaders{};
    /// Where this is false, popularity answers in the model's place.
    std::function<bool(const LinkQuery&)> knows{};
    /// As in hooks::ExplainsLinks; empty if the model lacks that.
    std::function<std::vector<LinkPath>(const LinkQuery&, Vertex, Index)> paths_behind{};
};

/// It refers to the model and the graph. `view` is the model's, of that graph, if there is one yet.
template <Real Scalar>
LinkRanker<Scalar> make_ranker(const ModelRef<LinkModule<std::type_identity_t<Scalar>>>& model,
                               const LinkGraph<Scalar>& graph, const detail::Opaque& view = {},
                               std::size_t memory_budget = default_memory_budget) {
    const detail::Opaque own = view ? view : model->view(graph);
    LinkRanker<Scalar> ranker;
    ranker.scores = [model, own, memory_budget](std::span<const LinkQuery> queries) {
        return model->all_scores(own, queries, memory_budget);
    };
    ranker.leaders = [model, own](std::span<const LinkQuery> queries) {
        return model->leaders(own, queries);
    };
    ranker.knows = [model, own, &graph](const LinkQuery& query) {
        return model->knows(own, query).value_or(graph.degree(graph.source(query)) > 0);
    };
    if (model->traits.explains_links) {
        ranker.paths_behind = [model, own](const LinkQuery& query, Vertex answer, Index count) {
            return model->paths_behind(own, query, answer, count);
        };
    }
    return ranker;
}

namespace detail {

template <LinkModel M>
class LinkAdapter final : public Adapter<LinkModule<typename M::Scalar>, M> {
    using Scalar = typename M::Scalar;
    using Base = detail::Adapter<LinkModule<Scalar>, M>;
    using Base::model;

public:
    explicit LinkAdapter(std::shared_ptr<M> own) : Base(std::move(own), own_traits()) {
        this->lesson = M::lesson;
    }

    static ModelTraits own_traits() {
        ModelTraits own = common_traits<M>();
        if constexpr (requires { M::queries_per_epoch; }) {
            own.queries_per_epoch = M::queries_per_epoch;
        }
        own.learns_vertices = requires { requires M::learns_vertices; };
        own.shortlists = hooks::Shortlists<M>;
        own.explains_links = hooks::ExplainsLinks<M>;
        return own;
    }

    [[nodiscard]] const LinkShape& shape() const override { return model().shape(); }

    void study([[maybe_unused]] const LinkGraph<Scalar>& graph) override {
        if constexpr (requires(M changed) { changed.study(graph); }) {
            this->change([&](M& changed) { changed.study(graph); });
        }
    }

    [[nodiscard]] Opaque view(const LinkGraph<Scalar>& graph) const override {
        return Opaque::of(model().view(graph));
    }

    [[nodiscard]] Opaque batch(const Opaque& view, const LinkRequest& request) const override {
        return Opaque::of(model().batch(seen(view), request));
    }

    [[nodiscard]] std::span<const Vertex> shortlist([[maybe_unused]] const Opaque& batch,
                                                    [[maybe_unused]] std::size_t n) const override {
        if constexpr (hooks::Shortlists<M>) {
            return Base::own(batch).shortlists[n];
        }
        return {};
    }

    [[nodiscard]] Matrix<Scalar> all_scores(
        const Opaque& view, std::span<const LinkQuery> queries,
        [[maybe_unused]] std::size_t memory_budget) const override {
        if constexpr (hooks::Shortlists<M>) {
            return model().all_scores(seen(view), queries);
        } else {
            typename M::State state;
            return model().forward(
                model().batch(seen(view), {.queries = queries, .memory_budget = memory_budget}),
                Pass{}, state);
        }
    }

    [[nodiscard]] std::vector<Leaders<Scalar>> leaders(
        [[maybe_unused]] const Opaque& view, std::span<const LinkQuery> queries) const override {
        if constexpr (requires { model().leaders(seen(view), queries); }) {
            return model().leaders(seen(view), queries);
        }
        return std::vector<Leaders<Scalar>>(queries.size());
    }

    [[nodiscard]] std::optional<bool> knows(
        [[maybe_unused]] const Opaque& view,
        [[maybe_unused]] const LinkQuery& query) const override {
        if constexpr (requires { model().knows(seen(view), query); }) {
            return model().knows(seen(view), query);
        }
        return std::nullopt;
    }

    [[nodiscard]] std::vector<LinkPath> paths_behind([[maybe_unused]] const Opaque& view,
                                                     [[maybe_unused]] const LinkQuery& query,
                                                     [[maybe_unused]] Vertex answer,
                                                     [[maybe_unused]] Index count) const override {
        if constexpr (hooks::ExplainsLinks<M>) {
            return model().paths_behind(seen(view), query, answer, count);
        }
        return {};
    }

private:
    static const typename M::View& seen(const Opaque& view) { return view.as<typename M::View>(); }
};

}  // namespace detail

}  // namespace hgnn
