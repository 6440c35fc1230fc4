// NBFNet: Zhaocheng Zhu, Zuobai Zhang, Louis-Pascal Xhonneux and Jian Tang, "Neural Bellman-Ford
// networks", NeurIPS 2021. It learns which chains of edges imply a link, and nothing about any one
// vertex, so it also serves graphs that it never saw.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/link_model.hpp"
#include "hgnn/models/nbfnet/bellman_ford.hpp"
#include "hgnn/nn/linear.hpp"

namespace hgnn {

struct NbfNetOptions {
    Index layers = 6;  ///< the most edges in a chain
    Index hidden = 32;
    Index keep = 512;        ///< the most new vertices that a query takes in a layer; 0 is all
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("layers", self.layers);
        visit("hidden", self.hidden);
        visit("keep", self.keep);
        visit("seed", self.seed);
    }
};

/// A score is a linear function of the candidate's degrees and surroundings (see reach.hpp), plus
/// what BellmanFord gives if the query reaches it.
template <Real Number>
class NbfNet {
    using Layers = detail::BellmanFord<Number>;

public:
    using Scalar = Number;
    using Options = NbfNetOptions;

    static constexpr std::string_view name = "nbfnet";
    static constexpr LinkLesson lesson = LinkLesson::hide_each;
    static constexpr Index usual_batch_size = 16;
    static constexpr Index queries_per_epoch = 16'384;
    static constexpr UsualTraining usual_training{
        .patience = 4, .learning_rate = 0.005, .weight_decay = 0, .epochs = 12};

    /// With no parameter for a vertex, it has learned most after one pass over the queries.
    static Index usual_epochs(Index queries) {
        return std::clamp<Index>(queries / queries_per_epoch, 4, usual_training.epochs.value_or(0));
    }

    struct View {
        const LinkGraph<Scalar>* graph;
        detail::DegreeTables<Scalar> tables;
    };

    struct Batch {
        const View* view = nullptr;
        std::vector<Step> steps{};
        std::vector<detail::Reach<Scalar>> reaches{};
    };

    struct State {
        Buffer<Scalar> scores;
        Buffer<Scalar> queries;
        /// What conditions_ make of the queries, and its gradient.
        std::vector<Buffer<Scalar>> conditions;
        std::vector<Buffer<Scalar>> of_conditions;
        Buffer<Scalar> of_queries;
        std::vector<typename Layers::State> passes;  ///< by query in training, and else by worker
        std::vector<typename Layers::Scratch> scratch;
    };

    NbfNet(const LinkShape& shape, const Options& options)
        : NbfNet(shape, options, Random(options.seed)) {}

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const LinkShape& shape() const { return shape_; }

    [[nodiscard]] View view(const LinkGraph<Scalar>& graph) const {
        detail::require_schema(graph.graph(), shape_.schema());
        return {&graph, detail::DegreeTables<Scalar>(graph)};
    }

