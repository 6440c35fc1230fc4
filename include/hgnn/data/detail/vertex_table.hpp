// Reads the vertex tables that a manifest names.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/feature_columns.hpp"
#include "hgnn/data/detail/parse_manifest.hpp"
#include "hgnn/data/detail/tally.hpp"
#include "hgnn/formats/npy.hpp"

namespace hgnn::detail {

/// The vertices of one type that a table lists. They are the first of their type.
template <Real Scalar>
struct ListedVertices {
    Index type = 0;
    std::string table{};
    Matrix<Scalar> features{};
    std::vector<ColumnEncoding> encoding{};
    CellFormat format{};
    /// For each column with codes, by its place in `encoding`, the pairs (vertex, category).
    std::map<std::size_t, std::vector<Relation<>::Entry>> categories{};
};

template <Real Scalar>
class VertexTableReader {
public:
    VertexTableReader(const VertexSource& source, Loading& loading)
        : source_(source), loading_(loading), table_(source.table, wanted(source)) {
        expand_ranges();
        read_rows();
        if (!source.vectors.empty()) {
            vectors_ = parse_npy<Scalar>(source.table.storage.read(source.vectors),
                                         source.vectors.string());
            require<DataError>(vectors_.rows() == all_rows_, source.vectors.string(), " has ",
                               vectors_.rows(), " rows and ", table_.name(), " has ", all_rows_);
        }
    }

    /// Without `trained`, the encoding of the features is fitted to the table.
    std::vector<ListedVertices<Scalar>> encode(const std::optional<FeatureEncoding>& trained) {
        std::vector<ListedVertices<Scalar>> all;
        all.reserve(rows_.size());
        for (const auto& [type, rows] : rows_) {
            all.push_back(encode_type(type, rows, trained));
        }
        return all;
    }

private:
    /// One for each distinct id of a type.
    struct TypeRows {
        std::vector<TextColumn> columns;
        std::vector<Index> places;
        std::vector<Index> positions;  // among all rows, which is what a .npy file follows
    };

    static std::vector<std::string> wanted(const VertexSource& source) {
        std::vector<std::string> names;
        for (const FeatureSource& feature : source.features) {
            names.insert(names.end(), {feature.column, feature.last});
        }
        return wanted_columns({names, source.id.columns, {source.type_column}});
    }

    [[nodiscard]] bool typed() const { return !source_.type_column.empty(); }

    void expand_ranges() {
        for (const FeatureSource& feature : source_.features) {
            for (const std::string& name :
                 feature.last.empty() ? std::vector{feature.column}
                                      : table_.columns_between(feature.column, feature.last)) {
                const auto is_name = [&](auto& label) { return same_letters(trim(label), name); };
                require<DataError>(std::ranges::none_of(source_.label_columns, is_name),
                                   table_.name(), ": ", leak_complaint(name), "; the range from '",
                                   feature.column, "' to '", feature.last, "' takes it in");
                require<DataError>(std::ranges::count(names_, name) == 0, table_.name(),
                                   ": the column '", name, "' is among the features twice");
                names_.push_back(name);
                columns_.push_back(table_.column(name));
                features_.push_back(feature);
                features_.back().column = name;
            }
        }
    }

    TypeRows& rows_of(Index type) {
        const auto [found, fresh] = rows_.try_emplace(type);
        if (fresh) {
            require<DataError>(
                loading_.builder.ids(type).size() == 0, table_.name(), ": the type '",
                loading_.builder.schema().vertex_types()[type],
                R"(' has another entry under "vertices"; give one entry a list of files)");
            found->second.columns.resize(columns_.size());
            if (typed()) {
                loading_.types_of_entry[source_.name].push_back(type);
            }
        }
        return found->second;
    }

