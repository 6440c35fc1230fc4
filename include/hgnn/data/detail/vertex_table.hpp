// Reads the vertex tables that a manifest names.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/feature_table.hpp"
#include "hgnn/data/detail/tally.hpp"
#include "hgnn/formats/npy.hpp"

namespace hgnn::detail {

/// The vertices of one type that a table lists. They are the first of their type.
struct Listing {
    const VertexSource* source = nullptr;
    Index count = 0;
    std::vector<Time> times{};  ///< if the table has a column of them
};

/// By vertex type.
using Listings = std::map<Index, Listing>;

struct ListedVertices : EncodedRows {
    Index type = 0;
    std::string table{};
};

class VertexTableReader {
public:
    /// Adds the table's types to `listings`.
    VertexTableReader(const VertexSource& source, Loading& loading, Listings& listings)
        : VertexTableReader(
              source, loading, listings,
              Table(source.table, wanted_columns({FeatureTable::wanted(source.features),
                                                  source.id.columns,
                                                  {source.type_column, source.time_column}}))) {}

    /// Without `trained`, the encoding of the features is fitted to the table, or with a `timeline`
    /// to its early rows.
    std::vector<ListedVertices> encode(const std::optional<FeatureEncoding>& trained,
                                       const std::optional<Timeline>& timeline) {
        std::vector<ListedVertices> all;
        all.reserve(rows_.size());
        for (const auto& [type, rows] : std::exchange(rows_, {})) {
            const std::string& name = rows.type;
            RowsToEncode what{name, name, typed(), {}, never, vectors_.cols()};
            what.timed = timeline.has_value();
            what.fitted_before = timeline ? timeline->fitted_before : never;
            if (timeline && timeline->vertex_times.contains(name)) {
                what.times =
                    std::span(timeline->vertex_times.at(name)).first(rows.positions.size());
            }
            all.push_back(
                {features_.encode(rows.cells, what, trained, loading_), type, features_.name()});
            complete(rows, all.back());
        }
        vectors_ = {};
        return all;
    }

private:
    /// One for each distinct id of a type.
    struct TypeRows {
        std::string type;
        FeatureRows cells;
        std::vector<Index> positions;  // among all rows, which is what a .npy file follows
    };

    VertexTableReader(const VertexSource& source, Loading& loading, Listings& listings, Table table)
        : source_(source),
          loading_(loading),
          features_(table, source.table.format, source.features, source.label_columns) {
        const std::vector<Time> times = read_rows(table);
        for (const auto& [type, rows] : rows_) {
            Listing& listing = listings[type] = {&source, std::ssize(rows.positions)};
            if (loading.record != nullptr && loading.whole == nullptr) {
                loading.record->listed.insert_or_assign(
                    rows.type, RowsById(loading.builder.ids(type), rows.positions));
            }
            for (Index n = 0; !times.empty() && n < listing.count; ++n) {
                listing.times.push_back(times[rows.positions[n]]);
            }
        }
        if (!source.vectors.empty()) {
            const Storage& storage = source.table.storage;
            vectors_ = storage.packed != nullptr
                           ? storage.packed->vectors.at(source.vectors.string())
                           : parse_npy<float>(*read_beside_tables(source.vectors, storage),
                                              source.vectors.string());
            require<DataError>(vectors_.rows() == all_rows_, source.vectors.string(), " has ",
                               vectors_.rows(), " rows and ", table.name(), " has ", all_rows_);
        }
    }

    [[nodiscard]] bool typed() const { return !source_.type_column.empty(); }

    TypeRows& rows_of(Index type) {
        const auto [found, fresh] = rows_.try_emplace(type);
        if (fresh) {
            const std::string& name = loading_.builder.schema().vertex_types()[type];
            require<DataError>(
                loading_.builder.ids(type).size() == 0, features_.name(), ": the type '", name,
                R"(' has another entry under "vertices"; give one entry a list of files)");
            found->second = {name, features_.no_rows(), {}};
            if (typed()) {
                loading_.types_of_entry[source_.name].push_back(type);
            }
        }
        return found->second;
    }

    /// Returns the times of all rows, if they have any.
    std::vector<Time> read_rows(Table& table) {
        IdReader ids(table, source_.id, loading_.spelling);
        TimeColumn times(table, source_.time_column, source_.table.format, loading_.clocks);
        const std::size_t type_column = typed() ? table.column(source_.type_column) : 0;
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
        for (; table.next(); ++all_rows_) {
            const std::string_view type_name = typed() ? table[type_column] : source_.name;
            const std::string_view id = type_name.empty() ? "" : ids.id(type_name);
            if (id.empty()) {
                blank.add(table.line());
                times.skip();
                continue;
            }
            times.read();
            type = typed() ? loading_.type_named(type_name, table) : type;
            TypeRows& rows = rows_of(type);
            const Vertex vertex = loading_.builder.add_vertex(type, id);
            if (vertex == std::ssize(rows.positions)) {
                rows.positions.push_back(all_rows_);
                features_.append(table, rows.cells);
            } else {
                const bool same = features_.repeats(table, rows.cells, vertex) &&
                                  times.repeats(rows.positions[vertex]);
                (same ? repeated : conflicting).add(table.line());
            }
        }
        Notes& notes = loading_.notes;
        const std::string& name = source_.name;
        table.report(notes);
        blank.report(table,
                     concat("rows skipped for a blank ", name, typed() ? " id or type" : " id"),
                     notes);
        repeated.report(table, "rows that repeat a " + name + ", merged", notes);
        conflicting.report(
            table, "rows that repeat a " + name + " with other values, where the first stands",
            notes);
        return times.finish("which no example sees", notes);
    }

    void complete(const TypeRows& rows, ListedVertices& listed) const {
        if (std::ranges::count(source_.id.columns, Table::row_number) > 0) {
            listed.format.numbered_rows = listed.features.rows();
        }
        for (Index n = 0; vectors_.cols() > 0 && n < listed.features.rows(); ++n) {
            listed.features.row(n).tail(vectors_.cols()) = vectors_.row(rows.positions[n]);
            require<DataError>(listed.features.row(n).allFinite(), source_.vectors.string(),
                               ": row ", rows.positions[n],
                               " (counted from 0) holds NaN or infinity");
        }
    }

    const VertexSource& source_;
    Loading& loading_;
    FeatureTable features_;
    std::map<Index, TypeRows> rows_;
    Index all_rows_ = 0;
    Matrix<float> vectors_;
};

}  // namespace hgnn::detail
