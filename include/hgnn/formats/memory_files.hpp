// Tables that a program holds in memory, so that a service or a binding needs no files.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace hgnn {

/// A table that is already cut into cells. A blank cell is a missing value.
struct TextTable {
    std::vector<std::string> header{};  ///< empty for a table that is read with "header": false
    std::vector<std::vector<std::string>> rows{};
};

/// By the name that a manifest uses for it: the bytes that a file would hold, or a table.
using MemoryFiles = std::map<std::string, std::variant<std::string, TextTable>, std::less<>>;

}  // namespace hgnn
