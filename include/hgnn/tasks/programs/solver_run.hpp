// Saves and loads the models that guide a solver, as a run folder.
#pragma once

#include <filesystem>
#include <variant>

#include "hgnn/models/branching_gnn.hpp"
#include "hgnn/models/mip_gnn.hpp"
#include "hgnn/run/run_folder.hpp"
#include "hgnn/run/task.hpp"

namespace hgnn {

using SolverModel = std::variant<MipGnn<float>, BranchingGnn<float>>;

/// Writes run.json and model.safetensors, replacing a run that is there all at once. `training` is
/// kept in run.json for people to read.
inline void save_solver_model(RunFolder& folder, const SolverModel& model,
                              const nlohmann::ordered_json& training = {}) {
    folder.commit(std::visit(
        [&](const auto& own) {
            RunContent content =
                detail::describe_model(detail::solver_task, own.name, own.options());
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
        using Bias = MipGnn<float>;
        using Rule = BranchingGnn<float>;
        return detail::saved_model(content, {std::string(Bias::name), std::string(Rule::name)}) ==
                       Bias::name
                   ? SolverModel(detail::restore_model<Bias>(content))
                   : SolverModel(detail::restore_model<Rule>(content));
    });
}

}  // namespace hgnn
