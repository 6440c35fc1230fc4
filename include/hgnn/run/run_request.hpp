// What plan_run is given, and what it returns.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hgnn/core/progress.hpp"

namespace hgnn {

class Team;

struct RunRequest {
    /// Only those that the user gave. docs/runs.md lists their names.
    nlohmann::ordered_json settings = nlohmann::ordered_json::object();
    std::filesystem::path folder{};        ///< where to save the run; empty saves nothing
    std::filesystem::path cache_folder{};  ///< for JUST embeddings; empty caches nothing
    std::string title = "hgnn run";        ///< of the report
    ProgressCallback progress{};
    /// Processes that load and train together. See load_share, and for vertices VertexTaskOptions.
    const Team* team = nullptr;
};

/// What plan_run has decided, for people.
struct PlanNotes {
    std::string model{};               ///< its name
    std::string reason{};              ///< why that model, if none was named
    std::vector<std::string> notes{};  ///< what else was decided
};

template <class Options>
struct RunPlan : PlanNotes {
    Options options{};  ///< for train_planned
};

}  // namespace hgnn
