// The path model for links. Walks from a query's vertex pick a shortlist of candidates, and a small
// network orders it by what each path brought. It has no parameter for any one vertex, so it serves
// new ones, and a side table is just more paths.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/inputs/walk_inputs.hpp"
#include "hgnn/inputs/walk_paths.hpp"
#include "hgnn/models/link_model.hpp"
#include "hgnn/nn/mlp.hpp"

namespace hgnn {

struct WalksOptions {
    Index order = 3;        ///< the most steps in a path through other edge types
    Index shortlist = 200;  ///< the candidates of a query that the network orders
    Index rank = 256;       ///< the singular vectors of the low-pass filter; 0 is none
    Index hidden = 32;
    Index reach = 0;         ///< the most edges that a step follows; 0 is all. plan_run sets it
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("order", self.order);
        visit("shortlist", self.shortlist);
        visit("rank", self.rank);
        visit("hidden", self.hidden);
        visit("reach", self.reach, self.reach > 0);
        visit("seed", self.seed);
    }
};

template <Real Number>
class Walks {
public:
    using Scalar = Number;
    using Options = WalksOptions;
    using View = detail::WalkInputs<Scalar>;

    static constexpr std::string_view name = "walks";
    static constexpr LinkLesson lesson = LinkLesson::hide_share;
    static constexpr Index usual_batch_size = 64;
    static constexpr Index queries_per_epoch = 16'384;
    static constexpr UsualTraining usual_training = detail::walks_training;

    struct Batch {
        std::vector<std::vector<Vertex>> shortlists{};
        Matrix<Scalar> inputs{};  ///< `length` rows for each query; zeros pad a shorter list
        Index length = 0;
    };

    using State = typename Mlp<Scalar>::State;

    Walks(const LinkShape& shape, const Options& options)
        : Walks(shape, options, Random(options.seed)) {}

    static RelationPaths paths_for(const Options& options, const HeteroGraph& graph,
                                   std::span<const Step> steps) {
        detail::require_between(options.order, 1, 8, "`order`");
        // What arrives after more than three steps is spread so thinly that a part of it says
        // little.
        return detail::walk_paths(graph.schema(), steps, options.order, options.reach > 0 ? 3 : 7);
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const LinkShape& shape() const { return shape_; }

    [[nodiscard]] View view(const LinkGraph<Scalar>& graph) const {
        detail::require_schema(graph.graph(), shape_.schema());
        return {graph, shape_.paths, shape_.steps, options_.rank, options_.reach};
    }

    [[nodiscard]] bool knows(const View& view, const LinkQuery& query) const {
        for (Index n = 0; n < shape_.paths.size(); ++n) {
            if (detail::reaches_new_link(view.graph(), query, shape_.paths[n])) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] Batch batch(const View& view, const LinkRequest& request) const {
        const Index count = std::ssize(request.queries);
        const Index length =
            std::clamp<Index>(view.graph().candidates().count, 1, options_.shortlist);
        Batch made{std::vector<std::vector<Vertex>>(count),
                   Matrix<Scalar>::Zero(count * length, width()), length};
        view.for_each(request.queries, [&](Index n, Walk& walk) {
            const auto& list = made.shortlists[n] =
                view.shortlist(request.queries[n], walk, length);
            view.describe(request.queries[n], walk, list, std::ssize(list),
                          made.inputs.middleRows(n * length, std::ssize(list)));
        });
        return made;
    }

    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& /*pass*/, State& state) const {
        return Eigen::Map<const Matrix<Scalar>>(network_.forward(batch.inputs, state).data(),
                                                std::ssize(batch.shortlists), batch.length);
    }

    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& score_gradient) {
        const Matrix<Scalar> rows = score_gradient;
        network_.backward(batch.inputs, state,
                          Eigen::Map<const Matrix<Scalar>>(rows.data(), rows.size(), 1));
    }

    /// The shortlists with their scores.
    [[nodiscard]] std::vector<Leaders<Scalar>> leaders(const View& view,
                                                       std::span<const LinkQuery> queries) const {
        std::vector<Leaders<Scalar>> all(queries.size());
        view.for_each(queries,
                      [&](Index n, Walk& walk) { all[n] = leaders_of(view, queries[n], walk); });
        return all;
    }

    /// The candidates that are not on a shortlist follow it, in the order of their shares.
    [[nodiscard]] Matrix<Scalar> all_scores(const View& view,
                                            std::span<const LinkQuery> queries) const {
        Matrix<Scalar> scores(std::ssize(queries), view.graph().candidates().count);
        view.for_each(queries, [&](Index n, Walk& walk) {
            const auto [list, listed] = leaders_of(view, queries[n], walk);
            const std::vector<Scalar> shares = view.all_shares(walk);
            detail::run_kernel(detail::Mapping<Scalar>{
                detail::Formula::capped_log, scores.cols(), shares.data(),
                detail::row_data(scores, n), list.empty() ? 1 : shares[list.back()],
                list.empty() ? 0 : std::ranges::min(listed) - 1});
            for (std::size_t c = 0; c < list.size(); ++c) {
                scores(n, list[c]) = listed[c];
            }
        });
        return scores;
    }

