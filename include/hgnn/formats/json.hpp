// Reads JSON documents, with errors that say where.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/types.hpp"
#include "hgnn/formats/detail/utf8.hpp"
#include "hgnn/formats/file.hpp"

namespace hgnn::detail {

using Json = nlohmann::ordered_json;

inline constexpr std::uintmax_t largest_json = std::uintmax_t{64} << 20U;

/// The message without the library's "[json.exception...]" in front.
inline std::string cause_of(const Json::exception& error) {
    const std::string message = error.what();
    return message.substr(message.find(' ') + 1);
}

/// Comments are allowed. A key that occurs twice is refused, since one of them would be lost.
Json parse_json(std::string_view text, std::string_view name);

/// Covers the values alone, so that indenting a file anew or sorting its keys does not change it.
void add_json(Digest& digest, const nlohmann::json& value);

std::string checksum_of(const Json& document);

}  // namespace hgnn::detail

namespace hgnn::tools {

/// The document in a file. Throws a DataError that names the file and the cause.
nlohmann::ordered_json read_json(const std::filesystem::path& path);

}  // namespace hgnn::tools

#ifndef HGNN_COMPILED
#include "hgnn/formats/json-inl.hpp"
#endif
