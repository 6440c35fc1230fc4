// Gathers what report.html shows about a run.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <string>
#include <vector>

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

namespace detail {

inline std::vector<std::pair<std::string, std::string>> settings_table(const Json& model,
                                                                       const Json& training,
                                                                       std::string_view weights) {
    Json settings = {{"model", model.at("type")}};
    settings.update(model.at("options"));
    settings.update(training);
    settings["weights_checksum"] = checksum_of_bytes(weights);
    std::vector<std::pair<std::string, std::string>> rows;
    const Json flat = settings.flatten();
    for (const auto& item : flat.items()) {
        std::string name = item.key().substr(1);
        std::ranges::replace_if(name, [](char c) { return c == '_' || c == '/'; }, ' ');
        rows.emplace_back(
            name, item.value().is_string() ? item.value().get<std::string>() : item.value().dump());
    }
    return rows;
}

template <Task T, Model M, ExamplesFor<M> E>
std::string report_page(const T& task, const M& model, const E& examples, const Json& settings,
                        const TaskResult<typename T::Scores>& result,
                        const ReportOptions& options) {
    Report page{.title = options.title,
                .test = result.test.figures(),
                .validation = result.validation.figures(),
                .settings = settings_table(describe_model(T::name, model).document.at("model"),
                                           settings, encode_parameters(model)),
                .notes = options.notes,
                .history = result.history,
                .best_epoch = result.best_epoch};
    if constexpr (std::derived_from<typename T::Scores, Scores> ||
                  std::same_as<typename T::Scores, LinkScores>) {
        const auto& shown = result.test.examples() > 0 ? result.test : result.validation;
        page.baseline = shown.baseline;
        page.doubts = doubts(shown);
    }
    if constexpr (hooks::WeighsChannels<M>) {
        page.relation_weights = model.channel_weights();
    } else if constexpr (hooks::WeighsRelations<M>) {
        for (Index r = 0; const double weight : model.relation_weights()) {
            page.relation_weights.emplace_back(model.paths().name(r++), weight);
        }
    }
    if constexpr (hooks::AddsSections<T, M, E>) {
        T::Training::add_sections(page, task, model, examples);
    }
    return render_report(page);
}

}  // namespace detail

/// Writes one self-contained page about a run, given the examples that it was trained on.
template <Task T, class Models, class Examples>
void write_report(const std::filesystem::path& file, const TaskRun<T, Models>& run,
                  const Examples& examples, const ReportOptions& options = {}) {
    detail::write_bytes(file, detail::visit_model(run.model, [&](const auto& model) {
                            return detail::report_page<T>(run, model,
                                                          detail::prepared(examples, model),
                                                          run.settings, run.result, options);
                        }));
}

}  // namespace hgnn
