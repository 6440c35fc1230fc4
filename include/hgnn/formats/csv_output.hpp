// Users' text as a cell of a CSV file.
#pragma once

#include <string>
#include <string_view>

#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

inline bool needs_csv_quotes(std::string_view text) {
    return text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
}

/// For files that programs join on: an RFC 4180 reader gets `text` back as it is. Blanks at its
/// ends are quoted too, since many readers strip them from a bare cell.
inline std::string exact_csv_cell(std::string_view text) {
    return needs_csv_quotes(text) || trim(text) != text ? in_quotes(text, '"') : std::string(text);
}

}  // namespace hgnn::detail

namespace hgnn::tools {

/// Quotes where RFC 4180 needs it. Text that a spreadsheet would run as a formula gets an
/// apostrophe in front; a number with a sign is no formula and stays as it is. Such text after
/// apostrophes gets one more, so that no two texts make one cell.
inline std::string csv_cell(std::string_view text) {
    std::string cell(text);
    const std::size_t start = text.find_first_not_of('\'');
    if (start != text.npos && text.find_first_of("=+-@\t\r") == start &&
        !parse<double>(text.substr(text[0] == '+' ? 1 : 0))) {
        cell.insert(0, 1, '\'');
    }
    return detail::needs_csv_quotes(cell) ? detail::in_quotes(cell, '"') : cell;
}

}  // namespace hgnn::tools
