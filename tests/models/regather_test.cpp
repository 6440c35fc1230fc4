#include "hgnn/models/regather.hpp"

#include <map>

#include "hgnn/relations/relation_set.hpp"
#include "hgnn/train/inference.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// The paper's equations 1 to 7 on dense matrices over all vertices; beta averages over `rows`.
Matrix<double> regather_by_the_paper(const Regather<double>& model, const HeteroGraph& graph,
                                     const Features<double>& features,
                                     const std::vector<Vertex>& rows) {
    std::map<std::string, Matrix<double>> p;
    for (const auto* parameter : parameters(model)) {
        p[parameter->name] = parameter->value;
    }
    const Index n = graph.vertex_count();
    Matrix<double> h(n, features[0].cols());
    h << features[0], features[1], features[2];
    const auto relations = expand(graph, model.paths());
    Matrix<double> mixed = Matrix<double>::Zero(n, model.options().hidden);
    double total = 0;
    for (Index r = 0; r < model.paths().size(); ++r) {
        const std::string layer = "relation." + model.paths().name(r);
        Matrix<double> phi = Matrix<double>::Identity(n, n);
        phi.block(graph.first_global(model.paths().from(r)),
                  graph.first_global(model.paths().to(r)), relations[r].rows(),
                  relations[r].cols()) += dense(relations[r]);
        const Matrix<double> u = times(h, p.at(layer + ".weight"));
        Matrix<double> alpha(n, n);
        for (Index i = 0; i < n; ++i) {
            for (Index j = 0; j < n; ++j) {
                const double e = u.row(i).dot(p.at(layer + ".row_attention").row(0)) +
                                 u.row(j).dot(p.at(layer + ".column_attention").row(0));
                alpha(i, j) = phi(i, j) != 0 ? std::exp(e > 0 ? e : 0.2 * e) : 0;
            }
            alpha.row(i) /= alpha.row(i).sum();
        }
        const Matrix<double> z =
            times(alpha, u).unaryExpr([](double y) { return y > 0 ? y : std::expm1(y); });
        const Matrix<double> hidden =
            times(z, p.at("semantic.weight")).rowwise() + p.at("semantic.bias").row(0);
        double w = 0;
        for (const Vertex i : rows) {
            w += hidden.row(i).array().tanh().matrix().dot(p.at("semantic.query").row(0)) /
                 static_cast<double>(rows.size());
        }
        mixed += std::exp(w) * z;
        total += std::exp(w);
    }
    return times(mixed / total, p.at("classifier.weight")).rowwise() +
           p.at("classifier.bias").row(0);
}

RelationPaths paths_for(const HeteroGraph& graph, Scope scope) {
    auto names =
        relation_paths(graph, {.order = 2, .from = scope == Scope::all ? "" : "paper"}).names();
    names.emplace_back("appears/~chairs");  // through the edge type without edges
    return named_paths(graph.schema(), names);
}

TEST_CASE("REGATHER computes the paper's equations in each scope") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features(graph, {4, 4, 4});
    const Scope scope = GENERATE(Scope::all, Scope::target, Scope::batch);
    Regather<double> model(paths_for(graph, scope), features.widths(),
                           {.classes = 3,
                            .hidden = 5,
                            .semantic_width = 6,
                            .dropout = 0,
                            .attention_dropout = 0,
                            .scope = scope});
    Random random(1);
    randomize(model, random);
    const std::vector<Vertex> papers = {4, 0};
    std::vector<Vertex> averaged = {7, 11};
    if (scope != Scope::batch) {
        averaged.resize(scope == Scope::all ? 15 : 6);
        std::iota(averaged.begin(), averaged.end(), scope == Scope::all ? 0 : 7);
    }
    const Matrix<double> all = regather_by_the_paper(model, graph, features, averaged);
    Matrix<double> expected(2, 3);
    expected << all.row(11), all.row(7);

    Regather<double>::State state;
    const auto batch = model.batch(graph, features, {"paper", papers, Purpose::training});
    CHECK(distance(model.forward(batch, {.training = true}, state), expected) < 1e-12);
    model.after_step(state);
    CHECK(distance(infer(model, graph, features, {"paper", papers}).logits, expected) < 1e-12);
}

TEST_CASE("REGATHER's gradients agree with central differences", "[slow]") {
    const HeteroGraph graph = awkward_graph();
    const auto features =
        random_features(graph, GENERATE(std::vector<Index>{3, 3, 3}, std::vector<Index>{2, 5, 0}));
    const Scope scope = GENERATE(Scope::all, Scope::target, Scope::batch);
    Regather<double> model(paths_for(graph, scope), features.widths(),
                           {.classes = 3,
                            .hidden = 3,
                            .heads = scope == Scope::batch ? 2 : 1,
                            .semantic_width = 5,
                            .projection = 3,
                            .dropout = 0.2,
                            .attention_dropout = 0.2,
                            .scope = scope});
    const std::vector<Vertex> papers = {5, 0, 2, 0};
    const auto batch = model.batch(graph, features, {"paper", papers, Purpose::training});
    CHECK(check_gradient(model, batch).error < gradient_tolerance);
}

