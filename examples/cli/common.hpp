// Steps that several commands share.
#pragma once

#include <filesystem>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "hgnn/service.hpp"
#include "hgnn/shares.hpp"
#include "hgnn/tasks/any_data.hpp"
#include "support/json_output.hpp"

namespace cli {

using examples::Json;
using examples::print;
using hgnn::tools::printable;

void print_notes(const Arguments& arguments, const std::vector<std::string>& notes);

/// Tells the user what was found in the data.
void describe(const Arguments& arguments, const hgnn::DataSummary& data);

/// Downloads a published data set if that is needed.
hgnn::LoadOptions load_options(const Arguments& arguments);

/// Loads and describes the data of any task.
hgnn::AnyData<float> load_any(const Arguments& arguments);

/// Whether this is the only process, or the first of a team.
bool is_first(const Arguments& arguments);

/// Calls work(), if the data is for a team or too large to load at once. False if not, or if the
/// work cannot be done in shares; it then says why.
bool in_shares(const Arguments& arguments, const std::function<void()>& work);

/// The same where one heterogeneous graph is needed.
hgnn::Dataset<float> load(const Arguments& arguments);

/// Where embeddings are cached; empty with --no-cache.
std::filesystem::path embedding_cache(const Arguments& arguments);

/// Fails now, and not after a long computation, if vectors should not be written to `file`.
void require_writable(const std::filesystem::path& file);

}  // namespace cli
