// Reads a column of times, which are dates or plain numbers.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/notes.hpp"
#include "hgnn/data/detail/clocks.hpp"
#include "hgnn/data/detail/draft/names.hpp"
#include "hgnn/data/detail/stray_dates.hpp"
#include "hgnn/data/detail/tally.hpp"
#include "hgnn/tables/table.hpp"
#include "hgnn/tables/text_column.hpp"

namespace hgnn::detail {

/// The one usual format that reads all the cells, but for a few that are no date in any.
/// place_of(n) says where the n-th stands.
inline std::string find_date_format(const TextColumn& cells, std::string_view column,
                                    const auto& place_of) {
    DateFormatFinder finder;
    Index first = -1;
    for (Index n = 0; n < cells.size(); ++n) {
        if (!finder.add(cells[n]) && is_usual_date(cells[n])) {
            fail<DataError>(place_of(n), ": ", excerpt(cells[n]), " in the column '", column,
                            "' is not a date like those before it",
                            R"(. Correct it, list it under "missing", or )", date_format_advice);
        }
        first = first < 0 && finder.ambiguous() ? n : first;
    }
    if (finder.ambiguous()) {
        fail<DataError>(place_of(first), ": dates such as ", excerpt(cells[first]),
                        " in the column '", column,
                        R"(' can be read in more than one way; give the table "date_format": )",
                        finder.choices(), " in the manifest");
    }
    return finder.format();
}

inline bool has_short_years(std::string_view format) { return format.find("%y") != format.npos; }

class TimeColumn {
public:
    /// Without a `name`, it reads nothing.
    TimeColumn(const Table& table, const std::string& name, const TableFormat& format,
               Clocks& clocks)
        : table_(table),
          name_(name),
          column_(name.empty() ? 0 : table.column(name)),
          typed_(!name.empty() && table.type(column_) == CellType::date),
          stated_plain_(format.date_format == plain_times),
          format_(stated_plain_ ? "" : format.date_format),
          zone_(format.zone.empty() ? std::nullopt : parse_zone(format.zone)),
          numbers_(table.number_reader()),
          clocks_(clocks) {}

    /// Adds the time of the table's current row.
    void read() {
        if (name_.empty()) {
            return;
        }
        const std::string_view cell = table_[column_];
        const Index row = add_row();
        if (row > 0 && kinds_[row - 1] > Kind::number && cell == last_cell_) {
            times_[row] = times_[row - 1];
            kinds_[row] = kinds_[row - 1];
            return;
        }
        last_cell_ = cell;
        if (const auto date = read_date(cell, format_)) {
            set_date(row, *date, cell);
        } else if (is_missing_number(cell)) {
            blank_.add(table_.line());
        } else if (const auto number =
                       format_.empty() ? numbers_.read(cell, table_.line()) : std::nullopt) {
            set(row, Kind::number, *number, cell);
        } else {
            // Which part is the day shows only when the whole column is known.
            waiting_.push_back(cell);
            waiting_rows_.push_back(row);
        }
    }

    /// In place of read(), for a row that is passed over.
    void skip() {
        if (!name_.empty()) {
            add_row();
        }
    }

    /// Whether the row that was read last has the time of an earlier one.
    [[nodiscard]] bool repeats(Index row) const {
        if (name_.empty()) {
            return true;
        }
        const auto waiting = std::ranges::lower_bound(waiting_rows_, row);
        return waiting != waiting_rows_.end() && *waiting == row
                   ? waiting_[waiting - waiting_rows_.begin()] == table_[column_]
                   : times_[row] == times_.back();
    }

