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
    std::vector<IdTable> ids{};           ///< by vertex type, if the model learns_vertices
    EdgeWidths edge_widths{};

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

/// The candidates that a model puts before all others, in any order, with their scores. All of them
/// would be new links.
template <Real Scalar>
struct Leaders {
    std::vector<Vertex> targets{};
    std::vector<Scalar> scores{};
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

}  // namespace hgnn
