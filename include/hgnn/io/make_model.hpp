// From a run's options to an untrained model for a data set.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/io/run_options.hpp"

namespace hgnn::detail {

/// A projection any narrower keeps too little to be worth training on.
inline constexpr Index narrowest_channel = 8;

inline void require_labels(const Labels& labels) {
    require(!labels.labelled().empty(), "the data set has no labels to train on");
    require(labels.classes() >= 2, "the labels have only one class, '", labels.class_names()[0],
            "'");
}

/// The types without features will get a JUST embedding.
template <Real Scalar>
std::vector<Index> input_widths(const Dataset<Scalar>& data, const RunOptions& options) {
    std::vector<Index> widths = data.features.widths();
    std::ranges::replace(widths, 0, options.just.dimension);
    return widths;
}

/// Whether the path model's channels fit the budget, with a tenth left for vertices added later.
template <Real Scalar>
bool channels_fit(const RelationPaths& paths, const Dataset<Scalar>& data,
                  const RunOptions& options, Index max_width) {
    const PathChannels channels(paths, input_widths(data, options),
                                {.classes = data.labels.classes(), .max_width = max_width});
    return data.graph.vertex_count(channels.type()) * channels.width() * sizeof(Scalar) <=
           options.task.memory_budget / 10 * 9;
}

inline RelationSetOptions relation_options(const RegatherOptions& model, const Labels& labels,
                                           RelationSetOptions relations) {
    relations.from = model.scope == Scope::all ? "" : labels.type();
    return relations;
}

inline RelationSetOptions relation_options(const PathOptions& model, const Labels& labels,
                                           RelationSetOptions relations) {
    relations.from = labels.type();
    relations.round_trips = model.labels;
    return relations;
}

/// The options of a model that is made for a relation set.
template <class Options>
concept TakesRelationSet = requires(Options model, Labels labels, RelationSetOptions relations) {
    relation_options(model, labels, relations);
};

template <Real Scalar>
Regather<Scalar> make_model(const RegatherOptions& model, const RelationPaths& paths,
                            const Dataset<Scalar>& data, const RunOptions& options) {
    return {paths, input_widths(data, options), model};
}

/// Without a max_width, it gets the largest that fits the memory budget.
template <Real Scalar>
PathModel<Scalar> make_model(PathOptions model, const RelationPaths& paths,
                             const Dataset<Scalar>& data, const RunOptions& options) {
    const std::vector<Index> widths = input_widths(data, options);
    if (model.max_width == 0 && !channels_fit(paths, data, options, 0)) {
        model.max_width = narrowest_channel;
        for (Index step = Index{1} << 20U; step > 0; step /= 2) {
            model.max_width +=
                channels_fit(paths, data, options, model.max_width + step) ? step : 0;
        }
    }
    return {paths, widths, model};
}

template <Real Scalar>
AnyModel<Scalar> make_model(const HanOptions& model, const Dataset<Scalar>& data,
                            const RunOptions& options) {
    const Schema& schema = data.graph.schema();
    const RelationPaths paths =
        named_paths(schema, options.meta_paths.empty() ? data.meta_paths : options.meta_paths);
    require(paths.size() > 0,
            "HAN needs meta-paths (--meta-path), named like writes/~writes; `hgnn relations` lists "
            "some");
    for (Index n = 0; n < paths.size(); ++n) {
        require(paths.from(n) == schema.vertex_type(data.labels.type()), "the meta-path '",
                paths.name(n), "' does not start at the labelled type, '", data.labels.type(), "'");
    }
    return Han<Scalar>(paths, input_widths(data, options), model);
}

template <Real Scalar>
AnyModel<Scalar> make_model(const GatOptions& model, const Dataset<Scalar>& data,
                            const RunOptions& options) {
    return Gat<Scalar>(data.graph.schema(), input_widths(data, options), model);
}

template <Real Scalar>
AnyModel<Scalar> make_model(LogisticOptions model, const Dataset<Scalar>& data,
                            const RunOptions& options) {
    model.type = data.labels.type();
    return Logistic<Scalar>(data.graph.schema(), input_widths(data, options), model);
}

}  // namespace hgnn::detail
