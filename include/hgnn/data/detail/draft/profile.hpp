// What drafting a manifest knows about each table: its values, its key and what it refers to.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/time.hpp"
#include "hgnn/graph/id_spelling.hpp"
#include "hgnn/tables/table.hpp"

namespace hgnn::detail {

struct ColumnProfile {
    static constexpr Vertex blank = -1;

    std::string name{};
    IdTable values{};             ///< the distinct ones, with 1.0 as 1
    std::vector<Vertex> cells{};  ///< for each row, the number of its value
    Index filled = 0;
    bool shows_target = false;
    std::string unfit{};  ///< why it can be no feature, where other columns show that

    /// What the whole column has, if the rows are a sample.
    struct Whole {
        double distinct = 0;
        double repeats = 1;  ///< the rows that have a value, on average
        double largest = 0;  ///< in size, of its plain numbers
    };
    std::optional<Whole> whole{};

    [[nodiscard]] Index distinct() const { return values.size(); }
    [[nodiscard]] double repeats() const { return whole ? whole->repeats : 1; }
    [[nodiscard]] bool is_unique() const {
        return distinct() == std::ssize(cells) && repeats() == 1;
    }
    /// Those that are not in a sample too.
    [[nodiscard]] double all_ids() const {
        return whole ? whole->distinct : static_cast<double>(distinct());
    }

    /// The share of the distinct values for which the predicate holds.
    template <std::predicate<std::string_view> Predicate>
    [[nodiscard]] double share(const Predicate& holds) const {
        Index count = 0;
        for (Index n = 0; n < distinct(); ++n) {
            count += holds(values[n]) ? 1 : 0;
        }
        return static_cast<double>(count) / static_cast<double>(std::max<Index>(distinct(), 1));
    }
};

/// Columns whose values are the ids of another type.
struct Reference {
    std::vector<std::size_t> columns{};
    std::string type{};  ///< the name of a table, or of a type that has none
    std::string reason{};
};

inline constexpr std::string_view declared_key = "it is the primary key";

/// Sums over a random half of some rows, and over the other half.
using Halves = std::array<std::vector<double>, 2>;

struct TableProfile {
    std::string name{};
    TableSource source{};
    Index rows = 0;
    std::vector<ColumnProfile> columns{};
    std::vector<std::size_t> key{};
    std::string key_reason{};
    std::vector<Reference> references{};
    std::string time{};                   ///< the column that says when a row came to be
    std::vector<std::size_t> time_via{};  ///< or the columns of the reference that leads to that
    std::string
        first_named_by{};  ///< or the table whose first row that names one of its rows dates that
    std::vector<Time> times{};  ///< by row, from `time`; NaN for a blank
    std::string changed{};      ///< the column that says when a row was last changed
    std::vector<Time> changed_times{};
    bool in_window = false;  ///< a question reads its rows as events

    double thinned = 1;  ///< if the rows are a sample: how many times as many the table has
    /// If they are: the sums of a column over all rows whose `key` is each of the `ids`. Without a
    /// column, it counts them.
    std::function<Halves(const std::string& key, const std::vector<std::string>& ids,
                         const std::string& column)>
        whole_totals{};

    /// Those that are not in a sample too.
    [[nodiscard]] double all_rows() const { return static_cast<double>(rows) * thinned; }
    [[nodiscard]] bool has_time() const {
        return !time.empty() || !time_via.empty() || !first_named_by.empty();
    }
    [[nodiscard]] bool in_key(std::size_t column) const {
        return std::ranges::count(key, column) > 0;
    }
    [[nodiscard]] bool refers_by(std::size_t column) const {
        return std::ranges::any_of(references, [&](const Reference& reference) {
            return std::ranges::count(reference.columns, column) > 0;
        });
    }

    /// The place of the column with this name, or columns.size().
    [[nodiscard]] std::size_t column(std::string_view wanted) const {
        auto found = std::ranges::find(columns, wanted, &ColumnProfile::name);
        if (found == columns.end()) {
            found = std::ranges::find_if(columns,
                                         [&](auto& own) { return same_letters(own.name, wanted); });
        }
        return found - columns.begin();
    }

