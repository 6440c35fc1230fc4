// Small graphs with known symmetries, and seeded random ones.
#pragma once

#include <map>
#include <numeric>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/make_graph_set.hpp"
#include "support/examples.hpp"

namespace testing {

/// Disjoint cycles of these lengths.
inline hgnn::EdgeList cycles(const std::vector<Vertex>& lengths) {
    hgnn::EdgeList graph;
    for (const Vertex length : lengths) {
        const auto first = static_cast<Vertex>(graph.vertices);
        for (Vertex n = 0; n < length; ++n) {
            graph.edges.emplace_back(first + n, first + (n + 1) % length);
        }
        graph.vertices += length;
    }
    return graph;
}

inline hgnn::EdgeList path_graph(Vertex vertices) {
    hgnn::EdgeList graph = cycles({vertices});
    graph.edges.pop_back();
    return graph;
}

/// Two graphs: a random one, and the same with its vertices in another order. There are `kinds`
/// labels and edge values. Its two relations have self-loops, and the second is directed.
inline hgnn::GraphSet random_twins(Vertex vertices, int edges, int kinds, hgnn::Random& random) {
    std::vector<Vertex> twin(vertices);
    std::iota(twin.begin(), twin.end(), vertices);
    random.shuffle(twin);
    std::vector<hgnn::GraphSet::Label> labels(2 * twin.size());
    for (Vertex vertex = 0; vertex < vertices; ++vertex) {
        labels[vertex] = labels[twin[vertex]] = random.below(kinds) - 1;
    }
    std::vector<hgnn::GraphSet::Edges> relations;
    for (const bool directed : {false, true}) {
        std::vector<hgnn::GraphSet::Edges::Entry> entries;
        for (int n = 0; n < edges; ++n) {
            const Vertex a = random.below(vertices);
            const Vertex b = random.below(vertices);
            const double value = 1 + random.below(kinds);
            entries.insert(entries.end(), {{a, b, value}, {twin[a], twin[b], value}});
            if (!directed) {
                entries.insert(entries.end(), {{b, a, value}, {twin[b], twin[a], value}});
            }
        }
        relations.emplace_back(2 * vertices, 2 * vertices, entries);
    }
    return {{vertices, vertices}, relations, labels};
}

/// Graph `n` of a set, alone.
inline hgnn::GraphSet only(const hgnn::GraphSet& graphs, Vertex n) {
    return graphs.select({&n, 1});
}

/// Numbers the items by first appearance, as colourings do.
template <class Item>
std::vector<Vertex> numbered(const std::vector<Item>& items) {
    std::map<Item, Vertex> numbers;
    std::vector<Vertex> all;
    all.reserve(items.size());
    for (const Item& item : items) {
        all.push_back(numbers.emplace(item, numbers.size()).first->second);
    }
    return all;
}

}  // namespace testing
