// The times and durations that a manifest states.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/formats/detail/json_place.hpp"
#include "hgnn/formats/time.hpp"

namespace hgnn::detail {

inline std::string number_or_text(const JsonPlace& place) {
    return place.value().is_number() ? place.value().dump() : place.text();
}

inline StatedTime parse_stated_time(const JsonPlace& place) {
    const std::string text = number_or_text(place);
    if (const auto date = tools::parse_time(text)) {
        return {*date, true};
    }
    const auto number = parse<double>(text);
    if (!number || !std::isfinite(*number)) {
        place.fail(R"(expected a date such as "2020-03-04" or a number, found )", excerpt(text),
                   R"(; a split by a table needs a "file")");
    }
    return {*number, false};
}

inline std::optional<StatedTime> read_duration(const std::string& text) {
    constexpr std::array<std::pair<std::string_view, double>, 6> units = {
        {{"", 1}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}}};
    for (const auto& [unit, seconds] : units) {
        const auto count = text.ends_with(unit)
                               ? parse<double>(trim(text.substr(0, text.size() - unit.size())))
                               : std::nullopt;
        if (count && *count >= 0 && std::isfinite(*count * seconds)) {
            return StatedTime{*count * seconds, !unit.empty()};
        }
    }
    return std::nullopt;
}

/// Whether it is meant as one, and not as the name of a column.
inline bool is_duration(const JsonPlace& place) {
    const std::string text = number_or_text(place);
    return text.empty() || text.find_first_of("-.0123456789") == 0;
}

inline StatedTime parse_duration(const JsonPlace& place) {
    if (const auto duration = read_duration(number_or_text(place))) {
        return *duration;
    }
    place.fail(R"(expected a duration such as "30d", in s, min, h, d or w, )"
               "or a number that is not negative");
}

}  // namespace hgnn::detail
