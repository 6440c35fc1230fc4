// A run is a task and a model. The task says what an example is, how examples are split and
// scored, and how an output becomes an answer. The model turns a batch into outputs. Saving,
// loading, training, the report and serving are written against the concepts here, and
// docs/interfaces.md shows how to meet them.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/json_fields.hpp"
#include "hgnn/formats/parameter_file.hpp"
#include "hgnn/models/model.hpp"
#include "hgnn/models/module.hpp"
#include "hgnn/models/registry.hpp"
#include "hgnn/run/run_content.hpp"
#include "hgnn/train/fit_result.hpp"

namespace hgnn {

/// An object of a task is what a run remembers of its training data, such as the names of the
/// classes. Its models are made for a `Shape`, and are judged by `Scores`. The static load(content)
/// is the reverse of save(model, content), and also returns the shape.
template <class T>
concept Task = std::movable<T> && TaskScores<typename T::Scores> && requires(RunContent& content) {
    { T::name } -> std::convertible_to<std::string_view>;
    { T::load(content) } -> std::same_as<std::pair<T, typename T::Shape>>;
};

/// A model that a run of the task can train, save and load.
template <class M, class T>
concept ModelFor = Task<T> && SavedModel<M, typename T::Shape>;

/// A task that is compiled once, for the erased models that are its `Module`. Its kind<M>() enters
/// a type of model in a Registry. Beside it stand decode_as, train_planned and serve.
template <class T>
concept BuiltInTask = Task<T> && std::derived_from<typename T::Module, Module<float>>;

/// A trained model, with everything that predicting on a user's data needs. The run of a built-in
/// task holds a pointer to its erased model.
template <Task T, class Held = std::shared_ptr<const typename T::Module>>
struct TaskRun : T {
    using TaskType = T;

    TaskRun(T task, Held trained) : T(std::move(task)), model(std::move(trained)) {}

    Held model;
    TaskResult<typename T::Scores> result{};
    nlohmann::ordered_json settings = nlohmann::ordered_json::object();  ///< how it was trained
};

namespace detail {

/// For LoadOptions, from a run's settings.
inline std::string recipe_in(const Json& settings) {
    return settings.contains("recipe") ? settings["recipe"].dump() : "";
}

template <class Held>
auto& model_in(Held& held) {
    if constexpr (requires { *held; }) {
        return *held;
    } else {
        return held;
    }
}

/// Starts a run's content with its task's name, and with its model but for the weights.
RunContent describe_model(std::string_view task, std::string_view model,
                          const ModelOptions& options);

/// The name of the run's model, which must be one of these.
std::string saved_model(const RunContent& content, const std::vector<std::string>& names);

void commit_run(const std::filesystem::path& folder, const RunContent& content,
                const std::string& report = {});

template <class Kinds>
std::vector<std::string> names_of_kinds(const Kinds& kinds) {
    std::vector<std::string> names;
    names.reserve(kinds.size());
    for (const auto& kind : kinds) {
        names.emplace_back(kind->name);
    }
    return names;
}

/// The first model of a task that these options are for. Empty ones are for any, and become its
/// own.
template <BuiltInTask T>
const typename T::Kind& kind_for(const Registry& models, ModelOptions& options) {
    for (const auto& kind : models.all<typename T::Kind>()) {
        if (options.empty()) {
            options = kind->options;
        }
        if (kind->options.type() == options.type() &&
            (options.model.empty() || options.model == kind->name)) {
            return *kind;
        }
    }
    fail("these are the options of no model for ", T::name,
         " here; a model of your own is trained with train_run<YourModel>");
}

/// All of a run but its weights.
template <Task T, Model M>
RunContent describe_run(const T& task, const M& model, const Json& settings,
                        const TaskResult<typename T::Scores>& result) {
    RunContent content = describe_model(T::name, model.name, model.options());
    task.save(model, content);
    content.document["settings"] = settings;
    content.document["metrics"] = encode_fields(result);
    return content;
}

/// The model of type M that the content names, made for the shape, if any, and with its weights.
template <Model M>
M restore_model(RunContent& content, const auto&... shape) {
    saved_model(content, {std::string(M::name)});
    M model(shape...,
            decode_fields<typename M::Options>(content.document.at("model").at("options")));
    decode_parameters(take_tensors(content, weights_file), model);
    return model;
}

/// restore(shape) makes the model.
template <Task T>
auto decode_run(RunContent& content, const auto& restore) {
    return decoding(content.folder, [&] {
        require_task(content, T::name);
        auto [task, shape] = T::load(content);
        TaskRun<T, decltype(restore(shape))> run(std::move(task), restore(shape));
        run.result = decode_fields<decltype(run.result)>(content.document.at("metrics"));
        run.settings = content.document.at("settings");
        return run;
    });
}

template <BuiltInTask T>
TaskRun<T> decode_built_in(RunContent& content, const Registry& models) {
    return decode_run<T>(content, [&](const typename T::Shape& shape) {
        const auto kinds = models.all<typename T::Kind>();
        const std::vector<std::string> names = names_of_kinds(kinds);
        const auto& kind =
            *kinds[std::ranges::find(names, saved_model(content, names)) - names.begin()];
        const auto model = kind.make(
            shape, decode_fields(content.document.at("model").at("options"), kind.options));
        decode_parameters(take_tensors(content, weights_file), *model);
        return std::shared_ptr<const typename T::Module>(model);
    });
}

/// The same for a task that keeps the model that was `scored` beside the one that predicts.
template <BuiltInTask T>
TaskRun<T> decode_with_scored(RunContent& content, const Registry& models) {
    std::shared_ptr<const typename T::Module> scored;
    if (content.files.contains(scored_file)) {
        RunContent other = content;
        other.files[weights_file] = other.files[scored_file];
        scored = decode_built_in<T>(other, models).model;
    }
    TaskRun<T> run = decode_built_in<T>(content, models);
    run.scored = std::move(scored);
    return run;
}

}  // namespace detail

/// Writes run.json, model.safetensors and the task's own files. A run that is already in the folder
/// is replaced, all at once; other files stay. Throws FileError if another is writing there.
template <Task T, class Held>
void save_run(const std::filesystem::path& folder, const TaskRun<T, Held>& run) {
    const auto& model = detail::model_in(run.model);
    RunContent content = detail::describe_run<T>(run, model, run.settings, run.result);
    content.files[detail::weights_file] = encode_parameters(model);
    detail::commit_run(folder, content);
}

/// Loads a run of this task and this model. Throws DataError for any other, and for one that is
/// truncated, altered or from a newer version.
template <Task T, ModelFor<T> M>
auto load_run(const std::filesystem::path& folder) {
    RunContent content = read_run_content(folder);
    if constexpr (BuiltInTask<T>) {
        return decode_as(std::type_identity<T>(), content, Registry().with(T::template kind<M>()));
    } else {
        return detail::decode_run<T>(
            content, [&](const auto& shape) { return detail::restore_model<M>(content, shape); });
    }
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/run/task-inl.hpp"
#endif
