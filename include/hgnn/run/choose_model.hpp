// Picks a model that suits a data set and the memory budget.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/screening.hpp"
#include "hgnn/run/detail/vertex_shape.hpp"

namespace hgnn {

struct ModelChoice {
    RunOptions options{};  ///< for train_run
    std::string reason{};  ///< for people
};

namespace detail {

/// Over this many relations, the default run prunes its set.
inline constexpr Index many_relations = 128;

/// The relations to plan for. Where they are yet to be chosen, or are too many to train on, these
/// stand in for them: as many of the schema's shortest paths.
template <Real Scalar>
RelationPaths planned_paths(const Dataset<Scalar>& data, const RunOptions& options) {
    const Schema& schema = data.graph.schema();
    RelationSetOptions relations =
        relation_set_for<PathModel<Scalar>>({}, data.labels, options.relations);
    relations.merge_identical = false;
    const Index most =
        options.pruning.keep > 0 ? 2 * std::min<Index>(options.pruning.keep, 1000) : many_relations;
    if (!has_more_paths(data.graph, relations, most)) {
        return relation_paths(data.graph, relations);
    }
    std::vector<RelationPath> paths(1);
    for (std::size_t n = 0; n < paths.size() && std::ssize(paths) <= most; ++n) {
        const Index end = n == 0 ? schema.vertex_type(relations.from) : schema.to(paths[n].back());
        for (const Step step : schema.steps()) {
            if (schema.from(step) == end && std::ssize(paths) <= most) {
                RelationPath longer = paths[n];
                longer.push_back(step);
                paths.push_back(std::move(longer));
            }
        }
    }
    return {schema, {paths.begin() + 1, paths.end()}};
}

}  // namespace detail

/// The path model, unless not even narrow channels fit the memory budget. Then it is REGATHER on
/// mini-batches with sampled neighbours, which keeps nothing per vertex. A large relation set is
/// pruned. The rest of `options` stays. Later versions may choose otherwise.
template <Real Scalar>
ModelChoice choose_model(const Dataset<Scalar>& data, RunOptions options = {}) {
    using detail::many_relations;
    constexpr Index neighbors = 16;
    constexpr Index batch_size = 1024;
    detail::require_vertex_labels(data);
    const RelationSetOptions relations =
        detail::relation_set_for<PathModel<Scalar>>({}, data.labels, options.relations);
    std::string pruned;
    if (options.pruning.keep == 0 &&
        detail::has_more_paths(data.graph, relations, many_relations)) {
        options.pruning.keep = many_relations / 2;
        pruned =
            detail::concat("; of over ", many_relations, " relations it keeps at most the best ",
                           options.pruning.keep, " (`keep_relations`)");
    }
    const VertexShape shape =
        detail::vertex_shape(data, options, detail::planned_paths(data, options));
    const auto fits = [&](Index max_width) {
        return PathModel<Scalar>::channels_fit(
            max_width, shape, data.graph.vertex_count(shape.type), options.task.memory_budget);
    };
    const std::string budget =
        "the memory budget of " +
        detail::format_bytes(static_cast<double>(options.task.memory_budget));
    if (fits(PathModel<Scalar>::narrowest_channel)) {
        const bool whole = fits(0);
        options.model = PathOptions{.seed = options.fit.seed};
        return {std::move(options), detail::concat("its channels fit ", budget,
                                                   whole ? "" : " once projected", pruned)};
    }
    options.model = RegatherOptions{.seed = options.fit.seed,
                                    .neighbors = {.entries = neighbors, .seed = options.fit.seed}};
    options.task.batch_size = options.task.batch_size > 0 ? options.task.batch_size : batch_size;
    return {options, detail::concat("the path model does not fit ", budget, ", so it takes ",
                                    "`batch_size` ", options.task.batch_size, " `neighbors` ",
                                    neighbors, pruned)};
}

}  // namespace hgnn
