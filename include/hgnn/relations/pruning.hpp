// Relation sets for schemas with many edge types, where all paths of an order are too many.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "hgnn/relations/relation_set.hpp"

namespace hgnn {

/// The `keep` paths with the most weight, such as a model's relation_weights(), in their old order.
inline RelationPaths heaviest_paths(const RelationPaths& paths, const std::vector<double>& weights,
                                    Index keep) {
    detail::require(keep >= 1, "at least 1 relation must be kept, got ", keep);
    detail::require(std::ssize(weights) == paths.size(), "shape mismatch: ", weights.size(),
                    " weights for ", paths.size(), " relations");
    std::vector<std::pair<double, Index>> order;
    for (const double weight : weights) {
        detail::require<NumericError>(!std::isnan(weight), "a relation's weight is not a number");
        order.emplace_back(-weight, std::ssize(order));
    }
    std::ranges::sort(order);
    order.resize(std::min(keep, paths.size()));
    std::ranges::sort(order, {}, &std::pair<double, Index>::second);
    std::vector<RelationPath> kept(order.size());
    std::ranges::transform(order, kept.begin(), [&](auto entry) { return paths[entry.second]; });
    return {paths.schema(), std::move(kept)};
}

/// At most `keep` relations, found one order at a time: weigh(paths) gives a weight to each
/// candidate, and only the heaviest are extended. It starts from all of order 2, since a first step
/// often says nothing on its own.
template <std::invocable<const RelationPaths&> Weigh>
RelationPaths pruned_paths(const HeteroGraph& graph, const RelationSetOptions& options, Index keep,
                           const Weigh& weigh) {
    detail::require(keep >= 1, "at least 1 relation must be kept, got ", keep);
    detail::require_order(options.order);
    RelationSetOptions start = options;
    start.order = std::min(options.order, 2);
    start.round_trips = false;
    const auto cut = [&](const RelationPaths& paths) {
        return paths.size() > keep ? heaviest_paths(paths, weigh(paths), keep) : paths;
    };
    RelationPaths paths = cut(relation_paths(graph, start));
    for (int order = start.order; order < options.order; ++order) {
        paths = cut(detail::with_extensions(graph, paths, order, false));
    }
    return options.round_trips ? cut(detail::with_round_trips(graph, paths, options.order)) : paths;
}

}  // namespace hgnn
