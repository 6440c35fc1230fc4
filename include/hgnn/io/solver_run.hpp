// Saves and loads the models that guide a solver, as a run folder.
#pragma once

#include <filesystem>
#include <variant>
#include <vector>

#include "hgnn/io/run_folder.hpp"
#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/models/mip_gnn.hpp"

namespace hgnn {

using SolverModel = std::variant<MipGnn<float>, BranchingGnn<float>>;

namespace detail {

inline Json describe_model(const MipGnnOptions& options) {
    return {{"name", "mip_gnn"},
            {"hidden", options.hidden},
            {"layers", options.layers},
            {"error_width", options.error_width},
            {"seed", options.seed}};
}

inline Json describe_model(const BranchingGnnOptions& options) {
    return {{"name", "branching_gnn"}, {"hidden", options.hidden}, {"seed", options.seed}};
}

inline SolverModel make_solver_model(const Json& saved) {
    if (saved.at("name") == "branching_gnn") {
        return BranchingGnn<float>({saved.at("hidden"), saved.at("seed")});
    }
    require(saved.at("name") == "mip_gnn", "the model ", saved.at("name"), " is not known");
    return MipGnn<float>(
        {saved.at("hidden"), saved.at("layers"), saved.at("error_width"), saved.at("seed")});
}

}  // namespace detail

/// Writes run.json and model.safetensors, replacing a run that is there all at once. `training` is
/// kept in run.json for people to read.
inline void save_solver_model(const std::filesystem::path& folder, const SolverModel& model,
                              const nlohmann::ordered_json& training = {}) {
    std::visit(
        [&](const auto& own) {
            detail::commit_run(
                folder,
                {{"solver_model", detail::describe_model(own.options())}, {"training", training}},
                {{detail::weights_file, detail::encode_parameters(own)}});
        },
        model);
}

/// Throws DataError for a run that is truncated, altered or from a newer version.
inline SolverModel load_solver_model(const std::filesystem::path& folder) {
    return detail::read_run(folder, [](const detail::Json& document, const auto& open) {
        detail::require(document.contains("solver_model"),
                        "the run classifies vertices, and guides no solver; see hgnn mip train");
        SolverModel model = detail::make_solver_model(document["solver_model"]);
        std::visit([&](auto& own) { detail::decode_parameters(open(detail::weights_file), own); },
                   model);
        return model;
    });
}

}  // namespace hgnn
