// Users' text as a cell of a CSV file.
#pragma once

#include <string>
#include <string_view>

#include "hgnn/formats/text.hpp"

namespace hgnn::tools {

/// Quotes where RFC 4180 needs it. Text that a spreadsheet would run as a formula gets an
/// apostrophe in front; a number with a sign is no formula and stays as it is.
inline std::string csv_cell(std::string_view text) {
    std::string cell(text);
    if (text.find_first_of("=+-@\t\r") == 0 &&
        !parse<double>(text.substr(text[0] == '+' ? 1 : 0))) {
        cell.insert(0, 1, '\'');
    }
    if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) {
        return cell;
    }
    std::string quoted = "\"";
    for (const char c : cell) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return quoted + '"';
}

}  // namespace hgnn::tools
