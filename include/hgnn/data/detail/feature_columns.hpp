// Turns a column of text into features, and learns how from the column where it is not told.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_encoder.hpp"
#include "hgnn/data/detail/cell_values.hpp"
#include "hgnn/data/detail/fit_categories.hpp"
#include "hgnn/data/detail/loading.hpp"
#include "hgnn/data/detail/spelling_twins.hpp"
#include "hgnn/data/detail/spread.hpp"
#include "hgnn/tables/by_code.hpp"

namespace hgnn::detail {

/// Such as 45-54, 65+ or <18.
inline bool is_band(std::string_view cell) {
    const std::size_t dash = std::min(cell.find('-', 1), cell.find("\xE2\x80\x93"));
    return cell.ends_with('+') || cell.starts_with('<') || cell.starts_with('>') ||
           (dash != cell.npos && lower_case(cell[dash - 1]) != 'e');
}

/// What most of a column looks like. It is numeric if it has digits and no letters. That takes in
/// "1'200", which then fails with advice instead of becoming thousands of categories.
inline ColumnKind suggested_kind(const TextColumn& cells, NumberReader trial,
                                 std::string_view date_format) {
    Index numbers = 0;
    Index vectors = 0;
    Index texts = 0;
    Index dates = 0;
    std::vector<double> values;
    for (Index n = 0; n < cells.size(); ++n) {
        const std::string_view cell = cells[n];
        if (is_missing_number(cell) || (cell != "0" && is_no_date(cell))) {
            continue;
        }
        const bool digits = cell.find_first_of("0123456789") != std::string_view::npos;
        const bool letters = std::ranges::any_of(
            cell, [](char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; });
        constexpr std::size_t shortest_date = 6;
        if (digits && cell.size() >= shortest_date && !trial.read(cell, 0) &&
            (parse_date(cell, date_format) || is_usual_date(cell))) {
            ++dates;
            continue;
        }
        // An accountant writes -5 as (5).
        const std::size_t least = cell.starts_with('[') ? 1 : 2;
        if (digits && cell.find_first_of("[, \t\n;") != std::string_view::npos &&
            !could_be_one_number(cell) && read_vector(cell, trial, 0, values) &&
            values.size() >= least) {
            ++vectors;
        } else {
            ++(digits && !is_band(cell) && (!letters || trial.read(cell, 0)) ? numbers : texts);
        }
    }
    if (dates > texts + numbers + vectors) {
        return ColumnKind::date;
    }
    if (texts + dates > numbers + vectors) {
        return ColumnKind::categorical;
    }
    return vectors > numbers ? ColumnKind::vector : ColumnKind::numeric;
}

inline bool is_blank(const FeatureSource& source, std::string_view cell) {
    return source.kind == ColumnKind::categorical ? cell.empty() : is_missing_number(cell);
}

/// How the cells of a table are spelt, and where they stand.
struct CellSpelling {
    Places places;
    NumberReader numbers;
    std::string date_format;
};

/// Encodes the feature columns of some rows of a table.
class ColumnEncoder {
public:
    /// rows[n] is the place of the n-th cell of every column. `title` starts the notes.
    ColumnEncoder(const CellSpelling& table, std::span<const Index> rows, std::string title,
                  Loading& loading)
        : places_(table.places),
          date_format_(table.date_format == plain_times ? "" : table.date_format),
          title_(std::move(title)),
          cells_(table.numbers, table.date_format),
          rows_(rows),
          loading_(loading),
          fitted_(loading.whole != nullptr && loading.whole->training) {}

    /// Hides from fit() the rows whose time is not before `end`. `times` is empty, or has one for
    /// each row.
    void fit_only_before(Time end, std::span<const Time> times) {
        end_ = end;
        times_ = times;
    }

    /// Of the column that comes next, or of its first cells.
    void use_codes(std::span<const Vertex> codes) { codes_ = codes; }

    /// Whether fit() sees the row.
    [[nodiscard]] bool is_fitted(Index row) const { return times_.empty() || times_[row] < end_; }

    /// Among the rows that fit() sees.
    [[nodiscard]] bool has_values(const TextColumn& cells) const {
        for (Index n = 0; n < cells.size(); ++n) {
            if (is_fitted(n) && !cells[n].empty()) {
                return true;
            }
        }
        return false;
    }

