// The decisions of plan_run that follow from the size of the data and of the machine.
#pragma once

#include <algorithm>
#include <string>
#include <variant>
#include <vector>

#include "hgnn/relations/relation_blocks.hpp"
#include "hgnn/tasks/vertices/planned_paths.hpp"
#include "hgnn/tasks/vertices/run_memory.hpp"

namespace hgnn::detail {

/// Features for a model need far less than JUST's own walks: short ones at a higher rate give the
/// same scores. A graph too large for two from each vertex gets one, and vectors half as wide.
/// A small one gets more, since its vectors need a number of steps whatever its size.
inline void use_quick_walks(const HeteroGraph& graph, JustOptions& options) {
    const bool large = graph.vertex_count() > 200'000;
    options.walks =
        large ? 1 : std::clamp<Index>(30'000 / std::max<Index>(graph.vertex_count(), 1), 2, 32);
    options.length = 30;
    options.window = 5;
    options.learning_rate = large ? 0.1 : 0.075;
    options.dimension /= large ? 2 : 1;
}

/// The share of the machine's memory that a plan may count on, since estimates are rough.
inline constexpr double usable_share = 0.85;

/// Narrows the embedding and lowers the memory budget, where the user left them open, so that the
/// data and what the budget allows fit `machine` bytes together.
inline void fit_machine(const Dataset<float>& data, const Json& settings, double machine,
                        RunOptions& options, std::vector<std::string>& notes) {
    constexpr Index narrowest = 16;
    const auto beside_budget = [&] {
        const VertexShape shape = vertex_shape(data, options, planned_paths(data, options));
        return memory_of_data(data, options).total() + memory_of_propagating(data.graph, shape);
    };
    const Index usual = options.just.dimension;
    while (!settings.contains("dimension") && std::ranges::count(data.features.widths(), 0) > 0 &&
           options.just.dimension > narrowest && beside_budget() > 0.6 * machine) {
        options.just.dimension /= 2;
    }
    if (options.just.dimension < usual) {
        notes.push_back(concat("`dimension` is ", options.just.dimension, ", to fit the ",
                               format_bytes(machine), " of memory here"));
    }
    if (const double left = 0.9 * (usable_share * machine - beside_budget());
        !settings.contains("memory_budget") && left > 0 &&
        left < static_cast<double>(options.task.memory_budget)) {
        options.relations.memory_budget = options.task.memory_budget =
            static_cast<std::size_t>(left);
    }
}

/// Refuses a run that would not fit, unless the user gave a budget and so knows better. A run that
/// takes much of the memory gets a note.
inline void check_memory(const Dataset<float>& data, const Json& settings, double machine,
                         const RunOptions& options, std::vector<std::string>& notes) {
    MemoryEstimate memory = memory_of_data(data, options);
    const VertexShape shape = vertex_shape(data, options, planned_paths(data, options));
    if (const auto* paths = options.model.get_if<PathOptions>();
        paths != nullptr && shape.paths.size() > 0) {
        add_model_memory(data, options, shape, *paths, memory);
    } else if (const auto* regather = options.model.get_if<RegatherOptions>();
               regather != nullptr && shape.paths.size() > 0) {
        add_model_memory(data, options, shape, *regather, memory);
    }
    const std::string needs =
        concat("the run needs about ", format_bytes(memory.total()), " of the ",
               format_bytes(machine), " here; ", memory.largest());
    require<LimitError>(memory.total() <= machine || settings.contains("memory_budget"), needs,
                        ". ", memory.remedy(), ", or give `memory_budget` to try anyway");
    if (memory.total() > std::min(machine / 2, 0x1p31)) {
        notes.push_back(needs);
    }
}

/// Where hubs give most rows the same neighbours, a step costs as much for few rows as for many,
/// and small batches would make an epoch quadratic. Then it takes two, if they fit the budget.
inline Index batch_size_with_hubs(const Dataset<float>& data, const RunOptions& options) {
    const Index usual = options.task.batch_size;
    const std::vector<Vertex>& labelled = data.labels.labelled();
    const auto& split = options.task.split ? options.task.split : data.split;
    const Index train =
        split ? std::ssize(split->train)
              : static_cast<Index>(options.task.train * static_cast<double>(labelled.size()));
    if (train <= 2 * usual || train > std::ssize(labelled)) {
        return usual;
    }
    RelationSetOptions relations = options.relations;
    relations.from = data.labels.type();
    relations.merge_identical = false;
    RowsByType rows(data.features.types());
    for (Index n = 0; n < usual; ++n) {
        rows[data.graph.schema().vertex_type(relations.from)].push_back(
            labelled[std::ssize(labelled) * n / usual]);
    }
    Index own = 0;
    Index held = 0;
    Index spelt_out = 0;
    Index paths = 0;
    try {
        expand_shared(data.graph, relation_paths(data.graph, relations), rows,
                      least_group(Purpose::training, 1),
                      {options.task.memory_budget, entry_bytes<Pattern>, 2},
                      [&](Index /*path*/, const GroupedRelation& relation) {
                          ++paths;
                          own += relation.own.entries();
                          held += relation.shared.entries();
                          for (const Vertex group : relation.groups) {
                              spelt_out += std::ssize(relation.columns_of(group));
                          }
                      });
    } catch (const LimitError&) {
        return usual;  // training says why
    }
    constexpr Index clear_gain = 8;
    constexpr Index vector_bytes = 1024;  // of a row in a relation
    const Index row_bytes =
        2 * Index{entry_bytes<Pattern>} * own / usual + (paths + 1) * vector_bytes;
    const auto fitting = static_cast<Index>(options.task.memory_budget / 2 / row_bytes);
    return spelt_out > clear_gain * (own + held) ? std::max(usual, std::min(train / 2 + 1, fitting))
                                                 : usual;
}

}  // namespace hgnn::detail
