// Which graphs a Weisfeiler-Leman method tells apart. Graphs that it separates are not isomorphic;
// those that it leaves together may or may not be.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "hgnn/core/progress.hpp"
#include "hgnn/wl/methods.hpp"

namespace hgnn {

/// A colour that two graphs have different numbers of.
struct WlWitness {
    Index round = 0;                ///< the first after which there is such a colour
    std::array<Index, 2> counts{};  ///< how often each graph has it
    int graph = 0;                  ///< 0 or 1: the one that has it more often
    /// A vertex of that graph with the colour, or for higher orders a tuple. They are numbered
    /// within the graph, from 0.
    std::vector<Vertex> vertices{};
};

namespace detail {

/// For a set of two graphs. The rarest such colour says the most.
inline std::optional<WlWitness> find_witness(const Tuples& tuples, const Coloring& coloring,
                                             Index round) {
    std::vector<std::array<Index, 2>> counts(coloring.count);
    for (Index tuple = 0; tuple < tuples.size(); ++tuple) {
        ++counts[coloring.colors[tuple]][tuple < tuples.offsets()[1] ? 0 : 1];
    }
    const auto rarest = std::ranges::min_element(counts, {}, [&](const auto& count) {
        return count[0] == count[1] ? tuples.size() + 1 : count[0] + count[1];
    });
    if (rarest == counts.end() || (*rarest)[0] == (*rarest)[1]) {
        return std::nullopt;
    }
    WlWitness witness{
        .round = round, .counts = *rarest, .graph = (*rarest)[0] > (*rarest)[1] ? 0 : 1};
    const auto example = std::find(coloring.colors.begin() + tuples.offsets()[witness.graph],
                                   coloring.colors.end(), rarest - counts.begin());
    const Tuples::Tuple members = tuples[example - coloring.colors.begin()];
    for (int position = 0; position < tuples.k(); ++position) {
        witness.vertices.push_back(
            static_cast<Vertex>(members[position] - tuples.graphs().offsets()[witness.graph]));
    }
    return witness;
}

/// The classes of graphs that are refined together. It stops once they all differ.
inline Coloring joint_classes(const GraphSet& graphs, const WlOptions& options) {
    if (options.method == WlMethod::wl1) {
        return graph_colors(color_histograms(graphs, wl_colors(graphs, options)));
    }
    const Tuples tuples(graphs, tuple_length(options.method));
    Coloring classes;
    refine_while(tuples, options, [&](const Coloring& coloring) {
        classes = graph_colors(histograms(tuples.offsets(), coloring));
        return classes.count < graphs.size();
    });
    return classes;
}

}  // namespace detail

/// The pair test: why the method separates two graphs of a set, or nothing if it does not.
inline std::optional<WlWitness> wl_witness(const GraphSet& graphs, Vertex first, Vertex second,
                                           const WlOptions& options = {}) {
    detail::require(options.method != WlMethod::automatic,
                    "`method` auto has no witness; call compare_graphs");
    const GraphSet pair = graphs.select(std::array{first, second});
    require_wl_fits(pair, options);
    if (options.method == WlMethod::wl1 && detail::joint_classes(pair, options).count == 1) {
        return std::nullopt;  // found without the rounds, of which there may be very many
    }
    const detail::Tuples tuples(pair, detail::tuple_length(options.method));
    std::optional<WlWitness> witness;
    Index round = 0;
    detail::refine_while(tuples, options, [&](const Coloring& coloring) {
        witness = detail::find_witness(tuples, coloring, round++);
        return !witness;
    });
    return witness;
}

/// A colour for each graph, which is the same for those that the method leaves together.
///
/// The higher orders separate all that 1-WL does in as many rounds, so they run only within each of
/// its classes. Throws LimitError, before any of them runs, if one is past the memory budget.
inline Coloring wl_classes(const GraphSet& graphs, const WlOptions& options = {},
                           const ProgressCallback& progress = {}) {
    if (options.method == WlMethod::automatic) {
        require_wl_fits(graphs, options);
        return detail::exact_classes(graphs, options.search_work, progress);
    }
    Coloring coarse = detail::joint_classes(graphs, {.rounds = options.rounds});
    if (options.method == WlMethod::wl1) {
        return coarse;
    }
    std::vector<std::vector<Vertex>> groups(coarse.count);
    for (Vertex graph = 0; graph < graphs.size(); ++graph) {
        groups[coarse.colors[graph]].push_back(graph);
    }
    std::erase_if(groups, [](const auto& group) { return group.size() == 1; });
    for (const auto& group : groups) {
        require_wl_fits(graphs.select(group), options);
    }
    std::vector<GraphSet::Label> classes(coarse.colors.begin(), coarse.colors.end());
    for (Index done = 0; const auto& group : groups) {
        const Coloring fine = detail::joint_classes(graphs.select(group), options);
        for (std::size_t n = 0; n < group.size(); ++n) {
            classes[group[n]] += coarse.count * fine.colors[n];
        }
        detail::report(progress, {"refining", ++done, std::ssize(groups)});
    }
    return coloring_of(classes);
}

}  // namespace hgnn
