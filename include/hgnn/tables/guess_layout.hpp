// The separator and the columns of a text of which nothing is known.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/tokenizer.hpp"
#include "hgnn/tables/number_reader.hpp"

namespace hgnn::detail {

struct TextLayout {
    std::string separator{};
    bool header = true;
    std::vector<std::string> columns{};  ///< the header, or else "1", "2" and so on

    bool operator==(const TextLayout&) const = default;
};

using Records = std::vector<std::vector<std::string>>;

/// As many of the first records as tokenize, without comment lines.
inline Records first_records(std::string_view text, const std::string& separator) {
    constexpr std::size_t most = 100;
    const auto is_comment = [](std::string_view rest) {
        return rest.starts_with("# ") || rest.starts_with("% ");
    };
    Records records;
    try {
        for (Tokenizer reader(text, "", separator, Quoting::doubled);
             records.size() < most && reader.next(is_comment);) {
            records.emplace_back(reader.cells().begin(), reader.cells().end());
        }
    } catch (const DataError&) {
        return records;
    }
    return records;
}

/// How many records have the commonest width, and that width.
inline std::pair<Index, std::size_t> usual_width(const Records& records) {
    std::map<std::size_t, Index> counts;
    std::pair<Index, std::size_t> best{0, 0};
    for (const auto& record : records) {
        best = std::max(best, {++counts[record.size()], record.size()});
    }
    return best;
}

/// A header does not start with a number, unless it numbers the columns from 0 as pandas does. It
/// has text above numbers, or at least its names do not come again as values.
inline bool looks_like_header(const Records& records, std::size_t first) {
    const std::vector<std::string>& row = records[first];
    if (parse<double>(row[0])) {
        return row.size() > 2 && std::ranges::all_of(row, [n = 0](auto& cell) mutable {
                   return cell == shortest(n++);
               });
    }
    for (std::size_t at = 0; at < row.size(); ++at) {
        const auto number = [&](auto& record) {
            return at < record.size() && parse<double>(record[at]);
        };
        if (!is_missing_number(row[at]) && !number(row) &&
            2 * std::ranges::count_if(records, number) > std::ssize(records)) {
            return true;
        }
    }
    for (std::size_t other = first + 1; other < records.size(); ++other) {
        for (std::size_t at = 0;
             records[other] != row && at < std::min(row.size(), records[other].size()); ++at) {
            if (!row[at].empty() && row[at] == records[other][at]) {
                return false;
            }
        }
    }
    return true;
}

/// The separator is the one that gives most rows the same number of cells. Titles above the header
/// have fewer. No columns means that the text is empty.
inline TextLayout guess_layout(std::string_view text, bool spaces_may_separate) {
    TextLayout layout{","};
    std::pair<Index, std::size_t> best{0, 0};
    for (const std::string separator : {"\t", ";", ",", "::", "|", " "}) {
        const auto merit = usual_width(first_records(text, separator));
        if (merit.second > 1 && merit > best &&
            (separator != " " || (spaces_may_separate && best.first == 0))) {
            best = merit;
            layout.separator = separator;
        }
    }
    const Records records = first_records(text, layout.separator);
    Records trimmed = records;
    for (auto& record : trimmed) {
        while (record.back().empty()) {
            record.pop_back();
        }
    }
    const std::size_t width =
        std::max(usual_width(trimmed).second, std::min<std::size_t>(best.second, 2));
    const auto first =
        std::ranges::find_if(trimmed, [&](auto& record) { return record.size() >= width; });
    if (first == trimmed.end()) {
        return layout;
    }
    layout.header = looks_like_header(trimmed, first - trimmed.begin());
    layout.columns = layout.header ? *first : records[0];
    for (std::size_t at = 0; !layout.header && at < layout.columns.size(); ++at) {
        layout.columns[at] = shortest(at + 1);
    }
    return layout;
}

}  // namespace hgnn::detail