    ColumnEncoding fit(const FeatureSource& source, const TextColumn& all) {
        fitted_ = true;
        TextColumn early;
        bool blank = !times_.empty();
        for (Index n = 0; !times_.empty() && n < all.size(); ++n) {
            if (is_fitted(n)) {
                blank = blank && is_blank(source, all[n]);
                early.push_back(all[n]);
            }
        }
        if (blank) {
            return unused(source);
        }
        const TextColumn& cells = times_.empty() ? all : early;
        const ColumnKind kind =
            source.kind ? *source.kind : suggested_kind(cells, numbers(), date_format_);
        ColumnEncoding encoding{.name = source.column,
                                .categorical = kind == ColumnKind::categorical,
                                .log = source.log,
                                .delimiter = source.delimiter,
                                .date = kind == ColumnKind::date};
        if (encoding.date) {
            fit_dates(all, encoding);
        }
        Index distinct = 0;
        if (encoding.categorical) {
            distinct = fit_categories(cells, source.width, loading_.category_bytes_left, encoding);
        } else {
            fit_scale(all, kind == ColumnKind::vector, encoding);
        }
        note_reading(source, encoding, distinct);
        return encoding;
    }

    /// With no category it has no feature, whatever later rows hold.
    ColumnEncoding unused(const FeatureSource& source) {
        ColumnEncoding encoding{.name = source.column, .categorical = true};
        loading_.notes.remark(about(encoding),
                              "has no value before validation starts, so it is not used");
        return encoding;
    }

    /// Says how a column is read, where the user could not know. It has `distinct` categories.
    void note_reading(const FeatureSource& source, const ColumnEncoding& encoding, Index distinct) {
        if (!source.kind && (encoding.date || !encoding.means.empty())) {
            loading_.notes.remark(about(encoding), "is read as ", CellEncoder::expected(encoding));
        }
        if (!encoding.categorical || source.delimiter == between_words) {
            return;
        }
        if (const auto twins = spelling_twins(encoding.categories)) {
            loading_.notes.remark(about(encoding), "has these as different categories: ", *twins);
        }
        if (!source.kind || encoding.code_width > 0) {
            const bool lists = source.delimiter.empty() &&
                               std::ranges::any_of(encoding.categories, [](auto& name) {
                                   return name.find('|') != std::string::npos;
                               });
            loading_.notes.remark(about(encoding), "is read as ", distinct, " categories",
                                  encoding.code_width > 0
                                      ? concat(", reduced to ", encoding.width(), " features")
                                      : "",
                                  lists ? R"(; to split its cells, give it "delimiter": "|")" : "");
        }
        if (encoding.folds_rare) {
            loading_.notes.add(about(encoding), "has ", distinct - std::ssize(encoding.categories),
                               " rare categories of ", distinct, "; they count as one");
        }
    }

    /// Calls add(at, x) for each number x that fit() sees, which stands `at` some place of its
    /// cell. That returns whether it could take so large a one. Sets `marks_missing`, and the size
    /// of `means`.
    void for_each_number(const TextColumn& cells, bool vector, ColumnEncoding& encoding,
                         const std::predicate<std::size_t, double> auto& add) {
        std::vector<double> transformed;  // the numbers of each distinct cell, or of the last
        ByCode<std::pair<std::size_t, std::size_t>> place_of;
        for (Index n = 0; n < cells.size(); ++n) {
            if (!is_fitted(n)) {
                continue;
            }
            const std::size_t kept = transformed.size();
            const auto [first, count] = place_of(code(n), [&] {
                const std::span<const double> values =
                    checked_numbers(cells, n, vector, encoding.means.size(), encoding);
                for (const double value : values) {
                    transformed.push_back(encoding.transformed(value));
                }
                return std::pair(kept, values.size());
            });
            if (vector && encoding.means.empty()) {
                encoding.means.resize(count);
            }
            encoding.marks_missing = encoding.marks_missing || count == 0;
            for (std::size_t at = 0; at < count; ++at) {
                if (const double x = transformed[first + at]; !std::isnan(x) && !add(at, x)) {
                    fail_at(encoding, cells, n, R"(is too large; give the column "log": true)");
                }
            }
            transformed.resize(code(n) < 0 ? kept : transformed.size());
        }
    }

