// What training and serving ask of a model that predicts links.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "hgnn/graph/link_paths.hpp"
#include "hgnn/models/hooks.hpp"

namespace hgnn {

/// What a link model is made for.
struct LinkShape {
    RelationPaths paths;  ///< the schema, and the relations that the model asked for, if it did
    std::vector<Step> steps{};            ///< that queries may have
    std::vector<Index> feature_widths{};  ///< one per vertex type
    std::vector<IdTable> ids{};           ///< by vertex type, for hooks::LearnsVertices

    [[nodiscard]] const Schema& schema() const { return paths.schema(); }
};

/// How a model is kept from reading the edge that it is being trained on.
enum class LinkLesson : std::uint8_t {
    memorise,    ///< it reads no edge when it answers, so it is trained on all of them
    hide_share,  ///< it is trained on a share of the edges, and reads a graph without those
    hide_each,   ///< its batches hide each query's answer, so it is trained on every edge
};

/// Which queries a link model is asked.
struct LinkRequest {
    std::span<const LinkQuery> queries{};
    Purpose purpose = Purpose::inference;
    bool hide_pairs = false;  ///< hide every edge between a query's vertex and its answer
    std::size_t memory_budget = default_memory_budget;
};

/// view(graph) does what is needed once for a graph, to which it may refer. It must stay right
/// while the model trains on that graph. batch(view, request) may refer to the view. The output has
/// a row for each query, and a column for each of LinkGraph::candidates().
template <class M>
concept LinkModel =
    Model<M> && requires(const M& model, const LinkGraph<typename M::Scalar>& graph) {
        { M::lesson } -> std::convertible_to<LinkLesson>;
        { model.shape() } -> std::same_as<const LinkShape&>;
        { model.view(graph) } -> std::same_as<typename M::View>;
        { model.batch(model.view(graph), LinkRequest()) } -> std::same_as<typename M::Batch>;
    };

/// A link model that a run can train, save, load and serve.
template <class M>
concept SavedLinkModel = LinkModel<M> && SavedModel<M, LinkShape>;

namespace hooks {

/// learns_vertices asks for the ids of the training vertices in LinkShape::ids.
template <class M>
concept LearnsVertices = requires { requires M::learns_vertices; };

/// The static paths_for(options, graph, steps) returns the relations for LinkShape::paths.
template <class M>
concept AsksForPaths = requires(typename M::Options options, const HeteroGraph& graph) {
    { M::paths_for(options, graph, std::span<const Step>()) } -> std::same_as<RelationPaths>;
};

/// study(graph) sees the graph that it will be trained on, before any view is made.
template <class M>
concept Studies =
    requires(M& model, const LinkGraph<typename M::Scalar>& graph) { model.study(graph); };

/// The output has columns only for a few candidates, which its Batch lists for each query in
/// `shortlists`. Such batches are made once and kept. all_scores(view, queries) has all columns.
template <class M>
concept Shortlists =
    requires(const M& model, const typename M::View& view, typename M::Batch batch) {
        { batch.shortlists } -> std::same_as<std::vector<std::vector<Vertex>>&>;
        {
            model.all_scores(view, std::span<const LinkQuery>())
        } -> std::same_as<Matrix<typename M::Scalar>>;
    };

/// queries_per_epoch bounds an epoch, which then takes the next part of the training queries.
template <class M>
concept BoundsEpochs = requires {
    { M::queries_per_epoch } -> std::convertible_to<Index>;
};

/// The static usual_epochs(queries) is the default for so many training queries.
template <class M>
concept PlansEpochs = requires {
    { M::usual_epochs(Index()) } -> std::convertible_to<Index>;
};

/// knows(view, query) says whether it has anything to go by. Without it, any edge will do.
template <class M>
concept KnowsSources = requires(const M& model, const typename M::View& view) {
    { model.knows(view, LinkQuery()) } -> std::convertible_to<bool>;
};

/// paths_behind(view, query, answer, count) gives the paths that did most for that answer's score.
template <class M>
concept ExplainsLinks = requires(const M& model, const typename M::View& view) {
    {
        model.paths_behind(view, LinkQuery(), Vertex(), Index())
    } -> std::same_as<std::vector<LinkPath>>;
};

}  // namespace hooks

namespace detail {

/// The score of a candidate of which a model knows nothing, which puts it last.
inline constexpr int unknown_score = -1000;

}  // namespace detail

/// A model at work on one graph.
template <Real Scalar>
struct LinkRanker {
    /// The scores of all LinkGraph::candidates(), for queries without answers. A query's row has
    /// the same bits whichever others are asked.
    std::function<Matrix<Scalar>(std::span<const LinkQuery>)> scores{};
    /// Where this is false, popularity answers in the model's place.
    std::function<bool(const LinkQuery&)> knows{};
    /// As in hooks::ExplainsLinks; empty if the model lacks that.
    std::function<std::vector<LinkPath>(const LinkQuery&, Vertex, Index)> paths_behind{};
};

/// It refers to the model and the graph. `view` is the model's, of that graph, if there is one yet.
template <LinkModel M>
LinkRanker<typename M::Scalar> make_ranker(const M& model,
                                           const LinkGraph<typename M::Scalar>& graph,
                                           std::shared_ptr<const typename M::View> view = nullptr,
                                           std::size_t memory_budget = default_memory_budget) {
    using Scalar = typename M::Scalar;
    if (!view) {
        view = std::make_shared<const typename M::View>(model.view(graph));
    }
    LinkRanker<Scalar> ranker;
    ranker.knows = [&graph](const LinkQuery& query) {
        return graph.degree(graph.source(query)) > 0;
    };
    if constexpr (hooks::Shortlists<M>) {
        ranker.scores = [&model, view](auto queries) { return model.all_scores(*view, queries); };
    } else {
        ranker.scores = [&model, view, memory_budget](auto queries) -> Matrix<Scalar> {
            typename M::State state;
            return model.forward(
                model.batch(*view, {.queries = queries, .memory_budget = memory_budget}), Pass{},
                state);
        };
    }
    if constexpr (hooks::KnowsSources<M>) {
        ranker.knows = [&model, view](const LinkQuery& query) { return model.knows(*view, query); };
    }
    if constexpr (hooks::ExplainsLinks<M>) {
        ranker.paths_behind = [&model, view](const LinkQuery& query, Vertex answer, Index count) {
            return model.paths_behind(*view, query, answer, count);
        };
    }
    return ranker;
}

}  // namespace hgnn