/// Its backward pass is slightly off in one parameter.
struct WrongGradient : Regather<double> {
    std::size_t wrong;

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
    void backward(const Batch& batch, State& state, const ConstMatrixRef<double>& gradient) {
        Regather<double>::backward(batch, state, gradient);
        parameters(*this)[wrong]->gradient.array() += 1e-5;
    }
};

TEST_CASE("the gradient check notices a small error planted in any parameter's gradient") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features(graph, {2, 3, 0});
    const Regather<double> fresh(named_paths(graph.schema(), {"~writes", "appears/~appears"}),
                                 features.widths(),
                                 {.classes = 2,
                                  .hidden = 3,
                                  .semantic_width = 2,
                                  .projection = 2,
                                  .dropout = 0,
                                  .attention_dropout = 0.2});
    const std::vector<Vertex> papers = {0, 1, 2, 3, 4, 5};
    const auto batch = fresh.batch(graph, features, {"paper", papers, Purpose::training});
    for (std::size_t n = 0; n < parameters(fresh).size(); ++n) {
        const Parameter<double>& wrong = *parameters(fresh)[n];
        INFO(wrong.name);
        const GradientCheck check = check_gradient(WrongGradient{fresh, n}, batch);
        const bool has_gradient = wrong.learned && wrong.value.size() > 0;
        CHECK((check.error > gradient_tolerance) == has_gradient);
        CHECK((!has_gradient || check.parameter == wrong.name));
    }
}

TEST_CASE("a vertex's logits have the same bits alone or with all others") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features<float>(graph, {7, 11, 3});
    const Regather<float> model(relation_paths(graph, {.from = "author"}), features.widths(),
                                {.classes = 3, .hidden = 13});
    const std::vector<Vertex> authors = {0, 1, 2, 3, 4, 5, 6};
    const auto together = infer(model, graph, features, {"author", authors});
    for (const Vertex& author : authors) {
        const auto alone = infer(model, graph, features, {"author", {&author, 1}});
        CHECK(same_bits<float>(alone.logits, together.logits.row(author)));
        CHECK(same_bits<float>(alone.embeddings, together.embeddings.row(author)));
    }
    // A budget that holds one vertex's relations, but not those of all seven.
    const BatchRequest tight{.type = "author", .vertices = authors, .memory_budget = 600};
    CHECK_FAILS(LimitError, "memory budget", model.batch(graph, features, tight));
    CHECK(same_bits(infer(model, graph, features, tight).logits, together.logits));
}

TEST_CASE("a model refuses data that does not fit it") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features(graph, {4, 4, 4});
    const auto paths = relation_paths(graph, {.order = 1, .from = "author"});
    Regather<double> model(paths, features.widths(), {.classes = 2});
    const std::vector<Vertex> first = {0};
    const auto narrow = random_features(graph, {4, 3, 4});
    GraphBuilder builder(graph);
    builder.add_vertex("venue", "v2");
    CHECK_FAILS(ArgumentError, "'paper' are 3 wide and the model expects 4",
                infer(model, graph, narrow, {"author", first}));
    CHECK_FAILS(ArgumentError, "'venue' have 2 rows for 3 vertices",
                infer(model, builder.build(), features, {"author", first}));
    CHECK_FAILS(ArgumentError, "vertex 7 is out of range",
                infer(model, graph, features, {"author", std::vector{7}}));
    CHECK_FAILS(ArgumentError, "number of classes", Regather<double>(paths, {4, 4, 4}, {}));
    CHECK_FAILS(ArgumentError, "2 feature widths for 3",
                Regather<double>(paths, {4, 4}, {.classes = 2}));
    CHECK_FAILS(ArgumentError, "no vertex type has features",
                Regather<double>(paths, {0, 0, 0}, {.classes = 2}));

    Regather<double>::State state;
    const auto batch = model.batch(graph, features, {"author", first});
    const Matrix<double> logits = model.forward(batch, {}, state);
    CHECK_FAILS(ArgumentError, "must follow a training pass", model.backward(batch, state, logits));
    model.forward(batch, {.training = true}, state);
    CHECK_FAILS(ArgumentError, "made for training", model.backward(batch, state, logits));
}

}  // namespace
}  // namespace testing
