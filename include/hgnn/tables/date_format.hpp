// Dates in spellings other than ISO's: those that a manifest states, and those that a column shows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/time_zone.hpp"
#include "hgnn/formats/time.hpp"

namespace hgnn::detail {

inline constexpr std::string_view date_format_advice =
    R"(give the table a "date_format" in the manifest, such as "%d/%m/%Y", "%m/%d/%y %H:%M", )"
    R"("%Y%m%d", "unix", "unix_ms", "unix_us", "unix_ns", "julian" or "excel")";

/// With points the day comes first, as it does wherever they are usual.
inline constexpr std::array<std::string_view, 22> usual_date_formats = {
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",
    "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d/%b/%Y", "%d.%m.%y", "%d/%m/%y", "%m/%d/%y",
    "%d-%m-%y", "%m-%d-%y", "%y-%m-%d",  "%y/%m/%d", "%d-%b-%y", "%d %b %y"};

/// A format in which a date is one number: (number - at_1970) * seconds / parts.
struct CountedDates {
    std::string_view format;
    double at_1970;
    double seconds;
    double parts;
};

inline constexpr std::array<CountedDates, 7> counted_dates = {{{"unix", 0, 1, 1},
                                                               {"unix_ms", 0, 1, 1e3},
                                                               {"unix_us", 0, 1, 1e6},
                                                               {"unix_ns", 0, 1, 1e9},
                                                               {"julian", 2'440'587.5, 86'400, 1},
                                                               {"excel", 25'569, 86'400, 1},
                                                               {"%s", 0, 1, 1}}};

/// The format of times that only look like dates.
inline constexpr std::string_view plain_times = "number";

/// Null for any other format.
inline const CountedDates* counted_in(std::string_view format) {
    const auto* const found = std::ranges::find(counted_dates, format, &CountedDates::format);
    return found != counted_dates.end() ? &*found : nullptr;
}

/// Whether it has a year, and no directive that is unknown.
inline bool is_date_format(std::string_view format) {
    bool year = false;
    for (std::size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 2)) {
        const char letter = at + 1 < format.size() ? format[at + 1] : ' ';
        if (DateScanner::directives.find(letter) == std::string_view::npos) {
            return counted_in(format) != nullptr;
        }
        year = year || letter == 'Y' || letter == 'y' || letter == 'F';
    }
    return year || counted_in(format) != nullptr || format == plain_times;
}

struct ReadDate {
    Time time = 0;
    bool has_clock = true;
    std::optional<int> zone_minutes{};  ///< none if `time` is what some clock showed
};

/// A time of day may follow a format that has none, and a zone such as Europe/Oslo may follow that.
/// ISO dates are read whatever the format.
inline std::optional<ReadDate> read_date(std::string_view text, std::string_view format) {
    if (const CountedDates* counted = counted_in(format)) {
        if (const auto number = parse<double>(text); number && std::isfinite(*number)) {
            const Time time = (*number - counted->at_1970) * counted->seconds / counted->parts;
            // A number of days is exact to well under a millisecond.
            return ReadDate{counted->seconds > 1 ? std::round(1000 * time) / 1000 : time, true,
                            format == "excel" ? std::nullopt : std::optional(0)};
        }
    }
    for (const bool iso : {false, true}) {
        DateScanner scanner(text);
        if (const auto time = (iso ? scanner.iso_date() : !format.empty() && scanner.follow(format))
                                  ? scanner.finish()
                                  : std::nullopt) {
            return ReadDate{*time, scanner.has_clock(), scanner.zone_minutes()};
        }
    }
    const std::size_t gap = text.rfind(' ');
    if (gap == text.npos || text.find('/', gap) == text.npos || text.find(':') > gap) {
        return std::nullopt;
    }
    thread_local std::pair<std::string, std::optional<TimeZone>> last;
    if (last.first != text.substr(gap + 1)) {
        last = {std::string(text.substr(gap + 1)), TimeZone::named(text.substr(gap + 1))};
    }
    const std::optional<TimeZone>& zone = last.second;
    if (const auto shown = zone && text.find('/', text.find(':')) > gap
                               ? read_date(text.substr(0, gap), format)
                               : std::nullopt;
        zone && shown && !shown->zone_minutes) {
        const Time time = zone->to_utc(shown->time);
        return ReadDate{time, true, static_cast<int>((shown->time - time) / 60)};
    }
    return std::nullopt;
}

inline std::optional<Time> parse_date(std::string_view text, std::string_view format) {
    const auto date = read_date(text, format);
    return date ? std::optional(date->time) : std::nullopt;
}

/// An offset such as "+01:00", an abbreviation, or a name such as "Europe/Oslo".
inline std::optional<TimeZone> parse_zone(std::string_view text) {
    const auto minutes = DateScanner(text).whole_zone();
    return minutes ? TimeZone(60 * *minutes) : TimeZone::named(text);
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
