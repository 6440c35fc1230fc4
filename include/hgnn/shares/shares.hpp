// Data that is too large for one process's memory. Each member of a team reads a share of the
// files, and loads its rows in blocks. docs/scale.md says how.
//
//     const hgnn::mpi::World world;
//     const hgnn::RunRequest request{.folder = "run", .team = &world};
//     if (const auto data = hgnn::load_share("shop", {.ask = question}, request)) {
//         hgnn::train_any(*data, request);
//     }
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "hgnn/core/team.hpp"
#include "hgnn/data/not_shared.hpp"
#include "hgnn/shares/share_answers.hpp"
#include "hgnn/tasks/any_data.hpp"

namespace hgnn {

/// Whether loading these tables at once would take more than this machine has, or than four times
/// the memory budget. It goes by the sizes of the files.
bool needs_blocks(const std::string& source, std::size_t memory_budget = default_memory_budget);

/// All members of the request's team call it; without a team, this process does it all. Those that
/// take part in training get data, which serves for train_any with that request and for nothing
/// else. Throws NotShared where the data or the model needs the whole graph.
std::optional<AnyData<>> load_share(const std::string& source, const LoadOptions& options,
                                    const RunRequest& request,
                                    const Registry& models = built_in_models());

/// The answers of a saved run for the vertices that this member owns. All members call it, and the
/// first reads the run. Throws NotShared, before any answer, where the run needs the whole graph.
void predict_share(const std::filesystem::path& run, const std::string& source,
                   const ServiceOptions& options, const ShareAnswers& answers,
                   const Team* team = nullptr, const Registry& models = built_in_models());

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/shares/shares-inl.hpp"
#endif
