// Which link model suits a data set, for a user who names none.
#pragma once

#include <string>

#include "hgnn/tasks/links/linking.hpp"

namespace hgnn {

struct LinkModelChoice {
    std::string model{};
    std::string reason{};  ///< for people
};

/// It reads only the numbers of types, vertices and edges.
inline LinkModelChoice choose_link_model(const LinkDataset<float>& data) {
    const Schema& schema = data.graph.schema();
    const LinkTargets& links = data.links.value();
    if (links.edge_types.size() == 1) {
        return {
            "walks",
            "the links are of one type, and it is the quickest for that and serves new vertices"};
    }
    Index edges = 0;
    Index vertices = 0;
    for (const Index type : links.edge_types) {
        edges += data.graph.edges({type, false}).entries();
    }
    for (const Index type : detail::end_types(schema, links.steps(schema))) {
        vertices += data.graph.vertex_count(type);
    }
    // An epoch of ComplEx costs edges x vertices, and a vector needs many edges to beat the chains.
    constexpr Index few_vertices = 5000;
    constexpr Index many_edges = 30;
    const std::string kinds =
        detail::concat("the links are of ", links.edge_types.size(), " types");
    if (vertices <= few_vertices && edges >= many_edges * vertices) {
        return {"complex",
                kinds +
                    ", among few vertices with many edges each, so a vector for each vertex is "
                    "quickly learned"};
    }
    return {"nbfnet",
            kinds +
                (vertices > few_vertices ? ", among many vertices" : ", and the graph is sparse") +
                ", so it pays to learn which chains of edges imply a link"};
}

}  // namespace hgnn
