#include <map>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/models.hpp"
#include "hgnn/time/edge_moments.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

constexpr std::array<Step, 2> asked_steps = {Step{0, false}, Step{0, true}};

/// Seven people who know and like one another, and shops that they rate, one way. It lacks the
/// edges of the types in `without` between the people 0 and 1.
LinkGraph<double> acquaintances(std::vector<Index> without = {}) {
    GraphBuilder builder;
    builder.add_edge_type("knows", "person", "person");
    builder.add_edge_type("likes", "person", "person", {.symmetric = true});
    builder.add_edge_type("rates", "person", "shop", {.one_way = true});
    for (int n = 0; n < 7; ++n) {
        builder.add_vertex("person", std::to_string(n));
    }
    Random random(3);
    for (Vertex from = 0; from < 7; ++from) {
        for (const Index type : {0, 1}) {
            builder.add_edge(type, from, 2 + random.below(5));
            if (from == 0 && std::ranges::count(without, type) == 0) {
                builder.add_edge(type, 0, 1);
            }
        }
        builder.add_edge(2, from, builder.add_vertex(1, std::to_string(random.below(3))));
    }
    HeteroGraph graph = std::move(builder).build();
    Features<double> features(graph);
    features.set(0, random_matrix(7, 2, random));
    return {std::move(graph), std::move(features), asked_steps};
}

template <class M>
M link_model(const LinkGraph<double>& graph, const typename M::Options& options,
             std::size_t steps = 2) {
    LinkShape shape{{graph.schema(), {}},
                    {asked_steps.begin(), asked_steps.begin() + steps},
                    graph.features().widths(),
                    {graph.graph().ids(0), graph.graph().ids(1)}};
    if constexpr (requires { M::paths_for(options, graph.graph(), shape.steps); }) {
        shape.paths = M::paths_for(options, graph.graph(), shape.steps);
    }
    M model(shape, options);
    if constexpr (requires { model.study(graph); }) {
        model.study(graph);
    }
    return model;
}

constexpr std::array<Vertex, 1> person_1 = {1};
constexpr std::array<LinkQuery, 3> link_queries = {
    LinkQuery{{0, false}, 0, person_1}, LinkQuery{{0, true}, 3}, LinkQuery{{0, false}, 5}};

template <class M>
double link_gradient_error(const M& model, const LinkGraph<double>& graph,
                           std::span<const LinkQuery> queries = link_queries) {
    const auto view = model.view(graph);
    return check_gradient(model, model.batch(view, {queries, Purpose::training})).error;
}

TEST_CASE("the gradients of the link models match central differences") {
    const auto graph = acquaintances();
    for (const Index keep : {0, 1}) {
        CHECK(link_gradient_error(
                  link_model<NbfNet<double>>(graph, {.layers = 2, .hidden = 3, .keep = keep}),
                  graph) < gradient_tolerance);
    }
    CHECK(link_gradient_error(link_model<Complex<double>>(graph, {.rank = 3}), graph) <
          gradient_tolerance);
    CHECK(link_gradient_error(
              link_model<Walks<double>>(graph, {.order = 1, .shortlist = 4, .hidden = 3}, 1), graph,
              std::span(link_queries).last(1)) < gradient_tolerance);
    DecodedOptions<RegatherOptions> options;
    options.hidden = options.semantic_width = options.projection = options.rank =
        options.dimension = 2;
    options.order = 1;
    CHECK(link_gradient_error(link_model<Decoded<Regather<double>>>(graph, options), graph) <
          gradient_tolerance);
}

TEST_CASE(
    "the gradients of ComplEx's penalties and of the ranking loss match central differences") {
    const auto graph = acquaintances();
    auto model = link_model<Complex<double>>(graph, {.rank = 3, .penalty = 0.3, .step_loss = 0.7});
    Random random(4);
    randomize(model, random);
    const auto view = model.view(graph);
    const auto batch = model.batch(view, {link_queries, Purpose::training});
    model.penalise(batch);
    CHECK(parameter_gradient_error(model, [&] { return Complex<double>(model).penalise(batch); }) <
          gradient_tolerance);

    const std::vector<RankingTarget> targets = {{0, 11, {2, 5}, {3}, 2}, {4, 3, {6}}, {0, 11}};
    Matrix<double> logits = Matrix<double>::Zero(3, 11);
    Matrix<double> gradient = logits;
    CHECK_THAT(RankingLoss<double>()(logits, targets, gradient),
               near((2 * std::log(10) + std::log(3)) / 3));
    logits = random_matrix(3, 11, random);
    RankingLoss<double>()(logits, targets, gradient);
    Matrix<double> unused = gradient;
    CHECK(central_difference_error(logits, gradient, [&] {
              return RankingLoss<double>()(logits, targets, unused);
          }) < gradient_tolerance);
}