    /// For each read(), when the row was known. `blank_rows` says what becomes of those without a
    /// time.
    std::vector<Time> finish(std::string_view blank_rows, Notes& notes) {
        if (name_.empty()) {
            return {};
        }
        numbers_.finish();
        const auto found = clocks_.settled.find({table_.name(), name_});
        const SettledTimes* whole =
            clocks_.of_slice && found != clocks_.settled.end() ? &found->second : nullptr;
        const std::string format = read_waiting(whole != nullptr ? whole->format : format_, notes);
        const Time last_of_century = settle_century(format, whole);
        // A data frame writes midnight as a bare day, which has the zone of its other times.
        const bool in_utc =
            typed_ && (count(Kind::zoned) > 0 || (whole != nullptr && whole->in_utc));
        std::ranges::replace(kinds_, Kind::clock, in_utc ? Kind::zoned : Kind::clock);
        const bool dates = drop_other_kind();
        TimeRange range;
        if (!clocks_.earlier_rules) {
            range = whole != nullptr ? whole->range.widened(clocks_.dates())
                                     : usual_times(times_, dates);
            for (Index row = 0; row < std::ssize(times_); ++row) {
                const bool placeholder = whole != nullptr && dates && is_placeholder(times_[row]);
                if (kinds_[row] != Kind::none &&
                    !(placeholder ? whole->range : range).has(times_[row])) {
                    unsettled_ = unsettled_ || !dates || !is_placeholder(times_[row]);
                    drop(row, tools::format_time(times_[row], dates));
                }
            }
        }
        if (whole == nullptr) {
            clocks_.settled.try_emplace(
                {table_.name(), name_},
                SettledTimes{format, by_day_, range, in_utc, last_of_century});
        } else {
            clocks_.unsettled = clocks_.unsettled || unsettled_ || format != whole->format ||
                                (whole->by_day && !by_day_);
            by_day_ = found->second.by_day = by_day_ && whole->by_day;
        }
        if (strays_ > 0) {
            notes.remark(table_.name(), ": cells of '", name_,
                         "' that are no time, or are far from all others, ", blank_rows, ": ",
                         strays_, " (first ", first_stray_, ")");
        }
        blank_.report(table_, concat("rows with a blank '", name_, "', ", blank_rows), notes);
        dates ? settle_dates() : settle_numbers(range);
        return std::move(times_);
    }

private:
    enum class Kind : std::uint8_t { none, number, day, clock, zoned };

    Index add_row() {
        const Index row = std::ssize(times_);
        if (runs_.empty() || line_of(row) != table_.line()) {
            runs_.emplace_back(row, table_.line());
        }
        times_.push_back(never);
        kinds_.push_back(Kind::none);
        return row;
    }

    [[nodiscard]] Index line_of(Index row) const {
        const auto& [first, line] = runs_.back().first <= row
                                        ? runs_.back()
                                        : *std::prev(std::ranges::upper_bound(
                                              runs_, row, {}, &std::pair<Index, Index>::first));
        return line + row - first;
    }

    [[nodiscard]] std::string place_of(Index row) const { return table_.places()(line_of(row)); }
    [[nodiscard]] Index count(Kind kind) const { return std::ranges::count(kinds_, kind); }
    [[nodiscard]] const std::string& example(Kind kind) const {
        return examples_[static_cast<std::size_t>(kind)];
    }

    void set(Index row, Kind kind, Time time, std::string_view cell) {
        times_[row] = time;
        kinds_[row] = kind;
        if (example(kind).empty()) {
            examples_[static_cast<std::size_t>(kind)] =
                concat(excerpt(cell), " at ", place_of(row));
        }
    }

    void set_date(Index row, const ReadDate& date, std::string_view cell) {
        const Kind unzoned = date.has_clock || typed_ ? Kind::clock : Kind::day;
        set(row, date.zone_minutes ? Kind::zoned : unzoned, date.time, cell);
        off_utc_ = off_utc_ || date.zone_minutes.value_or(0) != 0;
        const Time shown = date.time + 60 * date.zone_minutes.value_or(0);
        by_day_ = by_day_ && (shown == seconds_in_day * std::floor(shown / seconds_in_day) ||
                              is_placeholder(shown));
    }

    void drop(Index row, std::string_view cell) {
        if (strays_++ == 0) {
            first_stray_ = concat(excerpt(cell), " at ", place_of(row));
        }
        times_[row] = never;
        kinds_[row] = Kind::none;
    }

