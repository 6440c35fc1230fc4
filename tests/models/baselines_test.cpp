#include "hgnn/models/gat.hpp"
#include "hgnn/models/han.hpp"
#include "hgnn/models/logistic.hpp"
#include "hgnn/train/inference.hpp"
#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/gradient_check.hpp"

namespace testing {
namespace {

using namespace hgnn;

const std::vector<Vertex> some_authors = {6, 0, 3, 0};

template <VertexModel M>
double author_gradient_error(const M& fresh, const HeteroGraph& graph,
                             const Features<double>& features) {
    M model = fresh;  // NOLINT(performance-unnecessary-copy-initialization): the check changes it.
    return check_gradient(model,
                          model.batch(graph, features, {"author", some_authors, Purpose::training}))
        .error;
}

TEST_CASE("the gradients of GAT, HAN and logistic regression agree with central differences") {
    const HeteroGraph graph = awkward_graph();
    const auto features =
        random_features(graph, GENERATE(std::vector<Index>{3, 3, 3}, std::vector<Index>{2, 5, 0}));
    for (const Index layers : {1, 2, 3}) {
        const GatOptions options{.classes = 3,
                                 .hidden = 3,
                                 .heads = 2,
                                 .layers = layers,
                                 .projection = 4,
                                 .dropout = 0.2,
                                 .attention_dropout = 0.2};
        CHECK(author_gradient_error(Gat<double>(graph.schema(), features.widths(), options), graph,
                                    features) < gradient_tolerance);
    }
    const auto paths = named_paths(graph.schema(), {"writes/~writes", "writes/appears", "chairs"});
    for (const HanVariant variant : {HanVariant::gat_per_path, HanVariant::projection_per_type}) {
        const HanOptions options{.classes = 3,
                                 .hidden = 3,
                                 .heads = 2,
                                 .semantic_width = 5,
                                 .projection = 4,
                                 .dropout = 0.2,
                                 .attention_dropout = 0.2,
                                 .scope = Scope::target,
                                 .variant = variant};
        CHECK(author_gradient_error(Han<double>(paths, features.widths(), options), graph,
                                    features) < gradient_tolerance);
    }
    CHECK(author_gradient_error(Logistic<double>(graph.schema(), features.widths(), {3, "author"}),
                                graph, features) < gradient_tolerance);
}

TEST_CASE("GAT reads as many hops as it has layers, over edges of any type and direction") {
    const HeteroGraph graph = awkward_graph();
    const auto features = random_features<float>(graph, {4, 4, 4});
    const Gat<float> model(graph.schema(), features.widths(), {.classes = 2});
    const auto batch = model.batch(graph, features, {"venue", std::vector{1}});
    // v1; its papers p1, p3 and p5; their authors a1, a3 and a5; and p2, which p1 cites.
    CHECK(batch.inputs ==
          std::vector<TypedVertex>{{0, 1}, {0, 3}, {0, 5}, {1, 1}, {1, 2}, {1, 3}, {1, 5}, {2, 1}});
    Gat<float>::State state;
    const Matrix<float> alone = model.forward(batch, {}, state);
    CHECK(same_bits<float>(
        alone, infer(model, graph, features, {"venue", std::vector{0, 1}}).logits.row(1)));
    std::vector<TypedVertex> attended;
    const auto attention = model.attention(batch, state, 0);
    for (const auto& neighbor : attention[0].neighbors) {
        attended.push_back(neighbor.first);
    }
    CHECK(attended == std::vector<TypedVertex>{{1, 1}, {1, 3}, {1, 5}, {2, 1}});
}

}  // namespace
}  // namespace testing
