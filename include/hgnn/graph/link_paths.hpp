// The actual paths between two vertices, which explain a link.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "hgnn/graph/link_graph.hpp"

namespace hgnn {

struct LinkPath {
    std::vector<Step> steps{};
    std::vector<Vertex> vertices{};  ///< by global number; one more than the steps
    double weight = 0;
};

namespace detail {

/// The heaviest paths of 1 to `most_steps` entries from the row `from` to the column `to` that
/// visit no vertex twice, at most `count`, heaviest first. A path's weight starts at `start`, and
/// extend(weight, steps so far, row, position of the entry) is what one more entry makes of it; 0
/// forbids the entry. Each vertex keeps its `count` best paths of each length.
inline std::vector<LinkPath> heaviest_paths(const TypedRelation& edges, Index columns, Vertex from,
                                            Vertex to, Index most_steps, Index count, double start,
                                            const auto& extend) {
    struct Node {
        double weight;
        Index before;
        TypedEntry entry;
    };
    const auto heavier = [](const Node& a, const Node& b) { return a.weight > b.weight; };
    const auto keep = [&](std::vector<Node>& best, const Node& node) {
        best.insert(std::ranges::upper_bound(best, node, heavier), node);
        best.resize(std::min<std::size_t>(best.size(), count), node);
    };
    std::vector<Node> nodes = {{start, -1, {from, 0}}};
    const auto visits = [&](Index node, Vertex vertex) {
        for (; node >= 0 && nodes[node].entry.column != vertex; node = nodes[node].before) {
        }
        return node >= 0;
    };
    std::vector<Node> arrived;
    for (Index step = 0, node = 0; step < most_steps; ++step) {
        std::vector<std::vector<Node>> next(columns);
        for (; node < std::ssize(nodes); ++node) {
            const Vertex row = nodes[node].entry.column;
            for (Index n = 0; row < edges.rows() && n < std::ssize(edges.row(row)); ++n) {
                const TypedEntry entry = edges.row(row)[n];
                if (entry.column != to && (step + 1 == most_steps || visits(node, entry.column))) {
                    continue;
                }
                const double weight = extend(nodes[node].weight, step, row, edges.offsets[row] + n);
                if (weight > 0) {
                    keep(entry.column == to ? arrived : next[entry.column], {weight, node, entry});
                }
            }
        }
        for (const std::vector<Node>& best : next) {
            nodes.insert(nodes.end(), best.begin(), best.end());
        }
    }
    std::vector<LinkPath> paths;
    for (Node node : arrived) {
        LinkPath& path = paths.emplace_back(LinkPath{{}, {from}, node.weight});
        for (; node.before >= 0; node = nodes[node.before]) {
            path.steps.insert(path.steps.begin(), numbered_step(node.entry.type));
            path.vertices.insert(path.vertices.begin() + 1, node.entry.column);
        }
    }
    return paths;
}

}  // namespace detail
}  // namespace hgnn
