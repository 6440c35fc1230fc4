// Steps that several commands share.
#pragma once

#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include "cli/arguments.hpp"
#include "support/instances.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

/// Loads the data set, and tells the user what was found in it.
hgnn::Dataset<float> load(const Arguments& arguments, hgnn::LoadOptions options = {});

/// Where embeddings are cached; empty with --no-cache.
std::filesystem::path embedding_cache(const Arguments& arguments);

/// Fails now, and not after a long computation, if vectors should not be written to `file`.
void require_writable(const std::filesystem::path& file);

inline void print(const Json& object) {
    std::cout << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace cli
