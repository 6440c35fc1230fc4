// The relations that planning counts on, before any is chosen or expanded.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/inputs/screening.hpp"
#include "hgnn/models/path_model.hpp"
#include "hgnn/tasks/vertices/vertex_shape.hpp"

namespace hgnn::detail {

/// Over this many relations, the default run prunes its set.
inline constexpr Index many_relations = 128;

inline RelationSetOptions path_relations(const Dataset<float>& data, const RunOptions& options) {
    RelationSetOptions usual = options.relations;
    usual.from = data.labels.type();
    return PathModel<float>::relation_set({}, std::move(usual));
}

/// The relations to plan for. Where they are yet to be chosen, or are too many to train on, these
/// stand in for them: as many of the schema's shortest paths.
inline RelationPaths planned_paths(const Dataset<float>& data, const RunOptions& options) {
    const Schema& schema = data.graph.schema();
    RelationSetOptions relations = path_relations(data, options);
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

}  // namespace hgnn::detail
