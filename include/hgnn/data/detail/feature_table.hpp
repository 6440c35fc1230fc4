// The feature columns of a table of vertices or edges. They wait as text until it is known which
// rows the encoding may be fitted to.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/feature_columns.hpp"
#include "hgnn/data/detail/parse_manifest.hpp"

namespace hgnn::detail {

struct FeatureRows {
    std::vector<TextColumn> columns{};
    std::vector<Index> places{};
};

struct EncodedRows {
    Matrix<float> features{};
    std::vector<ColumnEncoding> encoding{};
    CellFormat format{};
    /// For each column with codes, by its place in `encoding`, the pairs (row, category).
    std::map<std::size_t, std::vector<Relation<>::Entry>> categories{};
};

/// The type that some rows belong to, and which of them an encoding may learn from.
struct RowsToEncode {
    std::string type{};
    std::string key{};              ///< in a FeatureEncoding
    bool shares_table = false;      ///< with other types, so it has only the columns that it fills
    std::span<const Time> times{};  ///< if empty, all rows count
    Time fitted_before = never;
    Index spare_width = 0;  ///< features to leave at zero, after those of the columns
};

class FeatureTable {
public:
    static std::vector<std::string> wanted(const std::vector<FeatureSource>& features) {
        std::vector<std::string> names;
        for (const FeatureSource& feature : features) {
            names.insert(names.end(), {feature.column, feature.last});
        }
        return names;
    }

    /// No range of columns may take in one of the `label_columns`.
    FeatureTable(Table& table, TableFormat format, const std::vector<FeatureSource>& features,
                 const std::vector<std::string>& label_columns)
        : origin_(table.origin()), numbers_(table.number_reader()), format_(std::move(format)) {
        for (const FeatureSource& feature : features) {
            for (const std::string& name :
                 feature.last.empty() ? std::vector{feature.column}
                                      : table.columns_between(feature.column, feature.last)) {
                const auto is_name = [&](auto& label) { return same_letters(trim(label), name); };
                require<DataError>(std::ranges::none_of(label_columns, is_name), table.name(), ": ",
                                   leak_complaint(name), "; the range from '", feature.column,
                                   "' to '", feature.last, "' takes it in");
                require<DataError>(std::ranges::count(names_, name) == 0, table.name(),
                                   ": the column '", name, "' is among the features twice");
                names_.push_back(name);
                columns_.push_back(table.column(name));
                features_.push_back(feature);
                features_.back().column = name;
                types_.push_back(table.type(columns_.back()));
                if (!feature.kind && types_.back() == CellType::category) {
                    features_.back().kind = ColumnKind::categorical;
                } else if (!feature.kind && types_.back() == CellType::date) {
                    features_.back().kind = ColumnKind::date;
                }
            }
        }
    }

    [[nodiscard]] const std::string& name() const { return origin_.name; }
    [[nodiscard]] FeatureRows no_rows() const { return {std::vector<TextColumn>(columns_.size())}; }

    /// Adds the table's current row.
    void append(const Table& table, FeatureRows& rows) const {
        rows.places.push_back(table.line());
        for (std::size_t n = 0; n < columns_.size(); ++n) {
            rows.columns[n].push_back(table[columns_[n]]);
        }
    }

    /// Whether the table's current row has the cells of an earlier one.
    [[nodiscard]] bool repeats(const Table& table, const FeatureRows& rows, Index row) const {
        return std::ranges::equal(
            columns_, rows.columns,
            [&](std::size_t column, const TextColumn& kept) { return table[column] == kept[row]; });
    }

    /// Without `trained`, the encoding is fitted to the rows.
    EncodedRows encode(const FeatureRows& rows, const RowsToEncode& what,
                       const std::optional<FeatureEncoding>& trained, Loading& loading) const {
        EncodedRows result;
        ColumnEncoder encoder({origin_.places, numbers_, format_.date_format}, rows.places,
                              what.shares_table ? concat(name(), ", ", what.type) : name(),
                              loading);
        encoder.fit_only_before(what.fitted_before, what.times);
        for (std::size_t n = 0; !trained && n < names_.size(); ++n) {
            if (!what.shares_table || encoder.has_values(rows.columns[n])) {
                result.encoding.push_back(encoder.fit(features_[n], rows.columns[n]));
                note_text_as_numbers(n, result.encoding.back(), loading.notes);
            }
        }
        if (trained && trained->contains(what.key)) {
            result.encoding = trained->at(what.key);
            require_columns(what, names_, result.encoding);
        }
        Index width = what.spare_width;
        for (const ColumnEncoding& column : result.encoding) {
            width += column.width();
        }
        result.features = Matrix<float>::Zero(std::ssize(rows.places), width);
        Index at = 0;
        for (std::size_t n = 0; n < result.encoding.size(); ++n) {
            const ColumnEncoding& column = result.encoding[n];
            auto members = encoder.encode(
                column, rows.columns[std::ranges::find(names_, column.name) - names_.begin()],
                result.features.middleCols(at, column.width()));
            if (column.code_width > 0) {
                result.categories[n] = std::move(members);
            }
            at += column.width();
        }
        encoder.numbers().finish();
        result.format = {std::string(format_.decimal != 0 ? 1 : 0, format_.decimal),
                         encoder.numbers().takes_either_mark(), format_.missing};
        return result;
    }

    /// A run that was trained on none of a type's columns reads none.
    static void require_columns(const RowsToEncode& what, const std::vector<std::string>& names,
                                const std::vector<ColumnEncoding>& encoding) {
        std::vector<std::string> trained_on(encoding.size());
        std::ranges::transform(encoding, trained_on.begin(), &ColumnEncoding::name);
        const auto given = [&](auto& name) { return std::ranges::count(names, name) > 0; };
        require<DataError>(
            std::ranges::all_of(trained_on, given) &&
                (trained_on.empty() || what.shares_table || trained_on.size() == names.size()),
            "the features of '", what.type, "' are [", join(names),
            "], but the model was trained on [", join(trained_on), "]");
    }

private:
    /// Postcodes are often held as text on purpose.
    void note_text_as_numbers(std::size_t n, const ColumnEncoding& read, Notes& notes) const {
        if (types_[n] == CellType::text && !features_[n].kind && !read.categorical && !read.date &&
            read.means.empty()) {
            notes.remark(name(), ": the column '", names_[n],
                         R"(' is text, and is read as numbers; if they are codes, give it "type": )"
                         R"("categorical")");
        }
    }

    TableOrigin origin_;
    NumberReader numbers_;
    TableFormat format_;
    std::vector<FeatureSource> features_;  // a column each
    std::vector<std::string> names_;
    std::vector<std::size_t> columns_;
    std::vector<CellType> types_;
};

}  // namespace hgnn::detail
