// A generated graph with the types and sizes of ogbn-mag (Hu et al., NeurIPS 2020).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/graph_builder.hpp"

namespace benchmarks {

/// A vertex's class is its number modulo 349, and the papers are labelled. A fifth of the edges
/// keep to a class, and every vertex's 128 features are a faint mark of its class under noise.
inline hgnn::Dataset<float> mag_shape(double share) {
    using hgnn::Index;
    using hgnn::Vertex;
    constexpr Vertex classes = 349;
    constexpr Index width = 128;
    constexpr double loyalty = 0.2;
    constexpr float signal = 0.15F;
    const auto scaled = [&](double count) {
        return std::max(static_cast<Vertex>(share * count), classes);
    };
    const std::array<const char*, 4> types = {"paper", "author", "field", "institution"};
    const std::array sizes = {scaled(736'389), scaled(1'134'649), scaled(59'965), scaled(8'740)};
    struct Edges {
        const char* name;
        Index from;
        Index to;
        double count;
        double skew;  // an edge ends at the place u^skew among its type, for a uniform u
    };
    const std::array<Edges, 4> edges = {{{"written_by", 0, 1, 7'145'660, 2},
                                         {"cites", 0, 0, 5'416'271, 2},
                                         {"has_topic", 0, 2, 7'505'078, 3},
                                         {"affiliated_with", 1, 3, 1'043'998, 2}}};
    hgnn::GraphBuilder builder;
    for (std::size_t n = 0; n < types.size(); ++n) {
        const Index type = builder.add_vertex_type(types[n]);
        for (Vertex vertex = 0; vertex < sizes[n]; ++vertex) {
            builder.add_vertex(type, std::to_string(vertex));
        }
    }
    hgnn::Random random(0);
    for (const Edges& kind : edges) {
        const Index type = builder.add_edge_type(kind.name, types[kind.from], types[kind.to]);
        const auto skewed = [&](Vertex count) {
            return static_cast<Vertex>(count * std::pow(random.uniform(), kind.skew));
        };
        for (Vertex n = scaled(kind.count); n > 0; --n) {
            const Vertex from = random.below(sizes[kind.from]);
            builder.add_edge(type, from,
                             random.uniform() < loyalty
                                 ? from % classes + classes * skewed(sizes[kind.to] / classes)
                                 : skewed(sizes[kind.to]));
        }
    }
    hgnn::HeteroGraph graph = std::move(builder).build();

    hgnn::Matrix<float> marks(classes, width);
    std::generate_n(marks.data(), marks.size(),
                    [&] { return random.below(2) == 0 ? signal : -signal; });
    hgnn::Features<float> features(graph);
    for (Index type = 0; type < features.types(); ++type) {
        hgnn::Matrix<float> values(sizes[type], width);
        for (Index at = 0; at < values.size(); ++at) {
            const double noise = std::sqrt(12.0) * (random.uniform() - 0.5);  // of variance 1
            values.data()[at] = marks.data()[at % marks.size()] + static_cast<float>(noise);
        }
        features.set(type, std::move(values));
    }

    std::vector<std::string> names(classes);
    std::vector<hgnn::Relation<>::Entry> pairs(sizes[0]);
    for (Vertex paper = 0; paper < sizes[0]; ++paper) {
        names[paper % classes] = std::to_string(paper % classes);
        pairs[paper] = {paper, paper % classes};
    }
    hgnn::Labels labels(graph, "paper", std::move(names), pairs);
    return {
        .graph = std::move(graph), .features = std::move(features), .labels = std::move(labels)};
}

}  // namespace benchmarks
