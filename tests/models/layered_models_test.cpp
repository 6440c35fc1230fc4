#include <map>

#include "hgnn/graph/generators.hpp"
#include "hgnn/models.hpp"
#include "hgnn/train/inference.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

/// Calls check(model) for a small one of each kind.
template <Real Scalar>
void for_each_layered(const Schema& schema, const std::vector<Index>& widths, Index neighbors,
                      const auto& check) {
    const auto with = [&]<class M>(std::type_identity<M>, typename M::Options options) {
        INFO(M::name);
        options.classes = 3;
        options.dropout = 0.2;
        options.neighbors = neighbors > 0 ? neighbors : options.neighbors;
        check(M(schema, widths, options));
    };
    with(std::type_identity<Rgcn<Scalar>>(), {.hidden = 3, .layers = 3});
    with(std::type_identity<Rgcn<Scalar>>(), {.hidden = 3, .layers = 2, .bases = 2, .sage = true});
    with(std::type_identity<Hgt<Scalar>>(), {.hidden = 2, .heads = 2, .layers = 2});
    with(std::type_identity<SimpleHgn<Scalar>>(),
         {.hidden = 2, .heads = 2, .layers = 3, .attention_dropout = 0.2});
    with(std::type_identity<Gtn<Scalar>>(), {.hidden = 3, .heads = 2, .layers = 2});
    with(std::type_identity<HetGnn<Scalar>>(), {.hidden = 1, .neighbors = 3});
}

TEST_CASE("the gradients of the layered models agree with central differences") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features(graph, {2, 3, 0});
    const std::vector<Vertex> authors = {6, 0, 3, 0};
    for_each_layered<double>(
        graph.schema(), features.widths(), GENERATE(0, 2), [&](const auto& model) {
            const GradientCheck check = check_gradient(
                model, model.batch(graph, features, {"author", authors, Purpose::training}));
            INFO(check.parameter);
            CHECK(check.error < gradient_tolerance);
        });
}

TEST_CASE("a layered model gives a vertex the same bits in any batch and on any threads") {
    const HeteroGraph graph = academic_graph<float>({.authors = 40}).graph;
    const auto features =
        random_features<float>(graph, std::vector<Index>(graph.schema().vertex_type_count(), 5));
    const std::vector<Vertex> all = detail::first_vertices(40);
    for_each_layered<float>(
        graph.schema(), features.widths(), GENERATE(0, 2), [&](const auto& model) {
            const Matrix<float> together = infer(model, graph, features, {"author", all}).logits;
            const ScopedThreads threads(3);
            CHECK(same_bits<float>(infer(model, graph, features, {"author", std::vector{7}}).logits,
                                   together.row(7)));
        });
}

TEST_CASE("a sample of neighbours is uniform, ascending, and bounds what a layer reads") {
    const std::vector<Vertex> neighbors = {2, 3, 5, 7, 11};
    std::map<Vertex, double> shares;
    for (int seed = 0; seed < 2000; ++seed) {
        std::vector<Vertex> sample = {99};
        detail::append_sample(neighbors, 2, Random(seed), sample);
        REQUIRE((sample.size() == 3 && sample[1] < sample[2]));
        shares[sample[1]] += 1.0 / 2000;
        shares[sample[2]] += 1.0 / 2000;
    }
    for (const Vertex neighbor : neighbors) {
        CHECK_THAT(shares[neighbor], near(0.4, 0.04));
    }

    const HeteroGraph graph = awkward_graph();
    const auto inputs = [&](Index most, std::uint64_t seed) {
        return detail::LayerSampler(graph, most, 0, {.seed = seed})
            .stack({graph.first_global(1)}, 1)
            .inputs;
    };
    CHECK(inputs(0, 0).size() == 1 + 6 + 1);  // p0, its authors and its venue
    CHECK(inputs(3, 0).size() == 1 + 3 + 1);
    CHECK(inputs(3, 0) != inputs(3, 1));
}

TEST_CASE("features that are nearly all zero give what the dense product gives") {
    const HeteroGraph graph = awkward_graph();
    Random random(3);
    Features<double> sparse(graph);
    sparse.set("paper",
               dense(random_relation<Weighted<double>>(60, 300, 0.02, random)).bottomRows(6));
    Features<double> padded = sparse;  // an author that no batch reads makes its type dense
    for (auto* features : {&sparse, &padded}) {
        Matrix<double> authors = Matrix<double>::Zero(7, 300);
        authors.topRows(6) = sparse["paper"].colwise().reverse();
        authors.row(6).setConstant(features == &padded ? 1 : 0);
        features->set("author", authors);
    }
    REQUIRE((sparse.nonzeros(0) != nullptr && padded.nonzeros(0) == nullptr));
    const auto pass_over = [&](const Features<double>& features) {
        Rgcn<double> model(graph.schema(), features.widths(),
                           {.classes = 2, .hidden = 3, .layers = 1});
        const auto batch =
            model.batch(graph, features, {"paper", std::vector{0, 2}, Purpose::training});
        Rgcn<double>::State state;
        const Matrix<double> logits = model.forward(batch, {true, 5}, state);
        model.backward(batch, state, logits);
        return std::pair(logits, parameters(model)[0]->gradient);
    };
    const auto [logits, gradient] = pass_over(sparse);
    CHECK(distance(logits, pass_over(padded).first) < 1e-12);
    CHECK(distance(gradient, pass_over(padded).second) < 1e-12);
    CHECK(gradient.norm() > 0.01);
}

}  // namespace
}  // namespace testing
