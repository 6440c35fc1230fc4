// Picks a model that suits a data set and the memory budget.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "hgnn/run/detail/vertex_shape.hpp"

namespace hgnn {

struct ModelChoice {
    RunOptions options{};  ///< for train_run
    std::string reason{};  ///< for people
};

/// The path model, unless not even narrow channels fit the memory budget. Then it is REGATHER on
/// mini-batches with sampled neighbours, which keeps nothing per vertex. A large relation set is
/// pruned. The rest of `options` stays. Later versions may choose otherwise.
template <Real Scalar>
ModelChoice choose_model(const Dataset<Scalar>& data, RunOptions options = {}) {
    constexpr Index many_relations = 128;
    constexpr Index neighbors = 16;
    constexpr Index batch_size = 1024;
    detail::require_vertex_labels(data);
    RelationSetOptions relations =
        detail::relation_set_for<PathModel<Scalar>>({}, data.labels, options.relations);
    relations.merge_identical = false;
    const auto too_many = [&](RelationSetOptions few) {
        few.max_relations = many_relations;
        try {
            return relation_paths(data.graph, few).size() > many_relations;
        } catch (const LimitError&) {
            return true;
        }
    };
    std::string pruned;
    if (options.pruning.keep == 0 && too_many(relations)) {
        options.pruning.keep = many_relations / 2;
        pruned = detail::concat("; of over ", many_relations, " relations it keeps the best ",
                                options.pruning.keep, " (`keep_relations`)");
    }
    if (options.pruning.keep > 0) {  // pruning starts from these
        relations.order = std::min(relations.order, 2);
    }
    const VertexShape shape =
        detail::vertex_shape(data, options, relation_paths(data.graph, relations));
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
