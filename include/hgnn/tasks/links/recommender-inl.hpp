// The definitions of recommender.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/ordering.hpp"
#include "hgnn/core/top.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/tasks/links/link_exam.hpp"
#include "hgnn/tasks/links/link_matching.hpp"
#include "hgnn/tasks/links/linking.hpp"
#include "hgnn/tasks/links/recommender.hpp"

namespace hgnn {

namespace detail {

/// Its examples are the vertices that the run's first step starts at.
class ServedLinks final : public LinkServing {
public:
    ServedLinks(std::shared_ptr<const LinkRun<>> run, const LinkDataset<>& data,
                const PredictorOptions& options)
        : run_(std::move(run)),
          shape_(&run_->model->shape()),
          formats_(data.cell_formats),
          memory_budget_(options.memory_budget),
          at_(options.at),
          timed_(data.timeline.has_value()),
          notes_(options.strict) {
        require(!options.at || data.timeline, "`at` needs links that have times");
        use(in_terms_of(*shape_, LinkSplit<float>(data, {}).as_of(options.at),
                        data.types_from_columns, notes_));
    }

    [[nodiscard]] std::shared_ptr<const Serving> updated(const GraphUpdate& update) const override {
        const auto next = std::make_shared<ServedLinks>(*this);
        next->use(
            with_update(*graph_, *shape_, update, run_->encoding, formats_, at_, next->notes_));
        return next;
    }

    [[nodiscard]] std::shared_ptr<const Serving> at(const std::string& time) const override {
        return timed_ ? nullptr : Serving::at(time);
    }

    [[nodiscard]] const std::vector<std::string>& notes() const override { return notes_.all(); }
    [[nodiscard]] const HeteroGraph& graph() const override { return graph_->graph(); }
    [[nodiscard]] std::string type() const override {
        return schema().vertex_types()[schema().from(shape_->steps[0])];
    }
    [[nodiscard]] Index size() const override { return ids_at(shape_->steps[0]).size(); }
    [[nodiscard]] Vertex example(std::string_view id) const override {
        return vertex(schema().from(shape_->steps[0]), id);
    }

    [[nodiscard]] std::vector<std::string> sources(std::string_view edge) const override {
        const IdTable& ids = ids_at(step(edge));
        std::vector<std::string> all;
        all.reserve(ids.size());
        for (Vertex one = 0; one < ids.size(); ++one) {
            all.emplace_back(ids[one]);
        }
        return all;
    }

    [[nodiscard]] std::pair<std::string, std::string> ends(std::string_view edge) const override {
        return {schema().vertex_types()[schema().from(step(edge))],
                schema().vertex_types()[schema().to(step(edge))]};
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

    [[nodiscard]] std::vector<Recommendation> recommend(
        std::span<const std::string> ids, const RecommendOptions& options) const override {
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
            if (const auto found = ids_at(asked).find(known_spelling(ids_at(asked), trim(id)))) {
                queries.push_back({asked, *found});
                places.push_back(all.size() - 1);
            } else {
                all.back().targets =
                    choose({asked, -1}, graph_->popularity(asked), targets, options.top);
            }
        }
        if (targets.empty()) {
            take_leaders(options.top, queries, places, all);
        }
        for_each_ranking<float>(*graph_, ranker_, queries, {},
                                [&](Index n, std::span<const float> scores, bool popular) {
                                    all[places[n]].targets =
                                        choose(queries[n], scores, targets, options.top);
                                    all[places[n]].popular = popular;
                                });
        return all;
    }

