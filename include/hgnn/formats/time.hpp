// Times as text, in the spelling of ISO 8601.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "hgnn/formats/detail/date_scanner.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn::tools {

/// A date such as 2020-03-04, or a date and time such as 2020-03-04T05:06:07.5+01:00. A space may
/// stand for the T, and the seconds may be left out. A time without a zone is in UTC.
inline std::optional<Time> parse_time(std::string_view text) {
    detail::DateScanner scanner(text);
    return scanner.iso_date() ? scanner.finish() : std::nullopt;
}

/// A date if the time is midnight, and otherwise a date and time in UTC, to the microsecond. If not
/// `dates`, or outside the years 0 to 9999, the plain number.
inline std::string format_time(Time time, bool dates) {
    constexpr Time first = -62'167'219'200;
    constexpr Time end = 253'402'300'800;
    if (!dates || std::isnan(time) || time < first || time >= end) {
        constexpr Time exact = 1e15;
        const bool whole = std::abs(time) < exact && time == std::floor(time);
        return whole ? shortest(std::llround(time)) : shortest(time);
    }
    namespace chrono = std::chrono;
    const Time seconds = std::floor(time);
    const auto moment = chrono::sys_seconds(chrono::seconds(std::llround(seconds))) +
                        chrono::microseconds(std::llround((time - seconds) * 1e6));
    const auto midnight = chrono::floor<chrono::days>(moment);
    const chrono::year_month_day date(midnight);
    const chrono::hh_mm_ss clock(moment - midnight);
    std::string text;
    const auto add = [&](const char* mark, auto number, std::size_t width) {
        const std::string digits = shortest(number);
        text.append(mark).append(width - std::min(width, digits.size()), '0').append(digits);
    };
    add("", static_cast<int>(date.year()), 4);
    add("-", static_cast<unsigned>(date.month()), 2);
    add("-", static_cast<unsigned>(date.day()), 2);
    if (moment == midnight) {
        return text;
    }
    add("T", clock.hours().count(), 2);
    add(":", clock.minutes().count(), 2);
    add(":", clock.seconds().count(), 2);
    if (clock.subseconds().count() != 0) {
        add(".", clock.subseconds().count(), 6);
        text.erase(text.find_last_not_of('0') + 1);
    }
    return text + 'Z';
}

/// A date, or a number for data whose times are numbers. Otherwise it throws an ArgumentError
/// that names `setting`.
inline Time time_named(const std::string& text, bool dates, const char* setting) {
    const auto time = dates ? parse_time(text) : parse<double>(text);
    require(time && std::isfinite(*time), setting, " must be ",
            dates ? "a date such as 2020-03-04" : "a number", ", as the data's times are, got ",
            detail::excerpt(text));
    return time.value_or(0);
}

}  // namespace hgnn::tools