Matrix<double> nbfnet_scores(const NbfNet<double>& model, const LinkGraph<double>& graph,
                             const LinkQuery& query, bool hide_pairs = false) {
    NbfNet<double>::State state;
    const auto view = model.view(graph);
    return model.forward(model.batch(view, {{&query, 1}, Purpose::training, hide_pairs}), {},
                         state);
}

TEST_CASE("NBFNet with an answer hidden scores as on a graph that never had the edge") {
    const auto graph = acquaintances();
    for (const Index keep : {0, 2}) {
        auto model = link_model<NbfNet<double>>(graph, {.layers = 3, .hidden = 4, .keep = keep});
        Random random(5);
        randomize(model, random);
        const auto gap = [&](bool hide_pairs, const std::vector<Index>& without) {
            return (nbfnet_scores(model, graph, link_queries[0], hide_pairs) -
                    nbfnet_scores(model, acquaintances(without), {{0, false}, 0}))
                .cwiseAbs()
                .maxCoeff();
        };
        CHECK(gap(false, {0}) < 1e-12);
        CHECK(gap(true, {0, 1}) < 1e-12);
        CHECK(gap(false, {}) > 1e-3);
    }
}

TEST_CASE("NBFNet's scores equal its equations, worked over the whole graph") {
    constexpr Index width = 4;
    constexpr Index layers = 2;
    const auto graph = acquaintances();
    auto model = link_model<NbfNet<double>>(graph, {.layers = layers, .hidden = width, .keep = 0});
    Random random(6);
    randomize(model, random);
    std::map<std::string, Matrix<double>> w;
    for (const auto* parameter : parameters(model)) {
        w[parameter->name] = parameter->value;
    }
    const Matrix<double> q = w["queries"].row(0);
    const auto table = [&](const std::string& name) -> Matrix<double> {
        return (q * w[name + ".weight"] + w[name + ".bias"])
            .reshaped<Eigen::RowMajor>(Eigen::AutoSize, width);
    };
    const Index count = graph.edges().rows();
    Matrix<double> edges_by_type = Matrix<double>::Zero(count, 6);
    std::vector<Index> distances(count, 99);
    distances[5] = 0;
    for (Index round = 0; round <= layers; ++round) {
        for (Index u = 0; u < count; ++u) {
            for (const auto [v, type] : graph.edges().row(u)) {
                edges_by_type(u, type) += round == 0 ? 1 : 0;
                distances[v] = std::min(distances[v], distances[u] + 1);
            }
        }
    }
    Matrix<double> x = Matrix<double>::Zero(count, 8 + 2 * width);
    for (Vertex v = 0; v < count; ++v) {
        const Matrix<double> has = edges_by_type.row(v).cwiseSign();
        x.row(v).head(8) << std::log1p(graph.degree(v)), std::log1p(edges_by_type(v, 1)), has(0, 1),
            std::log1p(edges_by_type(v, 0)), has(0, 0), 1, v == 5 ? 1 : 0,
            static_cast<double>(distances[v]) / 4;
        x.row(v).segment(8, width) = has * table("start") / std::max(has.sum(), 1.0) + x(v, 6) * q;
    }
    for (Index layer = 0; layer < layers; ++layer) {
        const std::string name = detail::concat("layer.", layer);
        x.rightCols(width) = x.col(6) * q;
        for (Index u = 0; u < count; ++u) {
            for (const auto [v, type] : graph.edges().row(u)) {
                x.row(v).tail(width) +=
                    (distances[u] <= layer ? 1 : 0) *
                    x.row(u).segment(8, width).cwiseProduct(table(name + ".edges").row(type));
            }
        }
        for (Vertex v = 0; v < count; ++v) {
            x.row(v).tail(width) /= std::sqrt(1 + graph.degree(v));
            Matrix<double> z = x.row(v) * w[name + ".weight"];
            z.array() -= z.mean();
            z /= std::sqrt(z.squaredNorm() / width + 1e-5);
            x.row(v).segment(8, width) +=
                (distances[v] <= layer + 1 ? 1 : 0) *
                (z.cwiseProduct(w[name + ".norm"].row(0)) + w[name + ".norm"].row(1)).cwiseMax(0);
        }
    }
    const Matrix<double> scores = nbfnet_scores(model, graph, link_queries[2]);
    for (Index v = 0; v < 7; ++v) {
        const Matrix<double> hidden = x.row(v).head(8 + width) * w["readout.0"] +
                                      q * w["readout.query.weight"] + w["readout.query.bias"];
        std::map<Vertex, double> neighbors;
        for (const auto [other, type] : graph.edges().row(v)) {
            if (!graph.schema().type_of(numbered_step(type)).one_way) {
                neighbors[other] = static_cast<double>(graph.degree(other));
            }
        }
        double mean_degree = 0;
        for (const auto& [other, degree] : neighbors) {
            mean_degree += degree / static_cast<double>(neighbors.size());
        }
        Eigen::RowVectorXd traits(7);
        traits << x.row(v).head(5), std::log1p(neighbors.size()), std::log1p(mean_degree);
        CHECK_THAT(scores(0, v), near(traits.dot(w["prior"].row(0)) +
                                      (distances[v] <= layers
                                           ? hidden.cwiseMax(0).row(0).dot(w["readout.1"].row(0))
                                           : 0)));
    }
}

