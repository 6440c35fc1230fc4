// Checks that text is UTF-8.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// Without an early exit, the loop is vector code.
inline bool is_ascii(std::string_view text) {
    unsigned char bits = 0;
    for (const char byte : text) {
        bits |= static_cast<unsigned char>(byte);
    }
    return bits < 0x80;
}

inline bool is_utf8(std::string_view text) {
    try {
        return !nlohmann::json(text).dump().empty();
    } catch (const nlohmann::json::type_error&) {
        return false;
    }
}

/// Refuses what is not UTF-8, and removes a byte order mark.
inline std::string utf8_text(std::string bytes, std::string_view name) {
    require<DataError>(
        bytes.find('\0') == std::string::npos, name,
        ": the file is UTF-16, UTF-32 or binary (such as .xlsx); save it as UTF-8 text");
    const auto is_plain = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
    for (auto at = bytes.begin();
         (at = std::find_if_not(at, bytes.end(), is_plain)) != bytes.end();) {
        const auto end = std::find(at, bytes.end(), '\n');
        if (!is_utf8({at, end})) {
            fail<DataError>(name, ":", 1 + std::count(bytes.begin(), at, '\n'),
                            ": the text is not UTF-8 (Windows-1252 or Latin-1?); save it as UTF-8");
        }
        at = end;
    }
    if (bytes.starts_with(byte_order_mark)) {
        bytes.erase(0, byte_order_mark.size());
    }
    return bytes;
}

}  // namespace hgnn::detail
