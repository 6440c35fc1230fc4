// Reads the edge tables that a manifest names.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/column_ends.hpp"
#include "hgnn/data/detail/edge_queue.hpp"
#include "hgnn/data/detail/edge_values.hpp"
#include "hgnn/data/detail/end_reader.hpp"
#include "hgnn/data/detail/found_edges.hpp"

namespace hgnn::detail {

/// A row joins each of its `from` ids to each of its `to` ids.
class EdgeTableReader {
public:
    EdgeTableReader(const EdgeSource& source, Loading& loading)
        : source_(source),
          loading_(loading),
          table_(source.table,
                 wanted_columns({source.ends[0].cells.columns,
                                 source.ends[1].cells.columns,
                                 {source.weight, source.relation_column, source.ends[0].type_column,
                                  source.ends[1].type_column, source.time_column},
                                 FeatureTable::wanted(source.features)})),
          from_(table_, source.ends[0], loading),
          to_(table_, source.ends[1], loading),
          numbers_(table_.number_reader()),
          weight_column_(source.weight.empty() ? 0 : table_.column(source.weight)),
          times_(table_, source.time_column, source.table.format, loading.clocks),
          values_{&source, {table_, source.table.format, source.features, source.label_columns}} {
        values_.cells = values_.table.no_rows();
    }

    /// Returns the edge type, if the manifest names it. Otherwise the edges go to `found`.
    std::set<Index> read(FoundEdges& found) {
        if (!source_.relation_column.empty() || !from_.has_one_type() || !to_.has_one_type()) {
            read_typed_rows(found);
            return {};
        }
        const Index type = loading_.builder.add_edge_type(
            source_.name, source_.ends[0].type, source_.ends[1].type,
            {.symmetric = source_.symmetric, .one_way = source_.one_way});
        if (is_plain_column(source_.ends[0].cells) && is_plain_column(source_.ends[1].cells)) {
            read_columns(type);
        } else {
            read_rows(type);
        }
        report();
        return {type};
    }

    /// All edges go to `found`, and none to the graph.
    void read_apart(FoundEdges& found) { read_typed_rows(found); }

    /// After read(), the times and features of the rows.
    EdgeValues values() && { return std::move(values_); }

private:
    void read_rows(Index type) {
        EdgeQueue queue(loading_.builder, type);
        const bool has_values = source_.has_values();
        std::vector<Vertex>& rows = values_.rows_of_edges[type];
        while (table_.next()) {
            const auto heads = from_.ids();
            const auto tails = to_.ids();
            const std::size_t edges = heads.size() * tails.size();
            if (edges == 1 && source_.weight.empty()) {
                queue.push(heads, tails, std::nullopt);  // the usual row, with nothing to check
            } else {
                queue.push(heads, tails, weight(edges));
            }
            if (has_values && edges > 0) {
                rows.insert(rows.end(), edges, keep_values());
            }
        }
        queue.flush();
    }

    /// Whether the ids are one column of a data frame, and none is spelt like 7.0 or 1e+05.
    [[nodiscard]] bool is_plain_column(const Cells& cells) const {
        const ColumnCells* whole = cells.columns.size() == 1 && cells.delimiter.empty()
                                       ? table_.whole_column(table_.column(cells.columns[0]))
                                       : nullptr;
        return whole != nullptr && whole->all_text().find(".0") == std::string_view::npos &&
               whole->all_text().find("e+") == std::string_view::npos;
    }

    /// Gives what read_rows would.
    void read_columns(Index type) {
        GraphBuilder& builder = loading_.builder;
        Index count = 0;
        const auto end = [&](const EndSource& source) {
            ColumnCells cells = table_.take_column(table_.column(source.cells.columns[0]));
            count = cells.size();
            return ColumnEnd(std::move(cells), builder.schema().vertex_type(source.type));
        };
        std::array ends = {end(source_.ends[0]), end(source_.ends[1])};
        add_column_ends(ends, count, builder);
        const bool has_values = source_.has_values();
        std::vector<Vertex>& rows = values_.rows_of_edges[type];
        for (Index row = 0; table_.next(); ++row) {
            if (ends[0][row] < 0 || ends[1][row] < 0) {
                blank_.add(table_.line());
                continue;
            }
            builder.add_edge(type, ends[0][row], ends[1][row],
                             source_.weight.empty() ? std::nullopt : weight(1));
            if (has_values) {
                rows.push_back(keep_values());
            }
        }
    }

