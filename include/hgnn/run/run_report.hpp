// Gathers what report.html shows about a run.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/file.hpp"
#include "hgnn/models/hooks.hpp"
#include "hgnn/report/report.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/train/doubts.hpp"
#include "hgnn/train/fit.hpp"

namespace hgnn {

struct ReportOptions {
    std::string title = "hgnn run";
    std::vector<std::string> notes{};  ///< such as a data set's
};

namespace hooks {

/// For a task: the static Training::add_sections(report, task, model, examples) fills Report::data
/// and Report::results. The examples are those that the model was trained on.
template <class T, class M, class E>
concept AddsSections = requires(Report& report, const T& task, const M& model, const E& examples) {
    T::Training::add_sections(report, task, model, examples);
};

}  // namespace hooks

/// For the scores of a task of your own, which have no trivial predictor.
template <TaskScores S>
ScoreSheet score_sheet(const S& scores, std::string_view /*noun*/ = "") {
    return {.figures = scores.figures()};
}

/// `settings` are the run's, and `noun` is what its examples are called.
template <TaskScores S>
TrainingSummary training_summary(
    const TaskResult<S>& result,
    const nlohmann::ordered_json& settings = nlohmann::ordered_json::object(),
    std::string_view noun = "examples") {
    return {std::ssize(result.history), result.best_epoch, score_sheet(result.validation, noun),
            score_sheet(result.test, noun),
            decode_fields<std::vector<std::string>>(
                settings.value("decisions", nlohmann::ordered_json::array()))};
}

namespace detail {

/// Completes a page with what any run has, and renders it. `content` is the run's.
std::string finish_report(Report page, const RunContent& content, const TrainingSummary& summary);

template <Task T, Model M, ExamplesFor<M> E>
std::string report_page(const T& task, const M& model, const E& examples, const RunContent& content,
                        const TaskResult<typename T::Scores>& result,
                        const ReportOptions& options) {
    Report page{.title = options.title,
                .notes = options.notes,
                .history = result.history,
                .relation_weights = named_weights(model)};
    if constexpr (hooks::AddsSections<T, M, E>) {
        T::Training::add_sections(page, task, model, examples);
    }
    return finish_report(std::move(page), content, training_summary(result));
}

template <Task T, class Held>
void write_report_of(const std::filesystem::path& file, const TaskRun<T, Held>& run,
                     const auto& examples, const ReportOptions& options) {
    const auto& model = model_in(run.model);
    RunContent content = describe_model(T::name, model.name, model.options());
    content.document["settings"] = run.settings;
    content.files[weights_file] = encode_parameters(model);
    write_bytes(
        file, report_page<T>(run, model, prepared(examples, model), content, run.result, options));
}

}  // namespace detail

/// Writes one self-contained page about a run, given the examples that it was trained on.
template <Task T, ModelFor<T> M, detail::Fits<M> Examples>
void write_report(const std::filesystem::path& file, const TaskRun<T, M>& run,
                  const Examples& examples, const ReportOptions& options = {}) {
    detail::write_report_of(file, run, examples, options);
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/run/run_report-inl.hpp"
#endif
