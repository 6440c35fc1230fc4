// What the readers of a manifest's tables build together.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/cell_reader.hpp"
#include "hgnn/data/detail/rows_by_id.hpp"
#include "hgnn/data/detail/time_column.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/graph/graph_builder.hpp"

namespace hgnn::detail {

class FeatureTable;
struct FeatureRows;
struct Loading;
struct RowsToEncode;
struct VertexSource;

/// What a load found out, and later rows must be read by.
struct LoadRecord {
    IdSpelling spelling{};
    Clocks clocks{};
    std::map<std::string, RowsById> listed{};  ///< by vertex type
    std::vector<std::string> losses{};         ///< see Notes
};

/// What the load of a sample or of a block is told of the whole tables.
struct WholeTables {
    bool training = false;    ///< the encoding was fitted to them
    double entity_share = 1;  ///< in a sample: the share of the question's entities that it has
    std::map<std::string, TimeRange> times{};  ///< of the rows of a table, by its name
    /// By vertex type or listed column: ids that exist, though these rows may not name them.
    std::map<std::string, std::vector<std::string>, std::less<>> ids{};
    /// In a sample that has no encoding yet: that of all the rows of the table which these are
    /// from.
    std::function<std::vector<ColumnEncoding>(const FeatureTable&, const FeatureRows&,
                                              const RowsToEncode&, Loading&)>
        fit{};
};

struct Loading {
    /// In a slice: the time of a vertex, from the one that it has by those of its edges that the
    /// slice holds.
    using SettleTime = std::function<Time(const VertexSource&, std::string_view id, Time found)>;

    static constexpr Index most_vertex_types = 1000;

    Notes notes;
    IdSpelling spelling{};
    GraphBuilder builder{};
    /// For each vertex entry whose types come from a column, those types.
    std::map<std::string, std::vector<Index>, std::less<>> types_of_entry{};
    /// For the names of categories, which a run must be able to store.
    std::size_t category_bytes_left = std::size_t{40} << 20U;
    Clocks clocks{};
    LoadRecord* record = nullptr;  ///< if set, the load fills it in
    SettleTime settle_time{};
    const WholeTables* whole = nullptr;  ///< null if they are all read

    /// The vertex type that a cell of the table's current row names.
    Index type_named(std::string_view name, const Table& table) {
        const Index known = builder.schema().vertex_type_count();
        const Index type = builder.add_vertex_type(name);
        for (Index other = 0; type == known && other < known; ++other) {
            if (const std::string& twin = builder.schema().vertex_types()[other];
                same_letters(name, twin) && builder.ids(other).size() > 0) {
                table.fail("the type ", excerpt(name), " is written ", excerpt(twin), " elsewhere");
            }
        }
        if (type >= most_vertex_types) {
            table.fail<LimitError>("more than ", most_vertex_types, " vertex types, such as ",
                                   excerpt(name), "; is this the column of types?");
        }
        return type;
    }

    /// The edges of each type so far, repeats included.
    [[nodiscard]] std::vector<Index> listed_edges() const {
        std::vector<Index> counts(builder.schema().edge_type_count());
        std::ranges::generate(
            counts, [&, type = Index{0}]() mutable { return builder.edges_added(type++); });
        return counts;
    }
};

}  // namespace hgnn::detail