    void read_rows() {
        IdReader ids(table_, source_.id, loading_.spelling);
        const std::size_t type_column = typed() ? table_.column(source_.type_column) : 0;
        Index type = 0;
        if (typed()) {
            loading_.types_of_entry[source_.name];
        } else {
            type = loading_.builder.add_vertex_type(source_.name);
            rows_of(type);
        }
        Tally blank;
        Tally repeated;
        Tally conflicting;
        for (; table_.next(); ++all_rows_) {
            const std::string_view type_name = typed() ? table_[type_column] : source_.name;
            const std::string_view id = type_name.empty() ? "" : ids.id(type_name);
            if (id.empty()) {
                blank.add(table_.line());
                continue;
            }
            type = typed() ? loading_.type_named(type_name, table_) : type;
            TypeRows& rows = rows_of(type);
            const Vertex vertex = loading_.builder.add_vertex(type, id);
            if (vertex == std::ssize(rows.places)) {
                rows.places.push_back(table_.line());
                rows.positions.push_back(all_rows_);
                for (std::size_t n = 0; n < columns_.size(); ++n) {
                    rows.columns[n].push_back(table_[columns_[n]]);
                }
                continue;
            }
            const bool same = std::ranges::equal(columns_, rows.columns,
                                                 [&](std::size_t column, const TextColumn& kept) {
                                                     return table_[column] == kept[vertex];
                                                 });
            (same ? repeated : conflicting).add(table_.line());
        }
        Notes& notes = loading_.notes;
        const std::string& name = source_.name;
        table_.report(notes);
        blank.report(table_,
                     concat("rows skipped for a blank ", name, typed() ? " id or type" : " id"),
                     notes);
        repeated.report(table_, "rows that repeat a " + name + ", merged", notes);
        conflicting.report(
            table_, "rows that repeat a " + name + " with other values, where the first stands",
            notes);
    }

    /// A run that was trained on none of a type's columns reads none. Where one table holds several
    /// types, each has only the columns that it fills.
    void require_columns(const std::string& type,
                         const std::vector<ColumnEncoding>& encoding) const {
        std::vector<std::string> trained_on(encoding.size());
        std::ranges::transform(encoding, trained_on.begin(), &ColumnEncoding::name);
        const auto given = [&](const std::string& name) {
            return std::ranges::count(names_, name) > 0;
        };
        require<DataError>(
            std::ranges::all_of(trained_on, given) &&
                (trained_on.empty() || typed() || trained_on.size() == names_.size()),
            "the features of '", type, "' are [", join(names_), "], but the model was trained on [",
            join(trained_on), "]");
    }

    ListedVertices<Scalar> encode_type(Index type, const TypeRows& rows,
                                       const std::optional<FeatureEncoding>& trained) {
        const std::string& name = loading_.builder.schema().vertex_types()[type];
        ListedVertices<Scalar> listed{type, table_.name()};
        ColumnEncoder encoder(table_, rows.places,
                              typed() ? concat(table_.name(), ", ", name) : table_.name(),
                              loading_);
        for (std::size_t n = 0; !trained && n < names_.size(); ++n) {
            if (!typed() || !rows.columns[n].all_blank()) {
                listed.encoding.push_back(encoder.fit(features_[n], rows.columns[n]));
            }
        }
        if (trained && trained->contains(name)) {
            listed.encoding = trained->at(name);
            require_columns(name, listed.encoding);
        }
        Index width = vectors_.cols();
        for (const ColumnEncoding& column : listed.encoding) {
            width += column.width();
        }
        listed.features = Matrix<Scalar>::Zero(std::ssize(rows.places), width);
        Index at = 0;
        for (std::size_t n = 0; n < listed.encoding.size(); ++n) {
            const ColumnEncoding& column = listed.encoding[n];
            auto members = encoder.encode<Scalar>(
                column, rows.columns[std::ranges::find(names_, column.name) - names_.begin()],
                listed.features.middleCols(at, column.width()));
            if (column.code_width > 0) {
                listed.categories[n] = std::move(members);
            }
            at += column.width();
        }
        encoder.numbers().finish();
        const TableFormat& stated = source_.table.format;
        listed.format = {std::string(stated.decimal != 0 ? 1 : 0, stated.decimal),
                         encoder.numbers().takes_either_mark(), stated.missing};
        if (std::ranges::count(source_.id.columns, Table::row_number) > 0) {
            listed.format.numbered_rows = listed.features.rows();
        }
        for (Index n = 0; vectors_.cols() > 0 && n < listed.features.rows(); ++n) {
            listed.features.row(n).tail(vectors_.cols()) = vectors_.row(rows.positions[n]);
            require<DataError>(listed.features.row(n).allFinite(), source_.vectors.string(),
                               ": row ", rows.positions[n],
                               " (counted from 0) holds NaN or infinity");
        }
        return listed;
    }

    const VertexSource& source_;
    Loading& loading_;
    Table table_;
    std::vector<FeatureSource> features_;  // a column each
    std::vector<std::string> names_;
    std::vector<std::size_t> columns_;
    std::map<Index, TypeRows> rows_;
    Index all_rows_ = 0;
    Matrix<Scalar> vectors_;
};

}  // namespace hgnn::detail
