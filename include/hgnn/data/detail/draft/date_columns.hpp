// Which columns hold times, going by their values and their names.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/column_use.hpp"
#include "hgnn/data/detail/stray_dates.hpp"

namespace hgnn::detail {

/// Such as as_of, which only the time of an example is called.
inline bool names_cutoff(std::string_view column) {
    return is_any_of(subject_of(column), {"asof", "cutoff", "snapshot"});
}

/// Such as created_at, or day.
inline bool names_time(std::string_view column) {
    const Words words = words_of(column);
    return !is_id_name(column) && !words.empty() &&
           (is_any_of(words.back(), {"at", "on"}) || names_cutoff(column) ||
            has_word(column, {"date", "time", "datetime", "timestamp", "ts", "created", "day",
                              "when", "dt"}));
}

/// A name with no word but such: not lap_time.
inline bool names_only_time(std::string_view column) {
    return names_cutoff(column) || std::ranges::all_of(words_of(column), [](auto& word) {
               return is_any_of(
                   word, {"date", "time", "datetime", "timestamp", "day", "at", "ts", "t", "week",
                          "month", "year", "step", "period", "created", "creation", "float"});
           });
}

struct DateColumn {
    std::size_t at = 0;
    std::string format{};
    bool numbers = false;       ///< so that a manifest must state the format
    std::vector<Time> times{};  ///< by row, with NaN for a blank
    TimeRange range{};
};

inline DateColumn read_column(const TableProfile& table, std::size_t at, std::string format,
                              bool numbers) {
    const ColumnProfile& column = table.columns[at];
    const bool plain = format == plain_times;
    std::vector<Time> by_value(column.distinct());
    for (Index n = 0; n < column.distinct(); ++n) {
        by_value[n] =
            (plain ? parse<double>(column.values[n]) : parse_date(column.values[n], format))
                .value_or(std::nan(""));
    }
    DateColumn dates{at, std::move(format), numbers};
    for (const Vertex cell : column.cells) {
        dates.times.push_back(cell == ColumnProfile::blank ? std::nan("") : by_value[cell]);
    }
    dates.range = usual_times(dates.times, !plain);
    std::ranges::replace_if(
        dates.times, [&](Time time) { return !dates.range.has(time); }, std::nan(""));
    return dates;
}

/// The columns of all tables that hold times. Numbers do so only if they fit the range of the
/// others.
class DateColumns {
public:
    explicit DateColumns(const std::vector<TableProfile>& tables) : tables_(tables) {
        for_each_open([&](const TableProfile& table, std::size_t at) {
            if (const auto finder = date_formats_of(table.columns[at])) {
                add(table, read_column(table, at, finder->format(), false));
            }
        });
        if (!known_) {
            constexpr TimeRange plausible{3e8, 4e9};  // 1979 to 2096
            add_numbers(plausible, true);
        }
        if (known_) {
            const Time margin = known_->last - known_->first + 366 * seconds_in_day;
            add_numbers({known_->first - margin, known_->last + margin}, false);
        } else {
            add_plain_times();
        }
    }

    [[nodiscard]] const std::vector<DateColumn>& of(const TableProfile& table) {
        return found_[&table];
    }

private:
    void for_each_open(const auto& visit) {
        for (const TableProfile& table : tables_) {
            for (std::size_t at = 0; at < table.columns.size(); ++at) {
                if (!table.columns[at].shows_target && !table.refers_by(at) &&
                    table.columns[at].distinct() > 0 &&
                    std::ranges::count(found_[&table], at, &DateColumn::at) == 0) {
                    visit(table, at);
                }
            }
        }
    }

    void add(const TableProfile& table, DateColumn dates) {
        if (!names_birth(table.columns[dates.at].name) && std::isfinite(dates.range.first)) {
            known_ = TimeRange{std::min(dates.range.first, known_.value_or(dates.range).first),
                               std::max(dates.range.last, known_.value_or(dates.range).last)};
        }
        found_[&table].push_back(std::move(dates));
    }

    /// Whether nearly all the column's numbers are times in this range. Most columns fail at once.
    static bool fits(const ColumnProfile& column, std::string_view format, const TimeRange& range) {
        Index misses = 0;
        Index hits = 0;
        for (const Vertex cell : column.cells) {
            if (cell != ColumnProfile::blank && !is_no_date(column.values[cell])) {
                const std::string_view value = column.values[cell];
                const auto time = !parse<double>(value)
                                      ? std::nullopt
                                      : (format == plain_times ? parse<double>(value)
                                                               : parse_date(value, format));
                // Where the range takes in 1970, any small number would be a Unix time.
                const bool small = time && format.starts_with("unix") &&
                                   std::abs(*time) < (names_time(column.name) ? 1e7 : 3e8);
                ++(time && range.has(*time) && !small ? hits : misses);
            }
            if (misses > 0 && !are_few(misses, column.filled)) {
                return false;
            }
        }
        return hits > misses;
    }

    /// Amounts may well be as large as a spreadsheet's dates or as YYMMDD. So those need a name
    /// too, unless the range is narrow and
    /// their table has no other date.
    void add_numbers(const TimeRange& range, bool by_name_only) {
        for_each_open([&](const TableProfile& table, std::size_t at) {
            const ColumnProfile& column = table.columns[at];
            const bool named = names_time(column.name);
            const bool narrow = range.last - range.first < century / 5 &&
                                !table.references.empty() && found_[&table].empty() &&
                                column.distinct() >= 10;
            if (is_id_name(column.name) ||
                (!named && (by_name_only || table.key == std::vector{at}))) {
                return;
            }
            for (const std::string_view format :
                 {"%Y%m%d", "%y%m%d", "unix", "unix_ms", "unix_us", "unix_ns", "julian", "excel"}) {
                const bool small = format == "%y%m%d" || format == "excel";
                const bool open = !small || (by_name_only ? has_word(column.name, {"date"}) ||
                                                                names_only_time(column.name)
                                                          : named || narrow);
                if (open && fits(column, format, range)) {
                    add(table, read_column(table, at, std::string(format), true));
                    return;
                }
            }
        });
    }

    /// Without any date, columns such as `day` are times if several tables have them, in one range.
    void add_plain_times() {
        std::vector<std::pair<const TableProfile*, DateColumn>> all;
        for_each_open([&](const TableProfile& table, std::size_t at) {
            if (!table.references.empty() && table.source.format.header &&
                names_only_time(table.columns[at].name) &&
                fits(table.columns[at], plain_times, {})) {
                all.emplace_back(&table, read_column(table, at, std::string(plain_times), false));
            }
        });
        for (const auto& own : all) {
            if (std::ranges::any_of(all, [&](const auto& other) {
                    const auto [first, last] = other.second.range;
                    return other.first != own.first &&
                           own.second.range.first <= last + (last - first) &&
                           own.second.range.last >= first - (last - first);
                })) {
                found_[own.first].push_back(own.second);
            }
        }
    }

    const std::vector<TableProfile>& tables_;
    std::map<const TableProfile*, std::vector<DateColumn>> found_;
    std::optional<TimeRange> known_;
};

}  // namespace hgnn::detail
