// The Serving of Linking.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/top.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/report/detail/ranking.hpp"
#include "hgnn/run/detail/link_matching.hpp"
#include "hgnn/run/linking.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/train/link_exam.hpp"

namespace hgnn::detail {

/// It refers to the model. Its examples are the vertices that the run's first step starts at.
template <Real Scalar>
class LinkServing {
public:
    using Task = Linking<Scalar>;

    template <SavedLinkModel M>
    LinkServing(const Task& /*task*/, const M& model, const LinkDataset<Scalar>& data,
                const PredictorOptions& options)
        : shape_(&model.shape()),
          formats_(data.cell_formats),
          memory_budget_(options.memory_budget),
          notes_(options.strict) {
        require(!options.at || data.timeline, "`at` needs links that have times");
        use(model, in_terms_of(*shape_, LinkSplit<Scalar>(data, {}).as_of(options.at),
                               data.types_from_columns, notes_));
    }

    template <SavedLinkModel M>
    [[nodiscard]] LinkServing updated(const Task& task, const M& model,
                                      const GraphUpdate& update) const {
        LinkServing next = *this;
        next.use(model,
                 with_update(*graph_, *shape_, update, task.encoding, formats_, next.notes_));
        return next;
    }

    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_.all(); }
    [[nodiscard]] const HeteroGraph& graph() const { return graph_->graph(); }
    [[nodiscard]] Index size() const { return sources(shape_->steps[0]).size(); }
    [[nodiscard]] const IdTable& sources(Step step) const {
        return graph().ids(schema().from(step));
    }

    [[nodiscard]] Vertex example(std::string_view id) const {
        return vertex(schema().from(step("")), id);
    }

    [[nodiscard]] std::vector<Recommendation> answers(const Task& /*task*/,
                                                      const SavedLinkModel auto& /*model*/,
                                                      std::span<const Vertex> numbers) const {
        std::vector<std::string> ids;
        for (const Vertex number : numbers) {
            require_in_range(number, size(), "example");
            ids.emplace_back(sources(step(""))[number]);
        }
        return recommend(ids, {});
    }

    /// The one of the run's steps that has this name.
    [[nodiscard]] Step step(std::string_view edge) const {
        const bool reversed = edge.starts_with('~');
        const std::string wanted = edge_type_name(edge.substr(reversed ? 1 : 0));
        std::vector<std::string> names;
        for (const Step own : shape_->steps) {
            const EdgeType& type = schema().type_of(own);
            if (edge.empty()
                    ? shape_->steps.size() == 1
                    : type.name == wanted && (own.reversed == reversed || type.symmetric)) {
                return own;
            }
            names.push_back(schema().name(own));
        }
        constexpr std::size_t most_named = 12;
        if (names.size() > most_named) {
            names.resize(most_named);
            names.push_back(concat("and ", shape_->steps.size() - most_named, " more"));
        }
        fail(edge.empty() ? "`edge` must say which edge to predict"
                          : concat("the run does not predict ", excerpt(edge)),
             "; it predicts ", join(names));
    }

    [[nodiscard]] std::vector<Recommendation> recommend(std::span<const std::string> ids,
                                                        const RecommendOptions& options) const {
        require(options.top >= 1, "`top` must be at least 1, got ", options.top);
        const Step asked = step(options.edge);
        std::vector<Vertex> targets;
        targets.reserve(options.targets.size());
        for (const std::string& id : options.targets) {
            targets.push_back(vertex(schema().to(asked), id));
        }
        std::vector<Recommendation> all;
        std::vector<LinkQuery> queries;
        std::vector<std::size_t> places;
        for (const std::string& id : ids) {
            all.push_back({id, schema().name(asked), {}, true});
            if (const auto found = sources(asked).find(known_spelling(sources(asked), trim(id)))) {
                queries.push_back({asked, *found});
                places.push_back(all.size() - 1);
            } else {
                all.back().targets =
                    choose({asked, -1}, graph_->popularity(asked), targets, options.top);
            }
        }
        for_each_ranking<Scalar>(*graph_, ranker_, queries, {},
                                 [&](Index n, std::span<const Scalar> scores, bool popular) {
                                     all[places[n]].targets =
                                         choose(queries[n], scores, targets, options.top);
                                     all[places[n]].popular = popular;
                                 });
        return all;
    }

