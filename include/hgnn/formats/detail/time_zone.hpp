// A time zone: a fixed offset, or one of the system's, from its TZif file (RFC 8536).
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"
#include "hgnn/formats/file.hpp"

namespace hgnn::detail {

class TimeZone {
public:
    explicit TimeZone(int offset_seconds = 0) : first_(offset_seconds) {}

    /// Such as "Europe/Oslo". None if the system has no such zone.
    static std::optional<TimeZone> named(std::string_view name) {
        const char* folder =
            std::getenv("TZDIR");  // NOLINT(concurrency-mt-unsafe): hgnn sets none.
        const auto file =
            std::filesystem::path(folder != nullptr ? folder : "/usr/share/zoneinfo") / name;
        if (std::error_code error;
            name.starts_with('/') || name.find('.') != name.npos || !is_regular_file(file, error)) {
            return std::nullopt;
        }
        TimeZone zone;
        return zone.read(read_file(file)) ? std::optional(zone) : std::nullopt;
    }

    /// When clocks there showed this time. If they did so twice, it is the later moment.
    [[nodiscard]] Time to_utc(Time shown) const {
        const Time later = shown - offset_at(shown + day);
        return later + offset_at(later) == shown ? later : shown - offset_at(shown - day);
    }

private:
    static constexpr int day = 86'400;

    [[nodiscard]] int offset_at(Time time) const {
        const auto next =
            std::ranges::upper_bound(changes_, time, {}, &std::pair<Time, int>::first);
        return next == changes_.begin() ? first_ : std::prev(next)->second;
    }

    /// The file has its tables twice, with times of 4 bytes and of 8, and then the rule for later
    /// years.
    bool read(std::string_view bytes) {
        constexpr std::size_t header = 44;
        const auto number = [&](std::size_t at, std::size_t size) {
            std::uint64_t value = 0;
            for (const char byte : bytes.substr(std::min(at, bytes.size()), size)) {
                value = value << 8U | static_cast<unsigned char>(byte);
            }
            return value;
        };
        const auto count = [&](std::size_t start, std::size_t which) {
            return number(start + 20 + 4 * which, 4);
        };
        const std::size_t start = header + count(0, 0) + count(0, 1) + 8 * count(0, 2) +
                                  5 * count(0, 3) + 6 * count(0, 4) + count(0, 5);
        const std::size_t kinds = start + header + 8 * count(start, 3);
        const std::size_t types = kinds + count(start, 3);
        if (!bytes.starts_with("TZif") || types >= bytes.size()) {
            return false;
        }
        const auto offset = [&](std::size_t type) {
            return static_cast<std::int32_t>(number(types + 6 * type, 4));
        };
        first_ = offset(0);
        for (std::size_t n = 0; n < count(start, 3); ++n) {
            changes_.emplace_back(static_cast<std::int64_t>(number(start + header + 8 * n, 8)),
                                  offset(number(kinds + n, 1)));
        }
        follow_rule(std::string(bytes.substr(bytes.rfind('\n', bytes.size() - 2) + 1)));
        return true;
    }

    /// A rule such as "CET-1CEST,M3.5.0,M10.5.0/3" goes on between the last two offsets: in a
    /// month, on a weekday of its first to fifth week, at an hour.
    void follow_rule(const std::string& rule) {
        namespace chrono = std::chrono;
        constexpr int last_year = 2100;
        if (changes_.size() < 2 || std::ranges::count(rule, ',') != 2) {
            return;
        }
        const Time listed_until = changes_.back().first;
        const auto [winter, summer] =
            std::minmax({changes_.back().second, changes_[changes_.size() - 2].second});
        for (const bool starts : {true, false}) {
            std::istringstream text(rule.substr((starts ? rule.find(',') : rule.rfind(',')) + 2));
            std::array<unsigned, 3> when{};
            int hour = 2;
            char mark = 0;
            if (text >> when[0] >> mark >> when[1] >> mark >> when[2] >> mark; mark == '/') {
                text >> hour;
            }
            for (int year = 1970; year <= last_year; ++year) {
                const auto month = chrono::year(year) / chrono::month(when[0]);
                const chrono::weekday weekday(when[2]);
                const auto date = when[1] == 5 ? chrono::sys_days(month / weekday[chrono::last])
                                               : chrono::sys_days(month / weekday[when[1]]);
                const Time time = static_cast<Time>(date.time_since_epoch().count()) * day +
                                  hour * 3600 - (starts ? winter : summer);
                if (time > listed_until + day) {
                    changes_.emplace_back(time, starts ? summer : winter);
                }
            }
        }
        std::ranges::sort(changes_);
    }

    int first_;
    std::vector<std::pair<Time, int>> changes_;  // each with the offset from then on
};

}  // namespace hgnn::detail