    [[nodiscard]] Batch batch(const View& view, const LinkRequest& request) const {
        Batch made{&view, {}, std::vector<detail::Reach<Scalar>>(request.queries.size())};
        for (const LinkQuery& query : request.queries) {
            made.steps.push_back(query.step);
        }
        detail::parallel_tasks(std::ssize(made.steps), [&](Index n, int /*worker*/) {
            made.reaches[n] = detail::ReachFinder(*view.graph, view.tables, request.queries[n],
                                                  request.hide_pairs)
                                  .find(options_.layers, options_.keep);
        });
        return made;
    }

    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        const Index count = std::ssize(batch.steps);
        const VertexRange candidates = batch.view->graph->candidates();
        condition(batch, state);
        auto scores = state.scores.resize(count, candidates.count);
        state.passes.resize(
            std::max<Index>(std::ssize(state.passes), pass.training ? count : thread_count()));
        detail::parallel_tasks(count, [&](Index n, int worker) {
            const detail::Reach<Scalar>& reach = batch.reaches[n];
            std::vector<Scalar> own(reach.vertices.size());
            layers_.forward(reach, conditions_of<const Scalar>(n, state.queries, state.conditions),
                            state.passes[pass.training ? n : worker], own);
            const Scalar* prior = detail::row_data(prior_.value, step_number(batch.steps[n]));
            Scalar* row = detail::row_data(scores, n);
            for (Index column = 0; column < candidates.count; ++column) {
                const Scalar degree = batch.view->tables.log_degrees[candidates.first + column];
                row[column] = degree > 0 ? prior[0] * degree : detail::unknown_score;
            }
            for_each_count(batch, n, [&](Index column, Index trait, Scalar log_count) {
                row[column] += prior[trait] * log_count + prior[trait + 1];
            });
            for_each_listed(batch, n, [&](Index column, const Scalar* traits, Index place) {
                row[column] = std::inner_product(traits, traits + detail::degree_traits, prior,
                                                 place >= 0 ? own[place] : 0);
            });
            for_each_surrounding(batch, n,
                                 [&](Index trait, Index column, std::span<const Scalar> values) {
                                     detail::add_scaled(std::ssize(values), row + column,
                                                        prior[trait], values.data());
                                 });
        });
        return scores;
    }

    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& score_gradient) {
        const Index count = std::ssize(batch.steps);
        detail::require_shape(score_gradient, count, state.scores.cols(), "the scores' gradient");
        clear_gradients(count, state);
        Matrix<Scalar> of_priors = Matrix<Scalar>::Zero(count, prior_.value.cols());
        detail::parallel_tasks(count, [&](Index n, int worker) {
            const Scalar* row = detail::row_data(score_gradient, n);
            std::vector<Scalar> rest(row, row + score_gradient.cols());
            std::vector<Scalar> own(batch.reaches[n].vertices.size());
            Scalar* prior = detail::row_data(of_priors, n);
            for_each_listed(batch, n, [&](Index column, const Scalar* traits, Index place) {
                detail::add_scaled(detail::degree_traits, prior, std::exchange(rest[column], 0),
                                   traits);
                if (place >= 0) {
                    own[place] = row[column];
                }
            });
            prior[0] += detail::dot(
                std::ssize(rest), rest.data(),
                batch.view->tables.log_degrees.data() + batch.view->graph->candidates().first);
            for_each_count(batch, n, [&](Index column, Index trait, Scalar log_count) {
                prior[trait] += rest[column] * log_count;
                prior[trait + 1] += rest[column];
            });
            for_each_surrounding(
                batch, n, [&](Index trait, Index column, std::span<const Scalar> values) {
                    prior[trait] += detail::dot(std::ssize(values), row + column, values.data());
                });
            layers_.backward(batch.reaches[n],
                             conditions_of<const Scalar>(n, state.queries, state.conditions),
                             state.passes[n], own,
                             conditions_of<Scalar>(n, state.of_queries, state.of_conditions),
                             state.scratch[worker]);
        });
        std::vector<Matrix<Scalar>> of_queries(conditions_.size(),
                                               Matrix<Scalar>::Zero(count, options_.hidden));
        detail::parallel_tasks(std::ssize(conditions_), [&](Index n, int /*worker*/) {
            conditions_[n].backward(read_by(n, state.queries.view()), state.of_conditions[n].view(),
                                    read_by(n, of_queries[n]));
        });
        for (Index n = 0; n < count; ++n) {
            const Index step = step_number(batch.steps[n]);
            layers_.add_gradients(state.passes[n]);
            prior_.gradient.row(step) += of_priors.row(n);
            queries_.gradient.row(step) += state.of_queries.view().row(n);
            for (const Matrix<Scalar>& part : of_queries) {
                queries_.gradient.row(step) += part.row(n);
            }
        }
    }

    /// An edge weighs what the score would gain from a factor on its messages, and a path as much
    /// as its weakest edge.
    [[nodiscard]] std::vector<LinkPath> paths_behind(const View& view, const LinkQuery& query,
                                                     Vertex answer, Index count) const {
        const Batch one = batch(view, {{&query, 1}});
        const detail::Reach<Scalar>& reach = one.reaches[0];
        const Vertex global = view.graph->vertices(shape_.schema().to(query.step)).first + answer;
        const Index place = std::ranges::find(reach.vertices, global) - reach.vertices.begin();
        if (place == std::ssize(reach.vertices)) {
            return {};
        }
        State state;
        forward(one, {.training = true}, state);
        clear_gradients(1, state);
        std::vector<Scalar> of_scores(reach.vertices.size());
        std::vector<Scalar> importances(reach.edges.entries.size());
        of_scores[place] = 1;
        layers_.backward(reach, conditions_of<const Scalar>(0, state.queries, state.conditions),
                         state.passes[0], of_scores,
                         conditions_of<Scalar>(0, state.of_queries, state.of_conditions),
                         state.scratch[0], importances);
        std::vector<LinkPath> paths = detail::heaviest_paths(
            reach.edges, std::ssize(reach.vertices), 0, static_cast<Vertex>(place), options_.layers,
            count, std::numeric_limits<double>::infinity(),
            [&](double weight, Index /*step*/, Vertex /*row*/, Index at) {
                return std::min<double>(weight, importances[at]);
            });
        for (LinkPath& path : paths) {
            for (Vertex& vertex : path.vertices) {
                vertex = reach.vertices[vertex];
            }
        }
        return paths;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.queries_);
        visit(self.prior_);
        for (auto& layer : self.conditions_) {
            Linear<Scalar>::visit_parameters(layer, visit);
        }
        Layers::visit_parameters(self.layers_, visit);
    }

