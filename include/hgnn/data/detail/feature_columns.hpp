// Turns a column of text into features, and learns how from the column where it is not told.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_encoder.hpp"
#include "hgnn/data/detail/fit_categories.hpp"
#include "hgnn/data/detail/loading.hpp"

namespace hgnn::detail {

/// What most of a column looks like. It is numeric if it has digits and no letters. That takes in
/// "$1,200" and dates, which then fail with advice instead of becoming thousands of categories.
inline ColumnKind suggested_kind(const TextColumn& cells, NumberReader trial) {
    Index numbers = 0;
    Index vectors = 0;
    Index texts = 0;
    std::vector<double> values;
    for (Index n = 0; n < cells.size(); ++n) {
        const std::string_view cell = cells[n];
        if (is_missing_number(cell)) {
            continue;
        }
        const bool digits = cell.find_first_of("0123456789") != std::string_view::npos;
        const bool letters = std::ranges::any_of(
            cell, [](char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; });
        // An accountant writes -5 as (5).
        const std::size_t least = cell.starts_with('[') ? 1 : 2;
        if (digits && cell.find_first_of("[, \t\n;") != std::string_view::npos &&
            !could_be_one_number(cell) && read_vector(cell, trial, 0, values) &&
            values.size() >= least) {
            ++vectors;
        } else {
            ++(digits && (!letters || trial.read(cell, 0)) ? numbers : texts);
        }
    }
    if (texts > numbers + vectors) {
        return ColumnKind::categorical;
    }
    return vectors > numbers ? ColumnKind::vector : ColumnKind::numeric;
}

/// Encodes the feature columns of some rows of a table.
class ColumnEncoder {
public:
    /// rows[n] is the place of the n-th cell of every column. `title` starts the notes.
    ColumnEncoder(const Table& table, std::span<const Index> rows, std::string title,
                  Loading& loading)
        : places_(table.places()),
          title_(std::move(title)),
          cells_(table.number_reader()),
          rows_(rows),
          loading_(loading) {}

    ColumnEncoding fit(const FeatureSource& source, const TextColumn& cells) {
        const ColumnKind kind = source.kind ? *source.kind : suggested_kind(cells, numbers());
        ColumnEncoding encoding{.name = source.column,
                                .categorical = kind == ColumnKind::categorical,
                                .log = source.log,
                                .delimiter = source.delimiter};
        fitted_ = true;
        if (!encoding.categorical) {
            fit_scale(cells, kind == ColumnKind::vector, encoding);
            if (kind == ColumnKind::vector && !source.kind) {
                loading_.notes.remark(about(encoding), "is read as ",
                                      CellEncoder::expected(encoding));
            }
            return encoding;
        }
        const Index distinct =
            fit_categories(cells, source.width, loading_.category_bytes_left, encoding);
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
        return encoding;
    }

    /// `out` is zeros, cells x encoding.width(). For a column with codes, returns the pairs (row,
    /// category).
    template <Real Scalar>
    std::vector<Relation<>::Entry> encode(const ColumnEncoding& encoding, const TextColumn& cells,
                                          MatrixRef<Scalar> out) {
        std::vector<Relation<>::Entry> members;
        Index gaps = 0;
        for (Vertex n = 0; n < cells.size(); ++n) {
            const auto own = cells_.encode(encoding, cells[n], rows_[n], row_data(out, n));
            if (!own) {
                refuse(encoding, cells, n);
            }
            gaps += *own;
            if (!encoding.categorical && !out.row(n).allFinite()) {
                fail_at(encoding, cells, n, "is too large");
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
        } else if (gaps > 0 && !fitted_) {
            loading_.notes.add(about(encoding), "has ", gaps, " values that training ",
                               encoding.folds_rare ? "seldom or never saw; they count as one"
                                                   : "never saw; they count as blank");
        }
        return members;
    }

    [[nodiscard]] const NumberReader& numbers() const { return cells_.numbers(); }

private:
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
        fail_at(
            encoding, cells, n,
            concat("is not ", CellEncoder::expected(encoding),
                   R"(. Correct it, or in the manifest list it under "missing", )"
                   R"(state the table's "decimal" mark, or give the column "type": "categorical")",
                   encoding.means.empty() ? R"( or "vector")" : ""));
    }

    /// The mean and deviation of each of a cell's numbers, by Welford's update, which stays
    /// accurate where the mean dwarfs the spread.
    void fit_scale(const TextColumn& cells, bool vector, ColumnEncoding& encoding) {
        struct Spread {
            double count = 0;
            double mean = 0;
            double squares = 0;
        };
        std::vector<Spread> spreads;
        for (Index n = 0; n < cells.size(); ++n) {
            const auto values = cells_.read(vector, cells[n], rows_[n]);
            if (values && spreads.empty()) {
                spreads.resize(values->size());
                encoding.means.resize(vector ? values->size() : 0);
            }
            if (!values && vector && spreads.empty()) {
                fail_at(encoding, cells, n, "is not a list of numbers");
            }
            if (!values || (!values->empty() && values->size() != spreads.size())) {
                refuse(encoding, cells, n);
            }
            encoding.marks_missing = encoding.marks_missing || values->empty();
            for (std::size_t at = 0; at < values->size(); ++at) {
                if (const double x = encoding.transformed((*values)[at]); !std::isnan(x)) {
                    Spread& spread = spreads[at];
                    const double gap = x - spread.mean;
                    spread.mean += gap / ++spread.count;
                    spread.squares += gap * (x - spread.mean);
                    if (!std::isfinite(spread.squares)) {
                        fail_at(encoding, cells, n, R"(is too large; give the column "log": true)");
                    }
                }
            }
        }
        encoding.deviations.resize(encoding.means.size());
        for (std::size_t at = 0; at < spreads.size(); ++at) {
            const auto& [count, mean, squares] = spreads[at];
            (vector ? encoding.means[at] : encoding.mean) = mean;
            (vector ? encoding.deviations[at] : encoding.deviation) =
                squares > 0 ? std::sqrt(squares) / std::sqrt(count) : 1;
        }
    }

    Places places_;
    std::string title_;
    CellEncoder cells_;
    std::span<const Index> rows_;
    Loading& loading_;
    bool fitted_ = false;  // the categories come from these very cells
};

}  // namespace hgnn::detail
