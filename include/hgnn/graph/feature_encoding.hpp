// How the columns of a table become features. A saved run keeps this, so that later data is scaled
// as the training data was.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/types.hpp"
#include "hgnn/graph/id_spelling.hpp"

namespace hgnn {

/// A numeric column gives (x - mean) / deviation. A missing value gives 0, and a 1 in a second
/// feature if `marks_missing`. A column of vectors does so for each of its numbers.
///
/// A categorical column gives a 0 or 1 for each category. Where that would be too many, it gives
/// the sum of its categories' codes, which are vectors of random signs and of length 1. Those keep
/// inner products on average (Achlioptas, 2003), also after they are averaged over neighbours.
struct ColumnEncoding {
    std::string name{};
    bool categorical = false;

    bool log = false;  ///< x is sign(value) log(1 + |value|), which tames a heavy tail
    double mean = 0;
    double deviation = 1;
    bool marks_missing = false;

    std::vector<std::string> categories{};  ///< ascending
    std::string delimiter{};                ///< between several categories in one cell

    std::vector<double> means{};  ///< for a column of vectors, in place of `mean`
    std::vector<double> deviations{};

    bool folds_rare = false;  ///< whatever is not among `categories` counts as one more
    Index code_width = 0;     ///< 0: no codes, but a feature for each category

    bool date = false;          ///< the value is a date, as a Time
    std::string date_format{};  ///< how its dates are spelt, if not as in ISO 8601

    /// The range of (x - mean) / deviation in training. A later value is held within that or within
    /// `usual_deviations`, whichever is wider, so that no one cell can swamp a prediction.
    std::optional<double> least{};
    std::optional<double> most{};
    /// For dates. One after `century_end` is of the century before, and one outside the other two
    /// is blank.
    std::optional<Time> century_end{};
    std::optional<Time> earliest{};
    std::optional<Time> latest{};

    static constexpr double usual_deviations = 6;

    /// How many numbers a cell has, in a column that is not categorical.
    [[nodiscard]] std::size_t numbers() const { return std::max<std::size_t>(means.size(), 1); }

    [[nodiscard]] Index width() const {
        if (!categorical) {
            return static_cast<Index>(numbers()) + (marks_missing ? 1 : 0);
        }
        return code_width > 0 ? code_width : std::ssize(categories) + (folds_rare ? 1 : 0);
    }

    [[nodiscard]] double transformed(double value) const {
        return log ? std::copysign(std::log1p(std::abs(value)), value) : value;
    }

    /// Of the n-th number of a cell.
    [[nodiscard]] double standardised(double value, std::size_t n = 0) const {
        return (transformed(value) - (means.empty() ? mean : means.at(n))) /
               (means.empty() ? deviation : deviations.at(n));
    }

    [[nodiscard]] double bounded(double standard) const {
        return least && most ? std::clamp(standard, std::min(*least, -usual_deviations),
                                          std::max(*most, usual_deviations))
                             : standard;
    }

    /// `values` is numbers() numbers, any of which may be NaN, or none for a missing cell. `out` is
    /// width() zeros.
    template <Real Scalar>
    void encode_numbers(std::span<const double> values, Scalar* out) const {
        for (std::size_t n = 0; n < values.size(); ++n) {
            if (!std::isnan(values[n])) {
                out[n] = static_cast<Scalar>(bounded(standardised(values[n], n)));
            }
        }
        if (values.empty() && marks_missing) {
            out[numbers()] = 1;
        }
    }
    template <Real Scalar>
    void encode_number(std::optional<double> value, Scalar* out) const {
        encode_numbers(value ? std::span<const double>(&*value, 1) : std::span<const double>(),
                       out);
    }

    /// The place of a value in `categories`. The values 1 and 1.0 stand in for one another.
    [[nodiscard]] std::optional<Vertex> category_number(std::string_view value) const {
        const auto find = [&](std::string_view text) {
            const auto found = std::ranges::lower_bound(categories, text);
            return found != categories.end() && *found == text
                       ? std::optional(static_cast<Vertex>(found - categories.begin()))
                       : std::nullopt;
        };
        const auto number = find(value);
        const auto other = number ? std::nullopt : detail::other_spelling(value);
        return other ? find(*other) : number;
    }

    /// Adds a category to `out`. One without a number adds nothing, unless `folds_rare`.
    template <Real Scalar>
    void encode_category_number(std::optional<Vertex> number, Scalar* out) const {
        if (!number && !folds_rare) {
            return;
        }
        if (code_width == 0) {
            out[number ? *number : std::ssize(categories)] = 1;
            return;
        }
        constexpr Index bits_at_once = 64;
        const Scalar size = 1 / std::sqrt(static_cast<Scalar>(code_width));
        tools::Digest digest;
        digest.add(number ? std::string_view(categories[*number]) : std::string_view());
        std::uint64_t bits = 0;
        for (Index n = 0; n < code_width; ++n, bits >>= 1U) {
            bits = n % bits_at_once == 0 ? digest.add(n).value() : bits;
            out[n] += (bits & 1U) != 0 ? size : -size;
        }
    }

    bool operator==(const ColumnEncoding&) const = default;

    static void visit_fields(auto& self, const auto& visit) {
        visit("name", self.name);
        visit("categorical", self.categorical);
        visit("categories", self.categories, self.categorical);
        visit("delimiter", self.delimiter, self.categorical);
        visit("folds_rare", self.folds_rare, self.folds_rare);
        visit("code_width", self.code_width, self.code_width > 0);
        visit("means", self.means, !self.means.empty());
        visit("deviations", self.deviations, !self.means.empty());
        visit("date", self.date, self.date);
        visit("date_format", self.date_format, !self.date_format.empty());
        visit("log", self.log, !self.categorical);
        visit("mean", self.mean, !self.categorical && self.means.empty());
        visit("deviation", self.deviation, !self.categorical && self.means.empty());
        visit("marks_missing", self.marks_missing, !self.categorical);
        visit("least", self.least, self.least.has_value());
        visit("most", self.most, self.most.has_value());
        visit("century_end", self.century_end, self.century_end.has_value());
        visit("earliest", self.earliest, self.earliest.has_value());
        visit("latest", self.latest, self.latest.has_value());
    }
};

/// For each vertex type whose features come from a table, its columns in the features' order.
using FeatureEncoding = std::map<std::string, std::vector<ColumnEncoding>, std::less<>>;

/// What a FeatureEncoding lists the columns of an edge type under. No vertex type has such a name.
inline std::string edge_encoding_key(std::string_view edge_type) {
    return '\n' + std::string(edge_type);
}

/// How a table spells its cells.
struct CellFormat {
    std::string decimal{};     ///< the mark that the manifest states, or empty
    bool either_mark = false;  ///< none is stated, and a comma may be one, as in a semicolon file
    std::vector<std::string> missing{};  ///< cells that count as blank
    /// Where the ids are the rows' numbers: how many rows there are, and a digest of them.
    Index numbered_rows = 0;
    std::string rows_digest{};

    static void visit_fields(auto& self, const auto& visit) {
        visit("decimal", self.decimal);
        visit("either_mark", self.either_mark);
        visit("missing", self.missing);
        visit("numbered_rows", self.numbered_rows, self.numbered_rows > 0);
        visit("rows_digest", self.rows_digest, self.numbered_rows > 0);
    }
};

/// By vertex type.
using CellFormats = std::map<std::string, CellFormat, std::less<>>;

}  // namespace hgnn
