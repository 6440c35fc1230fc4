// Whether a column makes a feature, and of which kind.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hgnn/data/detail/cell_values.hpp"
#include "hgnn/data/detail/draft/names.hpp"
#include "hgnn/data/detail/draft/profile.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/data/detail/stray_dates.hpp"
#include "hgnn/data/detail/vector_cell.hpp"
#include "hgnn/tables/date_format.hpp"

namespace hgnn::detail {

struct ColumnUse {
    std::optional<ColumnKind> kind{};  ///< none leaves it out
    std::string reason{};
    bool log = false;
    bool list = false;  ///< its cells hold several values, divided by |
};

inline bool looks_like_time(std::string_view value) {
    const auto marks = [&](char mark) { return std::ranges::count(value, mark); };
    return value.size() >= 4 && is_digits(value.substr(0, 1)) &&
           value.find_first_not_of("0123456789-/:.+ TZUCAPM") == std::string_view::npos &&
           (marks(':') > 0 || marks('-') >= 2 || marks('/') == 2 || marks('.') == 2);
}

/// None unless nearly all values are dates.
inline std::optional<DateFormatFinder> date_formats_of(const ColumnProfile& column) {
    DateFormatFinder finder;
    Index dates = 0;
    std::vector<bool> stray(column.distinct());
    for (Index n = 0, strays = 0; n < column.distinct(); ++n) {
        const std::string_view value = column.values[n];
        if (is_no_date(value)) {
            continue;
        }
        stray[n] = parse<double>(value) || !finder.add(value);
        dates += stray[n] ? 0 : 1;
        if (stray[n] && (!are_few(++strays, column.filled) || is_usual_date(value))) {
            return std::nullopt;
        }
    }
    const auto strays = std::ranges::count_if(
        column.cells, [&](Vertex cell) { return cell != ColumnProfile::blank && stray[cell]; });
    return dates > 0 && are_few(strays, column.filled) ? std::optional(finder) : std::nullopt;
}

inline bool holds_lists(const ColumnProfile& column) {
    return column.share([](auto value) { return value.find('|') != std::string_view::npos; }) >=
           0.2;
}

/// Whether the cells have several words, which repeat more than the cells do.
inline bool holds_text(const ColumnProfile& column) {
    constexpr Index most_cells = 2000;
    CellValues words;
    IdTable distinct;
    Index all = 0;
    const Index cells = std::min(column.distinct(), most_cells);
    for (Index n = 0; n < cells; ++n) {
        for (const std::string_view word : words.of(column.values[n], between_words)) {
            distinct.add(word);
            ++all;
        }
    }
    return all > 2 * cells && 2 * distinct.size() < all &&
           column.share([](auto value) { return value.find(' ') != value.npos; }) > 0.5;
}

/// Text or codes make categories if they repeat.
inline ColumnUse use_as_categories(const ColumnProfile& column) {
    constexpr std::size_t sentence = 60;
    if (holds_lists(column)) {
        return {ColumnKind::categorical, "its cells list values between |", false, true};
    }
    const bool sentences = column.share([](auto value) { return value.size() > sentence; }) > 0.5;
    if ((sentences || column.distinct() * 2 > column.filled) && holds_text(column)) {
        return {ColumnKind::text, "its words repeat"};
    }
    if (sentences) {
        return {{}, "it is free text"};
    }
    if (column.distinct() * 2 > column.filled) {
        return {{},
                concat("it has ", column.distinct(), " values in ", column.filled,
                       " cells, like names, ids or free text")};
    }
    return {ColumnKind::categorical, concat(column.distinct(), " values repeat")};
}

/// `numbers` has one for each distinct value, or NaN.
inline ColumnUse use_as_numbers(const ColumnProfile& column, const std::vector<double>& numbers) {
    const Words words = words_of(column.name);
    const bool coded =
        is_id_name(column.name) || std::ranges::any_of(words, [](auto& word) {
            return is_any_of(word, {"zip", "zipcode", "postcode", "postal", "phone"});
        });
    const auto padded = [](std::string_view value) {
        return is_digits(value) && !is_whole_number(value);
    };
    if ((coded && !has_fractions(column.values)) || column.share(padded) > 0) {
        ColumnUse use = use_as_categories(column);
        use.reason = concat("its numbers are codes, going by ",
                            coded ? "its name" : "their leading zeros", "; ", use.reason);
        return use;
    }
    constexpr Index enough_rows = 20;
    std::vector<double> sizes;
    bool counts_rows = column.filled == std::ssize(column.cells) && column.filled >= enough_rows;
    for (std::size_t row = 0; row < column.cells.size(); ++row) {
        const double number =
            column.cells[row] == ColumnProfile::blank ? 0 : numbers[column.cells[row]];
        counts_rows =
            counts_rows && numbers[0] <= 1 && number == numbers[0] + static_cast<double>(row);
        if (std::abs(number) > 0) {
            sizes.push_back(std::abs(number));
        }
    }
    if (counts_rows) {
        return {{}, "it numbers the rows"};
    }
    std::ranges::sort(sizes);
    if (std::ssize(sizes) >= enough_rows &&
        std::max(sizes.back(), column.whole ? column.whole->largest : 0) >
            50 * sizes[sizes.size() / 2]) {
        return {ColumnKind::numeric, "its largest value is over 50 times its median", true};
    }
    return {ColumnKind::numeric, "all its values are numbers"};
}

inline bool holds_vectors(const ColumnProfile& column, NumberReader reader) {
    std::set<std::size_t> lengths;
    std::vector<double> numbers;
    const double lists = column.share([&](std::string_view value) {
        if (is_missing_number(value)) {
            return true;
        }
        const bool list = lengths.size() <= 1 && read_vector(value, reader, 0, numbers);
        lengths.insert(list ? numbers.size() : 0);
        return list;
    });
    return lists == 1 && lengths.size() == 1 && *lengths.begin() > 1 && !reader.in_doubt() &&
           column.share(could_be_one_number) < 0.5;
}

inline ColumnUse choose_use(const TableProfile& table, const ColumnProfile& column) {
    if (column.distinct() == 0 || (column.distinct() == 1 && column.filled == table.rows)) {
        return {{}, column.distinct() == 0 ? "it is blank" : "it has only one value"};
    }
    if (!column.unfit.empty()) {
        return {{}, column.unfit};
    }
    if (const auto dates = date_formats_of(column)) {
        return dates->ambiguous()
                   ? ColumnUse{{},
                               concat(
                                   R"(its dates can be read in more than one way; state the table's "date_format": )",
                                   dates->choices())}
                   : ColumnUse{ColumnKind::date, "all its values are dates"};
    }
    const NumberReader fresh({{table.name}}, table.source.format.separator == ";", 0);
    NumberReader reader = fresh;
    std::vector<double> numbers;
    std::string stray;
    const double numeric = column.share([&](std::string_view value) {
        const auto number = reader.read(value, 0);
        numbers.push_back(number.value_or(std::nan("")));
        const bool fits = number || is_missing_number(value);
        stray = stray.empty() && !fits ? excerpt(value) : stray;
        return fits;
    });
    if (numeric == 1) {
        return reader.in_doubt()
                   ? ColumnUse{{},
                               R"(its numbers may have a decimal or a thousands mark; state the table's "decimal")"}
                   : use_as_numbers(column, numbers);
    }
    if (holds_vectors(column, fresh)) {
        return {ColumnKind::vector, "each cell lists as many numbers"};
    }
    if (column.share(looks_like_time) > 0.5) {
        return {{}, "it looks like dates or times"};
    }
    constexpr Index few = 64;
    const auto amount = [](std::string_view value) {
        return value.find_first_of("0123456789") != std::string_view::npos &&
               std::ranges::none_of(
                   value, [](char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; });
    };
    if (column.distinct() > few && !is_id_name(column.name) && column.share(amount) >= 0.9) {
        return {{}, concat("it looks like numbers, but ", stray, " is not a plain one")};
    }
    return use_as_categories(column);
}

/// Whether a column has a value other than 0 in the rows of just one class, or in those of all but
/// one. Such a cell is filled in once the answer is known.
inline bool marks_one_class(const ColumnProfile& column, const std::vector<Vertex>& labels) {
    constexpr Index enough = 10;
    std::map<Vertex, std::array<Index, 2>>
        counts;  // by class: the rows without a value, and with one
    for (std::size_t row = 0; row < labels.size(); ++row) {
        const Vertex cell = column.cells[row];
        if (labels[row] != ColumnProfile::blank) {
            ++counts[labels[row]]
                    [cell != ColumnProfile::blank && column.values[cell] != "0" ? 1 : 0];
        }
    }
    std::array<Index, 2> classes{};
    std::array<Index, 2> rows{};
    for (const auto& [label, own] : counts) {
        const std::size_t filled = own[1] > own[0] ? 1 : 0;
        if (own[1 - filled] * 100 > own[filled]) {
            return false;
        }
        ++classes[filled];
        rows[filled] += own[filled];
    }
    return std::ranges::min(classes) == 1 && std::ranges::min(rows) >= enough;
}

/// Whether a column is the labels under different names, wherever both have a value. labels[row]
/// numbers the label that belongs to a row.
inline bool mirrors(const ColumnProfile& column, const std::vector<Vertex>& labels) {
    std::map<Vertex, Vertex> label_of;
    std::map<Vertex, Vertex> value_of;
    std::size_t pairs = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
        const Vertex value = column.cells[row];
        if (value != ColumnProfile::blank && labels[row] != ColumnProfile::blank) {
            ++pairs;
            if (label_of.emplace(value, labels[row]).first->second != labels[row] ||
                value_of.emplace(labels[row], value).first->second != value) {
                return false;
            }
        }
    }
    return label_of.size() > 1 && pairs >= 2 * label_of.size();
}

}  // namespace hgnn::detail
