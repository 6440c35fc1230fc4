// Several numbers in one cell, as pandas, NumPy and databases write a list or an embedding.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include "hgnn/tables/number_reader.hpp"

namespace hgnn::detail {

inline bool is_bracketed(std::string_view cell) {
    const std::size_t kind =
        cell.size() < 2 ? std::string_view::npos : std::string_view("[({").find(cell.front());
    return kind != std::string_view::npos && cell.back() == "])}"[kind];
}

/// Whether some country writes one number this way, as 1,5 or 1 200 or 1.200,50.
inline bool could_be_one_number(std::string_view cell) {
    cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
    if (cell.find_first_not_of("0123456789 ,.") != std::string_view::npos) {
        return false;
    }
    // Between two marks there are three digits, or two as in India.
    for (std::size_t mark = cell.find_first_of(" ,."); mark != std::string_view::npos;) {
        const std::size_t next = cell.find_first_of(" ,.", mark + 1);
        const std::size_t digits = std::min(next, cell.size()) - mark - 1;
        const bool decimals =
            next == std::string_view::npos && cell[mark] != ' ' && cell.find(cell[mark]) == mark;
        const bool lakh =
            digits == 2 && cell[mark] == ',' && next != std::string_view::npos && cell[next] == ',';
        if (digits != 3 && !decimals && !lakh) {
            return false;
        }
        mark = next;
    }
    return true;
}

/// Replaces `values` by the numbers of the cell, with NaN for one that is missing. Commas divide
/// them, or else spaces or semicolons, and then they may have decimal commas. False if the cell is
/// no such list.
inline bool read_vector(std::string_view cell, NumberReader& numbers, Index place,
                        std::vector<double>& values) {
    constexpr std::string_view blanks = " \t\n";
    while (is_bracketed(cell)) {
        cell = trim(cell.substr(1, cell.size() - 2));
    }
    const auto read_parts = [&](std::string_view marks, const auto& read) {
        values.clear();
        for (std::size_t start = 0; start < cell.size();) {
            const std::size_t end = std::min(cell.find_first_of(marks, start), cell.size());
            std::string_view part = cell.substr(start, end - start);
            start = end + 1;
            part.remove_prefix(std::min(part.find_first_not_of(blanks), part.size()));
            part = part.substr(0, part.find_last_not_of(blanks) + 1);
            if (part.starts_with("np.") && part.ends_with(')')) {  // np.float64(0.5)
                part = part.substr(0, part.size() - 1).substr(part.find('(') + 1);
            }
            if (part.empty() && marks != ",") {
                continue;
            }
            const auto number = is_missing_number(part)
                                    ? std::optional(std::numeric_limits<double>::quiet_NaN())
                                    : read(part);
            if (!number || std::isinf(*number)) {
                return false;
            }
            values.push_back(*number);
        }
        return true;
    };
    return (cell.find(',') != std::string_view::npos && read_parts(",", parse<double>)) ||
           read_parts(" \t\n;", [&](std::string_view part) { return numbers.read(part, place); });
}

}  // namespace hgnn::detail