    /// Returns the number of the current row among those that are kept.
    Vertex keep_values() {
        if (values_.rows == std::numeric_limits<Vertex>::max()) {
            table_.fail<LimitError>("index overflow: more than 2^31 - 1 rows");
        }
        times_.read();
        if (!source_.features.empty()) {
            values_.table.append(table_, values_.cells);
        }
        return values_.rows++;
    }

    void read_typed_rows(FoundEdges& found) {
        const bool named = source_.relation_column.empty();
        const std::size_t relation_column = named ? 0 : table_.column(source_.relation_column);
        while (table_.next()) {
            const std::string_view relation = named ? source_.name : table_[relation_column];
            const auto head_ids = from_.ids();
            const auto tail_ids = to_.ids();
            const auto own_weight =
                weight(relation.empty() ? 0 : head_ids.size() * tail_ids.size());
            const auto& heads = from_.vertices(head_ids, relation);
            const auto& tails = to_.vertices(tail_ids, relation);
            if (relation.empty() || heads.empty() || tails.empty()) {
                continue;
            }
            const Vertex row = source_.has_values() ? keep_values() : -1;
            for (const TypedVertex head : heads) {
                for (const TypedVertex tail : tails) {
                    auto& group = found.group_of(source_, relation, head.type, tail.type, table_);
                    group.edges.push_back({head.vertex, tail.vertex, own_weight});
                    if (row >= 0) {
                        group.rows.push_back(row);
                    }
                }
            }
        }
        report();
    }

    /// The weight of the current row's edges. If they are none, any end is still a vertex.
    std::optional<double> weight(std::size_t edges) {
        constexpr std::size_t most_edges_per_row = 1'000'000;
        if (edges > most_edges_per_row) {
            table_.fail<LimitError>("one row may give ", most_edges_per_row, " edges");
        }
        if (edges == 0) {
            blank_.add(table_.line());
        }
        if (edges == 0 || source_.weight.empty()) {
            return std::nullopt;
        }
        const std::string_view cell = table_[weight_column_];
        if (is_missing_number(cell)) {
            unweighted_.add(table_.line());
            return std::nullopt;
        }
        const auto number = numbers_.read(cell, table_.line());
        if (!number) {
            table_.fail(
                "the weight ", excerpt(cell),
                R"( is not a plain number. Correct it, or state the table's "decimal" mark in the manifest)");
        }
        if (*number <= 0) {
            unwalkable_.add(table_.line());
        }
        return number;
    }

    void report() {
        Notes& notes = loading_.notes;
        numbers_.finish();
        from_.report(source_.allow_unmatched);
        to_.report(source_.allow_unmatched);
        table_.report(notes);
        blank_.report(table_,
                      concat("rows with a blank id", source_.has_type_columns() ? " or type" : "",
                             ", which give no '", source_.name, "' edge"),
                      notes);
        unwalkable_.remark(
            table_, "weights of 0 or less, which are no links and which random walks do not follow",
            notes);
        unweighted_.report(table_, "rows without a weight, which counts as 1", notes);
        values_.times = times_.finish("which no example sees", notes);
    }

    const EdgeSource& source_;
    Loading& loading_;
    Table table_;
    EndReader from_;
    EndReader to_;
    NumberReader numbers_;
    std::size_t weight_column_;
    TimeColumn times_;
    EdgeValues values_;
    Tally blank_;
    Tally unweighted_;
    Tally unwalkable_;
};

}  // namespace hgnn::detail