    /// Returns the format, which it finds if none is `known`.
    std::string read_waiting(const std::string& known, Notes& notes) {
        std::string format =
            known.empty() ? find_date_format(waiting_, name_,
                                             [&](Index n) { return place_of(waiting_rows_[n]); })
                          : known;
        std::vector<Index> unread;
        for (Index n = 0; n < waiting_.size(); ++n) {
            if (const auto date = read_date(waiting_[n], format)) {
                if (n == strays_) {
                    notes.remark(table_.name(), ": the column '", name_, "' is read as dates, ",
                                 excerpt(waiting_[n]), " as ",
                                 tools::format_time(date->time, true));
                }
                set_date(waiting_rows_[n], *date, waiting_[n]);
            } else {
                drop(waiting_rows_[n], waiting_[n]);
                unread.insert(unread.end(), is_no_date(waiting_[n]) ? 0 : 1, n);
            }
        }
        if (!unread.empty() && !clocks_.judged &&
            (clocks_.of_slice || !are_few(std::ssize(unread), std::ssize(times_)))) {
            fail<DataError>(
                place_of(waiting_rows_[unread[0]]), ": ", excerpt(waiting_[unread[0]]),
                " in the column '", name_,
                format_.empty()
                    ? concat(R"(' is not a date. Correct it, list it under "missing", or )",
                             date_format_advice)
                    : concat(R"(' does not fit the "date_format" ")", format_, '"'));
        }
        return format;
    }

    /// Returns the time after which years of two digits belong to the century before.
    Time settle_century(const std::string& format, const SettledTimes* whole) {
        if (!has_short_years(format) || clocks_.earlier_rules) {
            return never;
        }
        const Time end = whole != nullptr ? whole->century_end
                                          : century_end(times_, names_birth(name_)).value_or(never);
        for (Time& time : times_) {
            time -= time > end ? century : 0;
        }
        unsettled_ = waiting_.size() > 0;
        return end;
    }

    /// Returns whether the column holds dates. Among those, zeros and a few other numbers are
    /// strays, and so are a few dates among numbers.
    bool drop_other_kind() {
        const Index numbers = count(Kind::number);
        const Index all = std::ssize(times_) - count(Kind::none);
        const Index zeros = numbers > 0 ? std::ranges::count(times_, 0.0) : 0;
        const bool dates = clocks_.judged ? clocks_.dates() : all - numbers > numbers - zeros;
        if (clocks_.judged || (!clocks_.of_slice && numbers > 0 && numbers < all &&
                               are_few(dates ? numbers - zeros : all - numbers, all))) {
            for (Index row = 0; row < std::ssize(times_); ++row) {
                if (kinds_[row] != Kind::none && (kinds_[row] == Kind::number) == dates) {
                    drop(row, tools::format_time(times_[row], !dates));
                }
            }
        }
        for (const Kind kind : {Kind::number, Kind::day, Kind::clock, Kind::zoned}) {
            if (count(kind) > 0) {
                clocks_.see(kind != Kind::number, example(kind));
            }
        }
        return dates;
    }

    void settle_numbers(const TimeRange& range) {
        if (count(Kind::number) > 0 && !stated_plain_ && !clocks_.of_slice) {
            clocks_.see_numbers(concat("'", name_, "' of ", table_.name()), times_, range);
        }
    }

    void settle_dates() {
        if (count(Kind::zoned) > 0) {
            clocks_.see_zoned(example(Kind::zoned), off_utc_);
        }
        for (const Kind kind : {Kind::day, Kind::clock}) {
            if (!zone_ && count(kind) > 0) {
                clocks_.see_unzoned(example(kind), kind == Kind::day || by_day_);
            }
        }
        for (std::size_t row = 0; row < times_.size(); ++row) {
            if (kinds_[row] == Kind::none) {
                continue;
            }
            const Time time =
                zone_ && kinds_[row] != Kind::zoned ? zone_->to_utc(times_[row]) : times_[row];
            times_[row] = (by_day_ || kinds_[row] == Kind::day) && !clocks_.earlier_rules
                              ? end_of_day(time)
                              : time;
        }
    }

    const Table& table_;
    std::string name_;
    std::size_t column_;
    bool typed_;  // a data frame's times have a clock even at midnight
    bool stated_plain_;
    std::string format_;
    std::optional<TimeZone> zone_;
    NumberReader numbers_;
    Clocks& clocks_;
    std::vector<Time> times_;
    std::vector<Kind> kinds_;
    std::string last_cell_;
    std::vector<std::pair<Index, Index>> runs_;  // a row and its line, wherever lines were skipped
    std::array<std::string, 5> examples_;        // by kind
    bool by_day_ = true;                         // all are at midnight
    bool off_utc_ = false;
    bool unsettled_ = false;  // in a slice, only the whole column tells what some cell means
    TextColumn waiting_;
    std::vector<Index> waiting_rows_;
    Tally blank_;
    Index strays_ = 0;
    std::string first_stray_;
};

}  // namespace hgnn::detail
