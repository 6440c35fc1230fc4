// Holds a manifest's columns of times to one clock, since they are compared with one another.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/stray_dates.hpp"
#include "hgnn/formats/time.hpp"

namespace hgnn::detail {

/// What a column of times shows only as a whole.
struct SettledTimes {
    std::string format{};
    bool by_day = true;
    TimeRange range{};
    bool in_utc = false;
    Time century_end = never;  ///< for years of two digits
};

/// An `example` is a time and where it stands.
class Clocks {
public:
    bool earlier_rules = false;                                           ///< see LoadOptions
    std::map<std::pair<std::string, std::string>, SettledTimes> settled;  ///< by table and column
    bool of_slice = false;   ///< a few rows are read, as `settled` says
    bool unsettled = false;  ///< and they would change how their whole column is read
    bool judged = false;     ///< and the whole is known to have only a few cells that are no time

    [[nodiscard]] bool only_zoned() const { return !zoned_.empty() && unzoned_.empty(); }

    [[nodiscard]] bool seen(bool date) const { return !examples_[date ? 1 : 0].empty(); }
    [[nodiscard]] bool dates() const { return !seen(false); }

    void see(bool date, const std::string& example) {
        keep_first(examples_[date ? 1 : 0], example);
        require<DataError>(!seen(!date), "times must be all dates or all plain numbers, but ",
                           examples_[1], " is a date and ", examples_[0],
                           " is a number. If such numbers are dates, ", date_format_advice);
    }

    void see_zoned(const std::string& example, bool off_utc) {
        keep_first(zoned_, example);
        off_utc_ = off_utc_ || off_utc;
    }

    void see_unzoned(const std::string& example, bool by_day) {
        keep_first(by_day ? unzoned_day_ : unzoned_, example);
    }

    void see_numbers(std::string column, const std::vector<Time>& times, const TimeRange& range) {
        numbers_.emplace_back(std::move(column), range);
        std::erase_if(packed_, [&](const char* format) {
            return std::ranges::any_of(times, [&](Time time) {
                return time != never && !parse_date(tools::format_time(time, false), format);
            });
        });
    }

    /// Once all columns are read, refuses times that cannot be compared as they stand.
    void check() const {
        if (earlier_rules) {
            return;
        }
        // A day without a zone is taken for one of UTC only beside times of UTC.
        const std::string& unzoned = unzoned_.empty() && off_utc_ ? unzoned_day_ : unzoned_;
        require<DataError>(
            zoned_.empty() || unzoned.empty(), zoned_, " has a time zone and ", unzoned,
            R"( has none. Give that table its "zone" in the manifest, such as "UTC", "+01:00" or "America/New_York")");
        if (!numbers_.empty() && !packed_.empty() && numbers_[0].second.last < 3e7) {
            fail<DataError>("the times in ", numbers_[0].first, ", such as ", examples_[0],
                            R"(, look like dates. If they are, give the manifest "date_format": ")",
                            packed_[0], R"(", and if they are not, "date_format": "number")");
        }
        for (const auto& [small, early] : numbers_) {
            for (const auto& [large, late] : numbers_) {
                require<DataError>(
                    late.first < 10'000 ||
                        late.first < 20 * std::max(std::abs(early.first), std::abs(early.last)),
                    "the times in ", small, " and in ", large,
                    " seem to be in different units: ", tools::format_time(early.last, false),
                    " against ", tools::format_time(late.first, false), ". For each, ",
                    date_format_advice);
            }
        }
    }

private:
    static void keep_first(std::string& kept, const std::string& example) {
        kept = kept.empty() ? example : kept;
    }

    std::array<std::string, 2> examples_;
    std::string zoned_;
    std::string unzoned_;
    std::string unzoned_day_;
    bool off_utc_ = false;
    std::vector<std::pair<std::string, TimeRange>> numbers_;
    std::vector<const char*> packed_ = {"%Y%m%d", "%y%m%d"};  // those that all numbers fit
};

}  // namespace hgnn::detail