    [[nodiscard]] Explanation explain(const std::string& id,
                                      const RecommendOptions& options) const override {
        return {.link = paths_behind(id, options)};
    }

private:
    /// Answers the queries for which the model's leaders are enough, and leaves the others in the
    /// list. `places` has their places in `all`.
    void take_leaders(Index top, std::vector<LinkQuery>& queries, std::vector<std::size_t>& places,
                      std::vector<Recommendation>& all) const {
        parallel_tasks(std::ssize(queries), [&](Index n, int /*worker*/) {
            const auto [targets, scores] = ranker_.leaders({&queries[n], 1})[0];
            if (std::ssize(targets) < top || !ranker_.knows(queries[n])) {
                return;
            }
            std::vector<std::pair<float, Vertex>> order(targets.size());
            for (std::size_t c = 0; c < order.size(); ++c) {
                require<NumericError>(std::isfinite(scores[c]),
                                      "the model's scores are not finite");
                order[c] = {-scores[c], targets[c]};
            }
            std::ranges::partial_sort(order, order.begin() + top);
            Recommendation& own = all[places[n]];
            const IdTable& ids = graph().ids(schema().to(queries[n].step));
            for (const auto& [negated, target] : std::span(order).first(top)) {
                own.targets.push_back(
                    {std::string(ids[target]), std::ssize(own.targets) + 1, -negated});
            }
            own.popular = false;
        });
        std::size_t left = 0;
        for (std::size_t n = 0; n < queries.size(); ++n) {
            queries[left] = queries[n];
            places[left] = places[n];
            left += all[places[n]].popular ? 1 : 0;
        }
        queries.resize(left);
        places.resize(left);
    }

    [[nodiscard]] LinkExplanation paths_behind(const std::string& id,
                                               RecommendOptions options) const {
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

    [[nodiscard]] const Schema& schema() const { return shape_->schema(); }
    [[nodiscard]] const IdTable& ids_at(Step start) const {
        return graph().ids(schema().from(start));
    }

    void use(LinkGraph<float> graph) {
        graph_ = std::make_shared<const LinkGraph<float>>(std::move(graph));
        ranker_ = make_ranker(*run_->model, *graph_, {}, memory_budget_);
    }

    [[nodiscard]] Vertex vertex(Index type, std::string_view id) const {
        return graph().vertex(schema().vertex_types()[type],
                              known_spelling(graph().ids(type), trim(id)));
    }

    /// The `wanted` targets, or without any the best. A vertex that the graph lacks is -1.
    [[nodiscard]] std::vector<ScoredTarget> choose(const LinkQuery& query,
                                                   std::span<const float> scores,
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

    std::shared_ptr<const LinkRun<>> run_;
    const LinkShape* shape_;
    CellFormats formats_;
    std::size_t memory_budget_;
    std::optional<Time> at_;
    bool timed_;
    Notes notes_;
    std::shared_ptr<const LinkGraph<float>> graph_;
    LinkRanker<float> ranker_;
};

}  // namespace detail

HGNN_INLINE std::shared_ptr<const LinkServing> serve(std::shared_ptr<const LinkRun<>> run,
                                                     const LinkDataset<>& data,
                                                     const PredictorOptions& options) {
    return std::make_shared<const detail::ServedLinks>(std::move(run), data, options);
}

HGNN_INLINE Evaluation<LinkScores> evaluate_run(const LinkRun<>& run, const LinkDataset<>& data,
                                                const PredictorOptions& options) {
    detail::Notes notes(options.strict);
    LinkSplit<float> split(data, run.split);
    if (split.test_by() == HeldOutBy::time && run.test_by == HeldOutBy::time) {
        split.delay_test(run.test_from);
    } else if (split.test_by() != run.test_by) {
        notes.remark(
            "the test is held out by ", names_of(run.test_by)[static_cast<int>(split.test_by())],
            ", and in training it was by ", names_of(run.test_by)[static_cast<int>(run.test_by)],
            "; if the run has learned from these edges, the scores are too good");
    }
    detail::require(
        split.has_test(), "the data has no test edge",
        split.test_by() == HeldOutBy::time ? " from the time of the run's test on" : "");
    const LinkPart<float> part = split.test();
    const LinkShape& shape = run.model->shape();
    std::vector<Link> links = detail::in_terms_of(shape, data.graph.schema(), part.links);
    if (links.size() < part.links.size()) {
        notes.add("test edges of a type that the run does not predict, left out: ",
                  part.links.size() - links.size());
    }
    const LinkExam<float> exam(
        {detail::in_terms_of(shape, part.graph, data.types_from_columns, notes), std::move(links),
         detail::in_terms_of(shape, data.graph.schema(), part.also_true)},
        shape.steps);
    detail::require(exam.queries().size() > 0,
                    "the data has no test edge that the run has not learned from");
    const LinkRanker<float> ranker =
        make_ranker(*run.model, exam.graph(), {}, options.memory_budget);
    return {exam.scores(ranker), notes.all()};
}

}  // namespace hgnn
