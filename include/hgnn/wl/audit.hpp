// How much of a labelled data set message passing can fit. A network of d layers without features
// gives one answer to all that share a colour after d rounds, so at best each colour's commonest
// class is right. Degrees, as features or in a GCN's normalisation, count as one more layer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/graph/labels.hpp"
#include "hgnn/graph/make_graph_set.hpp"
#include "hgnn/wl/color_refinement.hpp"

namespace hgnn {

/// The labelled vertices or graphs after one number of rounds. The bound holds for exactly these
/// items: it says what can be fitted, and not what will generalise.
struct WlAudit {
    Index items = 0;
    Index colors = 0;
    Index conflicting = 0;     ///< items that share their colour with one of another class
    double best_accuracy = 0;  ///< in percent
};

namespace detail {

/// Items of a negative class are left out.
inline WlAudit audit(std::span<const Vertex> colors, std::span<const Vertex> classes) {
    require(colors.size() == classes.size(), "shape mismatch: ", classes.size(), " classes for ",
            colors.size(), " vertices or graphs");
    std::vector<std::pair<Vertex, Vertex>> items;
    for (std::size_t n = 0; n < classes.size(); ++n) {
        if (classes[n] >= 0) {
            items.emplace_back(colors[n], classes[n]);
        }
    }
    require(!items.empty(), "an audit needs classes, and nothing has one");
    std::ranges::sort(items);
    WlAudit result{.items = std::ssize(items)};
    Index right = 0;
    for (auto at = items.begin(); at != items.end(); ++result.colors) {
        const auto first = at;
        Index commonest = 0;
        while (at != items.end() && at->first == first->first) {
            const auto alike_end = std::upper_bound(at, items.end(), *at);
            commonest = std::max(commonest, alike_end - at);
            at = alike_end;
        }
        right += commonest;
        result.conflicting += commonest < at - first ? at - first : 0;
    }
    result.best_accuracy = 100 * static_cast<double>(right) / static_cast<double>(result.items);
    return result;
}

}  // namespace detail

/// For 0 to `rounds` rounds. `classes` has one entry per vertex, negative where it is unknown.
inline std::vector<WlAudit> audit_vertices(const GraphSet& graphs, std::span<const Vertex> classes,
                                           Index rounds) {
    std::vector<WlAudit> audits;
    for (const Coloring& coloring : color_rounds(graphs, rounds)) {
        audits.push_back(detail::audit(coloring.colors, classes));
    }
    return audits;
}

/// The same for the labelled type of a heterogeneous graph. A vertex with several classes is right
/// only with all of them.
inline std::vector<WlAudit> audit_vertices(const HeteroGraph& graph, const Labels& labels,
                                           Index rounds) {
    detail::require(!labels.labelled().empty(), "an audit needs classes, and nothing has one");
    labels.check(graph);
    const Vertex first = graph.first_global(graph.schema().vertex_type(labels.type()));
    std::vector<Vertex> classes(graph.vertex_count(), -1);
    detail::SignatureTable sets;
    for (const Vertex vertex : labels.labelled()) {
        classes[first + vertex] = sets.number_of(
            std::vector<std::uint64_t>(labels.of(vertex).begin(), labels.of(vertex).end()));
    }
    return audit_vertices(make_graph_set(graph), classes, rounds);
}

/// For 0 to `rounds` rounds. `classes` has one entry per graph, negative where it is unknown.
inline std::vector<WlAudit> audit_graphs(const GraphSet& graphs, std::span<const Vertex> classes,
                                         Index rounds) {
    std::vector<WlAudit> audits;
    for (const Coloring& coloring : color_rounds(graphs, rounds)) {
        audits.push_back(detail::audit(
            detail::graph_colors(color_histograms(graphs, coloring)).colors, classes));
    }
    return audits;
}

}  // namespace hgnn
