// The definitions of run_report.hpp.
#pragma once

#include <algorithm>
#include <string>

#include "hgnn/run/run_report.hpp"

namespace hgnn::detail {

HGNN_INLINE std::string finish_report(Report page, const RunContent& content,
                                      const TrainingSummary& summary) {
    const Json& model = content.document.at("model");
    Json settings = {{"model", model.at("type")}};
    settings.update(model.at("options"));
    settings.update(content.document.at("settings"));
    if (settings.contains("recipe")) {
        settings["question"] = Json(settings["recipe"].at("ask"));
    }
    for (const char* too_long : {"recipe", "summaries"}) {
        settings.erase(too_long);
    }
    settings["weights_checksum"] = checksum_of_bytes(content.files.at(weights_file));
    const Json flat = settings.flatten();
    for (const auto& item : flat.items()) {
        std::string name = item.key().substr(1);
        std::ranges::replace_if(name, [](char c) { return c == '_' || c == '/'; }, ' ');
        page.settings.emplace_back(
            name, item.value().is_string() ? item.value().get<std::string>() : item.value().dump());
    }
    page.test = summary.test.figures;
    page.validation = summary.validation.figures;
    page.best_epoch = summary.best_epoch;
    page.baseline = summary.held_out().baseline;
    page.doubts = summary.held_out().doubts;
    return render_report(page);
}

}  // namespace hgnn::detail
