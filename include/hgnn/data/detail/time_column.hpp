// Reads a column of times, which are dates or plain numbers.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/tally.hpp"
#include "hgnn/data/detail/text_column.hpp"
#include "hgnn/tables/date_format.hpp"

namespace hgnn::detail {

/// Holds a manifest to one kind of time, since a date cannot be compared with a plain number.
class TimeKind {
public:
    [[nodiscard]] bool seen(bool date) const { return !examples_[date ? 1 : 0].empty(); }
    [[nodiscard]] bool dates() const { return !seen(false); }

    /// `example` is a time and where it stands.
    void see(bool date, std::string example) {
        examples_[date ? 1 : 0] = std::move(example);
        require<DataError>(!seen(!date), "times must be all dates or all plain numbers, but ",
                           examples_[1], " is a date and ", examples_[0],
                           " is a number. If such numbers are dates, ", date_format_advice);
    }

private:
    std::array<std::string, 2> examples_;
};

/// The one usual format that reads all the cells. place_of(n) says where the n-th stands.
inline std::string find_date_format(const TextColumn& cells, std::string_view column,
                                    const auto& place_of) {
    DateFormatFinder finder;
    Index first = -1;
    for (Index n = 0; n < cells.size(); ++n) {
        if (!finder.add(cells[n]) && !is_missing_number(cells[n])) {
            fail<DataError>(place_of(n), ": ", excerpt(cells[n]), " in the column '", column,
                            "' is not a date",
                            is_usual_date(cells[n]) ? " like those before it" : "",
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

class TimeColumn {
public:
    /// Without a `name`, it reads nothing.
    TimeColumn(const Table& table, const std::string& name, std::string format, TimeKind& kind)
        : table_(table),
          name_(name),
          column_(name.empty() ? 0 : table.column(name)),
          format_(std::move(format)),
          numbers_(table.number_reader()),
          kind_(kind) {}

    /// Adds the time of the table's current row.
    void read() {
        if (name_.empty()) {
            return;
        }
        const std::string_view cell = table_[column_];
        if (const auto date = parse_date(cell, format_)) {
            add(*date, true);
        } else if (is_missing_number(cell)) {
            blank_.add(table_.line());
            times_.push_back(never);
        } else if (!format_.empty()) {
            table_.fail(excerpt(cell), " in the column '", name_,
                        R"(' does not fit the "date_format" ")", format_, '"');
        } else if (const auto number = numbers_.read(cell, table_.line())) {
            add(*number, false);
        } else {
            // Which part is the day shows only when the whole column is known.
            waiting_.push_back(cell);
            waiting_rows_.push_back({std::ssize(times_), table_.line()});
            times_.push_back(never);
        }
    }

    /// In place of read(), for a row that is passed over.
    void skip() {
        if (!name_.empty()) {
            times_.push_back(never);
        }
    }

    /// Whether the row that was read last has the time of an earlier one.
    [[nodiscard]] bool repeats(Index row) const {
        if (name_.empty()) {
            return true;
        }
        const auto waiting = std::ranges::lower_bound(waiting_rows_, row, {}, &Waiting::row);
        return waiting != waiting_rows_.end() && waiting->row == row
                   ? waiting_[waiting - waiting_rows_.begin()] == table_[column_]
                   : times_[row] == times_.back();
    }

    /// A time for each read(). `blank_rows` says what becomes of the rows without one.
    std::vector<Time> finish(std::string_view blank_rows, Notes& notes) {
        numbers_.finish();
        if (waiting_.size() > 0) {
            const auto place_of = [&](Index n) { return table_.places()(waiting_rows_[n].place); };
            const std::string format = find_date_format(waiting_, name_, place_of);
            kind_.see(true, concat(excerpt(waiting_[0]), " at ", place_of(0)));
            for (Index n = 0; n < waiting_.size(); ++n) {
                times_[waiting_rows_[n].row] = parse_date(waiting_[n], format).value_or(never);
            }
            notes.remark(table_.name(), ": the column '", name_, "' is read as dates, ",
                         excerpt(waiting_[0]), " as ",
                         tools::format_time(times_[waiting_rows_[0].row], true));
        }
        blank_.report(table_, concat("rows with a blank '", name_, "', ", blank_rows), notes);
        return std::move(times_);
    }

private:
    struct Waiting {
        Index row;
        Index place;
    };

    void add(Time time, bool date) {
        if (!kind_.seen(date)) {
            kind_.see(date,
                      concat(excerpt(table_[column_]), " at ", table_.places()(table_.line())));
        }
        times_.push_back(time);
    }

    const Table& table_;
    std::string name_;
    std::size_t column_;
    std::string format_;
    NumberReader numbers_;
    TimeKind& kind_;
    std::vector<Time> times_;
    TextColumn waiting_;
    std::vector<Waiting> waiting_rows_;
    Tally blank_;
};

}  // namespace hgnn::detail
