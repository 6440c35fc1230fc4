// Turns a column of text into features, and learns how from the column where it is not told.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/cell_encoder.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/graph/feature_encoding.hpp"

namespace hgnn::detail {

/// The cells of one column, one per vertex, in a single block of text.
class TextColumn {
public:
    void push_back(std::string_view cell) { ends_.push_back(text_.append(cell).size()); }
    void clear() {
        text_.clear();
        ends_.resize(1);
    }
    [[nodiscard]] Index size() const { return std::ssize(ends_) - 1; }
    [[nodiscard]] std::string_view operator[](Index n) const {
        return std::string_view(text_).substr(ends_[n], ends_[n + 1] - ends_[n]);
    }

private:
    std::string text_;
    std::vector<std::size_t> ends_{0};
};

/// Two names that differ only in letter case, or that spell one number, such as "1" and "1.0".
inline std::optional<std::string> spelling_twins(const std::vector<std::string>& names) {
    std::map<std::string, std::string_view> seen;
    for (const std::string& name : names) {
        const auto number = parse<double>(name);
        std::string key = number ? shortest(*number) : name;
        std::ranges::transform(key, key.begin(), lower_case);
        if (const auto [first, fresh] = seen.emplace(key, name); !fresh) {
            return excerpt(first->second) + " and " + excerpt(name);
        }
    }
    return std::nullopt;
}

/// Encodes the feature columns of one table.
class ColumnEncoder {
public:
    static constexpr std::size_t most_categories = 1000;

    /// lines[n] is the line of the n-th cell of every column.
    ColumnEncoder(const Table& table, std::span<const Index> lines, std::vector<std::string>& notes)
        : file_(table.name()), cells_(table.number_reader()), lines_(lines), notes_(notes) {}

    ColumnEncoding fit(const FeatureSource& source, const TextColumn& cells) {
        ColumnEncoding encoding{
            .name = source.column, .log = source.log, .delimiter = source.delimiter};
        encoding.categorical = source.categorical ? *source.categorical : !suggests_numbers(cells);
        if (encoding.categorical) {
            fit_categories(cells, encoding);
        } else {
            fit_scale(cells, encoding);
        }
        if (encoding.categorical && !source.categorical) {
            const bool lists = std::ranges::any_of(encoding.categories, [](auto& name) {
                return name.find('|') != std::string::npos;
            });
            note(encoding, "is read as ", encoding.categories.size(), " categories",
                 lists ? R"(; to split its cells, give it "delimiter": "|")" : "");
        }
        return encoding;
    }

    /// `out` is zeros, cells x encoding.width().
    template <Real Scalar>
    void encode(const ColumnEncoding& encoding, const TextColumn& cells, MatrixRef<Scalar> out) {
        Index gaps = 0;
        for (Index n = 0; n < cells.size(); ++n) {
            const auto own = cells_.encode(encoding, cells[n], lines_[n], row_data(out, n));
            if (!own) {
                refuse_number(encoding, cells, n);
            }
            gaps += *own;
            if (!encoding.categorical && !std::isfinite(out(n, 0))) {
                fail<DataError>(file_, ":", lines_[n], ": ", excerpt(cells[n]), " in the column '",
                                encoding.name, "' is too large");
            }
        }
        if (gaps > 0) {
            note(encoding, "has ", gaps,
                 encoding.categorical ? " values that training never saw; they count as blank"
                                      : " missing values; they count as its mean");
        }
    }

    [[nodiscard]] const NumberReader& numbers() const { return cells_.numbers(); }

private:
    template <class... Parts>
    void note(const ColumnEncoding& encoding, const Parts&... what) {
        notes_.push_back(concat(file_, ": the column '", encoding.name, "' ", what...));
    }

    /// A column is numeric if most of it has digits and no letters. That takes in "$1,200" and
    /// dates, which then fail with advice instead of becoming thousands of categories.
    [[nodiscard]] bool suggests_numbers(const TextColumn& cells) const {
        NumberReader trial = numbers();
        Index balance = 0;
        for (Index n = 0; n < cells.size(); ++n) {
            const std::string_view cell = cells[n];
            const bool digits = cell.find_first_of("0123456789") != std::string_view::npos;
            const bool letters = std::ranges::any_of(
                cell, [](char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; });
            if (!is_missing_number(cell)) {
                balance += (digits && !letters) || trial.read(cell, 0) ? 1 : -1;
            }
        }
        return balance >= 0;
    }

    [[noreturn]] void refuse_number(const ColumnEncoding& encoding, const TextColumn& cells,
                                    Index n) const {
        fail<DataError>(
            file_, ":", lines_[n], ": ", excerpt(cells[n]), " in the column '", encoding.name,
            R"(' is not a plain number. Correct it, or in the manifest list it under "missing", )"
            R"(state the table's "decimal" mark, or give the column "type": "categorical")");
    }

    std::optional<double> number(const ColumnEncoding& encoding, const TextColumn& cells, Index n) {
        if (is_missing_number(cells[n])) {
            return std::nullopt;
        }
        const auto value = cells_.numbers().read(cells[n], lines_[n]);
        if (!value) {
            refuse_number(encoding, cells, n);
        }
        return value;
    }

    void fit_scale(const TextColumn& cells, ColumnEncoding& encoding) {
        // Welford's update, which stays accurate where the mean dwarfs the spread.
        double count = 0;
        double squares = 0;
        for (Index n = 0; n < cells.size(); ++n) {
            const auto value = number(encoding, cells, n);
            encoding.marks_missing = encoding.marks_missing || !value;
            if (value) {
                const double x = encoding.transformed(*value);
                const double gap = x - encoding.mean;
                encoding.mean += gap / ++count;
                squares += gap * (x - encoding.mean);
                require<DataError>(std::isfinite(squares), file_, ":", lines_[n], ": ",
                                   excerpt(cells[n]), " in the column '", encoding.name,
                                   R"(' is too large; give the column "log": true)");
            }
        }
        encoding.deviation = squares > 0 ? std::sqrt(squares) / std::sqrt(count) : 1;
    }

    void fit_categories(const TextColumn& cells, ColumnEncoding& encoding) {
        std::set<std::string_view> seen;
        for (Index n = 0; n < cells.size(); ++n) {
            split_values(cells[n], encoding.delimiter, values_);
            seen.insert(values_.begin(), values_.end());
            require<LimitError>(
                seen.size() <= most_categories, file_, ":", lines_[n], ": the column '",
                encoding.name, "' has more than ", most_categories,
                " categories; make it the end of an edge type instead of a feature");
        }
        encoding.categories.assign(seen.begin(), seen.end());
        if (const auto twins = spelling_twins(encoding.categories)) {
            note(encoding, "has these as different categories: ", *twins);
        }
    }

    std::string file_;
    CellEncoder cells_;
    std::span<const Index> lines_;
    std::vector<std::string>& notes_;
    std::vector<std::string_view> values_;
};

}  // namespace hgnn::detail
