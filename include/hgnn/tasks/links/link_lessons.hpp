// The queries that a link model is trained on, and what the loss takes for them.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/models/link_model.hpp"
#include "hgnn/nn/ranking_loss.hpp"
#include "hgnn/tasks/links/link_exam.hpp"

namespace hgnn::detail {

/// The edges between two vertices, in either direction, that are not of the query's own step.
template <Real Scalar>
Index other_edges_between(const LinkGraph<Scalar>& graph, const LinkQuery& query, Vertex answer) {
    const Vertex source = graph.source(query);
    const Vertex target = graph.vertices(graph.schema().to(query.step)).first + answer;
    const bool from_source = graph.degree(source) <= graph.degree(target);
    const auto own = step_number(from_source ? query.step : opposite(graph.schema(), query.step));
    return std::ranges::count_if(
        graph.edges().row(from_source ? source : target), [&](TypedEntry entry) {
            return entry.column == (from_source ? target : source) && entry.type != own;
        });
}

/// Whether a vertex with no other neighbours joins the two, as an invoice joins a buyer to a
/// product.
template <Real Scalar>
bool row_between(const LinkGraph<Scalar>& graph, const LinkQuery& query, Vertex answer) {
    const Vertex target = graph.vertices(graph.schema().to(query.step)).first + answer;
    return std::ranges::any_of(graph.edges().row(graph.source(query)), [&](TypedEntry first) {
        const auto onward = graph.edges().row(first.column);
        return onward.size() == 2 && (onward[0].column == target || onward[1].column == target);
    });
}

/// The share of the answers that some other edge joins to their query's vertex.
template <Real Scalar>
double share_joined(const LinkGraph<Scalar>& graph, const LinkQueries& queries,
                    bool or_by_row = false) {
    double joined = 0;
    double all = 0;
    for (Index n = 0; n < queries.size(); ++n) {
        for (const Vertex answer : queries[n].answers) {
            joined += other_edges_between(graph, queries[n], answer) > 0 ||
                              (or_by_row && row_between(graph, queries[n], answer))
                          ? 1
                          : 0;
            all += 1;
        }
    }
    return joined / std::max(all, 1.0);
}

/// What the loss takes for a query, in the columns of all candidates. If `filtered`, the edges that
/// the graph has are no mistakes.
template <Real Scalar>
RankingTarget ranking_target(const LinkGraph<Scalar>& graph, const LinkQuery& query,
                             bool filtered) {
    const VertexRange columns = graph.columns(query.step);
    RankingTarget target{
        columns.first, columns.count, {query.answers.begin(), query.answers.end()}};
    if (filtered) {
        std::ranges::set_difference(graph.known(query), query.answers,
                                    std::back_inserter(target.excluded));
    }
    if (graph.rules_out_loop(query.step) &&
        !std::ranges::binary_search(query.answers, query.vertex)) {
        target.excluded.push_back(query.vertex);
    }
    for (auto* list : {&target.answers, &target.excluded}) {
        for (Vertex& column : *list) {
            column += columns.first;
        }
    }
    return target;
}

/// The same in the columns of a shortlist.
inline RankingTarget ranking_target(const LinkQuery& query, std::span<const Vertex> shortlist) {
    RankingTarget target{0, std::ssize(shortlist)};
    for (Vertex column = 0; column < target.count; ++column) {
        if (std::ranges::binary_search(query.answers, shortlist[column])) {
            target.answers.push_back(column);
        }
    }
    return target;
}

/// Lets each of the target's answers, which are these vertices, count as much as its edge does in
/// the graph.
inline void weigh_answers(const HeteroGraph& graph, const LinkQuery& query,
                          std::span<const Vertex> answers, RankingTarget& target) {
    double sum = 0;
    for (const Vertex answer : answers) {
        const Index at = graph.position(query.step, query.vertex, answer);
        sum += target.shares.emplace_back(link_strength(graph.weight(query.step, at)) + 1e-12);
    }
    for (double& share : target.shares) {
        share /= sum;
    }
    target.weight *= sum / static_cast<double>(std::max<std::size_t>(answers.size(), 1));
}

template <Real Scalar>
struct LinkLessons {
    static constexpr double hidden_share = 0.15;

    LinkLessons(const LinkSplit<Scalar>& split, const LinkExam<Scalar>& validation,
                LinkLesson wanted)
        // With times, an edge may be predicted only from earlier ones, so not from all the others.
        : kind(wanted == LinkLesson::hide_each && split.by_time() ? LinkLesson::hide_share
                                                                  : wanted) {
        const Schema& schema = validation.graph().schema();
        // A model that reads no edge learns of the traits by being asked about them.
        const std::vector<Step> steps =
            kind == LinkLesson::memorise ? with_trait_steps(schema, split.steps()) : split.steps();
        if (kind == LinkLesson::hide_share) {
            LinkPart<Scalar> part = split.lesson(hidden_share);
            own_graph = std::move(part.graph);
            queries = {schema, part.links, steps, [&](const LinkQuery& query, Vertex answer) {
                           return least_degree(*own_graph, query, answer) > 0;
                       }};
            return;
        }
        const LinkGraph<Scalar>& graph = validation.graph();
        std::vector<Link> links;
        for (const Step step : steps) {
            if (!step.reversed || std::ranges::count(steps, Step{step.edge_type, false}) == 0) {
                for_each_edge(graph.graph(), step.edge_type,
                              [&](Link link, Index /*at*/) { links.push_back(link); });
            }
        }
        const auto any = [](const LinkQuery& /*query*/, Vertex /*answer*/) { return true; };
        if (kind == LinkLesson::memorise) {
            constexpr std::size_t answers_in_a_row = 8;
            queries = {schema, links, steps, any, answers_in_a_row};
            return;
        }
        // Some splits keep all the edges of a pair in one part. A model that has learned to infer
        // one of them from another would be of no use there.
        hide_pairs = std::ranges::any_of(schema.edge_types(), is_mark) ||
                     (validation.queries().size() > 0 &&
                      2 * share_joined(graph, validation.queries()) <
                          share_joined(graph, LinkQueries(schema, links, steps, any)));
        queries = {schema, links, steps,
                   [&](const LinkQuery& query, Vertex answer) {
                       const Index hidden =
                           1 + (hide_pairs ? other_edges_between(graph, query, answer) : 0);
                       return least_degree(graph, query, answer) > hidden;
                   },
                   1};
    }

    /// An end that has no other edge teaches nothing: no model is asked about such a vertex.
    static Index least_degree(const LinkGraph<Scalar>& graph, const LinkQuery& query,
                              Vertex answer) {
        return std::min(graph.degree(graph.source(query)),
                        graph.degree(graph.vertices(graph.schema().to(query.step)).first + answer));
    }

    LinkLesson kind;
    std::optional<LinkGraph<Scalar>> own_graph;  ///< if it is not the graph of validation
    LinkQueries queries;
    bool hide_pairs = false;
};

}  // namespace hgnn::detail
