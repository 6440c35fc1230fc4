// The definitions of any_data.hpp.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "hgnn/tasks/forecasts/train_forecasts.hpp"
#include "hgnn/tasks/graphs/graph_run.hpp"
#include "hgnn/tasks/links/train_links.hpp"
#include "hgnn/tasks/vertices/train_vertices.hpp"

namespace hgnn {

namespace detail {

inline std::string count_classes(std::size_t labelled, const std::vector<std::string>& names) {
    constexpr std::size_t most_named = 12;
    if (labelled == 0) {
        return "";
    }
    if (names.empty()) {
        return concat(", ", labelled, " labelled with numbers, for regression");
    }
    return concat(", ", labelled, " labelled in ", names.size(), " classes",
                  names.size() <= most_named ? ": " + join(names) : "");
}

inline bool has_lesson(const Timeline& timeline) {
    return std::ranges::any_of(timeline.split.train, [&](Vertex example) {
        return timeline.asked->answer(timeline.examples[example]) > 0;
    });
}

inline bool is_for_ranker(const LinkDataset<>& data, const RunRequest& request,
                          const Registry& models) {
    NamedSettings given(request.settings);
    const auto rankers = models.all<ListKind>();
    if (std::string model; given.take("model", model)) {
        return std::ranges::count(names_of_kinds(rankers), model) > 0;
    }
    const auto left_by = [&](const auto& kind) {
        NamedSettings trial = given;
        take_model(trial, *kind, {});
        return trial.left().size();
    };
    return has_timed_links(data) && !data.earlier_rules && !rankers.empty() &&
           std::ranges::all_of(models.all<LinkKind<float>>(), [&](const auto& kind) {
               return left_by(kind) >= left_by(rankers[0]);
           });
}

template <class Data, class Any>
Data& graph_in(Any& any) {
    return *std::visit(
        []([[maybe_unused]] auto& data) -> Data* {
            if constexpr (std::convertible_to<decltype(&data), Data*>) {
                return &data;
            } else {
                fail("the data is a TU folder of many graphs, and this takes one graph");
            }
        },
        any);
}

}  // namespace detail

HGNN_INLINE AnyData<float> load_any_data(const std::string& source, const LoadOptions& options,
                                         TuOptions tu) {
    if (options.files == nullptr && names_graphs(source)) {
        detail::require(!options.multi_label, "`multi_label` does not apply to a TU folder");
        tu.attributes = true;
        tu.strict = tu.strict || options.strict;
        return read_tu(source, tu);
    }
    detail::require(!tu.edge_labels && !tu.directed,
                    "`edge_labels` and `directed` are for TU folders");
    Dataset<float> data = load_dataset<float>(source, options);
    if (data.links) {
        return LinkDataset(std::move(data));
    }
    if (data.timeline && data.timeline->asked && data.timeline->asked->list) {
        return ListDataset(std::move(data));
    }
    return data.timeline ? AnyData<>(TimedDataset(std::move(data))) : AnyData<>(std::move(data));
}

HGNN_INLINE std::string describe(const Dataset<float>& data) {
    Index edges = data.graph.edge_count();
    std::string asked =
        detail::count_classes(data.labels.labelled().size(), data.labels.class_names());
    if (data.links) {
        const std::vector<Index>& types = data.links->edge_types;
        asked =
            types.size() == 1 ? ", to predict '" + data.graph.schema().name({types[0]}) + "'" : "";
        asked += types.size() > 1 ? detail::concat(", to predict ", types.size(), " types") : "";
    } else if (data.timeline) {
        for (const auto& [type, rows] : data.edge_tables) {
            edges += std::ssize(rows.from) - data.graph.edge_count(type);
        }
        asked = detail::count_classes(data.timeline->examples.size(),
                                      data.timeline->labels.class_names());
        if (const auto& question = data.timeline->asked; question && question->list) {
            asked = ", to list " + question->list->to;
        }
    }
    return (data.elsewhere
                ? data.elsewhere->described()
                : detail::concat(data.graph.vertex_count(), " vertices, ", edges, " edges")) +
           asked;
}

HGNN_INLINE std::string describe(const GraphDataset& data) {
    return detail::concat(data.graphs.size(), " graphs with ", data.graphs.vertex_count(),
                          " vertices",
                          detail::count_classes(data.classes.size(), data.class_names));
}

HGNN_INLINE std::string describe(const AnyData<>& data) {
    return std::visit([](const auto& own) { return describe(own); }, data);
}

HGNN_INLINE const std::vector<std::string>& notes_of(const AnyData<>& data) {
    return *std::visit([](const auto& own) { return &own.notes; }, data);
}

HGNN_INLINE const Dataset<float>& one_graph(const AnyData<>& data) {
    return detail::graph_in<const Dataset<float>>(data);
}

HGNN_INLINE Dataset<float>& one_graph(AnyData<>& data) {
    return detail::graph_in<Dataset<float>>(data);
}

HGNN_INLINE std::vector<TrialSummary> train_any(const AnyData<>& data, const RunRequest& request,
                                                const PlanCallback& on_plan,
                                                const Registry& models) {
    if (const auto* links = std::get_if<LinkDataset<>>(&data);
        links != nullptr && detail::is_for_ranker(*links, request, models)) {
        // Edges of just a few times may leave no window to learn from. The other models then hide
        // some.
        if (ListDataset list(*links);
            request.settings.contains("model") || detail::has_lesson(list.timeline.value())) {
            return train_any(std::move(list), request, on_plan, models);
        }
    }
    return std::visit(
        [&](const auto& own) {
            const auto trials = train_trials(own, request, on_plan, models);
            return std::vector<TrialSummary>(trials.begin(), trials.end());
        },
        data);
}

HGNN_INLINE FeatureTable features_of_any(const AnyData<>& data, const RunRequest& request,
                                         const Registry& models) {
    detail::require(!std::holds_alternative<ListDataset<>>(data),
                    "a list has no features of the path model");
    const auto* timed = std::get_if<TimedDataset<>>(&data);
    return timed != nullptr ? path_features(*timed, request, models)
                            : path_features(one_graph(data), request, models);
}

}  // namespace hgnn
