// The cells of a column of dates that are no real dates: placeholders, slips of the hand, and years
// of two digits in the wrong century.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "hgnn/graph/timeline.hpp"
#include "hgnn/tables/date_format.hpp"
#include "hgnn/tables/number_reader.hpp"

namespace hgnn::detail {

/// What programs write in a column of dates where there is none.
inline bool is_no_date(std::string_view cell) {
    return is_missing_number(cell) || cell.starts_with("0000-00-00") ||
           cell.starts_with("00/00/00") ||
           is_any_of(cell, {"NaT", "infinity", "-infinity", "inf", "-inf", "0"});
}

/// Whether so many cells are too few to say anything about their column.
inline bool are_few(Index strays, Index all) {
    return strays * 20 <= all || (strays == 1 && all >= 10);
}

/// The times that belong to a column.
struct TimeRange {
    Time first = always;
    Time last = never;

    [[nodiscard]] bool has(Time time) const { return time >= first && time <= last; }

    /// The longest gap that does not part a time from these.
    [[nodiscard]] Time reach(bool dates) const {
        const Time span = last - first;
        return dates ? std::max(3 * span, 2 * 365.25 * seconds_in_day)
                     : (span == 0 ? never : 30 * span);
    }

    [[nodiscard]] TimeRange widened(bool dates) const {
        return {first - reach(dates), last + reach(dates)};
    }
};

/// From the first to the last of those that are finite, and of `others`.
inline TimeRange extent_of(std::span<const Time> times, TimeRange others = {never, always}) {
    for (const Time time : times) {
        others = std::isfinite(time)
                     ? TimeRange{std::min(others.first, time), std::max(others.last, time)}
                     : others;
    }
    return others;
}

/// A zero of some program's calendar, or the end of all calendars.
inline bool is_placeholder(Time time) {
    constexpr Time year_1900 = -2'208'988'800;
    constexpr Time year_2999 = 32'472'144'000;
    return std::abs(time) < seconds_in_day || time <= year_1900 + seconds_in_day ||
           time >= year_2999;
}

/// The least and the most of the times, without those that a gap parts from the rest. The middle
/// nine tenths always belong. A gap is several times as long as all that belongs so far, and among
/// dates at least two years. For a placeholder, one year is enough, however many cells have it.
inline TimeRange usual_times(std::vector<Time> times, bool dates) {
    constexpr Time year = 365.25 * seconds_in_day;
    std::erase_if(times, [](Time time) { return !std::isfinite(time); });
    if (times.empty()) {
        return {};
    }
    const auto real = std::ranges::partition(times, [&](Time time) {
                          return !dates || !is_placeholder(time);
                      }).begin();
    const auto end = real == times.begin() ? times.end() : real;
    const auto low = times.begin() + (end - times.begin()) / 20;
    const auto high = end - 1 - (end - times.begin()) / 20;
    std::nth_element(times.begin(), high, end);
    std::nth_element(times.begin(), low, high);
    std::sort(times.begin(), low);
    std::sort(high, end);
    TimeRange range{*low, *high};
    const auto near = [&](Time gap) { return gap <= range.reach(dates); };
    for (auto at = low; at != times.begin() && near(range.first - at[-1]); --at) {
        range.first = at[-1];
    }
    for (auto at = high; at != end && near(*at - range.last); ++at) {
        range.last = *at;
    }
    for (auto at = end; at != times.end(); ++at) {
        if (*at > range.first - year && *at < range.last + year) {
            range = {std::min(range.first, *at), std::max(range.last, *at)};
        }
    }
    return range;
}

inline constexpr Time century = 36'525 * seconds_in_day;

/// Years of two digits are read as 1969 to 2068. Returns the time after which they belong to the
/// century before: that is where they leave the longest stretch empty, and for `births` before
/// 2030.
inline std::optional<Time> century_end(std::vector<Time> times, bool births) {
    constexpr Time year_2030 = 1'893'456'000;
    std::erase_if(times, [](Time time) { return !std::isfinite(time); });
    std::ranges::sort(times);
    std::optional<Time> end;
    Time longest = times.empty() ? 0 : times.front() + century - times.back();
    for (std::size_t n = 1; n < times.size(); ++n) {
        if (times[n] - times[n - 1] > longest) {
            longest = times[n] - times[n - 1];
            end = times[n - 1] + longest / 2;
        }
    }
    return births ? std::min(end.value_or(never), year_2030) : end;
}

}  // namespace hgnn::detail