private:
    /// A layer's vectors for the edges depend on this many numbers of the query's, each layer's on
    /// others. With all of them, these would be most of the work, and would overfit.
    static constexpr Index read_of_query = 8;

    NbfNet(LinkShape shape, const Options& options, Random random)
        : shape_(std::move(shape)),
          options_(checked(options)),
          queries_("queries", 2 * shape_.schema().edge_type_count(), options.hidden),
          prior_("prior", queries_.value.rows(),
                 detail::degree_traits + detail::Surroundings<Scalar>::trait_count),
          layers_(options.layers, options.hidden, queries_.value.rows(), random) {
        const auto fill = [&](Matrix<Scalar>& values, double deviation) {
            std::generate_n(values.data(), values.size(),
                            [&] { return static_cast<Scalar>(deviation * random.normal()); });
        };
        fill(queries_.value, 1);
        for (Index layer = 0; layer <= options.layers; ++layer) {
            conditions_.emplace_back(
                layer < options.layers ? detail::concat("layer.", layer, ".edges") : "start",
                std::min(options.hidden, read_of_query), queries_.value.size(), random);
            // Glorot's bound suits one output vector, and here there is one for each step.
            const auto own = parameters(conditions_.back());
            fill(own[0]->value, 0.5 / std::sqrt(static_cast<double>(conditions_.back().in())));
            fill(own[1]->value, 0.5);
        }
        conditions_.emplace_back("readout.query", options.hidden, layers_.readout_width(), random);
    }

    /// The columns of the queries that the n-th of conditions_ reads.
    [[nodiscard]] MatrixRef<Scalar> read_by(Index n, MatrixRef<Scalar> queries) const {
        const Index count = conditions_[n].in();
        return queries.middleCols(n % (options_.hidden / count) * count, count);
    }

    static Options checked(const Options& options) {
        detail::require_between(options.layers, 1, 64, "`layers`");
        detail::require_between(options.hidden, 2, 1024, "`hidden`");
        detail::require(options.keep >= 0, "`keep` must not be negative, got ", options.keep);
        return options;
    }

    void condition(const Batch& batch, State& state) const {
        auto queries = state.queries.resize(std::ssize(batch.steps), options_.hidden);
        for (Index n = 0; n < queries.rows(); ++n) {
            queries.row(n) = queries_.value.row(step_number(batch.steps[n]));
        }
        state.conditions.resize(conditions_.size());
        detail::parallel_tasks(std::ssize(conditions_), [&](Index n, int /*worker*/) {
            conditions_[n].forward(read_by(n, queries), state.conditions[n].resize(
                                                            queries.rows(), conditions_[n].out()));
        });
    }

    void clear_gradients(Index count, State& state) const {
        state.scratch.resize(std::max<Index>(std::ssize(state.scratch), thread_count()));
        state.of_queries.resize(count, options_.hidden).setZero();
        state.of_conditions.resize(conditions_.size());
        for (std::size_t n = 0; n < conditions_.size(); ++n) {
            state.of_conditions[n].resize(count, conditions_[n].out()).setZero();
        }
    }

    template <class Value>
    static typename Layers::template Conditions<Value> conditions_of(
        Index n, Buffer<Scalar>& queries, std::vector<Buffer<Scalar>>& all) {
        typename Layers::template Conditions<Value> own{
            detail::row_data(queries.view(), n), detail::row_data(all.back().view(), n), {}};
        for (Buffer<Scalar>& table : std::span(all).first(all.size() - 1)) {
            own.weights.push_back(detail::row_data(table.view(), n));
        }
        return own;
    }

    /// Calls visit(column, trait, log count) for the candidates that have edges of the n-th query's
    /// step.
    void for_each_count(const Batch& batch, Index n, const auto& visit) const {
        const VertexRange candidates = batch.view->graph->candidates();
        for (Index trait = 1;
             const Step step : {opposite(shape_.schema(), batch.steps[n]), batch.steps[n]}) {
            batch.view->tables.log_counts.for_each_in_row(
                step_number(step), [&](Index vertex, Scalar count) {
                    if (const Index column = vertex - candidates.first;
                        column >= 0 && column < candidates.count) {
                        visit(column, trait, count);
                    }
                });
            trait += 2;
        }
    }

    /// Calls visit(trait, first column, values) for the terms that add up to those traits.
    static void for_each_surrounding(const Batch& batch, Index n, const auto& visit) {
        const auto [first, count] = batch.view->graph->candidates();
        for (Index k = 0; k < detail::Surroundings<Scalar>::trait_count; ++k) {
            const Index trait = detail::degree_traits + k;
            visit(trait, 0, std::span(batch.view->tables.surroundings.trait(k) + first, count));
            for (const auto& change : batch.reaches[n].changed_surroundings) {
                if (const Index column = change.vertex - first; column >= 0 && column < count) {
                    visit(trait, column, std::span(&change.by[k], 1));
                }
            }
        }
    }

    /// Calls visit(column, traits, place) for the candidates whose traits are in the n-th Reach. A
    /// hidden answer that is not reached has no place.
    static void for_each_listed(const Batch& batch, Index n, const auto& visit) {
        const VertexRange candidates = batch.view->graph->candidates();
        const detail::Reach<Scalar>& reach = batch.reaches[n];
        if (reach.hidden >= 0) {
            visit(reach.hidden - candidates.first, reach.hidden_traits.data(), -1);
        }
        for (Index place = 0; place < std::ssize(reach.vertices); ++place) {
            if (const Index column = reach.vertices[place] - candidates.first;
                column >= 0 && column < candidates.count) {
                visit(column, detail::row_data(reach.traits, place), place);
            }
        }
    }

    LinkShape shape_;
    Options options_;
    Parameter<Scalar> queries_;  // by step_number
    Parameter<Scalar> prior_;
    Layers layers_;
    std::vector<Linear<Scalar>> conditions_;  // Conditions::weights, and then the bias
};

}  // namespace hgnn