    [[nodiscard]] LinkExplanation explain(const std::string& id, RecommendOptions options) const {
        require(options.targets.size() <= 1, "an explanation is of one target");
        const Index count = std::exchange(options.top, std::min<Index>(options.top, 1));
        LinkExplanation explanation{
            recommend({&id, 1}, options)[0], {}, static_cast<bool>(ranker_.paths_behind)};
        require(!explanation.link.targets.empty(), "there is nothing left to recommend to ",
                excerpt(id));
        if (explanation.link.popular) {
            return explanation;
        }
        const Step asked = step(options.edge);
        const LinkQuery query{asked, vertex(schema().from(asked), id)};
        const Vertex target = vertex(schema().to(asked), explanation.link.targets[0].id);
        constexpr Index most_paths = 1000;
        const Index wanted = std::min(count, most_paths);
        std::vector<LinkPath> paths;
        if (explanation.from_model) {
            paths = ranker_.paths_behind(query, target, wanted);
        }
        if (paths.empty()) {
            explanation.from_model = false;
            paths = closest_paths(query, target, wanted);
        }
        sort_descending(paths, &LinkPath::weight);
        for (const LinkPath& path : std::span(paths).first(std::min(wanted, std::ssize(paths)))) {
            ExplainedPath& named =
                explanation.paths.emplace_back(ExplainedPath{.weight = path.weight});
            for (const Step own : path.steps) {
                named.edges.push_back(schema().name(own));
            }
            for (const Vertex global : path.vertices) {
                const auto [type, number] = graph().locate(global);
                named.types.push_back(schema().vertex_types()[type]);
                named.ids.emplace_back(graph().ids(type)[number]);
            }
        }
        return explanation;
    }

private:
    [[nodiscard]] const Schema& schema() const { return shape_->schema(); }

    template <SavedLinkModel M>
    void use(const M& model, LinkGraph<Scalar> graph) {
        graph_ = std::make_shared<const LinkGraph<Scalar>>(std::move(graph));
        ranker_ = make_ranker(model, *graph_, nullptr, memory_budget_);
    }

    [[nodiscard]] Vertex vertex(Index type, std::string_view id) const {
        return graph().vertex(schema().vertex_types()[type],
                              known_spelling(graph().ids(type), trim(id)));
    }

    /// The `wanted` targets, or without any the best. A vertex that the graph lacks is -1.
    [[nodiscard]] std::vector<ScoredTarget> choose(const LinkQuery& query,
                                                   std::span<const Scalar> scores,
                                                   std::span<const Vertex> wanted,
                                                   Index top) const {
        const auto allowed = [&](Vertex target) {
            return query.vertex < 0 || graph_->is_open(query, target);
        };
        const IdTable& ids = graph().ids(schema().to(query.step));
        std::vector<ScoredTarget> chosen;
        for (const Vertex target : top_places(scores, wanted.empty() ? top : 0, allowed)) {
            chosen.push_back({std::string(ids[target]), std::ssize(chosen) + 1, scores[target]});
        }
        for (const Vertex target : wanted) {
            Index rank = 1;
            for (Vertex other = 0; other < std::ssize(scores); ++other) {
                rank += std::pair(scores[other], target) > std::pair(scores[target], other) &&
                                allowed(other)
                            ? 1
                            : 0;
            }
            chosen.push_back(
                {std::string(ids[target]), allowed(target) ? rank : 0, scores[target]});
        }
        return chosen;
    }

    /// Of up to three edges, each of which weighs 1 / sqrt(d_i d_j).
    [[nodiscard]] std::vector<LinkPath> closest_paths(const LinkQuery& query, Vertex target,
                                                      Index count) const {
        const TypedRelation& edges = graph_->edges();
        return heaviest_paths(edges, edges.rows(), graph_->source(query),
                              graph_->vertices(schema().to(query.step)).first + target, 3, count, 1,
                              [&](double weight, Index /*step*/, Vertex from, Index at) {
                                  return weight / std::sqrt(static_cast<double>(
                                                      graph_->degree(from) *
                                                      graph_->degree(edges.entries[at].column)));
                              });
    }

    const LinkShape* shape_;
    CellFormats formats_;
    std::size_t memory_budget_;
    Notes notes_;
    std::shared_ptr<const LinkGraph<Scalar>> graph_;
    LinkRanker<Scalar> ranker_;
};

}  // namespace hgnn::detail
