// How the columns of a table become features. A saved run keeps this, so that later data is scaled
// as the training data was.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn {

/// A numeric column gives (x - mean) / deviation. A missing value gives 0, and a 1 in a second
/// feature if `marks_missing`. A categorical column gives a 0 or 1 for each category.
struct ColumnEncoding {
    std::string name{};
    bool categorical = false;

    bool log = false;  ///< x is sign(value) log(1 + |value|), which tames a heavy tail
    double mean = 0;
    double deviation = 1;
    bool marks_missing = false;

    std::vector<std::string> categories{};  ///< ascending
    std::string delimiter{};                ///< between several categories in one cell

    [[nodiscard]] Index width() const {
        return categorical ? std::ssize(categories) : (marks_missing ? 2 : 1);
    }

    [[nodiscard]] double transformed(double value) const {
        return log ? std::copysign(std::log1p(std::abs(value)), value) : value;
    }

    /// `out` is width() zeros.
    template <Real Scalar>
    void encode_number(std::optional<double> value, Scalar* out) const {
        if (value) {
            out[0] = static_cast<Scalar>((transformed(*value) - mean) / deviation);
        } else if (marks_missing) {
            out[1] = 1;
        }
    }

    /// False for a category that training never saw, which sets nothing.
    template <Real Scalar>
    bool encode_category(std::string_view value, Scalar* out) const {
        const auto found = std::ranges::lower_bound(categories, value);
        const bool known = found != categories.end() && *found == value;
        if (known) {
            out[found - categories.begin()] = 1;
        }
        return known;
    }

    bool operator==(const ColumnEncoding&) const = default;

    static void visit_fields(auto& self, const auto& visit) {
        visit("name", self.name);
        visit("categorical", self.categorical);
        visit("categories", self.categories, self.categorical);
        visit("delimiter", self.delimiter, self.categorical);
        visit("log", self.log, !self.categorical);
        visit("mean", self.mean, !self.categorical);
        visit("deviation", self.deviation, !self.categorical);
        visit("marks_missing", self.marks_missing, !self.categorical);
    }
};

/// For each vertex type whose features come from a table, its columns in the features' order.
using FeatureEncoding = std::map<std::string, std::vector<ColumnEncoding>, std::less<>>;

/// How a table spells its cells.
struct CellFormat {
    std::string decimal{};     ///< the mark that the manifest states, or empty
    bool either_mark = false;  ///< none is stated, and a comma may be one, as in a semicolon file
    std::vector<std::string> missing{};  ///< cells that count as blank

    static void visit_fields(auto& self, const auto& visit) {
        visit("decimal", self.decimal);
        visit("either_mark", self.either_mark);
        visit("missing", self.missing);
    }
};

/// By vertex type.
using CellFormats = std::map<std::string, CellFormat, std::less<>>;

}  // namespace hgnn
