// Reads the parts of a date from left to right, without allocating and whatever the locale.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "hgnn/formats/text.hpp"

namespace hgnn::detail {

/// A step that returns false leaves the scanner of no further use.
class DateScanner {
public:
    /// The letters that may follow a % in a format.
    static constexpr std::string_view directives = "YymdebBaAHIMSfpzZFT%";

    explicit DateScanner(std::string_view text) : rest_(text) {}

    bool iso_date() {
        return number(4, 4, year_) && take('-') && number(2, 2, month_) && take('-') &&
               number(2, 2, day_);
    }

    /// Follows a format like those of strftime.
    bool follow(std::string_view format) {
        for (std::size_t at = 0; at < format.size(); ++at) {
            if (format[at] == '%' && at + 1 < format.size()) {
                ++at;
                if (!field(format[at], format.substr(at + 1))) {
                    return false;
                }
            } else if (format[at] == ' ' ? !spaces() : !take(format[at])) {
                return false;
            }
        }
        return true;
    }

    /// Seconds since 1970, if the date exists and the rest of the text is at most a time of day.
    std::optional<double> finish() {
        if (!rest_.empty() && hour_ < 0) {
            take(',');
            if (!(take('T') || take('t') || spaces()) || !clock()) {
                return std::nullopt;
            }
        }
        namespace chrono = std::chrono;
        const chrono::year_month_day date = chrono::year(year_) / month_ / day_;
        int hour = hour_ < 0 ? 0 : hour_;
        const bool day_ends = hour == 24 && minute_ == 0 && second_ == 0 && fraction_ == 0;
        if (!rest_.empty() || !date.ok() || (hour > 23 && !day_ends) || minute_ > 59 ||
            second_ > 60 || (half_ >= 0 && hour > 12)) {
            return std::nullopt;
        }
        hour = half_ < 0 ? hour : hour % 12 + 12 * half_;
        const auto days = static_cast<double>(chrono::sys_days(date).time_since_epoch().count());
        return days * 86'400 + (hour * 3600 + (minute_ - zone_minutes_) * 60 + second_) + fraction_;
    }

    /// After finish(): what the text had beside the date.
    [[nodiscard]] bool has_clock() const { return hour_ >= 0; }
    [[nodiscard]] std::optional<int> zone_minutes() const {
        return zoned_ ? std::optional(zone_minutes_) : std::nullopt;
    }

    /// The offset that the whole text names, such as "+01:00" or "CET".
    std::optional<int> whole_zone() {
        return zone() && rest_.empty() ? zone_minutes() : std::nullopt;
    }

private:
    [[nodiscard]] bool at_digit() const {
        return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
    }

