// Dates in spellings other than ISO's: those that a manifest states, and those that a column shows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/formats/time.hpp"

namespace hgnn::detail {

inline constexpr std::string_view date_format_advice =
    R"(give the table a "date_format" in the manifest, such as "%d/%m/%Y", "%m/%d/%y %H:%M", )"
    R"("%Y%m%d", "unix" or "unix_ms")";

/// With points the day comes first, as it does wherever they are usual.
inline constexpr std::array<std::string_view, 21> usual_date_formats = {
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y",  "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",
    "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d/%b/%Y", "%d.%m.%y",
    "%d/%m/%y", "%m/%d/%y", "%d-%m-%y", "%m-%d-%y",  "%y-%m-%d", "%d-%b-%y", "%d %b %y"};

inline bool counts_from_1970(std::string_view format) {
    return format == "unix" || format == "unix_ms" || format == "%s";
}

/// Whether it has a year, and no directive that is unknown.
inline bool is_date_format(std::string_view format) {
    bool year = false;
    for (std::size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 2)) {
        const char letter = at + 1 < format.size() ? format[at + 1] : ' ';
        if (DateScanner::directives.find(letter) == std::string_view::npos) {
            return counts_from_1970(format);
        }
        year = year || letter == 'Y' || letter == 'y' || letter == 'F';
    }
    return year || counts_from_1970(format);
}

/// A time of day may follow a format that has none. ISO dates are read whatever the format.
inline std::optional<Time> parse_date(std::string_view text, std::string_view format) {
    std::optional<Time> time;
    if (counts_from_1970(format)) {
        if (const auto number = parse<double>(text); number && std::isfinite(*number)) {
            time = format == "unix_ms" ? *number / 1000 : *number;
        }
    } else if (DateScanner scanner(text); !format.empty() && scanner.follow(format)) {
        time = scanner.finish();
    }
    return time ? time : tools::parse_time(text);
}

inline bool is_usual_date(std::string_view text) {
    return std::ranges::any_of(usual_date_formats,
                               [&](auto format) { return parse_date(text, format).has_value(); });
}

/// Narrows the usual formats down to those that read every cell of a column.
class DateFormatFinder {
public:
    /// False, with nothing changed, if no format reads both this cell and the earlier ones.
    bool add(std::string_view cell) {
        if (tools::parse_time(cell)) {
            return true;
        }
        const auto reads = [&](auto format) { return parse_date(cell, format).has_value(); };
        if (std::ranges::none_of(formats_, reads)) {
            return false;
        }
        if (formats_.size() > 1) {
            std::erase_if(formats_, [&](auto format) { return !reads(format); });
        }
        all_iso_ = false;
        return true;
    }

    /// Empty if all cells are ISO dates.
    [[nodiscard]] std::string format() const { return std::string(all_iso_ ? "" : formats_[0]); }

    [[nodiscard]] bool ambiguous() const { return !all_iso_ && formats_.size() > 1; }

    /// The formats that are left, for a message.
    [[nodiscard]] std::string choices() const {
        return concat('"', join(formats_, "\" or \""), '"');
    }

private:
    std::vector<std::string_view> formats_{usual_date_formats.begin(), usual_date_formats.end()};
    bool all_iso_ = true;
};

}  // namespace hgnn::detail
