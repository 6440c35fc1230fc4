// From data to a saved run in one call, for any task and model: the folder's lock, checkpoints,
// training, the report and the save.
#pragma once

#include <concepts>
#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/instruction_set.hpp"
#include "hgnn/core/team.hpp"
#include "hgnn/run/run_report.hpp"
#include "hgnn/run/run_request.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/train/fit.hpp"

namespace hgnn {

/// What train_run can be told about any task. A task's own `Options` have at least these members.
struct TaskRunOptions {
    FitOptions fit{};
    std::filesystem::path folder{};  ///< where to save the run; empty saves nothing
    std::string title = "hgnn run";  ///< of the report
    double checkpoint_seconds = 5;   ///< the most training that a kill can undo
};

/// A task that can train a model of type M. Its `Training` is the task on one `Data`, which it may
/// refer to. The constructor should be quick, and refuse what it can.
///
/// make<M>(options) returns the untrained model. task() is what the run will remember. settings()
/// are for people to read. fingerprint(digest) adds all the data that training reads, so that a
/// checkpoint is not taken up with other data. The Training is itself the ExamplesFor the model, or
/// its prepared_for(model) returns them. If it has team(), those processes train
/// together, and the first one writes.
template <class T, class M>
concept TrainsModel =
    ModelFor<M, T> && requires(const typename T::Options& options, typename T::Training& training,
                               const M& model, tools::Digest& digest) {
        requires std::constructible_from<typename T::Training, const typename T::Data&,
                                         const typename T::Options&>;
        TaskRunOptions{options.fit, options.folder, options.title, options.checkpoint_seconds};
        { training.template make<M>(model.options()) } -> std::same_as<M>;
        { training.task() } -> std::same_as<T&>;
        { training.settings() } -> std::convertible_to<nlohmann::ordered_json>;
        training.fingerprint(digest);
        detail::prepared(training, model);
    };

namespace detail {

/// The folder of one training. Every member of a team reads the checkpoint, and the first writes.
class TrainingFolder {
public:
    TrainingFolder(TaskRunOptions options, const Team* team);

    [[nodiscard]] bool wanted() const { return !options_.folder.empty(); }
    [[nodiscard]] bool writes() const {
        return wanted() && (team_ == nullptr || team_->rank() == 0);
    }

    /// `document` describes the untrained run, and add_data(digest, version) adds what training
    /// reads.
    void open_checkpoint(const Json& document, const std::function<void(Digest&, int)>& add_data);

    /// Restores the checkpoint, if there is one, and returns the options to train with.
    FitOptions resume(const std::vector<Parameter<float>*>& weights, TrainingState<float>& state);
    FitOptions resume(const std::vector<Parameter<double>*>& weights, TrainingState<double>& state);

    void finish(const RunContent& content, const std::string& page);

private:
    struct Held;

    template <Real Scalar>
    FitOptions resume_any(const std::vector<Parameter<Scalar>*>& weights,
                          TrainingState<Scalar>& state);

    TaskRunOptions options_;
    const Team* team_;
    std::shared_ptr<Held> held_;
};

Json encode_settings(const FitOptions& fit, const Json& of_task);

/// make(training) returns the untrained model, or a pointer to it.
template <Task T, class Held>
TaskRun<T, Held> train_as(const typename T::Data& data, const typename T::Options& options,
                          const auto& make) {
    typename T::Training training(data, options);
    const Team* team = nullptr;
    if constexpr (requires { training.team(); }) {
        team = training.team();
    }
    TrainingFolder folder({options.fit, options.folder, options.title, options.checkpoint_seconds},
                          team);
    auto made = make(training);
    auto& model = model_in(made);
    Json settings = encode_settings(options.fit, training.settings());
    if constexpr (requires { settings["recipe"] = data.recipe; }) {
        if (!data.recipe.empty()) {
            settings["recipe"] = Json::parse(data.recipe);
        }
    }
    if (folder.wanted()) {
        folder.open_checkpoint(
            describe_run(training.task(), model, settings, {}).document,
            [&](Digest& digest, [[maybe_unused]] int version) {
                if constexpr (requires { training.fingerprint(digest, version); }) {
                    training.fingerprint(digest, version);
                } else {
                    training.fingerprint(digest);
                }
            });
    }
    // Preparing is slow, so it waits until what can be refused has been.
    const auto& examples = prepared(training, model);
    TrainingState<typename std::remove_cvref_t<decltype(model)>::Scalar> state;
    auto result = fit(model, examples, folder.resume(parameters(model), state), state);
    if constexpr (requires { training.task().objective = examples.objective(); }) {
        training.task().objective = examples.objective();
    }

    settings["instruction_set"] = instruction_set();
    if constexpr (requires { training.last_decisions(); }) {
        for (const std::string& decision : training.last_decisions()) {
            settings["decisions"].push_back(decision);
        }
    }
    if constexpr (requires { training.refit(made, made, examples, result.best_epoch); }) {
        if (training.refits()) {
            made = training.refit(made, make(training), examples, result.best_epoch);
        }
    }
    if (folder.writes()) {
        ReportOptions page{.title = options.title};
        if constexpr (requires { page.notes = data.notes; }) {
            page.notes = data.notes;
        }
        RunContent content = describe_run(training.task(), model_in(made), settings, result);
        content.files[weights_file] = encode_parameters(model_in(made));
        folder.finish(content,
                      report_page(training.task(), model, examples, content, result, page));
    }
    TaskRun<T, Held> run(std::move(training.task()), std::move(made));
    run.result = std::move(result);

    run.settings = std::move(settings);
    return run;
}

/// Trains the one of `models` whose options are in options.model.
template <BuiltInTask T>
TaskRun<T> train_built_in(const typename T::Data& data, typename T::Options options,
                          const Registry& models) {
    const auto& kind = kind_for<T>(models, options.model);
    return train_as<T, std::shared_ptr<const typename T::Module>>(
        data, options, [&](auto& training) { return training.make(kind, options.model); });
}

}  // namespace detail

/// Trains a model of type M for the task T. With a folder, it saves the run and report.html there,
/// and keeps a checkpoint while it trains: after Cancelled or a kill, the same call goes on from it
/// and ends with the same bits as an unbroken one. A folder that cannot be written, or that another
/// training is using, is refused before any work.
template <Task T, Model M>
    requires(!BuiltInTask<T>) && TrainsModel<T, M>
TaskRun<T, M> train_run(const typename T::Data& data, const typename M::Options& model_options,
                        const typename T::Options& options = {}) {
    return detail::train_as<T, M>(
        data, options, [&](auto& training) { return training.template make<M>(model_options); });
}

/// The same for a model of your own in a built-in task. options.model is not read.
template <BuiltInTask T, ModelFor<T> M>
TaskRun<T> train_run(const typename T::Data& data, const typename M::Options& model_options,
                     typename T::Options options = {}) {
    options.model = model_options;
    return train_planned(data, RunPlan<typename T::Options>{{}, options},
                         Registry().with(T::template kind<M>()));
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/run/train_task-inl.hpp"
#endif
