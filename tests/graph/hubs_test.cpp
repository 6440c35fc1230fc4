#include "hgnn/models/regather.hpp"
#include "hgnn/relations/relation_set.hpp"
#include "hgnn/train/inference.hpp"
#include "support/catch.hpp"
#include "support/gradient_check.hpp"
#include "support/planted.hpp"

namespace testing {
namespace {

using namespace hgnn;

TEST_CASE("a compact batch has the entries of the plain one, and gives its outputs and gradients") {
    const auto data = items_with_hubs(300);
    const auto features = random_features(data.graph, {3, 3, 3});
    const Scope scope = GENERATE(Scope::batch, Scope::all);
    const auto paths = relation_paths(data.graph, {.from = scope == Scope::all ? "" : "item"});
    const std::vector<Vertex> rows = detail::first_vertices(150);
    Index held = 0;
    const auto step = [&](bool compact) {
        Regather<double> model(paths, features.widths(),
                               {.classes = 2,
                                .hidden = 3,
                                .semantic_width = 2,
                                .dropout = 0,
                                .attention_dropout = 0,
                                .scope = scope});
        const auto batch = model.batch(
            data.graph, features,
            {.type = "item", .vertices = rows, .purpose = Purpose::training, .compact = compact});
        Regather<double>::State state;
        std::vector<Matrix<double>> results{model.forward(batch, {.training = true}, state)};
        model.backward(batch, state, Matrix<double>(results[0]));
        for (const auto* parameter : parameters(model)) {
            results.push_back(parameter->gradient);
        }
        held = 0;
        for (const Block& block : batch.blocks) {
            held += block.relation.entries() + block.shared.columns.entries();
            results.emplace_back(
                Matrix<double>::Constant(1, 1, static_cast<double>(block.entries())));
        }
        return results;
    };
    const auto plain = step(false);
    const Index spelt_out = held;
    const auto compact = step(true);
    CHECK(4 * held < spelt_out);
    for (std::size_t n = 0; n < plain.size(); ++n) {
        CHECK(distance(compact.at(n), plain[n]) < 1e-9);
    }
}

TEST_CASE("with hubs, a batch grows as the graph does, and an answer has the same bits in any") {
    const auto data = items_with_hubs(3000);
    const Regather<float> model(relation_paths(data.graph, {.from = "item"}),
                                data.features.widths(),
                                {.classes = 2, .hidden = 4, .semantic_width = 2});
    const std::vector<Vertex> all = detail::first_vertices(3000);
    BatchRequest request{"item", all, Purpose::training, std::size_t{8} << 20U};
    CHECK_FAILS(LimitError, "memory budget", model.batch(data.graph, data.features, request));
    request.compact = true;
    CHECK_NOTHROW(model.batch(data.graph, data.features, request));

    const Matrix<float> together = infer(model, data.graph, data.features, {"item", all}).logits;
    for (const Vertex one : {0, 1, 1234, 2999}) {
        CHECK(same_bits<float>(infer(model, data.graph, data.features, {"item", {&one, 1}}).logits,
                               together.row(one)));
    }
}

}  // namespace
}  // namespace testing