    /// A relation weighs what the score would lose if nothing arrived along it, and a path has its
    /// share of that. The zigzags of the asked step, with the low-pass filter, count as one
    /// relation.
    [[nodiscard]] std::vector<LinkPath> paths_behind(const View& view, const LinkQuery& query,
                                                     Vertex answer, Index count) const {
        std::vector<LinkPath> found;
        view.for_each({&query, 1}, [&](Index /*n*/, Walk& walk) {
            std::vector<Vertex> list = view.shortlist(query, walk, options_.shortlist);
            const Index listed = std::ssize(list);
            const Index place = std::ranges::find(list, answer) - list.begin();
            list.resize(std::max(listed, place + 1), answer);
            Matrix<Scalar> inputs = Matrix<Scalar>::Zero(std::ssize(list), width());
            view.describe(query, walk, list, listed, inputs);
            bool zigzag_shown = false;
            for (Index n = 0; n < shape_.paths.size(); ++n) {
                const auto& all = walk.walker.arrived(n);
                const auto arrival =
                    std::ranges::find(all, answer, &detail::Arrival<Scalar>::vertex);
                if (arrival == all.end() || (is_zigzag(n) && zigzag_shown)) {
                    continue;
                }
                const double worth = effect(inputs.row(place), n) / arrival->amount;
                for (LinkPath& path : heaviest(view, query, answer, shape_.paths[n], count)) {
                    path.weight *= worth;
                    found.push_back(std::move(path));
                    zigzag_shown = zigzag_shown || is_zigzag(n);
                }
            }
        });
        return found;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        Mlp<Scalar>::visit_parameters(self.network_, visit);
    }

private:
    using Walk = typename View::Walk;

    Walks(LinkShape shape, const Options& options, Random random)
        : shape_(std::move(shape)),
          options_(options),
          network_("network", {width(), options.hidden, options.hidden, 1}, Activation::identity,
                   random) {
        detail::require_between(options.shortlist, 2, 100'000, "`shortlist`");
        detail::require_between(options.rank, 0, 4096, "`rank`");
        detail::require(options.reach >= 0, "`reach` must not be negative, got ", options.reach);
    }

    [[nodiscard]] Leaders<Scalar> leaders_of(const View& view, const LinkQuery& query,
                                             Walk& walk) const {
        std::vector<Vertex> list = view.shortlist(query, walk, options_.shortlist);
        Matrix<Scalar> inputs = Matrix<Scalar>::Zero(std::ssize(list), width());
        view.describe(query, walk, list, inputs.rows(), inputs);
        State state;
        const auto scores = network_.forward(inputs, state);
        return {std::move(list), {scores.data(), scores.data() + scores.rows()}};
    }

    [[nodiscard]] Index width() const {
        return View::width(shape_.paths.size(), std::ssize(shape_.steps), options_.reach);
    }

    [[nodiscard]] bool is_zigzag(Index n) const {
        const RelationPath& path = shape_.paths[n];
        return shape_.steps.size() == 1 && path.size() > 2 && path.size() % 2 == 1 &&
               std::ranges::all_of(path, [&, odd = false](Step step) mutable {
                   odd = !odd;
                   return step ==
                          (odd ? shape_.steps[0] : opposite(shape_.schema(), shape_.steps[0]));
               });
    }

    [[nodiscard]] double effect(const Matrix<Scalar>& input, Index path) const {
        const Index paths = shape_.paths.size();
        const Index per_path = View::per_path(options_.reach);
        Matrix<Scalar> both = input.replicate(2, 1);
        for (Index n = 0; n < paths; ++n) {
            if (n == path || (is_zigzag(n) && is_zigzag(path))) {
                both.row(1).segment(per_path * n, per_path).setZero();
            }
        }
        if (is_zigzag(path)) {
            both.row(1).segment(per_path * paths, detail::LowPass<Scalar>::channels).setZero();
        }
        State state;
        const auto scores = network_.forward(both, state);
        return scores(0, 0) - scores(1, 0);
    }

    [[nodiscard]] std::vector<LinkPath> heaviest(const View& view, const LinkQuery& query,
                                                 Vertex answer, const RelationPath& steps,
                                                 Index count) const {
        const LinkGraph<Scalar>& graph = view.graph();
        const Vertex target = graph.vertices(shape_.schema().to(query.step)).first + answer;
        return detail::heaviest_paths(
            graph.edges(), graph.edges().rows(), graph.source(query), target, std::ssize(steps),
            count, 1, [&](double weight, Index n, Vertex from, Index at) {
                const auto [to, type] = graph.edges().entries[at];
                if (type != step_number(steps[n]) || (to == target && n + 1 < std::ssize(steps))) {
                    return 0.0;
                }
                return weight * view.steps().along(steps[n]).at(
                                    from - graph.vertices(shape_.schema().from(steps[n])).first,
                                    to - graph.vertices(shape_.schema().to(steps[n])).first);
            });
    }

    LinkShape shape_;
    Options options_;
    Mlp<Scalar> network_;
};

}  // namespace hgnn
