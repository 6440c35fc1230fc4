// What plan_run is given, and what it returns.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/graph_run.hpp"
#include "hgnn/run/link_options.hpp"
#include "hgnn/run/run_options.hpp"

namespace hgnn {

struct RunRequest {
    /// Only those that the user gave. docs/runs.md lists their names.
    nlohmann::ordered_json settings = nlohmann::ordered_json::object();
    std::filesystem::path folder{};        ///< where to save the run; empty saves nothing
    std::filesystem::path cache_folder{};  ///< for JUST embeddings; empty caches nothing
    std::string title = "hgnn run";        ///< of the report
    ProgressCallback progress{};
};

template <class Options>
struct RunPlan {
    Options options{};                 ///< for train_run or train_graph_run
    std::string model{};               ///< its name
    std::string reason{};              ///< for people: why that model, if none was named
    std::vector<std::string> notes{};  ///< for people: what else was decided
};

/// The names that the setting `model` takes. "just" is "logistic" on a JUST embedding alone.
inline std::vector<std::string> model_names() {
    std::vector<std::string> names = detail::ModelList<AnyModel<float>>::names();
    names.emplace_back("just");
    for (std::string& name : detail::ModelList<AnyGraphModel<float>>::names()) {
        names.push_back(std::move(name));
    }
    for (std::string& name : detail::ModelList<AnyLinkModel<float>>::names()) {
        if (std::ranges::count(names, name) == 0) {
            names.push_back(std::move(name));
        }
    }
    return names;
}

}  // namespace hgnn