    /// Sets how the column's dates are spelt, and which of them are real.
    void fit_dates(const TextColumn& cells, ColumnEncoding& encoding) {
        const auto place_of = [&](Index n) { return places_(rows_[n]); };
        encoding.date_format =
            date_format_.empty() ? find_date_format(cells, encoding.name, place_of) : date_format_;
        if (loading_.clocks.earlier_rules) {
            return;
        }
        if (has_short_years(encoding.date_format)) {
            encoding.century_end =
                century_end(dates_in(encoding, cells), names_birth(encoding.name));
        }
        std::vector<Time> times = dates_in(encoding, cells);
        for (Index n = 0; !times_.empty() && n < cells.size(); ++n) {
            times[n] = is_fitted(n) ? times[n] : never;
        }
        // Later data may go far beyond, but not as far as a stray did.
        const TimeRange usual = usual_times(times, true);
        TimeRange wide{usual.first - century / 4, usual.last + century / 2};
        for (const Time time : times) {
            wide.first =
                time < usual.first ? std::max(wide.first, time + seconds_in_day) : wide.first;
            wide.last = time > usual.last ? std::min(wide.last, time - seconds_in_day) : wide.last;
        }
        if (std::isfinite(wide.first)) {
            encoding.earliest = std::min(wide.first, usual.first);
            encoding.latest = std::max(wide.last, usual.last);
        }
    }

    /// `never` for a cell that has none.
    [[nodiscard]] std::vector<Time> dates_in(const ColumnEncoding& encoding,
                                             const TextColumn& cells) {
        std::vector<Time> times(cells.size(), never);
        for (Index n = 0; n < cells.size(); ++n) {
            if (const auto date = cells_.read_date(encoding, cells[n]); date && !date->empty()) {
                times[n] = date->front();
            }
        }
        return times;
    }

    /// `out` is zeros, cells x encoding.width(). For a column with codes, returns the pairs (row,
    /// category).
    std::vector<Relation<>::Entry> encode(const ColumnEncoding& encoding, const TextColumn& cells,
                                          MatrixRef<float> out) {
        std::vector<Relation<>::Entry> members;
        Index gaps = 0;
        Index bounded = 0;
        Index first_bounded = 0;
        const std::vector<Index> strays = stray_dates(encoding, cells);
        if (!strays.empty()) {
            loading_.notes.remark(
                about(encoding), "has ", strays.size(),
                " cells that are no date, or are far from all others; they count as blank (first ",
                excerpt(cells[strays[0]]), " at ", places_(rows_[strays[0]]), ")");
            gaps -= std::ssize(strays);
        }
        struct Encoded {
            Index row;
            Index gaps;
            bool bounded;
        };
        ByCode<Encoded> first_like;
        for (Vertex n = 0; n < cells.size(); ++n) {
            const Encoded own = first_like(encoding.code_width > 0 ? -1 : code(n), [&] {
                const auto missing =
                    cells_.encode(encoding, std::ranges::binary_search(strays, n) ? "" : cells[n],
                                  rows_[n], row_data(out, n));
                if (!missing) {
                    refuse(encoding, cells, n);
                }
                if (!encoding.categorical && !out.row(n).allFinite()) {
                    fail_at(encoding, cells, n, "is too large");
                }
                return Encoded{n, *missing, cells_.was_bounded(encoding)};
            });
            if (own.row < n) {
                std::copy_n(row_data(out, own.row), out.cols(), row_data(out, n));
            }
            gaps += own.gaps;
            if (own.bounded && bounded++ == 0) {
                first_bounded = n;
            }
            if (encoding.code_width > 0) {
                for (const Vertex category : cells_.categories()) {
                    members.push_back({n, category});
                }
            }
        }
        if (gaps > 0 && !encoding.categorical) {
            loading_.notes.add(about(encoding), "has ", gaps,
                               " missing values; they count as its mean");
        } else if (gaps > 0 && !fitted_ && (encoding.width() > 0 || times_.empty())) {
            loading_.notes.add(about(encoding), "has ", gaps, " values that training ",
                               encoding.folds_rare ? "seldom or never saw; they count as one"
                                                   : "never saw; they count as blank");
        }
        if (bounded > 0) {
            note_bounded(encoding, bounded, cells[first_bounded], rows_[first_bounded]);
        }
        return members;
    }

    [[nodiscard]] const NumberReader& numbers() const { return cells_.numbers(); }

private:
    [[nodiscard]] Index code(Index row) const {
        return row < std::ssize(codes_) ? codes_[row] : -1;
    }

