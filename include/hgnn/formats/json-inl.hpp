// The definitions of json.hpp.
#pragma once

#include <cstddef>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/json.hpp"

namespace hgnn::detail {

HGNN_INLINE Json parse_json(std::string_view text, std::string_view name) {
    constexpr int deepest = 32;
    constexpr std::size_t most_keys = 50'000;  // an ordered object is searched key by key
    std::vector<std::set<std::string>> keys;
    // With a callback, each object that ends is followed by a search of its array. So the check of
    // a long text keeps no object.
    const bool long_text = text.size() > 4096;
    const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
        require<LimitError>(depth <= deepest, name, ": nested more than ", deepest, " deep");
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key) {
            require<DataError>(keys.back().insert(value.get<std::string>()).second, name,
                               ": the key ", value, " occurs twice in one object");
            require<LimitError>(keys.back().size() <= most_keys, name, ": an object has more than ",
                                most_keys, " keys");
        }
        return !long_text || event != Json::parse_event_t::object_end;
    };
    try {
        Json checked = Json::parse(text, check, true, true);
        return long_text ? Json::parse(text, nullptr, true, true) : std::move(checked);
    } catch (const Json::exception& error) {
        fail<DataError>(name, ": not valid JSON: ", cause_of(error));
    }
}

HGNN_INLINE void add_json(Digest& digest, const nlohmann::json& value) {
    if (value.is_structured()) {
        digest.add(value.size());
        for (const auto& item : value.items()) {
            add_json(digest.add(item.key()), item.value());
        }
    } else if (value.is_number()) {
        digest.add(value.get<double>() + 0.0);
    } else {
        digest.add(value.is_string() ? value.get<std::string>() : value.dump());
    }
}

HGNN_INLINE std::string checksum_of(const Json& document) {
    Digest digest;
    add_json(digest, document);
    return digest.hex();
}

}  // namespace hgnn::detail

namespace hgnn::tools {

HGNN_INLINE nlohmann::ordered_json read_json(const std::filesystem::path& path) {
    return detail::parse_json(
        detail::utf8_text(read_file(path, detail::largest_json), path.string()), path.string());
}

}  // namespace hgnn::tools
