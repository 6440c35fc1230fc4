// The definitions of train_links.hpp.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <span>
#include <utility>

#include "hgnn/report/detail/sections.hpp"
#include "hgnn/run/detail/stored_schema.hpp"
#include "hgnn/run/detail/take_settings.hpp"
#include "hgnn/tasks/links/choose_link_model.hpp"
#include "hgnn/tasks/links/link_sections.hpp"
#include "hgnn/tasks/links/train_links.hpp"

namespace hgnn {

namespace detail {

class LinkTraining {
public:
    LinkTraining(const LinkDataset<float>& data, const LinkOptions& options)
        : examples_(data, task_options(options)),
          task_{data.encoding, examples_.parts().test_by(), options.task.split,
                examples_.parts().test_by() == HeldOutBy::time &&
                        examples_.parts().test_from() != never
                    ? examples_.parts().test_from()
                    : std::numeric_limits<Time>::max(),
                data.earlier_rules} {}

    [[nodiscard]] std::shared_ptr<LinkModule<float>> make(const LinkKind<float>& kind,
                                                          const ModelOptions& options) const {
        return kind.make(examples_.shape_for(kind, options), options);
    }

    [[nodiscard]] PreparedLinks<float> prepared_for(const LinkModule<float>& model) const {
        return examples_.prepared_for(model);
    }

    [[nodiscard]] LinkingTask& task() { return task_; }

    [[nodiscard]] Json settings() const {
        Json settings = {{"batch_size", examples_.options().batch_size}};
        const LinkExam<float>& validation = examples_.validation();
        constexpr double most = 0.5;
        if (share_joined(validation.graph(), validation.queries(), true) > most) {
            settings["decisions"].push_back(
                "most validation links join vertices that another edge or row joins already. If "
                "that only repeats the link, the scores mean nothing; leave its table out");
        }
        if (validation.queries().size() == 0) {
            settings["decisions"].push_back(
                "the split leaves no new link between training vertices for validation, so the "
                "last epoch is kept");
        }
        if (!examples_.parts().has_test()) {
            settings["decisions"].push_back("the split leaves no edge for the test");
        }
        return settings;
    }

    void fingerprint(Digest& digest) const {
        const LinkExam<float>& validation = examples_.validation();
        const HeteroGraph& graph = validation.graph().graph();
        for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
            const Matrix<float>& features = validation.graph().features()[type];
            digest.add(encode_ids(graph.ids(type)))
                .add(std::span(features.data(), features.size()));
        }
        for (Step step; step.edge_type < graph.schema().edge_type_count(); ++step.edge_type) {
            digest.add(graph.edges(step).offsets()).add(graph.edges(step).columns());
            for (Index at = 0; graph.has_weights(step) && at < graph.edges(step).entries(); ++at) {
                digest.add(graph.weight(step, at));
            }
        }
        for (Index n = 0; n < validation.queries().size(); ++n) {
            const LinkQuery& query = validation.queries()[n];
            digest.add(step_number(query.step)).add(query.vertex).add(query.answers);
        }
        for (const auto& table : validation.graph().rows().tables) {
            const EdgeRows<float>& rows = table.second;
            digest.add(rows.times).add(std::span(rows.features.data(), rows.features.size()));
        }
        examples_.parts().add_times(digest);
    }

    static void add_sections(Report& page, const LinkingTask& /*task*/,
                             const LinkModule<float>& model, const PreparedLinks<float>& examples) {
        const LinkExam<float>& validation = examples.task().validation();
        const Schema& schema = validation.graph().schema();
        page.data = schema_section(validation.graph().graph(),
                                   schema.vertex_types()[schema.to(model.shape().steps[0])]);
        page.results = link_sections(validation, examples.validation_ranker(model));
    }

private:
    static LinkTaskOptions task_options(const LinkOptions& options) {
        LinkTaskOptions own = options.task;
        own.progress = options.fit.progress;
        own.falling_epochs = options.fit.epochs;
        return own;
    }

    LinkTask<float> examples_;
    LinkingTask task_;
};

/// `shares` has those that were given.
inline LinkSplitOptions link_shares(const Dataset<float>& data, const Json& settings,
                                    const SplitOptions& shares) {
    const bool train = settings.contains("train_size");
    const bool validation = settings.contains("validation_size");
    require(!settings.contains("fold_count"), "`folds` does not apply to links; use `trials`");
    require(
        !data.timeline || (!train && !validation),
        "a random split would train on the future, so `train_size` and `validation_size` do not "
        R"(apply to links with times; give the manifest a "split" by time)");
    require(!train || !data.links.value().test,
            "the test edges have a table, so `train_size` does not apply");
    require(!validation || !data.links.value().validation,
            "the validation edges have a table, so `validation_size` does not apply");
    LinkSplitOptions split{.seed = shares.seed};
    if (train || validation) {
        split.validation = data.links.value().validation ? 0 : shares.validation;
    }
    if (train) {
        require(shares.train > 0 && shares.train + split.validation.value_or(0) <= 1 + 1e-9,
                "`train_size` must be above 0, and with `validation_size` at most 1");
        split.test = std::max(1 - shares.train - split.validation.value_or(0), 0.0);
    }
    return split;
}

}  // namespace detail

HGNN_INLINE RunPlan<LinkOptions> plan_run(const LinkDataset<float>& data, const RunRequest& request,
                                          const Registry& models) {
    detail::NamedSettings given(request.settings);
    RunPlan<LinkOptions> plan;
    LinkOptions& options = plan.options;
    SplitOptions shares;
    detail::take_common(request, given, plan, shares);
    detail::require(!request.settings.contains("threshold"),
                    "`threshold` does not apply to links, which are ranked");
    options.task.split = detail::link_shares(data, request.settings, shares);
    given.take("memory_budget", options.task.memory_budget);
    bool as_they_all_do = true;
    given.take("new_only", as_they_all_do);
    if (plan.model.empty()) {
        const auto likely = detail::likely_models<LinkingTask>(models, given);
        LinkModelChoice choice = choose_link_model(data);
        if (std::ranges::count(likely, choice.model) == 0) {
            choice = {likely[0], "the other options are for it"};
        }
        plan.model = std::move(choice.model);
        plan.reason = std::move(choice.reason);
    }
    const auto& kind = detail::finish_plan<LinkingTask>(models, given, plan.model, plan);
    if (kind.traits.shortlists) {
        return plan;
    }
    const LinkTask<float> task(data, options.task);
    // A softmax over all candidates grows overconfident while its ranking still improves.
    if (!request.settings.contains("metric") && task.validation().queries().size() > 0) {
        options.fit.metric = "mrr";
    }
    Index queries = 0;
    for (const Step step : task.parts().steps()) {
        queries += task.validation().graph().graph().edges(step).entries();
    }
    if (kind.usual_epochs != nullptr && !request.settings.contains("epochs")) {
        options.fit.epochs = kind.usual_epochs(queries);
    }
    return plan;
}

HGNN_INLINE LinkRun<> train_link_run(const LinkDataset<>& data, const LinkOptions& options,
                                     const Registry& models) {
    return detail::train_built_in<LinkingTask>(data, options, models);
}

}  // namespace hgnn