    [[nodiscard]] std::vector<std::string> names(const std::vector<std::size_t>& places) const {
        std::vector<std::string> all(places.size());
        std::ranges::transform(places, all.begin(),
                               [&](std::size_t at) { return columns[at].name; });
        return all;
    }
};

/// Returns the names of the columns that some rows end before.
inline std::vector<std::string> read_values(TableProfile& profile,
                                            const std::vector<std::string>& names) {
    TableSource source = profile.source;
    source.format.short_rows = true;
    Table table(source, names);
    std::size_t shortest_row = std::numeric_limits<std::size_t>::max();
    std::vector<std::size_t> places(names.size());
    profile.columns.assign(names.size(), {});
    for (std::size_t n = 0; n < names.size(); ++n) {
        places[n] = table.column(names[n]);
        profile.columns[n].name = names[n];
    }
    for (profile.rows = 0; table.next(); ++profile.rows) {
        shortest_row = std::min(shortest_row, table.width());
        for (std::size_t n = 0; n < names.size(); ++n) {
            ColumnProfile& column = profile.columns[n];
            const std::string_view cell = without_zero_fraction(table[places[n]]);
            column.cells.push_back(cell.empty() ? ColumnProfile::blank : column.values.add(cell));
            column.filled += cell.empty() ? 0 : 1;
        }
    }
    return {
        names.begin() + std::ranges::count_if(places, [&](auto at) { return at < shortest_row; }),
        names.end()};
}

/// The cells by which the table says that it has no value. NA may be Namibia, so it does not count
/// among such codes. None may be a category, so it counts only among numbers.
inline std::vector<std::string> missing_markers(const TableProfile& profile) {
    const auto among_numbers = [](const ColumnProfile& column) {
        return column.share([](auto value) {
            return is_missing_number(value) || parse<double>(value);
        }) == 1;
    };
    const auto among_codes = [](const ColumnProfile& column) {
        return column.share([](auto value) {
            return value.size() == 2 && value != "NA" && value[0] >= 'A' && value[0] <= 'Z' &&
                   value[1] <= 'Z';
        }) > 0;
    };
    std::vector<std::string> found;
    for (const std::string marker :
         {"\\N", "NULL", "null", "NaN", "nan", "N/A", "#N/A", "NA", "None"}) {
        if (std::ranges::any_of(profile.columns, [&](const ColumnProfile& column) {
                return column.values.find(marker) &&
                       (marker == "NA" ? !among_codes(column)
                                       : marker != "None" || among_numbers(column));
            })) {
            found.push_back(marker);
        }
    }
    return found;
}

/// Once the values are read, takes out those that mean none.
inline void blank_missing_values(TableProfile& profile, const std::vector<std::string>& names,
                                 Notes& reasons) {
    if (auto markers = missing_markers(profile); !markers.empty()) {
        reasons.remark(profile.name, ": ", join(markers, " or "), " marks a missing value");
        profile.source.format.missing = std::move(markers);
        read_values(profile, names);
    }
}

/// Reads those of the columns that a manifest can name.
inline TableProfile profile_table(std::string name, TableSource source,
                                  const std::vector<std::string>& header, Notes& reasons) {
    TableProfile profile{std::move(name), std::move(source)};
    std::vector<std::string> names;
    for (const std::string& column : header) {
        if (column.empty() || column == Table::row_number ||
            std::ranges::count(header, column) > 1) {
            reasons.remark(profile.name, ".", column, " is left out: ",
                           column.empty() ? "it has no name" : "its name is not its own");
        } else {
            names.push_back(column);
        }
    }
    const std::vector<std::string> lacking = read_values(profile, names);
    for (const std::string& column : lacking) {
        reasons.remark(profile.name, ".", column, " is left out: some rows end before it");
    }
    names.resize(names.size() - lacking.size());
    profile.columns.resize(names.size());
    blank_missing_values(profile, names, reasons);
    return profile;
}

}  // namespace hgnn::detail
