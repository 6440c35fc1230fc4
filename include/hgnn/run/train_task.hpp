// From data to a saved run in one call, for any task and model: the folder's lock, checkpoints,
// training, the report and the save.
#pragma once

#include <concepts>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "hgnn/core/team.hpp"
#include "hgnn/run/checkpoint.hpp"
#include "hgnn/run/run_report.hpp"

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
/// its prepared_for(model) returns them.
template <class T, class M>
concept TrainsModel =
    ModelsFor<M, T> && requires(const typename T::Options& options, typename T::Training& training,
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

namespace hooks {

/// For a task's Data: `notes` lists what loading merged or skipped, for the report.
template <class Data>
concept HasNotes = requires(const Data& data) { ReportOptions{.notes = data.notes}; };

/// For a Training: team() is the processes that train together, or null. The first one writes.
template <class Training>
concept HasTeam = requires(const Training& training) {
    { training.team() } -> std::convertible_to<const Team*>;
};

/// For a Training that format version 1 had: the fingerprint that its checkpoints had then.
template <class Training>
concept HadVersion1 = requires(const Training& training, const nlohmann::ordered_json& document) {
    { training.version_1_fingerprint(document) } -> std::same_as<std::string>;
};

}  // namespace hooks

namespace detail {

/// The folder of one training. Every member of a team reads the checkpoint, and the first writes.
class TrainingFolder {
public:
    TrainingFolder(TaskRunOptions options, const Team* team)
        : options_(std::move(options)), team_(team) {
        require_valid(options_.fit);
        if (wanted() && (team == nullptr || team->rank() == 0)) {
            folder_.emplace(options_.folder);
        }
    }

    [[nodiscard]] bool wanted() const { return !options_.folder.empty(); }
    [[nodiscard]] bool writes() const { return folder_.has_value(); }

    /// `document` describes the untrained run.
    template <class Training>
    void open_checkpoint(const Json& document, const Training& training) {
        dump_names(document);
        Digest digest;
        add_json(digest, document);
        training.fingerprint(digest);
        std::function<std::string()> in_version_1;
        if constexpr (hooks::HadVersion1<Training>) {
            in_version_1 = [&] { return training.version_1_fingerprint(document); };
        }
        checkpoint_.emplace(options_.folder, digest.hex(), in_version_1);
    }

    /// Restores the checkpoint, if there is one, and returns the options to train with.
    template <Real Scalar>
    FitOptions resume(const std::vector<Parameter<Scalar>*>& weights,
                      TrainingState<Scalar>& state) {
        FitOptions fit = options_.fit;
        if (writes()) {
            fit = checkpoint_->resume(weights, state, fit, options_.checkpoint_seconds);
        } else if (checkpoint_) {
            checkpoint_->restore(weights, state);
        }
        if (checkpoint_ && team_ != nullptr) {
            const auto own = static_cast<double>(state.history.size());
            double all = own;
            team_->sum(std::span(&all, 1));
            require<FileError>(all == own * team_->size(),
                               "the processes do not see the same checkpoint; they must share ",
                               options_.folder.string());
        }
        return fit;
    }

    void finish(const RunContent& content, const std::string& page) {
        folder_->commit(content, page);
        checkpoint_->remove();
    }

private:
    TaskRunOptions options_;
    const Team* team_;
    std::optional<RunFolder> folder_;
    std::optional<Checkpoint> checkpoint_;
};

inline Json encode_settings(const FitOptions& fit, const Json& of_task) {
    Json settings = {{"epochs", fit.epochs},
                     {"patience", fit.patience},
                     {"learning_rate", fit.learning_rate},
                     {"weight_decay", fit.weight_decay},
                     {"seed", fit.seed}};
    if (!fit.metric.empty()) {
        settings["metric"] = fit.metric;
    }
    if (fit.decoupled_decay > 0) {
        settings["decoupled_decay"] = fit.decoupled_decay;
    }
    if (!of_task.is_null()) {
        settings.update(of_task);
    }
    return settings;
}

/// Trains an M, and returns it as one of `Models`.
template <Task T, Model M, ModelsFor<T> Models>
    requires TrainsModel<T, M>
TaskRun<T, Models> train_as(const typename T::Data& data, const typename M::Options& model_options,
                            const typename T::Options& options) {
    typename T::Training training(data, options);
    const Team* team = nullptr;
    if constexpr (hooks::HasTeam<typename T::Training>) {
        team = training.team();
    }
    TrainingFolder folder({options.fit, options.folder, options.title, options.checkpoint_seconds},
                          team);
    M model = training.template make<M>(model_options);
    Json settings = encode_settings(options.fit, training.settings());
    if (folder.wanted()) {
        folder.open_checkpoint(describe_run(training.task(), model, settings, {}).document,
                               training);
    }

    // Preparing is slow, so it waits until what can be refused has been.
    const auto& examples = prepared(training, model);
    TrainingState<typename M::Scalar> state;
    auto result = fit(model, examples, folder.resume(parameters(model), state), state);

    if (folder.writes()) {
        ReportOptions page{.title = options.title};
        if constexpr (hooks::HasNotes<typename T::Data>) {
            page.notes = data.notes;
        }
        RunContent content = describe_run(training.task(), model, settings, result);
        content.files[weights_file] = encode_parameters(model);
        folder.finish(content,
                      report_page(training.task(), model, examples, settings, result, page));
    }
    TaskRun<T, Models> run(std::move(training.task()), std::move(model));
    run.result = std::move(result);
    run.settings = std::move(settings);
    return run;
}

/// Trains the one of `Models` whose options are in options.model.
template <Task T, ModelsFor<T> Models>
TaskRun<T, Models> train_chosen(const typename T::Data& data, const typename T::Options& options) {
    std::optional<TaskRun<T, Models>> run;
    ModelList<Models>::for_each([&]<class M>(std::type_identity<M>) {
        if (const auto* own = std::get_if<typename M::Options>(&options.model)) {
            run.emplace(train_as<T, M, Models>(data, *own, options));
        }
    });
    return *std::move(run);
}

}  // namespace detail

/// Trains a model of type M for the task T. With a folder, it saves the run and report.html there,
/// and keeps a checkpoint while it trains: after Cancelled or a kill, the same call goes on from it
/// and ends with the same bits as an unbroken one. A folder that cannot be written, or that another
/// training is using, is refused before any work.
template <Task T, Model M>
    requires TrainsModel<T, M>
TaskRun<T, M> train_run(const typename T::Data& data, const typename M::Options& model_options,
                        const typename T::Options& options = {}) {
    return detail::train_as<T, M, M>(data, model_options, options);
}

}  // namespace hgnn
