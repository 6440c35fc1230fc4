// The definitions of service.hpp.
#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "hgnn/formats/time.hpp"
#include "hgnn/service/service.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "hgnn/tasks/forecasts/forecaster.hpp"
#include "hgnn/tasks/graphs/graph_run.hpp"
#include "hgnn/tasks/links/recommender.hpp"
#include "hgnn/tasks/vertices/predictor.hpp"

namespace hgnn {

namespace detail {

/// A run of any task. This is the one place that tells them apart.
class StoredRun {
public:
    RunContent content;
    RunSummary summary;

    virtual ~StoredRun() = default;

    [[nodiscard]] virtual std::shared_ptr<const Serving> serving(const std::string& source,
                                                                 const ServiceOptions& options,
                                                                 DataSummary& found) const = 0;
    [[nodiscard]] virtual ScoredData scores(const std::string& source,
                                            const ServiceOptions& options) const = 0;
};

template <class R>
class StoredRunOf final : public StoredRun {
public:
    StoredRunOf(RunContent whole, const Registry& models) {
        content = whole;
        run_ = std::make_shared<const R>(
            decode_as(std::type_identity<typename R::TaskType>(), whole, models));
        summary = {training_summary(run_->result, run_->settings, R::name), std::string(R::name),
                   std::string(run_->model->name)};
        summary.question = run_->settings.value(Json::json_pointer("/recipe/ask"), "");
        if constexpr (requires { run_->shape.top; }) {
            summary.top = run_->shape.top;
        }
        if constexpr (requires { run_->class_names; }) {
            summary.classes = run_->class_names;
            summary.multi_label = run_->objective.multi_label;
        }
    }

    [[nodiscard]] std::shared_ptr<const Serving> serving(const std::string& source,
                                                         const ServiceOptions& options,
                                                         DataSummary& found) const override {
        auto data = load_data_for(*run_, checked(source, options), options.load);
        found = {hgnn::describe(data), data.notes};
        PredictorOptions own{options.memory_budget, options.load.strict, {}, options.precompute};
        if constexpr (requires { data.timeline; }) {
            if (options.at && data.timeline) {
                own.at = time_named(*options.at, data.timeline->dates, "`at`");
            }
        }
        require(!options.at || own.at, "`at` is for a run that was trained with times");
        return serve(run_, std::move(data), own);
    }

    [[nodiscard]] ScoredData scores(const std::string& source,
                                    const ServiceOptions& options) const override {
        auto data = load_labelled_for(*run_, checked(source, options), options.load);
        DataSummary found{hgnn::describe(data), data.notes};
        const auto evaluation =
            evaluate_run(*run_, std::move(data), {options.memory_budget, options.load.strict});
        return {score_sheet(evaluation.scores, R::name), std::move(found), evaluation.notes};
    }

private:
    static std::string checked(const std::string& source, const ServiceOptions& options) {
        require(std::same_as<typename R::Data, GraphDataset> || options.load.files != nullptr ||
                    !names_graphs(source),
                source, " is a TU folder, and the run is about the vertices of one graph");
        return source;
    }

    std::shared_ptr<const R> run_;
};

inline std::shared_ptr<const StoredRun> store_run(RunContent content, const Registry& models) {
    const Json task = content.document.at("task");
    if (task == GraphLabeling::name) {
        return std::make_shared<StoredRunOf<GraphRun<>>>(std::move(content), models);
    }
    if (task == ForecastTask::name) {
        return std::make_shared<StoredRunOf<ForecastRun<>>>(std::move(content), models);
    }
    if (task == ListTask::name) {
        return std::make_shared<StoredRunOf<ListRun<>>>(std::move(content), models);
    }
    if (task == LinkingTask::name) {
        return std::make_shared<StoredRunOf<LinkRun<>>>(std::move(content), models);
    }
    return std::make_shared<StoredRunOf<Run<>>>(std::move(content), models);
}

}  // namespace detail

HGNN_INLINE Service::Service(const std::filesystem::path& folder, const Registry& models)
    : run_(detail::store_run(read_run_content(folder), models)) {}

HGNN_INLINE Service::Service(const RunFiles& files, const Registry& models)
    : run_(detail::store_run(read_run_content(files), models)) {}

HGNN_INLINE const RunSummary& Service::run() const { return run_->summary; }

HGNN_INLINE void Service::save(const std::filesystem::path& folder,
                               const std::string& report) const {
    detail::commit_run(folder, run_->content, report);
}

HGNN_INLINE ScoredData Service::evaluate(const std::string& source,
                                         const ServiceOptions& options) const {
    return run_->scores(source, options);
}

HGNN_INLINE Service Service::with_data(const std::string& source,
                                       const ServiceOptions& options) const {
    Service next = *this;
    next.serving_ = run_->serving(source, options, next.data_);
    return next;
}

}  // namespace hgnn
