// A predictive question beside training on it: its examples, and its tests at several times.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "hgnn/tasks/forecasts/questions.hpp"
#include "python/training.hpp"

namespace python {

inline nb::dict list_examples(const nb::handle from, const std::optional<std::string>& at,
                              const Call& call) {
    const Source source(from);
    const hgnn::ListedExamples listed =
        released(call, "loading", [&](const hgnn::ProgressCallback&) {
            return hgnn::list_examples(source.name, source.options(), at);
        });
    nb::dict columns;
    columns["id"] = each(listed.examples, &hgnn::ListedExample::id);
    columns["time"] = each(listed.examples, &hgnn::ListedExample::time);
    columns["answer"] = each(listed.examples, &hgnn::ListedExample::answer);
    columns["type"] = listed.type;
    columns["numeric"] = listed.numeric;
    columns["notes"] = listed.notes;
    return columns;
}

/// Returns a list with each test's "time", "metrics" and "doubts".
inline std::string backtest(const nb::handle from, const std::string& settings, int times,
                            const std::filesystem::path& folder, const Call& call) {
    const Source source(from);
    const auto title = nb::cast<std::string>(from.attr("title"));
    return released(call, "loading", [&](const hgnn::ProgressCallback& progress) {
        const hgnn::RunRequest request{Json::parse(settings), folder, {}, title, progress};
        Json tests = Json::array();
        for (const auto& [time, scores] :
             hgnn::backtest(source.name, source.options(), request, times)) {
            tests.push_back({{"time", time},
                             {"metrics", hgnn::score_summary(scores)},
                             {"doubts", scores.doubts}});
        }
        return tests.dump(-1, ' ', false, Json::error_handler_t::replace);
    });
}

}  // namespace python
