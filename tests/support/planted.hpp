// Generated data sets of awkward shapes.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "support/examples.hpp"

namespace testing {

/// The class of a vertex of type 0 is class_of(its number), of two.
inline hgnn::Dataset<float> with_two_classes(hgnn::HeteroGraph graph,
                                             hgnn::Features<float> features, const auto& class_of) {
    std::vector<hgnn::Relation<>::Entry> pairs(graph.vertex_count(0));
    for (Vertex vertex = 0; vertex < std::ssize(pairs); ++vertex) {
        pairs[vertex] = {vertex, class_of(vertex)};
    }
    hgnn::Labels labels(graph, graph.schema().vertex_types()[0], {"a", "b"}, pairs);
    return {
        .graph = std::move(graph), .features = std::move(features), .labels = std::move(labels)};
}

/// Items with a tag each, of which two in three are in one country, and some in a second one.
inline hgnn::Dataset<float> items_with_hubs(Vertex items) {
    hgnn::GraphBuilder builder;
    const Index has = builder.add_edge_type("has", "item", "tag");
    const Index in = builder.add_edge_type("in", "item", "country");
    hgnn::Random random(1);
    for (Vertex n = 0; n < items; ++n) {
        const std::string item = std::to_string(n);
        builder.add_edge(has, item, std::to_string(random.below(items / 3)));
        if (n % 3 != 0) {
            builder.add_edge(in, item, "large");
        }
        if (n % 4 == 0) {
            builder.add_edge(in, item, "second");
        }
    }
    hgnn::HeteroGraph graph = std::move(builder).build();
    auto features = random_features<float>(graph, {3, 3, 3});
    return with_two_classes(std::move(graph), std::move(features), [](Vertex n) { return n % 2; });
}

/// One vertex type and many edge types. The path e3/e7 leads from each vertex to one whose first
/// feature tells its class, and the other edges are drawn by chance.
inline hgnn::Dataset<float> planted_path(int types) {
    constexpr Vertex count = 600;
    hgnn::GraphBuilder builder;
    builder.add_vertex_type("thing");
    for (Vertex n = 0; n < count; ++n) {
        builder.add_vertex("thing", std::to_string(n));
    }
    hgnn::Random random(2);
    std::vector<std::vector<Vertex>> targets(types, hgnn::detail::first_vertices(count));
    for (int n = 0; n < types; ++n) {
        const Index type = builder.add_edge_type(hgnn::detail::concat('e', n), "thing", "thing");
        random.shuffle(targets[n]);
        for (Vertex from = 0; from < count; ++from) {
            if (n == 3 || n == 7 || random.below(12) == 0) {
                builder.add_edge(type, from, targets[n][from]);
            }
        }
    }
    hgnn::HeteroGraph graph = std::move(builder).build();
    const auto features = random_features<float>(graph, {4});
    return with_two_classes(std::move(graph), features, [&](Vertex n) {
        return features[0](targets[7][targets[3][n]], 0) > 0 ? 1 : 0;
    });
}

}  // namespace testing