    bool take(char wanted) {
        const bool found = !rest_.empty() && rest_[0] == wanted;
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    bool take_word(std::string_view word) {
        const bool found = same_letters(rest_.substr(0, word.size()), word);
        rest_.remove_prefix(found ? word.size() : 0);
        return found;
    }

    bool spaces() {
        const std::size_t before = rest_.size();
        // Newer locales put a narrow no-break space before AM and PM.
        while (take(' ') || take_word("\xE2\x80\xAF") || take_word("\xC2\xA0")) {
        }
        return rest_.size() < before;
    }

    bool number(int fewest_digits, int most_digits, int& value) {
        int digits = 0;
        for (value = 0; digits < most_digits && at_digit(); ++digits, rest_.remove_prefix(1)) {
            value = 10 * value + (rest_[0] - '0');
        }
        return digits >= fewest_digits;
    }

    bool fraction() {
        constexpr double finest = 1e15;  // so that both stay exact
        double digits = 0;
        double scale = 1;
        for (; at_digit(); rest_.remove_prefix(1)) {
            if (scale < finest) {
                digits = 10 * digits + (rest_[0] - '0');
                scale *= 10;
            }
        }
        fraction_ = digits / scale;
        return scale > 1;
    }

    /// In full or by its first three letters. Returns its number from 1, or 0.
    int name(std::span<const std::string_view> names) {
        for (std::size_t n = 0; n < names.size(); ++n) {
            if (take_word(names[n]) || take_word(names[n].substr(0, 3))) {
                return static_cast<int>(n) + 1;
            }
        }
        return 0;
    }

    bool half_of_day() {
        if (take_word("am")) {
            half_ = 0;
        } else if (take_word("pm")) {
            half_ = 1;
        }
        return half_ >= 0;
    }

    /// Abbreviations that stand for several zones, such as IST, are not among these. CST is
    /// America's.
    bool zone_name() {
        static constexpr auto hours = std::to_array<std::pair<std::string_view, int>>(
            {{"utc", 0},   {"gmt", 0},   {"z", 0},     {"est", -5},  {"edt", -4},  {"cst", -6},
             {"cdt", -5},  {"mst", -7},  {"mdt", -6},  {"pst", -8},  {"pdt", -7},  {"akst", -9},
             {"akdt", -8}, {"hst", -10}, {"wet", 0},   {"west", 1},  {"bst", 1},   {"cet", 1},
             {"cest", 2},  {"eet", 2},   {"eest", 3},  {"msk", 3},   {"hkt", 8},   {"sgt", 8},
             {"jst", 9},   {"kst", 9},   {"aest", 10}, {"aedt", 11}, {"nzst", 12}, {"nzdt", 13}});
        const auto* const found =
            std::ranges::find_if(hours, [&](const auto& own) { return take_word(own.first); });
        zone_minutes_ = found != hours.end() ? 60 * found->second : 0;
        return found != hours.end();
    }

    /// A name, an offset, or an offset and then any name, as Go and Java write.
    bool zone() {
        zoned_ = true;
        const bool named = zone_name();
        const bool west = take('-');
        if (!west && !take('+')) {
            return named;
        }
        int hours = 0;
        int minutes = 0;
        if (!number(2, 2, hours) || ((take(':') || at_digit()) && !number(2, 2, minutes))) {
            return false;
        }
        zone_minutes_ = (west ? -1 : 1) * (60 * hours + minutes);
        if (const auto name = rest_.find_first_not_of(" [(");
            name > 0 && name != rest_.npos && lower_case(rest_[name]) >= 'a' &&
            lower_case(rest_[name]) <= 'z' && rest_.find_first_of("0123456789") == rest_.npos) {
            rest_ = {};
        }
        return hours < 24 && minutes < 60;
    }

    bool clock() {
        if (!number(1, 2, hour_) || !take(':') || !number(2, 2, minute_) ||
            (take(':') && (!number(2, 2, second_) || ((take('.') || take(',')) && !fraction())))) {
            return false;
        }
        spaces();
        if (!rest_.empty() && half_of_day()) {
            spaces();
        }
        return rest_.empty() || zone();
    }

    bool field(char directive, std::string_view after) {
        static constexpr std::array<std::string_view, 12> months = {
            "january", "february", "march",     "april",   "may",      "june",
            "july",    "august",   "september", "october", "november", "december"};
        static constexpr std::array<std::string_view, 7> weekdays = {
            "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
        // Without a mark between two numbers, only their widths tell where one ends.
        const int fewest = after.starts_with('%') || packed_ ? 2 : 1;
        packed_ = after.starts_with('%');
        switch (directive) {
            case 'Y':
                return number(4, 4, year_);
            case 'y': {
                const bool found = number(2, 2, year_);
                year_ += year_ < 69 ? 2000 : 1900;  // as POSIX has it
                return found;
            }
            case 'm':
                return number(fewest, 2, month_);
            case 'd':
            case 'e':
                return number(fewest, 2, day_);
            case 'b':
            case 'B':
                month_ = name(months);
                return month_ > 0;
            case 'a':
            case 'A':
                return name(weekdays) > 0;
            case 'H':
            case 'I':
                return number(1, 2, hour_);
            case 'M':
                return number(2, 2, minute_);
            case 'S':
                return number(2, 2, second_) &&
                       (after.starts_with('.') || !take('.') || fraction());
            case 'f':
                return fraction();
            case 'p':
                return half_of_day();
            case 'z':
            case 'Z':
                return zone();
            case 'F':
                return iso_date();
            case 'T':
                return number(1, 2, hour_) && take(':') && number(2, 2, minute_) && take(':') &&
                       number(2, 2, second_);
            default:
                return directive == '%' && take('%');
        }
    }

    std::string_view rest_;
    int year_ = 1970;
    int month_ = 1;
    int day_ = 1;
    int hour_ = -1;  // until one is read
    int minute_ = 0;
    int second_ = 0;
    double fraction_ = 0;
    int half_ = -1;  // 0 for AM and 1 for PM
    int zone_minutes_ = 0;
    bool zoned_ = false;
    bool packed_ = false;
};

}  // namespace hgnn::detail
