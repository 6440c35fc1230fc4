// A 1-WL fingerprint of a graph, which needs no shared dictionary and so can be stored.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/wl/color_refinement.hpp"

namespace hgnn {
namespace detail {

/// Colours are hashes here, and a multiset is the sum of its members' hashes, so a relation
/// without edges changes nothing.
inline std::uint64_t hash_graph(const GraphSet& graph, std::optional<Index> rounds) {
    std::vector<std::uint64_t> colors(graph.labels().begin(), graph.labels().end());
    std::vector<std::uint64_t> sums(colors.size());
    Index classes = -1;
    // Two graphs that agree after a round that split no class of either agree for ever.
    const auto has_split = [&] {
        std::vector<std::uint64_t> sorted = colors;
        std::ranges::sort(sorted);
        const Index now = std::ranges::unique(sorted).begin() - sorted.begin();
        return std::exchange(classes, now) < now;
    };
    for (Index round = 0; rounds ? round < *rounds : has_split(); ++round) {
        std::vector<std::uint64_t> totals(colors.size());
        for (Index r = 0; r < std::ssize(graph.relations()); ++r) {
            const auto message = [&](Index /*vertex*/, Index neighbor, double value) {
                // Adding zero turns -0 into 0.
                return derive_seed(colors[neighbor], r, std::bit_cast<std::uint64_t>(value + 0.0));
            };
            aggregate(graph.relations()[r], message, Sum<std::uint64_t>(sums));
            std::ranges::transform(totals, sums, totals.begin(), std::plus());
        }
        std::ranges::transform(colors, totals, colors.begin(),
                               [](auto own, auto total) { return derive_seed(own, total); });
    }
    return std::transform_reduce(colors.begin(), colors.end(), std::uint64_t{0}, std::plus(),
                                 [](auto color) { return derive_seed(color, 0); });
}

}  // namespace detail

/// One hash per graph. It depends on neither the vertices' order, the other graphs, the run nor the
/// machine. Graphs that 1-WL leaves together have the same hash, and others collide with a chance
/// of about 2^-64; it is no defence against forgery. Without `rounds`, each graph is refined until
/// it is stable, which takes quadratic time on a long path.
inline std::vector<std::uint64_t> graph_hashes(const GraphSet& graphs,
                                               std::optional<Index> rounds = {}) {
    detail::require_rounds(rounds.value_or(0));
    std::vector<std::uint64_t> hashes(graphs.size());
    detail::parallel_tasks(graphs.size(), [&](Index graph, int /*worker*/) {
        const auto chosen = static_cast<Vertex>(graph);
        hashes[graph] = detail::hash_graph(graphs.select({&chosen, 1}), rounds);
    });
    return hashes;
}

}  // namespace hgnn
