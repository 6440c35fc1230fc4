// The feature columns of a table of vertices or edges. They wait as text until it is known which
// rows the encoding may be fitted to.
#pragma once

#include <algorithm>
#include <functional>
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
    std::vector<TextColumn>
        columns{};  ///< the features, and then those that say when one was known
    std::vector<Index> places{};
    std::vector<std::vector<Vertex>>
        codes{};  ///< by column: Table::code, as far as any row has one

    [[nodiscard]] std::span<const Vertex> codes_of(std::size_t column) const {
        return codes.empty() ? std::span<const Vertex>() : codes[column];
    }
};

struct EncodedRows {
    Matrix<float> features{};
    std::vector<ColumnEncoding> encoding{};
    CellFormat format{};
    /// For each column with codes, by its place in `encoding`, the pairs (row, category).
    std::map<std::size_t, std::vector<Relation<>::Entry>> categories{};
    std::vector<LateColumn> late{};
};

/// The type that some rows belong to, and which of them an encoding may learn from.
struct RowsToEncode {
    std::string type{};
    std::string key{};              ///< in a FeatureEncoding
    bool shares_table = false;      ///< with other types, so it has only the columns that it fills
    std::span<const Time> times{};  ///< if empty, all rows count
    Time fitted_before = never;
    Index spare_width = 0;  ///< features to leave at zero, after those of the columns
    bool timed = false;     ///< the examples have times, whether or not these rows do
};

