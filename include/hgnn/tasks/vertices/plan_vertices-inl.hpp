// The definitions of plan_run and choose_model for vertices.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/run/plan_embedding.hpp"
#include "hgnn/tasks/vertices/plan_resources.hpp"
#include "hgnn/tasks/vertices/train_vertices.hpp"

namespace hgnn {

namespace detail {

/// Sets the shares that were not given: a benchmark's own, or else those that predict best. Beside
/// a share for validation, training and the test keep their proportion.
inline void take_shares(const Json& settings, std::optional<std::pair<double, double>> of_data,
                        SplitOptions& split) {
    const auto [train, validation] = of_data.value_or(std::pair(0.7, 0.15));
    if (!settings.contains("train_size")) {
        const bool given = settings.contains("validation_size");
        split.train = given && !of_data ? (1 - split.validation) * train / (1 - validation) : train;
        split.validation = given ? split.validation : validation;
    }
}

inline void take_graph_settings(NamedSettings& given, RunOptions& options) {
    given.take("order", options.relations.order);
    given.take("merge_identical", options.relations.merge_identical);
    given.take("max_relations", options.relations.max_relations);
    given.take("memory_budget", options.relations.memory_budget);
    options.task.memory_budget = options.relations.memory_budget;
    given.take("keep_relations", options.pruning.keep);
    take_just_settings(given, options.just);
}

}  // namespace detail

HGNN_INLINE ModelChoice choose_model(const Dataset<float>& data, RunOptions options) {
    using detail::many_relations;
    constexpr Index neighbors = 16;
    constexpr Index batch_size = 1024;
    detail::require_vertex_labels(data);
    const RelationSetOptions relations = detail::path_relations(data, options);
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
        return PathModel<float>::channels_fit(max_width, shape, data.graph.vertex_count(shape.type),
                                              options.task.memory_budget);
    };
    const std::string budget =
        "the memory budget of " +
        detail::format_bytes(static_cast<double>(options.task.memory_budget));
    if (fits(PathModel<float>::narrowest_channel)) {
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

HGNN_INLINE RunPlan<RunOptions> plan_run(const Dataset<float>& data, const RunRequest& request,
                                         const Registry& models) {
    detail::NamedSettings given(request.settings);
    RunPlan<RunOptions> plan;
    RunOptions& options = plan.options;
    SplitOptions split;
    const bool sized = detail::take_common(request, given, plan, split);
    const auto was_given = [&](const char* name) { return request.settings.contains(name); };
    const auto earlier = detail::migration::defaults_of(Checkpoint::version_in(request.folder),
                                                        data.shares.has_value());
    detail::take_shares(request.settings,
                        earlier.of_papers ? detail::published_shares : data.shares, split);
    if (!earlier.untuned) {
        options.drop_idle_inputs = true;
        options.tuning = {!was_given("order"), !was_given("labels")};
    }
    detail::require(!request.settings.contains("frozen_at"),
                    "`frozen_at` needs examples with times");
    given.take("drop_idle_inputs", options.drop_idle_inputs);
    options.landmarks = !Checkpoint::needs_earlier_rules(request.folder) &&
                        request.settings.value("paper", detail::Json(false)) != true;
    given.take("landmarks", options.landmarks);
    detail::note_idle_threshold(data.labels.multi_label() || data.labels.classes() == 2, plan);
    options.task.split = detail::take_fold(given, data.labels, sized, split.seed);
    if (options.task.split && data.split) {
        plan.notes.emplace_back("`folds` replaces the data set's own split");
    }
    if (sized && data.split) {
        plan.notes.emplace_back("a size was given, so a random split replaces the data set's own");
        options.task.split = stratified_split(data.labels, split);
    }
    options.task.team = request.team;
    options.task.train = split.train;
    options.task.validation = split.validation;
    options.cache_folder = request.cache_folder;
    options.just.progress = request.progress;
    // Whoever speaks of the walks, or of the paper, means JUST as it is.
    if (plan.model != "just" && !earlier.of_papers &&
        std::ranges::none_of(
            std::array{"walks", "walk_length", "window", "embedding_epochs", "walk_paths", "paper"},
            was_given)) {
        detail::use_quick_walks(data.graph, options.just);
    }
    detail::take_graph_settings(given, options);
    detail::require_vertex_labels(data);
    const double machine = detail::machine_memory();
    if (!data.elsewhere) {
        detail::fit_machine(data, request.settings, machine, options, plan.notes);
    }

    if (plan.model.empty()) {
        const auto likely = detail::likely_models<VertexLabeling>(models, given);
        plan.model = likely[0];
        plan.reason = "the other options are for it";
        if (std::ranges::count(likely, PathModel<float>::name) > 0 &&
            std::ranges::count(likely, Regather<float>::name) > 0) {
            ModelChoice choice = choose_model(data, options);
            options = std::move(choice.options);
            plan.model = detail::kind_for<VertexLabeling>(models, options.model).name;
            plan.reason = std::move(choice.reason);
        }
    }
    options.use_features = plan.model != "just";
    detail::finish_plan<VertexLabeling>(
        models, given, options.use_features ? plan.model : "logistic", plan, ", just");
    if (const auto* own = options.model.get_if<RegatherOptions>();
        own != nullptr && own->scope == Scope::batch && own->neighbors.entries == 0 &&
        options.pruning.keep == 0 && options.task.batch_size > 0 && !was_given("batch_size")) {
        options.task.batch_size = detail::batch_size_with_hubs(data, options);
    }
    if (!data.elsewhere) {
        detail::check_memory(data, request.settings, machine, options, plan.notes);
    }
    return plan;
}

}  // namespace hgnn
