// The definitions of listing.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/detail/stored_schema.hpp"
#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/tasks/lists/asked_links.hpp"
#include "hgnn/tasks/lists/list_serving.hpp"
#include "hgnn/tasks/lists/list_training.hpp"
#include "hgnn/tasks/lists/listing.hpp"

namespace hgnn {

HGNN_INLINE void detail::ask_for_list(Dataset<float>& data) {
    if (data.timeline && data.timeline->asked && data.timeline->asked->list) {
        return;
    }
    require(
        has_timed_links(data),
        R"(`model` ranker needs a question that asks for a list, or "links" of one type that are split by time)");
    AskedLinks::add_to(data);
}

HGNN_INLINE void ListTask::save(const Module& /*model*/, RunContent& content) const {
    detail::encode_schema({{schema, {}}, feature_widths, encoding}, content.document, false);
    content.document.update({{"list", encode_fields(shape)},
                             {"test_from", test_from},
                             {"answers_until", answers_until}});
    if (scored) {
        content.files[detail::scored_file] = encode_parameters(*scored);
    }
}

HGNN_INLINE std::pair<ListTask, ListShape> ListTask::load(const RunContent& content) {
    const detail::Json& json = content.document;
    const detail::StoredSchema stored = detail::decode_schema(json);
    const auto shape = decode_fields<ListShape>(json.at("list"));
    return {{shape, stored.paths.schema(), stored.widths, stored.encoding,
             json.at("test_from").get<Time>(), nullptr, json.at("answers_until").get<Time>()},
            shape};
}

HGNN_INLINE ListRun<> decode_as(std::type_identity<ListTask> /*task*/, RunContent& content,
                                const Registry& models) {
    return detail::decode_with_scored<ListTask>(content, models);
}

HGNN_INLINE RunPlan<ListOptions> plan_run(const ListDataset<>& data, const RunRequest& request,
                                          const Registry& models) {
    constexpr Index examples_in_all_epochs = 40'000;
    detail::NamedSettings given(request.settings);
    RunPlan<ListOptions> plan;
    ListOptions& options = plan.options;
    options.fit.epochs = std::clamp<Index>(
        examples_in_all_epochs / (std::ssize(data.timeline.value().split.train) + 1), 5, 30);
    detail::take_common_by_time(request, given, plan, "links");
    given.take("new_only", options.new_only);
    given.take("refit", options.refit);
    if (std::size_t of_blocks = 0; data.elsewhere) {
        given.take("memory_budget", of_blocks);
    }

    if (plan.model.empty()) {
        plan.model = detail::likely_models<ListTask>(models, given)[0];
        plan.reason = data.links ? "the links have times, so it can learn what comes next" : "";
    }
    detail::finish_plan<ListTask>(models, given, plan.model, plan);
    return plan;
}

HGNN_INLINE ListRun<> train_planned(const ListDataset<>& data, const RunPlan<ListOptions>& plan,
                                    const Registry& models) {
    return detail::train_built_in<ListTask>(data, plan.options, models);
}

HGNN_INLINE ListDataset<> load_labelled_for(const ListRun<>& run, const std::string& source,
                                            LoadOptions options) {
    options.encoding = run.encoding;
    options.recipe = detail::recipe_in(run.settings);
    options.timed = true;
    Dataset<float> data = load_dataset(source, options);
    if (const std::string& edge = run.shape.edge; !edge.empty()) {
        detail::require(data.graph.schema().has_edge_type(edge) && data.timeline,
                        "the data has no '", edge, "' edges with times, which the run predicts");
        const Time test_from =
            options.labels && data.links ? std::max(data.links->test_from, run.test_from) : never;
        data.links = {.edge_types = {data.graph.schema().edge_type(edge)}, .test_from = test_from};
        data.timeline.value().fitted_before = always;
    }
    ListDataset list(std::move(data));
    const Timeline& timeline = list.timeline.value();
    detail::require(timeline.dates == run.shape.dates, "the run was trained on times that are ",
                    run.shape.dates ? "dates" : "plain numbers", ", and these are not");
    const std::string& to = timeline.asked->list.value().to;
    detail::require(timeline.labels.type() == run.shape.from.type && to == run.shape.to.type,
                    "the run lists ", run.shape.to.type, " for ", run.shape.from.type,
                    ", and the data has ", to, " for ", timeline.labels.type());
    return list;
}

HGNN_INLINE std::shared_ptr<const Serving> serve(std::shared_ptr<const ListRun<>> run,
                                                 ListDataset<> data,
                                                 const PredictorOptions& options) {
    return std::make_shared<const detail::ListServing>(std::move(run), std::move(data), options);
}

HGNN_INLINE Evaluation<LinkScores> evaluate_run(const ListRun<>& run, const ListDataset<>& data,
                                                const PredictorOptions& options) {
    detail::Notes notes(options.strict);
    detail::match_edge_types(data.graph, run.schema, true, notes);
    std::vector<Example> examples = data.timeline.value().examples;
    std::erase_if(examples, [&](const Example& example) { return example.time < run.test_from; });
    const detail::ChoiceHistory history(data, run.shape);
    const LinkScores scores =
        detail::ListExam(history).scores(run.scored ? *run.scored : *run.model, examples);
    detail::require(scores.queries > 0,
                    "the data has no answer from the time of the run's test on");
    return {scores, notes.all()};
}

}  // namespace hgnn
