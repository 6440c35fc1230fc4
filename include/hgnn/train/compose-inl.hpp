// The definitions of compose.hpp.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/models/composed.hpp"
#include "hgnn/models/vertex_module.hpp"
#include "hgnn/nn/tape/net-inl.hpp"
#include "hgnn/nn/tape/operation_check.hpp"
#include "hgnn/nn/tape/tensors-inl.hpp"
#include "hgnn/train/compose.hpp"
#include "hgnn/train/gradient_check.hpp"

namespace hgnn {

namespace detail {

template <class Kind>
std::shared_ptr<const Kind> with_definition(Kind kind, const ComposedOptions& options) {
    kind.options = options;
    kind.name = kind.options.model = options.definition->name;
    return std::make_shared<const Kind>(std::move(kind));
}

/// Five people who know one another and rate four films. One has no edge.
inline std::pair<HeteroGraph, Features<double>> small_rated_graph() {
    Random random(11);
    GraphBuilder builder;
    builder.add_edge_type("rates", "person", "film");
    builder.add_edge_type("knows", "person", "person", {.symmetric = true});
    for (int n = 0; n < 8; ++n) {
        builder.add_edge("rates", concat(n % 4), concat(random.below(4)), 0.5 + random.uniform());
        builder.add_edge("knows", concat(n % 3), concat(random.below(4)));
    }
    builder.add_vertex("person", "alone");
    HeteroGraph graph = std::move(builder).build();
    const auto noise = [&](Index rows, Index cols) {
        Matrix<float> made(rows, cols);
        std::generate_n(made.data(), made.size(),
                        [&] { return static_cast<float>(random.normal()); });
        return made;
    };
    Features<double> features(graph);
    for (const Index type : {0, 1}) {
        features.set(type, noise(graph.vertex_count(type), 2 + type).cast<double>());
    }
    const Matrix<float> ages = noise(graph.edge_count("rates"), 1).cwiseAbs();
    features.set_edges(0, {noise(ages.rows(), 2), {ages.data(), ages.data() + ages.size()}});
    return {std::move(graph), std::move(features)};
}

}  // namespace detail

HGNN_INLINE Registry nn::compose(std::string name, Forward forward, const Options& usual) {
    detail::require(!name.empty() && forward, "a composed model needs a name and a forward pass");
    const detail::ComposedOptions options{
        usual, std::make_shared<const detail::NamedForward>(
                   detail::NamedForward{std::move(name), std::move(forward)})};
    const auto vertices =
        detail::with_definition(*vertex_kind<detail::ComposedVertices<float>>(), options);
    const Registry own = Registry().with(vertices).with(
        detail::with_definition(*graph_kind<detail::ComposedGraphs<float>>(), options));
    return detail::with_wrappers(own, vertices, true);
}

HGNN_INLINE GradientCheck nn::check_gradient(const Forward& forward, const Options& options) {
    using Composed = detail::ComposedVertices<double>;
    const auto [graph, features] = detail::small_rated_graph();
    Composed model({{graph.schema(), {}}, features.widths(), "person", 3, {}, {{"rates", 2}}},
                   {options, std::make_shared<const detail::NamedForward>(
                                 detail::NamedForward{"checked", forward})});
    const auto batch =
        model.batch(graph, features, {"person", std::vector{0, 4, 2, 0}, Purpose::training});
    GradientCheck check = hgnn::check_gradient(model, batch);
    if (check.error >= 1e-6) {
        Composed::State state;
        state.tape.keeps_all = true;
        const Matrix<double> outputs = model.forward(batch, {.training = true}, state);
        model.backward(batch, state, outputs);
        check.operation = detail::OperationCheck::first_wrong(state.tape);
    }
    return check;
}

}  // namespace hgnn
