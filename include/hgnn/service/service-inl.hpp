// The definitions of service.hpp.
#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "hgnn/data/live_tables.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/service/service.hpp"
#include "hgnn/service/summarise_run.hpp"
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
        summary = summary_of(*run_);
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
    return loaded(source, options, {});
}

HGNN_INLINE Service Service::loaded(const std::string& source, ServiceOptions options,
                                    detail::TableKeeping keeping) const {
    Service next = *this;
    const auto own = std::make_shared<Loaded>(Loaded{source, options});
    if (const MemoryFiles* files = options.load.files) {
        for (const auto& [name, content] : *files) {
            const bool manifest = std::filesystem::path(name).lexically_normal() ==
                                  std::filesystem::path(source).lexically_normal();
            own->files[name] = manifest ? content : TextTable();
        }
        own->options.load.files = &own->files;
    }
    options.load.keeping = options.appendable ? &keeping : nullptr;
    options.load.strict = options.load.strict && !keeping.from;
    next.serving_ = run_->serving(source, options, own->data);
    next.loaded_ = own;
    next.tables_ = keeping.kept;
    next.at_ = options.at;
    return next;
}

HGNN_INLINE Service Service::loaded_again() const {
    ServiceOptions options = loaded_->options;
    options.at = at_;
    return loaded(loaded_->source, options, {tables_, true});
}

HGNN_INLINE const detail::LiveTables& Service::tables() const {
    static_cast<void>(serving());
    detail::require(tables_ != nullptr,
                    "the service has no tables to add rows to. It needs a manifest, or the tables "
                    "of a question, and `appendable`; and it must have taken no GraphUpdate");
    return *tables_;
}

HGNN_INLINE Service Service::appended(std::span<const NewRows> batch) const {
    Service next = *this;
    next.tables_ = tables().with(batch);
    next.serving_ = serving_->after_rows(*tables_, *next.tables_);
    return next.serving_ ? next : next.loaded_again();
}

HGNN_INLINE Service Service::at(const std::string& time) const {
    Service next = *this;
    next.at_ = time;
    next.serving_ = serving().at(time);
    detail::require(next.serving_ || tables_,
                    "this run can change its time only if it is `appendable`; load it with `at`");
    return next.serving_ ? next : next.loaded_again();
}

HGNN_INLINE Service Service::with_run(const Service& other) const {
    static_cast<void>(tables());
    ServiceOptions options = loaded_->options;
    options.at = at_;
    return other.loaded(loaded_->source, options, {tables_});
}

HGNN_INLINE Service Service::updated(const GraphUpdate& update) const {
    Service next = tables_ && tables_->changed() ? loaded_again() : *this;
    next.serving_ = next.serving().updated(update);
    next.tables_ = nullptr;
    return next;
}

HGNN_INLINE std::optional<TableFacts> Service::table(const std::string& name) const {
    return tables().facts(name);
}

}  // namespace hgnn