class FeatureTable {
public:
    static std::vector<std::string> wanted(const std::vector<FeatureSource>& features) {
        std::vector<std::string> names;
        for (const FeatureSource& feature : features) {
            names.insert(names.end(), {feature.column, feature.last, feature.known_column});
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
        for (const FeatureSource& feature : features_) {
            known_at_.push_back(columns_.size());
            if (!feature.known_column.empty()) {
                columns_.push_back(table.column(feature.known_column));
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
            if (const Index code = table.code(columns_[n]); code >= 0) {
                rows.codes.resize(columns_.size());
                rows.codes[n].resize(rows.places.size() - 1, -1);
                rows.codes[n].push_back(static_cast<Vertex>(code));
            }
        }
    }

    /// Whether the table's current row has the cells of an earlier one.
    [[nodiscard]] bool repeats(const Table& table, const FeatureRows& rows, Index row) const {
        return std::ranges::equal(
            columns_, rows.columns,
            [&](std::size_t column, const TextColumn& kept) { return table[column] == kept[row]; });
    }

    /// A column each.
    [[nodiscard]] const std::vector<FeatureSource>& features() const { return features_; }

    [[nodiscard]] ColumnEncoder encoder_of(const FeatureRows& rows, const RowsToEncode& what,
                                           Loading& loading) const {
        return {{origin_.places, numbers_, format_.date_format},
                rows.places,
                what.shares_table ? concat(name(), ", ", what.type) : name(),
                loading};
    }

    /// It gets the number of a feature, an encoder that sees only its cells that were known in
    /// time, and whether any came after its row.
    using VisitColumn = std::function<void(std::size_t, ColumnEncoder&, bool)>;

    void for_each_column(const FeatureRows& rows, const RowsToEncode& what,
                         const std::optional<FeatureEncoding>& trained, Loading& loading,
                         const VisitColumn& visit) const {
        ColumnEncoder encoder = encoder_of(rows, what, loading);
        for_each_column(what, known_times(rows, what, trained, encoder, loading), encoder, visit);
    }

    /// Without `trained`, the encoding is fitted to the rows, or to all that they are a sample of.
    EncodedRows encode(const FeatureRows& rows, const RowsToEncode& what,
                       const std::optional<FeatureEncoding>& trained, Loading& loading) const {
        EncodedRows result;
        ColumnEncoder encoder = encoder_of(rows, what, loading);
        std::vector<std::vector<Time>> known = known_times(rows, what, trained, encoder, loading);
        if (!trained && loading.whole != nullptr && !names_.empty()) {
            result.encoding = loading.whole->fit(*this, rows, what, loading);
            for (std::size_t n = 0; n < names_.size(); ++n) {
                note_text_as_numbers(n, result.encoding[n], loading.notes);
            }
        } else if (!trained) {
            for_each_column(
                what, known, encoder, [&](std::size_t n, ColumnEncoder& early, bool late) {
                    if (!what.shares_table || early.has_values(rows.columns[n])) {
                        early.use_codes(rows.codes_of(n));
                        ColumnEncoding& column =
                            result.encoding.emplace_back(early.fit(features_[n], rows.columns[n]));
                        column.marks_missing =
                            column.marks_missing || (!column.categorical && late);
                        note_text_as_numbers(n, column, loading.notes);
                    }
                });
        }
        encoder.fit_only_before(what.fitted_before, what.times);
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
            const auto place = std::ranges::find(names_, column.name) - names_.begin();
            encoder.use_codes(rows.codes_of(place));
            // Without rows there is no memory, and Eigen would add the offset to a null pointer.
            auto members = encoder.encode(
                column, rows.columns[place],
                result.features.middleCols(rows.places.empty() ? 0 : at, column.width()));
            if (!known[place].empty()) {
                result.late.push_back({at, column.width(),
                                       !column.categorical && column.marks_missing,
                                       std::move(known[place])});
            }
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
    static void for_each_column(const RowsToEncode& what,
                                const std::vector<std::vector<Time>>& known, ColumnEncoder& encoder,
                                const VisitColumn& visit) {
        for (std::size_t n = 0; n < known.size(); ++n) {
            std::vector<Time> both = known[n];
            for (std::size_t row = 0; !both.empty() && row < what.times.size(); ++row) {
                both[row] = std::max(both[row], what.times[row]);
            }
            encoder.fit_only_before(what.fitted_before, both.empty() ? what.times : both);
            visit(n, encoder, !both.empty());
        }
    }

    std::vector<std::vector<Time>> known_times(const FeatureRows& rows, const RowsToEncode& what,
                                               const std::optional<FeatureEncoding>& trained,
                                               ColumnEncoder& encoder,
                                               const Loading& loading) const {
        std::vector<std::vector<Time>> known(names_.size());
        for (std::size_t n = 0; what.timed && !loading.clocks.earlier_rules && n < names_.size();
             ++n) {
            known[n] = known_times(n, rows, what, trained, encoder, loading);
        }
        return known;
    }

    /// For each row, when its cell of the n-th feature was known, or `always` if that was with the
    /// row. A date is known once it has come. Empty if all were known with their rows.
    std::vector<Time> known_times(std::size_t n, const FeatureRows& rows, const RowsToEncode& what,
                                  const std::optional<FeatureEncoding>& trained,
                                  ColumnEncoder& encoder, const Loading& loading) const {
        const FeatureSource& feature = features_[n];
        const bool dates = loading.clocks.dates();
        if (const auto& delay = feature.known_after) {
            require<DataError>(
                delay->value == 0 || (!what.times.empty() && delay->date == dates), name(),
                ": the column '", feature.column,
                what.times.empty()
                    ? R"(' is known some time after its row, which has no "time")"
                    : R"(' needs a "known" in the unit of the times: such as "30d" for dates, and else a number)");
            std::vector<Time> times(
                what.times.begin(),
                what.times.begin() + (delay->value > 0 ? std::ssize(what.times) : 0));
            for (Time& time : times) {
                time = time == always ? never
                                      : std::max(time, end_if_by_day(dated(time) + delay->value,
                                                                     dated(time) != time));
            }
            return times;
        }
        const bool stated = !feature.known_column.empty();
        const TextColumn& cells = rows.columns[stated ? known_at_[n] : n];
        std::vector<Time> times(cells.size());
        if (stated && !dates) {
            for (Index row = 0; row < cells.size(); ++row) {
                times[row] = parse<double>(cells[row]).value_or(never);
            }
            return times;
        }
        const auto encoding = stated ? std::nullopt : trained_as(feature.column, what, trained);
        if (!stated && (!dates || !(encoding ? encoding->date
                                             : feature.kind.value_or(suggested_kind(
                                                   cells, numbers_, format_.date_format)) ==
                                                   ColumnKind::date))) {
            return {};
        }
        ColumnEncoding column = encoding.value_or(
            ColumnEncoding{.name = stated ? feature.known_column : feature.column, .date = true});
        if (!encoding) {
            encoder.fit_dates(cells, column);
        }
        times = encoder.dates_in(column, cells);
        const auto zone = format_.zone.empty() ? std::nullopt : parse_zone(format_.zone);
        bool any_late = false;
        for (Index row = 0; row < cells.size(); ++row) {
            Time& time = times[row];
            if (const auto date = time != never && zone ? read_date(cells[row], column.date_format)
                                                        : std::nullopt;
                zone && date && !date->zone_minutes) {
                time = end_if_by_day(zone->to_utc(time), std::fmod(time, seconds_in_day) == 0);
            } else if (time != never) {
                time = end_if_by_day(time, std::fmod(time, seconds_in_day) == 0);
            }
            const bool with_row = !what.times.empty() && dated(time) <= dated(what.times[row]);
            time = with_row || (time == never && !stated) ? always : time;
            any_late = any_late || time != always;
        }
        return any_late ? times : std::vector<Time>();
    }

    static Time end_if_by_day(Time time, bool by_day) {
        return by_day ? end_of_day(std::floor(time)) : time;
    }

    static std::optional<ColumnEncoding> trained_as(const std::string& column,
                                                    const RowsToEncode& what,
                                                    const std::optional<FeatureEncoding>& trained) {
        if (!trained) {
            return std::nullopt;
        }
        const auto own = trained->find(what.key);
        for (std::size_t n = 0; own != trained->end() && n < own->second.size(); ++n) {
            if (own->second[n].name == column) {
                return own->second[n];
            }
        }
        return ColumnEncoding();
    }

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
    std::vector<std::size_t> known_at_;  // for a feature with a known_column: its place among those
    std::vector<CellType> types_;
};

}  // namespace hgnn::detail
