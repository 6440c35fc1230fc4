// A partition into numbered classes, and what it says about each graph of a set.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hgnn/graph/graph_set.hpp"
#include "hgnn/wl/signature_table.hpp"

namespace hgnn {

/// Colours are numbered from 0 in the order of their first appearance, so equal partitions compare
/// equal. The numbers mean nothing outside one colouring: graphs to be compared must share a set.
struct Coloring {
    std::vector<Vertex> colors{};  ///< one per vertex, tuple or graph
    Index count = 0;               ///< of distinct colours

    bool operator==(const Coloring&) const = default;
};

/// Gives equal values the same colour.
inline Coloring coloring_of(std::span<const GraphSet::Label> values) {
    detail::SignatureTable table;
    Coloring coloring;
    coloring.colors.reserve(values.size());
    for (const GraphSet::Label value : values) {
        const auto word = static_cast<std::uint64_t>(value);
        coloring.colors.push_back(table.number_of({&word, 1}));
    }
    coloring.count = table.size();
    return coloring;
}

namespace detail {

/// Row g counts the colours of the items from offsets[g] up to offsets[g + 1].
inline Relation<PathCount<>> histograms(std::span<const Index> offsets, const Coloring& coloring) {
    require(std::ssize(coloring.colors) == offsets.back(),
            "shape mismatch: ", coloring.colors.size(), " colours for ", offsets.back(),
            " vertices");
    Csr<PathCount<>, Vertex> csr(std::ssize(offsets) - 1, coloring.count);
    std::vector<std::uint64_t> counts(coloring.count);
    for (std::size_t graph = 0; graph + 1 < offsets.size(); ++graph) {
        for (Index item = offsets[graph]; item < offsets[graph + 1]; ++item) {
            require_in_range(coloring.colors[item], coloring.count, "colour");
            if (counts[coloring.colors[item]]++ == 0) {
                csr.columns.push_back(coloring.colors[item]);
            }
        }
        std::sort(csr.columns.begin() + csr.offsets[graph], csr.columns.end());
        csr.offsets[graph + 1] = std::ssize(csr.columns);
        for (Index at = csr.offsets[graph]; at < csr.offsets[graph + 1]; ++at) {
            csr.values.push_back(std::exchange(counts[csr.columns[at]], 0));
        }
    }
    return Relation<PathCount<>>(std::move(csr));
}

/// Gives graphs with equal histograms the same colour.
inline Coloring graph_colors(const Relation<PathCount<>>& histograms) {
    SignatureTable table;
    Coloring classes;
    std::vector<std::uint64_t> signature;
    for (Index graph = 0; graph < histograms.rows(); ++graph) {
        signature.clear();
        histograms.for_each_in_row(graph, [&](Index color, std::uint64_t count) {
            signature.push_back(count << 32U | static_cast<std::uint64_t>(color));
        });
        classes.colors.push_back(table.number_of(signature));
    }
    classes.count = table.size();
    return classes;
}

}  // namespace detail

/// Graphs x colours: how many of a graph's vertices have each colour.
inline Relation<PathCount<>> color_histograms(const GraphSet& graphs, const Coloring& coloring) {
    return detail::histograms(graphs.offsets(), coloring);
}

}  // namespace hgnn
