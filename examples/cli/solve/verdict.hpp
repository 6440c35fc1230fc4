// Whether a trained model helps SCIP more than rules that learn nothing.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cli/solve/comparison.hpp"
#include "cli/solve/folder.hpp"
#include "cli/solve/methods.hpp"

namespace solve {

/// Solves the programs with the model's usual method, which is first, and with its controls.
inline Comparison solve_beside_controls(const hgnn::SolverModel& model, std::span<const Path> files,
                                        const hgnn::scip::MethodOptions& options) {
    Comparison comparison{.methods = with_controls(model)};
    const std::size_t methods = comparison.methods.size();
    comparison.trials.assign(files.size(), std::vector<Trial>(methods));
    on_all_threads(
        "comparing", static_cast<hgnn::Index>(files.size() * methods), [&](std::size_t n) {
            const hgnn::ScopedThreads one(1);
            const hgnn::MipResult result =
                hgnn::scip::Method(comparison.methods[n % methods], &model)
                    .solve(hgnn::read_program_file(files[n / methods]).program, options);
            comparison.trials[n / methods][n % methods] = {
                std::string(name_of(result.status)), result.objective, result.bound,
                static_cast<double>(result.nodes),   result.seconds,   result.incumbents};
        });
    for (std::size_t p = 0; p < files.size(); ++p) {
        const hgnn::Program program = hgnn::read_program_file(files[p]).program;
        comparison.programs.push_back(files[p].filename().string());
        measure(comparison.trials[p], program.direction(), known_objective(files[p], program),
                options.seconds);
    }
    return comparison;
}

/// One or two sentences on the first method. It counts as better only if every interval is below 0.
inline std::string verdict(const Comparison& comparison, const Measure& measure) {
    const std::vector<hgnn::PairedChange> changes = comparison.changes(measure);
    const auto closest = std::ranges::max_element(changes, {}, &hgnn::PairedChange::change);
    const bool certain = std::ranges::all_of(changes, [](const auto& one) { return one.high < 0; });
    return hgnn::tools::concat(
        closest->change >= 0 ? "The model is no better than a rule that learns nothing."
        : certain            ? "The model is better than every control."
                             : "The model is ahead of the controls, but chance may explain that.",
        " On ", comparison.programs.size(), " validation program",
        comparison.programs.size() == 1 ? "" : "s", ", its ", measure.words, " is ",
        in_words(*closest), " beside the best control, ",
        comparison.methods[1 + (closest - changes.begin())], '.');
}

}  // namespace solve
