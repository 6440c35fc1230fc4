// A run is a task and a model. The task says what an example is, how examples are split and
// scored, and how an output becomes an answer. The model turns a batch into outputs. Saving,
// loading, training, the report and serving are written against the concepts here, and
// docs/extending.md shows how to meet them.
#pragma once

#include <concepts>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "hgnn/run/detail/model_lists.hpp"
#include "hgnn/run/run_folder.hpp"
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

/// A SavedModel for the task's shape, or a variant of such models.
template <class Models, class T>
concept ModelsFor = Task<T> && detail::ModelList<Models>::template made_for<typename T::Shape>;

/// A trained model, with everything that predicting on a user's data needs.
template <Task T, ModelsFor<T> Models>
struct TaskRun : T {
    using TaskType = T;

    TaskRun(T task, Models trained) : T(std::move(task)), model(std::move(trained)) {}

    Models model;
    TaskResult<typename T::Scores> result{};
    nlohmann::ordered_json settings = nlohmann::ordered_json::object();  ///< how it was trained
};

namespace detail {

/// All of a run but its weights.
template <Task T, Model M>
RunContent describe_run(const T& task, const M& model, const Json& settings,
                        const TaskResult<typename T::Scores>& result) {
    RunContent content = describe_model(T::name, model);
    task.save(model, content);
    content.document["settings"] = settings;
    content.document["metrics"] = encode_fields(result);
    return content;
}

template <Task T, class Models>
RunContent encode_run(const TaskRun<T, Models>& run) {
    return visit_model(run.model, [&](const auto& model) {
        RunContent content = describe_run<T>(run, model, run.settings, run.result);
        content.files[weights_file] = encode_parameters(model);
        return content;
    });
}

template <Task T, ModelsFor<T> Models>
TaskRun<T, Models> decode_run(RunContent content) {
    return decoding(content.folder, [&] {
        require_task(content, T::name);
        auto [task, shape] = T::load(content);
        TaskRun<T, Models> run(std::move(task), restore_model<Models>(content, shape));
        run.result = decode_fields<decltype(run.result)>(content.document.at("metrics"));
        run.settings = content.document.at("settings");
        return run;
    });
}

}  // namespace detail

/// Writes run.json, model.safetensors and the task's own files. A run that is already in the folder
/// is replaced, all at once; other files stay. Throws FileError if another is writing there.
template <Task T, class Models>
void save_run(const std::filesystem::path& folder, const TaskRun<T, Models>& run) {
    const RunContent content = detail::encode_run(run);
    RunFolder(folder).commit(content);
}

/// Loads a run of this task and of one of these models. Throws DataError for any other, and for one
/// that is truncated, altered or from a newer version.
template <Task T, ModelsFor<T> Models>
TaskRun<T, Models> load_run(const std::filesystem::path& folder) {
    return detail::decode_run<T, Models>(read_run_content(folder));
}

}  // namespace hgnn
