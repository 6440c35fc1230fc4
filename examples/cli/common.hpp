// Steps that several commands share.
#pragma once

#include <filesystem>
#include <iostream>
#include <string>

#include "cli/arguments.hpp"
#include "support/instances.hpp"
#include "support/json_output.hpp"

namespace cli {

using examples::Json;
using examples::print;

/// Loads the data set, and tells the user what was found in it.
hgnn::Dataset<float> load(const Arguments& arguments, hgnn::LoadOptions options = {});

/// Where embeddings are cached; empty with --no-cache.
std::filesystem::path embedding_cache(const Arguments& arguments);

/// Fails now, and not after a long computation, if vectors should not be written to `file`.
void require_writable(const std::filesystem::path& file);

}  // namespace cli