TEST_CASE("what arrives along a path is the product of its normalised relations") {
    const auto graph = acquaintances();
    const RelationPaths paths =
        detail::walk_paths(graph.schema(), std::span(asked_steps).first(1), 3, 7);
    CHECK(paths.names().front() == "~knows");
    CHECK(paths.names().back() == "knows/~knows/knows/~knows/knows/~knows/knows");
    const detail::WalkSteps<double> steps(graph.graph(), paths, {});
    detail::Walker<double> walker;
    walker.walk(steps, paths, 0, 3);
    walker.walk(steps, paths, 5, 0);
    for (Index n = 0; n < paths.size(); ++n) {
        Matrix<double> plain = Matrix<double>::Identity(7, 7);
        for (const Step step : paths[n]) {
            Matrix<double> a = Matrix<double>::Zero(7, 7);
            detail::for_each_edge(graph.graph(), step.edge_type, [&](Link link, Index /*at*/) {
                (step.reversed ? a(link.to, link.from) : a(link.from, link.to)) = 1;
            });
            plain *=
                a.cwiseQuotient((a.rowwise().sum() * a.colwise().sum()).cwiseSqrt().cwiseMax(1));
        }
        for (const auto [vertex, amount] : walker.arrived(n)) {
            plain(5, vertex) -= amount;
        }
        CHECK(plain.row(5).cwiseAbs().maxCoeff() < 1e-12);
    }
}

TEST_CASE("a step with a limit follows the edges of the vertices where most has arrived") {
    // Buyer 0 shares a rare product with buyer 1, and a common one with 20 others.
    GraphBuilder builder;
    builder.add_edge_type("buys", "buyer", "product");
    for (int buyer = 0; buyer < 22; ++buyer) {
        builder.add_edge("buys", std::to_string(buyer), buyer == 1 ? "rare" : "common");
        builder.add_edge("buys", std::to_string(buyer),
                         buyer == 0 ? "rare" : std::to_string(buyer));
    }
    const HeteroGraph graph = std::move(builder).build();
    const RelationPaths paths =
        detail::walk_paths(graph.schema(), std::span(asked_steps).first(1), 3, 3);
    const detail::WalkSteps<double> steps(graph, paths, {});
    const auto arrivals = [&](Index reach) {
        detail::Walker<double> walker;
        walker.walk(steps, paths, 0, reach);
        std::map<std::string, double> all;
        for (const auto [vertex, amount] : walker.arrived(0)) {
            all[std::string(graph.ids(1)[vertex])] = amount;
        }
        return all;
    };
    CHECK(arrivals(0).size() == 23);
    CHECK(arrivals(8).size() == 3);
    CHECK_THAT(arrivals(8)["1"], near(1 / std::sqrt(32)));
    CHECK(arrivals(200) == arrivals(0));
}

TEST_CASE("the leaders of walks are the first of all its scores") {
    const auto graph = acquaintances();
    const auto model = link_model<Walks<double>>(graph, {.shortlist = 2, .reach = 16}, 1);
    const auto view = model.view(graph);
    const auto query = std::span(link_queries).last(1);
    const Leaders<double> leaders = model.leaders(view, query)[0];
    Matrix<double> scores = model.all_scores(view, query);
    REQUIRE(leaders.targets.size() == 2);
    for (std::size_t n = 0; n < 2; ++n) {
        CHECK(std::exchange(scores(0, leaders.targets[n]), -1e9) == leaders.scores[n]);
    }
    CHECK(scores.maxCoeff() < std::ranges::min(leaders.scores));
}

}  // namespace
}  // namespace testing
