// Names that are probably one, written in two ways.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// Two names that differ only in letter case, or that spell one number, such as "1" and "1.0".
inline std::optional<std::string> spelling_twins(const std::vector<std::string>& names) {
    std::map<std::string, std::string_view> seen;
    for (const std::string& name : names) {
        const auto number = parse<double>(name);
        std::string key = number ? shortest(*number) : name;
        std::ranges::transform(key, key.begin(), lower_case);
        if (const auto [first, fresh] = seen.emplace(key, name); !fresh) {
            return excerpt(first->second) + " and " + excerpt(name);
        }
    }
    return std::nullopt;
}

}  // namespace hgnn::detail
