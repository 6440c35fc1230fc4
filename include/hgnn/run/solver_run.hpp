// Saves and loads the models that guide a solver, as a run folder.
#pragma once

#include <filesystem>
#include <variant>

#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/models/mip_gnn.hpp"
#include "hgnn/run/detail/model_lists.hpp"
#include "hgnn/run/run_folder.hpp"

namespace hgnn {

using SolverModel = std::variant<MipGnn<float>, BranchingGnn<float>>;

/// Writes run.json and model.safetensors, replacing a run that is there all at once. `training` is
/// kept in run.json for people to read.
inline void save_solver_model(RunFolder& folder, const SolverModel& model,
                              const nlohmann::ordered_json& training = {}) {
    folder.commit(std::visit(
        [&](const auto& own) {
            RunContent content = detail::describe_model(detail::solver_task, own);
            content.document["training"] = training;
            content.files[detail::weights_file] = encode_parameters(own);
            return content;
        },
        model));
}

/// The same, in a folder that the caller does not hold yet.
inline void save_solver_model(const std::filesystem::path& folder, const SolverModel& model,
                              const nlohmann::ordered_json& training = {}) {
    RunFolder held(folder);
    save_solver_model(held, model, training);
}

/// Throws DataError for a run that is truncated, altered or from a newer version.
inline SolverModel load_solver_model(const std::filesystem::path& folder) {
    RunContent content = read_run_content(folder);
    return detail::decoding(folder, [&] {
        detail::require_task(content, detail::solver_task);
        return detail::restore_model<SolverModel>(content);
    });
}

}  // namespace hgnn