    /// The cells that are not blank and yet give no date. Over a few that cannot be read are
    /// refused.
    std::vector<Index> stray_dates(const ColumnEncoding& encoding, const TextColumn& cells) {
        std::vector<Index> strays;
        std::vector<Index> unread;
        for (Index n = 0; encoding.earliest && n < cells.size(); ++n) {
            const auto date = cells_.read_date(encoding, cells[n]);
            unread.insert(unread.end(), date ? 0 : 1, n);
            strays.insert(strays.end(),
                          (date && !date->empty()) || is_missing_number(cells[n]) ? 0 : 1, n);
        }
        if (!unread.empty() && !are_few(std::ssize(unread), cells.size())) {
            refuse(encoding, cells, unread[0]);
        }
        return strays;
    }

    void note_bounded(const ColumnEncoding& encoding, Index count, std::string_view cell,
                      Index place) {
        const auto value = [&](double standard) {
            if (!encoding.means.empty()) {
                return standard;
            }
            const double x = encoding.mean + standard * encoding.deviation;
            if (std::abs(x) <= 1e-12 * std::abs(encoding.mean)) {
                return 0.0;  // but for rounding
            }
            return encoding.log ? std::copysign(std::expm1(std::abs(x)), x) : x;
        };
        const double least = encoding.least.value_or(0);
        const double most = encoding.most.value_or(0);
        const std::string note =
            concat(about(encoding), "has ", count, " values far outside the training range of ",
                   value(least), " to ", value(most),
                   encoding.means.empty() ? "" : " deviations from the mean", " (first ",
                   excerpt(cell), " at ", places_(place), "); they are held within ",
                   value(encoding.bounded(always)), " to ", value(encoding.bounded(never)));
        // Drift within the training data is nothing that strict reading could have mended.
        fitted_ ? loading_.notes.remark(note) : loading_.notes.add(note);
    }

    [[nodiscard]] std::string about(const ColumnEncoding& encoding) const {
        return concat(title_, ": the column '", encoding.name, "' ");
    }

    [[noreturn]] void fail_at(const ColumnEncoding& encoding, const TextColumn& cells, Index n,
                              std::string_view what) const {
        fail<DataError>(places_(rows_[n]), ": ", excerpt(cells[n]), " in the column '",
                        encoding.name, "' ", what);
    }

    [[noreturn]] void refuse(const ColumnEncoding& encoding, const TextColumn& cells,
                             Index n) const {
        if (encoding.date) {
            fail_at(encoding, cells, n,
                    concat("is not ", CellEncoder::expected(encoding),
                           R"(. Correct it, list it under "missing", or )", date_format_advice));
        }
        fail_at(
            encoding, cells, n,
            concat("is not ", CellEncoder::expected(encoding),
                   R"(. Correct it, or in the manifest list it under "missing", )"
                   R"(state the table's "decimal" mark, or give the column "type": "categorical")",
                   encoding.means.empty() ? R"( or "vector")" : ""));
    }

    /// Those of one cell, which are none if it is missing, and otherwise `width` unless that is 0.
    std::span<const double> checked_numbers(const TextColumn& cells, Index n, bool vector,
                                            std::size_t width, const ColumnEncoding& encoding) {
        const auto values = encoding.date ? cells_.read_date(encoding, cells[n])
                                          : cells_.read(vector, cells[n], rows_[n]);
        if (!values && encoding.earliest) {
            return {};  // stray_dates judges it
        }
        if (!values && vector && width == 0) {
            fail_at(encoding, cells, n, "is not a list of numbers");
        }
        if (!values || (width > 0 && !values->empty() && values->size() != width)) {
            refuse(encoding, cells, n);
        }
        return *values;
    }

    void fit_scale(const TextColumn& cells, bool vector, ColumnEncoding& encoding) {
        std::vector<Spread> spreads;
        for_each_number(cells, vector, encoding, [&](std::size_t at, double x) {
            spreads.resize(encoding.numbers());
            spreads[at].add(x);
            return std::isfinite(spreads[at].squares);
        });
        set_scale(std::move(spreads), encoding);
    }

    Places places_;
    std::string date_format_;
    std::string title_;
    CellEncoder cells_;
    std::span<const Index> rows_;
    Loading& loading_;
    std::span<const Time> times_;
    std::span<const Vertex> codes_;
    Time end_ = never;
    bool fitted_;  // the categories come from these very cells
};

}  // namespace hgnn::detail
