// Which column says when a row came to be, and which dates would tell of its future.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/column_use.hpp"
#include "hgnn/data/detail/draft/date_columns.hpp"

namespace hgnn::detail {

/// Such a date is filled in after the row was made.
inline bool names_later_event(std::string_view column) {
    return has_word(column, {"ship",     "shipped",  "delivered", "delivery",  "close",    "closed",
                             "end",      "ended",    "finished",  "completed", "resolved", "paid",
                             "returned", "canceled", "cancelled", "churn",     "churned",  "last",
                             "update",   "updated",  "modified",  "deleted",   "death",    "died",
                             "due",      "expiry",   "expire",    "expiration"});
}

inline bool is_referred_to(const TableProfile& table, const std::vector<TableProfile>& all) {
    return std::ranges::any_of(all, [&](const TableProfile& other) {
        return std::ranges::count(other.references, table.name, &Reference::type) > 0;
    });
}

/// How surely a column of dates is the time of its table's rows. 0 rules it out. A row of `events`
/// must have a time, so there any date will do, however late and however often blank.
inline int time_rank(const TableProfile& table, const ColumnProfile& column, bool events = false) {
    // Labels may all be of one day.
    const bool few =
        column.distinct() < 3 && std::ranges::none_of(table.columns, &ColumnProfile::shows_target);
    if (names_birth(column.name)) {
        return 0;
    }
    if (names_later_event(column.name) || few || column.filled * 10 < table.rows * 9) {
        return events ? 1 : 0;
    }
    const auto is_plain = [](auto& word) {
        return is_any_of(word, {"date", "time", "datetime", "timestamp", "day", "at", "ts"});
    };
    Words words = words_of(column.name);
    std::erase_if(words, is_plain);
    if (words.empty() || has_word(column.name, {"created", "creation"})) {
        return 4;
    }
    return join(words, "").starts_with(subject_of(table.name)) ? 3 : 2;
}

/// In how many rows one date is after another.
inline Index rows_after(const DateColumn& one, const DateColumn& other) {
    Index count = 0;
    for (std::size_t row = 0; row < one.times.size(); ++row) {
        count += one.times[row] > other.times[row] ? 1 : 0;
    }
    return count;
}

/// The best named column of dates, and of two such the earlier.
inline void find_own_time(TableProfile& table, const std::vector<DateColumn>& all, bool events) {
    const DateColumn* best = nullptr;
    int best_rank = 0;
    for (const DateColumn& dates : all) {
        const int rank = time_rank(table, table.columns[dates.at], events);
        if (rank > best_rank || (best != nullptr && rank == best_rank &&
                                 rows_after(*best, dates) > rows_after(dates, *best))) {
            best = &dates;
            best_rank = rank;
        }
    }
    if (best != nullptr) {
        table.time = table.columns[best->at].name;
        table.times = best->times;
        table.source.format.date_format = best->numbers ? best->format : "";
    }
    for (const DateColumn& dates : all) {
        ColumnProfile& column = table.columns[dates.at];
        if (&dates == best) {
            continue;
        }
        if (has_word(column.name, {"last", "update", "updated", "modified", "changed"}) &&
            2 * column.filled >= table.rows &&
            (table.changed.empty() ||
             column.filled > table.columns[table.column(table.changed)].filled)) {
            table.changed = column.name;
            table.changed_times = dates.times;
        }
        if (best != nullptr && rows_after(dates, *best) > 0) {
            column.unfit = concat("it is later than ", table.time, ", so it tells of the future");
        } else if (dates.numbers && (best == nullptr || dates.format != best->format)) {
            column.unfit = "its numbers are dates, which may tell of the future";
        } else if (names_later_event(column.name)) {
            column.unfit = "going by its name, this date is filled in after the row is made";
        } else if (best != nullptr && best->numbers && !dates.numbers && !dates.format.empty()) {
            column.unfit = concat("its dates are not spelt as those of ", table.time);
        }
    }
}

/// Whether the table lists things that go on long after their own time, as customers do, and not
/// events.
inline bool lists_lasting_things(const TableProfile& table, const std::vector<TableProfile>& all) {
    if (has_word(table.name,
                 {"customer", "client", "user", "account", "member", "person", "patient", "student",
                  "employee", "subscriber", "player", "product", "shop", "store", "company"}) &&
        words_of(table.name).size() == 1) {
        return true;
    }
    return has_word(table.time, {"signup", "signed", "registered", "registration", "joined",
                                 "since", "opened", "hired", "founded"}) ||
           std::ranges::any_of(all, [&](const TableProfile& other) {
               return !other.time.empty() && other.all_rows() >= 2 * table.all_rows() &&
                      std::ranges::count(other.references, table.name, &Reference::type) > 0;
           });
}

/// Whether the rows came with their parents. Then nearly every parent has some, as orders have
/// lines, or they say who took part in it. Refunds of some orders did not.
inline bool came_with(const TableProfile& table, const Reference& reference,
                      const TableProfile& parent) {
    return reference.columns.size() > 1 ||
           table.columns[reference.columns[0]].all_ids() * 10 >= parent.all_rows() * 9 ||
           std::ranges::any_of(table.references, [&](const Reference& other) {
               return other.type != parent.name &&
                      std::ranges::count(parent.references, other.type, &Reference::type) == 0;
           });
}

/// A table without a time belongs to an event that it refers to, as results do to a race.
/// One that others refer to lists things in their own right, unless it is named after its parent.
inline void find_inherited_times(std::vector<TableProfile>& tables) {
    for (TableProfile& table : tables) {
        table.time_via.clear();
    }
    for (bool changed = true; std::exchange(changed, false);) {
        for (TableProfile& table : tables) {
            if (table.has_time()) {
                continue;
            }
            std::tuple<bool, int, double> best{false, 0, 0};
            for (const Reference& reference : table.references) {
                const auto parent = std::ranges::find(tables, reference.type, &TableProfile::name);
                if (parent == tables.end() || &*parent == &table || !parent->has_time() ||
                    table.columns[reference.columns[0]].filled * 10 < table.rows * 9 ||
                    lists_lasting_things(*parent, tables) ||
                    !came_with(table, reference, *parent)) {
                    continue;
                }
                const bool named = subject_of(table.name).starts_with(subject_of(parent->name));
                const int rank =
                    parent->time.empty()
                        ? 3
                        : time_rank(*parent, parent->columns[parent->column(parent->time)]);
                if (const std::tuple claim(named, rank, parent->all_rows());
                    claim > best && (named || !is_referred_to(table, tables))) {
                    best = claim;
                    table.time_via = reference.columns;
                    changed = true;
                }
            }
        }
    }
}

/// Whether each row is about one thing at one time, and has no id of its own.
inline bool is_about_things_at_times(const TableProfile& table) {
    const bool own_key = table.key.size() == 1 && table.columns[table.key[0]].name != table.time;
    return !table.time.empty() && table.references.size() == 1 && !own_key;
}

/// Whether the rows ask about the same things on a few shared dates, which events do not.
inline bool is_panel(const TableProfile& table) {
    const Index dates = table.columns[table.column(table.time)].distinct();
    const Index things = table.columns[table.references[0].columns[0]].distinct();
    return table.rows >= 5 * dates && (dates == 1 || table.rows >= 2 * things);
}

/// Whether a table has the id and time columns of the labels, with one row for each pair as
/// outcomes have, and events need not.
inline bool is_shaped_like(const TableProfile& table, const TableProfile& labels) {
    if (!is_about_things_at_times(table) || !same_letters(table.time, labels.time) ||
        table.names(table.references[0].columns) != labels.names(labels.references[0].columns)) {
        return false;
    }
    std::vector<std::size_t> columns = table.references[0].columns;
    columns.push_back(table.column(table.time));
    std::set<std::vector<Vertex>> seen;
    std::vector<Vertex> cells(columns.size());
    for (Index row = 0; row < table.rows; ++row) {
        std::ranges::transform(columns, cells.begin(),
                               [&](std::size_t at) { return table.columns[at].cells[row]; });
        seen.insert(cells);
    }
    return std::ssize(seen) * 100 >= table.rows * 99;
}

}  // namespace hgnn::detail
