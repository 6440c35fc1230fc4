// Generated graphs with a known answer.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/graph_builder.hpp"

namespace hgnn {

struct AcademicGraphOptions {
    Vertex authors = 600;
    Vertex areas = 4;
    Index width = 16;  ///< of the features; at least `areas`
    std::uint64_t seed = 0;
};

/// Authors, papers, venues and topics, with each author's area as its class.
///
/// The class shows only at order 2 or more. The features of authors and of their only neighbours,
/// papers, are pure noise. Those of venues and topics reveal an area, and a paper mostly keeps to
/// the area of its first author in its co-author, venue, topics and citation.
template <Real Scalar>
Dataset<Scalar> academic_graph(const AcademicGraphOptions& options = {}) {
    const Vertex areas = options.areas;
    detail::require(areas >= 2 && options.authors >= areas && options.width >= areas,
                    "an academic graph needs 2 or more areas, and as many authors and features");
    detail::require_index_fit<Vertex>(Index{16} * options.authors, "vertices");
    constexpr double loyalty = 0.85;
    constexpr double signal = 3;
    const std::vector<std::pair<std::string, Vertex>> sizes = {
        {"author", options.authors},
        {"paper", 3 * options.authors},
        {"venue", 3 * areas},
        {"topic", std::max(options.authors / 5, areas)}};

    GraphBuilder builder;
    for (const auto& [name, count] : sizes) {
        const Index type = builder.add_vertex_type(name);
        for (Vertex vertex = 0; vertex < count; ++vertex) {
            builder.add_vertex(type, detail::concat(name[0], vertex));
        }
    }
    const Index writes = builder.add_edge_type("writes", "author", "paper");
    const Index published_in = builder.add_edge_type("published_in", "paper", "venue");
    const Index mentions = builder.add_edge_type("mentions", "paper", "topic");
    const Index cites = builder.add_edge_type("cites", "paper", "paper");

    // A vertex's area is its number modulo `areas`, and a paper's that of its first author.
    Random random(options.seed);
    const auto pick = [&](Vertex area, Vertex count) {
        return random.uniform() < loyalty ? area + areas * random.below(count / areas)
                                          : random.below(count);
    };
    for (Vertex paper = 0; paper < sizes[1].second; ++paper) {
        const Vertex author = paper % options.authors;
        const Vertex area = author % areas;
        builder.add_edge(writes, author, paper);
        builder.add_edge(writes, pick(area, options.authors), paper);
        builder.add_edge(published_in, paper, pick(area, sizes[2].second));
        builder.add_edge(mentions, paper, pick(area, sizes[3].second));
        builder.add_edge(mentions, paper, pick(area, sizes[3].second));
        builder.add_edge(cites, paper,
                         pick(area, options.authors) + options.authors * random.below(3));
    }
    HeteroGraph graph = std::move(builder).build();

    Features<Scalar> features(graph);
    for (const auto& [name, count] : sizes) {
        const bool telling = name == "venue" || name == "topic";
        Matrix<Scalar> values(count, options.width);
        for (Index at = 0; at < values.size(); ++at) {
            const bool marks_area = telling && at % options.width == at / options.width % areas;
            values.data()[at] = static_cast<Scalar>(random.normal() + (marks_area ? signal : 0));
        }
        features.set(name, std::move(values));
    }

    std::vector<std::string> class_names;
    class_names.reserve(areas);
    for (Vertex area = 0; area < areas; ++area) {
        class_names.push_back(detail::concat("area ", area + 1));
    }
    std::vector<Relation<>::Entry> pairs;
    pairs.reserve(options.authors);
    for (Vertex author = 0; author < options.authors; ++author) {
        pairs.push_back({author, author % areas});
    }
    Labels labels(graph, "author", std::move(class_names), pairs);
    return {.graph = std::move(graph),
            .features = std::move(features),
            .labels = std::move(labels),
            .meta_paths = {"writes/~writes", "writes/published_in", "writes/mentions"},
            .shares = detail::published_shares};
}

}  // namespace hgnn
